#include "io/table.h"

enum { MOST_TITLES = 20, HEAD_BYTES = 1 << 16 };

struct table table_open(const struct table_kind *kind, const struct document *document,
                        char separator)
{
    return (struct table){.kind = kind,
                          .options = document->table,
                          .name = document->name,
                          .csv = csv_open(document->text, separator)};
}

void table_close(struct table *table)
{
    csv_close(&table->csv);
    memory_release(&table->columns);
    memory_release(&table->number);
    arena_free(&table->headings);
}

void table_continue(struct table *table, struct text text)
{
    table->csv.text = text;
    table->csv.at = table->csv.row.len = 0;
    table->surveyed = table->in_doubt = table->csv.open_quote = false;
}

struct text table_cell(const struct table *table, size_t column)
{
    return text_trim(csv_cell(&table->csv, column));
}

size_t table_offset(const struct table *table, size_t column)
{
    return table->csv.row.at[column < table->csv.row.len ? column : 0].offset;
}

bool table_blame(const struct table *table, size_t column, struct error *err)
{
    error_prefix(err, "%.*s ", SHOWN(table->columns.at[column].heading));
    return error_place(err, table_offset(table, column));
}

/* A spreadsheet pads every row to the longest. */
static size_t width_of(const struct csv *row)
{
    size_t width = row->row.len;

    while (width && !row->row.at[width - 1].text.len)
        width--;
    return width;
}

static bool repeats_header(const struct table *table, const struct csv *row)
{
    if (width_of(row) != table->columns.len)
        return false;
    for (size_t i = 0; i < table->columns.len; i++)
        if (!text_equal(text_trim(row->row.at[i].text), table->columns.at[i].heading))
            return false;
    return true;
}

void table_take_header(struct table *table, const struct csv *row)
{
    if (repeats_header(table, row))
        return;
    const size_t width = width_of(row);

    arena_free(&table->headings);
    table->columns.len = 0;
    for (size_t i = 0; i < width; i++) {
        struct text heading = text_trim(csv_cell(row, i));

        heading.at = arena_copy(&table->headings, heading.at, heading.len);
        PUSH(table->columns, (struct table_column){.heading = heading, .name = heading});
    }
    table_apply_map(table);
    table->headers++;
    table->surveyed = false;
}

static bool starts_with_digit(struct text text)
{
    return text.len && is_digit(text.at[0]);
}

/* As n[1,3,5] is, when it is cut at its commas. */
static bool is_host_list(const struct csv *row)
{
    for (size_t i = 0; i + 1 < row->row.len; i++) {
        const struct text cell = csv_cell(row, i);

        if (text_contains(cell, "[") && !text_contains(cell, "]"))
            return starts_with_digit(csv_cell(row, i + 1));
    }
    return false;
}

/* Every text is tried as a table, so most rows are turned down before any name is looked up. */
static bool may_be_header(const struct csv *row)
{
    if (starts_with_digit(csv_cell(row, 0)) && starts_with_digit(csv_cell(row, 1)))
        return false;
    return row->row.len > 1 && !is_host_list(row);
}

static enum step seek_header(struct table *table, struct error *err)
{
    for (int titles = 0; titles < MOST_TITLES; titles++) {
        const enum step step = csv_next(&table->csv, err);

        if (step != STEP_MORE)
            return step;
        if (!may_be_header(&table->csv))
            continue;
        table_take_header(table, &table->csv);
        if (table->kind->is_header(table))
            return STEP_MORE;
    }
    return STEP_END;
}

static bool accept_header(struct table *table, struct error *err)
{
    if (!table_check_map(table, err))
        return error_place(err, table_offset(table, 0));
    if (table_mapped(table))
        table->options->map_was_used = true;
    return true;
}

enum step table_find_header(struct table *table, struct error *err)
{
    const enum step step = seek_header(table, err);

    return step == STEP_MORE && !accept_header(table, err) ? STEP_FAILED : step;
}

/* The comma where there is no other, and else 0 for a search. A folded list of hosts is one row of
 * thousands of cells, which the search would read again for each separator. */
static char only_separator(struct text text)
{
    if (text_contains(text, ";") || text_contains(text, "\t") || text_contains(text, "|"))
        return 0;
    return ',';
}

bool table_recognises(const struct table_kind *kind, const struct document *document)
{
    struct document head = *document;
    struct error ignored = {0};

    head.text.len = LESSER(head.text.len, HEAD_BYTES);
    struct table table = table_open(kind, &head, only_separator(head.text));
    const bool found = seek_header(&table, &ignored) == STEP_MORE;

    table_close(&table);
    return found;
}

static size_t first_filled(const struct csv *row)
{
    size_t column = 0;

    while (!row->row.at[column].text.len)
        column++;
    return column;
}

/* Mostly empty, as a job is of which only some texts are known. A spreadsheet also pads a narrow
 * header, but hardly to so many cells. */
static bool is_sparse(const struct csv *row)
{
    enum { WIDE = 24 };
    size_t filled = 0;

    for (size_t i = 0; i < row->row.len; i++)
        filled += row->row.at[i].text.len > 0;
    return row->row.len >= WIDE && 2 * filled < row->row.len;
}

/* A row of data may hold a word such as "node" or "name", but hardly two of the headings. */
static bool is_like_header(const struct table *table, const struct csv *row)
{
    enum { MOST_COMPARED = 64 };
    size_t shared = 0;

    for (size_t i = 0; i < row->row.len; i++)
        if (starts_with_digit(row->row.at[i].text))
            return repeats_header(table, row);
    if (is_sparse(row))
        return repeats_header(table, row);
    for (size_t i = 0; i < LESSER(row->row.len, MOST_COMPARED); i++)
        for (size_t k = 0; k < LESSER(table->columns.len, MOST_COMPARED); k++)
            shared += table->columns.at[k].heading.len &&
                      heading_is(row->row.at[i].text, table->columns.at[k].heading);
    return shared >= LESSER(table->columns.len, 2);
}

static bool is_rule(const struct csv *row)
{
    bool ruled = false;

    for (size_t i = 0; i < row->row.len; i++) {
        const struct text cell = row->row.at[i].text;

        for (size_t k = 0; k < cell.len; k++)
            if (!is_one_of(cell.at[k], "-=:+"))
                return false;
        ruled = ruled || cell.len >= 3;
    }
    return ruled;
}

static bool is_blank(const struct csv *row)
{
    for (size_t i = 0; i < row->row.len; i++)
        if (!cell_is_missing(text_trim(row->row.at[i].text)))
            return false;
    return true;
}

static bool is_comment(const struct csv *row)
{
    const struct text first = csv_cell(row, 0);

    return text_starts(first, "# ") || (text_starts(first, "#") && width_of(row) == 1);
}

/* A sentence alone in its row, such as "Exported on Monday" or "(3 rows)". */
static bool is_note(const struct table *table)
{
    const struct text first = table_cell(table, 0);

    return table->columns.len > 1 && width_of(&table->csv) == 1 && !starts_with_digit(first) &&
           (text_contains(first, " ") || text_ends(first, ":"));
}

bool cell_is_total(struct text cell)
{
    static const char *const words[] = {
        "total", "totals", "grand total",    "subtotal", "sum",  "average", "mean",
        "summe", "gesamt", "gesamtergebnis", "somme",    "suma", "totale"};

    cell.len -= text_ends(cell, ":");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is_nocase(cell, words[i]))
            return true;
    return false;
}

/* A job may be called "sum", but then its row has other words, or no gap. */
static bool is_total(const struct table *table)
{
    const size_t first = first_filled(&table->csv);
    const struct text label = table_cell(table, first);
    bool has_gap = false;

    if (starts_with_digit(label) || !cell_is_total(label) || first >= table->columns.len)
        return false;
    for (size_t i = first + 1; i < table->columns.len; i++) {
        const struct text cell = table_cell(table, i);

        if (!cell_is_missing(cell) && is_letter(cell.at[0]))
            return false;
        has_gap = has_gap || !cell.len;
    }
    return has_gap || !text_among(label, "sum mean average");
}

static bool check_width(const struct table *table, struct error *err)
{
    const struct csv *csv = &table->csv;
    const size_t width = table->columns.len;

    if (width_of(csv) > width)
        return INVALID_AT(err, table_offset(table, width),
                          "more cells than the header has: %zu cells for %zu columns; quote a "
                          "cell that holds the separator",
                          width_of(csv), width);
    /* Some programs leave out a row's last empty cells, but they end its line. */
    if (csv->row.len >= width || is_one_of(csv->text.at[csv->at - 1], "\r\n"))
        return true;
    error_set(err, ERROR_UNKNOWN, "the row has %zu cells, and the header %zu; is the file cut off?",
              csv->row.len, width);
    return error_place(err, table_offset(table, 0));
}

static bool take_later_header(struct table *table, struct error *err)
{
    table_take_header(table, &table->csv);
    if (!table->kind->is_header(table))
        return INVALID_AT(err, table_offset(table, 0),
                          "this header starts another kind of table; give it a file of its own");
    return accept_header(table, err);
}

enum step table_next(struct table *table, struct error *err)
{
    struct csv *csv = &table->csv;
    enum step step;

    while ((step = csv_next(csv, err)) == STEP_MORE) {
        if (is_like_header(table, csv)) {
            table->joined++;
            if (!take_later_header(table, err))
                return STEP_FAILED;
        } else if (is_comment(csv) || is_rule(csv) || is_blank(csv)) {
            continue;
        } else if (is_note(table) || is_total(table)) {
            error_warn(err, "%s: the row \"%.*s\" is no %s, and is left out", table->name,
                       SHOWN(table_cell(table, first_filled(csv))), table->kind->row_name);
        } else {
            return check_width(table, err) ? STEP_MORE : STEP_FAILED;
        }
    }
    return step;
}

void table_survey(const struct table *table, void (*visit)(void *context, const struct csv *row),
                  void *context)
{
    struct table ahead = *table;
    struct error ignored = {0};

    ahead.csv = (struct csv){
        .text = table->csv.text, .at = table->csv.at, .separator = table->csv.separator};
    visit(context, &table->csv);
    while (csv_next(&ahead.csv, &ignored) == STEP_MORE) {
        if (!is_like_header(table, &ahead.csv)) {
            if (!is_comment(&ahead.csv) && !is_total(&ahead))
                visit(context, &ahead.csv);
        } else if (!repeats_header(table, &ahead.csv)) {
            break;
        }
    }
    csv_close(&ahead.csv);
}
