/* The free nodes during one allocation, with a way back; private to the allocator. */
#ifndef RSETS_SETS_PLACE_ALLOCATE_NODES_H
#define RSETS_SETS_PLACE_ALLOCATE_NODES_H

#include "sets/place/allocate.h"
#include "sets/place/device_choice.h"
#include "sets/place/packing.h"

/* Like nodes, and what is left of them. A node that gives something becomes a run of its own. */
struct free_run {
    struct run run;
    uint64_t cores;
    uint64_t vacancy_keys[PACKING_KINDS];
    size_t origin; /* the place in the set of the run that it is, or was a part of */
    size_t order;
    bool lends;   /* in a scope that packs shares: it has room on a divided GPU */
    size_t slots; /* made in it by this allocation */
};

struct grant {
    size_t entry; /* SIZE_MAX for a shared resource */
    struct free_run before;
    struct run given;
    size_t shared;
    const struct idset *units;
};

struct allocator {
    struct store *store;
    const struct rset *set;
    enum policy policy;
    VECTOR(struct free_run) runs;
    VECTOR(struct grant) grants;
    const struct idset **shared_free;
    struct vacancy *vacancies; /* for each shared resource */
    struct indexes *members;   /* for each as well: the set's runs that lie under it */
    uint64_t next_slot;
    bool packs_shares;
    bool in_slot; /* one that spans nodes; next_slot is its number */

    const struct vertex *failed; /* the last that did not fit, and how many of it did */
    uint64_t fitted;
    struct error doubt;   /* why a node could not be judged; else its message is empty */
    struct error refusal; /* the same for a limit that was passed, which ends the allocation */
};

struct checkpoint {
    size_t runs, grants;
    uint64_t next_slot;
};

/* The runs under a shared resource, in the order in which to try them. */
struct scope {
    VECTOR(struct free_run) at; /* order is the index in the allocator's runs */
    const struct shared *under; /* NULL for all */
    const struct vertex *last;  /* no run before cursor can serve this vertex */
    size_t cursor;
};

void allocator_open(struct allocator *a, struct store *store, const struct rset *set,
                    enum policy policy, bool by_nvlink);
void allocator_close(struct allocator *a);

static inline struct checkpoint allocator_save(const struct allocator *a)
{
    return (struct checkpoint){a->runs.len, a->grants.len, a->next_slot};
}

/* False, for the caller that gives up. */
bool allocator_undo(struct allocator *a, struct checkpoint to);

/* What has so many free cores is tried in the order of this. */
static inline uint64_t policy_key(enum policy policy, uint64_t cores)
{
    if (policy == POLICY_BEST_FIT)
        return cores;
    return policy == POLICY_SPREAD ? UINT64_MAX - cores : 0;
}

/* With by_switch, the nodes of the emptiest NVLink domains, switches and racks come first. */
void scope_fill(const struct allocator *a, struct scope *scope, bool by_switch);
bool is_under(const struct rset *set, const struct attrs *within, const struct shared *above);

/* Places the vertices on the first node of the scope that can serve them, up to most times, and
 * returns how often. With whole, that node must be idle, and is taken entire. */
uint64_t take_from_node(struct allocator *a, struct scope *scope, const struct vertex *key,
                        const struct vertex *vertices, size_t count, bool whole, uint64_t most);

/* The least of a type that the vertices need. A share counts as no GPU. */
uint64_t least_needed(const struct vertex *vertices, size_t count, const char *type);

/* Gives the reason why a->failed did not fit. False. */
bool explain_misfit(const struct allocator *a, struct error *err);

#endif
