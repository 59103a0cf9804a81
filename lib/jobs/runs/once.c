#include "jobs/runs/once.h"

/* For a job that is over. Leaves in it what is new, and returns whether there is any. */
static bool keep_new(struct ended_runs *ended, struct run_log *log, const struct trace *trace,
                     struct job *job)
{
    const bool may_be_task = may_share_id(trace, job);

    /* Without a start, too little is known: many tasks of an array run equally long. */
    if (may_be_task && job_finished(job) && !is_known(job->start))
        return true;
    if (ended_runs_repeat(ended, job))
        return false;
    if (may_be_task || job->set.len || !is_known(job->start))
        return true;
    return run_log_keep_new_part(log, job, !seen_runs_add_mark(&log->seen, job, holder_mark(job)));
}

static void note_end(struct runs_once *once, struct job job)
{
    job.cluster.len = 0;
    if (job.state == JOB_REQUEUED)
        seen_runs_add(&once->requeued, &job, job.end, job_ends_wait(&job));
    seen_runs_add(&once->over, &job, job.start, job.state != JOB_REQUEUED && job_ends_wait(&job));
    once->latest_end = fmax(once->latest_end, job.end);
}

bool runs_once_add(struct runs_once *once, const struct trace *trace, const struct job *job,
                   struct error *err)
{
    warn_of_doubt(job, trace->name, &once->warned, err);
    if (!names_one_run(job))
        return once->take(once->context, trace, job, err);
    if (job_is_open(job) || (is_known(job->start) && !is_known(job->runtime))) {
        once->trace = *trace;
        once->repeats += !run_log_hold(&once->log, job);
        return true;
    }
    struct job part = *job;

    note_end(once, part);
    if (keep_new(&once->ended, &once->log, trace, &part))
        return once->take(once->context, trace, &part, err);
    once->repeats++;
    return true;
}

static bool is_superseded(struct runs_once *once, struct job job)
{
    /* It was still running when all the others had ended, so it is another task. */
    if (may_share_id(&once->trace, &job) && job.start + job.runtime > once->latest_end + 1)
        return false;
    job.cluster.len = 0;
    job.id = id_without_doubt(job.id);
    if (seen_runs_have(&once->over, &job))
        return true;
    if (is_known(job.start) || !seen_runs_have(&once->requeued, &job))
        return false;
    /* PBS keeps the submit time of a job that waits again, which is eligible from its last end. */
    job.start = job.eligible;
    return !is_known(job.start) || !seen_runs_have(&once->requeued, &job);
}

bool runs_once_finish(struct runs_once *once, struct error *err)
{
    VECTOR_EACH (const struct job, job, once->log.unfinished) {
        if (is_superseded(once, *job))
            once->repeats++;
        else if (!once->take(once->context, &once->trace, job, err))
            return false;
    }
    return true;
}

void runs_once_free(struct runs_once *once)
{
    ended_runs_free(&once->ended);
    run_log_free(&once->log);
    seen_runs_free(&once->over);
    seen_runs_free(&once->requeued);
    *once = (struct runs_once){0};
}

bool joined_files_add(struct joined_files *files, const struct trace *trace, struct job *job)
{
    if (!names_one_run(job))
        return true;
    if (files->name != trace->name) {
        seen_runs_free(&files->present);
        files->name = trace->name;
    }
    const uint64_t mark = record_mark(job);
    const bool is_first_here = seen_runs_add_mark(&files->present, job, mark);

    if (!seen_runs_add_mark(&files->all, job, mark) && is_first_here)
        return false;
    if (trace->may_repeat || job->set.len || !job_finished(job) || !is_known(job->start))
        return true;
    return keep_new(&files->ended, &files->log, trace, job);
}

void joined_files_free(struct joined_files *files)
{
    ended_runs_free(&files->ended);
    run_log_free(&files->log);
    seen_runs_free(&files->all);
    seen_runs_free(&files->present);
}
