#include "sets/graph/graph.h"

#include "base/limits.h"
#include "sets/algebra/partners.h"

static bool parse_inner(struct store *store, struct text text, struct reference *reference,
                        struct error *err)
{
    SCOPED struct ranges ids = {0};
    struct text name = text, type = {0};

    if (!text_split(&name, ':', &type) || !name.len)
        return FAIL(err, "expected TYPE:ID, TYPE:NAME, node:HOST or node:HOST/TYPE:ID");
    if (!type_parse(store, type, &reference->type, err))
        return false;
    reference->name = atom(store, name);
    if (strspn(reference->name, "0123456789,-") != name.len)
        return true;
    /* A shared resource may have a name such as 12-3, which is no list of ids. */
    struct error ignored = {0};

    if (ranges_parse(name, LIMIT_ID, &ids, &ignored))
        reference->ids = idset_take(store, &ids);
    else if (type_is_structure(reference->type) || string_is(reference->type, "gpu"))
        return FAIL(err, "%s", ignored.message);
    return true;
}

bool reference_parse(struct store *store, struct text text, struct reference *reference,
                     struct error *err)
{
    *reference = (struct reference){.text = atom(store, text)};
    bool ok = parse_inner(store, text, reference, err);

    if (ok && string_is(reference->type, "node")) {
        struct text inner = atom_text(reference->name), host = {0};

        text_split(&inner, '/', &host);
        reference->ids = inner.at ? NULL : idset_run(store, 0, 1);
        ok = host_parse(store, host, &reference->host, err) &&
             (!inner.at || parse_inner(store, inner, reference, err));
    }
    if (ok)
        return true;
    err->kind = ERROR_UNKNOWN;
    return FAIL_IN(err, "\"%.*s\": ", SHOWN(text));
}

bool reference_admits(const struct reference *reference, struct run *run)
{
    const struct span *host = &reference->host;

    if (!host->family)
        return true;
    if (host->family != run->family || host->first < run->first)
        return false;
    run->count = (uint32_t)LESSER(run->count, GREATER(host->first - run->first, 1));
    return host->first == run->first;
}

bool reference_is_inner(struct store *store, const struct reference *reference,
                        const struct profile *profile, const struct shape *shape, uint32_t index)
{
    if (shape->resources[index].type != reference->type)
        return false;
    if (reference->ids)
        return idset_has(reference->ids, shape->resources[index].id);
    return attr_text(store, resource_attr(profile, shape, index, "name")) == reference->name;
}

bool reference_is(struct store *store, const struct reference *reference, const struct place *place)
{
    struct run run = place->run;

    if (place->type != reference->type)
        return false;
    if (place->shared)
        return !reference->host.family &&
               (place->shared->name == reference->name ||
                (place->id != NO_ID && idset_has(reference->ids, place->id)));
    if (!reference_admits(reference, &run))
        return false;
    if (place->index == NO_ID)
        return idset_has(reference->ids, place->id);
    return reference_is_inner(store, reference, run.node.profile, place->view.shape, place->index);
}

bool edge_types_parse(struct store *store, struct text list, const struct attrs **types,
                      struct error *err)
{
    struct text name;
    const char *type;

    while (text_split(&list, ',', &name)) {
        if (!type_parse(store, name, &type, err))
            return false;
        *types = names_with(store, *types, type);
    }
    return true;
}

struct graph graph_open(struct store *store, const struct rset *set)
{
    struct graph graph = {.store = store, .set = set};

    for (size_t i = 0; i < set->run_count; i++)
        if (set->runs[i].family)
            PUSH(graph.by_host, set->runs[i]);
    SORT(graph.by_host, runs_by_host);
    return graph;
}

void graph_close(struct graph *graph)
{
    for (size_t i = 0; i < graph->views.len; i++)
        view_close(&graph->views.at[i]);
    memory_release(&graph->views);
    memory_release(&graph->by_host);
    map_free(&graph->view_numbers);
}

bool graph_node(struct graph *graph, struct run run, struct place *place, struct error *err)
{
    const void *key[] = {run.node.profile->shape, run.node.holds};
    size_t number = map_index(&graph->view_numbers, BYTES_OF(key), graph->views.len);

    if (number == graph->views.len)
        PUSH(graph->views, (struct view){0});
    struct view *view = &graph->views.at[number];

    if (!view->marks && !view_open(graph->store, run.node, view, err)) {
        run_blame(&run, err);
        return false;
    }
    *place = place_at((struct place){.run = run_slice(run, 0, 1), .view = *view}, 0);
    place->view.node = run.node;
    return true;
}

struct place place_at(struct place node, uint32_t index)
{
    node.index = index;
    node.type = node.view.shape->resources[index].type;
    node.id = node.view.shape->resources[index].id;
    return node;
}

/* A host has several nodes if it carries several ranks. False after the last of them. */
static bool node_of_host(struct graph *graph, struct span host, size_t number, struct place *node)
{
    struct error ignored = {0};

    if (number >= graph->by_host.len)
        return false;
    struct run run = graph->by_host.at[number];

    return run.family == host.family && run.first <= host.first &&
           graph_node(graph, run_slice(run, host.first - run.first, 1), node, &ignored);
}

/* Moves from a node to its resource, if that is in the set. A bare host has whatever is named. */
static bool descend(struct place *place, const char *type, uint64_t id)
{
    uint32_t index = shape_find(place->view.shape, type, id);

    if (index != NO_ID) {
        *place = place_at(*place, index);
        return view_has(&place->view, index);
    }
    place->type = type;
    place->id = (uint32_t)id;
    place->index = NO_ID;
    return node_is_bare(place->run.node);
}

static bool find_end(struct graph *graph, const struct end *end, struct place *place)
{
    struct error ignored = {0};
    struct span host;

    if (!end->host) {
        const struct shared *shared = rset_shared_at(graph->store, graph->set, end);

        if (shared)
            *place = place_of_shared(shared);
        return shared;
    }
    if (!host_parse(graph->store, atom_text(end->host), &host, &ignored))
        return false;
    for (size_t i = runs_seek_host(graph->by_host.at, graph->by_host.len, host);
         node_of_host(graph, host, i, place); i++)
        if (descend(place, end->type, end->id))
            return true;
    return false;
}

bool graph_ends(struct graph *graph, const struct place *node, const struct edge *edge,
                struct places *ends)
{
    ends->len = 0;
    for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++) {
        struct place place = node ? *node : (struct place){0};

        if (node && !descend(&place, end->type, end->id))
            return false;
        if (!node && !find_end(graph, end, &place))
            return false;
        PUSH(*ends, place);
    }
    return true;
}

static void add_matches(struct graph *graph, const struct reference *reference, struct place node,
                        struct places *found)
{
    const struct shape_type *type = shape_type(node.view.shape, reference->type);

    for (uint32_t i = 0; type && i < type->count; i++) {
        struct place place = place_at(node, type->by_id[i]);

        if (view_has(&node.view, place.index) && reference_is(graph->store, reference, &place))
            PUSH(*found, place);
    }
}

bool graph_find(struct graph *graph, const struct reference *reference, struct place *place,
                struct error *err)
{
    const struct rset *set = graph->set;
    SCOPED struct places found = {0};
    struct place node = {0};

    for (size_t i = 0; i < set->shared_count; i++) {
        struct place shared = place_of_shared(&set->shared[i]);

        if (reference_is(graph->store, reference, &shared))
            PUSH(found, shared);
    }
    if (reference->host.family) {
        size_t i = runs_seek_host(graph->by_host.at, graph->by_host.len, reference->host);

        while (!found.len && node_of_host(graph, reference->host, i++, &node))
            add_matches(graph, reference, node, &found);
    } else if (!found.len && set->run_count && !rset_type_is_shared(set, reference->type)) {
        if (rset_node_count(set) > 1)
            return FAIL(err, "%s: the set has several nodes; name one, as in node:HOST/%s",
                        reference->text, reference->text);
        if (!graph_node(graph, set->runs[0], &node, err))
            return false;
        add_matches(graph, reference, node, &found);
    }
    if (found.len > 1)
        return FAIL(err, "%s names %zu resources; name one", reference->text, found.len);
    if (found.len) {
        *place = found.at[0];
        return true;
    }
    const struct idset *ids;

    if (node.type && !node_ids(graph->store, node.run.node, reference->type, &ids, err))
        return FAIL_IN(err, "%s: ", reference->text);
    return FAIL_AS(err, ERROR_NO, "%s is not in the set", reference->text);
}

bool graph_resolve(struct graph *graph, const struct reference *reference, struct place *place,
                   struct error *err)
{
    if (graph_find(graph, reference, place, err))
        return true;
    if (err->kind == ERROR_NO)
        err->kind = ERROR_UNKNOWN;
    return false;
}

void graph_add_parents(const struct graph *graph, const struct place *place, struct places *list)
{
    const struct rset *set = graph->set;

    if (!place->shared && place->index) {
        uint32_t parent =
            place->index == NO_ID ? 0 : place->view.shape->resources[place->index].parent;

        PUSH(*list, place_at(*place, parent));
        return;
    }
    const struct attrs *within =
        place->shared ? place->shared->within : place->run.node.profile->within;

    for (size_t i = 0; i < attrs_count(within); i++)
        PUSH(*list,
             place_of_shared(shared_find(set->shared, set->shared_count, within->at[i].key)));
}

void put_place(struct buffer *out, const struct place *place, bool qualified)
{
    if (place->shared) {
        put_text(out, atom_text(place->shared->key));
        return;
    }
    if (place->run.family && (qualified || !place->index)) {
        put_string(out, "node:");
        put_host(out, place->run.family, place->run.first);
        if (!place->index)
            return;
        put_char(out, '/');
    }
    put_format(out, "%s:%u", place->type, place->id);
}
