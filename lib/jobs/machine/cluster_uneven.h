/* A job that fits only unlike nodes; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_UNEVEN_H
#define RSETS_JOBS_MACHINE_CLUSTER_UNEVEN_H

#include "jobs/machine/cluster_rules.h"

/* The worst first. Too uneven are parts that tiers cannot express, although nodes have them. */
enum job_spread { SPREAD_TOO_LARGE, SPREAD_TOO_UNEVEN, SPREAD_DONE };

/* Gives a request for a number of nodes the tiers that the largest nodes of one fabric or block can
 * serve: the small ones give all they have, and the rest alike. Its CPUs come grain at a time.
 * Unless that is done, its demand is of no use. */
enum job_spread rules_spread_unevenly(const struct cluster_rules *rules, uint64_t grain,
                                      struct job_request *request);

#endif
