#include "cli/operands.h"
#include "cli/records.h"
#include "formats/measurements/measurements.h"
#include "samples/annotate.h"
#include "sets/edit/annotate.h"
#include "sets/edit/annotate_table.h"
#include "sets/edit/levels.h"
#include "sets/query/typos.h"

#include <time.h>

/* In the order in which they are applied. */
enum edit { TABLE, ATTACH, LEVELS, ADD, EDGE, SET, UNSET, REMOVE_EDGE, REMOVE, EDITS };

static const char *const edit_names[] = {"table", "attach", "levels",      "add",   "edge",
                                         "set",   "unset",  "remove-edge", "remove"};

/* What has come of an edit that can miss, over all the sets so far. */
struct outcome {
    bool hit;
    struct sought sought; /* the attribute or the type of edge */
};

struct settings {
    const char *where;
    double max_age;
    struct strings edits[EDITS], samples, metrics;
    bool remove, on_set;
    bool proofread; /* --where, against the first set */
    struct query query;
    VECTOR(struct document) files; /* the tables, then the measurements */
    VECTOR(struct attr_table) tables;
    struct latest *latest;
    const struct attrs *sampled_keys;
    VECTOR(struct outcome) outcomes[EDITS];
    bool any_selected;
};

static const struct rset *assign(const struct settings *settings, const struct targets *targets,
                                 enum edit edit, const char *text, struct error *err)
{
    struct attr attr = {atom_of(targets->store, text), NULL};

    if (edit == SET && !assignment_parse(targets->store, text, &attr, err))
        return NULL;
    if (settings->on_set)
        return annotate_heading(targets->store, targets->set, attr, err);
    return annotate_attr(targets, attr, err);
}

static const struct rset *apply_argument(const struct settings *settings,
                                         const struct targets *targets, enum edit edit,
                                         const char *text, struct error *err)
{
    if (edit == ADD)
        return annotate_add(targets, text, err);
    if (edit == LEVELS)
        return annotate_levels(targets->store, targets->set, text, err);
    if (edit == REMOVE)
        return annotate_remove(targets, err);
    if (edit == SET || edit == UNSET)
        return assign(settings, targets, edit, text, err);
    return annotate_edge(targets, text, edit == REMOVE_EDGE, err);
}

static const struct rset *apply(const struct settings *settings, const struct targets *targets,
                                enum edit edit, size_t number, struct error *err)
{
    const char *text = settings->edits[edit].at[number];
    const struct rset *set;

    if (edit != TABLE && edit != ATTACH && utf8_prefix(text_of(text)) < strlen(text)) {
        error_set(err, ERROR_UNKNOWN, "an argument must be UTF-8; --encoding is for files");
        return NULL;
    }
    if (edit == TABLE)
        return annotate_table(targets, &settings->tables.at[number], err);
    if (edit == ATTACH) {
        const struct document *file = &settings->files.at[settings->edits[TABLE].len + number];

        if (!(set =
                  measurements_attach(targets->store, targets->set, targets->selected, file, err)))
            document_blame(file, err);
        return set;
    }
    set = apply_argument(settings, targets, edit, text, err);
    if (!set)
        error_prefix(err, "--%s: ", edit_names[edit]);
    return set;
}

/* The native form says all that there is to a set, and in one way. */
static bool edit_changed(struct store *store, const struct rset *before, const struct rset *after)
{
    SCOPED struct buffer was = {0};
    SCOPED struct buffer is = {0};

    put_rset(store, &was, before);
    put_rset(store, &is, after);
    return !text_equal(buffer_text(&was), buffer_text(&is));
}

static void record_outcome(struct settings *settings, const struct targets *targets, enum edit edit,
                           size_t number, const struct rset *edited)
{
    if (!settings->outcomes[edit].len)
        return;
    struct outcome *outcome = &settings->outcomes[edit].at[number];

    outcome->hit = outcome->hit || edit_changed(targets->store, targets->set, edited);
    if (!outcome->hit)
        sought_look(&outcome->sought, targets->set);
}

static bool annotate(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct settings *settings = context;
    struct targets targets;

    if (!settings->proofread && !typos_in_query(cli->store, set, &settings->query, err))
        return false;
    settings->proofread = true;
    if (!targets_find(cli->store, set, settings->where ? &settings->query : NULL, &targets, err))
        return false;
    settings->any_selected = settings->any_selected || !rset_is_empty(targets.selected);
    if (settings->latest) {
        if (!(set = annotate_samples(&targets, settings->latest, settings->sampled_keys, err)))
            return false;
        targets_carry(&targets, set);
    }
    for (int edit = 0; edit < EDITS; edit++)
        for (size_t i = 0; i < settings->edits[edit].len; i++) {
            if (!(set = apply(settings, &targets, (enum edit)edit, i, err)))
                return false;
            record_outcome(settings, &targets, (enum edit)edit, i, set);
            targets_carry(&targets, set);
        }
    return cli_write(cli, set, err);
}

static void expect_outcomes(struct store *store, struct settings *settings)
{
    for (size_t i = 0; i < settings->edits[UNSET].len; i++)
        PUSH(settings->outcomes[UNSET],
             (struct outcome){.sought = {.kind = NAME_ATTR, .name = settings->edits[UNSET].at[i]}});
    for (size_t i = 0; i < settings->edits[REMOVE_EDGE].len; i++) {
        const char *edge = text_trim(text_of(settings->edits[REMOVE_EDGE].at[i])).at;
        const char *type = atom(store, (struct text){edge, strcspn(edge, ": \t")});

        PUSH(settings->outcomes[REMOVE_EDGE],
             (struct outcome){.sought = {.kind = NAME_EDGE_TYPE, .name = type}});
    }
}

static void warn_of_miss(struct settings *settings, enum edit edit, size_t number,
                         struct error *err)
{
    struct sought *sought = &settings->outcomes[edit].at[number].sought;
    const char *text = settings->edits[edit].at[number];

    if (!sought->found)
        sought_warn(sought, edit == UNSET ? "--unset" : "--remove-edge", err);
    else if (edit == UNSET)
        error_warn(
            err,
            "--unset: no target has the attribute \"%.80s\"; --where or --on-set chooses others",
            text);
    else
        error_warn(err, "--remove-edge: no edge of a target fits '%.80s'", text);
}

static void warn_of_tables(struct settings *settings, struct error *err)
{
    const bool any_selected = settings->any_selected || !settings->where;

    for (size_t i = 0; i < settings->tables.len; i++) {
        struct attr_table *table = &settings->tables.at[i];

        if (!attr_table_warn_of_strangers(table, err) && !table->joined && any_selected)
            error_warn(err, "--table: no row of %s gives a value to a selected node",
                       input_name(settings->edits[TABLE].at[i]));
    }
}

static bool annotate_all(struct cli *cli, struct settings *settings, struct error *err)
{
    expect_outcomes(cli->store, settings);
    if (!cli_each_input(cli, 0, annotate, settings, err))
        return false;
    warn_of_tables(settings, err);
    if (settings->where && !settings->any_selected) {
        error_warn(err, "--where selects nothing");
        return true;
    }
    for (int edit = 0; edit < EDITS; edit++)
        for (size_t i = 0; i < settings->outcomes[edit].len; i++)
            if (!settings->outcomes[edit].at[i].hit)
                warn_of_miss(settings, (enum edit)edit, i, err);
    return true;
}

static bool load_files(struct cli *cli, struct settings *settings, const struct strings *paths,
                       struct error *err)
{
    for (size_t i = 0; i < paths->len; i++) {
        SCOPED struct buffer text = {0};
        struct document file;

        if (!input_slurp(paths->at[i], cli->size_limit, cli->encoding, &text, &file, err))
            return false;
        file.text.at = store_copy(cli->store, file.text.at, file.text.len, 1);
        file.table = &cli->table;
        PUSH(settings->files, file);
    }
    return true;
}

static bool parse_metrics(struct cli *cli, struct settings *settings, struct error *err)
{
    for (size_t i = 0; i < settings->metrics.len; i++) {
        struct text rest = text_of(settings->metrics.at[i]), key;

        while (text_split(&rest, ',', &key)) {
            if (!key.len)
                return cli_misuse(cli, err, "--metric takes keys such as load,cpu_busy");
            settings->sampled_keys =
                names_with(cli->store, settings->sampled_keys, atom(cli->store, key));
        }
    }
    return true;
}

static bool load_samples(struct cli *cli, struct settings *settings, struct error *err)
{
    if (!settings->samples.len)
        return true;
    if (names_stdin(&settings->samples) && (!cli->operands.len || names_stdin(&cli->operands)))
        return cli_misuse(cli, err, "the samples and the set cannot both be standard input");
    if (!parse_metrics(cli, settings, err))
        return false;
    settings->latest = latest_create((double)time(NULL) - settings->max_age);
    for (size_t i = 0; i < settings->samples.len; i++)
        if (!cli_each_sample(cli, settings->samples.at[i], latest_take, settings->latest, err))
            return false;
    return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;

    if (settings->remove)
        PUSH(settings->edits[REMOVE], "");
    for (size_t i = 0; i < settings->edits[SET].len; i++)
        if (!cli_refuse_file(cli, settings->edits[SET].at[i], "KEY=VALUE after --set", err))
            return false;
    if (settings->where && !query_parse(cli->store, settings->where, &settings->query, err))
        return false;
    if (!load_samples(cli, settings, err))
        return false;
    if (!load_files(cli, settings, &settings->edits[TABLE], err))
        return false;
    if (!load_files(cli, settings, &settings->edits[ATTACH], err))
        return false;
    for (size_t i = 0; i < settings->edits[TABLE].len; i++) {
        PUSH(settings->tables, (struct attr_table){0});
        if (!attr_table_read(cli->store, &settings->files.at[i], &LAST(settings->tables), err))
            return false;
    }
    return annotate_all(cli, settings, err);
}

int main(int argc, char **argv)
{
    const char *const edits = "set unset add levels remove edge remove-edge table attach samples";
    struct settings settings = {.max_age = INFINITY};
    const struct option_spec options[] = {
        {0, "where", "QUERY", "edit what the query names, in place of every node",
         .value = &settings.where},
        {0, "set", "KEY=VALUE", "set an attribute; VALUE is JSON, or else text",
         .list = &settings.edits[SET]},
        {0, "unset", "KEY", "remove an attribute", .list = &settings.edits[UNSET]},
        {0, "on-set", NULL, "let --set and --unset edit the set itself, such as its job",
         .flag = &settings.on_set,
         .excludes = "where add levels remove edge remove-edge table attach samples"},
        {0, "add", "WHAT", "TYPE=COUNT or TYPE=SIZE in a node; TYPE:NAME[=AMOUNT] above",
         .list = &settings.edits[ADD]},
        {0, "levels", "LIST", "TYPE=KEY,...: put nodes within what these attributes name",
         .list = &settings.edits[LEVELS], .excludes = "where"},
        {0, "remove", NULL, "remove what --where names from the description",
         .flag = &settings.remove, .needs = "where", .excludes = edits},
        {0, "edge", "EDGE", "add 'TYPE[:NAME] END [->] END... [KEY=VALUE...]'",
         .list = &settings.edits[EDGE]},
        {0, "remove-edge", "EDGE", "remove the edges that fit 'TYPE[:NAME] [END...]'",
         .list = &settings.edits[REMOVE_EDGE]},
        {0, "table", "FILE", "set the columns of a CSV or TSV file that has a host column",
         .list = &settings.edits[TABLE]},
        {0, "attach", "FILE", "attach results of mt4g, caps-numa-benchmark, cccbench or IQM",
         .list = &settings.edits[ATTACH]},
        {0, "samples", "FILE", "set each host's latest values, such as load, from samples",
         .list = &settings.samples},
        {0, "max-age", "DURATION", "leave out samples that are older than this",
         .seconds = &settings.max_age, .needs = "samples"},
        {0, "metric", "LIST", "from samples, set only these keys", .list = &settings.metrics,
         .needs = "samples"},
        {0},
    };
    const struct command command = {
        .name = "rannotate",
        .usage = "[--where QUERY] EDIT... [FILE...]",
        .summary = "Add and remove attributes, resources and edges. Each set is written whole.",
        .examples = "rannotate --where 'host:n7 gpu:2' --set health=bad fleet.json\n"
                    "rannotate --where 'host:n[1-32]' --add rack:r1 --add fpga=2 fleet.json\n"
                    "rannotate --table assets.csv -o fleet.json fleet.json\n"
                    "rannotate --samples samples.json fleet.json | rfilter 'load<1'",
        .traits = READS_SETS | WRITES_SETS,
        .options = options,
        .needs = edits,
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    for (int edit = 0; edit < EDITS; edit++) {
        for (size_t i = 0; i < settings.outcomes[edit].len; i++)
            memory_release(&settings.outcomes[edit].at[i].sought.meant);
        memory_release(&settings.outcomes[edit]);
    }
    memory_release(&settings.edits[REMOVE]);
    VECTOR_EACH (struct attr_table, table, settings.tables)
        attr_table_free(table);
    memory_release(&settings.tables);
    memory_release(&settings.files);
    latest_destroy(settings.latest);
    query_free(&settings.query);
    return status;
}
