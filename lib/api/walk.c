/* Finding resources, and the ways from one to another. */
#include "api/resource.h"
#include "sets/query/describe.h"
#include "sets/query/typos.h"

static struct graph *graph_of(rsets_set *set)
{
    if (!set->graph->set)
        *set->graph = graph_open(set->context->store, set->set);
    return set->graph;
}

static rsets_resource *handle_of(rsets_context *context, struct graph *graph, struct place place)
{
    const struct rsets_resource_handle resource = {context, graph, place};

    return store_copy(context->store, &resource, 1, sizeof resource);
}

static rsets_resource *const *list_of(rsets_context *context, struct graph *graph,
                                      const struct places *places)
{
    SCOPED struct handles list = {0};

    for (size_t i = 0; i < places->len; i++)
        PUSH(list, handle_of(context, graph, places->at[i]));
    return call_list(context, &list);
}

static bool read_type(rsets_set *set, const char *name, const char **type)
{
    rsets_context *context = set->context;

    if (!call_has(context, name, "type"))
        return false;
    if (!type_parse(context->store, text_of(name), type, &context->err))
        return call_fail(context);
    if (!typos_in_type(set->set, *type, &context->err))
        return call_fail(context);
    return true;
}

bool rsets_count(rsets_set *set, const char *type, uint64_t *count)
{
    CALL_ON(set, false);
    uint64_t amount;

    if (!call_has(context, count, "place for the count") || !read_type(set, type, &type))
        return false;
    if (!rset_amount(context->store, set->set, type, &amount, &context->err))
        return call_fail(context);
    *count = amount;
    return true;
}

const char *rsets_hosts(rsets_set *set)
{
    CALL_ON(set, NULL);
    SCOPED struct hostlist hosts = {0};
    SCOPED struct buffer text = {0};

    if (!rset_check_named(set->set, &context->err))
        return call_fail(context);
    rset_sorted_hosts(set->set, &hosts);
    put_sorted_hosts(&text, &hosts, DIALECT_FLUX);
    return atom(context->store, buffer_text(&text));
}

rsets_resource *rsets_root(rsets_set *set)
{
    CALL_ON(set, NULL);
    return handle_of(context, graph_of(set), (struct place){0});
}

rsets_resource *rsets_find(rsets_set *set, const char *reference)
{
    CALL_ON(set, NULL);
    struct reference parsed;
    struct place place;

    if (!call_has(context, reference, "reference"))
        return NULL;
    if (!reference_parse(context->store, text_of(reference), &parsed, &context->err))
        return call_fail(context);
    if (!typos_in_type(set->set, parsed.type, &context->err))
        return call_fail(context);
    if (!graph_find(graph_of(set), &parsed, &place, &context->err))
        return call_fail(context);
    return handle_of(context, set->graph, place);
}

static bool add_nodes(struct graph *graph, const struct run *run, struct places *found,
                      struct error *err)
{
    struct place node;

    if (!graph_node(graph, *run, &node, err))
        return false;
    for (uint32_t i = 0; i < run->count; i++) {
        node.run = run_slice(*run, i, 1);
        PUSH(*found, node);
    }
    return true;
}

static bool add_of_type(struct graph *graph, const struct run *run, const char *type,
                        struct places *found, struct error *err)
{
    SCOPED_VIEW struct view view = {0};
    const struct shape_type *listed;
    struct place node;

    if (string_is(type, "node"))
        return add_nodes(graph, run, found, err);
    if (!view_open_for(graph->store, graph->set, run->node, type, &view, &listed, err))
        return run_blame(run, err);
    if (!graph_node(graph, *run, &node, err))
        return false;
    for (uint32_t n = 0; listed && n < run->count; n++) {
        node.run = run_slice(*run, n, 1);
        for (uint32_t i = 0; i < listed->count; i++)
            if (view_has(&view, listed->by_id[i]))
                PUSH(*found, place_at(node, listed->by_id[i]));
    }
    return true;
}

rsets_resource *const *rsets_resources(rsets_set *set, const char *type)
{
    CALL_ON(set, NULL);
    SCOPED struct places found = {0};
    struct graph *graph = graph_of(set);

    if (!read_type(set, type, &type))
        return NULL;
    for (size_t i = 0; i < set->set->shared_count; i++)
        if (set->set->shared[i].type == type)
            PUSH(found, place_of_shared(&set->set->shared[i]));
    for (size_t i = 0; i < set->set->run_count; i++)
        if (!add_of_type(graph, &set->set->runs[i], type, &found, &context->err))
            return call_fail(context);
    return list_of(context, graph, &found);
}

/* With parent NULL, whether it is within nothing. */
static bool is_within(const struct attrs *within, const struct shared *parent)
{
    return parent ? attrs_get(within, parent->key) != NULL : !within;
}

static bool add_members(struct graph *graph, const struct shared *parent, struct places *found,
                        struct error *err)
{
    const struct rset *set = graph->set;

    for (size_t i = 0; i < set->shared_count; i++)
        if (is_within(set->shared[i].within, parent))
            PUSH(*found, place_of_shared(&set->shared[i]));
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++)
        if (is_within(run->node.profile->within, parent) && !add_nodes(graph, run, found, err))
            return false;
    return true;
}

/* A list that left out what is held would pass for all of it. */
static bool check_listed(const struct place *place, struct error *err)
{
    const struct holds *holds = place->run.node.holds;

    if (place->index == NO_ID || node_is_bare(place->run.node))
        return fail_bare(err);
    for (size_t i = 0; !place->index && i < holds_count(holds); i++)
        if (hold_is_unnamed(&holds->at[i]))
            return fail_counted(holds->at[i].type, err);
    return true;
}

static bool add_inner(const struct place *place, struct places *found, struct error *err)
{
    const struct resource *resources = place->view.shape->resources;

    if (!check_listed(place, err))
        return run_blame(&place->run, err);
    for (uint32_t i = place->index + 1; i < resources[place->index].end; i = resources[i].end)
        if (view_has(&place->view, i))
            PUSH(*found, place_at(*place, i));
    return true;
}

rsets_resource *const *rsets_children(rsets_resource *resource)
{
    CALL_ON(resource, NULL);
    SCOPED struct places found = {0};
    bool ok;

    if (resource_has_node(resource))
        ok = add_inner(&resource->place, &found, &context->err);
    else
        ok = add_members(resource->graph, resource->place.shared, &found, &context->err);
    if (!ok)
        return call_fail(context);
    return list_of(context, resource->graph, &found);
}

rsets_resource *const *rsets_parents(rsets_resource *resource)
{
    CALL_ON(resource, NULL);
    SCOPED struct places found = {0};

    if (!resource_is_root(resource)) {
        graph_add_parents(resource->graph, &resource->place, &found);
        if (!found.len)
            PUSH(found, (struct place){0});
    }
    return list_of(context, resource->graph, &found);
}

static bool is_same_place(const struct place *a, const struct place *b)
{
    if (a->shared || b->shared)
        return a->shared == b->shared;
    if (a->type != b->type || a->id != b->id || a->run.family != b->run.family)
        return false;
    return a->run.family ? a->run.first == b->run.first : a->run.rank == b->run.rank;
}

bool rsets_same_resource(rsets_resource *a, rsets_resource *b)
{
    if (!a || !b || a->graph->set != b->graph->set)
        return false;
    return a->place.run.rank == b->place.run.rank && is_same_place(&a->place, &b->place);
}

/* Like nodes share the edges of their shape, so an end tells whose edge it is. */
bool rsets_same_edge(rsets_edge *a, rsets_edge *b)
{
    return a && b && a->edge == b->edge && rsets_same_resource(a->ends[0], b->ends[0]);
}

static bool ends_at(const struct places *ends, rsets_resource *resource)
{
    for (size_t i = 0; i < ends->len; i++)
        if (is_same_place(&ends->at[i], &resource->place))
            return true;
    return false;
}

/* Looking an end up costs far more than this. */
static bool may_end_at(const struct edge *edge, const struct place *place)
{
    for (uint32_t i = 0; i < edge->end_count; i++)
        if (edge->ends[i].type == place->type && (place->shared || edge->ends[i].id == place->id))
            return true;
    return false;
}

/* Adds those of a node's edges, or with node NULL of the set's, that the resource has. */
static void add_edges(rsets_resource *resource, const struct place *node, struct handles *list)
{
    struct graph *graph = resource->graph;
    const struct edges *edges = node ? node->view.shape->edges : graph->set->edges;
    const bool all = resource_is_root(resource);
    SCOPED struct places ends = {0};

    for (size_t i = 0; i < edges_count(edges); i++) {
        if (!all && !may_end_at(edges->at[i], &resource->place))
            continue;
        if (!graph_ends(graph, node, edges->at[i], &ends))
            continue;
        if (!all && !ends_at(&ends, resource))
            continue;
        const struct rsets_edge_handle edge = {resource->context, edges->at[i],
                                               list_of(resource->context, graph, &ends)};

        PUSH(*list, store_copy(graph->store, &edge, 1, sizeof edge));
    }
}

rsets_edge *const *rsets_edges(rsets_resource *resource)
{
    CALL_ON(resource, NULL);
    SCOPED struct handles list = {0};

    if (resource_has_node(resource)) {
        const struct place node = place_at(resource->place, 0);

        add_edges(resource, &node, &list);
    }
    add_edges(resource, NULL, &list);
    return call_list(context, &list);
}
