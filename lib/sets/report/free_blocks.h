/* Whole free nodes that follow one another in a cluster's order. */
#ifndef RSETS_SETS_REPORT_FREE_BLOCKS_H
#define RSETS_SETS_REPORT_FREE_BLOCKS_H

#include "sets/algebra/partners.h"

/* Nodes in a row, by their places. */
struct node_block {
    uint64_t first, count;
};

/* Of a stretch of the cluster. Starts zeroed. */
struct free_blocks {
    uint64_t nodes, free_nodes;
    uint64_t leading, trailing; /* the free nodes at its two ends */
    struct node_block largest;  /* the first of that size */
};

/* Lengthens the stretch by the one that follows it. */
void free_blocks_add(struct free_blocks *blocks, const struct free_blocks *next);

/* Lengthens it by these nodes of the cluster, which are free unless taken or unavailable. */
void free_blocks_find(struct free_blocks *blocks, const struct rset *cluster,
                      const struct rset *nodes, const struct partners *taken);

/* The cluster's hosts by their places. It lives in the store. */
struct block_names {
    const struct named_block *at;
    size_t count;
};

struct block_names block_names_of(struct store *store, const struct rset *cluster);

/* Appends those hosts of the block that have names. */
void block_hosts(const struct block_names *names, struct node_block block, struct hostlist *hosts);

#endif
