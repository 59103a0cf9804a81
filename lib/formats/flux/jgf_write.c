/* Writes a graph in Fluxion's current shape, which leaves defaults out. */
#include "base/limits.h"
#include "base/units.h"
#include "formats/flux/jgf_plan.h"

/* An item's part in a subsystem other than containment. */
struct membership {
    const char *subsystem;
    uint32_t item;
    uint32_t parent; /* the source of an edge to it, or NO_ID */
};

struct writer {
    struct store *store;
    struct buffer *out;
    struct plan plan;
    VECTOR(struct membership) memberships; /* by item, subsystem and parent */
    struct buffer scratch;
};

static int compare_memberships(const void *left, const void *right)
{
    const struct membership *a = left, *b = right;

    if (a->item != b->item)
        return ORDER(a->item, b->item);
    if (a->subsystem != b->subsystem)
        return strcmp(a->subsystem, b->subsystem);
    return ORDER(a->parent, b->parent);
}

static void list_memberships(struct writer *w)
{
    VECTOR_EACH (const struct tie, tie, w->plan.ties) {
        PUSH(w->memberships, (struct membership){tie->kind.type, tie->source, NO_ID});
        PUSH(w->memberships, (struct membership){tie->kind.type, tie->target, tie->source});
    }
    SORT(w->memberships, compare_memberships);
}

/* The item must be in the subsystem. NULL stands for containment. */
static uint32_t parent_in(const struct writer *w, const char *subsystem, uint32_t item)
{
    struct membership least = {subsystem, item, 0};
    size_t low = 0, high = w->memberships.len;

    if (!subsystem || !high)
        return w->plan.vertices.at[item].parent;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (compare_memberships(&w->memberships.at[middle], &least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return w->memberships.at[low].parent;
}

/* A name in a path has no slash, so a qualified one is cut to its last part. */
static const char *short_name(const char *name)
{
    const char *slash = strrchr(name, '/');

    return slash && slash[1] ? slash + 1 : name;
}

static void put_name(struct buffer *out, const struct jgf_item *item)
{
    put_string(out, item->name ? short_name(item->name) : item->type);
    if (!item->name)
        put_u64(out, item->id);
}

/* Other subsystems need not be trees, so a path starts where it would repeat itself. */
static void put_path(struct writer *w, const char *subsystem, uint32_t index)
{
    uint32_t steps[2 * LIMIT_TREE_DEPTH + 3];
    size_t count = 0;

    for (bool fresh = true; index != NO_ID && fresh && count < COUNT_OF(steps);) {
        steps[count++] = index;
        index = parent_in(w, subsystem, index);
        for (size_t i = 0; i < count; i++)
            fresh = fresh && steps[i] != index;
    }
    w->scratch.len = 0;
    while (count) {
        put_char(&w->scratch, '/');
        put_name(&w->scratch, plan_item(&w->plan, steps[--count]));
    }
    put_key(w->out, subsystem ? subsystem : "containment");
    put_quoted(w->out, buffer_text(&w->scratch));
}

/* *next is the first membership that is not yet written. */
static void put_paths(struct writer *w, uint32_t index, size_t *next)
{
    const char *last = NULL;

    put_string(w->out, ",\"paths\":{");
    if (!plan_is_outside(&w->plan, index))
        put_path(w, NULL, index);
    for (; *next < w->memberships.len && w->memberships.at[*next].item == index; ++*next) {
        if (w->memberships.at[*next].subsystem != last)
            put_path(w, w->memberships.at[*next].subsystem, index);
        last = w->memberships.at[*next].subsystem;
    }
    put_char(w->out, '}');
}

static void put_number(struct buffer *out, const char *key, uint64_t number)
{
    put_key(out, key);
    put_u64(out, number);
}

/* Fluxion schedules a pool by its unit, so memory gets the largest one that loses nothing. */
static void put_pool(struct writer *w, const struct jgf_item *item)
{
    const char *unit = attrs_unit(w->store, item->attrs);
    bool memory = text_among(atom_text(item->type), "memory gpu.memory");
    uint64_t size = item->size;

    if (!unit)
        return;
    /* Without a unit, Fluxion would read gigabytes. */
    if (memory && !*unit)
        unit = "B";
    if (memory && string_is(unit, "B"))
        unit = atom(w->store, take_exact_unit(&size, "GiB GB MiB MB KiB"));
    if (*unit)
        put_member(w->out, "unit", unit);
    put_number(w->out, "size", size);
}

static bool is_down(const struct attr *attr)
{
    return string_is(attr->key, "status") && string_is(attr->value, "\"down\"");
}

/* NULL for an attribute that the vertex says in another way. */
static const char *property_name(const struct jgf_item *item, const struct attr *attr)
{
    struct text key = atom_text(attr->key);

    if (is_down(attr) || text_is(key, "name") ||
        (attrs_get(item->attrs, "unit") && text_among(key, JGF_OWN_KEYS)))
        return NULL;
    if (text_starts(key, JGF_PROPERTY_PREFIX)) {
        struct text rest = text_from(key, strlen(JGF_PROPERTY_PREFIX));

        if (text_among(rest, JGF_OWN_KEYS) && !attrs_get(item->attrs, rest.at))
            return rest.at;
    }
    return attr->key;
}

/* Fluxion matches a property by its name alone, so one that is false must be absent. */
static void put_properties(struct writer *w, const struct jgf_item *item)
{
    bool any = false, down = false;

    LIST_EACH (struct attr, attr, item->attrs) {
        const char *name = property_name(item, attr);

        down = down || is_down(attr);
        if (!name || text_among(atom_text(attr->value), "false null"))
            continue;
        put_string(w->out, any ? "" : ",\"properties\":{");
        put_member(w->out, name,
                   string_is(attr->value, "true") ? "" : attr_text(w->store, attr->value));
        any = true;
    }
    put_string(w->out, any ? "}" : "");
    put_string(w->out, down ? ",\"status\":1" : "");
}

static void put_reference(struct buffer *out, const char *key, uint32_t index)
{
    put_key(out, key);
    put_char(out, '"');
    put_u64(out, index);
    put_char(out, '"');
}

static void put_vertex(struct writer *w, uint32_t index, size_t *next_membership)
{
    const struct jgf_item *item = plan_item(&w->plan, index);
    const uint32_t rank = w->plan.vertices.at[index].rank;
    struct buffer *out = w->out;

    put_comma(out);
    put_char(out, '{');
    put_reference(out, "id", index);
    put_string(out, ",\"metadata\":{");
    put_member(out, "type", item->type);
    w->scratch.len = 0;
    put_name(&w->scratch, item);
    put_member(out, "name", buffer_string(&w->scratch));
    if (item->name && short_name(item->name) != item->name)
        put_member(out, "full_name", item->name);
    if (item->id != NO_ID)
        put_number(out, "id", item->id);
    if (rank != NO_RANK)
        put_number(out, "rank", rank);
    put_string(out, item->whole ? ",\"exclusive\":true" : "");
    put_pool(w, item);
    put_properties(w, item);
    put_paths(w, index, next_membership);
    put_string(out, "}}");
}

static void open_edge(struct buffer *out, uint32_t source, uint32_t target)
{
    put_comma(out);
    put_char(out, '{');
    put_reference(out, "source", source);
    put_reference(out, "target", target);
}

static void put_tie(struct writer *w, const struct tie *tie)
{
    const char *relationship = attrs_get(tie->kind.attrs, "relationship");
    const struct attrs *attrs = tie->kind.attrs;

    open_edge(w->out, tie->source, tie->target);
    put_string(w->out, tie->kind.directed ? "" : ",\"directed\":false");
    if (tie->kind.name)
        put_member(w->out, "label", tie->kind.name);
    put_string(w->out, ",\"metadata\":{");
    put_member(w->out, "subsystem", tie->kind.type);
    if (relationship && relationship[0] == '"') {
        put_key(w->out, "relationship");
        put_string(w->out, relationship);
        attrs = attrs_with(w->store, attrs, "relationship", NULL);
    }
    if (attrs) {
        put_key(w->out, "attrs");
        put_attrs(w->out, attrs);
    }
    put_string(w->out, "}}");
}

static bool put_plan(struct writer *w, const struct writing *writing, struct error *err)
{
    const struct plan *plan = &w->plan;
    size_t next_membership = 0;
    bool shorthand = false;

    list_memberships(w);
    put_string(w->out, "{\"graph\":{\"nodes\":[");
    for (uint32_t i = 0; i < plan->vertices.len; i++) {
        put_vertex(w, i, &next_membership);
        shorthand = shorthand || plan_item(plan, i)->whole;
        if (!writing_drain(writing, w->out, err))
            return false;
    }
    put_string(w->out, "],\"edges\":[");
    for (uint32_t i = 0; i < plan->vertices.len; i++) {
        if (plan->vertices.at[i].parent != NO_ID) {
            open_edge(w->out, plan->vertices.at[i].parent, i);
            put_char(w->out, '}');
        }
        if (!writing_drain(writing, w->out, err))
            return false;
    }
    for (size_t i = 0; i < plan->ties.len; i++) {
        put_tie(w, &plan->ties.at[i]);
        if (!writing_drain(writing, w->out, err))
            return false;
    }
    put_string(w->out, shorthand ? "]},\"writer\":\"fluxion:jgf_shorthand\"}" : "]}}");
    return true;
}

bool jgf_put_graph(const struct writing *writing, const struct rset *set, bool for_r,
                   struct buffer *out, struct error *err)
{
    struct writer w = {.store = writing->store, .out = out};
    const bool ok = plan_make(writing, set, for_r, &w.plan, err) && put_plan(&w, writing, err);

    memory_release(&w.plan.vertices);
    memory_release(&w.plan.items);
    memory_release(&w.plan.ties);
    memory_release(&w.memberships);
    memory_release(&w.scratch);
    return ok;
}
