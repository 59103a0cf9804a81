/* Tells a site's files apart, and reads them in the order in which they depend on each other. */
#include "formats/slurm/site_parts.h"
#include "jobs/workload/site_job.h"

#define CONFIG_TITLE "Configuration data as of"

enum source_kind { SOURCE_TABLES, SOURCE_CONF, SOURCE_SHOWN_CONFIG, SOURCE_RESERVATIONS };

struct source {
    const struct document *document;
    enum source_kind kind;
    unsigned tables;              /* a bit for each site_table_kind that it has */
    bool has_other_clusters;      /* beside the site's */
    struct statements statements; /* of a slurm.conf */
};

NAMED_VECTOR(sources, struct source);

static bool has_line(struct text text, const char *start)
{
    struct text line;

    while (text_line(&text, &line))
        if (text_starts(text_trim(line), start))
            return true;
    return false;
}

static enum source_kind kind_of(const struct document *document)
{
    if (has_line(document->text, RESERVATION_OPENER) ||
        has_line(document->text, "No reservations in the system"))
        return SOURCE_RESERVATIONS;
    if (has_line(document->text, CONFIG_TITLE))
        return SOURCE_SHOWN_CONFIG;
    return format_slurm_conf.recognises(document) ? SOURCE_CONF : SOURCE_TABLES;
}

/* The plugins' own settings follow Slurm's, each under a heading that ends in a colon. */
static void add_shown_fields(struct store *store, struct text text, struct fields *fields)
{
    struct text value, key;

    while (text_line(&text, &value) && !text_ends(text_trim(value), "Configuration:")) {
        text_split(&value, '=', &key);
        if (value.at)
            PUSH(*fields, (struct field){text_trim(key), atom_text(atom(store, text_trim(value)))});
    }
}

static bool load_conf(struct site *site, struct source *source, struct fields *fields,
                      struct error *err)
{
    SCOPED struct open_files open = {0};

    if (!conf_load(site->store, source->document, &source->statements, &open, err))
        return document_blame(source->document, err);
    for (size_t i = 0; i < source->statements.len; i++)
        if (source->statements.at[i]->kind == STATEMENT_OTHER)
            PUSH_ALL(*fields, source->statements.at[i]->fields, source->statements.at[i]->count);
    return true;
}

/* The last value of a key counts, and slurm.conf comes last, since a user may have edited it to ask
 * what if. */
static bool gather_settings(struct site *site, struct sources *sources, struct fields *fields,
                            const struct source **last, struct error *err)
{
    VECTOR_EACH (const struct source, source, *sources) {
        if (source->kind == SOURCE_SHOWN_CONFIG) {
            add_shown_fields(site->store, source->document->text, fields);
            *last = source;
        }
    }
    VECTOR_EACH (struct source, source, *sources) {
        if (source->kind != SOURCE_CONF)
            continue;
        if (!load_conf(site, source, fields, err))
            return false;
        *last = source;
    }
    return true;
}

static bool is_of_site(const struct site *site, struct text cluster)
{
    return site->cluster && text_is_nocase(cluster, site->cluster);
}

/* An aligned table may have only the start of the name. */
static bool may_be_of_site(const struct site *site, struct site_cell cluster)
{
    if (!site->cluster || !cluster.is_cut)
        return is_of_site(site, cluster.text);
    const size_t len = cluster.text.len - text_ends(cluster.text, "+");

    return strncasecmp(site->cluster, cluster.text.at, len) == 0;
}

/* Finds which tables it has. A database may serve several clusters, and then only the rows of the
 * site's count. */
static bool survey_tables(struct site *site, struct source *source, struct error *err)
{
    struct site_table table = site_table_open(source->document->text);
    SCOPED_MAP struct map clusters = {0};
    const char *first = NULL;
    bool has_own = false;
    enum step step;

    while ((step = site_table_next(&table, err)) == STEP_MORE) {
        const struct site_cell cluster = site_cell(&table, "Cluster");

        if (cluster.text.len && !first)
            first = atom(site->store, cluster.text);
        if (cluster.text.len)
            map_add(&clusters, cluster.text);
        has_own = has_own || may_be_of_site(site, cluster);
    }
    source->tables = table.kinds;
    source->has_other_clusters = clusters.len > 1;
    site_table_close(&table);
    if (step == STEP_FAILED)
        return false;
    if (!source->tables)
        return FAIL(err, "this is not the output of sacctmgr show event, assoc, qos or reservation "
                         "with its header, of sshare, or of scontrol show reservation or config");
    if (first && site->cluster && !has_own)
        return FAIL(err,
                    "it has rows of the cluster %.40s, and none of ClusterName=%.40s; "
                    "run sacctmgr -P with cluster=%.40s, or correct ClusterName",
                    first, site->cluster, site->cluster);
    if (clusters.len > 1 && !has_own)
        return FAIL(err,
                    "it has the rows of %zu clusters, and no ClusterName says which is meant; "
                    "run sacctmgr -P with cluster=NAME",
                    clusters.len);
    document_warn_if_open(source->document, err);
    return true;
}

static bool take_row(struct site_reader *reader, const struct source *source,
                     const struct site_table *table, struct error *err)
{
    struct text cluster;

    if (source->has_other_clusters) {
        if (!site_whole_cell(table, "Cluster", &cluster, err))
            return false;
        if (cluster.len && !is_of_site(reader->site, cluster))
            return true;
    }
    switch (table->kind) {
    case SITE_QOS:
        return site_take_qos(reader, table, err);
    case SITE_EVENTS:
        return site_take_event(reader, table, err);
    case SITE_RESERVATIONS:
        return site_take_past_reservation(reader, table, err);
    default:
        return site_take_association(reader, table, err);
    }
}

static bool read_rows(struct site_reader *reader, const struct source *source,
                      enum site_table_kind kind, struct error *err)
{
    struct site_table table = site_table_open(source->document->text);
    bool ok = true;

    reader->last_draft = SITE_NONE;
    reader->path.len = 0;
    while (ok && site_table_next(&table, err) == STEP_MORE)
        ok = table.kind != kind || take_row(reader, source, &table, err);
    site_table_close(&table);
    if (ok)
        return true;
    error_place(err, table.offset);
    return document_blame(source->document, err);
}

/* scontrol's output has no end that could be told, so what else the file had would be lost. */
static bool check_alone(const struct source *source, struct error *err)
{
    struct site_table table = site_table_open(source->document->text);
    struct error ignored = {0};

    site_table_next(&table, &ignored);
    site_table_close(&table);
    if (table.kinds || (source->kind == SOURCE_RESERVATIONS && has_line(table.text, CONFIG_TITLE)))
        return FAIL(err, "give each output of scontrol a file of its own");
    return true;
}

/* Defaults would stand in for the settings that are lost. The controllers' states come last. */
static bool is_cut_config(struct text text)
{
    return lacks_line_end(text) && !has_line(text, "Slurmctld(");
}

static bool survey(struct site_reader *reader, struct source *source, struct error *err)
{
    if (source->kind == SOURCE_CONF)
        return true;
    if (source->kind == SOURCE_SHOWN_CONFIG && is_cut_config(source->document->text))
        return FAIL(err, IS_CUT_OFF) || error_place(err, source->document->text.len);
    if (source->kind != SOURCE_TABLES)
        return check_alone(source, err);
    if (!survey_tables(reader->site, source, err))
        return false;
    if (source->tables & 1u << SITE_RESERVATIONS)
        reader->has_past_reservations = true;
    return true;
}

static bool read_outputs(struct site_reader *reader, struct sources *sources, struct error *err)
{
    VECTOR_EACH (struct source, source, *sources)
        if (!survey(reader, source, err))
            return document_blame(source->document, err);
    VECTOR_EACH (const struct source, source, *sources)
        if (source->kind == SOURCE_RESERVATIONS &&
            !site_take_reservations(reader, source->document->text, err))
            return document_blame(source->document, err);
    for (enum site_table_kind kind = 0; kind < SITE_TABLE_KINDS; kind++)
        VECTOR_EACH (const struct source, source, *sources)
            if (source->tables & 1u << kind && !read_rows(reader, source, kind, err))
                return false;
    return site_build_associations(reader, err);
}

static void omit_other_gres(struct site *site, const struct statement *node)
{
    struct text rest = statement_get(node, "Gres"), gres;

    if (field_is_unset(rest))
        return;
    while (text_split(&rest, ',', &gres))
        if (gres.len && !is_digit(gres.at[0])) /* the rest of a list of sockets, (S:0,1) */
            site_omit_gres(site, gres);
}

static bool read_conf(struct site *site, const struct statement *settings,
                      const struct source *source, struct error *err)
{
    const struct statements *list = &source->statements;
    const struct text plugin = statement_get(settings, "TopologyPlugin");

    for (size_t i = 0; i < list->len; i++)
        if (list->at[i]->kind == STATEMENT_PARTITION &&
            !site_take_partition(site, settings, list, list->at[i], err))
            return statement_blame(list->at[i], err);
    for (size_t i = 0; i < list->len; i++)
        if (list->at[i]->kind == STATEMENT_NODE)
            omit_other_gres(site, list->at[i]);
    if (plugin.len && !conf_key_among(plugin, "topology/none topology/default topology/flat") &&
        !statements_have(list, STATEMENT_SWITCH) && !statements_have(list, STATEMENT_BLOCK))
        site_omit(site, "switches, without a topology.conf beside a file named slurm.conf");
    return true;
}

static void omit_association_limits(struct site *site, const char *command)
{
    if (site->associations.len)
        site_omit(site, "the limits of associations, without the columns of limits of %s", command);
    else
        site_omit(site, "the limits of associations, without %s", command);
}

static void omit_what_is_missing(const struct site_reader *reader)
{
    struct site *site = reader->site;
    const struct site_priority *priority = &site->priority;
    const char *command = site_table_command(SITE_ASSOCIATIONS);

    if (!site->has_configuration) {
        if (site->associations.len || site->qos.len)
            site_omit(site, "the priorities of QOS and associations, without a slurm.conf");
        return;
    }
    if (!site->associations.len && (priority->weight_fairshare > 0 || priority->weight_assoc > 0))
        site_omit(site, "the shares and priorities of accounts, without %s", command);
    if (site->enforce.limits && !reader->has_association_limits)
        omit_association_limits(site, command);
    if (!site->qos.len && (site->enforce.limits || priority->weight_qos > 0))
        site_omit(site, WITHOUT_QOS);
}

ORDER_BY_2(by_outage_start, struct site_outage, from, to)
ORDER_BY_2(by_reservation_start, struct site_reservation, from, to)

static bool read_sources(struct site_reader *reader, struct sources *sources, struct error *err)
{
    struct site *site = reader->site;
    SCOPED struct fields fields = {0};
    const struct source *configuration = NULL;

    if (!gather_settings(site, sources, &fields, &configuration, err))
        return false;
    const struct statement settings = {.fields = fields.at, .count = fields.len};

    if (configuration && !site_take_settings(site, &settings, err))
        return FAIL_IN(err, "%s: ", configuration->document->name);
    if (configuration && configuration->kind == SOURCE_SHOWN_CONFIG)
        site_omit(site, "the limits of partitions, without a slurm.conf");
    if (!read_outputs(reader, sources, err))
        return false;
    VECTOR_EACH (const struct source, source, *sources)
        if (source->kind == SOURCE_CONF && !read_conf(site, &settings, source, err))
            return document_blame(source->document, err);
    omit_what_is_missing(reader);
    SORT(site->outages, by_outage_start);
    SORT(site->reservations, by_reservation_start);
    return true;
}

bool site_read(struct site *site, const struct document *documents, size_t count, struct error *err)
{
    struct site_reader reader = {.site = site};
    SCOPED struct sources sources = {0};

    ARRAY_EACH (const struct document, document, documents, count)
        PUSH(sources, (struct source){.document = document, .kind = kind_of(document)});
    const bool ok = read_sources(&reader, &sources, err);

    VECTOR_EACH (struct source, source, sources)
        memory_release(&source->statements);
    memory_release(&reader.drafts);
    memory_release(&reader.path);
    map_free(&reader.stretches);
    map_free(&reader.draft_places);
    map_free(&reader.users_with_partitions);
    return ok;
}
