/* Rows of another program's table that have one id. They are a run that joined exports both list,
 * or the tasks of an array. Whatever counts a run once would take the tasks for one, so they get
 * ids of their own. */
#ifndef RSETS_FORMATS_TABLES_SHARED_IDS_H
#define RSETS_FORMATS_TABLES_SHARED_IDS_H

#include "formats/slurm/seen_runs.h"
#include "io/table.h"
#include "jobs/usage/counted.h"

/* Starts zeroed. */
struct shared_ids {
    struct seen_runs rows;
    uint64_t last_text, copies; /* the last row's hash, and how many like it came just before */

    struct counted_runs *runs;
    struct map shared; /* the ids of arrays */
    struct period_list fresh;
    struct buffer key, last_key, id;
};

enum row_kind { ROW_JOB, ROW_REPEAT, ROW_TASK };

/* For the table's present row, which gave the job. A task's new id lasts until the next call. */
enum row_kind shared_ids_judge(struct shared_ids *ids, const struct table *table, struct job *job);
void shared_ids_free(struct shared_ids *ids);

#endif
