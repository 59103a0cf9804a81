/* Passes each run of a job on once, though several dumps list it. A job that is not over waits for
 * the end, since a later dump may have more of it. */
#ifndef RSETS_FORMATS_RUNS_ONCE_H
#define RSETS_FORMATS_RUNS_ONCE_H

#include "formats/slurm/accounting_log.h"

/* The caller sets the taker and the context of out, and zeroes the rest. */
struct runs_once {
    struct job_reading out;
    struct slurm_log log;
    struct seen_runs records;
    uint64_t repeats; /* the records that were left out */
};

/* Notes a dated run that is over, and tells whether one with the same id, times, user and size has
 * come before. Each node's history has its own part of a job, so a single host counts too. */
bool repeats_a_record(struct seen_runs *records, const struct job *job);

bool runs_once_add(struct runs_once *runs, const struct trace *trace, const struct job *job,
                   struct error *err);

/* For a sum, which must lose nothing: records that only share an id and a start are all passed on.
 */
bool runs_once_add_distinct(struct runs_once *runs, const struct trace *trace,
                            const struct job *job, struct error *err);
bool runs_once_finish(struct runs_once *runs, struct error *err);
void runs_once_free(struct runs_once *runs);

#endif
