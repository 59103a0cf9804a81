/* Another scheduler's table may give all the tasks of an array one id. Whatever counts a run once
 * would take those that overlap for one run. So their ids get a '+', as sacct gives to an id that
 * it cuts short, and then name no single job. */
#ifndef RSETS_FORMATS_TABLES_SHARED_IDS_H
#define RSETS_FORMATS_TABLES_SHARED_IDS_H

#include "jobs/usage/counted.h"

/* Starts zeroed. */
struct shared_ids {
    struct counted_runs *runs;
    struct map shared;
    struct period_list fresh;
    struct buffer key, id;
};

/* Marks the job's id if an earlier row of the same table ran under it at the same time. Tables are
 * numbered, since two that were joined may list the same runs. The id lasts until the next call. */
bool shared_ids_mark(struct shared_ids *ids, size_t table, struct job *job);
void shared_ids_free(struct shared_ids *ids);

#endif
