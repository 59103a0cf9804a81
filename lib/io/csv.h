/* Rows of delimited text, as programs and spreadsheets save them (RFC 4180 and its dialects). */
#ifndef RSETS_IO_CSV_H
#define RSETS_IO_CSV_H

#include "io/document.h"

struct csv_cell {
    struct text text; /* unquoted; an unquoted cell is trimmed */
    size_t offset;
};

struct csv {
    struct text text;
    size_t at;
    char separator;
    char point;                  /* the decimal one, if the table has shown it; else 0 */
    VECTOR(struct csv_cell) row; /* valid until the next call of csv_next */
    struct arena unquoted;
};

/* With separator 0 it is that of an Excel "sep=" line, or else whichever of comma, semicolon, tab
 * and '|' divides the first lines best. */
struct csv csv_open(struct text text, char separator);
void csv_close(struct csv *csv);

/* Reads the next row that has anything in it. Errors are placed. */
enum step csv_next(struct csv *csv, struct error *err);

/* The cell of the row; empty past its end. */
struct text csv_cell(const struct csv *csv, size_t column);

/* The column whose cell in this row is name, in any letter case; SIZE_MAX if there is none. */
size_t csv_column(const struct csv *csv, const char *name);

/* The same for any of the space-separated names, also as people retype one: "Start Time" for
 * start_time. */
size_t csv_column_like(const struct csv *csv, const char *names);

/* Reads up to the first row of which is_header holds, past any title. STEP_END if there is none. */
enum step csv_find_header(struct csv *csv, bool (*is_header)(const struct csv *csv),
                          struct error *err);

/* Whether the cell starts a row of sums or means, as people put below a table. */
bool csv_is_total(struct text cell);

/* Whether the cell is one of the ways to say that there is no value: empty, NA, NaN, null. */
bool csv_is_missing(struct text cell);

/* Sets csv->point if the next rows have numbers that can be read in only one way, and agree. */
void csv_learn_point(struct csv *csv);

/* A number as any locale writes it: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5. csv->point decides
 * what 1,234 and 1.234 are. Without it the first is refused, unless semicolons divide the cells. */
bool csv_number(const struct csv *csv, struct text cell, double *number);

/* Writes text from input as one cell that stays text: quoted if need be, and with an apostrophe
 * before what a spreadsheet would take for a formula. */
void put_csv_text(struct buffer *out, struct text text);

#endif
