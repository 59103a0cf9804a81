/* The runs of jobs that have been counted, so that time which several records list counts once.
 * Records with one id are of one run if they have the same start. sacct -T cuts runs to its window,
 * so they also are if they overlap, unless they differ in the submit time or the user. A record
 * that names no cluster may be of any, since only some dumps have that column. */
#ifndef RSETS_JOBS_USAGE_COUNTED_H
#define RSETS_JOBS_USAGE_COUNTED_H

#include "base/datetime.h"
#include "base/map.h"
#include "jobs/job.h"

enum { RUN_TABLES = 1 << 16 };

/* Starts zeroed. */
struct counted_runs {
    struct run_table {
        struct counted_run *runs;
        struct run_origin *origins; /* one for each run; NULL while all are 0 */
        uint32_t len, cap;
    } tables[RUN_TABLES];
    struct map clusters;
};

NAMED_VECTOR(period_list, struct period);

/* Notes that the job held its resources for that time, and makes fresh the parts of it that no
 * earlier record had. A new run of no length is one such part. source is 0 unless tasks may share
 * the id. Records with one other source are of one run only if their times and cores agree. Fails
 * if the id has too many runs, or if an earlier record may or may not be of the same run. */
bool counted_runs_add(struct counted_runs *counted, const struct job *job, size_t source,
                      struct period held, struct period_list *fresh, struct error *err);

/* Fails, saying that the record may be a task as well as a repeat. */
bool refuse_shared_id(const struct job *job, struct error *err);

/* Whether a run of the job with that start has been counted. */
bool counted_runs_have(struct counted_runs *counted, const struct job *job, size_t source,
                       double start);

void counted_runs_free(struct counted_runs *counted);

#endif
