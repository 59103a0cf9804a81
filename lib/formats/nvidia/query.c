/* The NVLink domain in the CSV of nvidia-smi --query-gpu, which has a row for each GPU of one
 * machine. Without a header it must have just the two fields. */
#include "formats/nvidia/smi.h"

#include "formats/nvidia/wiring.h"
#include "io/table.h"
#include "sets/model/nvlink_domain.h"

enum { MOST_DOMAINS = 64, LONGEST_HEADER = 16384 };

/* Each is NO_COLUMN if it is absent. A count of 0 means that there is no header. */
struct columns {
    size_t count, uuid, clique, state, status;
};

static struct text field(const struct csv *csv, size_t column)
{
    return text_trim(csv_cell(csv, column));
}

static size_t column_named(const struct csv *csv, const char *name)
{
    for (size_t i = 0; i < csv->row.len; i++)
        if (heading_is(field(csv, i), text_of(name)))
            return i;
    return NO_COLUMN;
}

static bool read_header(const struct csv *csv, struct columns *columns)
{
    const size_t uuid = column_named(csv, "fabric_cluster_uuid");
    const size_t clique = column_named(csv, "fabric_clique_id");

    if (uuid == NO_COLUMN && clique == NO_COLUMN)
        return false;
    *columns = (struct columns){csv->row.len, uuid, clique, column_named(csv, "fabric_state"),
                                column_named(csv, "fabric_status")};
    return true;
}

/* What nvidia-smi prints in place of a value. */
static bool is_message(struct text field)
{
    return text_is(field, "N/A") || (text_starts(field, "[") && text_ends(field, "]"));
}

static bool is_pair(struct text uuid, struct text clique)
{
    uint64_t number;

    if (!is_cluster_uuid(uuid) && !is_message(uuid))
        return false;
    return text_to_u64(clique, &number) || is_message(clique);
}

static bool is_first_row(const struct csv *csv)
{
    const struct text first = field(csv, 0), second = field(csv, 1);
    struct columns columns;

    if (read_header(csv, &columns))
        return true;
    if (csv->row.len != 2)
        return false;
    if (!is_cluster_uuid(first) && !is_cluster_uuid(second) && !text_contains(first, "N/A"))
        return false;
    return is_pair(first, second) || is_pair(second, first);
}

static bool recognises(const struct document *document)
{
    struct text rest = text_trim(document->text), line;
    struct error ignored = {0};

    rest.len = LESSER(rest.len, LONGEST_HEADER);
    if (!text_line(&rest, &line))
        return false;
    struct csv csv = csv_open(line, 0);
    const bool is_ours = csv_next(&csv, &ignored) == STEP_MORE && is_first_row(&csv);

    csv_close(&csv);
    return is_ours;
}

static bool read_row(struct store *store, const struct csv *csv, struct columns columns,
                     const struct attrs **within, struct error *err)
{
    if (!columns.count) {
        const bool is_reversed = csv->row.len == 2 && !is_pair(field(csv, 0), field(csv, 1));

        columns = (struct columns){2, is_reversed, !is_reversed, NO_COLUMN, NO_COLUMN};
    }
    if (columns.uuid == NO_COLUMN || columns.clique == NO_COLUMN)
        return FAIL(err, "an NVLink domain needs both fabric.clusterUuid and fabric.cliqueId");
    if (csv->row.len != columns.count ||
        !is_pair(field(csv, columns.uuid), field(csv, columns.clique)))
        return FAIL(err, "expected %zu fields, with a cluster's UUID and a clique's number",
                    columns.count);
    if (columns.state != NO_COLUMN && columns.status != NO_COLUMN &&
        !smi_fabric_is_joined(field(csv, columns.state), field(csv, columns.status)))
        return true;
    *within =
        within_nvlink_domain(store, *within, field(csv, columns.uuid), field(csv, columns.clique));
    if (attrs_count(*within) > MOST_DOMAINS)
        return FAIL(err, "more than the limit of %d NVLink domains for one node", MOST_DOMAINS);
    return true;
}

/* The node is held alone, so that a union with an inventory adds nothing but the domain. */
static struct node node_within(struct store *store, const struct attrs *within)
{
    SCOPED struct hold_list alone = {0};

    hold_add(&alone, (struct hold){atom_of(store, "node"), .kind = HOLD_ALONE,
                                   .ids = idset_run(store, 0, 1)});
    return (struct node){profile_make(store, (struct profile){.within = within}),
                         holds_take(store, &alone)};
}

/* The GPUs of a node are nearly always in one domain, and a clique that is cut short is another. */
static bool read_rows(struct store *store, struct csv *csv, bool is_open,
                      const struct attrs **within, struct error *err)
{
    struct columns columns = {0};
    const struct attrs *earlier = NULL;
    bool has_gpu = false;
    enum step step;

    while ((step = csv_next(csv, err)) == STEP_MORE) {
        if (read_header(csv, &columns))
            continue;
        earlier = *within;
        if (!read_row(store, csv, columns, within, err))
            return error_place(err, csv->row_start);
        has_gpu = true;
    }
    if (step != STEP_END)
        return false;
    if (is_open && earlier && attrs_count(earlier) < attrs_count(*within))
        return FAIL(err, "the last line has no end, and a domain of its own; is it cut off? If "
                         "not, end that line");
    return has_gpu || FAIL(err, "cut off before the first GPU");
}

static bool read_query(struct reading *reading, const struct document *document, struct error *err)
{
    struct csv csv = csv_open(document->text, 0);
    const struct attrs *within = NULL;
    const bool ok = read_rows(reading->store, &csv, lacks_line_end(document->text), &within, err);

    csv_close(&csv);
    if (!ok)
        return false;
    return reading_add_labelled(reading, document, node_within(reading->store, within), 0, err);
}

const struct format format_nvidia_query = {
    .name = "nvidia-query",
    .summary = "nvidia-smi's CSV of fabric.clusterUuid and fabric.cliqueId: an NVLink domain",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_query,
};
