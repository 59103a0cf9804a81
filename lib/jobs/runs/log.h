/* Hands over once what a scheduler's dumps list again. A run is told by its cluster, id, submit
 * time and start. */
#ifndef RSETS_JOBS_RUNS_LOG_H
#define RSETS_JOBS_RUNS_LOG_H

#include "jobs/runs/seen.h"
#include "jobs/trace.h"

/* Without a submit time, a job that goes on cannot be told from its next attempt, which may wait.
 */
static inline bool job_ends_wait(const struct job *job)
{
    return (job->state != JOB_REQUEUED && job->state != JOB_RESIZING) || is_known(job->submit);
}

/* Where a run may have been cut off by sacct -T. */
struct run_cut {
    double end, runtime;
};

/* Starts zeroed. */
struct run_log {
    struct seen_runs seen; /* those that are over */
    VECTOR(struct run_cut) cuts;
    struct map cut_places;
    struct buffer cluster; /* the first that was named */
    bool lacks_cluster;    /* some record did */

    /* Jobs that are not over wait for the end of the file, since a later dump may say more. */
    struct job_list unfinished;
    struct map unfinished_places;
    struct store *store; /* has their texts */
};

/* May leave in job only the part that is new. Counts the repeats in the reading's trace. */
bool run_log_add(struct run_log *log, struct job_reading *reading, struct job *job,
                 struct error *err);

/* Keeps a job that is not over. False if it had a record of that run already. */
bool run_log_hold(struct run_log *log, const struct job *job);

/* sacct -T ends a run with its window, and another dump may have more of the run. Leaves in a
 * repeat what is new, and returns whether there is any. */
bool run_log_keep_new_part(struct run_log *log, struct job *job, bool is_repeat);

bool run_log_finish(struct run_log *log, struct job_reading *reading, struct error *err);
void run_log_free(struct run_log *log);

#endif
