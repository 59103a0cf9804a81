/* What a job's "cores" count in a set: threads where a node lists them, as Slurm's CPUs do, and
 * otherwise cores. */
#ifndef RSETS_JOBS_PROCESSORS_H
#define RSETS_JOBS_PROCESSORS_H

#include "model/rset.h"

/* "pu" or "core" */
const char *processor_type(struct node node);

/* Fails, naming a node, where the description does not tell. */
bool rset_processors(struct store *store, const struct rset *set, uint64_t *count,
                     struct error *err);

#endif
