/* Which units of a node's pools a count stands for. */
#include "sets/algebra/combine.h"
#include "sets/model/view.h"

struct pool_choice {
    bool special;
    uint32_t closeness, id, index;
};

static int by_preference(const void *left, const void *right)
{
    const struct pool_choice *a = left, *b = right;

    if (a->special != b->special)
        return ORDER(a->special, b->special);
    return a->closeness != b->closeness ? ORDER(b->closeness, a->closeness) : ORDER(a->id, b->id);
}

/* The depth of the lowest resource above index that has a held core beneath it. */
static uint32_t closeness(const struct view *cpus, uint32_t index)
{
    const struct resource *resources = cpus->shape->resources;
    uint32_t depth = 0;

    while (index && !view_has(cpus, index))
        index = resources[index].parent;
    for (; index; index = resources[index].parent)
        depth++;
    return depth;
}

/* The indexes of the pools, in the order in which a job with these CPUs takes from them. */
static const uint32_t *pools_in_order(struct store *store, const struct shape_type *pools,
                                      struct node cpus)
{
    static const char topic;
    const void *const key[] = {pools, cpus.holds};

    if (pools->count == 1)
        return pools->by_id;
    const uint32_t *known = store_recall(store, &topic, key, sizeof key);

    if (known)
        return known;
    const struct resource *resources = cpus.profile->shape->resources;
    uint32_t *order = store_array(store, pools->count, sizeof *order);
    SCOPED VECTOR(struct pool_choice) choices = {0};
    SCOPED_VIEW struct view view = {0};
    struct error ignored;

    view_open(store, cpus, &view, &ignored);
    for (uint32_t i = 0; i < pools->count; i++) {
        uint32_t index = pools->by_id[i];

        PUSH(choices, (struct pool_choice){attrs_get(resources[index].attrs, "kind") != NULL,
                                           closeness(&view, index), i, index});
    }
    SORT(choices, by_preference);
    for (size_t i = 0; i < choices.len; i++)
        order[i] = choices.at[i].index;
    store_remember(store, &topic, key, sizeof key, order);
    return order;
}

uint64_t pools_take(struct store *store, struct node from, const char *type, uint64_t amount,
                    const struct holds *near, struct hold_list *list)
{
    const struct shape *shape = from.profile->shape;
    const struct shape_type *pools = shape_type(shape, type);
    SCOPED struct hold_list cpu_list = {0};
    uint64_t taken = 0;

    if (!pools)
        return 0;
    for (size_t i = 0; i < holds_count(near); i++)
        if (near->at[i].kind == HOLD_IDS && type_is_cpu(near->at[i].type))
            hold_add(&cpu_list, near->at[i]);
    const struct node cpus = {from.profile, holds_take(store, &cpu_list)};
    const uint32_t *order = pools_in_order(store, pools, cpus);

    for (size_t i = 0; i < pools->count && taken < amount; i++) {
        const struct idset *units =
            idset_slice(store, pool_held(store, from, order[i]), 0, amount - taken);

        hold_add_units(list, shape, order[i], units);
        taken += idset_count(units);
    }
    return taken;
}
