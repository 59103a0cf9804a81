#include "formats/slurm/accounting_cells.h"

#include "io/table.h"

enum kind {
    TEXT,
    WORD,
    ID,
    HOSTS,
    TIME,
    STATE,
    TRES,
    MEMORY_REQUEST,
    /* The rest are numbers. */
    EXIT_CODE,
    DURATION,
    LIMIT,
    MINUTES,
    SECONDS,
    COUNT,
    SIZE,
    JOULES
};

static const struct {
    const char *name;
    enum kind kind;
} columns[SACCT_COLUMNS] = {
    [SACCT_JOB_ID] = {"JobID", ID},
    [SACCT_JOB_ID_RAW] = {"JobIDRaw", ID},
    [SACCT_JOB_NAME] = {"JobName", TEXT},
    [SACCT_CLUSTER] = {"Cluster", WORD},
    [SACCT_USER] = {"User", WORD},
    [SACCT_UID] = {"UID", COUNT},
    [SACCT_GROUP] = {"Group", WORD},
    [SACCT_GID] = {"GID", COUNT},
    [SACCT_ACCOUNT] = {"Account", WORD},
    [SACCT_PARTITION] = {"Partition", WORD},
    [SACCT_QOS] = {"QOS", WORD},
    [SACCT_SUBMIT] = {"Submit", TIME},
    [SACCT_ELIGIBLE] = {"Eligible", TIME},
    [SACCT_START] = {"Start", TIME},
    [SACCT_END] = {"End", TIME},
    [SACCT_STATE] = {"State", STATE},
    [SACCT_EXIT_CODE] = {"ExitCode", EXIT_CODE},
    [SACCT_ELAPSED] = {"Elapsed", DURATION},
    [SACCT_ELAPSED_RAW] = {"ElapsedRaw", SECONDS},
    [SACCT_SUSPENDED] = {"Suspended", DURATION},
    [SACCT_TIMELIMIT] = {"Timelimit", LIMIT},
    [SACCT_TIMELIMIT_RAW] = {"TimelimitRaw", MINUTES},
    [SACCT_NCPUS] = {"NCPUS", COUNT},
    [SACCT_ALLOC_CPUS] = {"AllocCPUS", COUNT},
    [SACCT_REQ_CPUS] = {"ReqCPUS", COUNT},
    [SACCT_CPU_TIME] = {"CPUTime", DURATION},
    [SACCT_CPU_TIME_RAW] = {"CPUTimeRAW", SECONDS},
    [SACCT_NNODES] = {"NNodes", COUNT},
    [SACCT_ALLOC_NODES] = {"AllocNodes", COUNT},
    [SACCT_REQ_NODES] = {"ReqNodes", COUNT},
    [SACCT_NTASKS] = {"NTasks", COUNT},
    [SACCT_NODE_LIST] = {"NodeList", HOSTS},
    [SACCT_ALLOC_TRES] = {"AllocTRES", TRES},
    [SACCT_REQ_TRES] = {"ReqTRES", TRES},
    [SACCT_ALLOC_GRES] = {"AllocGRES", TEXT},
    [SACCT_REQ_MEM] = {"ReqMem", MEMORY_REQUEST},
    [SACCT_TOTAL_CPU] = {"TotalCPU", DURATION},
    [SACCT_USER_CPU] = {"UserCPU", DURATION},
    [SACCT_SYSTEM_CPU] = {"SystemCPU", DURATION},
    [SACCT_MAX_RSS] = {"MaxRSS", SIZE},
    [SACCT_USAGE_TOTAL] = {"TRESUsageInTot", TRES},
    [SACCT_ENERGY] = {"ConsumedEnergy", JOULES},
    [SACCT_ENERGY_RAW] = {"ConsumedEnergyRaw", JOULES},
    [SACCT_CONSTRAINTS] = {"Constraints", TEXT},
    [SACCT_RESERVATION] = {"Reservation", WORD},
    [SACCT_PRIORITY] = {"Priority", WORD},
};

static const char *const expected[] = {
    [TRES] = "a list such as cpu=4,mem=8G",
    [EXIT_CODE] = "an exit code such as 1:0",
    [DURATION] = "a duration such as 1-02:30:00",
    [LIMIT] = "a limit such as 1-02:30:00",
    [MINUTES] = "a number of minutes",
    [SECONDS] = "a number of seconds",
    [COUNT] = "a count",
    [SIZE] = "a size such as 512K",
    [JOULES] = "a number of joules",
};

const char *sacct_column_name(enum sacct_column column)
{
    return columns[column].name;
}

static bool says_nothing(struct text text)
{
    static const char *const words[] = {"UNLIMITED", "Partition_Limit", "INVALID", "INFINITE",
                                        "Partition+"};

    if (!text.len || is_digit(text.at[0]))
        return !text.len;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is_nocase(text, words[i]))
            return true;
    return cell_is_missing(text);
}

static struct text before(struct text text, char mark)
{
    struct text first = text;

    text_split(&text, mark, &first);
    return first;
}

/* Where sacct writes whole numbers, the point in 1.024 is a spreadsheet's mark of thousands. */
static bool is_grouped(struct text text)
{
    return text.len >= 5 && text.at[text.len - 4] == '.' && number_look(text) == AMBIGUOUS;
}

static bool parse_scaled(struct text text, double scale, double *number)
{
    if (!text_to_double(text, number) || *number < 0 || is_grouped(text))
        return false;
    *number *= scale;
    return true;
}

/* CODE:SIGNAL, as a shell would give it. A spreadsheet may have added ":00". */
static bool parse_exit_code(struct text text, double *number)
{
    struct text code = text;
    uint64_t signal;

    text_split(&text, ':', &code);
    if (!text_to_double(code, number))
        return false;
    if (text.len && text_to_u64(before(text, ':'), &signal) && signal && signal < 128)
        *number = 128 + (double)signal;
    return true;
}

static bool parse_number(enum kind kind, struct text text, double *number)
{
    switch (kind) {
    case EXIT_CODE:
        return parse_exit_code(text, number);
    case DURATION:
        return duration_parse(text, DURATION_SLURM, number) ||
               (text_to_double(text, number) && *number == 0);
    case LIMIT:
        return duration_parse(text, DURATION_SLURM, number) ||
               (parse_scaled(text, 60, number) && fmod(*number, 60) == 0);
    case MINUTES:
        return parse_scaled(text, 60, number);
    case SECONDS:
        return parse_scaled(text, 1, number);
    case COUNT:
        /* A job that waits may ask for 2-4 nodes. */
        text = before(text, '-');
        return slurm_amount(text, UNITS_USUAL, number) && !is_grouped(text);
    default:
        return slurm_amount(text, kind == JOULES ? UNITS_DECIMAL : UNITS_USUAL, number) &&
               !is_grouped(text);
    }
}

static bool brackets_match(struct text text)
{
    bool open = false;

    for (size_t i = 0; i < text.len; i++) {
        if (text.at[i] == (open ? '[' : ']'))
            return false;
        open = text.at[i] == '[' || (open && text.at[i] != ']');
    }
    return !open;
}

bool sacct_value_fits(enum sacct_column column, struct text text)
{
    struct error ignored;
    struct wall_time time;
    struct tres tres;
    double number;

    if (column >= SACCT_COLUMNS)
        return column != SACCT_UNNAMED || !text.len;
    enum kind kind = columns[column].kind;

    if (says_nothing(text))
        return kind != ID && kind != STATE;
    switch (kind) {
    case TEXT:
        return true;
    case WORD:
        return !text_contains(text, "=");
    case ID:
        return is_digit(text.at[0]) && !text_contains(text, " ") && !text_contains(text, "=") &&
               !text_contains(before(text, '['), ":") && brackets_match(text);
    case HOSTS:
        return !text_contains(text, "=") && brackets_match(text);
    case TIME:
        return date_is_ambiguous(text) ||
               slurm_time(&(struct wall_clock){.is_utc = true}, 0, text, &time, &ignored);
    case STATE:
        return job_state_parse(text) != JOB_STATE_UNKNOWN;
    case TRES:
        return tres_parse(text, 1, &tres);
    case MEMORY_REQUEST:
        return is_digit(text.at[0]);
    default:
        return parse_number(kind, text, &number);
    }
}

enum sacct_ending sacct_value_ending(enum sacct_column column, struct text text)
{
    const bool ends_in_seconds = text.len > 3 && text.at[text.len - 3] == ':';
    const bool has_hours = ends_in_seconds && text.len > 6 && text.at[text.len - 6] == ':';

    if (text.len && says_nothing(text))
        return ENDING_WHOLE;
    switch (text.len ? columns[column].kind : TEXT) {
    case STATE:
        return sacct_value_fits(column, text) && text.len > 2 ? ENDING_WHOLE : ENDING_CUT;
    case TIME:
        if (text.len >= 5 && text.at[4] == '-')
            return text.len >= strlen("2026-03-17T14:30:00") ? ENDING_WHOLE : ENDING_CUT;
        return ENDING_IN_DOUBT;
    case DURATION:
    case LIMIT:
        if (has_hours)
            return ENDING_WHOLE;
        /* Only CPU times go without hours. */
        return column == SACCT_ELAPSED || column == SACCT_TIMELIMIT ? ENDING_CUT : ENDING_IN_DOUBT;
    case EXIT_CODE:
        return text_ends(text, ":0") ? ENDING_WHOLE : ENDING_IN_DOUBT;
    case HOSTS:
        return brackets_match(text) ? ENDING_IN_DOUBT : ENDING_CUT;
    default:
        return ENDING_IN_DOUBT;
    }
}

void cell_blame(struct cells *cells, enum sacct_column column)
{
    error_prefix(cells->err, "%s ", columns[column].name);
    cells->record->fault = cells->record->cells[column];
    cells->failed = true;
}

static void refuse(struct cells *cells, enum sacct_column column)
{
    error_set(cells->err, ERROR_INVALID, "\"%.*s\" is not %s", SHOWN(cells->record->cells[column]),
              expected[columns[column].kind]);
    cell_blame(cells, column);
}

double cell_read_amount(struct cells *cells, enum sacct_column column)
{
    struct text text = cells->record->cells[column];
    double number;

    if (cells->failed || says_nothing(text))
        return UNKNOWN;
    if (!parse_number(columns[column].kind, text, &number)) {
        refuse(cells, column);
        return UNKNOWN;
    }
    /* Slurm's own "no value" is close to 2^64. */
    return fabs(number) <= JOB_NUMBER_LIMIT ? number : UNKNOWN;
}

struct wall_time cell_time(struct cells *cells, struct wall_clock *clock, enum sacct_column column)
{
    struct text text = cells->record->cells[column];
    struct wall_time time;

    if (!cells->failed && !says_nothing(text)) {
        if (slurm_time(clock, column - SACCT_SUBMIT, text, &time, cells->err))
            return time;
        cell_blame(cells, column);
    }
    return (struct wall_time){UNKNOWN, UNKNOWN};
}

struct tres cell_tres(struct cells *cells, enum sacct_column column)
{
    struct text text = cells->record->cells[column];
    struct tres tres;

    /* Without -P, sacct ends a value that it cuts short with '+'. */
    const bool is_list = text.len && memchr(text.at, '=', text.len);

    if (cells->failed || (!is_list && says_nothing(text)) || text.at[text.len - 1] == '+')
        text.len = 0;
    if (!tres_parse(text, column == SACCT_USAGE_TOTAL ? 1 : BYTES_PER_MIB, &tres))
        refuse(cells, column);
    return tres;
}
