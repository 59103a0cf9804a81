/* What one set says of its job. */
#ifndef RSETS_JOBS_SET_JOB_H
#define RSETS_JOBS_SET_JOB_H

#include "jobs/job.h"
#include "model/rset.h"

/* Whether the job still held the set when it was made, so that its expiration is only a limit. */
bool set_is_running(const struct rset *set);

/* The set must be of this store, which gets the job's texts. */
struct job job_of_set(struct store *store, const struct rset *set);

#endif
