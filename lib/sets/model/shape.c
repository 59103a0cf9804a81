#include "sets/model/shape.h"

#include "base/limits.h"
#include "sets/model/facts.h"

#include <inttypes.h>

/* A resource's place in some order. */
struct sort_key {
    uint64_t major;
    const char *type;
    uint32_t minor, index;
};

/* What makes two shapes the same. */
struct shape_key {
    const struct resource *resources;
    const struct edges *edges;
    struct shape_notes notes;
};

static const char built_shapes;

struct shape_draft draft_create(struct store *store, enum shape_detail detail)
{
    struct shape_draft draft = {.notes.detail = detail};

    draft_add(&draft, NO_ID, atom_of(store, "node"), 0, NULL);
    return draft;
}

struct shape_draft draft_from(const struct shape *shape)
{
    struct shape_draft draft = {.notes = shape->notes};

    for (uint32_t i = 0; i < shape->count; i++)
        PUSH(draft.resources, shape->resources[i]);
    edge_add_all(&draft.edges, shape->edges);
    return draft;
}

uint32_t draft_add(struct shape_draft *draft, uint32_t parent, const char *type, uint32_t id,
                   const struct attrs *attrs)
{
    PUSH(draft->resources,
         (struct resource){.type = type, .attrs = attrs, .id = id, .os = NO_ID, .parent = parent});
    return (uint32_t)draft->resources.len - 1;
}

void draft_free(struct shape_draft *draft)
{
    memory_release(&draft->resources);
    memory_release(&draft->edges);
    *draft = (struct shape_draft){0};
}

void draft_number(struct shape_draft *draft)
{
    SCOPED VECTOR(uint32_t) next = {0};
    SCOPED_MAP struct map types = {0};

    VECTOR_EACH (struct resource, resource, draft->resources) {
        size_t type = map_index(&types, BYTES_OF(resource->type), next.len);

        if (type >= next.len)
            PUSH(next, 0);
        if (resource->id == NO_ID)
            resource->id = next.at[type];
        next.at[type] = resource->id + 1;
    }
}

static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;

    if (a->major != b->major)
        return ORDER(a->major, b->major);
    return a->type != b->type ? strcmp(a->type, b->type) : ORDER(a->minor, b->minor);
}

/* Siblings go: memory, then whatever has CPUs by its lowest, then the rest by type and id. */
static bool rank_siblings(const struct shape_draft *draft, struct sort_key *keys, struct error *err)
{
    const struct resource *resources = draft->resources.at;
    uint32_t count = (uint32_t)draft->resources.len;

    for (uint32_t i = 0; i < count; i++)
        keys[i] = (struct sort_key){string_is(resources[i].type, "memory") ? 0 : NO_ID,
                                    resources[i].type, resources[i].id, i};
    for (uint32_t i = 1; i < count; i++) {
        bool core = string_is(resources[i].type, "core"), pu = string_is(resources[i].type, "pu");
        uint64_t rank = 1 + (uint64_t)LESSER(resources[i].id, LIMIT_ID - 1) + (pu ? LIMIT_ID : 0);
        unsigned depth = 0;

        if (resources[i].id > LIMIT_ID)
            return INVALID(err, "%s %" PRIu32 ": id is too large", resources[i].type,
                           resources[i].id);
        if (string_is(resources[i].type, "node"))
            return INVALID(err, "a node cannot be inside a node");
        for (uint32_t at = i; at; at = resources[at].parent) {
            if (++depth > LIMIT_TREE_DEPTH)
                return INVALID(
                    err, "%s %" PRIu32 " contains itself, or lies deeper than the limit of %d",
                    resources[i].type, resources[i].id, LIMIT_TREE_DEPTH);
            if (core || pu)
                keys[at].major = LESSER(keys[at].major, rank);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        keys[i].major |= (uint64_t)resources[i].parent << 32;
    sort_items(keys, count, sizeof *keys, compare_keys);
    return true;
}

struct layout {
    const struct resource *from;
    const struct sort_key *keys;
    uint32_t *first_child; /* in keys, for each resource of the draft */
    struct resource *to;
    uint32_t count;
};

static void lay_out(struct layout *layout, uint32_t source, uint32_t parent, bool inside)
{
    uint32_t index = layout->count++;
    struct resource *resource = &layout->to[index];
    bool leaf = true;

    *resource = layout->from[source];
    inside = inside || type_is_inside(resource->type);
    /* The root's key comes last, and ends every list of children. */
    for (uint32_t at = layout->first_child[source]; layout->keys[at].major >> 32 == source; at++) {
        leaf = leaf && type_is_inside(layout->keys[at].type);
        lay_out(layout, layout->keys[at].index, index, inside);
    }
    resource->parent = parent;
    resource->end = layout->count;
    resource->flags = 0;
    if (inside)
        resource->flags = RESOURCE_INSIDE;
    else if (leaf && index)
        resource->flags = RESOURCE_LEAF;
    if (resource->flags && attrs_get(resource->attrs, "unit"))
        resource->flags |= RESOURCE_POOL;
}

static const struct resource *order_resources(struct store *store, const struct shape_draft *draft,
                                              struct error *err)
{
    size_t count = draft->resources.len;
    SCOPED struct sort_key *keys = memory_array(count, sizeof *keys);
    SCOPED uint32_t *first_child = memory_array(count, sizeof *first_child);
    SCOPED struct resource *ordered = memory_array(count, sizeof *ordered);

    if (!rank_siblings(draft, keys, err))
        return NULL;
    for (size_t i = count - 1; i-- > 0;)
        first_child[keys[i].major >> 32] = (uint32_t)i;
    lay_out(&(struct layout){draft->resources.at, keys, first_child, ordered, 0}, 0, NO_ID, false);
    return store_intern(store, ordered, count * sizeof *ordered);
}

static bool index_type(struct store *store, const struct shape *shape, const struct sort_key *keys,
                       struct shape_type *type, struct error *err)
{
    uint32_t *by_id = store_array(store, type->count, sizeof *by_id);
    SCOPED struct ranges ids = {0};
    SCOPED struct ranges leaves = {0};
    const char *unit = NULL;

    for (uint32_t i = 0; i < type->count; i++) {
        const struct resource *resource = &shape->resources[keys[i].index];

        if (!unit_check(type->name, attrs_get(resource->attrs, "unit"), err))
            return false;
        if (resource->flags & RESOURCE_POOL &&
            !unit_agrees(type->name, &unit, attrs_unit(store, resource->attrs), err))
            return false;
        if (i && keys[i - 1].minor == resource->id)
            return INVALID(err, "%s %" PRIu32 " occurs twice", type->name, resource->id);
        by_id[i] = keys[i].index;
        ranges_add(&ids, resource->id, resource->id);
        if (resource->flags & RESOURCE_LEAF)
            ranges_add(&leaves, resource->id, resource->id);
        type->pools = type->pools || resource->flags & RESOURCE_POOL;
    }
    type->by_id = by_id;
    type->ids = idset_take(store, &ids);
    type->leaves = idset_take(store, &leaves);
    return true;
}

static bool index_types(struct store *store, struct shape *shape, struct error *err)
{
    SCOPED struct sort_key *keys = memory_array(shape->count, sizeof *keys);
    SCOPED VECTOR(struct shape_type) types = {0};
    SCOPED struct hold_list all = {0};

    for (uint32_t i = 0; i < shape->count; i++)
        keys[i] = (struct sort_key){0, shape->resources[i].type, shape->resources[i].id, i};
    sort_items(keys, shape->count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < shape->count;) {
        struct shape_type type = {.name = keys[i].type};

        while (i + type.count < shape->count && keys[i + type.count].type == type.name)
            type.count++;
        if (!index_type(store, shape, keys + i, &type, err))
            return false;
        hold_add_ids(&all, type.name, type.leaves);
        PUSH(types, type);
        i += type.count;
    }
    shape->types = store_copy(store, types.at, types.len, sizeof *types.at);
    shape->type_count = (uint32_t)types.len;
    shape->all = holds_take(store, &all);
    return true;
}

static uint32_t uniform_threads(const struct shape *shape)
{
    const struct shape_type *cores = shape_type(shape, "core");
    uint32_t threads = cores ? shape_total(shape, "pu") / cores->count : 0;

    for (uint32_t i = 0; threads && i < cores->count; i++)
        if (shape->resources[cores->by_id[i]].end != cores->by_id[i] + 1 + threads)
            return 0;
    return threads;
}

static bool check_edges(const struct shape *shape, struct error *err)
{
    EDGES_EACH (edge, shape->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            if (shape_find(shape, end->type, end->id) == NO_ID)
                return INVALID(err,
                               "an edge of type %s ends at %s:%" PRIu64 ", which does not exist",
                               edge->type, end->type, end->id);
    return true;
}

static const struct shape *complete(struct store *store, const struct shape_key *key, size_t count,
                                    struct error *err)
{
    const struct shape *known = store_recall(store, &built_shapes, key, sizeof *key);

    if (known)
        return known;
    struct shape *shape = store_array(store, 1, sizeof *shape);

    *shape = (struct shape){.resources = key->resources,
                            .count = (uint32_t)count,
                            .edges = key->edges,
                            .notes = key->notes};
    if (!index_types(store, shape, err) || !check_edges(shape, err))
        return NULL;
    shape->threads = uniform_threads(shape);
    store_remember(store, &built_shapes, key, sizeof *key, shape);
    return shape;
}

const struct shape *shape_build(struct store *store, struct shape_draft *draft, struct error *err)
{
    size_t count = draft->resources.len;
    struct shape_key key = {.edges = edges_take(store, &draft->edges), .notes = draft->notes};

    if (count > LIMIT_RESOURCES) {
        error_set(err, ERROR_INVALID, "more than the limit of %u resources in a node",
                  LIMIT_RESOURCES);
    } else {
        draft_number(draft);
        key.resources = order_resources(store, draft, err);
    }
    draft_free(draft);
    return key.resources ? complete(store, &key, count, err) : NULL;
}

const struct shape_type *shape_type(const struct shape *shape, const char *type)
{
    uint32_t low = 0, high = shape ? shape->type_count : 0;

    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const char *name = shape->types[middle].name;
        int order = (unsigned char)name[0] - (unsigned char)type[0];

        if (!order && name != type)
            order = strcmp(name, type);
        if (!order)
            return &shape->types[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

uint32_t shape_total(const struct shape *shape, const char *type)
{
    const struct shape_type *found = shape_type(shape, type);

    return found ? found->count : 0;
}

uint32_t shape_type_place(const struct shape *shape, const struct shape_type *type, uint64_t id)
{
    uint32_t low = 0, high = type ? type->count : 0;

    if (id < high && shape->resources[type->by_id[id]].id == id)
        return (uint32_t)id;
    while (low < high) {
        uint32_t middle = (low + high) / 2, found = shape->resources[type->by_id[middle]].id;

        if (found == id)
            return middle;
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_ID;
}

uint32_t shape_find(const struct shape *shape, const char *type, uint64_t id)
{
    const struct shape_type *found = shape_type(shape, type);
    uint32_t place = shape_type_place(shape, found, id);

    return found && place != NO_ID ? found->by_id[place] : NO_ID;
}

uint32_t shape_count_beneath(const struct shape *shape, uint32_t index, const char *type)
{
    uint32_t count = 0;

    for (uint32_t i = index + 1; i < shape->resources[index].end; i++)
        count += string_is(shape->resources[i].type, type);
    return count;
}

uint32_t shape_ancestor(const struct shape *shape, uint32_t index, const char *type)
{
    while (index != NO_ID && !string_is(shape->resources[index].type, type))
        index = shape->resources[index].parent;
    return index;
}

void shape_add_chosen(struct store *store, const struct shape *shape, const bool *chosen,
                      enum hold_kind kind, struct hold_list *list)
{
    SCOPED struct ranges ids = {0};

    for (const struct shape_type *type = shape->types; type < shape->types + shape->type_count;
         type++) {
        for (uint32_t i = 0; i < type->count; i++) {
            uint32_t id = shape->resources[type->by_id[i]].id;

            if (chosen[type->by_id[i]])
                ranges_add(&ids, id, id);
        }
        if (ids.len)
            hold_add(list, (struct hold){
                               .type = type->name, .kind = kind, .ids = idset_take(store, &ids)});
    }
}

void shape_add_leaves(struct store *store, const struct shape *shape, bool *chosen,
                      struct hold_list *list)
{
    const struct resource *resources = shape->resources;
    const bool *end = chosen + shape->count;
    SCOPED struct ranges ids = {0};

    for (bool *at = chosen; (at = memchr(at, true, (size_t)(end - at)));) {
        bool *after = chosen + resources[at - chosen].end;

        memset(at, true, (size_t)(after - at));
        at = after;
    }
    ARRAY_EACH (const struct shape_type, type, shape->types, shape->type_count) {
        for (uint32_t i = 0; type->leaves && i < type->count; i++) {
            const uint32_t index = type->by_id[i];

            if (chosen[index] && resources[index].flags & RESOURCE_LEAF)
                ranges_add(&ids, resources[index].id, resources[index].id);
        }
        if (ids.len)
            hold_add_ids(list, type->name, idset_take(store, &ids));
    }
}
