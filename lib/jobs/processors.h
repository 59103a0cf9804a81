/* What a job's "cores" count in a set: threads where a node lists them, as Slurm's CPUs do, and
 * otherwise cores. */
#ifndef RSETS_JOBS_PROCESSORS_H
#define RSETS_JOBS_PROCESSORS_H

#include "model/rset.h"

/* "pu" or "core" */
const char *processor_type(struct node node);

/* The same, unless the scheduler is known to count cores. */
static inline const char *counted_type(struct node node, bool cpus_are_cores)
{
    return cpus_are_cores ? "core" : processor_type(node);
}

/* Fails, naming a node, where the description does not tell. */
bool rset_processors(struct store *store, const struct rset *set, uint64_t *count,
                     struct error *err);

#endif
