/* Tables with a row for each measured path: caps-numa-benchmark and cccbench. */
#include "base/limits.h"
#include "formats/measurements/measured.h"
#include "io/csv.h"

enum { FROM, TO, LATENCY, BANDWIDTH, COLUMNS };
enum { LONGEST_HEADER = 4096 };

struct layout {
    const char *name, *edge_type;
    const char *columns[COLUMNS]; /* BANDWIDTH may be NULL */
    const char *types[2];         /* of the two ends */
    bool spread;                  /* the least and greatest latency are kept too */
};

static const struct layout caps_by_numa = {"caps-numa-benchmark",
                                           "transfer",
                                           {"src_numa", "target_numa", "ldlat(ns)", "bw(MB/s)"},
                                           {"numa", "numa"},
                                           false};
static const struct layout caps_by_cpu = {"caps-numa-benchmark",
                                          "transfer",
                                          {"src_cpu", "target_numa", "ldlat(ns)", "bw(MB/s)"},
                                          {"pu", "numa"},
                                          false};
static const struct layout cccbench = {
    "cccbench", "c2c", {"xcore", "ycore", "xylat", NULL}, {"core", "core"}, true};

/* The samples of one ordered pair. */
struct path {
    uint32_t ends[2];
    size_t samples;
    long double latency_sum, bandwidth_sum;
    double least, greatest;
};

struct table {
    struct store *store, *seen;
    const struct layout *layout;
    struct csv csv;
    size_t columns[COLUMNS];
    VECTOR(struct path) paths;
    VECTOR(struct mention) mentions;
};

static bool is_caps_header(const struct csv *csv)
{
    return csv_column_like(csv, "target_numa") != SIZE_MAX &&
           csv_column_like(csv, "src_numa src_cpu") != SIZE_MAX;
}

static bool is_cccbench_header(const struct csv *csv)
{
    return csv_column_like(csv, "xcore") != SIZE_MAX && csv_column_like(csv, "ycore") != SIZE_MAX;
}

static bool is_header(const struct csv *csv)
{
    return is_caps_header(csv) || is_cccbench_header(csv);
}

static bool has_header(const struct document *document, bool (*wanted)(const struct csv *csv))
{
    struct csv csv =
        csv_open((struct text){document->text.at, LESSER(document->text.len, LONGEST_HEADER)}, 0);
    struct error ignored = {0};
    bool has = csv_find_header(&csv, wanted, &ignored) == STEP_MORE;

    csv_close(&csv);
    return has;
}

bool caps_numa_recognises(const struct document *document)
{
    return has_header(document, is_caps_header);
}

bool cccbench_recognises(const struct document *document)
{
    return has_header(document, is_cccbench_header);
}

static bool read_header(struct table *table, struct error *err)
{
    struct csv *csv = &table->csv;

    if (table->layout == &caps_by_numa && csv_column_like(csv, "src_cpu") != SIZE_MAX) {
        if (csv_column_like(csv, "src_numa") != SIZE_MAX)
            return INVALID_AT(err, csv->row.at->offset, "the header has both src_numa and src_cpu");
        table->layout = &caps_by_cpu;
    }
    for (size_t i = 0; i < COLUMNS && table->layout->columns[i]; i++)
        if ((table->columns[i] = csv_column_like(csv, table->layout->columns[i])) == SIZE_MAX)
            return INVALID_AT(err, csv->row.at->offset, "the header has no column %s",
                              table->layout->columns[i]);
    return true;
}

static void mention(struct table *table, const char *type, uint32_t os, size_t offset)
{
    struct end key = {.type = atom_of(table->store, type), .id = os};

    if (store_number(table->seen, BYTES_OF(key), table->mentions.len) == table->mentions.len)
        PUSH(table->mentions, (struct mention){key.type, offset, os});
}

static void add_sample(struct table *table, uint32_t from, uint32_t to, double latency,
                       double bandwidth)
{
    uint32_t ends[] = {from, to};
    size_t index = store_number(table->seen, BYTES_OF(ends), table->paths.len);

    if (index >= table->paths.len)
        PUSH(table->paths, (struct path){.ends = {from, to}, .least = latency});
    struct path *path = &table->paths.at[index];

    path->samples++;
    path->latency_sum += latency;
    path->bandwidth_sum += bandwidth;
    path->least = LESSER(path->least, latency);
    path->greatest = GREATER(path->greatest, latency);
}

static bool read_row(struct table *table, struct error *err)
{
    const struct layout *layout = table->layout;
    uint32_t ends[2] = {0};
    double figures[COLUMNS] = {0}, number;
    SCOPED struct buffer spelled = {0};

    for (size_t i = 0; i < COLUMNS && layout->columns[i]; i++) {
        struct text name = text_of(layout->columns[i]);

        if (table->columns[i] >= table->csv.row.len)
            return INVALID_AT(err, table->csv.row.at->offset, "the row ends before its %s",
                              name.at);
        struct csv_cell cell = table->csv.row.at[table->columns[i]];

        spelled.len = 0;
        if (csv_number(&table->csv, cell.text, &number) && number >= 0) {
            put_real(&spelled, number);
            cell.text = buffer_text(&spelled);
        }
        if (i > TO ? !figure_parse(cell.text, name, cell.offset, &figures[i], err)
                   : !whole_parse(cell.text, name, cell.offset, 0, LIMIT_ID, &ends[i], err))
            return false;
        if (i <= TO)
            mention(table, layout->types[i], ends[i], cell.offset);
    }
    add_sample(table, ends[FROM], ends[TO], figures[LATENCY], figures[BANDWIDTH]);
    return table->paths.len <= LIMIT_EDGES ||
           INVALID_AT(err, table->csv.row.at->offset, "more than the limit of %u edges",
                      LIMIT_EDGES);
}

static bool read_rows(struct table *table, struct error *err)
{
    struct csv *csv = &table->csv;
    enum step step = csv_find_header(csv, is_header, err);

    if (step == STEP_END)
        return INVALID_AT(err, 0, "there is no header with %s and %s", table->layout->columns[FROM],
                          table->layout->columns[TO]);
    /* Runs that were joined repeat the header. */
    for (; step == STEP_MORE; step = csv_next(csv, err))
        if (!(is_header(csv) ? read_header(table, err) : read_row(table, err)))
            return false;
    return step == STEP_END &&
           (table->paths.len || INVALID_AT(err, 0, "there are no measurements under the header"));
}

static const struct attrs *path_attrs(const struct table *table, const struct path *path)
{
    struct store *store = table->store;
    SCOPED struct attr_list list = {0};

    attr_add(store, &list, "latency",
             as_quantity(store, (double)(path->latency_sum / path->samples), "ns"));
    if (table->layout->columns[BANDWIDTH])
        attr_add(store, &list, "bandwidth",
                 as_quantity(store, (double)(path->bandwidth_sum / path->samples), "MB/s"));
    if (table->layout->spread) {
        attr_add(store, &list, "latency_min", as_quantity(store, path->least, "ns"));
        attr_add(store, &list, "latency_max", as_quantity(store, path->greatest, "ns"));
    }
    return attrs_take(store, &list);
}

static const struct shape *table_shape(const struct table *table, struct error *err)
{
    struct store *store = table->store;
    const struct layout *layout = table->layout;
    struct shape_draft draft = draft_create(store, DETAIL_PART);
    struct edge_kind kind = {atom_of(store, layout->edge_type), atom_of(store, layout->name), NULL,
                             true};

    for (size_t i = 0; i < table->mentions.len; i++) {
        draft_add(&draft, 0, table->mentions.at[i].type, table->mentions.at[i].os, NULL);
        LAST(draft.resources).os = table->mentions.at[i].os;
    }
    for (size_t i = 0; i < table->paths.len; i++) {
        const struct path *path = &table->paths.at[i];
        struct end ends[] = {{.type = atom_of(store, layout->types[FROM]), .id = path->ends[FROM]},
                             {.type = atom_of(store, layout->types[TO]), .id = path->ends[TO]}};

        kind.attrs = path_attrs(table, path);
        edge_add(store, &draft.edges, kind, ends, COUNT_OF(ends));
    }
    return shape_build(store, &draft, err);
}

static bool read_table(struct store *store, struct text text, const struct layout *layout,
                       struct measured *measured, struct error *err)
{
    struct table table = {
        .store = store, .seen = store_create(), .layout = layout, .csv = csv_open(text, 0)};

    *measured = (struct measured){.kind = MEASURED_PATHS};
    if (read_rows(&table, err)) {
        measured->shape = table_shape(&table, err);
        measured->mention_count = table.mentions.len;
        measured->mentions =
            store_copy(store, table.mentions.at, table.mentions.len, sizeof *table.mentions.at);
    }
    memory_release(&table.paths);
    memory_release(&table.mentions);
    csv_close(&table.csv);
    store_destroy(table.seen);
    return measured->shape;
}

bool caps_numa_read(struct store *store, struct text text, struct measured *measured,
                    struct error *err)
{
    return read_table(store, text, &caps_by_numa, measured, err);
}

bool cccbench_read(struct store *store, struct text text, struct measured *measured,
                   struct error *err)
{
    return read_table(store, text, &cccbench, measured, err);
}
