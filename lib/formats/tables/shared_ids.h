/* Rows of a table that have one id. They are a run that joined exports both list, or the tasks of
 * an array. Whatever counts a run once would take the tasks for one, so in another program's table
 * they get ids of their own. */
#ifndef RSETS_FORMATS_TABLES_SHARED_IDS_H
#define RSETS_FORMATS_TABLES_SHARED_IDS_H

#include "io/table.h"
#include "jobs/runs/identity.h"
#include "jobs/usage/counted.h"

/* Starts zeroed. */
struct shared_ids {
    struct id_block block;
    size_t joined, headers; /* the table's, at the last row */
    VECTOR(size_t) task_columns;
    struct seen_runs rows, records;
    uint32_t undated, doubtful; /* how many such rows have come */

    struct counted_runs *runs;
    struct map shared; /* the ids of arrays */
    struct period_list fresh;
    struct buffer key, last_key, id;
};

enum row_kind { ROW_JOB, ROW_REPEAT, ROW_TASK };

/* For the table's present row, which gave the job. A task's new id lasts until the next call. A row
 * that could be a task or a repeat keeps its id, and becomes a sibling. */
enum row_kind shared_ids_judge(struct shared_ids *ids, const struct table *table, bool is_ours,
                               struct job *job);
void shared_ids_free(struct shared_ids *ids);

#endif
