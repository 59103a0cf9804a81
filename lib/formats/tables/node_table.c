/* A table with a row for each node, or list of like nodes: its CPUs, GPUs and memory, and
 * attributes. What the table has no figure for is unknown, and not none. */
#include "base/hint.h"
#include "base/limits.h"
#include "formats/advice.h"
#include "formats/format.h"
#include "formats/slurm/record.h"
#include "sets/edit/host_table.h"

#include <inttypes.h>
#include <math.h>

#define SURE_HOST_COLUMNS "host hostname node nodename nodelist"

enum node_column { HOST, CPUS, CORES, GPUS, MEMORY, GPU_MODEL, GRES, STATE, COLUMNS };

static const struct table_field fields[COLUMNS] = {
    [HOST] = {"host", TABLE_TEXT, HOST_COLUMN_ALIASES},
    [CPUS] = {"cpus", TABLE_COUNT, "ncpus num_cpus num_cpu cpu_num cpu_count cap_cpu", "cpu"},
    [CORES] = {"cores", TABLE_COUNT, "ncores num_cores core_count"},
    [GPUS] = {"gpus", TABLE_COUNT,
              "ngpus num_gpus num_gpu gpu_num gpu_count cap_gpu number_of_gpus"},
    [MEMORY] = {"memory", TABLE_SIZE, "mem ram cap_mem"},
    [GPU_MODEL] = {"gpu_model", TABLE_TEXT, "gpu_type"},
    [GRES] = {"gres", TABLE_TEXT},
    [STATE] = {"state", TABLE_TEXT},
};

struct reader {
    struct host_table hosts;
    struct table_binding at[COLUMNS];
    struct rset_draft draft;
    struct hostlist row_hosts;
};

static bool bind_all(struct table_binding *at, const struct table *table)
{
    bool has_resources = false;

    for (size_t i = 0; i < COLUMNS; i++) {
        at[i] = table_bind(table, &fields[i]);
        if (at[i].column != NO_COLUMN && ((i >= CPUS && i <= MEMORY) || i == GRES))
            has_resources = true;
    }
    return has_resources;
}

/* What --to csv writes of a set has a row for each resource, not for each host. */
static bool is_export(const struct table *table)
{
    return table_has(table, "rank") && table_has(table, "type") && table_has(table, "parent");
}

static bool is_header(const struct table *table)
{
    struct table_binding at[COLUMNS];

    /* That is a comment, as of lscpu -p. */
    if (table->columns.len < 2 || text_starts(table_cell(table, 0), "#"))
        return false;
    const bool has_resources = bind_all(at, table);

    /* Anything has a name, and "nodes" is as often a count. */
    if (table_has(table, SURE_HOST_COLUMNS))
        return true;
    return has_resources && at[HOST].column != NO_COLUMN;
}

static const struct table_kind kind = {is_header, "node", .takes_map = true};

/* Whether the first row bears the header out. A job's hosts are not all its own, and under a
 * heading such as "name" or "nodes" there may be a person or a count. */
static bool starts_with_node(const struct table *table)
{
    const struct text names = table_cell(table, host_column_of(table));

    if (table_has(table, "job_id step_id") || number_look(names) != NO_NUMBER)
        return false;
    return table_has(table, SURE_HOST_COLUMNS) || !text_contains(names, " ");
}

/* sinfo and squeue share their headings, and the CPUS beside a NODELIST may be a job's in all. */
static bool is_of_slurm(const struct table *table)
{
    const struct text heading = table->columns.at[host_column_of(table)].heading;

    return text_is(heading, "NODELIST") && advice_on_command(table->csv.text);
}

static bool recognises(const struct document *document)
{
    if (!table_recognises(&kind, document))
        return false;
    /* A trial must not count as a use of the map. */
    struct table_options options = document->table ? *document->table : (struct table_options){0};
    struct table table = table_open(&kind, document, 0);
    struct error ignored = {0};

    table.options = &options;
    enum step step = table_find_header(&table, &ignored);

    if (step == STEP_MORE)
        step = table_next(&table, &ignored);
    /* The reader says what is wrong. */
    const bool found = step == STEP_FAILED || table_mapped(&table) || is_export(&table) ||
                       (step == STEP_MORE && starts_with_node(&table) && !is_of_slurm(&table) &&
                        !looks_like_gpu_query(document->text));

    table_close(&table);
    return found;
}

static bool take_header(void *context, struct host_table *hosts, struct error *err)
{
    struct reader *reader = context;
    struct table *table = &hosts->table;

    if (is_export(table))
        return FAIL(err, "this is the CSV that rsets writes of resources, which cannot be read "
                         "back; keep a set as JSON or YAML");
    if (!table_check_fields(table, fields, COLUMNS, ATTRIBUTE_PREFIX, err))
        return false;
    bind_all(reader->at, table);
    if (reader->at[GPUS].column == NO_COLUMN)
        reader->at[GPU_MODEL].column = NO_COLUMN;
    else
        reader->at[GRES].column = NO_COLUMN;
    /* Beside sockets, cores may be those of one socket, as they are in Slurm. */
    if (table_has(table, "sockets") && reader->at[CORES].column != NO_COLUMN &&
        !table->columns.at[reader->at[CORES].column].is_mapped)
        reader->at[CORES].column = NO_COLUMN;
    for (size_t i = CPUS; i < COLUMNS; i++) {
        if (reader->at[i].column == NO_COLUMN || i == GRES)
            continue;
        hosts->columns.at[reader->at[i].column].key = NULL;
        table->columns.at[reader->at[i].column].is_numeric = i <= MEMORY;
        table->columns.at[reader->at[i].column].holds_counts = i < MEMORY;
    }
    return true;
}

/* A number without a unit is bytes only if it could be nothing else. */
static bool check_memory(struct text cell, const struct table_binding *binding, struct text heading,
                         double bytes, struct error *err)
{
    if (bytes < 0 || bytes >= 0x1p63)
        return INVALID(err, "\"%.*s\" is not a size from 0 to 2^63-1", SHOWN(cell));
    if (binding->has_unit || is_letter(cell.at[cell.len - 1]) || bytes == 0 || bytes >= 0x1p32)
        return true;
    error_set(err, ERROR_INVALID, "\"%.*s\" has no unit; write it as 512G", SHOWN(cell));
    return error_hint(err, HINT_OR_MAP, "%.*s=memory:MiB", SHOWN(heading));
}

/* Leaves *figure UNKNOWN if the row has none. */
static bool read_figure(struct reader *reader, enum node_column column, double *figure,
                        struct error *err)
{
    struct table *table = &reader->hosts.table;
    const struct table_binding *binding = &reader->at[column];
    const struct text cell = table_cell(table, binding->column);

    *figure = UNKNOWN;
    if (cell_is_missing(cell))
        return true;
    const enum number_reading reading =
        table_amount(table, binding, fields[column].type, figure, err);
    bool ok;

    if (reading == NUMBER_REFUSED)
        return false;
    if (column != MEMORY)
        ok = (reading == NUMBER_READ && *figure >= 0 && *figure <= LIMIT_RESOURCES &&
              *figure == floor(*figure)) ||
             INVALID(err, "\"%.*s\" is not a whole number of %s up to %" PRIu32, SHOWN(cell),
                     fields[column].name, LIMIT_RESOURCES);
    else if (reading == NUMBER_ABSENT)
        ok = INVALID(err, "\"%.*s\" is not a size such as 512G", SHOWN(cell));
    else
        ok = check_memory(cell, binding, table->columns.at[binding->column].heading, *figure, err);
    return ok || table_blame(table, binding->column, err);
}

/* A CPU is a hardware thread. With no word on cores, it is a core too, as in slurm.conf. */
static bool read_cpus(struct reader *reader, struct record *record, struct error *err)
{
    double cpus, cores;

    if (!read_figure(reader, CPUS, &cpus, err) || !read_figure(reader, CORES, &cores, err))
        return false;
    record->cpus_unknown = !is_known(cpus) && !is_known(cores);
    if (!(cpus > 0)) {
        record->cores = cores > 0 ? (uint64_t)cores : 0;
        return true;
    }
    record->cores = (uint64_t)(cores > 0 ? cores : cpus);
    record->threads = (uint64_t)cpus / record->cores;
    if (record->cores * record->threads == (uint64_t)cpus)
        return true;
    error_set(err, ERROR_INVALID, "%.0f is no multiple of the %.0f cores", cpus, cores);
    error_hint(err, HINT_MAP_SOCKETS, "%.*s",
               SHOWN(reader->hosts.table.columns.at[reader->at[CPUS].column].heading));
    return table_blame(&reader->hosts.table, reader->at[CPUS].column, err);
}

static bool read_gpus(struct reader *reader, struct record *record, struct gres_list *gres,
                      struct error *err)
{
    const struct table *table = &reader->hosts.table;
    const struct text model = table_cell(table, reader->at[GPU_MODEL].column);
    const size_t listed = reader->at[GRES].column;
    double count;

    record->gres = gres;
    if (listed != NO_COLUMN)
        return gres_parse(reader->hosts.store, table_cell(table, listed), gres, err) ||
               table_blame(table, listed, err);
    if (!read_figure(reader, GPUS, &count, err))
        return false;
    record->gpus_unknown = !is_known(count);
    if (count > 0) {
        const struct text type = cell_is_missing(model) ? text_of("") : model;

        PUSH(*gres, (struct gres){.name = text_of("gpu"), .type = type, .count = (uint64_t)count});
    }
    return true;
}

/* A node that is "retired" must not pass for available. */
static bool read_state(struct reader *reader, struct attr_list *attrs, struct error *err)
{
    const struct table *table = &reader->hosts.table;
    const size_t column = reader->at[STATE].column;
    const struct text state = table_cell(table, column);

    if (record_knows_state(state)) {
        record_add_state(reader->hosts.store, state, attrs);
        return true;
    }
    if (cell_is_missing(state))
        return true;
    error_set(err, ERROR_INVALID,
              "\"%.*s\" does not tell if the node is available; write idle or down", SHOWN(state));
    error_hint(err, HINT_MAP_STATUS, "%.*s", SHOWN(table->columns.at[column].heading));
    return table_blame(table, column, err);
}

static bool read_node(struct reader *reader, struct node *node, struct error *err)
{
    struct store *store = reader->hosts.store;
    const struct table *table = &reader->hosts.table;
    SCOPED struct attr_list attrs = {0};
    SCOPED struct gres_list gres = {0};
    struct record record = {0};
    double memory;

    if (!host_table_attrs(&reader->hosts, &attrs, err))
        return false;
    if (!read_cpus(reader, &record, err))
        return false;
    if (!read_gpus(reader, &record, &gres, err))
        return false;
    if (!read_figure(reader, MEMORY, &memory, err))
        return false;
    record.memory = memory > 0 ? (uint64_t)memory : 0;
    if (!read_state(reader, &attrs, err))
        return false;
    record.attrs = attrs_take(store, &attrs);
    if (!record_build(store, &record, node, err))
        return error_place(err, table_offset(table, 0));
    /* A row without a figure still names a host. */
    if (!node->holds) {
        *node = node_bare(store);
        node->profile = profile_make(store, (struct profile){.attrs = record.attrs});
    }
    return true;
}

/* Almost any word is a legal host name, so a remark such as "n1 (old)" would add nodes. */
static bool is_list_of_names(struct text cell)
{
    const bool has_words = text_contains(cell, " ") && !text_contains(cell, ",");
    struct text word;

    if (cell_is_missing(cell))
        return false;
    while (text_word(&cell, &word)) {
        bool is_numbered = false;

        for (const char *c = word.at; c < word.at + word.len; c++) {
            if (!is_letter(*c) && !is_digit(*c) && !is_one_of(*c, "._-[],/"))
                return false;
            is_numbered = is_numbered || is_digit(*c);
        }
        if (has_words && !is_numbered)
            return false;
    }
    return true;
}

static bool check_names(const struct host_table *hosts, struct error *err)
{
    const struct text cell = table_cell(&hosts->table, hosts->host_column);

    if (is_list_of_names(cell))
        return true;
    error_set(err, ERROR_INVALID, "\"%.*s\" is not a host's name or a list of them", SHOWN(cell));
    return table_blame(&hosts->table, hosts->host_column, err);
}

static bool read_row(struct reader *reader, struct error *err)
{
    const size_t offset = table_offset(&reader->hosts.table, 0);
    struct hostlist *hosts = &reader->row_hosts;
    struct node node;

    hosts->len = 0;
    if (!host_table_hosts(&reader->hosts, hosts, err) || !check_names(&reader->hosts, err))
        return false;
    if (!read_node(reader, &node, err))
        return false;
    for (size_t i = 0; i < hosts->len; i++)
        PUSH(reader->draft.runs,
             (struct run){hosts->at[i].family, hosts->at[i].first, node,
                          (uint32_t)hosts->at[i].count, NO_RANK, .order = (uint32_t)offset});
    return runs_check_limit(&reader->draft.runs, err) || error_place(err, offset);
}

/* The last cell may have lost digits, or letters of a name or a state. */
static void note_cut(struct reading *reading, const struct document *document,
                     const struct reader *reader, enum step step, struct error *err)
{
    const struct csv *csv = &reader->hosts.table.csv;

    if (step == STEP_END)
        cut_note(reading->cut, document->name, NO_LINE_END, &reader->row_hosts, HARM_GARBLED,
                 HARM_NONE);
    else if (csv->at == csv->text.len)
        cut_excuse(csv->row_start, err);
}

static bool read_nodes(struct reading *reading, const struct document *document, struct error *err)
{
    struct reader reader = {.hosts = host_table_open(reading->store, &kind, document)};
    enum step step;

    while ((step = host_table_next(&reader.hosts, take_header, &reader, err)) == STEP_MORE &&
           read_row(&reader, err))
        continue;
    if (lacks_line_end(document->text))
        note_cut(reading, document, &reader, step, err);
    host_table_close(&reader.hosts);
    memory_release(&reader.row_hosts);
    if (step != STEP_END ||
        !runs_overlay(&reader.draft.runs, KEY_HOST, host_table_merge, reading->store, err)) {
        rset_draft_free(&reader.draft);
        return false;
    }
    if (!reading->cut)
        document_warn_if_open(document, err);
    return reading_add(reading, rset_assemble(reading->store, &reader.draft, err));
}

const struct format format_node_table = {
    .name = "node-table",
    .summary = "a table with a row for each node: its CPUs, GPUs, memory and attributes",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_nodes,
};
