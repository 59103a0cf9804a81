#include "io/csv.h"

#include <stdlib.h>

enum { SAMPLED_ROWS = 20, MOST_TITLES = 20, SURVEYED_ROWS = 200 };

static bool ends_cell(const struct csv *csv, size_t at)
{
    return at == csv->text.len || csv->text.at[at] == csv->separator || csv->text.at[at] == '\n' ||
           csv->text.at[at] == '\r';
}

static void skip_spaces(struct csv *csv)
{
    while (!ends_cell(csv, csv->at) && csv->text.at[csv->at] == ' ')
        csv->at++;
}

static bool read_quoted(struct csv *csv, struct csv_cell *cell, struct error *err)
{
    SCOPED struct buffer content = {0};

    for (csv->at++;; csv->at++) {
        struct text rest = text_from(csv->text, csv->at), piece = {0};

        text_split(&rest, '"', &piece);
        if (!rest.at)
            return INVALID_AT(err, cell->offset, "a quote is not closed");
        put_text(&content, piece);
        csv->at += piece.len + 1;
        if (!text_starts(rest, "\""))
            break;
        put_char(&content, '"');
    }
    cell->text = (struct text){arena_copy(&csv->unquoted, content.at, content.len), content.len};
    skip_spaces(csv);
    return ends_cell(csv, csv->at) || INVALID_AT(err, csv->at, "text after a closing quote");
}

static bool read_row(struct csv *csv, bool *any, struct error *err)
{
    csv->row.len = 0;
    arena_free(&csv->unquoted);
    do {
        skip_spaces(csv);
        struct csv_cell cell = {.offset = csv->at};

        if (text_starts(text_from(csv->text, csv->at), "\"")) {
            if (!read_quoted(csv, &cell, err))
                return false;
        } else {
            while (!ends_cell(csv, csv->at))
                csv->at++;
            cell.text = text_trim((struct text){csv->text.at + cell.offset, csv->at - cell.offset});
        }
        PUSH(csv->row, cell);
        *any = *any || cell.text.len;
    } while (csv->at < csv->text.len && csv->text.at[csv->at++] == csv->separator);
    return true;
}

enum step csv_next(struct csv *csv, struct error *err)
{
    bool any = false;

    while (!any && csv->at < csv->text.len)
        if (!read_row(csv, &any, err))
            return STEP_FAILED;
    return any ? STEP_MORE : STEP_END;
}

/* Rows in a row that agree on having several cells count most; then many cells. */
static size_t fitness(struct text text, char separator)
{
    struct csv csv = {.text = text, .separator = separator};
    struct error ignored;
    size_t score = 0, previous = 0;

    for (int i = 0; i < SAMPLED_ROWS && csv_next(&csv, &ignored) == STEP_MORE; i++) {
        if (csv.row.len > 1)
            score += (csv.row.len == previous ? 1000 : 0) + LESSER(csv.row.len, 40);
        previous = csv.row.len;
    }
    csv_close(&csv);
    return score;
}

struct csv csv_open(struct text text, char separator)
{
    struct csv csv = {.text = text, .separator = separator};
    size_t best = 0, hint = strlen("sep=");

    if (text_starts(text, "sep=") && text.len > hint + 1 && is_space(text.at[hint + 1]))
        return (struct csv){.text = text, .at = hint + 1, .separator = text.at[hint]};
    for (const char *choice = ",;\t|"; !separator && *choice; choice++) {
        size_t score = fitness(text, *choice) + 1;

        csv.separator = score > best ? *choice : csv.separator;
        best = GREATER(best, score);
    }
    return csv;
}

void csv_close(struct csv *csv)
{
    free(csv->row.at);
    arena_free(&csv->unquoted);
}

struct text csv_cell(const struct csv *csv, size_t column)
{
    return column < csv->row.len ? csv->row.at[column].text : text_of("");
}

size_t csv_column(const struct csv *csv, const char *name)
{
    for (size_t i = 0; i < csv->row.len; i++)
        if (text_is_nocase(csv->row.at[i].text, name))
            return i;
    return SIZE_MAX;
}

static bool is_spelling_of(struct text cell, struct text name)
{
    if (cell.len != name.len)
        return false;
    for (size_t i = 0; i < name.len; i++)
        if (name.at[i] == '_' ? !is_one_of(cell.at[i], "_ -")
                              : (cell.at[i] | 0x20) != (name.at[i] | 0x20))
            return false;
    return true;
}

size_t csv_column_like(const struct csv *csv, const char *names)
{
    for (struct text rest = text_of(names), name; text_word(&rest, &name);)
        for (size_t i = 0; i < csv->row.len; i++)
            if (is_spelling_of(text_trim(csv->row.at[i].text), name))
                return i;
    return SIZE_MAX;
}

enum step csv_find_header(struct csv *csv, bool (*is_header)(const struct csv *csv),
                          struct error *err)
{
    for (int i = 0; i < MOST_TITLES; i++) {
        const enum step step = csv_next(csv, err);

        if (step != STEP_MORE || is_header(csv))
            return step;
    }
    return STEP_END;
}

static bool is_any_of(struct text cell, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_is_nocase(cell, words[i]))
            return true;
    return false;
}

bool csv_is_total(struct text cell)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average", "mean"};

    return is_any_of(cell, words, COUNT_OF(words));
}

bool csv_is_missing(struct text cell)
{
    static const char *const words[] = {"NA", "N/A", "#N/A", "NaN", "-NaN", "NaT", "null", "None"};

    return !cell.len || (!is_digit(cell.at[0]) && is_any_of(cell, words, COUNT_OF(words)));
}

/* The length of what parts thousands at the start of text, given the decimal point. */
static size_t group_mark(struct text text, char point)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xa0"};

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i][0] != point && text_starts(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static bool number_with_point(struct text text, char point, double *number)
{
    SCOPED struct buffer plain = {0};
    size_t digits = 0; /* since the last mark */
    bool grouped = false;

    for (; text.len && is_one_of(text.at[0], "+-"); text = text_from(text, 1))
        put_char(&plain, text.at[0]);
    for (size_t mark; text.len && text.at[0] != point; text = text_from(text, GREATER(mark, 1))) {
        if (!(mark = group_mark(text, point))) {
            put_char(&plain, text.at[0]);
            digits++;
        } else if (grouped ? digits == 3
                           : digits && digits <= 3 && plain.at[plain.len - digits] != '0') {
            grouped = true;
            digits = 0;
        } else {
            return false;
        }
    }
    if (text.len) {
        put_char(&plain, '.');
        put_text(&plain, text_from(text, 1));
    }
    return (!grouped || digits == 3) && text_to_double(buffer_text(&plain), number);
}

void csv_learn_point(struct csv *csv)
{
    struct csv ahead = {.text = csv->text, .at = csv->at, .separator = csv->separator};
    struct error ignored;
    bool dot = false, comma = false;
    double number;

    for (int row = 0; row < SURVEYED_ROWS && csv_next(&ahead, &ignored) == STEP_MORE; row++) {
        for (size_t i = 0; i < ahead.row.len; i++) {
            const bool with_dot = number_with_point(ahead.row.at[i].text, '.', &number);
            const bool with_comma = number_with_point(ahead.row.at[i].text, ',', &number);

            dot = dot || (with_dot && !with_comma);
            comma = comma || (with_comma && !with_dot);
        }
    }
    csv->point = (char)(dot == comma ? 0 : dot ? '.' : ',');
    csv_close(&ahead);
}

bool csv_number(const struct csv *csv, struct text cell, double *number)
{
    double other;

    cell = text_trim(cell);
    if (csv->point != ',' && text_to_double(cell, number))
        return true;
    if (csv->point && number_with_point(cell, csv->point, number))
        return true;
    if (!number_with_point(cell, ',', number))
        return number_with_point(cell, '.', number);
    return csv->separator == ';' || !number_with_point(cell, '.', &other) || other == *number;
}

void put_csv_text(struct buffer *out, struct text text)
{
    SCOPED struct buffer visible = {0};
    struct text piece;

    if (text.len && is_one_of(text.at[0], "=+-@"))
        put_char(&visible, '\'');
    put_visible(&visible, text);
    bool quoted = strpbrk(buffer_string(&visible), "\",;") || text_trim(text).len < text.len;

    put_string(out, quoted ? "\"" : "");
    for (struct text rest = buffer_text(&visible); text_split(&rest, '"', &piece);) {
        put_text(out, piece);
        put_string(out, rest.at ? "\"\"" : "");
    }
    put_string(out, quoted ? "\"" : "");
}
