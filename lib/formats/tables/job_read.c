#include "formats/tables/job_read.h"

#include "base/hint.h"
#include "base/limits.h"
#include "formats/slurm/sacct_table.h"
#include "io/json.h"

enum { LONGEST_ROW = 1 << 20 };

bool job_table_recognises(const struct document *document)
{
    return table_recognises(&plain_job_table, document);
}

/* Without the apostrophe that put_csv_text puts before a formula. */
static struct text plain_text(struct text cell)
{
    return text_from(cell, cell.len > 1 && cell.at[0] == '\'' && is_one_of(cell.at[1], "=+-@"));
}

/* A script in Python writes its lists as ['n1', 'n2']. */
static struct text plain_hosts(struct buffer *room, struct text hosts)
{
    if (cell_is_missing(hosts) || text_is(hosts, "[]") || text_is(hosts, "None assigned"))
        return (struct text){0};
    if (!text_starts(hosts, "['") || !text_ends(hosts, "']"))
        return hosts;
    room->len = 0;
    for (size_t i = 1; i + 1 < hosts.len; i++)
        if (!is_one_of(hosts.at[i], "' "))
            put_char(room, hosts.at[i]);
    return buffer_text(room);
}

static enum job_state state_of(struct text cell)
{
    static const struct {
        const char *word;
        enum job_state state;
    } others[] = {{"succeeded", JOB_COMPLETED}, {"success", JOB_COMPLETED},
                  {"pass", JOB_COMPLETED},      {"killed", JOB_CANCELLED},
                  {"waiting", JOB_PENDING},     {"queued", JOB_PENDING}};
    enum job_state state = job_state_parse(cell);

    for (size_t i = 0; !state && i < COUNT_OF(others); i++)
        if (text_is_nocase(cell, others[i].word))
            state = others[i].state;
    return state;
}

/* A column that is not called "state" has its own scheduler's words, and not all have a match. */
static bool read_state(struct job_table *reader, struct job *job, struct error *err)
{
    const struct table *table = &reader->cells.table;
    const size_t index = reader->cells.columns.at[COLUMN_STATE].column;
    const struct text cell = table_cell(table, index);

    if (cell_is_missing(cell) || (job->state = state_of(cell)))
        return true;
    const struct text heading = table->columns.at[index].heading;

    if (heading_is(heading, text_of("state")))
        return INVALID_AT(err, table_offset(table, index),
                          "\"%.*s\" is no state of a job; rset(5) lists them%s", SHOWN(cell),
                          hint(HINT_MAP_NO_STATE));
    if (!reader->warned_of_state)
        error_warn(err, "%s: %.*s \"%.*s\" is no state that rset(5) lists, and is read as unknown",
                   table->name, SHOWN(heading), SHOWN(cell));
    reader->warned_of_state = true;
    return true;
}

/* A scheduler's queue gives the times that it expects for what has not happened yet. */
static void drop_forecasts(const struct job_columns *columns, struct job *job)
{
    if (job->state == JOB_PENDING && columns->at[COLUMN_START].is_alias)
        job->start = UNKNOWN;
    if (job_is_open(job) && columns->at[COLUMN_END].is_alias)
        job->end = UNKNOWN;
}

/* Slurm lists 7.batch and 7.0 below job 7, whose resources they share. */
static bool is_step(const struct job_table *reader, struct text id)
{
    const struct text job = buffer_text(&reader->last_id);

    if (!reader->may_list_steps || !job.len || id.len <= job.len + 1 || id.at[job.len] != '.' ||
        !text_equal((struct text){id.at, job.len}, job))
        return false;
    const struct text step = text_from(id, job.len + 1);

    return text_among(step, "batch extern interactive") || text_to_u64(step, &(uint64_t){0});
}

static bool read_wanted(struct job_table *reader, struct job *job, struct error *err)
{
    struct table *table = &reader->cells.table;
    struct buffer *out = &reader->extra;

    out->len = 0;
    VECTOR_EACH (const struct wanted_column, wanted, reader->wanted) {
        const struct text cell = table_cell(table, wanted->column);
        double number;

        if (cell_is_missing(cell))
            continue;
        const enum number_reading reading = table_number(table, wanted->column, cell, &number, err);

        if (reading == NUMBER_REFUSED)
            return false;
        put_separator(out, ",");
        put_quoted(out, wanted->name);
        put_char(out, ':');
        if (reading == NUMBER_READ && isfinite(number))
            put_real(out, number);
        else
            put_quoted(out, plain_text(cell));
    }
    job->extra = buffer_text(out);
    return true;
}

/* An export gives a job that was cancelled while it waited an end and no start. */
static void drop_empty_run(const struct job_columns *columns, struct job *job)
{
    if (job_columns_have(columns, COLUMN_START) && !is_known(job->start) && is_known(job->end) &&
        job->runtime == 0)
        job->runtime = UNKNOWN;
}

static bool read_job(struct job_table *reader, struct job_reading *reading, struct error *err)
{
    struct job_cells *cells = &reader->cells;
    struct job job = job_blank;

    for (size_t i = 0; i < JOB_TEXTS; i++)
        *(struct text *)((char *)&job + job_texts[i].offset) =
            plain_text(csv_cell(&cells->table.csv, cells->columns.at[i].column));
    if (is_step(reader, job.id)) {
        reading->trace.omitted[OMITTED_STEP]++;
        return true;
    }
    if (!job_cells_read(cells, &job, err) || !read_state(reader, &job, err))
        return false;
    if (!read_wanted(reader, &job, err))
        return false;
    if (!cells->columns.is_ours)
        job.hosts = plain_hosts(&reader->hosts, job.hosts);
    drop_empty_run(&cells->columns, &job);
    drop_forecasts(&cells->columns, &job);
    reader->last_id.len = 0;
    put_text(&reader->last_id, job.id);
    shared_ids_add(&reader->shared_ids, &cells->table, &reading->trace,
                   csv_cell(&cells->table.csv, cells->columns.at[COLUMN_TASK].column), &job);
    if (job_reading_add(reading, &job, err))
        return true;
    return !reading->refused && error_place(err, table_offset(&cells->table, 0));
}

static void bind_wanted(struct job_table *reader)
{
    struct table *table = &reader->cells.table;
    struct text name;

    reader->wanted.len = 0;
    if (!table->options || !table->options->wanted)
        return;
    for (struct text rest = text_of(table->options->wanted); text_word(&rest, &name);) {
        size_t i = 0;

        while (i < table->columns.len && !heading_is(table->columns.at[i].name, name))
            i++;
        if (i == table->columns.len)
            continue;
        table->columns.at[i].is_numeric = true;
        PUSH(reader->wanted, (struct wanted_column){name, i});
    }
}

static bool bind_header(struct job_table *reader, struct trace *trace, struct error *err)
{
    struct job_cells *cells = &reader->cells;

    if (reader->header == cells->table.headers)
        return true;
    reader->header = cells->table.headers;
    if (!job_columns_take(&cells->columns, &cells->table, trace, err))
        return false;
    trace->is_foreign_table = !cells->columns.is_ours;
    reader->may_list_steps =
        job_columns_have(&cells->columns, COLUMN_ID) &&
        sacct_has_column(cells->table.columns.at[cells->columns.at[COLUMN_ID].column].heading);
    bind_wanted(reader);
    job_cells_start(cells);
    return true;
}

static bool start(struct job_table *reader, const struct document *document, struct trace *trace,
                  struct error *err)
{
    struct table *table = &reader->cells.table;

    *table = table_open(&any_job_table, document, 0);
    const enum step step = table_find_header(table, err);

    if (step == STEP_END && table_map_fits(document, err))
        return INVALID_AT(err, 0,
                          "only a table of jobs can be read, with a header such as "
                          "id,submit,start,end,cores%s",
                          hint(HINT_MAP_OTHERS));
    return step == STEP_MORE && bind_header(reader, trace, err);
}

static bool read_rows(struct job_table *reader, struct job_reading *reading, struct error *err)
{
    enum step step;

    while ((step = table_next(&reader->cells.table, err)) == STEP_MORE) {
        if (!bind_header(reader, &reading->trace, err))
            return false;
        if (!read_job(reader, reading, err))
            return false;
    }
    return step == STEP_END;
}

static void go_on_with(struct job_table *reader, struct text text)
{
    table_continue(&reader->cells.table, text);
    reader->cells.surveyed = false;
}

/* After an error, keeps the text from its row on if a later part of the file may mend it. */
static bool keep_rest(struct job_table *reader, size_t first_line, struct error *err)
{
    const struct table *table = &reader->cells.table;
    const struct text rest = text_from(table->csv.text, table->csv.row_start);
    size_t column = 1;

    if (!table->in_doubt && !(table->csv.open_quote && rest.len <= LONGEST_ROW))
        return false;
    reader->is_held = table->in_doubt;
    reader->rest_line = first_line;
    position_advance(&reader->rest_line, &column,
                     (struct text){table->csv.text.at, table->csv.row_start});
    put_text(&reader->rest, rest);
    err->placed = false;
    err->message[0] = 0;
    return true;
}

/* Its errors have their place in the message, since the text is not the caller's. */
static bool read_held(struct job_table *reader, struct job_reading *reading, struct error *err)
{
    const struct document held = {.text = buffer_text(&reader->rest),
                                  .name = reading->trace.name,
                                  .line = reader->rest_line,
                                  .column = 1};

    go_on_with(reader, held.text);
    const bool ok = read_rows(reader, reading, err);

    if (!ok && !reading->refused)
        document_blame(&held, err);
    reading->refused = !ok;
    reader->rest.len = 0;
    reader->is_held = false;
    return ok;
}

/* A number in the last column may have lost digits with the line's end. */
static void warn_if_open(const struct job_table *reader, const struct document *document,
                         struct error *err)
{
    const struct table *table = &reader->cells.table;

    if (table->columns.len && LAST(table->columns).is_numeric)
        document_warn_if_open(document, err);
}

bool job_table_read(void *state, struct job_reading *reading, const struct document *document,
                    struct error *err)
{
    struct job_table *reader = state;

    reading->trace.may_repeat = true;
    if (reader->is_held) {
        put_text(&reader->rest, document->text);
        warn_if_open(reader, document, err);
        return reader->rest.len <= LIMIT_DOCUMENT || read_held(reader, reading, err);
    }
    SCOPED struct buffer joined = reader->rest;
    const size_t before = joined.len, first_line = before ? reader->rest_line : document->line;

    reader->rest = (struct buffer){0};
    if (before)
        put_text(&joined, document->text);
    if (reader->header)
        go_on_with(reader, before ? buffer_text(&joined) : document->text);
    else if (!start(reader, document, &reading->trace, err))
        return false;
    if (read_rows(reader, reading, err) || keep_rest(reader, first_line, err)) {
        warn_if_open(reader, document, err);
        return true;
    }
    if (err->placed)
        err->offset -= LESSER(err->offset, before);
    return false;
}

bool job_table_finish(void *state, struct job_reading *reading, struct error *err)
{
    struct job_table *reader = state;

    return !reader->rest.len || read_held(reader, reading, err);
}

void job_table_release(void *state)
{
    struct job_table *reader = state;

    table_close(&reader->cells.table);
    shared_ids_free(&reader->shared_ids);
    memory_release(&reader->last_id);
    memory_release(&reader->hosts);
    memory_release(&reader->extra);
    memory_release(&reader->wanted);
    memory_release(&reader->rest);
}
