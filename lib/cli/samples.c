#include "cli/samples.h"

#include "cli/records.h"

#include <stdlib.h>

struct sample_feed sample_feed_open(const struct cli *cli, const char *path, sample_fn *take,
                                    void *context)
{
    return (struct sample_feed){
        .reading = {.path = path, .sample = sample_blank(cli->store), take, context}};
}

static void drop_reader(struct sample_feed *feed)
{
    if (feed->format && feed->format->release)
        feed->format->release(feed->state);
    free(feed->state);
}

void sample_feed_close(struct sample_feed *feed)
{
    drop_reader(feed);
    sample_release(&feed->reading.sample);
}

bool sample_feed_document(struct sample_feed *feed, const struct format *format,
                          const struct document *document, struct error *err)
{
    if (feed->format != format->samples) {
        drop_reader(feed);
        feed->format = format->samples;
        feed->state = memory_array(1, GREATER(feed->format->reader_size, 1));
    }
    return feed->format->read(feed->state, &feed->reading, document, err) ||
           (!feed->reading.refused && document_blame(document, err));
}

bool cli_each_sample(struct cli *cli, const char *path, sample_fn *each, void *context,
                     struct error *err)
{
    const struct takers takers = {.sample = each, .context = context};
    const struct format *from = cli->from;
    struct file_facts facts;

    cli->from = NULL;
    bool ok = cli_each_record(cli, path, &takers, &facts, err);

    cli->from = from;
    return ok;
}

static const struct format *output_format(const struct cli *cli)
{
    return cli->to_given ? cli->to : &format_rsample;
}

bool cli_buffer_sample(struct cli *cli, const struct sample *sample, struct error *err)
{
    const struct sample_format *format = output_format(cli)->samples;

    if (!format || !format->write)
        return FAIL(err, "the %s format cannot hold samples; see rconvert --list", cli->to->name);
    if (!cli_output(cli, err))
        return false;
    if (!cli->sample_writer) {
        cli->sample_writer = memory_array(1, GREATER(format->writer_size, 1));
        if (format->start && !format->start(cli->sample_writer, &cli->writing, err))
            return false;
    }
    cli->saw_content = true;
    return format->write(cli->sample_writer, sample, output_buffer(cli->output), err);
}

bool cli_write_sample(struct cli *cli, const struct sample *sample, struct error *err)
{
    return cli_buffer_sample(cli, sample, err) && output_drain(cli->output, err);
}

bool cli_end_samples(struct cli *cli, bool ok, struct error *err)
{
    if (!cli->sample_writer)
        return ok;
    SCOPED struct buffer unwanted = {0};
    struct error ignored = {0};
    bool ended = output_format(cli)->samples->write(
        cli->sample_writer, NULL, ok ? output_buffer(cli->output) : &unwanted, ok ? err : &ignored);

    free(cli->sample_writer);
    cli->sample_writer = NULL;
    return ok && ended;
}
