#include "formats/slurm/site_table.h"

enum { MOST_COLUMNS = 256 };

#define NO_BREAK_SPACE "\xc2\xa0"

const char *site_table_command(enum site_table_kind kind)
{
    static const char *const commands[SITE_TABLE_KINDS] = {
        [SITE_QOS] = "sacctmgr -P show qos",
        [SITE_ASSOCIATIONS] = "sacctmgr -P show assoc tree",
        [SITE_SHARES] = "sshare -a -m -P",
        [SITE_EVENTS] = "sacctmgr -P show event start=DATE",
        [SITE_RESERVATIONS] = ("sacctmgr -P show reservation start=DATE "
                               "format=Cluster,Name,Start,End,NodeName,Flags,TRES"),
    };

    return commands[kind];
}

struct site_table site_table_open(struct text text)
{
    return (struct site_table){.kind = SITE_TABLE_KINDS, .text = text, .rest = text};
}

void site_table_close(struct site_table *table)
{
    memory_release(&table->headings);
    memory_release(&table->cells);
    arena_free(&table->unquoted);
}

static size_t find_heading(const struct site_cells *headings, const char *names)
{
    struct text name;

    for (struct text rest = text_of(names); text_word(&rest, &name);)
        for (size_t i = 0; i < headings->len; i++)
            if (heading_is(headings->at[i].text, name))
                return i;
    return NO_COLUMN;
}

static bool has(const struct site_cells *headings, const char *names)
{
    return find_heading(headings, names) != NO_COLUMN;
}

size_t site_column(const struct site_table *table, const char *names)
{
    return find_heading(&table->headings, names);
}

struct site_cell site_cell(const struct site_table *table, const char *names)
{
    const size_t column = site_column(table, names);

    if (column >= table->cells.len)
        return (struct site_cell){.text = text_of("")};
    return table->cells.at[column];
}

bool site_whole_cell(const struct site_table *table, const char *names, struct text *text,
                     struct error *err)
{
    const struct site_cell cell = site_cell(table, names);

    *text = cell.text;
    if (!cell.is_cut)
        return true;
    return FAIL(err, "%.*s \"%.*s\" is cut short; run %s", (int)strcspn(names, " "), names,
                SHOWN(cell.text), site_table_command(table->kind));
}

bool site_need_column(const struct site_table *table, const char *names, struct error *err)
{
    if (has(&table->headings, names))
        return true;
    return FAIL(err, "the table has no column %.*s; run %s", (int)strcspn(names, " "), names,
                site_table_command(table->kind));
}

static enum site_table_kind kind_of(const struct site_cells *headings)
{
    if (headings->len < 2 || headings->len > MOST_COLUMNS || has(headings, "JobID JobIDRaw"))
        return SITE_TABLE_KINDS;
    if (has(headings, "TimeStart TimeEnd Start End") && has(headings, "Name"))
        return SITE_RESERVATIONS;
    if (has(headings, "TimeStart TimeEnd NodeName"))
        return SITE_EVENTS;
    if (has(headings, "RawShares RawUsage NormShares EffectvUsage"))
        return SITE_SHARES;
    if (has(headings, "Account"))
        return SITE_ASSOCIATIONS;
    return has(headings, "Name") ? SITE_QOS : SITE_TABLE_KINDS;
}

/* A value that fills its width and ends in a plus has lost its end. */
static void add_cell(struct site_cells *cells, struct text raw, bool is_aligned)
{
    struct site_cell cell = {0};

    /* A web page keeps the tree's indentation as no-break spaces. */
    while (text_starts(raw, " ") || text_starts(raw, NO_BREAK_SPACE)) {
        raw = text_from(raw, raw.at[0] == ' ' ? 1 : strlen(NO_BREAK_SPACE));
        cell.indent++;
    }
    cell.text = text_trim(raw);
    cell.is_cut = is_aligned && text_ends(raw, "+");
    PUSH(*cells, cell);
}

/* A number that is too wide is not cut, and pushes the rest of its row along. */
static void split_aligned(struct text line, struct text rule, struct site_cells *cells)
{
    struct text dashes;

    while (cells->len <= MOST_COLUMNS && text_word(&rule, &dashes)) {
        size_t len = LESSER(dashes.len, line.len);

        while (len < line.len && line.at[len] != ' ')
            len++;
        add_cell(cells, (struct text){line.at, len}, true);
        line = text_from(line, LESSER(len + 1, line.len));
    }
}

static void split_quoted(struct site_table *table, struct text line, char separator)
{
    struct csv csv = csv_open(line, separator);
    struct error ignored = {0};
    const bool is_sound = csv_next(&csv, &ignored) == STEP_MORE;

    for (size_t i = 0; is_sound && i < csv.row.len; i++) {
        const struct csv_cell *cell = &csv.row.at[i];
        const char *copy = arena_copy(&table->unquoted, cell->text.at, cell->text.len);

        add_cell(&table->cells, (struct text){copy, cell->text.len}, false);
        /* The spaces that CSV passes over are the tree's indentation. */
        for (size_t at = cell->offset; at && line.at[at - 1] == ' '; at--)
            LAST(table->cells).indent++;
    }
    csv_close(&csv);
}

static void split(struct site_table *table, struct text line, char separator, struct text rule)
{
    struct text cell;

    table->cells.len = 0;
    if (!separator)
        split_aligned(line, rule, &table->cells);
    else if (text_starts(line, "\"") || (separator != '|' && text_contains(line, "\"")))
        split_quoted(table, line, separator);
    else
        while (text_split(&line, separator, &cell))
            add_cell(&table->cells, cell, false);
}

static bool is_rule(struct text line)
{
    for (size_t i = 0; i < line.len; i++)
        if (!is_one_of(line.at[i], "- "))
            return false;
    return text_starts(text_trim(line), "-");
}

static bool take_header_as(struct site_table *table, struct text line, char separator,
                           struct text rule)
{
    split(table, line, separator, rule);
    const enum site_table_kind kind = kind_of(&table->cells);

    if (kind == SITE_TABLE_KINDS)
        return false;
    table->kind = kind;
    table->kinds |= 1u << kind;
    table->separator = separator;
    table->rule = rule;
    table->headings.len = 0;
    PUSH_ALL(table->headings, table->cells.at, table->cells.len);
    return true;
}

/* No heading has a digit, and a command line that lists the columns has format= before them. */
static bool take_header(struct site_table *table, struct text line)
{
    struct text ahead = table->rest, rule;

    for (size_t i = 0; i < line.len; i++)
        if (is_digit(line.at[i]) || line.at[i] == '=')
            return false;
    for (const char *separator = "|\t;,"; *separator; separator++)
        if (take_header_as(table, line, *separator, (struct text){0}))
            return true;
    if (!text_line(&ahead, &rule) || !is_rule(rule) || !take_header_as(table, line, 0, rule))
        return false;
    table->rest = ahead;
    return true;
}

/* People write the reason, so the separators that are too many are its own. */
static void rejoin_reason(struct site_table *table)
{
    struct site_cells *cells = &table->cells;
    const size_t reason = site_column(table, "Reason Comment");

    if (cells->len <= table->headings.len || reason == NO_COLUMN)
        return;
    const size_t excess = cells->len - table->headings.len;

    cells->len -= excess;
    for (size_t i = reason + 1; i < cells->len; i++)
        cells->at[i] = cells->at[i + excess];
}

/* Aligned rows may have lost their last spaces, so a line is told by the gaps that it reaches. */
static bool keeps_to_rule(const struct site_table *table, struct text line)
{
    struct text rule = table->rule, first;

    text_word(&rule, &first);
    if (line.len < first.len || (line.len > first.len && line.at[first.len] != ' '))
        return false;
    return !text_contains(table->cells.at[0].text, " ");
}

static size_t count_bars(struct text line)
{
    size_t bars = 0;

    for (size_t i = 0; i < line.len; i++)
        bars += line.at[i] == '|';
    return bars;
}

/* A reason may have line breaks. The row then stops in it, and the next line with a bar has just
 * the cells that are missing. */
static void continue_reason(struct site_table *table, struct text line)
{
    enum { MOST_LINES = 20 };
    const size_t reason = site_column(table, "Reason Comment");
    struct text ahead = table->rest, next;

    if (reason == NO_COLUMN || table->cells.len <= reason ||
        table->cells.len >= table->headings.len)
        return;
    for (size_t i = 0; i < MOST_LINES && text_line(&ahead, &next); i++) {
        const size_t bars = count_bars(next);

        if (bars == table->headings.len - reason - 1) {
            split(table, text_between(line.at, next.at + next.len), '|', table->rule);
            table->rest = ahead;
        }
        if (bars)
            return;
    }
}

static bool take_row(struct site_table *table, struct text line)
{
    if (table->kind == SITE_TABLE_KINDS)
        return false;
    split(table, line, table->separator, table->rule);
    if (!table->separator)
        return keeps_to_rule(table, line);
    if (table->separator == '|')
        continue_reason(table, line);
    rejoin_reason(table);
    return table->cells.len == table->headings.len;
}

/* A comment, a command as it was typed, or a line with nothing but separators. */
static bool is_remark(struct text line)
{
    if (text_starts(text_trim(line), "#") || text_starts(line, "$ "))
        return true;
    while (line.len && is_one_of(line.at[0], " \t\r|;,-="))
        line = text_from(line, 1);
    return !line.len;
}

/* A spreadsheet fills a title's row with empty cells. */
static bool may_be_title(struct text line)
{
    struct text first, rest = line;

    if (text_split(&rest, '|', &first) && count_bars(rest) == rest.len)
        return true;
    return count_bars(line) < 2;
}

static enum step fail_at(const struct site_table *table, struct text line, const char *cause,
                         struct error *err)
{
    error_set(err, ERROR_INVALID, "%s; run %s", cause, site_table_command(table->kind));
    error_place(err, (size_t)(line.at - table->text.at));
    return STEP_FAILED;
}

/* Where the rule has kept its last space, a whole row is as long as the rule. */
static bool is_cut_row(const struct site_table *table, struct text line)
{
    if (table->rest.len || text_ends(table->text, "\n"))
        return false;
    return text_ends(table->rule, " ") && line.len + 1 < table->rule.len;
}

enum step site_table_next(struct site_table *table, struct error *err)
{
    struct text line, stray = {0};
    enum step step = STEP_END;

    while (step == STEP_END && text_line(&table->rest, &line)) {
        if (is_remark(line))
            continue;
        if (take_header(table, line)) {
            if (may_be_title(stray))
                stray = (struct text){0};
        } else if (take_row(table, line)) {
            step = STEP_MORE;
        } else if (!stray.at || (may_be_title(stray) && !may_be_title(line))) {
            stray = line;
        }
    }
    /* A line that fits no table can only be the title of the next. */
    if (stray.at && table->kind != SITE_TABLE_KINDS)
        return fail_at(table, stray, "this row does not have the header's columns", err);
    if (step != STEP_MORE)
        return step;
    table->offset = (size_t)(line.at - table->text.at);
    if (!is_cut_row(table, line))
        return STEP_MORE;
    error_set(err, ERROR_UNKNOWN, IS_CUT_OFF);
    error_place(err, table->text.len);
    return STEP_FAILED;
}
