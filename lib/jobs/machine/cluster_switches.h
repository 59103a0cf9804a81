/* Which nodes lie under one switch or in one block, and which are used first; private to the
 * cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_SWITCHES_H
#define RSETS_JOBS_MACHINE_CLUSTER_SWITCHES_H

#include "jobs/machine/cluster_stock.h"

struct node_group {
    uint64_t *nodes; /* a bit for each */
    size_t count;
    size_t level; /* 0 for a leaf switch */
};

NAMED_VECTOR(node_groups, struct node_group);

/* Where a job of several nodes goes. */
struct grouping {
    struct node_groups tried;  /* the first that can hold it is taken */
    struct node_groups bounds; /* it lies in one of these, if there are any */
    bool fullest_first;        /* tried is taken by the fewest idle nodes, and not in order */
};

struct switches;

/* With is_whole, the set is known to have every switch, so that two tops are not connected. */
struct switches *switches_create(struct stock *stock, bool is_whole);
void switches_destroy(struct switches *switches);

/* NULL where it makes no difference which nodes a job of so many gets. */
const struct grouping *switches_grouping(const struct switches *switches, uint64_t nodes);

/* Whether a job may have to wait for nodes that lie together. */
bool switches_bind(const struct switches *switches);

/* For each Weight but the greatest, the nodes that have no more; the lightest first. */
const struct node_groups *switches_weights(const struct switches *switches);

#endif
