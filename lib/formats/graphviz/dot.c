/* Vertices are named by number, so that text from input occurs only in labels. */
#include "base/units.h"
#include "formats/format.h"
#include "sets/model/view.h"

struct graph {
    const struct writing *writing;
    struct store *store;
    struct buffer *out;
    const struct rset *set;
    struct map ends;         /* numbers the ends of the set's edges */
    VECTOR(size_t) vertices; /* for each of those */
    struct hostlist joined;  /* the hosts that those edges name, sorted */
    size_t next;             /* the shared resources are the first vertices */
};

#define NO_VERTEX SIZE_MAX

/* Lines of the label are divided by '\n'. */
static void put_label(struct buffer *out, const struct buffer *label)
{
    put_string(out, "label=\"");
    for (size_t i = 0; i < label->len; i++) {
        char c = label->at[i];

        if (is_one_of(c, "\"\\"))
            put_char(out, '\\');
        if (c == '\n' || c == '&')
            put_string(out, c == '&' ? "&amp;" : "\\n");
        else
            put_char(out, c);
        /* Graphviz limits the length of one quoted string. */
        if (i % 1024 == 1023)
            put_string(out, "\" + \"");
    }
    put_char(out, '"');
}

static void add_line(struct buffer *label, const char *text)
{
    if (text) {
        put_char(label, '\n');
        put_visible(label, atom_text(text));
    }
}

static void put_vertex(struct graph *g, size_t vertex, struct buffer *label,
                       const struct attrs *attrs, const uint64_t *held)
{
    add_line(label, attr_text(g->store, attrs_get(attrs, "name")));
    add_line(label, attr_text(g->store, attrs_get(attrs, "model")));
    if (held) {
        SCOPED struct buffer amount = {0};

        put_amount(&amount, *held, attrs_unit(g->store, attrs));
        add_line(label, atom(g->store, buffer_text(&amount)));
    }
    put_format(g->out, "  v%zu [", vertex);
    put_label(g->out, label);
    put_string(g->out, "];\n");
}

static void put_within(struct graph *g, const struct attrs *within, size_t vertex)
{
    for (size_t i = 0; i < attrs_count(within); i++)
        put_format(g->out, "  v%td -> v%zu;\n",
                   shared_find(g->set->shared, g->set->shared_count, within->at[i].key) -
                       g->set->shared,
                   vertex);
}

/* An edge that has other than two ends meets in a vertex of its own. */
static void put_edge(struct graph *g, const struct edge *edge, const size_t *ends)
{
    SCOPED struct buffer label = {0};
    const char *style =
        edge->directed ? "style=dashed, color=blue, dir=forward" : "style=dashed, color=blue";

    for (uint32_t i = 0; i < edge->end_count; i++)
        if (ends[i] == NO_VERTEX)
            return;
    put_visible(&label, atom_text(edge->type));
    add_line(&label, edge->name);
    if (edge->end_count == 2) {
        put_format(g->out, "  v%zu -> v%zu [%s, constraint=false, ", ends[0], ends[1], style);
        put_label(g->out, &label);
        put_string(g->out, "];\n");
        return;
    }
    size_t hub = g->next++;

    put_format(g->out, "  v%zu [shape=diamond, color=blue, ", hub);
    put_label(g->out, &label);
    put_string(g->out, "];\n");
    for (uint32_t i = 0; i < edge->end_count; i++) {
        bool inward = !i || !edge->directed;

        put_format(g->out, "  v%zu -> v%zu [%s];\n", inward ? ends[i] : hub, inward ? hub : ends[i],
                   style);
    }
}

static void list_ends(struct graph *g)
{
    EDGES_EACH (edge, g->set->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            if (map_add(&g->ends, BYTES_OF(*end)))
                PUSH(g->vertices, NO_VERTEX);
}

static void place_end(struct graph *g, struct end end, size_t vertex)
{
    const size_t number = map_find(&g->ends, BYTES_OF(end));

    if (number < g->vertices.len && g->vertices.at[number] == NO_VERTEX)
        g->vertices.at[number] = vertex;
}

/* view is that of the node whose edges these are, and whose root is vertex base; or NULL. */
static void put_links(struct graph *g, const struct edges *edges, const struct view *view,
                      size_t base)
{
    EDGES_EACH (edge, edges) {
        SCOPED size_t *ends = memory_array(edge->end_count, sizeof *ends);

        for (uint32_t e = 0; e < edge->end_count; e++) {
            struct end end = edge->ends[e];
            uint32_t index = view ? shape_find(view->shape, end.type, end.id) : NO_ID;

            if (view)
                ends[e] = index != NO_ID && view_has(view, index) ? base + index : NO_VERTEX;
            else
                ends[e] = g->vertices.at[map_find(&g->ends, BYTES_OF(end))];
        }
        put_edge(g, edge, ends);
    }
}

static bool is_joined(const struct graph *g, const struct run *run)
{
    struct span span = run_span(run);

    return run->family && hostlist_probe(&g->joined, &span);
}

static bool put_nodes(struct graph *g, const struct run *run, const char *names, struct error *err)
{
    SCOPED struct buffer label = {0};
    SCOPED_VIEW struct view view = {0};
    size_t base = g->next;

    if (!view_open(g->store, run->node, &view, err))
        return run_blame(run, err);
    const bool joined = is_joined(g, run);

    g->next += view.shape->count;
    for (uint32_t i = 0; i < view.shape->count; i++) {
        const struct resource *resource = &view.shape->resources[i];

        if (!view_has(&view, i))
            continue;
        bool pool = resource->flags == (RESOURCE_LEAF | RESOURCE_POOL);
        uint64_t held = pool ? idset_count(pool_held(g->store, run->node, i)) : 0;

        label.len = 0;
        if (i)
            put_format(&label, "%s %u", resource->type, resource->id);
        else
            put_format(&label, "node %s", names);
        if (!i && holds_any(run->node.holds, HOLD_COUNT)) {
            put_char(&label, '\n');
            put_holds_summary(g->store, &label, run->node);
        }
        put_vertex(g, base + i, &label, resource_attrs(g->store, run->node.profile, view.shape, i),
                   pool ? &held : NULL);
        if (i)
            put_format(g->out, "  v%zu -> v%zu;\n", base + resource->parent, base + i);
        if (joined)
            place_end(g, (struct end){names, resource->type, NULL, resource->id}, base + i);
    }
    put_within(g, run->node.profile->within, base);
    put_links(g, view.shape->edges, &view, base);
    return writing_drain(g->writing, g->out, err);
}

static void put_likeness(void *graph, const struct run *run, struct buffer *key)
{
    const void *parts[] = {run->node.profile->shape, run->node.holds, run->node.profile->within,
                           is_joined(graph, run) ? run : NULL};

    put_text(key, BYTES_OF(parts));
}

/* Cuts the runs so that a host which an edge names stands alone. */
static void cut_runs(struct graph *g, struct runs *runs)
{
    struct error ignored = {0};
    struct span span;

    EDGES_EACH (edge, g->set->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            if (end->host && host_parse(g->store, atom_text(end->host), &span, &ignored))
                hostlist_add(&g->joined, span);
    hostlist_sort(&g->joined);
    ARRAY_EACH (const struct run, run, g->set->runs, g->set->run_count) {
        for (uint64_t done = 0; done < run->count; done += span.count) {
            span = (struct span){run->family, run->first + done, run->count - done};
            if (run->family && hostlist_probe(&g->joined, &span))
                span.count = 1;
            PUSH(*runs, run_slice(*run, done, span.count));
        }
    }
}

static bool put_groups(struct graph *g, struct error *err)
{
    SCOPED struct runs runs = {0};
    SCOPED struct hostlist hosts = {0};
    SCOPED struct ranges ranks = {0};
    SCOPED struct buffer names = {0};
    struct groups groups;
    bool ok = true;

    cut_runs(g, &runs);
    if (!runs.len)
        return true;
    runs_group(runs.at, runs.len, put_likeness, g, &groups);
    for (size_t i = 0; ok && i < groups.first.len; i++) {
        group_members(runs.at, &groups, groups.first.at[i], &hosts, &ranks);
        names.len = 0;
        put_hostlist(&names, &hosts, DIALECT_FLUX);
        if (!hosts.len) {
            put_string(&names, "rank ");
            put_ranges(&names, &ranks);
        }
        ok = put_nodes(g, &runs.at[groups.first.at[i]], atom(g->store, buffer_text(&names)), err);
    }
    groups_free(&groups);
    return ok;
}

static bool write_dot(const struct writing *writing, const struct rset *set, struct buffer *out,
                      struct error *err)
{
    struct graph g = {writing, writing->store, out, set, .next = set->shared_count};
    SCOPED struct buffer label = {0};

    list_ends(&g);
    put_string(out, "digraph rset {\n  rankdir=LR;\n  node [shape=box, height=0.25];\n"
                    "  edge [dir=none];\n");
    for (size_t i = 0; i < set->shared_count; i++) {
        const struct shared *shared = &set->shared[i];
        uint64_t held = shared_amount(shared);

        label.len = 0;
        put_visible(&label, atom_text(shared->key));
        put_vertex(&g, i, &label, shared->attrs, shared_is_pool(shared) ? &held : NULL);
        put_within(&g, shared->within, i);
        place_end(&g, (struct end){.type = shared->type, .name = shared->name}, i);
    }
    bool ok = put_groups(&g, err);

    put_links(&g, set->edges, NULL, 0);
    put_string(out, "}\n");
    map_free(&g.ends);
    memory_release(&g.vertices);
    memory_release(&g.joined);
    return ok;
}

const struct format format_dot = {
    .name = "dot",
    .summary = "the graph, for Graphviz",
    .input = INPUT_TEXT,
    .write = write_dot,
    .loses = "slots, times, what is not held, and attributes other than name, model and size",
};
