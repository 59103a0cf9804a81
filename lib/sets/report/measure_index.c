/* The cluster is cut into chunks of a few runs, and a tree has the sums of what is free in them.
 * Only the chunks that a set touches are measured again. A switch or a rack may hold several
 * chunks, so what lies above the nodes is counted apart, by the number of its users. */
#include "sets/report/measure_index.h"

#include "base/units.h"
#include "sets/graph/surroundings.h"
#include "sets/place/available.h"

#include <math.h>

enum { CHUNK_RUNS = 4, FEWEST_RUNS = 4 * CHUNK_RUNS };

/* The two aspects that are left when nothing is held. */
enum { SIDES = 2 };
static const enum measure_aspect sides[SIDES] = {MEASURE_FREE, MEASURE_UNAVAILABLE};

/* Wide enough for any count, and aligned as the store aligns. A NaN is unknown, and stays so. */
typedef long double wide_sum __attribute__((aligned(8)));

/* What a stretch of the cluster has. */
struct tally {
    wide_sum *sums; /* for each measure, and in that for each side */
    wide_sum most_free_cores;
    struct free_blocks blocks;
};

/* A chunk, or one shared resource that the cluster holds. */
struct item {
    const struct rset *parts[SIDES];
};

struct measure_index {
    struct store *store;
    const struct rset *cluster;
    struct operand numbered; /* the cluster, in which a run's order is its index */
    struct surroundings *around;
    const struct measure *totals; /* of the cluster, as what is held */
    size_t total_count, chunk_count;
    struct item *items; /* the chunks, and then one for each shared resource */
    struct tally *tree; /* in preorder */
    size_t *users;      /* for each shared resource and side: the items that have it there */
    uint64_t *above;    /* for each measure and side: the amount of the shared resources */
    struct block_names names;
};

NAMED_VECTOR(item_numbers, size_t);

/* A set's part of the cluster. */
struct visit {
    struct item_numbers items; /* sorted */
    size_t next;               /* the first of them that the tally has not passed */
    struct partners taken;
    struct tally tally;
};

static struct tally tally_make(const struct measure_index *index)
{
    return (struct tally){
        .sums = store_array(index->store, index->total_count * SIDES, sizeof(wide_sum))};
}

static long double greater_or_unknown(long double a, long double b)
{
    return isnan(a) || a > b ? a : b;
}

static void add_tally(const struct measure_index *index, struct tally *tally,
                      const struct tally *next)
{
    for (size_t i = 0; i < index->total_count * SIDES; i++)
        tally->sums[i] += next->sums[i];
    tally->most_free_cores = greater_or_unknown(tally->most_free_cores, next->most_free_cores);
    free_blocks_add(&tally->blocks, &next->blocks);
}

static long double amount_in(struct cell cell)
{
    if (cell.kind == CELL_COUNT)
        return (long double)cell.count;
    return cell.number;
}

static struct cell count_of(long double amount, const char *unit)
{
    if (isnan(amount) || amount > (long double)UINT64_MAX)
        return cell_number(NAN);
    return (struct cell){CELL_COUNT, .count = (uint64_t)amount, .unit = unit};
}

static void add_nodes(const struct measure_index *index, struct tally *tally,
                      const struct item *item)
{
    for (size_t side = 0; side < SIDES; side++) {
        const struct rset nodes = {item->parts[side]->runs, item->parts[side]->run_count};

        for (size_t i = 0; nodes.run_count && i < index->total_count; i++)
            tally->sums[i * SIDES + side] +=
                amount_in(measure_again(index->store, &index->totals[i], &nodes));
    }
    const long double most = amount_in(most_cores_of(index->store, item->parts[0]));

    tally->most_free_cores = greater_or_unknown(tally->most_free_cores, most);
}

static struct rset chunk_of(const struct rset *cluster, size_t number)
{
    const size_t first = number * CHUNK_RUNS;

    return (struct rset){cluster->runs + first, LESSER(CHUNK_RUNS, cluster->run_count - first)};
}

/* These items of the cluster with their containers. Unlike an assembled set, it keeps a container
 * that is an item also where nothing lies in it. */
static const struct rset *piece_of(struct measure_index *index, const size_t *items, size_t count)
{
    SCOPED_DRAFT struct rset_draft draft = {0};

    for (size_t i = 0; i < count; i++) {
        if (items[i] >= index->chunk_count) {
            PUSH(draft.shared, index->cluster->shared[items[i] - index->chunk_count]);
            continue;
        }
        const struct rset chunk = chunk_of(index->cluster, items[i]);

        PUSH_ALL(draft.runs, chunk.runs, chunk.run_count);
    }
    surroundings_add(index->around, &draft);
    SORT(draft.shared, shared_by_key);
    const struct rset piece = {
        store_copy(index->store, draft.runs.at, draft.runs.len, sizeof *piece.runs), draft.runs.len,
        store_copy(index->store, draft.shared.at, draft.shared.len, sizeof *piece.shared),
        draft.shared.len, .heading = draft.heading};

    return store_copy(index->store, &piece, 1, sizeof piece);
}

static void count_shared(struct measure_index *index, const struct shared *shared, size_t side,
                         bool enters)
{
    const struct rset *cluster = index->cluster;
    const struct shared *own = shared_find(cluster->shared, cluster->shared_count, shared->key);

    /* A pool's units are each in one item. Anything else counts once, however many have it. */
    if (own && !shared_is_pool(shared)) {
        size_t *users = &index->users[(size_t)(own - cluster->shared) * SIDES + side];
        const size_t others = *users - !enters;

        *users = others + enters;
        if (others)
            return;
    }
    const uint64_t amount = shared_amount(shared);
    const uint64_t change = enters ? amount : 0 - amount;

    for (size_t i = 0; i < index->total_count; i++)
        if (index->totals[i].name == shared->type)
            index->above[i * SIDES + side] += change;
}

static void count_item(struct measure_index *index, const struct item *item, bool enters)
{
    for (size_t side = 0; side < SIDES; side++)
        for (size_t i = 0; item->parts[side] && i < item->parts[side]->shared_count; i++)
            count_shared(index, &item->parts[side]->shared[i], side, enters);
}

static bool measure_items(struct measure_index *index)
{
    const struct rset *cluster = index->cluster;
    struct error ignored = {0};

    for (size_t i = 0; i < index->chunk_count + cluster->shared_count; i++) {
        if (i >= index->chunk_count && !cluster->shared[i - index->chunk_count].held)
            continue;
        const struct rset *piece = piece_of(index, &i, 1);
        struct item *item = &index->items[i];

        item->parts[0] = rset_available(index->store, piece, NULL, &ignored);
        item->parts[1] = rset_unavailable(index->store, piece, &ignored);
        if (!item->parts[0] || !item->parts[1])
            return false;
        count_item(index, item, true);
    }
    return true;
}

/* The tree over count chunks has 2 * count - 1 tallies. */
static void build_tree(struct measure_index *index, struct tally *top, size_t first, size_t count)
{
    static const struct rset nothing;
    const size_t half = count / 2;

    *top = tally_make(index);
    if (count == 1) {
        const struct rset chunk = chunk_of(index->cluster, first);

        add_nodes(index, top, &index->items[first]);
        free_blocks_find(&top->blocks, index->cluster, &chunk, &(struct partners){.set = &nothing});
        return;
    }
    build_tree(index, top + 1, first, half);
    build_tree(index, top + 2 * half, first + half, count - half);
    add_tally(index, top, top + 1);
    add_tally(index, top, top + 2 * half);
}

/* Not where it depends on the company whether an amount is known: with several units for a type,
 * and with a bare host, which has none of a type only in a set that has it above the nodes. */
static bool adds_up(struct store *store, const struct rset *cluster, const char *type)
{
    const struct rset above = {.shared = cluster->shared, .shared_count = cluster->shared_count};
    const bool is_only_here_shared =
        rset_type_is_shared(cluster, type) && !rset_type_is_shared(&(struct rset){0}, type);
    struct error ignored;
    const char *unit = NULL;
    uint64_t amount;

    ARRAY_EACH (const struct shared, shared, cluster->shared, cluster->shared_count)
        if (shared->type == type && !unit)
            unit = attrs_unit(store, shared->attrs);
    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count) {
        if (is_only_here_shared && node_is_bare(run->node))
            return false;
        if (!unit_agrees(type, &unit, node_unit(store, run->node, type), &ignored))
            return false;
    }
    return rset_amount(store, &above, type, &amount, &ignored);
}

static bool number_runs(struct measure_index *index)
{
    struct rset *copy = store_copy(index->store, index->cluster, 1, sizeof *copy);
    struct run *runs = store_copy(index->store, copy->runs, copy->run_count, sizeof *runs);
    const struct rset *numbered = copy;
    struct error ignored = {0};

    for (size_t i = 0; i < copy->run_count; i++)
        runs[i].order = (uint32_t)i;
    copy->runs = runs;
    return operand_make(index->store, &numbered, 1, (struct matching){0}, &index->numbered,
                        &ignored);
}

struct measure_index *measure_index_of(struct store *store, const struct rset *cluster)
{
    if (cluster->run_count + cluster->shared_count < FEWEST_RUNS || !cluster->run_count ||
        is_named_by_vnode(cluster))
        return NULL;
    struct measure_index *index = store_array(store, 1, sizeof *index);
    const size_t chunks = (cluster->run_count + CHUNK_RUNS - 1) / CHUNK_RUNS;
    struct measures whole;

    measure_set(store, cluster, &whole);
    *index = (struct measure_index){
        .store = store,
        .cluster = cluster,
        .around = surroundings_of(store, cluster),
        .totals = store_copy(store, whole.list.at, whole.list.len, sizeof *whole.list.at),
        .total_count = whole.list.len,
        .chunk_count = chunks,
        .items = store_array(store, chunks + cluster->shared_count, sizeof *index->items),
        .tree = store_array(store, 2 * chunks - 1, sizeof *index->tree),
        .users = store_array(store, cluster->shared_count * SIDES, sizeof *index->users),
        .above = store_array(store, whole.list.len * SIDES, sizeof *index->above)};
    measures_free(&whole);
    ARRAY_EACH (const struct measure, total, index->totals, index->total_count)
        if (!total->is_rate && !adds_up(store, cluster, total->name))
            return NULL;
    if (!number_runs(index) || !measure_items(index))
        return NULL;
    build_tree(index, index->tree, 0, chunks);
    index->names = block_names_of(store, cluster);
    return index;
}

static int by_number(const void *left, const void *right)
{
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

/* False if the set says more of a rack or the like than the cluster does, which may bear on all
 * that lies in it. */
static bool find_items(const struct measure_index *index, const struct rset *set,
                       struct item_numbers *items)
{
    const struct rset *cluster = index->cluster;
    const struct partners *nodes = &index->numbered.by_name;
    struct error ignored = {0};
    size_t kept = 0;

    if (!(set = vnodes_rename(index->store, set, nodes, &index->numbered.vnodes, &ignored)))
        return false;
    EACH_PAIRING (pair, set, nodes, MATCH_AUTO)
        VECTOR_EACH (const struct run, run, pair.found)
            PUSH(*items, run->order / CHUNK_RUNS);
    ARRAY_EACH (const struct shared, shared, set->shared, set->shared_count) {
        const struct shared *own = shared_find(cluster->shared, cluster->shared_count, shared->key);

        if (!own)
            continue;
        const struct shared both = shared_merge(index->store, *own, shared);

        if (both.attrs != own->attrs || both.within != own->within)
            return false;
        PUSH(*items, index->chunk_count + (size_t)(own - cluster->shared));
    }
    SORT(*items, by_number);
    for (size_t i = 0; i < items->len; i++)
        if (!kept || items->at[kept - 1] != items->at[i])
            items->at[kept++] = items->at[i];
    items->len = kept;
    return true;
}

/* Adds the chunks that the set does not touch, and of the others only their whole free nodes. */
static void add_tree(const struct measure_index *index, const struct tally *top, size_t first,
                     size_t count, struct visit *visit)
{
    const size_t half = count / 2;

    if (visit->next == visit->items.len || visit->items.at[visit->next] >= first + count) {
        add_tally(index, &visit->tally, top);
    } else if (count == 1) {
        const struct rset chunk = chunk_of(index->cluster, first);

        free_blocks_find(&visit->tally.blocks, index->cluster, &chunk, &visit->taken);
        visit->next++;
    } else {
        add_tree(index, top + 1, first, half, visit);
        add_tree(index, top + 2 * half, first + half, count - half, visit);
    }
}

/* Adds the shared resources, with what is left of the touched items in place of those. */
static void add_above(struct measure_index *index, const struct item *left, struct visit *visit)
{
    VECTOR_EACH (const size_t, number, visit->items)
        count_item(index, &index->items[*number], false);
    count_item(index, left, true);
    for (size_t i = 0; i < index->total_count * SIDES; i++)
        visit->tally.sums[i] += (long double)index->above[i];
    count_item(index, left, false);
    VECTOR_EACH (const size_t, number, visit->items)
        count_item(index, &index->items[*number], true);
}

static void list_measures(const struct measure_index *index, const struct rset *held,
                          const struct tally *tally, struct measures *measures)
{
    measures->most_free_cores = count_of(tally->most_free_cores, NULL);
    measures_set_blocks(measures, &tally->blocks, &index->names);
    for (size_t i = 0; i < index->total_count; i++) {
        struct measure measure = index->totals[i];
        const wide_sum *sums = &tally->sums[i * SIDES];

        measure.of[MEASURE_CLUSTER] = measure.of[MEASURE_HELD];
        measure.of[MEASURE_HELD] = measure_again(index->store, &measure, held);
        if (measure.is_rate)
            measure.of[MEASURE_FREE] =
                (struct cell){CELL_NUMBER, .number = (double)sums[0], .unit = measure.unit};
        for (size_t side = 0; !measure.is_rate && side < SIDES; side++)
            measure.of[sides[side]] = count_of(sums[side], measure.unit);
        measures_add(measures, measure);
    }
}

static bool brings_a_rate(const struct measure_index *index, const struct rset *set)
{
    for (enum node_rate rate = 0; rate < RATE_COUNT; rate++) {
        bool is_new = rset_has_rate(set, rate);

        ARRAY_EACH (const struct measure, total, index->totals, index->total_count)
            is_new = is_new && total->name != rate_kinds[rate].key;
        if (is_new)
            return true;
    }
    return false;
}

bool measure_indexed(struct store *store, const struct rset *cluster, struct measure_index *index,
                     const struct operand *held, struct measures *measures, struct error *err)
{
    SCOPED struct item_numbers items = {0};
    const struct rset *set = held->by_name.set, *parts[MEASURE_SHARE];

    if (!index || brings_a_rate(index, set) || !find_items(index, set, &items))
        return measure_against(store, cluster, held, measures, err);
    *measures = (struct measures){0};
    if (!measure_divide(store, piece_of(index, items.at, items.len), held, parts, err))
        return false;
    const struct item left = {{parts[MEASURE_FREE], parts[MEASURE_UNAVAILABLE]}};
    struct visit visit = {items, .taken = partners_index(store, parts[MEASURE_HELD]),
                          .tally = tally_make(index)};

    add_tree(index, index->tree, 0, index->chunk_count, &visit);
    add_nodes(index, &visit.tally, &left);
    add_above(index, &left, &visit);
    list_measures(index, parts[MEASURE_HELD], &visit.tally, measures);
    return true;
}
