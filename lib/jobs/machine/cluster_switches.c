#include "jobs/machine/cluster_switches.h"

#include "sets/graph/fabric_tree.h"
#include "sets/model/above.h"
#include "sets/place/blocks.h"
#include "sets/place/trees.h"

#include <stdlib.h>

/* The blocks that jobs of up to so many nodes lie in. */
struct block_level {
    uint64_t nodes;
    struct grouping grouping;
};

struct switches {
    struct store *store;
    struct stock *stock;
    size_t count, words;
    struct grouping tree;
    VECTOR(struct block_level) blocks; /* the smallest first */
    struct node_groups weights;
};

static void group_add(const struct switches *s, struct node_group *group, size_t node)
{
    if (!group->nodes)
        group->nodes = store_array(s->store, s->words, sizeof *group->nodes);
    group->count += !bit_is_set(group->nodes, node);
    bit_set(group->nodes, node);
}

/* The nodes that are in none of the groups serve a job only among themselves. */
static void add_the_rest(const struct switches *s, struct grouping *grouping)
{
    SCOPED uint64_t *inside = memory_array(s->words, sizeof *inside);
    struct node_group rest = {0};

    VECTOR_EACH (const struct node_group, group, grouping->bounds)
        bits_add(inside, group->nodes, s->words);
    for (size_t node = 0; node < s->count; node++)
        if (!bit_is_set(inside, node))
            group_add(s, &rest, node);
    if (!rest.count)
        return;
    PUSH(grouping->tried, rest);
    PUSH(grouping->bounds, rest);
}

/* groups has one for each shared resource of the set. */
static void fill_switches(const struct switches *s, const struct rset *set,
                          struct node_group *groups)
{
    SCOPED struct ancestors above = {0};
    SCOPED struct node_indexes nodes = {0};

    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        struct span span = run_span(run);

        if (!run->family)
            continue;
        stock_find_hosts(s->stock, &(struct hostlist){&span, 1, 1}, &nodes);
        ancestors_find(set, run->node.profile->within, &above);
        for (size_t i = 0; i < above.len; i++)
            for (size_t j = 0; string_is(above.at[i]->type, "switch") && j < nodes.len; j++)
                group_add(s, &groups[above.at[i] - set->shared], nodes.at[j]);
    }
}

/* Puts the switches above this one on higher levels, and says whether there are any. */
static bool raise_above(const struct rset *set, size_t place, struct node_group *groups)
{
    SCOPED struct ancestors above = {0};
    bool any = false;

    ancestors_find(set, set->shared[place].within, &above);
    for (size_t i = 0; i < above.len; i++) {
        struct node_group *group = &groups[above.at[i] - set->shared];

        if (!group->count)
            continue;
        any = true;
        if (group->level > groups[place].level)
            continue;
        group->level = groups[place].level + 1;
        raise_above(set, (size_t)(above.at[i] - set->shared), groups);
    }
    return any;
}

static int by_level(const void *left, const void *right)
{
    const struct node_group *a = left, *b = right;
    size_t word = 0;

    if (a->level != b->level)
        return ORDER(a->level, b->level);
    /* The group with the lowest node goes first, as idle nodes do. */
    while (!a->nodes[word] && !b->nodes[word])
        word++;
    if (!a->nodes[word] || !b->nodes[word])
        return ORDER(b->nodes[word], a->nodes[word]);
    return ORDER(__builtin_ctzll(a->nodes[word]), __builtin_ctzll(b->nodes[word]));
}

/* A set that has only leaves, and does not say that those are all, may have left out its spine. */
static void read_tree(struct switches *s, const struct rset *set, bool is_whole)
{
    SCOPED struct node_group *groups = memory_array(set->shared_count + 1, sizeof *groups);
    struct grouping *tree = &s->tree;

    fill_switches(s, set, groups);
    for (size_t i = 0; i < set->shared_count; i++)
        if (groups[i].count && !raise_above(set, i, groups))
            PUSH(tree->bounds, groups[i]);
    for (size_t i = 0; i < set->shared_count; i++)
        if (groups[i].count)
            PUSH(tree->tried, groups[i]);
    if (!tree->tried.len)
        return;
    SORT(tree->tried, by_level);
    if (is_whole || rset_has_trees(set) || tree->tried.len > tree->bounds.len)
        add_the_rest(s, tree);
    else
        tree->bounds.len = 0;
    if (tree->bounds.len == 1)
        tree->bounds.len = 0;
}

static void read_switches(struct switches *s, bool is_whole)
{
    const struct rset *set = stock_set(s->stock);
    struct fabric_tree derived;
    struct error ignored;

    if (rset_has_switch_tree(set) || !rset_has_cabled_hosts(set))
        read_tree(s, set, is_whole);
    else if (fabric_tree_derive(stock_store(s->stock), set, &derived, &ignored))
        read_tree(s, derived.set, true);
}

static void add_block_level(struct switches *s, const uint64_t *block_of, uint64_t width,
                            uint64_t nodes)
{
    SCOPED_MAP struct map numbers = {0};
    struct block_level level = {.nodes = nodes, .grouping.fullest_first = true};
    struct node_groups *groups = &level.grouping.bounds;

    RESERVE(*groups, 1);
    for (size_t node = 0; node < s->count; node++) {
        if (block_of[node] == NO_BLOCK)
            continue;
        const uint64_t block = block_of[node] / width;
        const size_t number = map_index(&numbers, BYTES_OF(block), groups->len);

        if (number == groups->len)
            PUSH(*groups, (struct node_group){0});
        group_add(s, &groups->at[number], node);
    }
    PUSH_ALL(level.grouping.tried, groups->at, groups->len);
    add_the_rest(s, &level.grouping);
    PUSH(s->blocks, level);
}

static void read_blocks(struct switches *s)
{
    const struct rset *set = stock_set(s->stock);
    const uint64_t widths = rset_block_widths(stock_store(s->stock), set);
    SCOPED uint64_t *block_of = memory_array(s->count, sizeof *block_of);

    for (size_t node = 0; node < s->count; node++)
        block_of[node] = node_block(set, stock_run(s->stock, node)->node);
    for (uint64_t width = 1; width; width <<= 1)
        if (widths & width)
            add_block_level(s, block_of, width, scaled_sum(0, width, rset_block_size(set)));
    add_block_level(s, block_of, NO_BLOCK, UINT64_MAX);
}

/* Slurm's default is 1. */
static uint64_t weight_of(struct node node)
{
    const char *settings = node_attr(node.profile, "slurm_settings");
    SCOPED_ARENA struct arena arena = {0};
    uint64_t weight;

    if (!settings)
        return 1;
    const struct value *value = value_get(value_of(&arena, settings), "Weight");

    return value && text_to_u64(value_text(value), &weight) ? weight : 1;
}

static int by_number(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void read_weights(struct switches *s)
{
    SCOPED VECTOR(uint64_t) weights = {0};
    SCOPED VECTOR(uint64_t) sorted = {0};

    for (size_t node = 0; node < s->count; node++)
        PUSH(weights, weight_of(stock_run(s->stock, node)->node));
    PUSH_ALL(sorted, weights.at, weights.len);
    SORT(sorted, by_number);
    for (size_t i = 0; i + 1 < sorted.len; i++) {
        if (sorted.at[i] == sorted.at[i + 1])
            continue;
        PUSH(s->weights, (struct node_group){0});
        for (size_t node = 0; node < s->count; node++)
            if (weights.at[node] <= sorted.at[i])
                group_add(s, &LAST(s->weights), node);
    }
}

struct switches *switches_create(struct stock *stock, bool is_whole)
{
    struct switches *s = memory_array(1, sizeof *s);

    *s = (struct switches){.store = store_create(), .stock = stock};
    stock_sizes(stock, &s->count);
    s->words = s->count / WORD_BITS + 1;
    if (rset_block_size(stock_set(stock)))
        read_blocks(s);
    else
        read_switches(s, is_whole);
    read_weights(s);
    return s;
}

void switches_destroy(struct switches *s)
{
    VECTOR_EACH (struct block_level, level, s->blocks) {
        free(level->grouping.tried.at);
        free(level->grouping.bounds.at);
    }
    free(s->blocks.at);
    free(s->tree.tried.at);
    free(s->tree.bounds.at);
    free(s->weights.at);
    store_destroy(s->store);
    free(s);
}

const struct grouping *switches_grouping(const struct switches *s, uint64_t nodes)
{
    VECTOR_EACH (const struct block_level, level, s->blocks)
        if (nodes <= level->nodes)
            return &level->grouping;
    return s->tree.tried.len ? &s->tree : NULL;
}

bool switches_bind(const struct switches *s)
{
    return s->blocks.len || s->tree.bounds.len;
}

const struct node_groups *switches_weights(const struct switches *s)
{
    return &s->weights;
}
