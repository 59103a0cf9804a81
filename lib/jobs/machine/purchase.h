/* A cluster with nodes added or taken away. */
#ifndef RSETS_JOBS_MACHINE_PURCHASE_H
#define RSETS_JOBS_MACHINE_PURCHASE_H

#include "jobs/processors.h"
#include "jobs/workload/site.h"

/* The part of the cluster that is these sorted hosts. Fails if it lacks one of them. */
const struct rset *cluster_select(struct store *store, const struct rset *cluster,
                                  const struct hostlist *hosts, struct error *err);

/* The rest of it. Fails likewise, or if no node is left. */
const struct rset *cluster_remove(struct store *store, const struct rset *cluster,
                                  const struct hostlist *hosts, struct error *err);

/* Warns of each partition that has nodes before their removal, and none after. */
void cluster_warn_of_emptied(struct store *store, const struct rset *before,
                             const struct rset *after, struct error *err);

/* Adds the hosts whose state is Slurm's FUTURE, which do not exist yet. */
void cluster_add_future_hosts(struct store *store, const struct rset *cluster,
                              struct hostlist *hosts);

/* The cluster with count copies of each node of models, which are whole and healthy. Those of g1
 * are g1+1 and on, which is no real host's name. They join the site's partitions that have
 * all nodes, or all with one of their features. */
const struct rset *cluster_add(const struct site *site, const struct rset *cluster,
                               const struct rset *models, uint64_t count, struct error *err);

/* Judges by the cluster before any change which reservations have their nodes whole, and makes
 * their cpus UNKNOWN. When the whole machine stops for maintenance, new nodes do too: each that has
 * all of the cluster before, or that is for all nodes, gets all of it after. */
void site_settle_reservations(struct site *site, const struct rset *before,
                              const struct rset *after, enum cpus_are cpus_are);

#endif
