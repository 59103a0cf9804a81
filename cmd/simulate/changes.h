/* --add and --remove. */
#ifndef RSETS_SIMULATE_CHANGES_H
#define RSETS_SIMULATE_CHANGES_H

#include "jobs/simulate/site.h"
#include "simulate/scenarios.h"

/* The cluster with the nodes that the arguments of --add describe, and without those of --remove.
 */
const struct rset *cluster_changed(struct cli *cli, const struct rset *cluster,
                                   const struct settings *settings, struct site *site,
                                   struct error *err);

#endif
