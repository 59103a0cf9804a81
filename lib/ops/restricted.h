/* Cores that Slurm gives only to jobs with a GPU: a node's "restricted_cores". */
#ifndef RSETS_OPS_RESTRICTED_H
#define RSETS_OPS_RESTRICTED_H

#include "ops/request.h"

/* Marks cores as restricted. Where they are NULL, they are chosen as Slurm does: for each GPU the
 * first per_gpu held cores that are local to it and that no other has. The node has a shape. */
struct node node_restrict_cores(struct store *store, struct node node, uint64_t per_gpu,
                                const struct idset *cores);

/* The set without its restricted cores, unless the request is for GPUs or whole nodes. A job may
 * divide all that it was given. */
const struct rset *rset_open_to(struct store *store, const struct rset *set,
                                const struct request *request, struct error *err);

#endif
