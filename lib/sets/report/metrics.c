#include "sets/report/metrics.h"

#include "base/hint.h"
#include "render/sink.h"
#include "sets/algebra/combine.h"
#include "sets/place/available.h"
#include "sets/query/typos.h"
#include "sets/report/measure_index.h"
#include "sets/report/spread.h"
#include "sets/split/split.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct name {
    const char *key, *help;
};

static const struct name type_names[MEASURE_ASPECTS] = {
    {"held", "count, or amount of a pool, in the set"},
    {"cluster", "count or amount in the cluster"},
    {"free", "count or amount that is free"},
    {"unavailable", "count or amount that is not held, on unavailable nodes"},
    {"share", "held over cluster"}};

static const struct name rate_names[MEASURE_ASPECTS] = {
    {"peak", "peak rate of the set"},
    {"cluster_peak", "peak rate of the cluster"},
    {"free_peak", "peak rate of what is free"}};

/* The whole set, or one of its groups. */
struct part {
    const char *value; /* a group's, as JSON; NULL for what has none */
    bool is_group;
    struct measures measures;
};

struct reporter {
    struct store *store;
    struct set_report *report;
    const struct rset *set;
    struct operand held;
    struct split split;
    bool any_unavailable;       /* of the cluster's nodes */
    bool overlap;               /* some row's held and free add up to more than the cluster has */
    struct sink totals, blocks; /* the two tables */
    struct buffer groups;       /* in JSON and CSV, where they follow the whole set */
};

static bool measure_part(struct reporter *r, struct measured_set *subject, struct part *part,
                         struct error *err)
{
    if (!r->report->cluster) {
        measure_set(r->store, subject->set, &part->measures);
        return true;
    }
    /* An index costs more than it saves one set. */
    if (r->report->count + 1 == SETS_THAT_PREPARE)
        subject->index = measure_index_of(r->store, subject->set);
    return measure_indexed(r->store, subject->set, subject->index, &r->held, &part->measures, err);
}

static bool is_reported(const struct reporter *r, enum measure_aspect aspect)
{
    if (aspect == MEASURE_UNAVAILABLE)
        return r->any_unavailable;
    return aspect == MEASURE_HELD || r->report->cluster;
}

/* The last digits of a sum of rates are noise. */
static struct cell rounded(struct cell cell)
{
    char digits[32];

    (void)snprintf(digits, sizeof digits, "%.15g", cell.number);
    return cell_number(strtod(digits, NULL));
}

static void put_json_aspect(struct buffer *out, const char *key, const struct measures *measures,
                            bool of_rates, enum measure_aspect aspect)
{
    if (of_rates && !LAST(measures->list).is_rate)
        return;
    put_key(out, key);
    put_char(out, '{');
    VECTOR_EACH (const struct measure, measure, measures->list) {
        const struct cell cell = measure->of[aspect];

        if (measure->is_rate == of_rates)
            put_cell_member(out, measure->name, of_rates ? rounded(cell) : cell);
    }
    put_char(out, '}');
}

static void put_json_members(const struct reporter *r, struct buffer *out,
                             const struct measures *measures)
{
    SCOPED struct buffer hosts = {0};

    put_json_aspect(out, "totals", measures, false, MEASURE_HELD);
    for (enum measure_aspect i = MEASURE_HELD; i <= MEASURE_FREE && is_reported(r, i); i++)
        put_json_aspect(out, rate_names[i].key, measures, true, i);
    if (!r->report->cluster)
        return;
    for (enum measure_aspect i = MEASURE_CLUSTER; i < MEASURE_ASPECTS; i++)
        if (is_reported(r, i))
            put_json_aspect(out, type_names[i].key, measures, false, i);
    put_cell_member(out, "whole_free_nodes", cell_count(measures->free_nodes));
    put_cell_member(out, "largest_free_block", cell_count(measures->largest_block_nodes));
    put_hostlist(&hosts, &measures->largest_block, DIALECT_FLUX);
    put_member(out, "largest_free_block_hosts", buffer_string(&hosts));
    put_cell_member(out, "most_free_cores", measures->most_free_cores);
}

static struct cell group_cell(const struct reporter *r, const struct part *part)
{
    if (!part->is_group)
        return ABSENT_CELL;
    if (part->value)
        return cell_text(atom_text(attr_text(r->store, part->value)));
    return cell_string(r->report->form == FORM_TABLE ? "(none)" : "");
}

static void add_figure(const struct reporter *r, struct sink *sink, const struct part *part,
                       struct name name, const char *type, struct cell value)
{
    const char *by = part->is_group ? r->report->by : NULL;

    SINK_ADD(sink, cell_count(r->report->count), cell_string(r->set->heading.job), cell_string(by),
             group_cell(r, part), cell_string(name.key), cell_string(type));
    sink_figure(sink, name.key, name.help, cell_number(cell_value(&value)));
}

/* CSV and Prometheus have a line for each figure. */
static void put_figures(const struct reporter *r, struct buffer *out, const struct part *part)
{
    /* Prometheus keeps the label "job" for itself. */
    static const struct column columns[] = {{"set", .label = "set"},
                                            {"job", .label = "jobid"},
                                            {"by", .label = "by"},
                                            {"group", .label = "group"},
                                            {"figure"},
                                            {"type", .label = "type"},
                                            {"value"}};
    static const struct name nodes = {"whole_free_nodes", "nodes of which nothing is held"},
                             block = {"largest_free_block", "the most such nodes in a row"},
                             cores = {"most_free_cores", "the most free cores on one node"};
    const struct measures *measures = &part->measures;
    /* Groups have families of their own, so that a sum counts nothing twice. */
    const char *prefix = part->is_group ? "rsets_group_" : "rsets_set_";
    struct sink sink = {r->report->form, out, .continued = part->is_group || r->report->count,
                        .prefix = prefix, .page = &r->report->page};

    SINK_COLUMNS(&sink, columns);
    VECTOR_EACH (const struct measure, measure, measures->list) {
        const struct name *names = measure->is_rate ? rate_names : type_names;

        for (enum measure_aspect aspect = 0; aspect < MEASURE_ASPECTS; aspect++)
            if (names[aspect].key && is_reported(r, aspect))
                add_figure(r, &sink, part, names[aspect], measure->name, measure->of[aspect]);
    }
    if (r->report->cluster) {
        add_figure(r, &sink, part, nodes, NULL, cell_count(measures->free_nodes));
        add_figure(r, &sink, part, block, NULL, cell_count(measures->largest_block_nodes));
        add_figure(r, &sink, part, cores, NULL, measures->most_free_cores);
    }
    sink_end(&sink);
}

static const enum measure_aspect table_order[MEASURE_ASPECTS] = {
    MEASURE_HELD, MEASURE_CLUSTER, MEASURE_SHARE, MEASURE_FREE, MEASURE_UNAVAILABLE};

static void begin_tables(struct reporter *r, struct buffer *out)
{
    const char *held = r->report->cluster ? "HELD" : "TOTAL";
    struct column totals[] = {{"group", "GROUP"},
                              {"type", "TYPE"},
                              {"held", held, AS_AMOUNT},
                              {"cluster", "CLUSTER", AS_AMOUNT},
                              {"share", "SHARE", AS_PERCENT},
                              {"free", "FREE", AS_AMOUNT},
                              {"unavailable", "UNAVAILABLE", AS_AMOUNT}};
    static const struct column blocks[] = {{"group", "GROUP"},
                                           {"whole_free_nodes", "WHOLE-FREE-NODES", AS_PLAIN},
                                           {"most_free_cores", "MOST-FREE-CORES", AS_PLAIN},
                                           {"largest_free_block", "LARGEST-FREE-BLOCK", AS_PLAIN},
                                           {"hosts", "HOSTS"}};

    for (size_t i = 0; i < MEASURE_ASPECTS; i++)
        if (!is_reported(r, table_order[i]))
            totals[i + 2].heading = NULL;
    r->totals = r->blocks = (struct sink){FORM_TABLE, out, .even_empty = true};
    SINK_COLUMNS(&r->totals, totals);
    SINK_COLUMNS(&r->blocks, blocks);
}

/* Caches follow from the cores, and would bury the rest. */
static bool is_tabled(const char *type)
{
    return !(type_is_structure(type) && type[0] == 'l') && !string_is(type, "group");
}

static bool is_held_and_free(const struct cell of[MEASURE_ASPECTS])
{
    for (enum measure_aspect i = MEASURE_HELD; i <= MEASURE_FREE; i++)
        if (of[i].kind != CELL_COUNT)
            return false;
    return of[MEASURE_HELD].count + of[MEASURE_FREE].count > of[MEASURE_CLUSTER].count;
}

static void add_rows(struct reporter *r, const struct part *part)
{
    const struct measures *measures = &part->measures;
    const struct cell group = group_cell(r, part);

    for (size_t i = 0; i < measures->list.len; i++) {
        const char *name = measures->list.at[i].name;
        const struct cell *of = measures->list.at[i].of;

        if (!is_tabled(name))
            continue;
        SINK_ADD(&r->totals, group, cell_string(name));
        for (size_t k = 0; k < MEASURE_ASPECTS; k++)
            SINK_ADD(&r->totals, of[table_order[k]]);
        sink_row(&r->totals);
        r->overlap = r->overlap || is_held_and_free(of);
    }
    SINK_ADD(&r->blocks, group, cell_count(measures->free_nodes), measures->most_free_cores,
             cell_count(measures->largest_block_nodes));
    put_hostlist(sink_text(&r->blocks), &measures->largest_block, DIALECT_FLUX);
    sink_row(&r->blocks);
}

static bool add_group(struct reporter *r, struct measured_set *subject, struct error *err)
{
    const char *value = subject->value;
    struct part group = {value, .is_group = true};

    if (!measure_part(r, subject, &group, err))
        return false;
    if (r->report->form == FORM_JSON) {
        put_comma(&r->groups);
        put_format(&r->groups, "{\"value\":%s", value ? value : "null");
        put_json_members(r, &r->groups, &group.measures);
        put_char(&r->groups, '}');
    } else if (r->report->form == FORM_TABLE) {
        add_rows(r, &group);
    } else {
        put_figures(r, &r->groups, &group);
    }
    measures_free(&group.measures);
    return true;
}

/* A cluster's groups are kept for the sets that follow. */
static bool add_new_group(struct reporter *r, const struct rset *set, const char *value,
                          struct error *err)
{
    struct measured_set group = {set, value};

    if (r->report->cluster)
        PUSH(r->report->groups, group);
    return add_group(r, &group, err);
}

static bool take_group(void *context, uint64_t index, const struct rset *piece, struct error *err)
{
    struct reporter *r = context;
    SCOPED struct buffer name = {0};

    (void)index;
    if (r->split.value)
        return add_new_group(r, piece, r->split.value, err);
    put_run_name(&name, piece->runs);
    return add_new_group(r, piece, as_string(r->store, buffer_text(&name)), err);
}

/* In a stream, later sets may well lack what the first has. */
static bool check_key(const struct reporter *r, const struct rset *subject, const char *key,
                      struct error *err)
{
    if (r->report->count || rset_is_empty(subject) || rset_has_attr(subject, key))
        return true;
    if (!typos_in_attr(subject, key, err) || !typos_in_type(subject, key, err))
        return FAIL_IN(err, "%s", hint(HINT_ABOUT_BY));
    error_warn(err, "%snothing in the set has \"%s\"%s", hint(HINT_ABOUT_BY), key,
               hint(HINT_ATTRIBUTES));
    return true;
}

static bool add_groups(struct reporter *r, const struct rset *subject, struct error *err)
{
    struct text key = text_of(r->report->by);
    bool is_type = text_among(key, "node host");
    SCOPED struct buffer by = {0};

    for (size_t i = 0; i < subject->shared_count; i++)
        is_type = is_type || text_is(key, subject->shared[i].type);
    if (!is_type && text_among(key, "socket die numa l3 core pu gpu")) {
        error_set(err, ERROR_UNKNOWN, "%s%s: groups are not parts of a node",
                  hint(HINT_ABOUT_BY_KEY), key.at);
        return error_hint(err, HINT_SPLIT_METRICS, "%s", key.at);
    }
    put_format(&by, "%s%s", is_type || text_starts(key, "attr:") ? "" : "attr:", key.at);
    if (!is_type && !check_key(r, subject, buffer_string(&by) + strlen("attr:"), err))
        return false;
    r->split = (struct split){.store = r->store,
                              .set = subject,
                              .wanted = ALL_PIECES,
                              .take = take_group,
                              .context = r,
                              .by_item = true,
                              .keeps_pieces = r->report->cluster};
    split_begin(&r->split);
    const bool ok = split_by(&r->split, buffer_string(&by), err);
    const struct rset *rest = rset_assemble(r->store, &r->split.rest, err);

    if (!ok || !rest)
        return false;
    return rset_is_empty(rest) || add_new_group(r, rest, NULL, err);
}

static void warn_of_outsiders(struct store *store, const struct rset *set,
                              const struct operand *cluster, struct error *err)
{
    struct error quiet = {0};
    const struct rset *outside = rset_combine(store, SET_SUBTRACT, set, cluster,
                                              (struct matching){.keep_foreign = true}, &quiet);
    SCOPED struct buffer name = {0};

    if (!outside && quiet.kind == ERROR_NO)
        error_warn(err, "not counted: %s", quiet.message);
    if (!outside || !outside->run_count)
        return;
    put_run_name(&name, outside->runs);
    error_warn(err, "not counted: what the cluster does not have, on %" PRIu64 " nodes from %s on",
               rset_node_count(outside), buffer_string(&name));
}

static void end_tables(struct reporter *r, struct buffer *out, const struct part *whole)
{
    if (r->report->count)
        put_char(out, '\n');
    if (!r->report->by)
        add_rows(r, whole);
    sink_end(&r->totals);
    if (r->overlap)
        put_string(out, "A partly held node, socket or the like is both HELD and FREE.\n");
    if (r->report->cluster) {
        put_char(out, '\n');
        sink_end(&r->blocks);
    }
    put_spread(r->store, out, r->set, r->report);
}

static void put_json(struct reporter *r, struct buffer *out, const struct part *whole)
{
    put_char(out, '{');
    if (r->set->heading.job)
        put_member(out, "job", r->set->heading.job);
    put_json_members(r, out, &whole->measures);
    put_spread(r->store, out, r->set, r->report);
    if (r->report->by) {
        put_member(out, "by", r->report->by);
        put_format(out, ",\"groups\":[%s]", buffer_string(&r->groups));
    }
    put_string(out, "}\n");
}

static bool put_report(struct reporter *r, struct buffer *out, struct part *whole,
                       struct error *err)
{
    struct set_report *report = r->report;
    struct measured_set alone = {r->set};
    struct measured_set *subject = report->cluster ? &report->whole : &alone;

    if (!measure_part(r, subject, whole, err))
        return false;
    VECTOR_EACH (struct measured_set, group, report->groups)
        if (!add_group(r, group, err))
            return false;
    if (report->by && !report->groups.len && !add_groups(r, subject->set, err))
        return false;
    if (r->report->form == FORM_TABLE) {
        end_tables(r, out, whole);
    } else if (r->report->form == FORM_JSON) {
        put_json(r, out, whole);
    } else {
        put_figures(r, out, whole);
        put_spread(r->store, out, r->set, r->report);
        put_text(out, buffer_text(&r->groups));
    }
    return true;
}

static bool learn_cluster(struct store *store, struct set_report *report, struct error *err)
{
    const struct rset *unavailable = rset_unavailable(store, report->cluster, err);

    if (!unavailable)
        return false;
    report->any_unavailable = !rset_is_empty(unavailable);
    report->whole.set = report->cluster;
    return operand_make(store, &report->cluster, 1, (struct matching){0}, &report->operand, err);
}

static bool has_exclusive_job(const struct rset *set)
{
    for (size_t i = 0; i < set->run_count; i++)
        if (node_attr(set->runs[i].node.profile, EXCLUSIVE_JOB))
            return true;
    return false;
}

bool put_set_metrics(struct store *store, struct buffer *out, const struct rset *set,
                     struct set_report *report, struct error *err)
{
    struct reporter r = {.store = store, .report = report, .set = set};
    struct part whole = {0};

    if (report->cluster) {
        if (!operand_make(store, &set, 1, (struct matching){0}, &r.held, err))
            return false;
        if (!report->count && !learn_cluster(store, report, err))
            return false;
        warn_of_outsiders(store, set, &report->operand, err);
        r.any_unavailable = report->any_unavailable || has_exclusive_job(set);
    }
    if (report->form == FORM_TABLE)
        begin_tables(&r, out);
    const bool ok = put_report(&r, out, &whole, err);

    report->count++;
    measures_free(&whole.measures);
    sink_discard(&r.totals);
    sink_discard(&r.blocks);
    memory_release(&r.groups);
    return ok;
}

void set_report_free(struct set_report *report)
{
    prometheus_free(&report->page);
    memory_release(&report->groups);
}
