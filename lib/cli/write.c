/* Opens a command's output, and writes records to it with formats/writer.h. */
#include "cli/pool_guard.h"
#include "cli/records.h"
#include "jobs/set_job.h"

struct output *cli_output(struct cli *cli, struct error *err)
{
    if (!cli->output)
        cli->output = pool_guard_open(cli, cli->output_path, cli->append, cli->compress, err);
    return cli->output;
}

static struct record_writer *writer_of(struct cli *cli)
{
    cli->writer.format = cli->to_given ? cli->to : NULL;
    cli->writer.writing = &cli->writing;
    cli->writer.output = cli->output;
    return &cli->writer;
}

static bool write_set(struct cli *cli, struct record_writer *writer, struct output *output,
                      const struct rset *set, struct error *err)
{
    cli->writing.size_limit = cli->size_limit;
    if (!writer_put_set(writer, set, output_buffer(output), err))
        return false;
    if (cli->verbose && cli->to->loses && !cli->warned_of_loss) {
        error_warn(err, "the %s format does not hold %s", cli->to->name, cli->to->loses);
        cli->warned_of_loss = true;
    }
    if (!rset_is_empty(set))
        cli->saw_content = true;
    return output_drain(output, err);
}

bool cli_write_to(struct cli *cli, struct output *output, const struct rset *set, struct error *err)
{
    struct record_writer writer = {.format = cli->to, .writing = &cli->writing, .output = output};

    if (!set || !output)
        return false;
    return write_set(cli, &writer, output, set, err);
}

bool cli_write(struct cli *cli, const struct rset *set, struct error *err)
{
    if (!set || !cli_output(cli, err))
        return false;
    return write_set(cli, writer_of(cli), cli->output, set, err);
}

bool cli_write_job(struct cli *cli, const struct trace *trace, const struct job *job,
                   struct error *err)
{
    if (!cli_output(cli, err))
        return false;
    cli->saw_content = true;
    struct job part = *job;

    if (cli->joins_files && !joined_files_add(&cli->joined, trace, &part))
        return true;
    if (!writer_put_job(writer_of(cli), trace, &part, output_buffer(cli->output), err))
        return false;
    return output_drain(cli->output, err);
}

bool cli_write_no_jobs(struct cli *cli, const struct trace *trace, struct error *err)
{
    if (!cli_output(cli, err))
        return false;
    if (cli->append)
        return true;
    if (cli->to_given && format_writes(cli->to, RECORDS_JOBS))
        return writer_begin_jobs(writer_of(cli), trace, err);
    return cli_write(cli, set_of_no_jobs(cli->store, err), err);
}

bool cli_buffer_sample(struct cli *cli, const struct sample *sample, struct error *err)
{
    if (!cli_output(cli, err))
        return false;
    cli->saw_content = true;
    return writer_put_sample(writer_of(cli), sample, output_buffer(cli->output), err);
}

bool cli_write_sample(struct cli *cli, const struct sample *sample, struct error *err)
{
    return cli_buffer_sample(cli, sample, err) && output_drain(cli->output, err);
}

bool cli_end_records(struct cli *cli, bool ok, struct error *err)
{
    joined_files_free(&cli->joined);
    if (ok && cli->output)
        return writer_end(&cli->writer, output_buffer(cli->output), err);
    writer_end(&cli->writer, NULL, err);
    return ok;
}
