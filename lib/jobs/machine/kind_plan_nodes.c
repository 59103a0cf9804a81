#include "jobs/machine/cluster_search.h"
#include "jobs/machine/kind_plan_state.h"

#include <math.h>
#include <stdlib.h>

/* Each search looks at each kind. */
enum { MOST_KINDS = 256 };

/* Numbers the kinds as they first appear, and returns how many there are. */
static size_t sort_into_kinds(const struct stock *stock, const struct eligibility *eligibility,
                              const struct calendar *calendar, size_t *kind_of)
{
    SCOPED struct buffer key = {0};
    struct map numbers = {0};
    size_t count, kinds = 0;
    const struct amounts *sizes = stock_sizes(stock, &count);

    for (size_t node = 0; node < count; node++) {
        const uintptr_t layout = (uintptr_t)stock_layout(stock, node);

        key.len = 0;
        put_text(&key, BYTES_OF(sizes[node]));
        put_text(&key, BYTES_OF(layout));
        if (calendar)
            calendar_put_key(calendar, node, &key);
        eligibility_put_key(eligibility, node, &key);
        kind_of[node] = map_index(&numbers, buffer_text(&key), kinds);
        kinds += kind_of[node] == kinds;
    }
    map_free(&numbers);
    return kinds;
}

/* While no job is on them. */
static void count_nodes(struct kind_plan *kind_plan)
{
    for (size_t node = 0; node < kind_plan->count; node++) {
        struct kind_plan_kind *kind = &kind_plan->kinds.at[kind_plan->kind_of[node]];

        if (bit_is_set(kind_plan->left_out, node))
            continue;
        if (!kind->count++)
            kind->first = node;
        bit_set(kind->vacant, node);
        kind_plan->free_cpus += kind->size.cpus;
    }
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds)
        kind->idle = timeline_flat(kind->count);
}

static void add_kind(struct kind_plan *kind_plan, struct amounts size, size_t first)
{
    struct kind_plan_kind kind = {
        .kind_plan = kind_plan, .size = size, .most_in_use = size, .first = first};

    kind.most_in_use.cpus--;
    kind.vacant = memory_array(kind_plan->words, sizeof *kind.vacant);
    PUSH(kind_plan->kinds, kind);
}

struct kind_plan *kind_plan_create(const struct stock *stock, const struct eligibility *eligibility,
                                   const struct calendar *calendar)
{
    size_t count;
    const struct amounts *sizes = stock_sizes(stock, &count);
    size_t *kind_of = memory_array(count, sizeof *kind_of);

    if (sort_into_kinds(stock, eligibility, calendar, kind_of) > MOST_KINDS) {
        free(kind_of);
        return NULL;
    }
    struct kind_plan *kind_plan = memory_array(1, sizeof *kind_plan);

    *kind_plan =
        (struct kind_plan){.now = -INFINITY,
                           .words = count / WORD_BITS + 1,
                           .kind_of = kind_of,
                           .count = count,
                           .calendar = calendar,
                           .open = memory_array(count / WORD_BITS + 1, sizeof(uint64_t)),
                           .left_out = memory_array(count / WORD_BITS + 1, sizeof(uint64_t)),
                           .shared_as = memory_array(count, sizeof(struct shared_node *))};
    for (size_t node = 0; node < count; node++)
        if (kind_of[node] == kind_plan->kinds.len)
            add_kind(kind_plan, sizes[node], node);
    count_nodes(kind_plan);
    return kind_plan;
}

void kind_plan_leave_out(struct kind_plan *kind_plan, const uint64_t *nodes)
{
    memcpy(kind_plan->left_out, nodes, kind_plan->words * sizeof *nodes);
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds) {
        kind->count = 0;
        bits_remove(kind->vacant, nodes, kind_plan->words);
        timeline_release(&kind->idle);
    }
    kind_plan->free_cpus = 0;
    kind_plan->now = -INFINITY;
    count_nodes(kind_plan);
}

static void release_kind(struct kind_plan_kind *kind)
{
    for (size_t i = 0; i < kind->shared.len; i++) {
        free(kind->shared.at[i]->line.steps.at);
        free(kind->shared.at[i]);
    }
    free(kind->shared.at);
    free(kind->vacant);
    timeline_release(&kind->idle);
}

void kind_plan_destroy(struct kind_plan *kind_plan)
{
    if (!kind_plan)
        return;
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds)
        release_kind(kind);
    VECTOR_EACH (struct claim, claim, kind_plan->claims)
        free(claim->parts.at);
    free(kind_plan->kinds.at);
    free(kind_plan->kind_of);
    free(kind_plan->left_out);
    free(kind_plan->open);
    free(kind_plan->shared_as);
    free(kind_plan->claims.at);
    free(kind_plan->reserved.at);
    free(kind_plan->trial.parts.at);
    free(kind_plan->kind_offers.at);
    free(kind_plan->node_offers.at);
    free(kind_plan->gains.at);
    free(kind_plan);
}

void kind_plan_advance(struct kind_plan *kind_plan, double now)
{
    if (now == kind_plan->now)
        return;
    kind_plan->now = now;
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds)
        timeline_advance(&kind->idle, now);
}

double kind_plan_room(struct kind_plan *kind_plan, double now, uint64_t cpus)
{
    return cpus > kind_plan->free_cpus ? now : INFINITY;
}

/* Shared nodes */

static struct shared_node *new_shared_node(struct kind_plan_kind *kind)
{
    if (kind->in_use == kind->shared.len) {
        PUSH(kind->shared, memory_array(1, sizeof(struct shared_node)));
        LAST(kind->shared)->mark = kind->kind_plan->marks++ % MARKS;
    }
    struct shared_node *node = kind->shared.at[kind->in_use];

    node->line.free = kind->size;
    node->kind = kind;
    node->name = UNNAMED;
    node->departure = kind->kind_plan->departures++;
    node->index = kind->in_use++;
    return node;
}

/* A job cannot span two lines. So where there are as many lines as nodes, one is used again. */
struct shared_node *shared_node_open(struct kind_plan_kind *kind, double start, double end)
{
    struct shared_node *node = NULL;

    for (size_t i = 0; !node && (int64_t)kind->in_use >= kind->count && i < kind->in_use; i++)
        if (node_line_least(&kind->shared.at[i]->line, start, end).cpus == kind->size.cpus)
            node = kind->shared.at[i];
    if (!node)
        node = new_shared_node(kind);
    node->users++;
    return node;
}

void shared_node_leave(struct shared_node *node)
{
    struct kind_plan_kind *kind = node->kind;

    node->departure = kind->kind_plan->departures++;
    if (--node->users)
        return;
    struct shared_node *last = kind->shared.at[--kind->in_use];

    kind->shared.at[node->index] = last;
    kind->shared.at[kind->in_use] = node;
    last->index = node->index;
}

bool shared_node_next_idle(struct idle_walk *walk)
{
    const struct node_line *line = &walk->node->line;

    while (walk->step <= line->steps.len) {
        const size_t step = walk->step++;
        const struct node_step held =
            step ? line->steps.at[step - 1] : (struct node_step){-INFINITY, line->free};

        if (held.time >= walk->until)
            return false;
        if (held.free.cpus < walk->node->kind->size.cpus)
            continue;
        walk->start = GREATER(held.time, walk->from);
        walk->end = walk->until;
        if (step < line->steps.len)
            walk->end = LESSER(walk->end, line->steps.at[step].time);
        if (walk->start < walk->end)
            return true;
    }
    return false;
}

void shared_node_change(struct shared_node *node, double start, double end, struct amounts amounts,
                        bool give)
{
    if (give)
        node_line_change(&node->line, start, end, amounts, true);
    for (struct idle_walk walk = {.node = node, .from = start, .until = end};
         shared_node_next_idle(&walk);)
        timeline_add(&node->kind->idle, walk.start, walk.end, give ? 1 : -1);
    if (!give)
        node_line_change(&node->line, start, end, amounts, false);
}

bool shared_node_can_stay(const struct shared_node *node, double start, double end)
{
    for (struct idle_walk walk = {.node = node, .from = start, .until = end};
         shared_node_next_idle(&walk);)
        if (timeline_least(&node->kind->idle, walk.start, walk.end) < 1)
            return false;
    return true;
}

/* Running jobs */

size_t kind_plan_name_node(struct kind_plan *kind_plan, const struct claim_part *part)
{
    struct shared_node *shared = part->shared;
    size_t node = part->kind->first;

    if (shared && shared->name != UNNAMED)
        return shared->name;
    next_bit(part->kind->vacant, NULL, kind_plan->words, &node);
    bit_clear(part->kind->vacant, node);
    if (shared && shared->users > 1) {
        shared->name = node;
        kind_plan->shared_as[node] = shared;
    }
    return node;
}

static void settle_counts(struct kind_plan *kind_plan, double end)
{
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds) {
        timeline_add(&kind->idle, -INFINITY, end, kind->pending);
        kind->pending = 0;
    }
}

void kind_plan_add(struct kind_plan *kind_plan, const struct booking *booking)
{
    ARRAY_EACH (const struct node_part, part, booking->parts, booking->count) {
        struct kind_plan_kind *kind = &kind_plan->kinds.at[kind_plan->kind_of[part->node]];
        struct shared_node **shared = &kind_plan->shared_as[part->node];

        if (bit_is_set(kind_plan->left_out, part->node))
            continue;
        kind_plan->free_cpus -= part->amounts.cpus;
        bit_clear(kind->vacant, part->node);
        if (!*shared && part->amounts.cpus == kind->size.cpus) {
            kind->pending--;
            continue;
        }
        if (!*shared)
            *shared = new_shared_node(kind);
        (*shared)->name = part->node;
        (*shared)->users++;
        shared_node_change(*shared, -INFINITY, booking->end, part->amounts, false);
    }
    settle_counts(kind_plan, booking->end);
}

void kind_plan_remove(struct kind_plan *kind_plan, const struct booking *booking)
{
    ARRAY_EACH (const struct node_part, part, booking->parts, booking->count) {
        struct kind_plan_kind *kind = &kind_plan->kinds.at[kind_plan->kind_of[part->node]];
        struct shared_node *shared = kind_plan->shared_as[part->node];

        if (bit_is_set(kind_plan->left_out, part->node))
            continue;
        kind_plan->free_cpus += part->amounts.cpus;
        if (!shared) {
            kind->pending++;
            bit_set(kind->vacant, part->node);
            continue;
        }
        shared_node_change(shared, -INFINITY, booking->end, part->amounts, true);
        shared_node_leave(shared);
        if (shared->line.free.cpus < kind->size.cpus)
            continue;
        shared->name = UNNAMED;
        kind_plan->shared_as[part->node] = NULL;
        bit_set(kind->vacant, part->node);
    }
    settle_counts(kind_plan, booking->end);
}

bool kind_plan_can_add(struct kind_plan *kind_plan, const struct booking *booking)
{
    bool fits = true;

    ARRAY_EACH (const struct node_part, part, booking->parts, booking->count) {
        const struct shared_node *shared = kind_plan->shared_as[part->node];

        if (shared && !amounts_cover(node_line_least(&shared->line, kind_plan->now, booking->end),
                                     part->amounts))
            return false;
    }
    kind_plan_add(kind_plan, booking);
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds)
        fits = fits && timeline_shortage(&kind->idle, 0) == INFINITY;
    kind_plan_remove(kind_plan, booking);
    return fits;
}
