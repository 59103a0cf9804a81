/* Reads any of Slurm's configuration files, or several as one, into one set.
 *
 * Each statement claims the hosts that it names: a run whose holds are the statement's number.
 * Laying the claims over one another cuts the hosts into runs that the same statements describe,
 * so the cost follows the lines and not the hosts. */
#include "formats/slurm/conf_node.h"

#include "formats/slurm/conf_cut.h"
#include "formats/slurm/conf_fabric.h"
#include "formats/slurm/conf_gres.h"
#include "formats/slurm/conf_members.h"
#include "formats/slurm/conf_settings.h"
#include "formats/slurm/topology_choice.h"
#include "sets/algebra/gpu_numbering_slurm.h"

#define CLAIM "statement"

struct reader {
    struct store *store;
    struct statements list;
    struct open_files open;
    struct runs claims;
    struct rset_draft draft;
    bool has_records; /* slurm.conf is there, and decides which nodes there are */
    bool orders_only;
    struct statements settings; /* the lines of the cluster that have a say in each node */
    struct statements for_all;  /* the lines that count for a node which slurm.conf lacks */
};

static struct run claim_of(struct store *store, size_t number)
{
    SCOPED struct hold_list list = {0};

    hold_add_ids(&list, atom_of(store, CLAIM), idset_run(store, number, 1));
    return (struct run){.node = {node_bare(store).profile, holds_take(store, &list)}};
}

static bool add_hosts(struct reader *reader, struct text list, struct hostlist *hosts,
                      struct error *err)
{
    return !text_trim(list).len || hostlist_parse(reader->store, list, hosts, err);
}

static bool add_defined(struct reader *reader, struct text feature, struct hostlist *hosts,
                        struct error *err)
{
    return conf_add_defined(reader->store, &reader->list, feature, hosts, err);
}

static bool add_listed(struct reader *reader, struct text list, struct hostlist *hosts,
                       struct error *err)
{
    if (text_is_nocase(list, "all"))
        return add_defined(reader, (struct text){0}, hosts, err);
    return add_hosts(reader, list, hosts, err);
}

/* The name of a node set stays among the hosts, where it is dropped as no node's. */
static bool add_partition(struct reader *reader, const struct statement *partition,
                          struct hostlist *hosts, struct error *err)
{
    struct text nodes = statement_get(partition, "Nodes");

    if (!add_listed(reader, nodes, hosts, err))
        return false;
    for (size_t i = 0; i < reader->list.len; i++) {
        const struct statement *set = reader->list.at[i];

        if (set->kind != STATEMENT_NODE_SET || !conf_list_has(nodes, statement_name(set)))
            continue;
        struct text feature = statement_get(set, "Feature");

        if (!add_listed(reader, statement_get(set, "Nodes"), hosts, err) ||
            (feature.len && !add_defined(reader, feature, hosts, err)))
            return statement_blame(set, err);
    }
    return true;
}

/* A line without NodeName is about whichever node reads it. */
static bool add_gres_hosts(struct reader *reader, const struct statement *line,
                           struct hostlist *hosts, struct error *err)
{
    struct text nodes = statement_get(line, "NodeName");

    if (nodes.at)
        return add_hosts(reader, nodes, hosts, err);
    return add_defined(reader, (struct text){0}, hosts, err);
}

static bool add_named(struct reader *reader, const struct statement *line, struct hostlist *hosts,
                      struct error *err)
{
    switch (line->kind) {
    case STATEMENT_NODE:
        if (!add_hosts(reader, statement_name(line), hosts, err))
            return false;
        return hosts->len || INVALID(err, "NodeName names no host");
    case STATEMENT_DOWN:
        return add_listed(reader, statement_name(line), hosts, err);
    case STATEMENT_PARTITION:
        return add_partition(reader, line, hosts, err);
    case STATEMENT_GRES:
        return add_gres_hosts(reader, line, hosts, err);
    case STATEMENT_SWITCH:
    case STATEMENT_BLOCK:
        return add_hosts(reader, statement_get(line, "Nodes"), hosts, err);
    default:
        return true;
    }
}

static bool unite_claims(void *context, struct run *stack, size_t count, struct runs *out,
                         struct error *err)
{
    SCOPED struct hold_list list = {0};
    struct run united = *stack;

    (void)err;
    for (size_t i = 0; i < count; i++) {
        hold_add_all(&list, stack[i].node.holds);
        if (stack[i].node.profile->attrs)
            united.node.profile = stack[i].node.profile;
    }
    united.node.holds = holds_take(context, &list);
    runs_add(out, united);
    return true;
}

static bool gather_claims(struct reader *reader, struct error *err)
{
    SCOPED struct hostlist hosts = {0};

    for (size_t i = 0; i < reader->list.len; i++) {
        const struct statement *line = reader->list.at[i];

        hosts.len = 0;
        if (!add_named(reader, line, &hosts, err))
            return statement_blame(line, err);
        const struct run claim = claim_of(reader->store, i);
        uint64_t named = hostlist_count(&hosts);

        if (line->kind == STATEMENT_NODE && !reader->orders_only &&
            !conf_keep_settings(reader->store, line, &hosts, claim, &reader->claims, err))
            return statement_blame(line, err);
        hostlist_sort(&hosts);
        if (line->kind == STATEMENT_NODE && hostlist_count(&hosts) < named)
            return INVALID(err, "NodeName names a host twice") || statement_blame(line, err);
        if (hosts.len)
            runs_add_group(&reader->claims, &hosts, NULL, claim);
        if (!runs_check_limit(&reader->claims, err))
            return statement_blame(line, err);
    }
    return runs_overlay(&reader->claims, KEY_HOST, unite_claims, reader->store, err);
}

static bool add_nodes(struct reader *reader, struct run run, struct hostlist *undefined,
                      struct error *err)
{
    SCOPED struct statements about = {0};
    const struct attrs *settings = run.node.profile->attrs;
    const struct statement *open_unit = NULL;
    bool defined = false, described = false;

    IDSET_EACH (walk, holds_ids(run.node.holds, CLAIM, HOLD_IDS)) {
        const struct statement *line = reader->list.at[walk.id];

        if (defined && line->kind == STATEMENT_NODE)
            return INVALID(err, "defined twice") || run_blame(&run, err) ||
                   statement_blame(line, err);
        defined = defined || line->kind == STATEMENT_NODE;
        described = described || statement_is_container(line);
        if (statement_is_container(line) && conf_is_open(&reader->open, walk.id) &&
            !text_ends(statement_get(line, "Nodes"), "]"))
            open_unit = line;
        PUSH(about, line);
    }
    if (reader->has_records && !defined && !reader->orders_only) {
        if (open_unit)
            return FAIL(err, "no node of slurm.conf, in a last line that has no end; is the file "
                             "cut off? If not, end that line") ||
                   run_blame(&run, err) || statement_blame(open_unit, err);
        if (described)
            hostlist_add(undefined, run_span(&run));
        return true;
    }
    for (size_t i = 0; !defined && i < reader->for_all.len; i++)
        PUSH(about, reader->for_all.at[i]);
    PUSH_ALL(about, reader->settings.at, reader->settings.len);
    if (!conf_node_build(reader->store, &about, reader->orders_only, &run.node, err))
        return run_blame(&run, err);
    struct profile profile = *run.node.profile;

    profile.attrs = attrs_merge(reader->store, profile.attrs, settings);
    run.node.profile = profile_make(reader->store, profile);
    runs_add(&reader->draft.runs, run);
    return true;
}

/* A line without NodeName claims the nodes of slurm.conf, and there may be others. */
static void find_lines_for_all(struct reader *reader)
{
    for (size_t i = 0; i < reader->list.len; i++) {
        const struct statement *line = reader->list.at[i];

        if (statement_is_about_gpus(line) && !statement_get(line, "NodeName").at &&
            (reader->orders_only || !statement_get(line, "Name").at))
            PUSH(reader->for_all, line);
    }
}

static void find_setting(struct reader *reader, const char *key)
{
    for (size_t i = reader->list.len; i-- > 0;) {
        if (statement_get(reader->list.at[i], key).at) {
            PUSH(reader->settings, reader->list.at[i]);
            return;
        }
    }
}

static bool add_all_nodes(struct reader *reader, struct error *err)
{
    SCOPED struct hostlist undefined = {0};
    SCOPED struct buffer names = {0};

    find_lines_for_all(reader);
    find_setting(reader, "SlurmdParameters");
    find_setting(reader, "SchedulerParameters");
    for (size_t i = 0; i < reader->claims.len; i++)
        if (!add_nodes(reader, reader->claims.at[i], &undefined, err))
            return false;
    put_sorted_hosts(&names, &undefined, DIALECT_SLURM);
    if (names.len)
        error_warn(err, "in topology.%s but not in slurm.conf, and so left out: %s",
                   topology_default(&reader->list) ? "yaml" : "conf", buffer_string(&names));
    return true;
}

/* A file that says nothing of any host must not pass for an empty cluster unnoticed. */
static bool check_content(struct reader *reader, const struct document *document, struct error *err)
{
    const struct statements *list = &reader->list;

    reader->has_records = statements_have(list, STATEMENT_NODE);
    if (reader->has_records)
        return true;
    if (topology_default(list) && !statements_have(list, STATEMENT_SWITCH) &&
        !statements_have(list, STATEMENT_BLOCK))
        return FAIL(err, "a flat topology names no node; read the slurm.conf beside it");
    if (statements_have(list, STATEMENT_PARTITION) || statements_have(list, STATEMENT_DOWN) ||
        !(statements_have(list, STATEMENT_GRES) || statements_have(list, STATEMENT_SWITCH) ||
          statements_have(list, STATEMENT_BLOCK)))
        return FAIL(err, "no NodeName line defines a node");
    for (size_t i = 0; i < list->len; i++) {
        if (list->at[i]->kind == STATEMENT_GRES && !statement_get(list->at[i], "NodeName").at &&
            text_is_nocase(statement_get(list->at[i], "Name"), "gpu")) {
            error_warn(err,
                       "%s: lines without NodeName count only where read as part of slurm.conf",
                       document->name);
            break;
        }
    }
    return true;
}

static void reader_free(struct reader *reader)
{
    memory_release(&reader->open);
    memory_release(&reader->list);
    memory_release(&reader->claims);
    memory_release(&reader->for_all);
    memory_release(&reader->settings);
}

static bool read_statements(struct reader *reader, const struct document *document,
                            struct error *err)
{
    if (!conf_load(reader->store, document, &reader->list, &reader->open, err))
        return false;
    if (!topology_choose(reader->store, &reader->list, &reader->draft.heading.attrs, err))
        return false;
    if (!check_content(reader, document, err))
        return false;
    if (!conf_resolve_members(reader->store, &reader->list, err))
        return false;
    if (!conf_add_fabric(reader->store, &reader->list, reader->open.len, &reader->draft, err))
        return false;
    if (!gather_claims(reader, err))
        return false;
    return add_all_nodes(reader, err);
}

bool conf_read(struct reading *reading, const struct document *document, struct error *err)
{
    struct reader reader = {.store = reading->store};
    const bool ok = read_statements(&reader, document, err);

    for (size_t i = 0; i < reader.open.len; i++) {
        if (!ok)
            cut_excuse(reader.open.at[i].offset, err);
        else if (reading->cut)
            conf_note_cut(reading, &reader.list, &reader.open.at[i]);
    }
    reader_free(&reader);
    if (ok)
        return reading_add(reading, rset_assemble(reader.store, &reader.draft, err));
    rset_draft_free(&reader.draft);
    return false;
}

/* What has no say in the order is left out, so that a fault in it does no harm. */
static void keep_gpu_statements(struct statements *list)
{
    const size_t count = list->len;

    list->len = 0;
    for (size_t i = 0; i < count; i++)
        if (list->at[i]->kind == STATEMENT_NODE || statement_is_about_gpus(list->at[i]))
            list->at[list->len++] = list->at[i];
}

static bool read_orders(struct reader *reader, const char *path, struct conf_orders *orders,
                        struct error *err)
{
    struct node other;

    if (!conf_load_with_gres(reader->store, path, &reader->list, &reader->open, err))
        return false;
    keep_gpu_statements(&reader->list);
    if (!gather_claims(reader, err) || !add_all_nodes(reader, err) ||
        !conf_node_build(reader->store, &reader->for_all, true, &other, err))
        return false;
    orders->defines_nodes = statements_have(&reader->list, STATEMENT_NODE);
    orders->otherwise = slurm_order_of(other.profile);
    return true;
}

bool conf_read_orders(struct store *store, const char *path, struct conf_orders *orders,
                      struct error *err)
{
    struct reader reader = {.store = store, .orders_only = true};
    const bool ok = read_orders(&reader, path, orders, err);

    reader_free(&reader);
    if (!ok) {
        rset_draft_free(&reader.draft);
        return false;
    }
    orders->nodes = rset_assemble(store, &reader.draft, err);
    return orders->nodes;
}
