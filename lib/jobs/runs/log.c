#include "jobs/runs/log.h"

#include "base/datetime.h"
#include "jobs/runs/identity.h"

#include <stdlib.h>

/* People end a window on a quarter of an hour, in any zone, or a second or a minute before. */
enum { WINDOW_STEP = 15 * SECONDS_PER_MINUTE, MOST_CUTS = 100000 };

static bool may_be_cut_off(const struct job *job)
{
    const int64_t past = (int64_t)job->end % WINDOW_STEP;

    return job->end <= job->start || !past || past == WINDOW_STEP - 1 ||
           past == WINDOW_STEP - SECONDS_PER_MINUTE;
}

/* The same for each record of one submission. */
static uint64_t submission_key(const struct job *job)
{
    const struct {
        uint64_t cluster, id;
        double submit, sibling;
    } key = {hash_bytes(job->cluster.at, job->cluster.len), hash_bytes(job->id.at, job->id.len),
             known_or(job->submit, -1), known_or(job->sibling, 0)};

    return hash_bytes(&key, sizeof key);
}

static uint64_t run_key(const struct job *job)
{
    return submission_key(job) ^ hash_bytes(&job->start, sizeof job->start);
}

static bool names_differ(struct text a, struct text b)
{
    return is_whole_name(a) && is_whole_name(b) && !text_equal(a, b);
}

/* A resize, or the window of sacct -T, gives one submission several starts. And tasks may share an
 * id and a start, as do the parts of a job in its nodes' histories. */
static bool are_apart(const struct job *a, const struct job *b)
{
    if (a->start != b->start)
        return is_known(a->start) && is_known(b->start);
    return fabs(a->cores - b->cores) > 0 || names_differ(a->user, b->user) ||
           names_differ(single_host(a), single_host(b));
}

bool run_log_hold(struct run_log *log, const struct job *job)
{
    uint64_t key = submission_key(job);
    size_t fresh = log->unfinished.len;

    if (!log->store)
        log->store = store_create();
    size_t index = map_index(&log->unfinished_places, BYTES_OF(key), fresh);

    if (index != fresh && are_apart(job, &log->unfinished.at[index])) {
        key = run_key(job);
        index = map_index(&log->unfinished_places, BYTES_OF(key), fresh);
    }
    if (index != fresh && are_apart(job, &log->unfinished.at[index])) {
        key ^= holder_mark(job);
        index = map_index(&log->unfinished_places, BYTES_OF(key), fresh);
    }
    if (index == fresh) {
        PUSH(log->unfinished, job_keep(log->store, job));
        return true;
    }
    struct job *known = &log->unfinished.at[index];

    if (!is_known(known->runtime) || job->runtime >= known->runtime)
        *known = job_keep(log->store, job);
    return false;
}

/* To save memory, only recent ends that a window is likely to have are kept, and the empty runs of
 * jobs that started after theirs. */
bool run_log_keep_new_part(struct run_log *log, struct job *job, bool is_repeat)
{
    if (!is_known(job->start) || !is_known(job->end))
        return !is_repeat;
    if (!is_repeat && !may_be_cut_off(job))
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

static void note_cluster(struct run_log *log, const struct job *job)
{
    if (!job->cluster.len)
        log->lacks_cluster = true;
    else if (!log->cluster.len)
        put_text(&log->cluster, job->cluster);
}

/* Of the dumps that were joined, only some may name the cluster. */
static bool is_over_in_other_dump(struct run_log *log, const struct job *job)
{
    if (!log->lacks_cluster || !log->cluster.len)
        return false;
    struct job other = *job;

    other.cluster = job->cluster.len ? (struct text){0} : buffer_text(&log->cluster);
    const uint64_t key = run_key(&other);

    return seen_runs_have(&log->seen, &other) && !map_has(&log->cut_places, BYTES_OF(key));
}

bool run_log_add(struct run_log *log, struct job_reading *reading, struct job *job,
                 struct error *err)
{
    if (!is_whole_name(job->id))
        return job_reading_add(reading, job, err);
    note_cluster(log, job);
    if (job_is_open(job)) {
        reading->trace.omitted[OMITTED_REPEAT] += !run_log_hold(log, job);
        return true;
    }
    const bool is_new =
        seen_runs_add(&log->seen, job, known_or(job->start, job->runtime), job_ends_wait(job));

    if (is_over_in_other_dump(log, job) || !run_log_keep_new_part(log, job, !is_new)) {
        reading->trace.omitted[OMITTED_REPEAT]++;
        return true;
    }
    return job_reading_add(reading, job, err);
}

bool run_log_finish(struct run_log *log, struct job_reading *reading, struct error *err)
{
    VECTOR_EACH (struct job, job, log->unfinished) {
        if (seen_runs_have(&log->seen, job) || is_over_in_other_dump(log, job))
            reading->trace.omitted[OMITTED_REPEAT]++;
        else if (!job_reading_add(reading, job, err))
            return false;
    }
    return true;
}

void run_log_free(struct run_log *log)
{
    seen_runs_free(&log->seen);
    free(log->cluster.at);
    free(log->cuts.at);
    map_free(&log->cut_places);
    free(log->unfinished.at);
    map_free(&log->unfinished_places);
    store_destroy(log->store);
}
