#include "jobs/runs/once.h"

#include "jobs/runs/identity.h"

enum verdict { PASS, DROP, ASK_LOG };

/* A run's length is noted below the bits of its holder's mark. */
enum { LENGTHS = 1 << 24 };

/* Notes how long the run is. Tells whether another record of it has come, and the shorter of the
 * two may have been cut off. */
static bool is_cut_apart(struct runs_once *once, const struct job *job)
{
    if (!job->state)
        return false;
    const double base = (double)(uint16_t)holder_mark(job) * LENGTHS;
    const double own = base + fmin(round(fmax(job->end - job->start, 0)), LENGTHS - 1);

    seen_runs_add(&once->lengths, job, own, false);
    if (may_be_cut_off(job->start, job->end) &&
        seen_runs_have_within(&once->lengths, job, own + 1, base + LENGTHS - 1))
        return true;
    return run_log_has_cut(&once->log, job) &&
           seen_runs_have_within(&once->lengths, job, base, own - 1);
}

static enum verdict judge(struct runs_once *once, const struct trace *trace, const struct job *job)
{
    const bool is_over = job_finished(job);

    if (!names_one_run(job))
        return PASS;
    if (job->sibling > 0)
        return repeats_a_run(&once->runs, job) ? DROP : PASS;
    if (!is_over)
        return trace->may_repeat && job->set.len && job->nodes == 1 ? PASS : ASK_LOG;
    if (!is_known(job->start))
        return trace->may_repeat ? PASS : ASK_LOG;
    if (repeats_a_run(&once->runs, job))
        return DROP;
    const bool is_cut = is_cut_apart(once, job);

    /* Where tasks may share an id, only a window of sacct -T makes two ends those of one run. */
    return trace->may_repeat && !is_cut && seen_runs_have(&once->log.seen, job) ? PASS : ASK_LOG;
}

bool runs_once_add(struct runs_once *once, const struct trace *trace, const struct job *job,
                   struct error *err)
{
    const enum verdict verdict = judge(once, trace, job);

    warn_of_siblings(job, trace->name, &once->warned, err);
    if (verdict == PASS)
        return once->out.take(once->out.context, trace, job, err);
    if (verdict == DROP) {
        once->repeats++;
        return true;
    }
    struct job copy = *job;

    once->out.trace = *trace;
    const bool ok = run_log_add(&once->log, &once->out, &copy, err);

    once->repeats += once->out.trace.omitted[OMITTED_REPEAT] - trace->omitted[OMITTED_REPEAT];
    return ok;
}

bool runs_once_finish(struct runs_once *once, struct error *err)
{
    once->out.trace.omitted[OMITTED_REPEAT] = 0;
    const bool ok = run_log_finish(&once->log, &once->out, err);

    once->repeats += once->out.trace.omitted[OMITTED_REPEAT];
    return ok;
}

void runs_once_free(struct runs_once *once)
{
    run_log_free(&once->log);
    seen_runs_free(&once->runs);
    seen_runs_free(&once->lengths);
    *once = (struct runs_once){0};
}

bool joined_files_have(struct joined_files *files, const struct trace *trace, const struct job *job)
{
    if (!names_one_run(job))
        return false;
    if (files->name != trace->name) {
        seen_runs_free(&files->present);
        files->name = trace->name;
    }
    const uint32_t mark = record_mark(job);
    const bool is_first_here =
        !trace->may_repeat || seen_runs_add(&files->present, job, mark, false);

    return !seen_runs_add(&files->all, job, mark, false) && is_first_here;
}

void joined_files_free(struct joined_files *files)
{
    seen_runs_free(&files->all);
    seen_runs_free(&files->present);
}
