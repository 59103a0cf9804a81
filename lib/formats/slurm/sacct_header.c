#include "formats/slurm/sacct_table.h"

#include "base/hint.h"

enum { MOST_TITLE_LINES = 30, LONGEST_HEADER = 8192, XDMOD_COLUMNS = 26 };

#define XDMOD_FIELDS                                                                               \
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"   \
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"     \
    "JobName"

static const char *const usual_delimiters[] = {"|", ";", "\t", ","};

typedef uint64_t column_set;
#define ONLY(column) ((column_set)1 << SACCT_##column)

/* Whatever its letter case, and with any spaces or underscores. */
static bool spells(struct text text, const char *name, bool may_be_short)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.at[i] == ' ' || text.at[i] == '_')
            continue;
        if (!is_letter(text.at[i]) || !*name || (text.at[i] | 0x20) != (*name++ | 0x20))
            return false;
    }
    return !*name || may_be_short;
}

static enum sacct_column column_named(struct text name, bool may_be_short)
{
    static const char *const prose[] = {"Comment", "AdminComment", "SystemComment", "SubmitLine",
                                        "WorkDir", "Extra",        "StdIn",         "StdOut",
                                        "StdErr",  "Container",    "Licenses",      "WCKey"};

    name = text_trim(name);
    if (!name.len)
        return SACCT_UNNAMED;
    for (int pass = 0; pass <= may_be_short; pass++) {
        for (enum sacct_column column = 0; column < SACCT_COLUMNS; column++)
            if (spells(name, sacct_column_name(column), pass))
                return column;
        for (size_t i = 0; i < COUNT_OF(prose); i++)
            if (spells(name, prose[i], pass))
                return SACCT_PROSE;
    }
    return SACCT_OTHER;
}

/* Any trace may have a priority, so that is no sign of sacct. */
bool sacct_has_column(struct text name)
{
    const enum sacct_column column = column_named(name, false);

    return column != SACCT_OTHER && column != SACCT_PRIORITY;
}

static column_set columns_of(const struct sacct_table *table)
{
    column_set set = 0;

    for (size_t i = 0; i < table->columns.len; i++)
        if (table->columns.at[i] < SACCT_COLUMNS)
            set |= (column_set)1 << table->columns.at[i];
    return set & ~ONLY(PRIORITY);
}

static void add_column(struct sacct_table *table, enum sacct_column column)
{
    /* A spreadsheet's row numbers have no name either, and are not empty. */
    if (column == SACCT_UNNAMED && !table->needed)
        column = SACCT_OTHER;
    PUSH(table->columns, column);
    if (column != SACCT_UNNAMED)
        table->needed = table->columns.len;
}

static void set_delimiter(struct sacct_table *table, struct text delimiter, struct text line)
{
    table->delimiter.len = 0;
    put_text(&table->delimiter, delimiter);
    table->quoted = delimiter.len == 1 &&
                    (is_one_of(delimiter.at[0], ",;\t") || text_starts(text_trim(line), "\""));
}

/* What --delimiter may have put after the first field. */
static struct text own_delimiter(struct text line)
{
    size_t start = 0, end;

    while (start < line.len && (is_letter(line.at[start]) || is_digit(line.at[start]) ||
                                is_one_of(line.at[start], "_\"")))
        start++;
    for (end = start; end < line.len && !is_letter(line.at[end]) && !is_digit(line.at[end]) &&
                      line.at[end] != '"';)
        end++;
    struct text run = text_between(line.at + start, line.at + end);

    return text_trim(run).len ? text_trim(run) : text_of("|");
}

/* squeue writes JOBID, and qstat "Job id" over dashes. */
static bool is_of_queue(const struct sacct_table *table, bool has_figures)
{
    const struct text first = table->cells.len ? text_trim(table->cells.at[0]) : text_of("");

    if (!table->delimiter.len && text_contains(first, " "))
        return true;
    return !has_figures && text_is(first, "JOBID");
}

/* Other tables have a user, a state and a start too. */
static bool is_header(struct sacct_table *table, struct text line)
{
    const column_set telling = ONLY(SUBMIT) | ONLY(ELAPSED) | ONLY(ELAPSED_RAW) | ONLY(JOB_NAME) |
                               ONLY(ALLOC_TRES) | ONLY(ALLOC_CPUS) | ONLY(TOTAL_CPU);
    const column_set common = ONLY(START) | ONLY(END) | ONLY(STATE) | ONLY(USER) | ONLY(NCPUS) |
                              ONLY(PARTITION) | ONLY(ACCOUNT) | ONLY(NODE_LIST);

    table->columns.len = table->needed = 0;
    if (!sacct_split(table, line))
        return false;
    for (size_t i = 0; i < table->cells.len; i++)
        add_column(table, column_named(table->cells.at[i], !table->delimiter.len));
    column_set set = columns_of(table);
    size_t known = (size_t)__builtin_popcountll(set);

    if (is_of_queue(table, set & (telling | ONLY(START) | ONLY(END) | ONLY(NCPUS))))
        return false;
    if (set & (ONLY(JOB_ID) | ONLY(JOB_ID_RAW)))
        return set & (telling | common);
    return known >= 2 && known * 3 >= table->needed * 2 &&
           (set & telling || (set & ONLY(START) && set & ONLY(NCPUS)));
}

static bool is_rule(struct text line)
{
    for (size_t i = 0; i < line.len; i++)
        if (line.at[i] != '-' && line.at[i] != ' ')
            return false;
    return text_contains(line, "- -");
}

static bool try_header(struct sacct_table *table, struct text *rest)
{
    struct text line, ahead, rule;

    if (!text_line(rest, &line) || line.len > LONGEST_HEADER || text_starts(line, "#"))
        return false;
    ahead = *rest;
    if (text_line(&ahead, &rule) && is_rule(rule)) {
        put_text(&table->rule, rule);
        if (is_header(table, line)) {
            *rest = ahead;
            return true;
        }
    }
    /* The first column's name may be followed by "||" or "|,". */
    for (size_t i = 0; i <= COUNT_OF(usual_delimiters); i++) {
        set_delimiter(table, i ? text_of(usual_delimiters[i - 1]) : own_delimiter(line), line);
        if (is_header(table, line))
            return true;
    }
    return false;
}

bool sacct_take_header(struct sacct_table *table, struct text *rest)
{
    struct sacct_table trial = {0};
    struct text ahead = *rest;
    bool found = try_header(&trial, &ahead);

    sacct_table_release(found ? table : &trial);
    if (found) {
        *table = trial;
        *rest = ahead;
    }
    return found;
}

bool sacct_find_header(struct sacct_table *table, struct text *rest)
{
    struct text ahead = *rest, line;

    for (size_t titles = 0; titles < MOST_TITLE_LINES && ahead.len;) {
        if (sacct_take_header(table, &ahead)) {
            *rest = ahead;
            return true;
        }
        struct text from = ahead;

        text_line(&ahead, &line);
        if (line.len && is_digit(line.at[0]) && sacct_starts_with_row(from))
            return false;
        titles += text_trim(line).len > 0;
    }
    return false;
}

static struct text first_line(struct text text)
{
    struct text line = text_of("");

    while (text_line(&text, &line) && !text_trim(line).len)
        continue;
    return line;
}

static bool is_job_id(struct text text)
{
    size_t digits = 0;

    while (digits < text.len && is_digit(text.at[digits]))
        digits++;
    return digits && (digits == text.len || is_one_of(text.at[digits], "_+."));
}

static bool is_row(struct sacct_table *table, struct text line, struct text delimiter)
{
    bool telling = false, barred = text_is(delimiter, "|");

    set_delimiter(table, delimiter, line);
    sacct_split(table, line);
    for (size_t i = 0; i < table->cells.len && !telling; i++) {
        struct text cell = table->cells.at[i];

        telling = (cell.len == 19 && cell.at[10] == 'T' && sacct_value_fits(SACCT_START, cell)) ||
                  (cell.len > 5 && cell.at[1] < 'a' && sacct_value_fits(SACCT_STATE, cell));
    }
    bool numbered = is_job_id(table->cells.at[0]);

    return table->cells.len >= 3 && (barred ? numbered || telling : numbered && telling);
}

bool sacct_starts_with_row(struct text text)
{
    struct sacct_table table = {0};
    struct text line = first_line(text);

    if (line.len > LONGEST_HEADER)
        line.len = LONGEST_HEADER;
    bool found = !text_starts(line, "#") && is_row(&table, line, own_delimiter(line));

    for (size_t i = 0; i < COUNT_OF(usual_delimiters) && !found && !text_starts(line, "#"); i++)
        found = is_row(&table, line, text_of(usual_delimiters[i]));
    sacct_table_release(&table);
    return found;
}

static void add_fields(struct sacct_table *table, const char *fields)
{
    struct text item, field, name = {0};

    for (struct text rest = text_of(fields); text_split(&rest, ',', &item);)
        while (text_word(&item, &field) && text_split(&field, '%', &name))
            add_column(table, column_named(name, true));
}

/* The first that gives as many cells as there are columns, or else the one that gives most. */
static void choose_delimiter(struct sacct_table *table, struct text line)
{
    struct text best = text_of("|");
    size_t most = 0;

    for (size_t i = 0; i <= COUNT_OF(usual_delimiters); i++) {
        struct text choice = i ? text_of(usual_delimiters[i - 1]) : own_delimiter(line);

        set_delimiter(table, choice, line);
        sacct_split(table, line);
        if (table->cells.len == table->columns.len ||
            (table->cells.len == table->columns.len + 1 && !LAST(table->cells).len))
            return;
        if (table->cells.len > most && (i || !is_one_of(choice.at[0], "-.:+["))) {
            most = table->cells.len;
            best = choice;
        }
    }
    set_delimiter(table, best, line);
    sacct_split(table, line);
}

/* Its three adjacent groups of ids, times and counts make a chance match unlikely. */
static bool is_xdmod(const struct sacct_table *table)
{
    for (size_t i = 0; i < XDMOD_COLUMNS; i++)
        if (i == table->cells.len || (table->columns.at[i] != SACCT_STATE &&
                                      !sacct_value_fits(table->columns.at[i], table->cells.at[i])))
            return false;
    return true;
}

bool sacct_assume_header(struct sacct_table *table, const char *fields, struct text text,
                         struct error *err)
{
    struct text line = first_line(text);

    add_fields(table, fields ? fields : XDMOD_FIELDS);
    if (!columns_of(table))
        return FAIL(err, "%snames none of sacct's columns, such as JobID,Submit,Start,End",
                    hint(HINT_ABOUT_FIELDS));
    choose_delimiter(table, line);
    if (table->cells.len == 1 && table->columns.len > 1)
        return FAIL(err, "neither a header nor delimiters; run sacct with -P, and without -n");
    if (!fields && !is_xdmod(table))
        return FAIL(err, "this dump of sacct has no header%s", hint(HINT_FIELDS));
    if (table->cells.len > table->columns.len && !LAST(table->cells).len)
        add_column(table, SACCT_UNNAMED);
    return true;
}

#define LACKS(name)                                                                                \
    "no " name " column; get it with: SLURM_TIME_FORMAT=%s sacct -a -D -P --noconvert "            \
    "-S START -E END -o JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,Reservation,"            \
    "Constraints,State,ExitCode,Submit,Eligible,Start,End,Elapsed,Suspended,Timelimit,NNodes,"     \
    "NCPUS,NTasks,ReqCPUS,ReqTRES,AllocTRES,TotalCPU,MaxRSS,NodeList,JobName"

void sacct_note_lacks(const struct sacct_table *table, struct trace *trace)
{
    const column_set set = columns_of(table), elapsed = ONLY(ELAPSED) | ONLY(ELAPSED_RAW);
    const column_set tres = ONLY(ALLOC_TRES) | ONLY(REQ_TRES);
    const struct {
        bool given;
        const char *sentence;
    } needs[NEED_COUNT] = {
        [NEED_SUBMIT] = {set & ONLY(SUBMIT), LACKS("Submit")},
        [NEED_START] = {set & ONLY(START) || (set & ONLY(END) && set & elapsed), LACKS("Start")},
        [NEED_RUNTIME] = {set & elapsed || (set & ONLY(START) && set & ONLY(END)),
                          LACKS("Elapsed or End")},
        [NEED_CORES] = {set & (tres | ONLY(NCPUS) | ONLY(ALLOC_CPUS) | ONLY(REQ_CPUS) |
                               ONLY(CPU_TIME) | ONLY(CPU_TIME_RAW)),
                        LACKS("NCPUS")},
        [NEED_NODES] = {set & (tres | ONLY(NNODES) | ONLY(ALLOC_NODES) | ONLY(REQ_NODES) |
                               ONLY(NODE_LIST)),
                        LACKS("NNodes")},
        [NEED_GPUS] = {set & (tres | ONLY(ALLOC_GRES)), LACKS("AllocTRES")},
        [NEED_LIMIT] = {set & (ONLY(TIMELIMIT) | ONLY(TIMELIMIT_RAW)), LACKS("Timelimit")},
        [NEED_CPU_TIME] = {set & ONLY(TOTAL_CPU) ||
                               (set & ONLY(USER_CPU) && set & ONLY(SYSTEM_CPU)),
                           LACKS("TotalCPU")},
        [NEED_STATE] = {set & ONLY(STATE), LACKS("State")},
        [NEED_USER] = {set & (ONLY(USER) | ONLY(UID)), LACKS("User")},
        [NEED_ACCOUNT] = {set & ONLY(ACCOUNT), LACKS("Account")},
        [NEED_PARTITION] = {set & ONLY(PARTITION), LACKS("Partition")},
        [NEED_HOSTS] = {set & ONLY(NODE_LIST), LACKS("NodeList")},
    };

    for (size_t i = 0; i < NEED_COUNT; i++)
        if (!needs[i].given && needs[i].sentence)
            trace->lacks[i] = needs[i].sentence;
}
