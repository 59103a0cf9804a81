/* From a set to a document of version 1. Addresses are counted, so the bytes never vary. */
#include "base/limits.h"
#include "formats/sys_sage/sys_sage.h"
#include "model/view.h"

#include <inttypes.h>
#include <stdlib.h>

/* A shared resource or a run, and the shared resource that it is written in. */
struct member {
    size_t parent; /* shared_count for none */
    size_t index;  /* runs follow the shared resources */
};

struct writer {
    struct store *store;
    const struct rset *set;
    struct buffer *out, relations;
    struct store *ends;  /* from an end of one of the set's edges to its place in end_addrs */
    uint64_t *end_addrs; /* 0 until it is written */
    uint64_t last_addr;
    VECTOR(struct member) members; /* by parent */
    size_t *first_member;          /* for each parent */
    const struct writing *writing;
    size_t start; /* of this set in out */
};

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

struct element {
    const struct sage_class *class;
    const char *type, *name;
    const struct attrs *attrs;
    const struct attrs *hidden; /* written as Attribute elements, though a field has their key */
    int64_t id;
    struct end end;
    bool in_gpu, has_children;
    unsigned depth;
    size_t body;
};

static const char end_places;

static uint64_t *end_addr(const struct writer *w, const struct end *end)
{
    const uint64_t *place = store_recall(w->ends, &end_places, end, sizeof *end);

    return place ? w->end_addrs + (place - w->end_addrs) : NULL;
}

static const char *number_text(struct store *store, uint64_t number)
{
    return attr_text(store, as_unsigned(store, number));
}

/* The value that put_sage_fields gives the field that tells types apart. */
static const char *code_of(struct store *store, const struct sage_class *class,
                           const struct attrs *attrs)
{
    const char *value = attrs_get(attrs, class->fields->key);

    return value && (value[0] == '"') == (class->fields->kind == SAGE_STRING)
               ? attr_text(store, value)
               : class->code;
}

/* Moves the attributes that stand for sys-sage's own name and id to the element. */
static void take_name_and_id(struct store *store, struct element *e)
{
    const char *name = attrs_get(e->attrs, "name"),
               *id = attr_text(store, attrs_get(e->attrs, SAGE_ID));
    uint64_t number;

    if (name && name[0] == '"' && !strstr(name, "\\u")) {
        e->name = attr_text(store, name);
        e->attrs = attrs_with(store, e->attrs, "name", NULL);
    }
    if (id && text_to_u64(text_of(id + (id[0] == '-')), &number) && number <= LIMIT_SIZE) {
        e->id = id[0] == '-' ? -(int64_t)number : (int64_t)number;
        e->attrs = attrs_with(store, e->attrs, SAGE_ID, NULL);
    }
}

/* Writes the start tag and the attributes, and returns the address. */
static uint64_t open_component(struct writer *w, struct element *e)
{
    struct store *store = w->store;
    const struct sage_class *class = e->class = sage_component_class(e->type);
    const struct sage_class *read =
        sage_component_named(class->element, code_of(store, class, e->attrs));
    uint64_t addr = ++w->last_addr, *named = end_addr(w, &e->end);

    if (named && !*named)
        *named = addr;
    if (string_is(class->type, "memory") && string_is(attrs_get(e->attrs, "unit"), "\"B\""))
        e->attrs = attrs_with(store, e->attrs, "unit", NULL);
    take_name_and_id(store, e);
    put_sage_start(w->out, class->element, e->depth);
    put_format(w->out, " id=\"%" PRId64 "\"", e->id);
    put_xml_attribute(w->out, "name", text_of(e->name ? e->name : sage_usual_name(class, e->type)));
    put_format(w->out, " addr=\"0x%" PRIx64 "\"", addr);
    const struct attrs *rest = put_sage_fields(store, w->out, class, e->attrs);

    e->body = put_sage_body(w->out);
    if (!string_is(sage_type(store, read, e->in_gpu, e->has_children), e->type))
        put_sage_hint(w->out, "type", e->type, e->depth + 1);
    put_sage_attributes(store, w->out, class, attrs_merge(store, rest, e->hidden), e->depth + 1);
    return addr;
}

static void close_component(struct writer *w, const struct element *e)
{
    put_sage_end(w->out, e->class->element, e->body, e->depth);
}

/* Reading names parallel edges #2, #3 and so on by itself. */
static bool is_generated(const char *name)
{
    uint64_t number;

    return name && name[0] == '#' && text_to_u64(text_of(name + 1), &number) && number > 1;
}

/* m is the node whose shape has the edge, or NULL. An edge shows while all of its ends do. */
static void put_relation(struct writer *w, const struct edge *edge, const struct machine *m)
{
    const struct sage_class *class = sage_relation_class(edge->type, edge->end_count);
    const struct attrs *attrs = edge->attrs;
    struct buffer *out = &w->relations;
    SCOPED struct buffer addrs = {0};
    uint64_t count = edge->end_count, fewer;

    if (attr_unsigned(attrs_get(attrs, SAGE_ENDS), &fewer) && fewer < 2 && count == 2 &&
        !end_compare(&edge->ends[0], &edge->ends[1])) {
        count = fewer;
        attrs = attrs_with(w->store, attrs, SAGE_ENDS, NULL);
    }
    for (uint32_t i = 0; i < edge->end_count; i++) {
        const struct end *end = &edge->ends[i];
        const uint64_t *addr =
            m ? &m->addrs[shape_find(m->view.shape, end->type, end->id)] : end_addr(w, end);

        if (!addr || !*addr)
            return;
        if (i < count)
            put_format(&addrs, "%s0x%" PRIx64, i ? " " : "", *addr);
    }
    const struct sage_class *read =
        sage_relation_named(class->element, code_of(w->store, class, attrs));

    put_sage_start(out, class->element, 2);
    put_xml_attribute(out, "components", buffer_text(&addrs));
    put_format(out, " ordered=\"%d\"", edge->directed != 0);
    attrs = put_sage_fields(w->store, out, class, attrs);
    size_t body = put_sage_body(out);

    put_sage_hint(out, "type", string_is(read->type, edge->type) ? NULL : edge->type, 3);
    put_sage_hint(out, "name", is_generated(edge->name) ? NULL : edge->name, 3);
    put_sage_attributes(w->store, out, class, attrs, 3);
    put_sage_end(out, class->element, body, 2);
}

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
    return pools == 1 && pool == index + 1 && resources[pool].end == pool + 1 &&
                   string_is(end.type, "memory") && attrs_count(attrs) == 2 &&
                   string_is(attrs_get(attrs, "unit"), "\"B\"") && resources[pool].os == NO_ID &&
                   !m->joined[pool] && !end_addr(w, &end)
               ? pool
               : 0;
}

static void number_pool(struct writer *w, struct machine *m, uint32_t pool, unsigned depth)
{
    uint32_t id = m->view.shape->resources[pool].id;

    if (id != numbering_of(m, pool)->next)
        put_sage_hint(w->out, "pool", number_text(w->store, id), depth);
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
    m->addrs[index] = open_component(w, &e);
    if (resource->id != numbering->next && (numbering->has_os || e.id != resource->id))
        put_sage_hint(w->out, "id", number_text(w->store, resource->id), depth + 1);
    numbering->next = resource->id + 1;
    numbering->written = true;
    if (folded)
        number_pool(w, m, folded, depth + 1);
    for (uint32_t i = index + 1; i < resource->end; i = shape->resources[i].end)
        if (i != folded && view_has(&m->view, i))
            put_resource(w, m, i, depth + 1, in_gpu || string_is(e.type, "gpu"));
    close_component(w, &e);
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

/* A tree has room for one parent: the lowest. NULL if there is none. */
static const struct shared *parent_of(const struct rset *set, const struct attrs *within)
{
    const struct shared *parent = NULL;

    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *above = shared_find(set->shared, set->shared_count, within->at[i].key);

        if (!parent || attrs_get(above->within, parent->key) ||
            (!attrs_get(parent->within, above->key) && type_compare(above->type, parent->type) > 0))
            parent = above;
    }
    return parent;
}

static void put_other_parents(struct writer *w, const struct attrs *within, unsigned depth)
{
    const struct shared *parent = parent_of(w->set, within);

    for (size_t i = 0; parent && i < attrs_count(within); i++)
        if (within->at[i].key != parent->key)
            put_sage_hint(w->out, "in", within->at[i].key, depth);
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
    m->addrs[0] = open_component(w, &e);
    if (e.name != m->host || string_is(m->host, "Node"))
        put_sage_hint(w->out, "host", m->host, depth);
    if (run->rank != NO_RANK)
        put_sage_hint(w->out, "rank", number_text(w->store, run->rank), depth);
    put_sage_hint(w->out, "multirank", run->multirank ? "1" : NULL, depth);
    put_other_parents(w, run->node.profile->within, depth);
    for (uint32_t i = 0; i < shape->type_count; i++)
        m->types[i].next = 0;
    for (uint32_t i = 1; i < shape->count; i = shape->resources[i].end)
        if (view_has(&m->view, i))
            put_resource(w, m, i, depth, false);
    put_description(w, m, depth);
    close_component(w, &e);
    for (size_t i = 0; i < edges_count(shape->edges); i++)
        put_relation(w, shape->edges->at[i], m);
}

static bool put_run(struct writer *w, const struct run *run, unsigned depth, struct error *err)
{
    struct view view;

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
    for (size_t i = 0; i < edges_count(shape->edges); i++) {
        const struct edge *edge = shape->edges->at[i];

        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            joined[shape_find(shape, end->type, end->id)] = true;
    }
    bool fits = true;

    for (uint32_t i = 0; fits && i < run->count; i++) {
        struct run one = run_slice(*run, i, 1);

        put_node(w, &m, &one, depth);
        fits = writing_fits(w->writing, w->out->len - w->start + w->relations.len, err);
    }
    view_close(&view);
    return fits;
}

static bool put_members(struct writer *w, size_t parent, unsigned depth, bool in_gpu,
                        struct error *err);

static bool put_shared(struct writer *w, size_t index, unsigned depth, bool in_gpu,
                       struct error *err)
{
    const struct shared *shared = &w->set->shared[index];
    bool pool = shared_is_pool(shared);
    bool by_id = shared->id != NO_ID && shared->name == number_text(w->store, shared->id);
    struct element e = {.type = shared->type,
                        .name = by_id ? NULL : shared->name,
                        .attrs = shared->attrs,
                        .id = shared->id == NO_ID ? -1 : (int64_t)shared->id,
                        .end = {.type = shared->type, .name = shared->name},
                        .in_gpu = in_gpu,
                        .depth = depth++};

    if (pool && shared->held)
        e.attrs =
            attrs_with(w->store, e.attrs, "size", as_unsigned(w->store, shared_amount(shared)));
    open_component(w, &e);
    if (e.name && (e.name != shared->name || string_is(e.name, sage_usual_name(e.class, e.type))))
        put_sage_hint(w->out, "name", shared->name, depth);
    put_sage_hint(w->out, "unheld", pool && !shared->held ? "1" : NULL, depth);
    put_other_parents(w, shared->within, depth);
    if (!put_members(w, index, depth, in_gpu || string_is(e.type, "gpu"), err))
        return false;
    close_component(w, &e);
    return true;
}

static bool put_members(struct writer *w, size_t parent, unsigned depth, bool in_gpu,
                        struct error *err)
{
    size_t shared_count = w->set->shared_count;

    for (size_t i = w->first_member[parent];
         i < w->members.len && w->members.at[i].parent == parent; i++) {
        size_t index = w->members.at[i].index;

        if (!(index < shared_count ? put_shared(w, index, depth, in_gpu, err)
                                   : put_run(w, &w->set->runs[index - shared_count], depth, err)))
            return false;
    }
    return true;
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return a->parent != b->parent ? ORDER(a->parent, b->parent) : ORDER(a->index, b->index);
}

static void list_members(struct writer *w)
{
    const struct rset *set = w->set;
    size_t none = set->shared_count;

    for (size_t i = 0; i < none + set->run_count; i++) {
        const struct shared *parent = parent_of(
            set, i < none ? set->shared[i].within : set->runs[i - none].node.profile->within);

        PUSH(w->members, (struct member){parent ? (size_t)(parent - set->shared) : none, i});
    }
    SORT(w->members, compare_members);
    w->first_member = memory_array(none + 1, sizeof *w->first_member);
    for (size_t i = w->members.len; i-- > 0;)
        w->first_member[w->members.at[i].parent] = i;
}

static void list_ends(struct writer *w)
{
    const struct edges *edges = w->set->edges;
    size_t count = 0;

    for (size_t i = 0; i < edges_count(edges); i++)
        count += edges->at[i]->end_count;
    w->end_addrs = memory_array(count, sizeof *w->end_addrs);
    for (size_t i = 0; i < edges_count(edges); i++) {
        const struct edge *edge = edges->at[i];

        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            if (!end_addr(w, end))
                store_remember(w->ends, &end_places, end, sizeof *end, &w->end_addrs[--count]);
    }
}

static void put_time(struct writer *w, const char *name, double time)
{
    put_sage_hint(w->out, name, time > 0 ? as_real(w->store, time) : NULL, 3);
}

/* The set is the Topology around everything, unless it has one and says nothing of itself. */
static bool put_components(struct writer *w, struct error *err)
{
    const struct heading *heading = &w->set->heading;
    size_t top = w->set->shared_count, first = w->first_member[top];
    struct element e = {.type = "topology", .hidden = heading->attrs, .depth = 2};

    if (w->members.at && first + 1 == w->members.len && w->members.at[first].index < top &&
        string_is(w->set->shared[w->members.at[first].index].type, "topology") && !heading->job &&
        !heading->attrs && heading->starttime <= 0 && heading->expiration <= 0)
        return put_members(w, top, 2, false, err);
    open_component(w, &e);
    put_sage_hint(w->out, "job", heading->job, 3);
    put_time(w, "starttime", heading->starttime);
    put_time(w, "expiration", heading->expiration);
    if (!put_members(w, top, 3, false, err))
        return false;
    close_component(w, &e);
    return true;
}

bool sage_write(const struct writing *writing, const struct rset *set, struct buffer *out,
                struct error *err)
{
    struct writer w = {writing->store,   set, out, .ends = store_create(), .writing = writing,
                       .start = out->len};

    list_members(&w);
    list_ends(&w);
    put_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sys-sage>\n  <Components>\n");
    bool ok = put_components(&w, err);

    for (size_t i = 0; i < edges_count(set->edges); i++)
        put_relation(&w, set->edges->at[i], NULL);
    put_string(out, "  </Components>\n  <Relations>\n");
    put_text(out, buffer_text(&w.relations));
    put_string(out, "  </Relations>\n</sys-sage>\n");
    store_destroy(w.ends);
    free(w.end_addrs);
    free(w.first_member);
    free(w.members.at);
    free(w.relations.at);
    return ok;
}
