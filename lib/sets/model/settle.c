/* The one form that held resources have under a given description. */
#include "base/limits.h"
#include "sets/model/node.h"
#include "sets/model/node_shares.h"
#include "sets/model/view.h"

struct settling {
    struct store *store;
    const struct profile *profile;
    struct hold_list kept, foreign;
};

static const struct holds *settle_coarse(struct store *store, const struct holds *holds)
{
    SCOPED struct hold_list list = {0};

    if (holds_ids(holds, "node", HOLD_IDS))
        return holds_whole_host(store);
    if (!holds_any(holds, HOLD_ALONE))
        return holds;
    for (size_t i = 0; i < holds->count; i++) {
        struct hold hold = holds->at[i];

        if (hold.kind == HOLD_ALONE && string_is(hold.type, "node") && holds->count > 1)
            continue;
        if (hold.kind == HOLD_ALONE)
            hold.ids =
                idset_combine(store, SET_SUBTRACT, hold.ids, holds_ids(holds, hold.type, HOLD_IDS));
        hold_add(&list, hold);
    }
    return holds_take(store, &list);
}

/* Many jobs name the same cores, and each is settled more than once. */
static const struct holds *leaves_beneath(struct store *store, const struct shape *shape,
                                          const struct shape_type *type, const struct idset *ids)
{
    static const char topic;
    const void *const key[] = {type, ids};
    const struct holds *leaves = store_recall(store, &topic, key, sizeof key);

    if (leaves)
        return leaves;
    SCOPED bool *chosen = memory_array(shape->count, sizeof *chosen);
    SCOPED struct hold_list list = {0};

    IDSET_EACH (walk, ids)
        chosen[type->by_id[shape_type_place(shape, type, walk.id)]] = true;
    shape_add_leaves(store, shape, chosen, &list);
    leaves = holds_take(store, &list);
    if (leaves)
        store_remember(store, &topic, key, sizeof key, leaves);
    return leaves;
}

static void settle_ids(struct settling *s, struct hold hold, const struct shape_type *type)
{
    const struct shape *shape = s->profile->shape;
    const struct idset *known = NULL;

    if (type && !(shape->resources[type->by_id[0]].flags & RESOURCE_INSIDE))
        known = idset_combine(s->store, SET_INTERSECT, hold.ids, type->ids);

    if (known != hold.ids) {
        hold.ids = idset_combine(s->store, SET_SUBTRACT, hold.ids, known);
        hold_add(&s->foreign, hold);
    }
    if (!known)
        return;
    if (type->leaves == type->ids) {
        hold_add_ids(&s->kept, hold.type, known);
        return;
    }
    hold_add_ids(&s->kept, hold.type, idset_combine(s->store, SET_INTERSECT, known, type->leaves));
    hold.ids = idset_combine(s->store, SET_SUBTRACT, known, type->leaves);
    if (hold.kind == HOLD_ALONE)
        hold_add(&s->kept, hold);
    else if (hold.ids)
        hold_add_all(&s->kept, leaves_beneath(s->store, shape, type, hold.ids));
}

static void settle_part(struct settling *s, struct hold hold)
{
    const struct shape *shape = s->profile->shape;
    uint32_t index = shape_find(shape, hold.type, hold.pool);
    bool is_pool =
        index != NO_ID && shape->resources[index].flags == (RESOURCE_LEAF | RESOURCE_POOL);
    const uint64_t size = is_pool ? resource_size(s->profile, index) : 0;

    if (idset_last(hold.ids) < size && idset_count(hold.ids) < size) {
        hold_add_part(&s->kept, hold.type, hold.pool, hold.ids);
        return;
    }
    const struct idset *all = idset_run(s->store, 0, size);
    const struct idset *units = idset_combine(s->store, SET_INTERSECT, hold.ids, all);

    hold_add_part(&s->foreign, hold.type, hold.pool,
                  idset_combine(s->store, SET_SUBTRACT, hold.ids, all));
    if (units && units == all)
        hold_add_ids(&s->kept, hold.type, idset_run(s->store, hold.pool, 1));
    else
        hold_add_part(&s->kept, hold.type, hold.pool, units);
}

static void settle_count(struct settling *s, struct hold hold, const struct shape_type *type)
{
    const struct shape *shape = s->profile->shape;

    if (type && string_is(hold.type, "core") && shape->threads)
        hold_add_count(&s->kept, shape_type(shape, "pu")->name,
                       LESSER(hold.count, LIMIT_SIZE / shape->threads) * shape->threads);
    else if (type || shape->notes.detail == DETAIL_PART ||
             attrs_get(shape->notes.unseen, hold.type))
        hold_add(&s->kept, hold);
    else
        hold_add(&s->foreign, hold);
}

static void settle_share(struct settling *s, struct hold hold)
{
    const struct shape *shape = s->profile->shape;
    const bool is_known = hold.pool == NO_ID || shape_find(shape, hold.type, hold.pool) != NO_ID;

    if (is_known)
        hold_add(&s->kept, hold);
    else
        hold_add_ids(&s->foreign, hold.type, idset_run(s->store, hold.pool, 1));
}

static bool is_part_of_held(const struct holds *holds, const struct hold *hold)
{
    return hold->kind == HOLD_PART && idset_has(holds_ids(holds, hold->type, HOLD_IDS), hold->pool);
}

static bool may_have_implied(const struct holds *holds)
{
    LIST_EACH (struct hold, hold, holds)
        if (hold->kind == HOLD_ALONE || is_part_of_held(holds, hold))
            return true;
    return false;
}

/* Drops the entries that others imply. */
static const struct holds *drop_implied(struct store *store, struct node node)
{
    SCOPED struct hold_list list = {0};
    SCOPED struct ranges alone = {0};
    SCOPED_VIEW struct view view = {0};
    struct error ignored;

    if (holds_any(node.holds, HOLD_ALONE))
        view_open(store, node, &view, &ignored);
    for (size_t i = 0; i < holds_count(node.holds); i++) {
        struct hold hold = node.holds->at[i];

        if (view.marks && hold.kind == HOLD_ALONE) {
            IDSET_EACH (walk, hold.ids)
                if (!(view.marks[shape_find(view.shape, hold.type, walk.id)] & VIEW_BENEATH))
                    ranges_add(&alone, walk.id, walk.id);
            hold.ids = idset_take(store, &alone);
        }
        if (!is_part_of_held(node.holds, &hold))
            hold_add(&list, hold);
    }
    return holds_take(store, &list);
}

static bool holds_have_entries(const struct holds *holds, const struct hold_list *list)
{
    return list->len && list->len == holds_count(holds) &&
           memcmp(holds->at, list->at, list->len * sizeof *list->at) == 0;
}

const struct holds *holds_settle_ids(struct store *store, const struct profile *profile,
                                     const struct holds *holds, const struct holds **foreign)
{
    struct settling s = {.store = store, .profile = profile};
    const struct shape *shape = profile->shape;

    if (foreign)
        *foreign = NULL;
    if (holds_any(holds, HOLD_SHARE))
        holds = holds_settle_shares(store, profile, holds);
    if (!shape)
        return settle_coarse(store, holds);
    if (holds == shape->all)
        return holds;
    LIST_EACH (struct hold, hold, holds) {
        if (hold->kind == HOLD_PART)
            settle_part(&s, *hold);
        else if (hold->kind == HOLD_COUNT)
            settle_count(&s, *hold, shape_type(shape, hold->type));
        else if (hold->kind == HOLD_SHARE)
            settle_share(&s, *hold);
        else
            settle_ids(&s, *hold, shape_type(shape, hold->type));
    }
    if (foreign)
        *foreign = holds_take(store, &s.foreign);
    if (!holds_have_entries(holds, &s.kept))
        holds = holds_take(store, &s.kept);
    memory_release(&s.kept);
    memory_release(&s.foreign);
    if (!may_have_implied(holds))
        return holds;
    const struct holds *tidy = drop_implied(store, (struct node){profile, holds});

    return tidy == holds ? holds : holds_settle_ids(store, profile, tidy, NULL);
}

/* For a count that takes all that the machine has left of its type, by how much it is too large. */
static bool fills_machine(struct store *store, struct node node, const struct hold *hold,
                          uint64_t *excess)
{
    const struct shape *shape = node.profile->shape;
    uint64_t held, total;
    struct error ignored;

    if (hold->kind != HOLD_COUNT || !shape_type(shape, hold->type) ||
        shape->notes.detail == DETAIL_PART)
        return false;
    if (!node_amount(store, (struct node){node.profile, shape->all}, hold->type, &total, &ignored))
        return false;
    if (!total || !node_amount(store, node, hold->type, &held, &ignored) || held < total)
        return false;
    *excess = held - total;
    return true;
}

/* Puts the ids of its type in the place of each count that fills the machine, or overfills it by
 * at most so much. */
static const struct holds *name_full_counts(struct store *store, struct node node,
                                            uint64_t most_excess)
{
    SCOPED struct hold_list list = {0};
    bool changed = false;

    LIST_EACH (struct hold, hold, node.holds) {
        uint64_t excess;

        if (fills_machine(store, node, hold, &excess) && excess <= most_excess) {
            hold_add_ids(&list, hold->type, shape_type(node.profile->shape, hold->type)->ids);
            changed = true;
        } else {
            hold_add(&list, *hold);
        }
    }
    if (!changed)
        return node.holds;
    return holds_settle_ids(store, node.profile, holds_take(store, &list), NULL);
}

static bool has_counts_of_machine(struct node node)
{
    return node.profile->shape && holds_any(node.holds, HOLD_COUNT);
}

const struct holds *holds_settle_counts(struct store *store, struct node node)
{
    return has_counts_of_machine(node) ? name_full_counts(store, node, 0) : node.holds;
}

const struct holds *holds_settle(struct store *store, const struct profile *profile,
                                 const struct holds *holds, const struct holds **foreign)
{
    holds = holds_settle_ids(store, profile, holds, foreign);
    return holds_settle_counts(store, (struct node){profile, holds});
}

const struct holds *holds_without_excess(struct store *store, struct node node)
{
    return has_counts_of_machine(node) ? name_full_counts(store, node, UINT64_MAX) : node.holds;
}

const struct holds *holds_excess(struct store *store, struct node node)
{
    SCOPED struct hold_list list = {0};
    uint64_t excess;

    for (size_t i = 0; node.profile->shape && i < holds_count(node.holds); i++)
        if (fills_machine(store, node, &node.holds->at[i], &excess))
            hold_add_count(&list, node.holds->at[i].type, excess);
    return holds_take(store, &list);
}

/* Whether core n has just the threads from n * shape->threads on, as on most machines. */
static bool threads_follow_cores(struct store *store, const struct shape *shape,
                                 const struct shape_type *cores, const struct shape_type *pus)
{
    static const char topic;
    static const bool answers[] = {false, true};
    const uintptr_t key = (uintptr_t)shape;
    const bool *known = store_recall(store, &topic, &key, sizeof key);

    if (known)
        return *known;
    const uint32_t threads = shape->threads;
    bool follow = threads && pus->count == cores->count * threads;

    for (uint32_t id = 0; follow && id < pus->count; id++) {
        const uint32_t pu = pus->by_id[id], core = cores->by_id[id / threads];

        follow = shape->resources[pu].id == id && shape->resources[core].id == id / threads &&
                 pu == core + 1 + id % threads;
    }
    store_remember(store, &topic, &key, sizeof key, &answers[follow]);
    return follow;
}

/* Adds the cores of which all threads are held to whole, and those threads to threads. */
static void find_whole_cores(struct store *store, const struct shape *shape,
                             const struct idset *held, struct ranges *whole, struct ranges *threads)
{
    const struct shape_type *cores = shape_type(shape, "core"), *pus = shape_type(shape, "pu");

    if (threads_follow_cores(store, shape, cores, pus)) {
        IDSET_RANGES (walk, held) {
            const uint64_t each = shape->threads;
            const uint64_t first = (walk.first + each - 1) / each, end = (walk.last + 1) / each;

            if (first < end) {
                ranges_add(whole, first, end - 1);
                ranges_add(threads, first * each, end * each - 1);
            }
        }
        return;
    }
    IDSET_EACH (walk, held) {
        const struct resource *first =
            &shape->resources[pus->by_id[shape_type_place(shape, pus, walk.id)]];
        const struct resource *core = first - 1, *end = shape->resources + core->end,
                              *at = first + 1;

        if (core->type != cores->name || end <= first)
            continue;
        while (at < end && at->type == pus->name && idset_has(held, at->id))
            at++;
        if (at < end)
            continue;
        ranges_add(whole, core->id, core->id);
        for (at = first; at < end; at++)
            ranges_add(threads, at->id, at->id);
    }
}

const struct holds *holds_by_core(struct store *store, const struct shape *shape,
                                  const struct holds *holds)
{
    const struct idset *held = shape ? holds_ids(holds, "pu", HOLD_IDS) : NULL;

    if (!held)
        return holds;
    const struct shape_type *cores = shape_type(shape, "core"), *pus = shape_type(shape, "pu");
    SCOPED struct hold_list list = {0};
    SCOPED struct ranges whole = {0};
    SCOPED struct ranges threads = {0};

    if (!cores || !pus)
        return holds;
    find_whole_cores(store, shape, held, &whole, &threads);
    hold_add_ids(&list, cores->name, idset_take(store, &whole));
    for (size_t i = 0; i < holds->count; i++) {
        struct hold hold = holds->at[i];

        if (hold.type == pus->name && hold.kind == HOLD_IDS)
            hold.ids = idset_combine(store, SET_SUBTRACT, held, idset_take(store, &threads));
        hold_add(&list, hold);
    }
    return holds_take(store, &list);
}
