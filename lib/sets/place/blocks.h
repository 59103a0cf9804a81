/* Slurm's topology/block. A job lies in one block of the smallest size that has room for it, and
 * in as few blocks of the size below as it could fill. */
#ifndef RSETS_SETS_PLACE_BLOCKS_H
#define RSETS_SETS_PLACE_BLOCKS_H

#include "sets/place/allocate.h"

/* The attributes of a base block in Slurm's default topology: its place among them, and the number
 * of nodes that Slurm plans with. They outlast the loss of other blocks and nodes from a set. */
#define BLOCK_INDEX "block_index"
#define BLOCK_SIZE "block_size"

/* 0 if the set has no such blocks. */
uint64_t rset_block_size(const struct rset *set);

/* How many base blocks make a block of each size. Each is a power of two, and so one bit. */
uint64_t rset_block_widths(struct store *store, const struct rset *set);

#define NO_BLOCK UINT64_MAX

/* The index of the node's base block, or NO_BLOCK. */
uint64_t node_block(const struct rset *set, struct node node);

/* As rset_allocate_in_fabric, under that rule if the set has such blocks, or else that of trees.h.
 */
const struct rset *rset_allocate_in_blocks(struct store *store, const struct rset *free,
                                           const struct request *request, enum policy policy,
                                           struct error *err);

#endif
