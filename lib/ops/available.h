/* Nodes on which no new job could start: down, drained, reserved and the like. */
#ifndef RSETS_OPS_AVAILABLE_H
#define RSETS_OPS_AVAILABLE_H

#include "model/rset.h"

/* Whether "available" is false or is belied by "state", or "status" is down. A node whose source
 * does not say is available. */
bool node_is_unavailable(struct node node);

/* Also whether the nodes lie in something that is down, such as a rack. */
bool run_is_unavailable(const struct rset *set, const struct run *run);

uint64_t rset_count_unavailable(const struct rset *set);

/* The set without its unavailable nodes. The resources outside nodes stay. */
const struct rset *rset_available(struct store *store, const struct rset *set, struct error *err);

/* The unavailable nodes alone. */
const struct rset *rset_unavailable(struct store *store, const struct rset *set, struct error *err);

#endif
