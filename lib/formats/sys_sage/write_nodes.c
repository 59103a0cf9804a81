/* The components of a node, and the relations among them. */
#include "base/limits.h"
#include "formats/sys_sage/writer.h"
#include "sets/model/view.h"

#include <inttypes.h>

/* What is known of a type while one node is written. */
struct numbering {
    uint32_t next; /* the id that a reader would give the next one */
    bool has_os, written;
};

struct machine {
    const char *host; /* NULL if it has only a rank */
    struct view view;
    uint64_t *addrs; /* for each resource; 0 unless it is written */
    bool *joined;    /* an edge of the shape ends there */
    struct numbering *types;
};

static struct numbering *numbering_of(const struct machine *m, uint32_t index)
{
    const struct shape *shape = m->view.shape;

    return &m->types[shape_type(shape, shape->resources[index].type) - shape->types];
}

static struct end end_of(const struct machine *m, uint32_t index)
{
    const struct resource *resource = &m->view.shape->resources[index];

    return (struct end){m->host, resource->type, NULL, resource->id};
}

/* A pool's size is what is held of it. */
static const struct attrs *held_attrs(struct store *store, const struct machine *m, uint32_t index)
{
    const struct resource *resource = &m->view.shape->resources[index];
    const struct attrs *attrs = resource_attrs(store, m->view.node.profile, m->view.shape, index);
    const struct idset *part = holds_part(m->view.node.holds, resource->type, resource->id);

    return part ? attrs_with(store, attrs, "size", as_unsigned(store, idset_count(part))) : attrs;
}

/* Gives a domain the size of its pools. Returns the pool which that size says all about, or 0. */
static uint32_t size_domain(struct writer *w, const struct machine *m, uint32_t index,
                            struct element *e)
{
    const struct resource *resources = m->view.shape->resources;
    const char *own = attrs_get(e->attrs, "size");
    uint64_t size, sum = 0;
    uint32_t pools = 0, pool = 0;

    for (uint32_t i = index + 1; i < resources[index].end; i = resources[i].end) {
        if (!view_has(&m->view, i) ||
            !string_is(sage_component_class(resources[i].type)->element, "Memory"))
            continue;
        pools++;
        pool = i;
        sum += attr_unsigned(attrs_get(held_attrs(w->store, m, i), "size"), &size) ? size : 0;
    }
    if (own && !pools && !string_is(own, "0")) {
        e->hidden = attrs_with(w->store, NULL, "size", own);
        e->attrs = attrs_with(w->store, e->attrs, "size", NULL);
    }
    if (own || !sum)
        return 0;
    const struct attrs *attrs = held_attrs(w->store, m, pool);
    struct end end = end_of(m, pool);

    e->attrs = attrs_with(w->store, e->attrs, "size", as_unsigned(w->store, sum));
    if (pools != 1 || pool != index + 1 || resources[pool].end != pool + 1)
        return 0;
    const bool is_plain = string_is(end.type, "memory") && attrs_count(attrs) == 2 &&
                          string_is(attrs_get(attrs, "unit"), "\"B\"") &&
                          resources[pool].os == NO_ID;

    return is_plain && !m->joined[pool] && !sage_end_addr(w, &end) ? pool : 0;
}

static void number_pool(struct writer *w, struct machine *m, uint32_t pool, unsigned depth)
{
    uint32_t id = m->view.shape->resources[pool].id;

    if (id != numbering_of(m, pool)->next)
        put_sage_hint(w->out, "pool", sage_number_text(w->store, id), depth);
    numbering_of(m, pool)->next = id + 1;
}

static void put_resource(struct writer *w, struct machine *m, uint32_t index, unsigned depth,
                         bool in_gpu)
{
    const struct shape *shape = m->view.shape;
    const struct resource *resource = &shape->resources[index];
    struct numbering *numbering = numbering_of(m, index);
    uint32_t os = resource_os(w->store, m->view.node.profile, shape, index);
    struct element e = {.type = resource->type,
                        .attrs = held_attrs(w->store, m, index),
                        .id = os == NO_ID ? -1 : (int64_t)os,
                        .end = end_of(m, index),
                        .in_gpu = in_gpu,
                        .depth = depth};
    uint32_t folded = sage_is_domain(e.type) ? size_domain(w, m, index, &e) : 0;

    for (uint32_t i = index + 1; i < resource->end; i = shape->resources[i].end)
        e.has_children = e.has_children || (i != folded && view_has(&m->view, i));
    if (!numbering->has_os)
        e.id = resource->id;
    m->addrs[index] = sage_open_component(w, &e);
    if (resource->id != numbering->next && (numbering->has_os || e.id != resource->id))
        put_sage_hint(w->out, "id", sage_number_text(w->store, resource->id), depth + 1);
    numbering->next = resource->id + 1;
    numbering->written = true;
    if (folded)
        number_pool(w, m, folded, depth + 1);
    for (uint32_t i = index + 1; i < resource->end; i = shape->resources[i].end)
        if (i != folded && view_has(&m->view, i))
            put_resource(w, m, i, depth + 1, in_gpu || string_is(e.type, "gpu"));
    sage_close_component(w, &e);
}

static void put_words(struct writer *w, const char *hint, struct buffer *words, unsigned depth)
{
    if (words->len)
        put_sage_hint(w->out, hint, buffer_string(words) + 1, depth);
    words->len = 0;
}

/* How the node is described. */
static void put_description(struct writer *w, const struct machine *m, unsigned depth)
{
    const struct shape *shape = m->view.node.profile->shape;
    const struct holds *holds = m->view.node.holds;
    SCOPED struct buffer words = {0};

    if (!shape && !node_is_bare(m->view.node))
        put_sage_hint(w->out, "detail", "coarse", depth);
    else if (shape && (holds != shape->all || shape->notes.detail == DETAIL_PART))
        put_sage_hint(w->out, "detail", "part", depth);
    else if (shape && shape->notes.detail == DETAIL_RECORD)
        put_sage_hint(w->out, "detail", "record", depth);
    for (uint32_t i = 0; i < m->view.shape->type_count; i++)
        if (m->types[i].written && !m->types[i].has_os)
            put_format(&words, " %s", m->view.shape->types[i].name);
    put_words(w, "logical", &words, depth);
    for (size_t i = 0; shape && i < attrs_count(shape->notes.unseen); i++)
        put_format(&words, " %s", shape->notes.unseen->at[i].key);
    put_words(w, "unseen", &words, depth);
    for (size_t i = 0; i < holds_count(holds); i++)
        if (holds->at[i].kind == HOLD_COUNT)
            put_format(&words, " %s=%" PRIu64, holds->at[i].type, holds->at[i].count);
    put_words(w, "counts", &words, depth);
}

static void put_node(struct writer *w, struct machine *m, const struct run *run, unsigned depth)
{
    const struct shape *shape = m->view.shape;
    uint64_t number = run->family ? run->first : run->rank;
    SCOPED struct buffer host = {0};

    put_run_name(&host, run);
    m->host = run->family ? atom(w->store, buffer_text(&host)) : NULL;
    struct element e = {.type = shape->resources->type,
                        .name = m->host,
                        .attrs = resource_attrs(w->store, run->node.profile, shape, 0),
                        .id = number <= LIMIT_ID ? (int64_t)number : 0,
                        .end = end_of(m, 0),
                        .depth = depth++};

    if (!m->host) {
        e.hidden = attrs_with(w->store, NULL, "name", attrs_get(e.attrs, "name"));
        e.attrs = attrs_with(w->store, e.attrs, "name", NULL);
    }
    m->addrs[0] = sage_open_component(w, &e);
    if (e.name != m->host || string_is(m->host, "Node"))
        put_sage_hint(w->out, "host", m->host, depth);
    if (run->rank != NO_RANK)
        put_sage_hint(w->out, "rank", sage_number_text(w->store, run->rank), depth);
    put_sage_hint(w->out, "multirank", run->multirank ? "1" : NULL, depth);
    put_sage_other_parents(w, run->node.profile->within, depth);
    for (uint32_t i = 0; i < shape->type_count; i++)
        m->types[i].next = 0;
    for (uint32_t i = 1; i < shape->count; i = shape->resources[i].end)
        if (view_has(&m->view, i))
            put_resource(w, m, i, depth, false);
    put_description(w, m, depth);
    sage_close_component(w, &e);
    if (shape->edges)
        PUSH(w->joined_shapes, shape);
    EDGES_EACH (edge, shape->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            PUSH(w->joined_addrs, m->addrs[shape_find(shape, end->type, end->id)]);
}

bool put_sage_run(struct writer *w, const struct run *run, unsigned depth, struct error *err)
{
    SCOPED_VIEW struct view view = {0};

    if (!view_open(w->store, run->node, &view, err))
        return run_blame(run, err);
    const struct shape *shape = view.shape;
    SCOPED uint64_t *addrs = memory_array(shape->count, sizeof *addrs);
    SCOPED bool *joined = memory_array(shape->count, sizeof *joined);
    SCOPED struct numbering *types = memory_array(shape->type_count, sizeof *types);
    struct machine m = {NULL, view, addrs, joined, types};

    for (uint32_t i = 1; i < shape->count; i++)
        if (resource_os(w->store, run->node.profile, shape, i) != NO_ID)
            numbering_of(&m, i)->has_os = true;
    EDGES_EACH (edge, shape->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            joined[shape_find(shape, end->type, end->id)] = true;
    for (uint32_t i = 0; i < run->count; i++) {
        struct run one = run_slice(*run, i, 1);

        put_node(w, &m, &one, depth);
        if (!writing_drain(w->writing, w->out, err))
            return false;
    }
    return true;
}
