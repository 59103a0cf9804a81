/* Dumps of periods that touch or overlap list some runs twice. Records are of one run if they have
 * the same id, cluster, submit time and start. */
#ifndef RSETS_JOBS_WORKLOAD_DUPLICATES_H
#define RSETS_JOBS_WORKLOAD_DUPLICATES_H

#include "jobs/workload/workload.h"

/* Without -P, sacct ends an id that it cuts short with '+'. */
static inline bool names_one_run(const struct job *job)
{
    return job->id.len && job->id.at[job->id.len - 1] != '+' && is_known(job->start);
}

/* If any run is there twice, adds the longest record of each run to kept. Otherwise adds none. */
bool duplicates_sieve(const struct workload *all, struct workload *kept, struct error *err);

#endif
