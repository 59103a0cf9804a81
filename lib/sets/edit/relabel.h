/* Prepares a set for a child instance, and reads a child's sets back. */
#ifndef RSETS_SETS_EDIT_RELABEL_H
#define RSETS_SETS_EDIT_RELABEL_H

#include "sets/algebra/partners.h"

/* Drops slots, the job and attributes that start with '+'; and ranks, unless keep_ranks. */
const struct rset *rset_sanitize(struct store *store, const struct rset *set, bool keep_ranks,
                                 struct error *err);

/* Numbers nodes from 0: in the set's order, or with hosts by their place in that list. */
const struct rset *rset_rerank(struct store *store, const struct rset *set,
                               const struct hostlist *hosts, struct error *err);

/* What becomes of a core of which only some threads are held, in a form that has only cores. */
enum partial_cores { PARTIAL_REFUSE, PARTIAL_KEEP, PARTIAL_DROP };

/* The node as Flux knows one: ids of cores and GPUs, and of what else a coarse node names.
 * *holds is NULL if it has none of them. */
bool node_as_ids(struct store *store, struct node node, enum partial_cores partial,
                 const struct holds **holds, struct error *err);

/* Numbers each node's cores from 0. The ids no longer fit the shapes, so the result has none. */
const struct rset *rset_remap(struct store *store, const struct rset *set,
                              enum partial_cores partial, struct error *err);

/* Prepares a parent for any number of calls of rset_ids_from. */
bool parent_index(struct store *store, const struct rset *parent, struct partners *index,
                  struct error *err);

/* The reverse of rset_remap: core k of a node becomes the k-th core that parent holds of it. */
const struct rset *rset_ids_from(struct store *store, const struct rset *set,
                                 const struct partners *parent, struct error *err);

#endif
