/* Passes each run of a job on once, though several dumps list it. A job that is not over waits for
 * the end, since a later dump may have more of it. */
#ifndef RSETS_FORMATS_RUNS_ONCE_H
#define RSETS_FORMATS_RUNS_ONCE_H

#include "formats/slurm/accounting_log.h"

/* The caller sets the taker and the context of out, and zeroes the rest. */
struct runs_once {
    struct job_reading out;
    struct slurm_log log;
    uint64_t repeats; /* the records that were left out */
};

/* Each node's history has its own part of a job, under one id and start. A sum needs them all. */
static inline bool may_be_one_nodes_part(const struct job *job)
{
    return job->set.len && job->nodes == 1;
}

bool runs_once_add(struct runs_once *runs, const struct trace *trace, const struct job *job,
                   struct error *err);
bool runs_once_finish(struct runs_once *runs, struct error *err);
void runs_once_free(struct runs_once *runs);

#endif
