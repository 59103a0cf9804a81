/* Jobs in the order of their ranks, as a treap that knows the shortest estimate in each subtree.
 * The caller owns the nodes. An empty tree is NULL. */
#ifndef RSETS_JOBS_SIMULATE_JOB_TREE_H
#define RSETS_JOBS_SIMULATE_JOB_TREE_H

#include "jobs/simulate/order.h"

struct job_node {
    size_t job, sequence;
    struct job_node *left, *right;
    double estimate;
    double shortest; /* estimate in this subtree */
    struct queue_rank rank;
    uint32_t weight; /* no child's is greater */
};

static inline bool job_node_precedes(const struct job_node *a, const struct job_node *b)
{
    if (a->rank.number != b->rank.number)
        return a->rank.number < b->rank.number;
    const int order = rank_compare(&a->rank, &b->rank);

    return order ? order < 0 : a->sequence < b->sequence;
}

/* The caller gives it its rank. */
struct job_node job_node_of(size_t job, size_t sequence, double estimate);

/* Each returns the new root. */
struct job_node *job_tree_with(struct job_node *tree, struct job_node *item);
struct job_node *job_tree_without(struct job_node *tree, const struct job_node *item);

/* The first job with a shorter estimate than that, or NULL. */
struct job_node *job_tree_first_shorter(struct job_node *tree, double estimate);

#endif
