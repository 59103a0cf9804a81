/* Writes Fluxion's JSON graph in its current shape, which leaves defaults out. */
#include "formats/flux.h"

struct graph {
    struct store *store;
    struct buffer *out;
    struct buffer edges;
    uint64_t count;
};

struct vertex {
    uint64_t number;
    const char *path;
};

static const char *text_of_number(struct graph *graph, uint64_t number)
{
    return as_unsigned(graph->store, number);
}

/* Leaves the vertex's metadata open for more members. */
static struct vertex open_vertex(struct graph *graph, const struct vertex *parent, const char *type,
                                 struct text name)
{
    SCOPED struct buffer path = {0};
    struct buffer *out = graph->out;
    uint64_t number = graph->count++;

    put_string(&path, parent ? parent->path : "");
    put_char(&path, '/');
    put_text(&path, name);
    put_string(out, number ? ",{\"id\":\"" : "{\"id\":\"");
    put_string(out, text_of_number(graph, number));
    put_string(out, "\",\"metadata\":{\"type\":");
    put_quoted(out, atom_text(type));
    put_key(out, "name");
    put_quoted(out, name);
    put_string(out, ",\"paths\":{\"containment\":");
    put_quoted(out, buffer_text(&path));
    put_char(out, '}');
    if (parent) {
        put_string(&graph->edges, graph->edges.len ? ",{\"source\":\"" : "{\"source\":\"");
        put_string(&graph->edges, text_of_number(graph, parent->number));
        put_string(&graph->edges, "\",\"target\":\"");
        put_string(&graph->edges, text_of_number(graph, number));
        put_string(&graph->edges, "\"}");
    }
    return (struct vertex){number, atom(graph->store, buffer_text(&path))};
}

static void put_number(struct graph *graph, const char *key, uint64_t number)
{
    put_key(graph->out, key);
    put_string(graph->out, text_of_number(graph, number));
}

static void put_properties(struct buffer *out, const struct attrs *attrs)
{
    bool any = false;

    for (size_t i = 0; i < attrs_count(attrs); i++) {
        if (!string_is(attrs->at[i].value, "true") ||
            !flux_is_property(atom_text(attrs->at[i].key)))
            continue;
        put_string(out, any ? "" : ",\"properties\":{");
        put_key(out, attrs->at[i].key);
        put_string(out, "\"\"");
        any = true;
    }
    put_string(out, any ? "}" : "");
}

/* The host's cores and GPUs, by the ids that an R gives them. */
static void put_node(struct graph *graph, const struct vertex *root, struct run host,
                     const struct holds *holds)
{
    SCOPED struct buffer name = {0};

    put_host(&name, host.family, host.first);
    struct vertex node =
        open_vertex(graph, root, atom_of(graph->store, "node"), buffer_text(&name));

    put_number(graph, "rank", host.rank);
    put_properties(graph->out, host.node.profile->attrs);
    put_string(graph->out, "}}");
    for (size_t i = 0; i < holds->count; i++)
        IDSET_RANGES (walk, holds->at[i].ids)
            for (uint64_t id = walk.first; id <= walk.last; id++) {
                name.len = 0;
                put_string(&name, holds->at[i].type);
                put_string(&name, text_of_number(graph, id));
                open_vertex(graph, &node, holds->at[i].type, buffer_text(&name));
                put_number(graph, "id", id);
                put_number(graph, "rank", host.rank);
                put_string(graph->out, "}}");
            }
}

static bool write_jgf(const struct writing *writing, const struct rset *set, struct buffer *out,
                      struct error *err)
{
    SCOPED struct runs runs = {0};
    struct store *store = writing->store;
    struct graph graph = {.store = store, .out = out};

    if (!flux_convert_runs(writing, set, &runs, err))
        return false;
    if (runs.len && !runs.at[0].family)
        return FAIL(err, "JGF needs host names, and these nodes have only ranks");
    put_string(out, "{\"graph\":{\"nodes\":[");
    struct vertex root =
        open_vertex(&graph, NULL, atom_of(store, "cluster"), atom_text(atom_of(store, "cluster0")));

    put_string(out, "}}");
    for (size_t i = 0; i < runs.len; i++)
        for (uint32_t j = 0; j < runs.at[i].count; j++)
            put_node(&graph, &root, run_slice(runs.at[i], j, 1), runs.at[i].node.holds);
    put_string(out, "],\"edges\":[");
    put_text(out, buffer_text(&graph.edges));
    put_string(out, "]}}\n");
    memory_release(&graph.edges);
    return true;
}

const struct format format_jgf = {
    .name = "jgf",
    .summary = "Fluxion's JSON graph (RFC 40), bare",
    .input = INPUT_JSON,
    .write = write_jgf,
    .loses = "all but host names, ranks, cores, GPUs and attributes that are true",
};

const struct format format_flux_jgf = {
    .name = "flux-jgf",
    .summary = "an R with the graph as its scheduling key",
    .input = INPUT_JSON,
};
