/* --add and --remove. */
#ifndef RSETS_SIMULATE_CHANGES_H
#define RSETS_SIMULATE_CHANGES_H

#include "cli/cli.h"
#include "jobs/simulate/site.h"

/* The cluster with the nodes that the arguments of --add describe, and without those of --remove.
 */
const struct rset *cluster_changed(struct cli *cli, const struct rset *cluster,
                                   const struct strings *add, const struct strings *remove,
                                   struct site *site, struct error *err);

#endif
