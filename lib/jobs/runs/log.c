#include "jobs/runs/log.h"

#include "jobs/runs/identity.h"

#include <stdlib.h>

enum { MOST_CUTS = 100000 };

/* The same for each record of one submission. */
static uint64_t submission_key(const struct job *job)
{
    const struct {
        uint64_t cluster, id;
        double submit;
    } key = {hash_bytes(job->cluster.at, job->cluster.len), hash_bytes(job->id.at, job->id.len),
             known_or(job->submit, -1)};

    return hash_bytes(&key, sizeof key);
}

static uint64_t run_key(const struct job *job)
{
    return submission_key(job) ^ hash_bytes(&job->start, sizeof job->start);
}

static void hold_unfinished(struct run_log *log, struct job_reading *reading, const struct job *job)
{
    uint64_t key = submission_key(job);
    size_t fresh = log->unfinished.len;

    if (!log->store)
        log->store = store_create();
    size_t index = map_index(&log->unfinished_places, BYTES_OF(key), fresh);

    /* A resize, or the window of sacct -T, gives one submission several starts. */
    if (index != fresh && fabs(job->start - log->unfinished.at[index].start) > 0) {
        key = run_key(job);
        index = map_index(&log->unfinished_places, BYTES_OF(key), fresh);
    }
    if (index == fresh) {
        PUSH(log->unfinished, job_keep(log->store, job));
        return;
    }
    struct job *known = &log->unfinished.at[index];

    reading->trace.omitted[OMITTED_REPEAT]++;
    if (!is_known(known->runtime) || job->runtime >= known->runtime)
        *known = job_keep(log->store, job);
}

/* sacct -T ends a run with its window, and a dump that was joined on may have more of the run. To
 * save memory, only recent ends that a window is likely to have are kept, and the empty runs of
 * jobs that started after theirs. Leaves in a repeat what is new, and returns whether there is any.
 */
static bool keep_new_part(struct run_log *log, struct job *job, bool is_repeat)
{
    if (!is_known(job->start) || !is_known(job->end))
        return !is_repeat;
    if (!is_repeat && !may_be_cut_off(job->start, job->end))
        return true;
    if (!is_repeat && log->cuts.len == MOST_CUTS) {
        map_free(&log->cut_places);
        log->cuts.len = 0;
    }
    const uint64_t key = run_key(job);

    if (is_repeat && !map_has(&log->cut_places, BYTES_OF(key)))
        return false;
    const size_t index = map_index(&log->cut_places, BYTES_OF(key), log->cuts.len);

    if (index == log->cuts.len) {
        PUSH(log->cuts, (struct run_cut){job->end, job->runtime});
        return true;
    }
    const struct run_cut cut = log->cuts.at[index];

    if (job->end <= cut.end)
        return false;
    log->cuts.at[index] = (struct run_cut){job->end, job->runtime};
    job->start = cut.end;
    job->runtime = fmin(fmax(job->runtime - cut.runtime, 0), job->end - job->start);
    job->cpu_time = job->energy = UNKNOWN;
    return true;
}

bool run_log_add(struct run_log *log, struct job_reading *reading, struct job *job,
                 struct error *err)
{
    if (!is_whole_name(job->id))
        return job_reading_add(reading, job, err);
    if (job->state >= JOB_PENDING && job->state <= JOB_SUSPENDED) {
        hold_unfinished(log, reading, job);
        return true;
    }
    const bool goes_on = job->state == JOB_REQUEUED || job->state == JOB_RESIZING;
    const bool ends_wait = !goes_on || is_known(job->submit);
    const bool is_new =
        seen_runs_add(&log->seen, job, known_or(job->start, job->runtime), ends_wait);

    if (!keep_new_part(log, job, !is_new)) {
        reading->trace.omitted[OMITTED_REPEAT]++;
        return true;
    }
    return job_reading_add(reading, job, err);
}

bool run_log_has_cut(const struct run_log *log, const struct job *job)
{
    const uint64_t key = run_key(job);

    return map_has(&log->cut_places, BYTES_OF(key));
}

bool run_log_finish(struct run_log *log, struct job_reading *reading, struct error *err)
{
    VECTOR_EACH (struct job, job, log->unfinished) {
        if (seen_runs_have(&log->seen, job))
            reading->trace.omitted[OMITTED_REPEAT]++;
        else if (!job_reading_add(reading, job, err))
            return false;
    }
    return true;
}

void run_log_free(struct run_log *log)
{
    seen_runs_free(&log->seen);
    free(log->cuts.at);
    map_free(&log->cut_places);
    free(log->unfinished.at);
    map_free(&log->unfinished_places);
    store_destroy(log->store);
}
