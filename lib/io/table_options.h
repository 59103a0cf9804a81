/* What the user has said about the tables that a command reads. */
#ifndef RSETS_IO_TABLE_OPTIONS_H
#define RSETS_IO_TABLE_OPTIONS_H

#include "base/datetime.h"

/* Starts zeroed. */
struct table_options {
    const char *map; /* THEIRS=OURS[:UNIT],... or NULL */
    enum date_order date_order;
    char decimal; /* '.' or ','; 0 if each column has to show it */

    /* Space-separated names, or NULL. A job keeps its cells in such columns as further members. */
    const char *wanted;

    bool map_is_optional; /* a table that lacks the map's columns is read without the map */
    bool map_was_used;
};

/* One item of a map. With ours empty, the column is left out. */
struct renaming {
    struct text theirs, ours, unit;
};

/* Takes the next item from rest, which starts as the whole map. */
bool renaming_next(struct text *rest, struct renaming *renaming);

#endif
