/* The inside of the stock, which cluster_stock.c, cluster_lease.c and cluster_explain.c share. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_STOCK_STATE_H
#define RSETS_JOBS_MACHINE_CLUSTER_STOCK_STATE_H

#include "jobs/machine/cluster_stock.h"

struct stock_node {
    const struct run *run;
    const struct node_layout *layout;
    uint64_t *busy; /* the bits that jobs hold, shares apart */
    struct amounts size;
    uint32_t offset;
    uint32_t place; /* in the order of the set */
};

struct stock_host {
    const struct family *family;
    uint64_t number;
    size_t node;
};

struct stock {
    struct store *store;
    struct store_mark mark; /* what is made after it is garbage between calls */
    const struct rset *set;
    enum cpus_are cpus_are;
    VECTOR(struct stock_node) nodes;
    struct amounts *sizes;
    uint32_t *jobs;                  /* by node: how many leases have a part of it */
    uint64_t *in_use;                /* bits: the nodes that have any */
    VECTOR(struct stock_host) hosts; /* in natural order, once they have been asked for */
    VECTOR(struct lease *) leases;
    struct buffer text;
};

#endif
