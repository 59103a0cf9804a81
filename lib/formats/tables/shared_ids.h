/* Rows of a table that have one id. They are a run that joined exports both list, or the tasks of
 * an array. */
#ifndef RSETS_FORMATS_TABLES_SHARED_IDS_H
#define RSETS_FORMATS_TABLES_SHARED_IDS_H

#include "io/table.h"
#include "jobs/runs/identity.h"

/* Starts zeroed. Exports that were joined with their headers are each judged alone. */
struct shared_ids {
    size_t joined; /* the table's, at the last row */
    struct id_block block;
    struct seen_runs records, first_rows;
    struct buffer id;
};

/* For the table's present row, which gave the job. task is the cell that numbers an array's tasks,
 * if one is known. A new id lasts until the next call. */
void shared_ids_add(struct shared_ids *ids, const struct table *table, const struct trace *trace,
                    struct text task, struct job *job);
void shared_ids_free(struct shared_ids *ids);

#endif
