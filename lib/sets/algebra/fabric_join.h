/* The parts of the algebra that are particular to learned fabrics. */
#ifndef RSETS_SETS_ALGEBRA_FABRIC_JOIN_H
#define RSETS_SETS_ALGEBRA_FABRIC_JOIN_H

#include "sets/model/cable.h"
#include "sets/model/edge_index.h"

NAMED_VECTOR(cable_list, struct cable);

/* Adds the set's edges. A discovery, which is a whole fabric that has met no inventory, outranks
 * the sets so far: its edges go first, and discovered gets its switches' free ports, by GUID. */
void fabric_gather(struct store *store, const struct rset *set, struct edge_list *edges,
                   const struct attrs **discovered);

/* Leaves each port one cable, and none where a discovery found none. Warns of those that go.
 * Fails if a discovery lacks a switch of its subnet. */
bool fabric_drop_outdated(struct store *store, const struct attrs *discovered,
                          struct cable_list *cables, struct shared_list *shared, struct error *err);

/* Prepares a draft in which several sets lie side by side. Each switch gets one name of its own,
 * and each port one cable. If there are nodes that no fabric gave, they are the inventory: the
 * fabrics' own nodes go, and their cables move to the inventory's NICs. */
bool fabric_join(struct store *store, struct rset_draft *draft, const struct attrs *discovered,
                 struct error *err);

/* Names each switch and router that has a GUID as the first with that GUID is named, or by its GUID
 * if another has that name too. The ends of the cables follow. */
void fabric_settle_names(struct store *store, struct shared_list *shared, struct cable *cables,
                         size_t count);

/* A fabric numbers a host's NICs in its own way. Where just one of two nodes is from a fabric, this
 * restates b in a's terms, and takes the fabric to mean the host's InfiniBand NICs. False if b then
 * holds nothing. */
bool fabric_restate(struct store *store, struct node a, struct node *b);

/* Adds the edges of both sets to the draft of their intersection or difference, which has its
 * nodes and shared resources. The learned cables are those of one set alone, so that no port gets
 * two. */
void fabric_combine_edges(const struct rset *a, const struct rset *b,
                          const struct edge_index *edges_of_b, struct rset_draft *draft);

#endif
