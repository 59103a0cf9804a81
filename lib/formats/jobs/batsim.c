/* The table of jobs that the Batsim simulator writes, out_jobs.csv. Its columns have been renamed
 * and moved over the years, so they are found by name. */
#include "formats/format.h"
#include "io/csv.h"

enum { HEAD_BYTES = 1 << 14 };

enum column {
    ID,
    SUBMIT,
    START,
    FINISH,
    EXECUTION,
    WAITING,
    REQUESTED,
    LIMIT,
    ENERGY,
    ALLOCATED,
    FINAL_STATE,
    SUCCESS,
    WORKLOAD,
    PROFILE,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    [ID] = "job_id jobID",
    [SUBMIT] = "submission_time",
    [START] = "starting_time",
    [FINISH] = "finish_time",
    [EXECUTION] = "execution_time",
    [WAITING] = "waiting_time",
    [REQUESTED] = "requested_number_of_resources requested_number_of_processors",
    [LIMIT] = "requested_time",
    [ENERGY] = "consumed_energy",
    [ALLOCATED] = "allocated_resources allocated_processors",
    [FINAL_STATE] = "final_state",
    [SUCCESS] = "success",
    [WORKLOAD] = "workload_name",
    [PROFILE] = "profile",
};

struct table {
    struct csv csv;
    size_t columns[COLUMNS]; /* SIZE_MAX where there is none */
    size_t width;            /* the cells that a job which ran must have */
};

static bool has_column(const struct csv *csv, const char *names)
{
    return csv_column_like(csv, names) != SIZE_MAX;
}

static bool is_header(const struct csv *csv)
{
    return has_column(csv, column_names[SUBMIT]) &&
           has_column(csv, "starting_time execution_time finish_time waiting_time");
}

static bool is_summary(const struct csv *csv)
{
    return has_column(csv, "makespan") && has_column(csv, "nb_jobs");
}

static bool is_any_header(const struct csv *csv)
{
    return is_header(csv) || is_summary(csv);
}

static bool find_header(struct csv *csv, struct error *err)
{
    const enum step step = csv_find_header(csv, is_any_header, err);

    if (step == STEP_MORE)
        return true;
    return step != STEP_FAILED && INVALID_AT(err, 0,
                                             "Batsim's jobs have a header with submission_time and "
                                             "starting_time, and there is none");
}

static bool recognises(const struct document *document)
{
    struct csv csv =
        csv_open((struct text){document->text.at, LESSER(document->text.len, HEAD_BYTES)}, 0);
    struct error ignored = {0};
    bool found = find_header(&csv, &ignored);

    csv_close(&csv);
    return found;
}

static void take_header(struct table *table, struct trace *trace)
{
    const size_t *at = table->columns;

    table->width = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        table->columns[i] = csv_column_like(&table->csv, column_names[i]);
        if (at[i] != SIZE_MAX && i <= LIMIT)
            table->width = GREATER(table->width, at[i] + 1);
    }
    if (at[REQUESTED] == SIZE_MAX && at[ALLOCATED] == SIZE_MAX)
        trace->lacks[NEED_CORES] =
            "there is no column requested_number_of_resources; give the file as Batsim wrote it";
    if (at[LIMIT] == SIZE_MAX)
        trace->lacks[NEED_LIMIT] =
            "there is no column requested_time; give the file as Batsim wrote it";
    trace->lacks[NEED_NODES] = "Batsim's resources are counted as cores, and it has no nodes";
    trace->lacks[NEED_GPUS] = "Batsim records no GPUs";
    trace->lacks[NEED_CPU_TIME] = "Batsim records no CPU time";
    trace->lacks[NEED_USER] = "Batsim records no users";
    trace->lacks[NEED_PARTITION] = "Batsim records no partitions";
    trace->lacks[NEED_HOSTS] = "Batsim numbers its resources, and names no hosts";
}

static struct text cell(const struct table *table, enum column column)
{
    return csv_cell(&table->csv, table->columns[column]);
}

/* Batsim leaves what is unknown empty, or writes -1. */
static bool read_number(const struct table *table, enum column column, double *number,
                        struct error *err)
{
    struct text text = cell(table, column), names = text_of(column_names[column]), name;

    *number = UNKNOWN;
    if (csv_is_missing(text))
        return true;
    if (csv_number(&table->csv, text, number) && fabs(*number) <= JOB_NUMBER_LIMIT) {
        *number = *number < 0 ? UNKNOWN : *number;
        return true;
    }
    text_word(&names, &name);
    return INVALID_AT(err, table->csv.row.at[table->columns[column]].offset,
                      "%.*s is \"%.*s\"; write a number such as 1234.5, of at most 1e18",
                      SHOWN(name), SHOWN(text));
}

/* "0-3 7". UNKNOWN for anything else, since spreadsheets turn 1-2 into a date. */
static double count_resources(struct text list)
{
    SCOPED struct ranges ranges = {0};
    struct error ignored = {0};
    double count = 0;

    for (struct text word; text_word(&list, &word);)
        if (!ranges_parse(word, UINT32_MAX, &ranges, &ignored))
            return UNKNOWN;
    for (size_t i = 0; i < ranges.len; i++)
        count += (double)(ranges.at[i].last - ranges.at[i].first + 1);
    return count > 0 ? count : UNKNOWN;
}

static enum job_state state_of(const struct table *table, const struct job *job)
{
    struct text state = cell(table, FINAL_STATE), success = cell(table, SUCCESS);
    double flag = UNKNOWN;

    if (text_is_nocase(state, "COMPLETED_SUCCESSFULLY"))
        return JOB_COMPLETED;
    if (text_is_nocase(state, "COMPLETED_FAILED"))
        return JOB_FAILED;
    if (text_is_nocase(state, "COMPLETED_WALLTIME_REACHED"))
        return JOB_TIMEOUT;
    if (text_is_nocase(state, "COMPLETED_KILLED"))
        return JOB_CANCELLED;
    if (text_starts(state, "REJECTED") || text_is_nocase(state, "REJECTED"))
        return JOB_REJECTED;
    if (text_is_nocase(success, "true") || text_is_nocase(success, "false"))
        flag = text_is_nocase(success, "true");
    else if (!csv_number(&table->csv, success, &flag))
        return JOB_STATE_UNKNOWN;
    if (flag > 0)
        return JOB_COMPLETED;
    if (!is_known(job->start) && !is_known(job->runtime))
        return JOB_REJECTED;
    return job->runtime >= job->limit ? JOB_TIMEOUT : JOB_FAILED;
}

static bool read_row(const struct table *table, struct job_reading *reading, struct error *err)
{
    const size_t offset = table->csv.row.at[0].offset;
    struct job job = job_blank;
    double wait, held = count_resources(cell(table, ALLOCATED));

    if (!read_number(table, SUBMIT, &job.submit, err) ||
        !read_number(table, START, &job.start, err) || !read_number(table, FINISH, &job.end, err) ||
        !read_number(table, EXECUTION, &job.runtime, err) ||
        !read_number(table, WAITING, &wait, err) || !read_number(table, LIMIT, &job.limit, err) ||
        !read_number(table, REQUESTED, &job.requested_cores, err) ||
        !read_number(table, ENERGY, &job.energy, err))
        return false;
    if (!is_known(job.submit))
        return INVALID_AT(err, offset, "this row has no submission_time; mend or remove it");
    job.id = cell(table, ID);
    job.account = cell(table, WORKLOAD);
    job.name = cell(table, PROFILE);
    job.limit = job.limit > 0 ? job.limit : UNKNOWN;
    job.start = is_known(job.start) ? job.start : job.submit + wait;
    /* A lone number may be a range that a spreadsheet took for a date, and saved as a day count. */
    job.cores = held == 1 && job.requested_cores > 1 ? job.requested_cores : held;
    job_infer(&job);
    job.state = state_of(table, &job);
    if (job.state == JOB_REJECTED)
        job.start = job.end = job.runtime = UNKNOWN;
    else if (table->csv.row.len < table->width)
        return INVALID_AT(err, offset,
                          "this row has %zu cells, and needs %zu; is the file cut off?",
                          table->csv.row.len, table->width);
    return job_reading_add(reading, &job, err);
}

static bool read_table(struct table *table, struct job_reading *reading, struct error *err)
{
    enum step step;

    if (!find_header(&table->csv, err))
        return false;
    if (!is_header(&table->csv))
        return INVALID_AT(
            err, table->csv.row.at[0].offset,
            "this is Batsim's summary of a run, which lists no jobs; give the run's jobs.csv");
    take_header(table, &reading->trace);
    csv_learn_point(&table->csv);
    while ((step = csv_next(&table->csv, err)) == STEP_MORE) {
        struct text submit = cell(table, SUBMIT);

        /* Files joined with cat repeat the header. */
        if (!(submit.len && is_digit(submit.at[0])) && is_header(&table->csv))
            take_header(table, &reading->trace);
        else if (csv_is_total(csv_cell(&table->csv, 0)))
            error_warn(err, "%s: the row \"%.*s\" is no job, and is left out", reading->trace.name,
                       SHOWN(csv_cell(&table->csv, 0)));
        else if (!read_row(table, reading, err))
            return false;
    }
    return step == STEP_END;
}

static bool read_jobs(void *state, struct job_reading *reading, const struct document *document,
                      struct error *err)
{
    struct table table = {.csv = csv_open(document->text, 0)};
    bool ok = read_table(&table, reading, err);

    (void)state;
    if (ok)
        document_warn_if_open(document, err);
    csv_close(&table.csv);
    return ok;
}

/* It is read whole, since a quoted cell may hold line ends. */
const struct format format_batsim = {
    .name = "batsim",
    .summary = "Batsim's jobs.csv",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .jobs = &(const struct job_format){.read = read_jobs},
};
