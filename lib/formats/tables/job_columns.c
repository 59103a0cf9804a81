#include "formats/tables/job_columns.h"

#include "base/hint.h"
#include "formats/batsim/batsim.h"
#include "formats/slurm/sacct_table.h"

_Static_assert((int)COLUMN_SUBMIT == JOB_TEXTS && COLUMN_WAIT - COLUMN_SUBMIT == JOB_NUMBERS,
               "each text and number of a job has a column");

/* An alias has one meaning in all the traces that use it. So there is none for "queue", which is
 * a partition or a wait, nor for "walltime", which is a limit or a run time. */
const struct table_field job_table_fields[JOB_COLUMNS] = {
    [COLUMN_ID] = {"id", TABLE_TEXT, "job_id id_job job_number"},
    [COLUMN_RAW_ID] = {"raw_id", TABLE_TEXT},
    [COLUMN_CLUSTER] = {"cluster", TABLE_TEXT},
    [COLUMN_USER] = {"user", TABLE_TEXT, "user_name user_id id_user"},
    [COLUMN_GROUP] = {"group", TABLE_TEXT},
    [COLUMN_ACCOUNT] = {"account", TABLE_TEXT},
    [COLUMN_PARTITION] = {"partition", TABLE_TEXT},
    [COLUMN_QOS] = {"qos", TABLE_TEXT},
    [COLUMN_NAME] = {"name", TABLE_TEXT, "job_name"},
    [COLUMN_HOSTS] = {"hosts", TABLE_TEXT, "node_list"},
    [COLUMN_CONSTRAINTS] = {"constraints", TABLE_TEXT},
    [COLUMN_GPU_TYPE] = {"gpu_type", TABLE_TEXT},
    [COLUMN_TRES] = {"tres", TABLE_TEXT},
    [COLUMN_REASON] = {"reason", TABLE_TEXT},
    [COLUMN_RESERVATION] = {"reservation", TABLE_TEXT},
    [COLUMN_SCENARIO] = {"scenario", TABLE_TEXT},
    [COLUMN_REQUESTED_GPU_TYPE] = {"requested_gpu_type", TABLE_TEXT},
    [COLUMN_SUBMIT] = {"submit", TABLE_MOMENT,
                       "submit_time submitted_time submission_time time_submit submitted_at "
                       "arrival_time"},
    [COLUMN_ELIGIBLE] = {"eligible", TABLE_MOMENT, "eligible_time time_eligible"},
    [COLUMN_START] = {"start", TABLE_MOMENT, "start_time starting_time time_start started_at"},
    [COLUMN_END] = {"end", TABLE_MOMENT, "end_time finish_time time_end ended_at finished_at"},
    [COLUMN_RUNTIME] = {"runtime", TABLE_DURATION,
                        "elapsed elapsed_raw elapsed_time execution_time duration"},
    [COLUMN_LIMIT] = {"limit", TABLE_DURATION, NULL, "time_limit"},
    [COLUMN_CORES] = {"cores", TABLE_COUNT,
                      "ncpus alloc_cpus cpus num_cpus num_cpu cpu_num cpu_count num_cores ncores",
                      "cpu"},
    [COLUMN_NODES] = {"nodes", TABLE_COUNT,
                      "nnodes num_nodes num_node node_num node_count nodes_alloc"},
    [COLUMN_GPUS] = {"gpus", TABLE_COUNT, "ngpus num_gpus num_gpu gpu_num gpu_count"},
    [COLUMN_MEMORY] = {"memory", TABLE_SIZE, NULL, "mem"},
    [COLUMN_REQUESTED_CORES] = {"requested_cores", TABLE_COUNT, "req_cpus cpus_req"},
    [COLUMN_CPU_TIME] = {"cpu_time", TABLE_DURATION},
    [COLUMN_MEMORY_USED] = {"memory_used", TABLE_SIZE},
    [COLUMN_ENERGY] = {"energy", TABLE_NUMBER},
    [COLUMN_EXIT_CODE] = {"exit_code", TABLE_NUMBER},
    [COLUMN_PREDICTED] = {"predicted", TABLE_DURATION},
    [COLUMN_BILLING] = {"billing", TABLE_NUMBER},
    [COLUMN_REPEAT] = {"repeat", TABLE_NUMBER},
    [COLUMN_REPLAY_INDEX] = {"replay_index", TABLE_NUMBER},
    [COLUMN_WAIT] = {"wait", TABLE_DURATION, "wait_time waiting_time"},
    [COLUMN_STATE] = {"state", TABLE_TEXT, "status job_state st"},
    [COLUMN_TASK] = {"task", TABLE_TEXT},
};

#define HAS(name) job_columns_have(columns, COLUMN_##name)

static bool is_optional(size_t column)
{
    return column == COLUMN_TASK || (column >= JOB_BASIC_TEXTS && column < COLUMN_SUBMIT) ||
           (column >= COLUMN_SUBMIT + JOB_BASIC_NUMBERS && column < COLUMN_WAIT);
}

static void bind_all(struct job_columns *columns, const struct table *table)
{
    columns->is_ours = true;
    for (size_t i = 0; i < JOB_COLUMNS; i++) {
        const struct table_binding binding = table_bind(table, &job_table_fields[i]);

        columns->at[i] = binding;
        if (i != COLUMN_WAIT && !is_optional(i) &&
            (binding.column == NO_COLUMN || binding.is_alias))
            columns->is_ours = false;
    }
    /* In another program's table, "billing" may be an account and "tres" a list of ids. */
    for (size_t i = 0; i < JOB_COLUMNS; i++)
        if (is_optional(i) && (i == COLUMN_TASK || !columns->is_ours) &&
            job_columns_have(columns, (enum job_column)i) &&
            !table->columns.at[columns->at[i].column].is_mapped)
            columns->at[i].column = NO_COLUMN;
}

static int count_times(const struct job_columns *columns)
{
    return HAS(SUBMIT) + HAS(START) + HAS(END) + HAS(RUNTIME);
}

static bool has_by_our_name(const struct job_columns *columns, enum job_column column)
{
    return job_columns_have(columns, column) && !columns->at[column].is_alias;
}

/* A table of nodes, of bookings or of faults may have a start and an end too. */
static bool tells_of_runs(const struct job_columns *columns, const struct table *table)
{
    const int times = count_times(columns);
    const bool has_size = HAS(CORES) || HAS(GPUS) || HAS(NODES);

    if (HAS(ID))
        return times || HAS(LIMIT);
    if (times == 1)
        return has_by_our_name(columns, COLUMN_CORES) &&
               (has_by_our_name(columns, COLUMN_SUBMIT) || has_by_our_name(columns, COLUMN_START));
    return times && (HAS(SUBMIT) || HAS(RUNTIME) || has_size || table_has(table, "job_name"));
}

/* Such a table is taken so that the message can say what is missing. */
static bool is_of_jobs_without_times(const struct job_columns *columns, const struct table *table)
{
    size_t like_times = 0;

    if (table->columns.len < 2 || table_has(table, "host hostname node nodename machine server"))
        return false;
    /* For squeue's table there is better advice than a map. */
    if (!table_mapped(table) && text_is(table->columns.at[0].heading, "JOBID"))
        return false;
    for (size_t i = 0; i < table->columns.len; i++)
        like_times += heading_mentions(table->columns.at[i].name, "time");
    if (HAS(NAME) && like_times >= 2)
        return true;
    if (table_mapped(table) && (HAS(ID) || !table_has(table, "name hosts nodes nodelist")))
        return true;
    return table_has(table, "job_id id_job job_name") && table->columns.len > 2;
}

static bool is_any_header(const struct table *table)
{
    struct job_columns columns;
    const struct text first = table_cell(table, 0);

    if (text_starts(first, "# ") || (first.len && is_digit(first.at[0])))
        return false;
    bind_all(&columns, table);
    return tells_of_runs(&columns, table) || is_of_jobs_without_times(&columns, table);
}

/* Whether sacct's reader would drop a time or a size that this one reads. */
static bool says_more_than_sacct(const struct job_columns *columns, const struct table *table)
{
    static const char *const in_sacct[JOB_COLUMNS] = {
        [COLUMN_ID] = "JobID JobIDRaw",     [COLUMN_RUNTIME] = "Elapsed ElapsedRaw",
        [COLUMN_LIMIT] = "Timelimit",       [COLUMN_CORES] = "NCPUS AllocCPUS",
        [COLUMN_NODES] = "NNodes NodeList", [COLUMN_MEMORY] = "ReqMem"};

    for (enum job_column i = 0; i <= COLUMN_MEMORY; i++) {
        if (!job_columns_have(columns, i) || (i != COLUMN_ID && i < COLUMN_SUBMIT))
            continue;
        if (!sacct_has_column(table->columns.at[columns->at[i].column].heading) &&
            !(in_sacct[i] && table_has(table, in_sacct[i])))
            return true;
    }
    return false;
}

static bool is_sacct(const struct table *table)
{
    struct job_columns columns;
    bool all_known = true;

    if (table_has(table, "AllocTRES ReqTRES JobIDRaw TotalCPU") &&
        table_has(table, "Submit Start End Elapsed ElapsedRaw"))
        return true;
    bind_all(&columns, table);
    if (says_more_than_sacct(&columns, table))
        return false;
    for (size_t i = 0; i < table->columns.len; i++)
        all_known = all_known && sacct_has_column(table->columns.at[i].heading);
    if (all_known)
        return true;
    /* sacct has many more columns, which its reader passes over. One of them might be a time. */
    if (!count_times(&columns))
        return table->csv.separator == '|' && text_is(table->columns.at[0].heading, "JobID");
    return table->csv.separator == '|' ||
           table_has(table, "Elapsed ElapsedRaw NCPUS AllocCPUS Timelimit NNodes");
}

static bool is_plain_header(const struct table *table)
{
    if (!is_any_header(table))
        return false;
    return table_mapped(table) || (!batsim_is_header(table) && !is_sacct(table));
}

const struct table_kind any_job_table = {is_any_header, "job", .takes_map = true};
const struct table_kind plain_job_table = {is_plain_header, "job", .takes_map = true};

/* Each of these is less sure than what it would stand beside. Kalos's duration, for one, counts
 * from the submission. */
static void unbind_spares(struct job_columns *columns, const struct table *table)
{
    const struct table_binding runtime = columns->at[COLUMN_RUNTIME];

    if (HAS(START) && HAS(END) && HAS(RUNTIME) && runtime.is_alias &&
        heading_mentions(table->columns.at[runtime.column].heading, "duration"))
        columns->at[COLUMN_RUNTIME].column = NO_COLUMN;
    if (HAS(START) || (HAS(END) && HAS(RUNTIME)))
        columns->at[COLUMN_WAIT].column = NO_COLUMN;
}

static void note_lacks(const struct job_columns *columns, struct trace *trace)
{
#define NO(name) "there is no column " name
    const bool has_start = HAS(START) || (HAS(SUBMIT) && HAS(WAIT));
    const struct {
        bool given;
        const char *sentence;
    } needs[NEED_COUNT] = {
        [NEED_SUBMIT] = {HAS(SUBMIT), NO("submit")},
        [NEED_START] = {has_start || (HAS(END) && HAS(RUNTIME)), NO("start")},
        [NEED_RUNTIME] = {HAS(RUNTIME) || (has_start && HAS(END)), NO("runtime")},
        [NEED_CORES] = {HAS(CORES) || HAS(REQUESTED_CORES), NO("cores")},
        [NEED_NODES] = {HAS(NODES), NO("nodes")},
        [NEED_GPUS] = {HAS(GPUS), NO("gpus")},
        [NEED_LIMIT] = {HAS(LIMIT), NO("limit")},
        [NEED_CPU_TIME] = {HAS(CPU_TIME), NO("cpu_time")},
        [NEED_STATE] = {HAS(STATE), NO("state")},
        [NEED_USER] = {HAS(USER), NO("user")},
        [NEED_ACCOUNT] = {HAS(ACCOUNT), NO("account")},
        [NEED_PARTITION] = {HAS(PARTITION), NO("partition")},
        [NEED_HOSTS] = {HAS(HOSTS), NO("hosts")},
    };
#undef NO

    for (size_t i = 0; i < NEED_COUNT; i++) {
        if (needs[i].given)
            continue;
        trace->lacks[i] = needs[i].sentence;
        trace->hints[i] = HINT_MAP_LACKED;
    }
}

static bool is_bound(const struct job_columns *columns, size_t column)
{
    for (size_t i = 0; i < JOB_COLUMNS; i++)
        if (columns->at[i].column == column)
            return true;
    return false;
}

static void warn_of_unread(const struct job_columns *columns, const struct table *table,
                           struct error *err)
{
    const bool has_run = (HAS(START) || HAS(WAIT)) + HAS(END) + HAS(RUNTIME) >= 2;
    const struct {
        bool given;
        const char *signs;
    } wanted[] = {
        {HAS(SUBMIT), "submi creat arriv queued"},
        {has_run, "time start begin end finish dura elaps wall"},
        {HAS(LIMIT), "limit walltime"},
        {HAS(CORES) || HAS(REQUESTED_CORES), "cpu core proc"},
        {HAS(GPUS), "gpu gres tres"},
        {HAS(MEMORY), "mem"},
        {false, "gpu_milli"}, /* a share of a GPU, beside their number */
    };
    SCOPED struct buffer unread = {0};

    for (size_t i = 0; i < table->columns.len; i++) {
        const struct table_column *column = &table->columns.at[i];
        bool suspect = false;

        for (size_t k = 0; k < COUNT_OF(wanted); k++)
            suspect =
                suspect || (!wanted[k].given && heading_mentions(column->name, wanted[k].signs));
        if (suspect && !is_bound(columns, i))
            put_format(&unread, "%s%.*s", unread.len ? ", " : "", SHOWN(column->heading));
    }
    if (unread.len)
        error_warn(err, "%s: not read: %.300s%s", table->name, buffer_string(&unread),
                   hint(HINT_MAP_UNREAD));
}

static bool has_heading(const struct job_columns *columns, const struct table *table,
                        enum job_column column, const char *heading)
{
    if (!job_columns_have(columns, column))
        return false;
    const struct table_column *found = &table->columns.at[columns->at[column].column];

    return !found->is_mapped && text_is(found->heading, heading);
}

/* Only a job's state tells whether squeue's start and end have happened, or are expected. */
static bool may_hold_forecasts(const struct job_columns *columns, const struct table *table)
{
    if (HAS(STATE) || !has_heading(columns, table, COLUMN_ID, "JOBID"))
        return false;
    return has_heading(columns, table, COLUMN_START, "START_TIME") ||
           has_heading(columns, table, COLUMN_END, "END_TIME");
}

bool job_columns_take(struct job_columns *columns, struct table *table, struct trace *trace,
                      struct error *err)
{
    if (!table_check_fields(table, job_table_fields, JOB_COLUMNS, NULL, err))
        return false;
    bind_all(columns, table);
    unbind_spares(columns, table);
    if (!count_times(columns) && !HAS(LIMIT))
        return INVALID_AT(err, table_offset(table, 0), "no column is known to hold a job's times%s",
                          hint(HINT_MAP_TIMES));
    if (may_hold_forecasts(columns, table))
        return INVALID_AT(
            err, table_offset(table, 0),
            "squeue's times may be only expected; add its column STATE, or use squeue "
            "--json%s",
            hint(HINT_MAP_JOB_ID));
    for (enum job_column i = COLUMN_SUBMIT; i <= COLUMN_WAIT; i++) {
        if (!job_columns_have(columns, i))
            continue;
        struct table_column *column = &table->columns.at[columns->at[i].column];

        column->is_numeric = true;
        column->holds_counts = job_table_fields[i].type == TABLE_COUNT && !columns->is_ours;
    }
    note_lacks(columns, trace);
    warn_of_unread(columns, table, err);
    return true;
}
