/* The tables of sacctmgr and sshare: with -P or -p, in aligned columns, or as a spreadsheet saves
 * them. Slurm quotes nothing and cuts what does not fit, so io/table.h cannot split its rows. A
 * text may have several tables, each below any title. */
#ifndef RSETS_FORMATS_SLURM_SITE_TABLE_H
#define RSETS_FORMATS_SLURM_SITE_TABLE_H

#include "io/table.h"

#define IS_CUT_OFF "this is cut off; if the file is whole, end its last line"

/* In the order in which they are to be read. */
enum site_table_kind {
    SITE_QOS,
    SITE_ASSOCIATIONS,
    SITE_SHARES,
    SITE_EVENTS,
    SITE_RESERVATIONS,
    SITE_TABLE_KINDS
};

struct site_cell {
    struct text text; /* trimmed */
    size_t indent;
    bool is_cut;
};

NAMED_VECTOR(site_cells, struct site_cell);

struct site_table {
    enum site_table_kind kind; /* SITE_TABLE_KINDS before the first header */
    unsigned kinds;            /* a bit for each that has had a header */
    size_t offset;             /* of the current row */
    struct site_cells headings, cells;

    struct text text, rest;
    struct text rule; /* the dashes below aligned headings */
    char separator;   /* 0 if they are aligned */
    struct arena unquoted;
};

struct site_table site_table_open(struct text text);
void site_table_close(struct site_table *table);

/* Reads the next row of any table. Errors are placed. */
enum step site_table_next(struct site_table *table, struct error *err);

/* The column with one of the space-separated headings, or NO_COLUMN. */
size_t site_column(const struct site_table *table, const char *names);

/* Empty if there is no such column. */
struct site_cell site_cell(const struct site_table *table, const char *names);

/* The same for a value that is of no use unless it is whole. Errors of these two name the command
 * to run, and have no place. */
bool site_whole_cell(const struct site_table *table, const char *names, struct text *text,
                     struct error *err);
bool site_need_column(const struct site_table *table, const char *names, struct error *err);

/* What prints all that is needed of that kind. */
const char *site_table_command(enum site_table_kind kind);

#endif
