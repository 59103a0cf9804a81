/* What a job's record says that it needs of GPUs. */
#ifndef RSETS_JOBS_WORKLOAD_GPUS_ASKED_H
#define RSETS_JOBS_WORKLOAD_GPUS_ASKED_H

#include "jobs/job.h"

/* The types that serve it, with commas; empty if any does. Where the record does not tell what it
 * asked for, they are those that it got. */
struct text gpu_types_asked(const struct job *job);

/* Slurm's shards or MPS, over all its nodes; 0 if it has none. */
double gpu_shards_asked(const struct job *job);

/* How much of one GPU it needs on each node, if that is less than all; otherwise 0. */
double gpu_fraction_asked(const struct job *job);

/* The GPUs that a job needs if a share takes a whole one, as it does in a pool. */
double gpus_demanded(const struct job *job);

#endif
