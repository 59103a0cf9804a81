/* Rows of delimited text, as programs and spreadsheets save them (RFC 4180 and its dialects).
 * io/table.h gives them a header and types. */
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
    VECTOR(struct csv_cell) row; /* valid until the next call of csv_next */
    size_t row_start;
    bool open_quote; /* csv_next failed because the text ends in a quoted cell */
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

/* Writes text from input as one cell that stays text: quoted if need be, and with an apostrophe
 * before what a spreadsheet would take for a formula. */
void put_csv_text(struct buffer *out, struct text text);

#endif
