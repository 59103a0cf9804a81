/* A job that fits only unlike nodes; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_UNEVEN_H
#define RSETS_JOBS_MACHINE_CLUSTER_UNEVEN_H

#include "jobs/machine/cluster_rules.h"

/* Gives a demand on a number of nodes the tiers that the largest of its nodes can serve: the small
 * ones give all they have, and the rest alike. Its CPUs come grain at a time. After false the
 * demand is of no use. */
bool rules_spread_unevenly(const struct cluster_rules *rules, uint64_t grain,
                           struct demand *demand);

#endif
