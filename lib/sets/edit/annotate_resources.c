/* Adding and removing resources. */
#include "base/limits.h"
#include "base/units.h"
#include "sets/edit/annotate.h"

struct addition {
    struct store *store;
    const char *type;
    uint64_t count;
    const struct attrs *attrs;  /* a pool's size and unit */
    const struct attrs *within; /* for a container above the nodes: its name */
};

struct removal {
    struct store *store;
    const struct attrs *gone; /* the names of shared resources */
};

/* "2T" and all memory are bytes, "5000W" is watts, and a bare number is a count. */
static bool parse_amount(struct addition *add, struct text text, bool must_be_pool,
                         struct error *err)
{
    struct store *store = add->store;
    struct text unit;
    long double number;
    uint64_t size = 0;

    if (!quantity_split(text, &number, &unit))
        return FAIL(err, "\"%.*s\" is not a count, a size such as 2T, or an amount such as 5000W",
                    SHOWN(text));
    bool bytes = unit.len ? unit_bytes(unit) != 0 : string_is(add->type, "memory");

    if (!size_parse(bytes ? text : text_trim(text_between(text.at, unit.at)), &size, err))
        return false;
    if (!size)
        return FAIL(err, "there is nothing to add");
    if (!bytes && !unit.len && !must_be_pool) {
        add->count = size;
        return size < LIMIT_RESOURCES ||
               FAIL(err, "more than the limit of %u resources in a node", LIMIT_RESOURCES);
    }
    add->attrs = attrs_with(store, NULL, "unit", as_string(store, bytes ? text_of("B") : unit));
    add->attrs = attrs_with(store, add->attrs, "size", as_unsigned(store, size));
    return true;
}

static bool add_inside(void *context, struct run *run, const struct holds *inner, struct error *err)
{
    const struct addition *add = context;
    struct store *store = add->store;
    SCOPED struct hold_list held = {0};

    if (!node_give_shape(store, &run->node, err))
        return false;
    const struct shape *shape = run->node.profile->shape;
    const struct shape_type *type = shape_type(shape, add->type);
    uint64_t first = type ? idset_last(type->ids) + 1 : 0, next = first;
    struct shape_draft draft = draft_from(shape);

    inner = inner ? inner : holds_whole_host(store);
    for (size_t i = 0; i < inner->count; i++) {
        IDSET_EACH (walk, inner->at[i].ids) {
            uint32_t parent = shape_find(shape, inner->at[i].type, walk.id);
            bool is_leaf = shape->resources[parent].flags & RESOURCE_LEAF;

            if (is_leaf != type_is_inside(add->type) || string_is(inner->at[i].type, "core")) {
                draft_free(&draft);
                return FAIL(err,
                            "%s cannot go in %s; what is inside a device has a type such as gpu.sm",
                            add->type, inner->at[i].type);
            }
            for (uint64_t n = 0; n < add->count && draft.resources.len <= LIMIT_RESOURCES; n++)
                draft_add(&draft, parent, add->type, (uint32_t)next++, add->attrs);
        }
    }
    draft.notes.unseen = attrs_with(store, draft.notes.unseen, add->type, NULL);
    hold_add_all(&held, run->node.holds);
    hold_add_ids(&held, add->type, idset_run(store, first, next - first));
    run->node.holds = holds_take(store, &held);
    return node_reshape(store, &run->node, &draft, err);
}

static bool put_within(void *context, struct run *run, const struct holds *inner, struct error *err)
{
    const struct addition *add = context;
    struct profile profile = *run->node.profile;

    (void)err;
    if (inner)
        profile.within = within_merge(add->store, add->within, profile.within);
    run->node.profile = profile_make(add->store, profile);
    return true;
}

/* A container goes around the targets. A pool goes into its target, if that is a shared resource.
 */
static const struct rset *add_above(const struct targets *targets, struct addition *add,
                                    struct shared added, struct error *err)
{
    struct store *store = targets->store;
    struct rset_draft draft = rset_draft_around(targets->set);
    const struct shared *known =
        shared_find(targets->set->shared, targets->set->shared_count, added.key);

    add->within = add->attrs ? NULL : names_with(store, NULL, added.key);
    added = known ? *known : added;
    added.attrs = attrs_merge(store, add->attrs, added.attrs);
    if (!known || add->attrs)
        added.held = shared_whole(store, &added);
    for (size_t i = 0; i < draft.shared.len; i++) {
        struct shared *target = &draft.shared.at[i];

        if (targets->shared[i] && add->attrs)
            added.within = names_with(store, added.within, target->key);
        else if (targets->shared[i])
            target->within = within_merge(store, add->within, target->within);
    }
    if (known && add->attrs)
        draft.shared.at[known - targets->set->shared] = added;
    else if (!known)
        PUSH(draft.shared, added);
    return annotate_nodes(targets, &draft, put_within, add, err);
}

const struct rset *annotate_add(const struct targets *targets, const char *text, struct error *err)
{
    struct addition add = {.store = targets->store, .count = 1};
    struct text amount = text_of(text), what = {0};
    struct shared above = {0};

    text_split(&amount, '=', &what);
    bool is_above = text_contains(what, ":");

    if (is_above && !shared_parse(add.store, what, &above, err))
        return NULL;
    add.type = above.type;
    if (!is_above && !type_parse(add.store, what, &add.type, err))
        return NULL;
    if (amount.at && !parse_amount(&add, amount, is_above, err))
        return NULL;
    if (is_above)
        return add_above(targets, &add, above, err);
    if (rset_type_is_shared(targets->set, add.type) && !type_is_structure(add.type)) {
        error_set(err, ERROR_UNKNOWN, "a %s is above the nodes, and needs a name, as in %s:NAME",
                  add.type, add.type);
        return NULL;
    }
    if (!add.attrs && string_is(add.type, "memory"))
        add.attrs = attrs_with(add.store, NULL, "unit", as_string(add.store, text_of("B")));
    struct rset_draft draft = rset_draft_around(targets->set);

    return annotate_nodes(targets, &draft, add_inside, &add, err);
}

static const struct attrs *without_gone(const struct removal *removal, const struct attrs *within)
{
    for (size_t i = 0; within && i < attrs_count(removal->gone); i++)
        within = attrs_with(removal->store, within, removal->gone->at[i].key, NULL);
    return within;
}

/* A draft without the resources that are gone, nor the containers that this empties. */
static struct shape_draft draft_without(const struct shape *shape, bool *gone)
{
    SCOPED uint32_t *places = memory_array(shape->count, sizeof *places);
    struct shape_draft draft = {.notes = shape->notes};

    for (uint32_t i = 1; i < shape->count; i++)
        gone[i] = gone[i] || gone[shape->resources[i].parent];
    for (uint32_t i = shape->count; i-- > 1;) {
        gone[i] = gone[i] || (!shape->resources[i].flags && !places[i]);
        places[shape->resources[i].parent] |= !gone[i];
    }
    for (uint32_t i = 0; i < shape->count; i++) {
        if (gone[i])
            continue;
        places[i] = (uint32_t)draft.resources.len;
        PUSH(draft.resources, shape->resources[i]);
        LAST(draft.resources).parent = i ? places[shape->resources[i].parent] : NO_ID;
    }
    EDGES_EACH (edge, shape->edges) {
        bool stays = true;

        for (size_t j = 0; j < edge->end_count; j++)
            stays = stays && !gone[shape_find(shape, edge->ends[j].type, edge->ends[j].id)];
        if (stays)
            PUSH(draft.edges, edge);
    }
    return draft;
}

static bool remove_inside(void *context, struct run *run, const struct holds *inner,
                          struct error *err)
{
    struct store *store = ((const struct removal *)context)->store;

    if (holds_type(inner, "node"))
        run->node.holds = NULL;
    if (!inner || !run->node.holds)
        return true;
    if (!node_give_shape(store, &run->node, err))
        return false;
    const struct shape *shape = run->node.profile->shape;
    SCOPED bool *gone = memory_array(shape->count, sizeof *gone);

    for (size_t i = 0; i < inner->count; i++)
        IDSET_EACH (walk, inner->at[i].ids)
            gone[shape_find(shape, inner->at[i].type, walk.id)] = true;
    struct shape_draft draft = draft_without(shape, gone);

    return node_reshape(store, &run->node, &draft, err);
}

const struct rset *annotate_remove(const struct targets *targets, struct error *err)
{
    const struct rset *set = targets->set;
    struct removal removal = {targets->store, NULL};
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < set->shared_count; i++)
        if (targets->shared[i])
            removal.gone = names_with(removal.store, removal.gone, set->shared[i].key);
    draft.shared.len = 0;
    for (size_t i = 0; i < set->shared_count; i++) {
        if (!targets->shared[i]) {
            PUSH(draft.shared, set->shared[i]);
            LAST(draft.shared).within = without_gone(&removal, set->shared[i].within);
        }
    }
    if (!targets_edit(targets, remove_inside, &removal, &draft.runs, err))
        return NULL;
    for (size_t i = 0; removal.gone && i < draft.runs.len; i++) {
        struct profile profile = *draft.runs.at[i].node.profile;

        profile.within = without_gone(&removal, profile.within);
        draft.runs.at[i].node.profile = profile_make(removal.store, profile);
    }
    return rset_assemble(removal.store, &draft, err);
}
