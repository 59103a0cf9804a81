#include "formats/runs_once.h"

#include "render/chart_axis.h"

bool repeats_a_record(struct seen_runs *records, const struct job *job)
{
    if (!job->id.len || text_ends(job->id, "+") || !job_finished(job) || !is_date(job->start))
        return false;
    const struct text host = job->nodes == 1 ? job->hosts : text_of("");
    const struct {
        double start, end, cores;
        uint64_t user, host;
    } marks = {job->start, job->end, known_or(job->cores, -1),
               hash_bytes(job->user.at, job->user.len), hash_bytes(host.at, host.len)};

    return !seen_runs_add(records, job, (uint32_t)hash_bytes(&marks, sizeof marks), false);
}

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

bool runs_once_add_distinct(struct runs_once *runs, const struct trace *trace,
                            const struct job *job, struct error *err)
{
    const bool is_open_part = !job_finished(job) && job->set.len && job->nodes == 1;
    const uint64_t repeats = runs->repeats;

    if (job->scenario.len || !is_known(job->start) || is_open_part)
        return runs->out.take(runs->out.context, trace, job, err);
    if (repeats_a_record(&runs->records, job)) {
        runs->repeats++;
        return true;
    }
    if (!runs_once_add(runs, trace, job, err))
        return false;
    if (runs->repeats == repeats || !job_finished(job))
        return true;
    runs->repeats = repeats;
    return runs->out.take(runs->out.context, trace, job, err);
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
    seen_runs_free(&runs->records);
    *runs = (struct runs_once){0};
}
