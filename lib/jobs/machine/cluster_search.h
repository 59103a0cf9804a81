/* The inside of the plan, which its search and its shadow share. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_SEARCH_H
#define RSETS_JOBS_MACHINE_CLUSTER_SEARCH_H

#include "jobs/machine/cluster_plan.h"
#include "jobs/machine/cluster_timeline.h"

/* The machine as the running jobs leave it at one time, and its worth to one demand. */
struct shadow {
    double time;
    struct amounts *free;
    uint64_t free_cpus;
    struct demand demand;
    struct worth_tally tally;
    bool held;   /* no job may leave the demand unmet */
    bool gained; /* since time was last found to be the earliest */
};

struct ending {
    double time;
    const struct booking *booking;
};

struct node_candidate {
    uint64_t worth;
    uint32_t node, level;
};

/* So many of the CPUs that are free now are still free just after this time. */
struct free_step {
    double time;
    uint64_t cpus;
};

struct cluster_plan {
    const struct amounts *sizes;
    struct node_line *lines;
    size_t count, words;
    uint64_t *idle, *open; /* bits: nodes with no booking; other nodes with a CPU free now */
    uint64_t free_cpus;
    VECTOR(struct ending) endings; /* the latest first, since the earliest change most often */
    size_t reservations;
    struct shadow shadow;

    VECTOR(struct free_step) free_steps;
    bool free_steps_known;

    VECTOR(struct node_candidate) candidates, ordered;
    VECTOR(struct node_part) parts;
    uint32_t *places; /* where each node is among the candidates, if it is there */
};

struct node_search {
    struct cluster_plan *plan;
    const struct demand *demand;
    double start, end;
    struct worth_tally tally;
};

/* Moves *index to the next bit that is set, from itself on, and in mask too unless that is NULL. */
static inline bool next_bit(const uint64_t *bits, const uint64_t *mask, size_t words, size_t *index)
{
    uint64_t from = UINT64_MAX << *index % WORD_BITS;

    for (size_t word = *index / WORD_BITS; word < words; word++) {
        const uint64_t rest = bits[word] & from & (mask ? mask[word] : UINT64_MAX);

        if (rest) {
            *index = word * WORD_BITS + (size_t)__builtin_ctzll(rest);
            return true;
        }
        from = UINT64_MAX;
    }
    return false;
}

/* The place after all that end at that time or later. */
size_t plan_ending_place(const struct cluster_plan *plan, double time);

/* Makes candidates of the nodes that are neither idle nor full, and lists them in plan->ordered. */
void search_open_nodes(struct node_search *search);

/* Of plan->parts. */
struct booking *search_booking(const struct node_search *search);

/* Tells the shadow that a running job's booking is added, or with give removed. */
void shadow_follow(struct shadow *shadow, const struct booking *booking, bool give);

/* Chooses nodes that the shadow can spare. NULL if there are too few. */
struct booking *search_beside_shadow(struct node_search *search);

#endif
