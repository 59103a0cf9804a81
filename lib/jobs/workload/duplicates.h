/* Dumps of periods that touch or overlap list some runs twice. Records are of one run if they have
 * the same id, cluster, user, cores, submit time and start. */
#ifndef RSETS_JOBS_WORKLOAD_DUPLICATES_H
#define RSETS_JOBS_WORKLOAD_DUPLICATES_H

#include "jobs/workload/workload.h"
#include "render/chart_axis.h"

/* Without -P, sacct ends an id that it cuts short with '+'. Without a date, like records may be of
 * different jobs, as the first ones of two traces are. */
static inline bool names_one_run(const struct job *job)
{
    return job->id.len && job->id.at[job->id.len - 1] != '+' && is_date(job->start);
}

/* If any run is there twice, adds the longest record of each run to kept. Otherwise adds none. */
bool duplicates_sieve(const struct workload *all, struct workload *kept, struct error *err);

#endif
