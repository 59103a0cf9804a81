#include "cli/cli.h"
#include "cli/operands.h"
#include "ls/table.h"
#include "ls/whole_stream.h"
#include "sets/model/node_shares.h"
#include "sets/query/typos.h"
#include "sets/report/edges.h"
#include "sets/report/listing.h"
#include "sets/report/path.h"
#include "sets/report/svg.h"

static const char *const directions[] = {[DIRECTION_ANY] = "any",
                                         [DIRECTION_OUT] = "out",
                                         [DIRECTION_IN] = "in",
                                         [DIRECTED] = "directed",
                                         [UNDIRECTED] = "undirected"};

static const char *const forms[] = {
    [FORM_TABLE] = "table", [FORM_JSON] = "json", [FORM_CSV] = "csv"};

static const char *const kinds[] = {
    [RECORDS_SETS] = "sets", [RECORDS_JOBS] = "jobs", [RECORDS_SAMPLES] = "samples"};

/* The options that show a set in another way than as rows. */
#define VIEWS "count hosts expand ranks ids type tree svg matrix edges path ancestors descendants"

struct settings {
    struct table_choice choice;
    uint64_t top;
    enum record_kind as;
    const char *count, *ids, *type, *dialect;
    bool hosts, expand, ranks, os, json, csv, tree, exit_if_empty;
    const char *cluster_path, *edge_type, *end, *ancestors, *descendants;
    bool svg, matrix, unfold, edges, path;
    struct edge_request wanted;
    struct relative_request relatives;
    struct reference from, to;
    VECTOR(struct sought) edge_types;
    bool any_set, any_edge;
};

/* Finding none of the type must mean that there is none. */
static bool check_type(const struct rset *set, const char *type, struct error *err)
{
    for (size_t i = 0; i < set->run_count; i++)
        if (!node_was_searched(set->runs[i].node, type, err))
            return run_blame(&set->runs[i], err);
    return typos_in_type(set, type, err);
}

static bool add_shares(const struct rset *set, uint64_t *amount, struct error *err)
{
    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        uint64_t each;

        if (!node_share_count(run->node, &each, err))
            return run_blame(run, err);
        if (!total_add(amount, run->count, each, err))
            return false;
    }
    return true;
}

static bool put_count(struct cli *cli, struct buffer *out, const struct rset *set, const char *type,
                      struct error *err)
{
    uint64_t amount;

    if (!rset_amount(cli->store, set, type, &amount, err))
        return false;
    if (string_is(type, SHARES_KEY) && !add_shares(set, &amount, err))
        return false;
    put_u64(out, amount);
    put_char(out, '\n');
    return true;
}

static bool put_folded_hosts(struct cli *cli, struct buffer *out, const struct rset *set,
                             struct error *err)
{
    SCOPED struct hostlist hosts = {0};

    if (!rset_hosts(set, &hosts, err))
        return false;
    if (!hostlist_check(&hosts, cli->writing.dialect, err))
        return false;
    put_hostlist(out, &hosts, cli->writing.dialect);
    put_char(out, '\n');
    return true;
}

static bool walk(struct graph *graph, struct output *output, struct settings *settings,
                 struct error *err)
{
    SCOPED struct path path = {0};

    settings->any_set = true;
    for (size_t i = 0; i < settings->edge_types.len; i++)
        sought_look(&settings->edge_types.at[i], graph->set);
    if (settings->edges)
        return list_edges(graph, output, &settings->wanted, &settings->any_edge, err);
    if (!settings->path)
        return list_relatives(graph, output, &settings->relatives, err);
    if (!path_find(graph, &settings->from, &settings->to, settings->wanted.types, &path, err))
        return false;
    put_path(graph, output_buffer(output), &path, settings->json);
    return true;
}

static bool list(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct settings *settings = context;
    struct output *output = cli_output(cli, err);

    if (!output || !output_drain(output, err))
        return false;
    if (!check_type(set, settings->type, err))
        return false;
    struct buffer *out = output_buffer(output);

    cli->saw_content = cli->saw_content || !rset_is_empty(set);
    if (settings->edges || settings->path || settings->ancestors || settings->descendants) {
        struct graph graph = graph_open(cli->store, set);
        bool ok = walk(&graph, output, settings, err);

        graph_close(&graph);
        return ok;
    }
    if (settings->svg)
        return put_svg(cli->store, output, set, settings->unfold, err);
    if (settings->count)
        return put_count(cli, out, set, settings->type, err);
    if (settings->expand)
        return list_hosts(output, set, err);
    if (settings->hosts)
        return put_folded_hosts(cli, out, set, err);
    if (settings->ranks)
        return put_ranks(out, set, err);
    if (settings->ids)
        return put_common_ids(cli->store, out, set, settings->type, settings->os, err);
    if (settings->json)
        return list_objects(cli->store, output, set, settings->type, err);
    return list_tree(cli->store, output, set, settings->unfold, err);
}

static bool check_usage(const struct cli *cli, const struct settings *s, struct error *err)
{
    const enum direction direction = s->wanted.direction;

    if (!s->end && (direction == DIRECTION_IN || direction == DIRECTION_OUT))
        return cli_misuse(cli, err, "--direction %s needs --end", directions[direction]);
    if (s->path && cli->operands.len < 2)
        return cli_misuse(cli, err, "--path needs two resources, as in --path gpu:0 core:3");
    return true;
}

static bool parse_walk(struct cli *cli, struct settings *s, struct error *err)
{
    struct store *store = cli->store;
    const char *of = s->ancestors ? s->ancestors : s->descendants;

    s->wanted.json = s->relatives.json = s->json;
    s->relatives.ancestors = s->ancestors;
    if (s->edge_type && !edge_types_parse(store, text_of(s->edge_type), &s->wanted.types, err))
        return false;
    if (s->end && !reference_parse(store, text_of(s->end), &s->wanted.end, err))
        return false;
    if (of && !reference_parse(store, text_of(of), &s->relatives.of, err))
        return false;
    if (s->type && !type_parse(store, text_of(s->type), &s->relatives.type, err))
        return false;
    if (!s->path)
        return true;
    if (!reference_parse(store, text_of(cli->operands.at[0]), &s->from, err))
        return false;
    return reference_parse(store, text_of(cli->operands.at[1]), &s->to, err);
}

static void warn_of_unmatched(struct settings *settings, struct error *err)
{
    bool types_found = true;

    for (size_t i = 0; i < settings->edge_types.len; i++) {
        sought_warn(&settings->edge_types.at[i], "--edge-type", err);
        types_found = types_found && settings->edge_types.at[i].found;
    }
    if (settings->end && types_found && !settings->any_edge)
        error_warn(err, "--end: no such edge ends at %.80s", settings->end);
}

static bool list_all(struct cli *cli, struct settings *settings, struct error *err)
{
    const struct attrs *types = settings->wanted.types;

    for (size_t i = 0; i < attrs_count(types); i++)
        PUSH(settings->edge_types,
             (struct sought){.kind = NAME_EDGE_TYPE, .name = types->at[i].key});
    const bool ok = cli_each_input(cli, settings->path ? 2 : 0, list, settings, err);

    /* A mistyped type may be why there is no path. */
    if (settings->any_set && (ok || err->kind == ERROR_NO))
        warn_of_unmatched(settings, err);
    for (size_t i = 0; i < settings->edge_types.len; i++)
        memory_release(&settings->edge_types.at[i].meant);
    memory_release(&settings->edge_types);
    return ok;
}

static bool list_rows(struct cli *cli, struct settings *settings, struct error *err)
{
    struct table_request request = {.choice = settings->choice, .as = settings->as};

    request.choice.top = (size_t)settings->top;
    if (settings->json)
        request.choice.form = FORM_JSON;
    if (settings->csv)
        request.choice.form = FORM_CSV;
    settings->json = request.choice.form == FORM_JSON;
    if (settings->json && !options_given(&cli->options, "columns sort top")) {
        request.list_set = list;
        request.context = settings;
    }
    return list_table(cli, &request, err);
}

static const char *type_given(const struct settings *settings)
{
    if (settings->count)
        return settings->count;
    return settings->ids ? settings->ids : settings->type;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    const char *type = type_given(settings);

    settings->hosts = settings->hosts || settings->expand;
    cli->exit_if_empty = settings->exit_if_empty;
    if (!check_usage(cli, settings, err))
        return false;
    if (!cli_refuse_file(cli, type, "a type", err))
        return false;
    if (!parse_walk(cli, settings, err))
        return false;
    if (!type_parse(cli->store, text_of(type ? type : "node"), &settings->type, err))
        return false;
    if (settings->dialect && !dialect_parse(settings->dialect, &cli->writing.dialect, err))
        return false;
    if (settings->cluster_path)
        return draw_occupancy(cli, settings->cluster_path, err);
    if (settings->matrix)
        return list_matrices(cli, settings->json ? FORM_JSON : FORM_TABLE, err);
    if (settings->svg && !settings->unfold)
        return draw_stream(cli, err);
    if (options_given(&cli->options, VIEWS))
        return list_all(cli, settings, err);
    return list_rows(cli, settings, err);
}

int main(int argc, char **argv)
{
    /* The listings exclude each other, except that --expand is a form of --hosts, and --json of the
     * walks. */
    const char *const listings = "count ranks ids tree svg edges path ancestors descendants";
    const char *const others =
        "count hosts expand ranks ids json tree svg edges path ancestors descendants";
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "columns", "LIST", "the table's columns: keys and attributes, with commas between",
         .value = &settings.choice.columns, .excludes = VIEWS},
        {0, "sort", "LIST", "sort by these columns; -NAME puts the greatest first",
         .value = &settings.choice.sort, .excludes = VIEWS},
        {0, "top", "N", "only the first N rows", .number = &settings.top, .least = 1,
         .most = UINT32_MAX, .excludes = VIEWS},
        {0, "to", "FORM", "write the rows as table, csv or json",
         CHOICE(&settings.choice.form, forms), .excludes = "json " VIEWS},
        {0, "csv", NULL, "the same as --to csv", .flag = &settings.csv,
         .excludes = "to json " VIEWS},
        {0, "as", "KIND", "take the input as sets, jobs or samples", CHOICE(&settings.as, kinds),
         .excludes = VIEWS},
        {0, "count", "TYPE", "how many; for a pool how much, in bytes for memory",
         .value = &settings.count, .excludes = others},
        {0, "hosts", NULL, "the host names, folded", .flag = &settings.hosts,
         .excludes = "json edges path ancestors descendants"},
        {0, "expand", NULL, "the host names, one a line", .flag = &settings.expand,
         .excludes = "json edges path ancestors descendants"},
        {0, "dialect", "TOOL", "fold host lists for flux, slurm, clustershell or clustercockpit",
         .value = &settings.dialect},
        {0, "ranks", NULL, "the ranks, as an id list", .flag = &settings.ranks, .excludes = others},
        {0, "ids", "TYPE", "the id list that all nodes share", .value = &settings.ids,
         .excludes = others},
        {0, "os", NULL, "with --ids, the operating system's numbers", .flag = &settings.os,
         .needs = "ids"},
        {0, "json", NULL, "an object a line for each node, row, edge or path",
         .flag = &settings.json},
        {0, "type", "TYPE", "with --json, --ancestors or --descendants, resources of this type",
         .value = &settings.type, .needs = "json ancestors descendants", .excludes = "edges path"},
        {0, "tree", NULL, "the tree, with like parts folded", .flag = &settings.tree,
         .excludes = others},
        {0, "svg", NULL, "a picture of the tree and the GPUs' links, of ranks or of a fabric",
         .flag = &settings.svg, .excludes = others},
        {0, "unfold", NULL, "with --tree or --svg, show each resource by itself",
         .flag = &settings.unfold, .needs = "tree svg", .excludes = "cluster"},
        {0, "cluster", "SET", "with --svg, draw how much of SET is held",
         .value = &settings.cluster_path, .needs = "svg"},
        {0, "matrix", NULL, "how GPUs and NICs are joined, as in nvidia-smi topo -m",
         .flag = &settings.matrix,
         .excludes = "count hosts expand ranks ids type tree svg edges path ancestors descendants"},
        {0, "edges", NULL, "the edges that have all their ends in the set", .flag = &settings.edges,
         .excludes = listings},
        {0, "edge-type", "LIST", "with --edges or --path, only edges of these types",
         .value = &settings.edge_type, .needs = "edges path"},
        {0, "end", "RESOURCE", "with --edges, only those that end here", .value = &settings.end,
         .needs = "edges"},
        {0, "direction", "WAY", "with --edges: directed, undirected, or out or in at the end",
         CHOICE(&settings.wanted.direction, directions), .needs = "edges"},
        {0, "path", NULL, "the way from A to B, with its latency and bandwidth",
         .flag = &settings.path, .excludes = listings},
        {0, "ancestors", "RESOURCE", "what contains it, nearest first",
         .value = &settings.ancestors, .excludes = listings},
        {0, "descendants", "RESOURCE", "what it contains", .value = &settings.descendants,
         .excludes = listings},
        {'e', "exit-status", NULL, "exit 1 if the input is empty", .flag = &settings.exit_if_empty},
        {0},
    };
    const struct command command = {
        .name = "rls",
        .usage = "[OPTION...] [FILE...]\n[OPTION...] --path A B [FILE...]",
        .summary = "List sets, jobs or samples: by default as a table, with like nodes in one row.",
        .examples = "rls fleet.json\n"
                    "rls --sort -wasted --top 20 sacct.txt\n"
                    "rls --to csv samples.json\n"
                    "rls --count gpu fleet.json\n"
                    "rls --path node:n1/gpu:0 node:n2/gpu:3 fleet.json\n"
                    "rdiscover | rfilter numa:0 | rls --ids pu --os",
        .traits = READS_SETS | READS_JOBS | WRITES_TEXT,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
