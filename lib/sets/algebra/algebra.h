/* Intersection, subtraction and union of whole sets. doc/man/rsets.7.scd gives the rules. */
#ifndef RSETS_SETS_ALGEBRA_ALGEBRA_H
#define RSETS_SETS_ALGEBRA_ALGEBRA_H

#include "sets/algebra/pairing.h"
#include "sets/algebra/vnodes.h"
#include "sets/model/edge_index.h"

/* How the nodes of two sets are paired, and what is done where they disagree. */
struct matching {
    enum match match;
    bool skip_mismatched; /* a host described in two ways is left out, with a warning */
    bool keep_foreign;    /* see node_combine */
    bool warn_of_excess;  /* of a count that is too large for the machine, and lost in the result */
    /* If set, rset_combine shows it each stretch of a that has a partner in b. */
    void (*inspect)(void *context, const struct run *run, struct node partner);
    void *context;
};

/* Sets that are waiting to be united. Starts zeroed. */
struct gather {
    struct rset_draft draft;
    const struct attrs *discovered; /* see fabric_gather */
    uint32_t count;
    bool any_content, jobs_differ;
};

void gather_add(struct store *store, struct gather *gather, const struct rset *set);

/* The union of what was added. Frees the gather. */
const struct rset *gather_finish(struct store *store, struct gather *gather,
                                 struct matching matching, struct error *err);

/* The right-hand side of any number of intersections or subtractions. */
struct operand {
    struct partners by_name, by_rank;
    struct vnode_index vnodes;
    const struct edge_index *edges; /* which are the same by name and by rank */
    const char *rank_conflict;      /* why by_rank could not be made, or NULL */
};

/* The operand stands for all that the sets hold. */
bool operand_make(struct store *store, const struct rset *const *sets, size_t count,
                  struct matching matching, struct operand *operand, struct error *err);

/* op is SET_INTERSECT or SET_SUBTRACT. */
const struct rset *rset_combine(struct store *store, enum set_op op, const struct rset *a,
                                const struct operand *b, struct matching matching,
                                struct error *err);

/* The same for a single set b. */
const struct rset *rset_combine_with(struct store *store, enum set_op op, const struct rset *a,
                                     const struct rset *b, struct matching matching,
                                     struct error *err);

/* The set without ranks; the nodes of a several-rank host become one. */
const struct rset *rset_unrank(struct store *store, const struct rset *set, struct error *err);

/* For the files that implement the above. */

/* Of two times, where 0 is none. */
static inline double earlier_time(double a, double b)
{
    return a > 0 && b > 0 ? LESSER(a, b) : GREATER(a, b);
}

/* Unites the nodes of count runs, in their order. */
bool runs_unite(struct store *store, const struct run *runs, size_t count, struct node *result,
                struct error *err);

/* The same, but counts stay counts, also where they add up to the whole machine. */
bool runs_add_up(struct store *store, const struct run *runs, size_t count, struct node *result,
                 struct error *err);

/* Fails if two descriptions of a shared pool differ in their units. */
bool shared_check_units(struct store *store, const struct shared *a, const struct shared *b,
                        struct error *err);

/* Names the run's hosts in the error. True, after a warning, if they may be left out. */
bool matching_forgives(struct matching matching, const struct run *run, struct error *err);
bool matching_check_keys(struct matching matching, const struct run *runs, size_t count,
                         struct error *err);
struct shared shared_merge(struct store *store, struct shared first, const struct shared *second);
struct shared shared_unite(struct store *store, struct shared first, const struct shared *next);

#endif
