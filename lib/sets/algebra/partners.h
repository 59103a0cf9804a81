/* Finds a node's partners: the nodes of another set that are the same node. */
#ifndef RSETS_SETS_ALGEBRA_PARTNERS_H
#define RSETS_SETS_ALGEBRA_PARTNERS_H

#include "sets/model/rset.h"

enum match {
    MATCH_AUTO, /* by host name; nameless nodes by rank */
    MATCH_HOST, /* ranks are dropped first */
    MATCH_RANK, /* by rank alone, as Flux does */
};

struct partners {
    const struct rset *set;
    const struct run *by_host; /* the named runs */
    size_t named, ranked;
    bool any_nameless;
};

/* The index lives in the store. */
struct partners partners_index(struct store *store, const struct rset *set);

/* Lowers run->count to the nodes that have the same partners, and replaces the contents of found
 * by these, cut to that count. */
void partners_find(const struct partners *partners, enum match match, struct run *run,
                   struct runs *found);

/* Of runs that are sorted by host, the number of the first that does not end before host. */
size_t runs_seek_host(const struct run *runs, size_t count, struct span host);

/* Whether two runs on the same hosts are the same nodes. */
static inline bool ranks_match(const struct run *a, const struct run *b)
{
    return (!a->multirank && !b->multirank) || a->rank == b->rank || a->rank == NO_RANK ||
           b->rank == NO_RANK;
}

#endif
