/* Hands over once what a scheduler's dumps list again. A run is told by its cluster, id, submit
 * time and start. */
#ifndef RSETS_JOBS_RUNS_LOG_H
#define RSETS_JOBS_RUNS_LOG_H

#include "jobs/runs/seen.h"
#include "jobs/trace.h"

/* Where a run may have been cut off by sacct -T. */
struct run_cut {
    double end, runtime;
};

/* Starts zeroed. */
struct run_log {
    struct seen_runs seen; /* those that are over */
    VECTOR(struct run_cut) cuts;
    struct map cut_places;

    /* Jobs that are not over wait for the end of the file, since a later dump may say more. */
    struct job_list unfinished;
    struct map unfinished_places;
    struct store *store; /* has their texts */
};

/* May leave in job only the part that is new. Counts the repeats in the reading's trace. */
bool run_log_add(struct run_log *log, struct job_reading *reading, struct job *job,
                 struct error *err);

/* Whether an earlier record of the run may have been cut off. */
bool run_log_has_cut(const struct run_log *log, const struct job *job);

bool run_log_finish(struct run_log *log, struct job_reading *reading, struct error *err);
void run_log_free(struct run_log *log);

#endif
