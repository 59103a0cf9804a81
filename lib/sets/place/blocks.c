#include "sets/place/blocks.h"

#include "sets/model/above.h"
#include "sets/model/attr_items.h"
#include "sets/place/allocate_nodes.h"
#include "sets/place/in_fabric.h"
#include "sets/place/trees.h"

#include <inttypes.h>

/* Without BlockSizes, Slurm joins 1, 2, 4, 8 or 16 base blocks. */
#define DEFAULT_WIDTHS UINT64_C(0x1f)

struct member {
    uint64_t block; /* the index of its base block, or NO_BLOCK */
    struct run run;
};

/* The members of one block, of any size. */
struct block {
    const struct member *first, *end;
    uint64_t key;
};

struct blocks {
    struct block *at;
    size_t len, cap;
};

struct search {
    struct store *store;
    const struct rset *free;
    const struct request *request;
    enum policy policy;
    uint64_t base_size;
    uint64_t width, inner_width; /* in base blocks: of the job's block, and of those in it */
    uint64_t most_inner;
};

uint64_t rset_block_size(const struct rset *set)
{
    uint64_t size;

    for (size_t i = 0; i < set->shared_count; i++)
        if (attr_unsigned(attrs_get(set->shared[i].attrs, BLOCK_SIZE), &size))
            return size;
    return 0;
}

uint64_t node_block(const struct rset *set, struct node node)
{
    SCOPED struct ancestors above = {0};
    uint64_t index;

    ancestors_find(set, node.profile->within, &above);
    for (size_t i = 0; i < above.len; i++)
        if (attr_unsigned(attrs_get(above.at[i]->attrs, BLOCK_INDEX), &index))
            return index;
    return NO_BLOCK;
}

static uint64_t count_nodes(const struct rset *set)
{
    uint64_t count = 0;

    for (size_t i = 0; set && i < set->run_count; i++)
        count += set->runs[i].count;
    return count;
}

uint64_t rset_block_widths(struct store *store, const struct rset *set)
{
    SCOPED struct attr_items sizes = {0};
    const uint64_t base_size = rset_block_size(set);
    uint64_t size;

    attr_items_of(store, attrs_get(set->heading.attrs, "block_sizes"), &sizes);
    uint64_t widths = sizes.len ? 1 : DEFAULT_WIDTHS;

    for (size_t i = 0; base_size && i < sizes.len; i++)
        if (attr_unsigned(sizes.at[i], &size))
            widths |= size / base_size;
    return widths;
}

static void choose_widths(struct search *s, uint64_t nodes)
{
    const uint64_t needed = scaled_units(nodes, s->base_size);
    const uint64_t widths = rset_block_widths(s->store, s->free);

    s->inner_width = 1;
    s->width = NO_BLOCK;
    for (uint64_t width = 1; width && s->width == NO_BLOCK; width <<= 1) {
        if ((widths & width) && width >= needed)
            s->width = width;
        else if (widths & width)
            s->inner_width = width;
    }
    s->most_inner = scaled_units(needed, s->inner_width);
}

static int by_block(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return ORDER(a->block, b->block);
}

static int by_key(const void *left, const void *right)
{
    const struct block *a = left, *b = right;

    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->first, b->first);
}

static void divide(struct block whole, uint64_t width, struct blocks *parts)
{
    for (const struct member *m = whole.first; m < whole.end; m++) {
        if (m == whole.first || m->block / width != m[-1].block / width)
            PUSH(*parts, (struct block){.first = m});
        LAST(*parts).end = m + 1;
    }
}

/* NULL where the request does not fit them. */
static const struct rset *try_blocks(const struct search *s, const struct request *request,
                                     const struct block *blocks, size_t count)
{
    struct rset_draft draft = rset_draft_around(s->free);
    struct error ignored = {0};

    for (size_t i = 0; i < count; i++)
        for (const struct member *m = blocks[i].first; m < blocks[i].end; m++)
            PUSH(draft.runs, m->run);
    const struct rset *set = rset_assemble(s->store, &draft, &ignored);

    return set ? rset_allocate(s->store, set, request, s->policy, &ignored) : NULL;
}

/* How many of the block's nodes the request can use. */
static uint64_t usable_nodes(const struct search *s, const struct block *block)
{
    struct request any_part = *s->request;
    struct vertex *top = store_copy(s->store, any_part.vertices, any_part.count, sizeof *top);

    for (size_t i = 0; i < any_part.count; i++)
        top[i].count = (struct count){1, top[i].count.max, '+', 1, NULL};
    any_part.vertices = top;
    return count_nodes(try_blocks(s, &any_part, block, 1));
}

static const struct rset *place_in_block(const struct search *s, struct block block)
{
    SCOPED struct blocks inner = {0};

    divide(block, s->inner_width, &inner);
    for (size_t i = 0; inner.len > s->most_inner && i < inner.len; i++)
        inner.at[i].key = UINT64_MAX - usable_nodes(s, &inner.at[i]);
    SORT(inner, by_key);
    return try_blocks(s, s->request, inner.at, LESSER(inner.len, s->most_inner));
}

/* Nodes in no block serve a job only among themselves. */
static const struct rset *place(const struct search *s)
{
    SCOPED VECTOR(struct member) members = {0};
    SCOPED struct blocks blocks = {0};
    const struct rset *part = NULL;
    size_t in_blocks = 0;

    for (size_t i = 0; i < s->free->run_count; i++) {
        PUSH(members,
             (struct member){node_block(s->free, s->free->runs[i].node), s->free->runs[i]});
        in_blocks += LAST(members).block != NO_BLOCK;
    }
    SORT(members, by_block);
    const struct block outside = {members.at + in_blocks, members.at + members.len, 0};

    divide((struct block){members.at, outside.first, 0}, s->width, &blocks);
    for (struct block *block = blocks.at; block < blocks.at + blocks.len; block++) {
        uint64_t cores = 0;

        for (const struct member *m = block->first; m < block->end; m++)
            cores += m->run.count * node_amount_or_zero(s->store, m->run.node, "core");
        block->key = policy_key(s->policy, cores);
    }
    SORT(blocks, by_key);
    for (size_t i = 0; !part && i < blocks.len; i++)
        part = place_in_block(s, blocks.at[i]);
    return part ? part : try_blocks(s, s->request, &outside, 1);
}

/* Slurm goes by the least number of nodes; for slots, by how many idle ones they would take. */
static uint64_t least_nodes(const struct search *s)
{
    const uint64_t named = least_needed(s->request->vertices, s->request->count, "node");
    struct error ignored = {0};

    if (named)
        return named;
    const struct rset *idle = rset_idle(s->store, s->free, &ignored);

    if (!idle)
        return 0;
    return count_nodes(rset_allocate(s->store, idle, s->request, POLICY_BEST_FIT, &ignored));
}

const struct rset *rset_allocate_in_blocks(struct store *store, const struct rset *free,
                                           const struct request *request, enum policy policy,
                                           struct error *err)
{
    const struct rset *part = rset_allocate_in_fabric(store, free, request, policy, err);
    struct search s = {store, free, request, policy, .base_size = rset_block_size(free)};

    /* A job may divide all that it was given, and a request may lay out its blocks itself. */
    if (count_nodes(part) < 2 || free->heading.job ||
        least_needed(request->vertices, request->count, "block"))
        return part;
    if (!s.base_size && rset_has_trees(free))
        return rset_allocate_in_tree(store, free, request, policy, err);
    if (!s.base_size)
        return part;
    const uint64_t least = least_nodes(&s), nodes = least ? least : count_nodes(part);

    choose_widths(&s, nodes);
    part = place(&s);
    if (!part)
        error_set(err, ERROR_NO,
                  "needs its nodes within %" PRIu64 " of Slurm's blocks of %" PRIu64 "%s",
                  s.most_inner, s.inner_width * s.base_size,
                  s.most_inner > 1 && s.width != NO_BLOCK ? ", in one larger block" : "");
    return part;
}
