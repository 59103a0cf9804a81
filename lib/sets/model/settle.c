/* The one form that held resources have under a given description. */
#include "base/limits.h"
#include "sets/model/node.h"
#include "sets/model/node_shares.h"
#include "sets/model/view.h"

struct settling {
    struct store *store;
    const struct profile *profile;
    struct hold_list kept, foreign;
    bool *containers; /* those named whole; NULL until there is one */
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

static void settle_ids(struct settling *s, struct hold hold, const struct shape_type *type)
{
    const struct shape *shape = s->profile->shape;
    const struct idset *known = NULL;

    if (type && !(shape->resources[type->by_id[0]].flags & RESOURCE_INSIDE))
        known = idset_combine(s->store, SET_INTERSECT, hold.ids, type->ids);

    hold.ids = idset_combine(s->store, SET_SUBTRACT, hold.ids, known);
    hold_add(&s->foreign, hold);
    if (!known)
        return;
    hold_add_ids(&s->kept, hold.type, idset_combine(s->store, SET_INTERSECT, known, type->leaves));
    hold.ids = idset_combine(s->store, SET_SUBTRACT, known, type->leaves);
    if (hold.kind == HOLD_ALONE) {
        hold_add(&s->kept, hold);
        return;
    }
    IDSET_EACH (walk, hold.ids) {
        if (!s->containers)
            s->containers = memory_array(shape->count, sizeof *s->containers);
        s->containers[type->by_id[shape_type_place(shape, type, walk.id)]] = true;
    }
}

static void settle_part(struct settling *s, struct hold hold)
{
    const struct shape *shape = s->profile->shape;
    uint32_t index = shape_find(shape, hold.type, hold.pool);
    bool is_pool =
        index != NO_ID && shape->resources[index].flags == (RESOURCE_LEAF | RESOURCE_POOL);
    const struct idset *all =
        is_pool ? idset_run(s->store, 0, resource_size(s->profile, index)) : NULL;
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
    if (s.containers)
        shape_add_leaves(store, shape, s.containers, &s.kept);
    if (foreign)
        *foreign = holds_take(store, &s.foreign);
    holds = holds_take(store, &s.kept);
    memory_release(&s.kept);
    memory_release(&s.foreign);
    memory_release(&s.containers);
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
    if (!node.profile->shape || !holds_any(node.holds, HOLD_COUNT))
        return node.holds;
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

const struct holds *holds_settle_counts(struct store *store, struct node node)
{
    return name_full_counts(store, node, 0);
}

const struct holds *holds_settle(struct store *store, const struct profile *profile,
                                 const struct holds *holds, const struct holds **foreign)
{
    holds = holds_settle_ids(store, profile, holds, foreign);
    return holds_settle_counts(store, (struct node){profile, holds});
}

const struct holds *holds_without_excess(struct store *store, struct node node)
{
    return name_full_counts(store, node, UINT64_MAX);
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
        ranges_add(&whole, core->id, core->id);
        for (at = first; at < end; at++)
            ranges_add(&threads, at->id, at->id);
    }
    hold_add_ids(&list, cores->name, idset_take(store, &whole));
    for (size_t i = 0; i < holds->count; i++) {
        struct hold hold = holds->at[i];

        if (hold.type == pus->name && hold.kind == HOLD_IDS)
            hold.ids = idset_combine(store, SET_SUBTRACT, held, idset_take(store, &threads));
        hold_add(&list, hold);
    }
    return holds_take(store, &list);
}
