/* Finds the edges of a set that end in a piece, at a cost that follows the piece and not the set.
 */
#ifndef RSETS_SETS_MODEL_EDGE_INDEX_H
#define RSETS_SETS_MODEL_EDGE_INDEX_H

#include "sets/model/rset.h"

struct edge_index;

/* It lives in the store. NULL if there are no edges. */
const struct edge_index *edge_index_of(struct store *store, const struct edges *edges);

/* Appends the edges that end at a host or a shared resource of the piece, once for each such end.
 */
void edge_index_find(const struct edge_index *index, const struct rset_draft *piece,
                     struct edge_list *found);

#endif
