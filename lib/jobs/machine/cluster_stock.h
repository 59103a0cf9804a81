/* The very cores and GPUs of a cluster, which are handed out once the plan has chosen the nodes;
 * private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_STOCK_H
#define RSETS_JOBS_MACHINE_CLUSTER_STOCK_H

#include "jobs/job.h"
#include "jobs/machine/cluster_layout.h"
#include "jobs/machine/cluster_plan.h"
#include "jobs/processors.h"

struct stock;

/* Works on a copy of the set. Fails if a node does not tell its processors, or none has any. */
struct stock *stock_create(struct store *store, const struct rset *cluster, enum cpus_are cpus_are,
                           struct error *err);
void stock_destroy(struct stock *stock);

/* The nodes that have processors, smallest first. A part names a node by its index here. */
const struct amounts *stock_sizes(const struct stock *stock, size_t *count);

/* The stock's copy of the set, the run of it that has this node, and the node's layout. */
const struct rset *stock_set(const struct stock *stock);
const struct run *stock_run(const struct stock *stock, size_t node);
const struct node_layout *stock_layout(const struct stock *stock, size_t node);

/* The home of that copy. What others put there lasts until the next lease is taken. */
struct store *stock_store(const struct stock *stock);

NAMED_VECTOR(node_indexes, size_t);

/* Replaces the nodes by those of the hosts that the stock has. */
void stock_find_hosts(struct stock *stock, const struct hostlist *hosts,
                      struct node_indexes *nodes);

/* A GPU that has been chosen already, or a share of it. */
struct gpu_grant {
    size_t node, gpu; /* gpu is its place in the layout */
    struct share share;
};

NAMED_VECTOR(gpu_grants, struct gpu_grant);

/* What one job holds. The stock frees those that are not given back. */
struct lease;

/* The parts must be free. A part gets the GPUs of its grants, which are in the order of the parts,
 * or else any. Sets the record's hosts and set, which last until the next call. */
struct lease *stock_take(struct stock *stock, const struct booking *booking,
                         const struct gpu_grants *grants, struct job *record);
void stock_give_back(struct stock *stock, struct lease *lease);

/* How many of the nodes, which have a bit each, no job holds any part of. */
size_t stock_count_idle(const struct stock *stock, const uint64_t *nodes);

/* The types of the lease's GPUs, with commas, and as TRES: "gres/gpu:a100=2". Both are empty unless
 * each GPU has a type. */
void lease_gpu_types(const struct lease *lease, struct buffer *types, struct buffer *tres);

/* Puts in err why the matcher cannot meet the demand on the idle cluster. */
void stock_explain(struct stock *stock, const struct demand *demand, struct error *err);

#endif
