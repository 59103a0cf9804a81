/* From a set to a document of version 1. Addresses are counted, so the bytes never vary. */
#include "base/limits.h"
#include "formats/sys_sage/writer.h"

#include <inttypes.h>
#include <stdlib.h>

uint64_t *sage_end_addr(const struct writer *w, const struct end *end)
{
    const size_t place = map_find(&w->ends, BYTES_OF(*end));

    return place == MAP_ABSENT ? NULL : &w->end_addrs[place];
}

const char *sage_number_text(struct store *store, uint64_t number)
{
    return attr_text(store, as_unsigned(store, number));
}

/* The value that put_sage_fields gives the field that tells types apart. */
static const char *code_of(struct store *store, const struct sage_class *class,
                           const struct attrs *attrs)
{
    const char *value = attrs_get(attrs, class->fields->key);

    if (value && (value[0] == '"') == (class->fields->kind == SAGE_STRING))
        return attr_text(store, value);
    return class->code;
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

uint64_t sage_open_component(struct writer *w, struct element *e)
{
    struct store *store = w->store;
    const struct sage_class *class = e->class = sage_component_class(e->type);
    const struct sage_class *read =
        sage_component_named(class->element, code_of(store, class, e->attrs));
    uint64_t addr = ++w->last_addr, *named = sage_end_addr(w, &e->end);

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

    put_sage_body(w->out);
    e->body = writing_position(w->writing, w->out);
    if (!string_is(sage_type(store, read, e->in_gpu, e->has_children), e->type))
        put_sage_hint(w->out, "type", e->type, e->depth + 1);
    put_sage_attributes(store, w->out, class, attrs_merge(store, rest, e->hidden), e->depth + 1);
    return addr;
}

void sage_close_component(struct writer *w, const struct element *e)
{
    const bool is_empty = e->body == writing_position(w->writing, w->out);

    put_sage_end(w->out, e->class->element, is_empty ? w->out->len : SIZE_MAX, e->depth);
}

/* Reading names parallel edges #2, #3 and so on by itself. */
static bool is_generated(const char *name)
{
    uint64_t number;

    return name && name[0] == '#' && text_to_u64(text_of(name + 1), &number) && number > 1;
}

/* An edge shows while all of its ends do. placed has their addresses, or is NULL for one of the
 * set's own edges. */
static void put_relation(struct writer *w, const struct edge *edge, const uint64_t *placed)
{
    const struct sage_class *class = sage_relation_class(edge->type, edge->end_count);
    const struct attrs *attrs = edge->attrs;
    struct buffer *out = w->out;
    SCOPED struct buffer addrs = {0};
    uint64_t count = edge->end_count, fewer;

    if (attr_unsigned(attrs_get(attrs, SAGE_ENDS), &fewer) && fewer < 2 && count == 2 &&
        !end_compare(&edge->ends[0], &edge->ends[1])) {
        count = fewer;
        attrs = attrs_with(w->store, attrs, SAGE_ENDS, NULL);
    }
    for (uint32_t i = 0; i < edge->end_count; i++) {
        const uint64_t *addr = placed ? &placed[i] : sage_end_addr(w, &edge->ends[i]);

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

void put_sage_other_parents(struct writer *w, const struct attrs *within, unsigned depth)
{
    const struct shared *parent = parent_of(w->set, within);

    for (size_t i = 0; parent && i < attrs_count(within); i++)
        if (within->at[i].key != parent->key)
            put_sage_hint(w->out, "in", within->at[i].key, depth);
}

static bool put_members(struct writer *w, size_t parent, unsigned depth, bool in_gpu,
                        struct error *err);

static bool put_shared(struct writer *w, size_t index, unsigned depth, bool in_gpu,
                       struct error *err)
{
    const struct shared *shared = &w->set->shared[index];
    bool pool = shared_is_pool(shared);
    bool by_id = shared->id != NO_ID && shared->name == sage_number_text(w->store, shared->id);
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
    sage_open_component(w, &e);
    if (e.name && (e.name != shared->name || string_is(e.name, sage_usual_name(e.class, e.type))))
        put_sage_hint(w->out, "name", shared->name, depth);
    put_sage_hint(w->out, "unheld", pool && !shared->held ? "1" : NULL, depth);
    put_sage_other_parents(w, shared->within, depth);
    if (!put_members(w, index, depth, in_gpu || string_is(e.type, "gpu"), err))
        return false;
    sage_close_component(w, &e);
    return true;
}

static bool put_members(struct writer *w, size_t parent, unsigned depth, bool in_gpu,
                        struct error *err)
{
    size_t shared_count = w->set->shared_count;

    for (size_t i = w->first_member[parent];
         i < w->members.len && w->members.at[i].parent == parent; i++) {
        size_t index = w->members.at[i].index;

        if (index < shared_count && !put_shared(w, index, depth, in_gpu, err))
            return false;
        if (index >= shared_count &&
            !put_sage_run(w, &w->set->runs[index - shared_count], depth, err))
            return false;
    }
    return true;
}

ORDER_BY_2(compare_members, struct member, parent, index)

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

    EDGES_EACH (edge, edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            map_add(&w->ends, BYTES_OF(*end));
    w->end_addrs = memory_array(w->ends.len, sizeof *w->end_addrs);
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
    sage_open_component(w, &e);
    put_sage_hint(w->out, "job", heading->job, 3);
    put_time(w, "starttime", heading->starttime);
    put_time(w, "expiration", heading->expiration);
    if (!put_members(w, top, 3, false, err))
        return false;
    sage_close_component(w, &e);
    return true;
}

static bool put_relations(struct writer *w, struct error *err)
{
    const uint64_t *placed = w->joined_addrs.at;

    for (size_t i = 0; i < w->joined_shapes.len; i++) {
        EDGES_EACH (edge, w->joined_shapes.at[i]->edges) {
            put_relation(w, edge, placed);
            placed += edge->end_count;
        }
        if (!writing_drain(w->writing, w->out, err))
            return false;
    }
    EDGES_EACH (edge, w->set->edges) {
        put_relation(w, edge, NULL);
        if (!writing_drain(w->writing, w->out, err))
            return false;
    }
    return true;
}

bool sage_write(const struct writing *writing, const struct rset *set, struct buffer *out,
                struct error *err)
{
    struct writer w = {writing->store, set, out, .writing = writing};

    list_members(&w);
    list_ends(&w);
    put_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sys-sage>\n  <Components>\n");
    bool ok = put_components(&w, err);

    put_string(out, "  </Components>\n  <Relations>\n");
    ok = ok && put_relations(&w, err);
    put_string(out, "  </Relations>\n</sys-sage>\n");
    map_free(&w.ends);
    free(w.end_addrs);
    free(w.first_member);
    free(w.members.at);
    free(w.joined_shapes.at);
    free(w.joined_addrs.at);
    return ok;
}
