#include "sets/model/view.h"

#include "base/limits.h"
#include "sets/model/node_shares.h"

#include <stdlib.h>

/* A flat shape has all ids up to a round number, so that most coarse nodes share one. */
enum { ROUND_IDS = 64, MOST_ROUNDED = 4096 };

static const struct shape *flat_shape(struct store *store, const struct holds *holds,
                                      struct error *err)
{
    static const char flat_shapes;
    SCOPED struct hold_list list = {0};
    uint64_t total = 0;

    for (size_t i = 0; i < holds_count(holds); i++) {
        const struct idset *ids = holds->at[i].ids;

        if (holds->at[i].kind == HOLD_SHARE && holds->at[i].pool != NO_ID)
            ids = idset_run(store, holds->at[i].pool, 1);
        if (ids && idset_last(ids) < MOST_ROUNDED)
            ids = idset_run(store, 0, (idset_last(ids) / ROUND_IDS + 1) * ROUND_IDS);
        if (!string_is(holds->at[i].type, "node"))
            hold_add_ids(&list, holds->at[i].type, ids);
        total += idset_count(ids);
    }
    if (total >= LIMIT_RESOURCES) {
        error_set(err, ERROR_UNKNOWN, "more than the limit of %u resources in a node",
                  LIMIT_RESOURCES);
        return NULL;
    }
    const struct holds *all = holds_take(store, &list);
    uintptr_t key = (uintptr_t)all;
    const struct shape *shape = store_recall(store, &flat_shapes, &key, sizeof key);

    if (shape)
        return shape;
    struct shape_draft draft = draft_create(store, DETAIL_PART);

    for (size_t i = 0; i < holds_count(all); i++)
        IDSET_EACH (walk, all->at[i].ids)
            draft_add(&draft, 0, all->at[i].type, (uint32_t)walk.id, NULL);
    if ((shape = shape_build(store, &draft, err)))
        store_remember(store, &flat_shapes, &key, sizeof key, shape);
    return shape;
}

static inline void mark_held(struct view *view, uint32_t index)
{
    const struct resource *resources = view->shape->resources;

    view->marks[index] |= VIEW_HELD;
    if (resources[index].flags & RESOURCE_LEAF && resources[index].end > index + 1)
        memset(view->marks + index + 1, VIEW_INSIDE, resources[index].end - index - 1);
    for (uint32_t at = resources[index].parent; at != NO_ID && !(view->marks[at] & VIEW_BENEATH);
         at = resources[at].parent)
        view->marks[at] |= VIEW_BENEATH;
}

static void unmark_other_tiles(struct view *view, uint32_t gpu, uint64_t tiles)
{
    const struct resource *resources = view->shape->resources;

    for (uint32_t i = gpu + 1; i < resources[gpu].end; i++) {
        if (!string_is(resources[i].type, "gpu.tile"))
            continue;
        if (!(tiles & 1))
            memset(view->marks + i, 0, resources[i].end - i);
        tiles >>= 1;
    }
}

bool view_open(struct store *store, struct node node, struct view *view, struct error *err)
{
    const struct shape *shape = node.profile->shape;

    *view = (struct view){.node = node};
    if (!shape && !(shape = flat_shape(store, node.holds, err)))
        return false;
    view->shape = shape;
    view->marks = memory_array(shape->count, sizeof *view->marks);
    LIST_EACH (struct hold, hold, node.holds) {
        const struct shape_type *type = shape_type(shape, hold->type);

        if (hold_is_unnamed(hold) || hold->share.is_rest)
            view->marks[0] |= VIEW_BENEATH;
        else if (hold->kind == HOLD_PART || hold->kind == HOLD_SHARE)
            mark_held(view, shape_find(shape, hold->type, hold->pool));
        else
            IDSET_EACH (walk, hold->ids)
                mark_held(view, type->by_id[shape_type_place(shape, type, walk.id)]);
        if (hold->share.tiles && !hold->share.is_rest && hold->pool != NO_ID)
            unmark_other_tiles(view, shape_find(shape, hold->type, hold->pool), hold->share.tiles);
    }
    return true;
}

void view_close(struct view *view)
{
    free(view->marks);
    view->marks = NULL;
}

bool view_holds_share(const struct view *view, uint32_t index)
{
    const struct resource *resource = &view->shape->resources[index];

    if (!string_is(resource->type, "gpu"))
        return false;
    return holds_share(view->node.holds, resource->id).count != 0;
}

void view_add_held(struct store *store, const struct view *view, uint32_t index,
                   struct hold_list *list)
{
    const struct resource *resource = &view->shape->resources[index];
    const struct holds *holds = view->node.holds;
    const struct idset *units = holds_part(holds, resource->type, resource->id);
    bool alone = idset_has(holds_ids(holds, resource->type, HOLD_ALONE), resource->id);

    if (view_holds_share(view, index))
        hold_add_share(list, resource->type, resource->id, holds_share(holds, resource->id));
    else if (units)
        hold_add_part(list, resource->type, resource->id, units);
    else
        hold_add(list, (struct hold){.type = resource->type,
                                     .kind = alone ? HOLD_ALONE : HOLD_IDS,
                                     .ids = idset_run(store, resource->id, 1)});
}

void view_add_unmarked_shares(const struct view *view, struct hold_list *list)
{
    LIST_EACH (struct hold, hold, view->node.holds)
        if (hold->kind == HOLD_SHARE && (hold->pool == NO_ID || hold->share.is_rest))
            hold_add(list, *hold);
}

void view_add_kept(struct store *store, const struct view *view, const bool *keep,
                   struct hold_list *list)
{
    SCOPED struct ranges ids = {0};

    for (size_t i = 0; i < holds_count(view->node.holds); i++) {
        struct hold hold = view->node.holds->at[i];
        const struct shape_type *type = shape_type(view->shape, hold.type);

        if (hold_is_unnamed(&hold))
            continue;
        if (hold.kind == HOLD_PART || hold.kind == HOLD_SHARE) {
            if (keep[shape_find(view->shape, hold.type, hold.pool)])
                hold_add(list, hold);
        } else {
            IDSET_EACH (walk, hold.ids)
                if (keep[type->by_id[shape_type_place(view->shape, type, walk.id)]])
                    ranges_add(&ids, walk.id, walk.id);
            hold.ids = idset_take(store, &ids);
            hold_add(list, hold);
        }
    }
}
