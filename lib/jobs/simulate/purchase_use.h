/* Whether a replay used the nodes that were added. If not, its figures say nothing about them. */
#ifndef RSETS_JOBS_SIMULATE_PURCHASE_USE_H
#define RSETS_JOBS_SIMULATE_PURCHASE_USE_H

#include "jobs/simulate/replay.h"

struct purchase_use;

/* Watches the nodes of the machine that the cluster before lacks, which may be none. */
struct purchase_use *purchase_use_create(const struct machine_spec *machine,
                                         const struct rset *before);
void purchase_use_destroy(struct purchase_use *use);

void purchase_use_add(struct purchase_use *use, const struct job *job);

/* Warns of each kind of node that ran no job, or none with GPUs, and gives the likely cause. */
void purchase_use_warn(const struct purchase_use *use, struct error *err);

#endif
