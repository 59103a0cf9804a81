#include "jobs/simulate/job_tree.h"

#include "base/map.h"

struct job_node job_node_of(size_t job, size_t sequence, double estimate)
{
    const uint32_t weight = (uint32_t)hash_bytes(&sequence, sizeof sequence);

    return (struct job_node){
        .estimate = estimate, .sequence = sequence, .job = job, .weight = weight};
}

static struct job_node *summed_up(struct job_node *item)
{
    item->shortest = item->estimate;
    if (item->left)
        item->shortest = LESSER(item->shortest, item->left->shortest);
    if (item->right)
        item->shortest = LESSER(item->shortest, item->right->shortest);
    return item;
}

static void split(struct job_node *tree, const struct job_node *at, struct job_node **before,
                  struct job_node **after)
{
    if (!tree) {
        *before = *after = NULL;
    } else if (job_node_precedes(tree, at)) {
        split(tree->right, at, &tree->right, after);
        *before = summed_up(tree);
    } else {
        split(tree->left, at, before, &tree->left);
        *after = summed_up(tree);
    }
}

static struct job_node *joined(struct job_node *before, struct job_node *after)
{
    if (!before || !after)
        return before ? before : after;
    if (before->weight > after->weight) {
        before->right = joined(before->right, after);
        return summed_up(before);
    }
    after->left = joined(before, after->left);
    return summed_up(after);
}

struct job_node *job_tree_with(struct job_node *tree, struct job_node *item)
{
    if (!tree || item->weight > tree->weight) {
        split(tree, item, &item->left, &item->right);
        return summed_up(item);
    }
    struct job_node **side = job_node_precedes(item, tree) ? &tree->left : &tree->right;

    *side = job_tree_with(*side, item);
    return summed_up(tree);
}

struct job_node *job_tree_without(struct job_node *tree, const struct job_node *item)
{
    if (tree == item)
        return joined(tree->left, tree->right);
    struct job_node **side = job_node_precedes(item, tree) ? &tree->left : &tree->right;

    *side = job_tree_without(*side, item);
    return summed_up(tree);
}

struct job_node *job_tree_first_shorter(struct job_node *tree, double estimate)
{
    while (tree && tree->shortest < estimate) {
        if (tree->left && tree->left->shortest < estimate)
            tree = tree->left;
        else if (tree->estimate < estimate)
            return tree;
        else
            tree = tree->right;
    }
    return NULL;
}
