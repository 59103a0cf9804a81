/* Jobs that can be counted only after the last file: those that are not over, and pods with GPUs.
 */
#include "jobs/usage/usage_state.h"

#include <stdlib.h>

/* Whether the record of a job that is not over says for how long it has held its resources. */
static bool has_own_bound(const struct job *job)
{
    return is_known(job->runtime) && (job->state == JOB_RUNNING || is_known(job->suspended));
}

static double held_until(const struct usage *usage, const struct job *job,
                         const struct usage_file *file)
{
    if (has_own_bound(job))
        return job->start + job->runtime + known_or(job->suspended, 0);
    if (!is_under_way(job))
        return UNKNOWN;
    if (usage->dump_time > 0 && file == &LAST(usage->state->files))
        return GREATER(usage->dump_time, job->start);
    /* A service runs for months, in which no other pod need start or end. */
    if (job_is_pod(job))
        return UNKNOWN;
    /* Nothing in the file shows that any time has passed. */
    if (!is_known(job->runtime) && file->latest <= job->start)
        return UNKNOWN;
    return file->latest;
}

/* Of the records of one run, the one that says most comes first. */
static int by_latest(const void *left, const void *right)
{
    const struct open_job *a = left, *b = right;
    const double a_until = known_or(a->until, -1), b_until = known_or(b->until, -1);

    if (a_until != b_until)
        return ORDER(b_until, a_until);
    const int order = ORDER(known_or(b->job.runtime, -1), known_or(a->job.runtime, -1));

    return order ? order : ORDER(a->gaps, b->gaps);
}

/* A job of which only the start is known. False if its limit had passed before the period. */
static bool count_lost_end(struct usage *usage, const struct open_job *open)
{
    if (open->job.start + open->job.limit <= usage->period.from)
        return false;
    struct usage_tally *tally = &usage_line_of(usage, &open->job, open->file)->tally;

    tally->jobs++;
    tally->running_jobs += is_under_way(&open->job);
    usage->still_growing += is_under_way(&open->job);
    for (size_t i = 0; i < BILLED_COUNT; i++)
        if (i != BILLED_GPU || open->job.gpus != 0)
            tally->is_unknown[i] = true;
    return true;
}

static bool is_same_local_time(double a, double b)
{
    SCOPED struct buffer first = {0}, second = {0};

    put_date(&first, a, ZONE_LOCAL, "%F %T");
    put_date(&second, b, ZONE_LOCAL, "%F %T");
    return text_equal(buffer_text(&first), buffer_text(&second));
}

/* A start in the hour that the clocks repeat has two readings. Only a record that has the end can
 * tell that the later one is meant. */
static bool is_superseded(struct counted_runs *counted, const struct job *job, size_t source)
{
    const double later = job->start + SECONDS_PER_HOUR;

    if (counted_runs_have(counted, job, source, later) && is_same_local_time(job->start, later))
        return true;
    return !has_own_bound(job) && counted_runs_have(counted, job, source, job->start);
}

static bool count_open_jobs(struct usage *usage, struct error *err)
{
    struct usage_state *state = usage->state;
    bool warned_of_loss = false, warned_of_bound = false;

    VECTOR_EACH (struct open_job, open, state->open)
        open->until = held_until(usage, &open->job, &state->files.at[open->file]);
    SORT(state->open, by_latest);
    VECTOR_EACH (const struct open_job, open, state->open) {
        const struct job *job = &open->job;
        const char *name = state->files.at[open->file].name;

        if (is_superseded(&state->counted, job, usage_source_of(usage, job, open->file)))
            continue;
        if (!is_known(open->until)) {
            if (!counted_runs_add(&state->counted, job, 0, (struct period){job->start, job->start},
                                  &state->fresh, err))
                return false;
            if (!count_lost_end(usage, open))
                continue;
            if (job_is_pod(job)) {
                usage->unbounded_pods++;
            } else if (!warned_of_loss) {
                error_warn(err, "%s: job %.*s has no end and no run time", name, SHOWN(job->id));
                warned_of_loss = true;
            }
            continue;
        }
        const bool is_dated = usage->dump_time > 0 && open->file + 1 == state->files.len;

        if (!is_known(job->runtime) && !is_dated && open->until < usage->period.to &&
            !warned_of_bound) {
            error_warn(err,
                       "%s does not say how long job %.*s has run; such jobs count up to the last "
                       "time that their file mentions",
                       name, SHOWN(job->id));
            warned_of_bound = true;
        }
        if (!usage_count_run(usage, job, open->file, (struct period){job->start, open->until}, err))
            return false;
    }
    return true;
}

static void count_cards(const struct usage *usage, struct job *pod, bool *warned, struct error *err)
{
    if (pod_count_cards(pod, &usage->replicas) || *warned || pod->end <= usage->period.from)
        return;
    *warned = true;
    error_warn(err,
               "no list of nodes describes the GPUs of %.*s; on such nodes they are counted as "
               "requested, even if they are time-sliced, and nvidia.com/gpu.shared is unknown",
               SHOWN(pod->hosts));
}

static bool count_gpu_pods(struct usage *usage, struct error *err)
{
    bool warned = false;

    VECTOR_EACH (struct open_job, open, usage->state->open)
        if (job_is_pod(&open->job))
            count_cards(usage, &open->job, &warned, err);
    VECTOR_EACH (struct open_job, pod, usage->state->gpu_pods) {
        struct job *job = &pod->job;

        count_cards(usage, job, &warned, err);
        if (!usage_count_run(usage, job, pod->file, (struct period){job->start, job->end}, err))
            return false;
    }
    return true;
}

bool usage_count_held_back(struct usage *usage, struct error *err)
{
    return count_gpu_pods(usage, err) && count_open_jobs(usage, err);
}
