/* What a job needs of the nodes of a cluster, in counts; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_DEMAND_H
#define RSETS_JOBS_MACHINE_CLUSTER_DEMAND_H

#include "base/text.h"
#include "jobs/machine/cluster_bits.h"

/* The memory of a node that does not say how much it has. Jobs take none of it. */
#define MEMORY_UNCOUNTED UINT64_MAX

struct amounts {
    uint64_t cpus, gpus, memory;
};

static inline bool amounts_equal(struct amounts a, struct amounts b)
{
    return a.cpus == b.cpus && a.gpus == b.gpus && a.memory == b.memory;
}

static inline bool amounts_cover(struct amounts free, struct amounts part)
{
    return free.cpus >= part.cpus && free.gpus >= part.gpus && free.memory >= part.memory;
}

static inline struct amounts amounts_plus(struct amounts a, struct amounts b)
{
    return (struct amounts){a.cpus + b.cpus, a.gpus + b.gpus, a.memory + b.memory};
}

static inline struct amounts amounts_minus(struct amounts a, struct amounts b)
{
    return (struct amounts){a.cpus - b.cpus, a.gpus - b.gpus, a.memory - b.memory};
}

/* Each of three amounts may leave a remainder, so an even spread has up to four sizes of part. */
enum { TIERS = 4 };

struct tier {
    struct amounts each;
    uint64_t nodes;
};

/* Either tiers, for a fixed number of nodes, or slots that may lie on any nodes. */
struct demand {
    struct amounts total;
    uint64_t slots, nodes;    /* one of them is 0 */
    struct tier tiers[TIERS]; /* each is at least the one before it in every amount */
    unsigned tier_count;
    const uint64_t *eligible; /* a bit for each node that it may use; NULL for all */
    bool passing;             /* other bits may be at that address later, so nothing is cached */

    /* By node: CPUs are given so many at a time, as whole cores or sockets. NULL for one. */
    const uint32_t *grains;
    bool whole_nodes; /* the grain is all of a node's CPUs, and its GPUs come along */
};

/* Whether every node is surely worth the same to both. */
static inline bool demands_alike(const struct demand *a, const struct demand *b)
{
    return amounts_equal(a->total, b->total) && a->nodes == b->nodes &&
           a->eligible == b->eligible && a->grains == b->grains && !a->passing && !b->passing;
}

static inline bool demand_allows(const struct demand *demand, size_t node)
{
    return !demand->eligible || bit_is_set(demand->eligible, node);
}

/* A slot has at least one CPU, and one GPU if the job has any. total.cpus is not 0. */
struct demand demand_in_slots(struct amounts total, const uint64_t *eligible);

/* total.cpus is at least nodes, which is not 0. */
struct demand demand_on_nodes(struct amounts total, uint64_t nodes, const uint64_t *eligible);

/* How many it may use of so many nodes from first on. */
uint64_t demand_count_allowed(const struct demand *demand, size_t first, uint64_t count);

/* What a node is worth to the demand: the slots that it can hold, or the tiers that it can serve.
 */
uint64_t demand_worth(const struct demand *demand, struct amounts free);

/* The same for a particular node, which is worth nothing if the job may not use it. */
static inline uint64_t demand_worth_on(const struct demand *demand, size_t node,
                                       struct amounts free)
{
    if (!demand_allows(demand, node))
        return 0;
    if (!demand->grains)
        return demand_worth(demand, free);
    free.cpus -= (uint32_t)free.cpus % demand->grains[node];
    return demand_worth(demand, free);
}

/* The worth of many nodes. Starts zeroed. */
struct worth_tally {
    uint64_t slots;
    uint64_t nodes[TIERS + 1]; /* by their worth */
};

/* count may be negative. */
static inline void tally_add(struct worth_tally *tally, const struct demand *demand, uint64_t worth,
                             int64_t count)
{
    if (demand->slots)
        tally->slots += worth * (uint64_t)count;
    else
        tally->nodes[worth] += (uint64_t)count;
}

bool tally_meets(const struct worth_tally *tally, const struct demand *demand);

/* Cuts the next node's part from *rest, which starts as a copy of the demand. The part has no CPUs
 * if the node is of no use. Nodes whose tally meets the demand use it up, in whatever order. Slots
 * are rounded up, so that a reservation keeps each node's worth, and CPUs to the node's grain. */
struct amounts demand_deal(const struct demand *demand, struct demand *rest, uint64_t worth,
                           size_t node, struct amounts size);

#endif
