#include "cli/jobs.h"

#include "cli/records.h"

#include <stdlib.h>

bool cli_each_job(struct cli *cli, const char *path, job_fn *each, void *context,
                  struct trace *trace, struct error *err)
{
    const struct takers takers = {.job = each, .context = context};
    struct file_facts facts;
    bool ok = cli_each_record(cli, path, &takers, &facts, err);

    *trace = facts.trace;
    return ok;
}

struct keeper {
    struct store *store;
    struct job_list *jobs;
};

static bool keep(void *context, const struct trace *trace, const struct job *job, struct error *err)
{
    const struct keeper *keeper = context;

    (void)trace, (void)err;
    PUSH(*keeper->jobs, job_keep(keeper->store, job));
    return true;
}

static bool load(struct cli *cli, const char *const *paths, size_t count, bool waiting_jobs,
                 struct job_list *jobs, struct trace *trace, struct error *err)
{
    struct keeper keeper = {cli->store, jobs};
    const struct takers takers = {.job = keep, .context = &keeper, .waiting_jobs = waiting_jobs};
    struct file_facts facts;

    if (!cli_each_record_of(cli, paths, count, &takers, &facts, err))
        return false;
    *trace = facts.trace;
    return true;
}

bool cli_load_jobs(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                   struct trace *trace, struct error *err)
{
    return load(cli, paths, count, false, jobs, trace, err);
}

bool cli_load_queue(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                    struct trace *trace, struct error *err)
{
    return load(cli, paths, count, true, jobs, trace, err);
}

struct job_output {
    const struct job_format *format;
    struct trace trace;
    void *state;
};

bool cli_write_job(struct cli *cli, const struct trace *trace, const struct job *job,
                   struct error *err)
{
    if (!cli->job_output) {
        const struct format *format = cli->to_given ? cli->to : &format_rjob;

        if (!format_writes(format, RECORDS_JOBS))
            return FAIL(err, "%s holds jobs, and the %s format cannot; see rconvert --list",
                        trace->name, format->name);
        if (!cli_output(cli, err))
            return false;
        cli->job_output = memory_array(1, sizeof *cli->job_output);
        cli->job_output->format = format->jobs;
        cli->job_output->state = memory_array(1, GREATER(format->jobs->writer_size, 1));
    }
    struct job_output *jobs = cli->job_output;

    jobs->trace = *trace;
    cli->saw_content = true;
    return jobs->format->write(jobs->state, trace, job, output_buffer(cli->output), err) &&
           output_drain(cli->output, err);
}

bool cli_end_jobs(struct cli *cli, bool ok, struct error *err)
{
    const struct job_output *jobs = cli->job_output;

    if (!jobs)
        return ok;
    SCOPED struct buffer unwanted = {0};
    struct error ignored = {0};
    bool ended =
        jobs->format->write(jobs->state, &jobs->trace, NULL,
                            ok ? output_buffer(cli->output) : &unwanted, ok ? err : &ignored);

    free(jobs->state);
    free(cli->job_output);
    return ok && ended;
}
