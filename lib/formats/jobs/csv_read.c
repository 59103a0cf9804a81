#include "formats/jobs/csv_read.h"

#include "formats/slurm/values.h"
#include "io/csv.h"

enum { HEAD_BYTES = 1 << 14, LONGEST_ROW = 1 << 20 };

#define IS(field, member) ((field)->offset == offsetof(struct job, member))

static bool has(const struct csv *csv, const char *names)
{
    return csv_column_like(csv, names) != SIZE_MAX;
}

/* sacct has a User, a Start and an End too. */
static bool is_header(const struct csv *csv)
{
    return has(csv, "submit start end runtime limit") && has(csv, "id runtime cores") &&
           has(csv, "id job_id submit start") &&
           !has(csv, "JobName Elapsed ElapsedRaw NCPUS AllocCPUS AllocTRES Timelimit");
}

bool job_table_recognises(const struct document *document)
{
    struct csv csv =
        csv_open((struct text){document->text.at, LESSER(document->text.len, HEAD_BYTES)}, 0);
    struct error ignored = {0};
    const bool found = csv_find_header(&csv, is_header, &ignored) == STEP_MORE;

    csv_close(&csv);
    return found;
}

static void note_lacks(const struct csv *csv, struct trace *trace)
{
#define NO(name) "there is no column " name "; rset(5) lists the columns of a table of jobs"
    const struct {
        bool given;
        const char *sentence;
    } needs[NEED_COUNT] = {
        [NEED_SUBMIT] = {has(csv, "submit"), NO("submit")},
        [NEED_START] = {has(csv, "start") || (has(csv, "end") && has(csv, "runtime")), NO("start")},
        [NEED_RUNTIME] = {has(csv, "runtime") || (has(csv, "start") && has(csv, "end")),
                          NO("runtime")},
        [NEED_CORES] = {has(csv, "cores requested_cores"), NO("cores")},
        [NEED_NODES] = {has(csv, "nodes"), NO("nodes")},
        [NEED_GPUS] = {has(csv, "gpus"), NO("gpus")},
        [NEED_LIMIT] = {has(csv, "limit"), NO("limit")},
        [NEED_CPU_TIME] = {has(csv, "cpu_time"), NO("cpu_time")},
        [NEED_STATE] = {has(csv, "state"), NO("state")},
        [NEED_USER] = {has(csv, "user"), NO("user")},
        [NEED_ACCOUNT] = {has(csv, "account"), NO("account")},
        [NEED_PARTITION] = {has(csv, "partition"), NO("partition")},
        [NEED_HOSTS] = {has(csv, "hosts"), NO("hosts")},
    };
#undef NO

    for (size_t i = 0; i < NEED_COUNT; i++)
        if (!needs[i].given && needs[i].sentence)
            trace->lacks[i] = needs[i].sentence;
}

static void take_header(struct job_table *table, const struct csv *csv, struct trace *trace)
{
    for (size_t i = 0; i < JOB_TEXTS; i++)
        table->texts[i] =
            csv_column_like(csv, IS(&job_texts[i], id) ? "id job_id jobid" : job_texts[i].name);
    for (size_t i = 0; i < JOB_NUMBERS; i++)
        table->numbers[i] = csv_column_like(csv, job_numbers[i].name);
    table->state = csv_column_like(csv, "state");
    table->width = csv->row.len;
    note_lacks(csv, trace);
}

/* A spreadsheet saves a number that is too wide for its column as it shows it: 1.77241E+09. */
static bool is_rounded(struct text cell)
{
    return cell.len <= strlen("1.77241E+09") && text_ends(cell, "E+09");
}

static bool parse_time(struct job_table *table, const struct csv *csv, struct text cell,
                       double *seconds, struct error *err)
{
    struct wall_time time;

    if (is_rounded(cell))
        return INVALID(err, "\"%.*s\" has lost its last digits; save times as whole numbers",
                       SHOWN(cell));
    if (csv_number(csv, cell, seconds))
        return true;
    if (wall_time_parse(&table->clock, cell, &time, err)) {
        *seconds = time.early;
        return true;
    }
    return !text_contains(text_of(err->message), "day or the month") &&
           INVALID(err, "\"%.*s\" is neither seconds nor a time such as 2026-03-17T14:30:00",
                   SHOWN(cell));
}

/* 1:30 may be hours and minutes, or minutes and seconds. */
static bool parse_duration(struct text cell, double *seconds)
{
    const char *first = memchr(cell.at, ':', cell.len);

    return first && first != memrchr(cell.at, ':', cell.len) && slurm_duration(cell, seconds);
}

static bool parse_amount(const struct csv *csv, const struct job_field *field, struct text cell,
                         double *number, struct error *err)
{
    const bool lasts =
        IS(field, runtime) || IS(field, limit) || IS(field, cpu_time) || IS(field, predicted);
    const bool is_size = IS(field, memory) || IS(field, memory_used);

    if (!csv_number(csv, cell, number) && !(lasts && parse_duration(cell, number)) &&
        !(is_size && slurm_amount(cell, 1024, number)))
        return INVALID(err, "\"%.*s\" is not %s", SHOWN(cell),
                       lasts     ? "seconds such as 5400, or a duration such as 1:30:00"
                       : is_size ? "a size such as 1073741824 or 1G"
                                 : "a number such as 1234.5");
    return *number >= 0 || IS(field, exit_code) ||
           INVALID(err, "\"%.*s\" is negative; leave empty what is unknown", SHOWN(cell));
}

static bool read_number(struct job_table *table, const struct csv *csv, size_t index,
                        struct job *job, struct error *err)
{
    const struct job_field *field = &job_numbers[index];
    const struct text cell = text_trim(csv_cell(csv, table->numbers[index]));
    const bool is_time =
        IS(field, submit) || IS(field, eligible) || IS(field, start) || IS(field, end);
    double *number = (double *)((char *)job + field->offset);

    if (csv_is_missing(cell))
        return true;
    if ((is_time ? parse_time(table, csv, cell, number, err)
                 : parse_amount(csv, field, cell, number, err)) &&
        (fabs(*number) <= JOB_NUMBER_LIMIT ||
         INVALID(err, "\"%.*s\" is more than 1e18", SHOWN(cell))))
        return true;
    error_prefix(err, "%s ", field->name);
    return error_place(err, csv->row.at[table->numbers[index]].offset);
}

/* Without the apostrophe that put_csv_text puts before a formula. */
static struct text plain_text(struct text cell)
{
    return text_from(cell, cell.len > 1 && cell.at[0] == '\'' && is_one_of(cell.at[1], "=+-@"));
}

static bool check_width(const struct job_table *table, const struct csv *csv, struct error *err)
{
    size_t len = csv->row.len;

    while (len > table->width && !csv_cell(csv, len - 1).len)
        len--;
    /* Some programs leave out a row's last empty cells, but they end its line. */
    if (len > table->width || (len < table->width && !is_space(csv->text.at[csv->at - 1])))
        return FAIL(err, "the row has %zu cells, and the header %zu; %s", len, table->width,
                    len > table->width ? "quote a cell that holds the separator"
                                       : "is the file cut off?") ||
               error_place(err, csv->row.at[0].offset);
    return true;
}

static bool read_job(struct job_table *table, const struct csv *csv, struct job_reading *reading,
                     struct error *err)
{
    const struct text state = text_trim(csv_cell(csv, table->state));
    struct job job = job_blank;

    if (!check_width(table, csv, err))
        return false;
    for (size_t i = 0; i < JOB_TEXTS; i++)
        *(struct text *)((char *)&job + job_texts[i].offset) =
            plain_text(csv_cell(csv, table->texts[i]));
    for (size_t i = 0; i < JOB_NUMBERS; i++)
        if (!read_number(table, csv, i, &job, err))
            return false;
    job.state = job_state_parse(state);
    if (!job.state && !csv_is_missing(state) && !text_is_nocase(state, "unknown"))
        return INVALID_AT(err, csv->row.at[table->state].offset,
                          "\"%.*s\" is no state of a job; rset(5) lists them", SHOWN(state));
    return job_reading_add(reading, &job, err) ||
           (!reading->refused && error_place(err, csv->row.at[0].offset));
}

static bool take_row(struct job_table *table, const struct csv *csv, struct job_reading *reading,
                     struct error *err)
{
    const struct text first = csv_cell(csv, 0);

    /* Files joined with cat repeat the header. */
    if (!(first.len && is_digit(first.at[0])) && is_header(csv))
        take_header(table, csv, &reading->trace);
    else if (csv_is_total(first) && !csv_cell(csv, table->state).len)
        error_warn(err, "%s: the row \"%.*s\" is no job, and is left out", reading->trace.name,
                   SHOWN(first));
    else if (csv->row.len > 1 || !text_starts(first, "#"))
        return read_job(table, csv, reading, err);
    return true;
}

static bool start(struct job_table *table, struct csv *csv, struct trace *trace, struct error *err)
{
    const enum step step = csv_find_header(csv, is_header, err);

    if (step != STEP_MORE)
        return step == STEP_END &&
               INVALID_AT(err, 0,
                          "only a table of jobs can be read, with a header such as "
                          "id,submit,start,end,cores");
    csv_learn_point(csv);
    table->point = csv->point;
    table->separator = csv->separator;
    take_header(table, csv, trace);
    wall_clock_survey(&table->clock, csv->text);
    return true;
}

/* Leaves in *open the start of a last row whose quote is not closed. */
static bool read_rows(struct job_table *table, struct csv *csv, struct job_reading *reading,
                      size_t *open, struct error *err)
{
    enum step step;

    for (*open = csv->at; (step = csv_next(csv, err)) == STEP_MORE; *open = csv->at)
        if (!take_row(table, csv, reading, err))
            return false;
    if (step == STEP_END)
        *open = csv->text.len;
    else if (csv->text.at[err->offset] != '"' || csv->text.len - *open > LONGEST_ROW)
        return false;
    err->placed = false;
    return true;
}

bool job_table_read(void *state, struct job_reading *reading, const struct document *document,
                    struct error *err)
{
    struct job_table *table = state;
    SCOPED struct buffer joined = table->open_row;
    const size_t before = joined.len;
    size_t open = 0;

    table->open_row = (struct buffer){0};
    if (before)
        put_text(&joined, document->text);
    struct csv csv = csv_open(before ? buffer_text(&joined) : document->text, table->separator);

    csv.point = table->point;
    const bool ok = (table->width || start(table, &csv, &reading->trace, err)) &&
                    read_rows(table, &csv, reading, &open, err);

    if (ok)
        put_text(&table->open_row, text_from(csv.text, open));
    else if (err->placed)
        err->offset -= LESSER(err->offset, before);
    csv_close(&csv);
    return ok;
}

bool job_table_finish(void *state, struct job_reading *reading, struct error *err)
{
    struct text rest = text_trim(buffer_text(&((struct job_table *)state)->open_row)), line;

    (void)reading;
    return !text_line(&rest, &line) ||
           FAIL(err, "a quote is not closed in the row that starts %.*s", SHOWN(line));
}

void job_table_release(void *state)
{
    memory_release(&((struct job_table *)state)->open_row);
}
