/* sacct's table. Nothing in it is escaped, so a name can add fields to a row, and lines. */
#include "formats/format.h"
#include "formats/slurm/accounting_log.h"
#include "formats/slurm/sacct_table.h"
#include "io/table.h"

/* A row is split again for each line that it gains. */
enum { MOST_LINES_IN_ROW = 1000 };

struct reader {
    struct sacct_table table;
    struct slurm_log log;
    bool any_row;

    /* A row that lacks fields so far. */
    struct buffer partial;
    size_t partial_line, partial_cells;

    /* Set for one part of the file. */
    struct job_reading *reading;
    struct text part;
    size_t line;
};

static bool recognises(const struct document *document)
{
    struct sacct_table table = {0};
    struct text rest = document->text;
    bool found = sacct_find_header(&table, &rest) || sacct_starts_with_row(rest);

    sacct_table_release(&table);
    return found;
}

static bool lies_in(struct text part, struct text whole)
{
    return (uintptr_t)part.at - (uintptr_t)whole.at <= whole.len;
}

static bool blame(const struct reader *reader, struct text place, struct error *err)
{
    return !reader->reading->refused && error_place(err, (size_t)(place.at - reader->part.at));
}

static bool too_few(const struct reader *reader, size_t cells, struct error *err)
{
    return INVALID(err, "only %zu of %zu fields; the row is cut short, or is not from sacct", cells,
                   reader->table.columns.len);
}

static bool partial_is_short(const struct reader *reader, struct error *err)
{
    if (reader->partial_cells >= reader->table.columns.len)
        error_set(err, ERROR_INVALID, "a quote is not closed");
    else
        too_few(reader, reader->partial_cells, err);
    return FAIL_IN(err, "line %zu: ", reader->partial_line);
}

/* The row of sums that people put below a table. */
static bool is_summary(const struct slurm_record *record, struct text first)
{
    return !record->cells[SACCT_STATE].len && !record->cells[SACCT_START].len &&
           cell_is_total(text_trim(first));
}

/* sacct ends every line. A file may have lost just that, or some of its last value as well. */
static bool check_last_value(const struct reader *reader, const struct slurm_record *record,
                             struct text line, struct error *err)
{
    const enum sacct_column column = LAST(reader->table.columns);

    if (line.at + line.len != reader->part.at + reader->part.len || column >= SACCT_COLUMNS ||
        sacct_is_prose(column) || reader->table.quoted)
        return true;
    const enum sacct_ending ending = sacct_value_ending(column, record->cells[column]);

    if (ending == ENDING_IN_DOUBT)
        warn_of_open_line(reader->reading->trace.name, reader->line, err);
    return ending != ENDING_CUT ||
           FAIL(err, "the file is cut off in this row's %s", sacct_column_name(column));
}

static bool take_row(struct reader *reader, struct text line, struct error *err)
{
    struct slurm_record record;

    reader->any_row = true;
    if (!sacct_assign(&reader->table, &record, err) ||
        !check_last_value(reader, &record, line, err))
        return blame(reader, line, err);
    if (is_summary(&record, reader->table.cells.at[0])) {
        error_warn(err, "%s:%zu: left out a row of totals", reader->reading->trace.name,
                   reader->line);
        return true;
    }
    if (slurm_log_add(&reader->log, reader->reading, &record, reader->line, err))
        return true;
    return blame(reader, lies_in(record.fault, line) ? record.fault : line, err);
}

/* Whether the cells are those of a row's start, up to the first that people write. */
static bool starts_row(const struct sacct_table *table)
{
    size_t i = 0;

    for (; i < table->cells.len && i < table->needed && !sacct_is_prose(table->columns.at[i]); i++)
        /* The last cell may be cut short. */
        if ((!i || i + 1 < table->cells.len) &&
            !sacct_value_fits(table->columns.at[i], text_trim(table->cells.at[i])))
            return false;
    return table->cells.len > 1 ? i > 0 : table->columns.at[0] <= SACCT_JOB_ID_RAW;
}

static bool can_go_on(const struct sacct_table *table)
{
    for (size_t i = 0; i < table->cells.len && i < table->needed; i++)
        if (sacct_is_prose(table->columns.at[i]))
            return true;
    return table->open_quote;
}

static bool is_whole(const struct sacct_table *table)
{
    /* A spreadsheet drops the empty cell that ends each row of sacct -p. */
    return !table->open_quote &&
           table->cells.len >= (table->quoted ? table->needed : table->columns.len);
}

static bool continue_row(struct reader *reader, struct text line, struct error *err)
{
    struct sacct_table *table = &reader->table;

    /* Joining a whole row to one that is cut short would lose a job. */
    if ((is_whole(table) && starts_row(table)) ||
        reader->line - reader->partial_line > MOST_LINES_IN_ROW)
        return partial_is_short(reader, err) || blame(reader, line, err);
    put_char(&reader->partial, '\n');
    put_text(&reader->partial, line);
    sacct_split(table, buffer_text(&reader->partial));
    reader->partial_cells = table->cells.len;
    if (!is_whole(table))
        return true;
    reader->partial.len = 0;
    return take_row(reader, line, err);
}

static bool take_short_line(struct reader *reader, struct text line, struct error *err)
{
    const struct sacct_table *table = &reader->table;
    enum sacct_column last = LAST(table->columns);

    if (reader->any_row && sacct_is_prose(last) && !table->quoted && !starts_row(table)) {
        if (last == SACCT_JOB_NAME)
            slurm_log_extend_name(&reader->log, line);
        return true;
    }
    if (!can_go_on(table))
        return too_few(reader, table->cells.len, err) || blame(reader, line, err);
    put_text(&reader->partial, line);
    reader->partial_line = reader->line;
    reader->partial_cells = table->cells.len;
    return true;
}

static bool has_any(struct text line, bool (*wanted)(char))
{
    for (size_t i = 0; i < line.len; i++)
        if (wanted(line.at[i]))
            return true;
    return false;
}

/* Blank rows, rules, and the headers of dumps that were joined. Takes them from rest. */
static bool skip_furniture(struct reader *reader, struct text line, struct text *rest)
{
    const char *end = reader->part.at + reader->part.len;
    struct text from = text_between(line.at, end);

    if (has_any(line, is_digit))
        return false;
    if (!has_any(line, is_letter))
        return true;
    if (sacct_take_header(&reader->table, &from)) {
        sacct_note_lacks(&reader->table, &reader->reading->trace);
        reader->line += !reader->table.delimiter.len;
        reader->any_row = false;
        *rest = from;
        return true;
    }
    /* Its rule is in the next part of the file. */
    return !reader->table.delimiter.len && !rest->len;
}

static bool take_line(struct reader *reader, struct text line, struct text *rest, struct error *err)
{
    if (!reader->partial.len && skip_furniture(reader, line, rest))
        return true;
    if (text_starts(line, "sacct: ")) {
        error_warn(err, "%s:%zu: %.*s", reader->reading->trace.name, reader->line, SHOWN(line));
        return true;
    }
    if (!sacct_split(&reader->table, line))
        return INVALID(err, "the row does not keep to the header's widths; run sacct with -P") ||
               blame(reader, line, err);
    if (reader->partial.len)
        return continue_row(reader, line, err);
    if (text_starts(line, "#") && !is_whole(&reader->table))
        return true;
    if (is_whole(&reader->table))
        return take_row(reader, line, err);
    return take_short_line(reader, line, err);
}

static void learn_date_order(struct reader *reader, struct text rows)
{
    struct sacct_table *table = &reader->table;
    struct text line;

    while (text_line(&rows, &line)) {
        /* In a row with surplus delimiters, a cell of a job's name could pass for a time. */
        if (!sacct_split(table, line) || table->cells.len > table->columns.len || !is_whole(table))
            continue;
        for (size_t i = 0; i < table->cells.len; i++)
            if (table->columns.at[i] >= SACCT_SUBMIT && table->columns.at[i] <= SACCT_END)
                wall_clock_learn(&reader->log.clock, table->columns.at[i] - SACCT_SUBMIT,
                                 text_trim(table->cells.at[i]));
    }
}

static bool start(struct reader *reader, const struct table_options *options, struct text *rest,
                  struct error *err)
{
    struct text text = *rest;
    size_t column = 1;

    if (sacct_find_header(&reader->table, rest))
        position_advance(&reader->line, &column, (struct text){text.at, text.len - rest->len});
    else if (!sacct_assume_header(&reader->table, reader->reading->fields, text, err))
        return false;
    sacct_note_lacks(&reader->table, &reader->reading->trace);
    if (options)
        wall_clock_set_order(&reader->log.clock, options->date_order);
    if (options && options->wanted)
        reader->log.keeps_priority = text_among(text_of("priority"), options->wanted);
    learn_date_order(reader, *rest);
    return true;
}

static bool read_part(void *state, struct job_reading *reading, const struct document *document,
                      struct error *err)
{
    struct reader *reader = state;
    struct text rest = document->text, line;

    reader->reading = reading;
    reader->part = rest;
    reader->line = document->line;
    if (!reader->table.columns.len && text_trim(rest).len &&
        !start(reader, document->table, &rest, err))
        return false;
    for (; text_line(&rest, &line); reader->line++)
        if (!take_line(reader, line, &rest, err))
            return false;
    return true;
}

static bool finish(void *state, struct job_reading *reading, struct error *err)
{
    struct reader *reader = state;

    if (reader->partial.len)
        return partial_is_short(reader, err);
    return slurm_log_finish(&reader->log, reading, err);
}

static void release(void *state)
{
    struct reader *reader = state;

    sacct_table_release(&reader->table);
    slurm_log_release(&reader->log);
    memory_release(&reader->partial);
}

const struct format format_sacct = {
    .name = "sacct",
    .summary = "sacct -P, with any columns",
    .input = INPUT_LINES,
    .has_free_text = true,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct reader),
                                       .read = read_part,
                                       .finish = finish,
                                       .release = release},
};
