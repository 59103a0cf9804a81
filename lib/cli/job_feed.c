#include "cli/job_feed.h"

#include <stdlib.h>

struct job_feed job_feed_open(const struct cli *cli, const char *path, job_fn *take, void *context)
{
    return (struct job_feed){.reading = {.store = cli->store,
                                         .fields = cli->fields,
                                         .trace = trace_blank(input_name(path)),
                                         .take = take,
                                         .context = context}};
}

static void drop_reader(struct job_feed *feed)
{
    if (feed->format && feed->format->release)
        feed->format->release(feed->state);
    free(feed->state);
    feed->format = NULL;
    feed->state = NULL;
}

void job_feed_close(struct job_feed *feed)
{
    drop_reader(feed);
    set_jobs_destroy(feed->sets);
}

/* A taker's error is about the whole file, or about the output. */
static bool blame(const struct job_feed *feed, const struct document *document, struct error *err)
{
    if (feed->reading.refused)
        return false;
    return document ? document_blame(document, err)
                    : FAIL_IN(err, "%s: ", feed->reading.trace.name);
}

static bool finish_reader(struct job_feed *feed, struct error *err)
{
    return !feed->format || !feed->format->finish ||
           feed->format->finish(feed->state, &feed->reading, err) || blame(feed, NULL, err);
}

bool job_feed_document(struct job_feed *feed, const struct format *format,
                       const struct document *document, struct error *err)
{
    if (feed->format != format->jobs) {
        if (!finish_reader(feed, err))
            return false;
        drop_reader(feed);
        feed->format = format->jobs;
        feed->state = memory_array(1, GREATER(feed->format->reader_size, 1));
    }
    feed->reading.is_mended = feed->reading.is_mended || document->is_mended;
    return feed->format->read(feed->state, &feed->reading, document, err) ||
           blame(feed, document, err);
}

bool job_feed_set(struct job_feed *feed, struct store *store, const struct rset *set,
                  const struct document *document, struct error *err)
{
    if (!feed->sets)
        feed->sets = set_jobs_create();
    return set_jobs_add(feed->sets, &feed->reading, store, set, err) || blame(feed, document, err);
}

bool job_feed_finish(struct job_feed *feed, struct error *err)
{
    return finish_reader(feed, err) &&
           (!feed->sets || set_jobs_finish(feed->sets, &feed->reading, err) ||
            blame(feed, NULL, err));
}
