/* Passes each run of a job on once, though files of any format list it again. */
#ifndef RSETS_JOBS_RUNS_ONCE_H
#define RSETS_JOBS_RUNS_ONCE_H

#include "jobs/runs/identity.h"
#include "jobs/runs/log.h"

/* For what sums or lists jobs. A job that is not over waits for the end, since a later dump may
 * have more of it. The caller sets the taker and its context, and zeroes the rest. */
struct runs_once {
    job_fn *take;
    void *context;

    struct trace trace; /* of the last job that waits */
    struct ended_runs ended;
    struct run_log log;
    struct seen_runs over;     /* without their clusters, which only some dumps name */
    struct seen_runs requeued; /* the same, by their ends */
    double latest_end;
    uint64_t repeats; /* the records that were left out */
    bool warned;
};

bool runs_once_add(struct runs_once *once, const struct trace *trace, const struct job *job,
                   struct error *err);
bool runs_once_finish(struct runs_once *once, struct error *err);
void runs_once_free(struct runs_once *once);

/* For a filter that joins files. It must leave out the repeats itself: with no other job between
 * them, they would look like tasks that share an id. Starts zeroed. */
struct joined_files {
    struct ended_runs ended;
    struct run_log log;
    struct seen_runs all, present;
    const char *name; /* of the present file */
};

/* False for a record that earlier files had. May leave in job only the part that is new. */
bool joined_files_add(struct joined_files *files, const struct trace *trace, struct job *job);
void joined_files_free(struct joined_files *files);

#endif
