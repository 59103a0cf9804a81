#include "formats/runs_once.h"

#include "render/chart_axis.h"

bool runs_once_add(struct runs_once *runs, const struct trace *trace, const struct job *job,
                   struct error *err)
{
    struct job copy = *job;

    /* Without a date, like records may be of different jobs. Scenarios replay the same ones. */
    if (job->scenario.len || !is_date(known_or(job->start, job->submit)))
        return runs->out.take(runs->out.context, trace, job, err);
    runs->out.trace = *trace;
    const bool ok = slurm_log_add_job(&runs->log, &runs->out, &copy, err);

    runs->repeats += runs->out.trace.omitted[OMITTED_REPEAT] - trace->omitted[OMITTED_REPEAT];
    return ok;
}

bool runs_once_finish(struct runs_once *runs, struct error *err)
{
    runs->out.trace.omitted[OMITTED_REPEAT] = 0;
    const bool ok = slurm_log_finish(&runs->log, &runs->out, err);

    runs->repeats += runs->out.trace.omitted[OMITTED_REPEAT];
    return ok;
}

void runs_once_free(struct runs_once *runs)
{
    slurm_log_release(&runs->log);
    runs->log = (struct slurm_log){0};
}
