/* What a replay needs of a cluster beside cluster_machine_create, which machine.h declares. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_MACHINE_H
#define RSETS_JOBS_MACHINE_CLUSTER_MACHINE_H

#include "jobs/machine/machine.h"

/* The processors of the smallest node that tells them; 0 if none does. */
double cluster_fewest_cores(struct store *store, const struct rset *cluster,
                            enum cpus_are cpus_are);

#endif
