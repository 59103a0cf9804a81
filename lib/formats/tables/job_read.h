/* Reads a table with a row for each job. */
#ifndef RSETS_FORMATS_TABLES_JOB_READ_H
#define RSETS_FORMATS_TABLES_JOB_READ_H

#include "formats/format.h"
#include "formats/tables/job_cells.h"
#include "formats/tables/shared_ids.h"

/* A column that table_options.wanted names. */
struct wanted_column {
    struct text name;
    size_t column;
};

/* The reader's state. */
struct job_table {
    struct job_cells cells;
    size_t header; /* the table's count of headers when the columns were bound; 0 before */
    struct buffer last_id, hosts, extra;
    VECTOR(struct wanted_column) wanted;
    struct shared_ids shared_ids;
    bool may_list_steps, warned_of_state;

    /* What is left of the parts so far: a row whose quoted cell goes on, or, if is_held, all from
     * a row that only a later one can explain. */
    struct buffer rest;
    size_t rest_line;
    bool is_held;
};

bool job_table_recognises(const struct document *document);
bool job_table_read(void *state, struct job_reading *reading, const struct document *document,
                    struct error *err);
bool job_table_finish(void *state, struct job_reading *reading, struct error *err);
void job_table_release(void *state);

#endif
