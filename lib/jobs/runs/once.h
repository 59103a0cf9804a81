/* Passes each run of a job on once, though the files of any format list it again. */
#ifndef RSETS_JOBS_RUNS_ONCE_H
#define RSETS_JOBS_RUNS_ONCE_H

#include "jobs/runs/log.h"

/* For what sums or lists jobs. A job that is not over waits for the end, since a later dump may
 * have more of it. The caller sets the taker and the context of out, and zeroes the rest. */
struct runs_once {
    struct job_reading out;
    struct run_log log;
    struct seen_runs runs, lengths;
    uint64_t repeats; /* the records that were left out */
    bool warned;
};

bool runs_once_add(struct runs_once *once, const struct trace *trace, const struct job *job,
                   struct error *err);
bool runs_once_finish(struct runs_once *once, struct error *err);
void runs_once_free(struct runs_once *once);

/* For a filter that joins files, and must lose nothing. Starts zeroed. */
struct joined_files {
    struct seen_runs all, present;
    const char *name; /* of the present file */
};

/* Notes the record, and tells whether an earlier file had the very same. Once a filter has dropped
 * the jobs between the two, they would look like tasks that share an id. */
bool joined_files_have(struct joined_files *files, const struct trace *trace,
                       const struct job *job);
void joined_files_free(struct joined_files *files);

#endif
