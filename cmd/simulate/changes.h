/* --add and --remove. */
#ifndef RSETS_SIMULATE_CHANGES_H
#define RSETS_SIMULATE_CHANGES_H

#include "jobs/workload/site.h"
#include "simulate/scenarios.h"

/* The cluster without the nodes whose state is FUTURE. */
const struct rset *cluster_at_present(struct store *store, const struct rset *cluster,
                                      struct error *err);

/* The same with the nodes of --add, and without those of --remove. */
const struct rset *cluster_changed(struct cli *cli, const struct rset *cluster,
                                   const struct settings *settings, struct site *site,
                                   struct error *err);

#endif
