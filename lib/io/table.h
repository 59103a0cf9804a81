/* The one reader of tables: delimited rows under a header, as programs and spreadsheets save them.
 * It finds the header below any title, names the columns, passes over what is no data, and reads
 * each column's numbers by the decimal sign that the column's own cells show. */
#ifndef RSETS_IO_TABLE_H
#define RSETS_IO_TABLE_H

#include "io/csv.h"
#include "io/decimal.h"
#include "io/table_options.h"

/* A column that the table lacks. Its cells are empty. */
#define NO_COLUMN SIZE_MAX

struct table_column {
    struct text heading; /* as the file has it */
    struct text name;    /* the heading, or what --map calls it; empty if it is left out */
    struct text unit;    /* what --map gives */
    bool is_mapped;

    /* Set by the format. In a column of counts, 1.024 is not taken for a fraction by default. */
    bool is_numeric, holds_counts;

    bool shows_point, shows_comma;
    char assumed; /* the decimal sign by which an ambiguous cell was read, or 0 */
};

struct table;

struct table_kind {
    /* Whether the columns, which are those of a row on trial, make a header. */
    bool (*is_header)(const struct table *table);
    const char *row_name; /* "job", for messages */
    bool takes_map;
    char decimal; /* the sign that the format's own writer uses, or 0 */
};

struct table {
    const struct table_kind *kind;
    struct table_options *options; /* may be NULL */
    const char *name;              /* of the file */
    struct csv csv;                /* at the current row */
    VECTOR(struct table_column) columns;

    size_t headers; /* rises with each header that has other columns than the one before */
    size_t joined;  /* the headers after the first, whatever their columns */
    bool surveyed;  /* the numbers of the rows ahead have been seen */
    bool in_doubt;  /* a cell was refused that a later row might explain */
    struct arena headings;
    struct buffer number;
};

/* With separator 0 it is guessed, as csv_open does. */
struct table table_open(const struct table_kind *kind, const struct document *document,
                        char separator);
void table_close(struct table *table);

/* Goes on with the next part of the file, under the same header. */
void table_continue(struct table *table, struct text text);

/* Whether the document starts with a header of that kind, below any title. */
bool table_recognises(const struct table_kind *kind, const struct document *document);

/* Reads up to the header. STEP_END if there is none. Errors of these three are placed. */
enum step table_find_header(struct table *table, struct error *err);

/* Reads the next row of data. It passes over comments, rules, notes and totals, and takes the
 * headers of joined files. A row with too many cells, or that is cut off, is an error. */
enum step table_next(struct table *table, struct error *err);

/* For a format that tells its headers itself: makes that row the header. */
void table_take_header(struct table *table, const struct csv *row);

/* Shows visit the current row and those after it, up to a header with other columns. */
void table_survey(const struct table *table, void (*visit)(void *context, const struct csv *row),
                  void *context);

/* Trimmed, and empty past the row's end. */
struct text table_cell(const struct table *table, size_t column);

/* Where the cell is, or else where the row is. */
size_t table_offset(const struct table *table, size_t column);

/* Puts the column's heading before the message, and places it at the cell. False. */
bool table_blame(const struct table *table, size_t column, struct error *err);

/* Whether the cell starts a row of sums or means, as people put below a table. */
bool cell_is_total(struct text cell);

/* table_names.c */

/* Whether the heading is that name, in any letter case and with any spaces, dots, hyphens or
 * underscores: "Start Time" for start_time. */
bool heading_is(struct text heading, struct text name);

/* The column of the first of the space-separated names that the table has. */
size_t table_column(const struct table *table, const char *names);

static inline bool table_has(const struct table *table, const char *names)
{
    return table_column(table, names) != NO_COLUMN;
}

/* How many of the columns the map names. */
size_t table_mapped(const struct table *table);

/* Gives the columns the names in the map. */
void table_apply_map(struct table *table);

/* Fails, with a suggestion, if the map names a column that the header lacks. */
bool table_check_map(const struct table *table, struct error *err);

/* The same for a document that no format knows, by the row that is most like a header. */
bool table_map_fits(const struct document *document, struct error *err);

/* table_numbers.c */

/* Whether the cell is one of the ways to say that there is no value: empty, NA, #N/A, null. */
bool cell_is_missing(struct text cell);

enum number_reading { NUMBER_READ, NUMBER_ABSENT, NUMBER_REFUSED };

/* Gives text, which is all or part of a cell in that column, as C writes a number; *plain lasts
 * until the next call. NUMBER_ABSENT is for text that is no number. NUMBER_REFUSED, with a placed
 * error, is for one whose meaning is open, or that contradicts how an earlier one was read. */
enum number_reading table_plain_number(struct table *table, size_t column, struct text text,
                                       struct text *plain, struct error *err);
enum number_reading table_number(struct table *table, size_t column, struct text text,
                                 double *number, struct error *err);

#endif
