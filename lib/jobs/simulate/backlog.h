/* Jobs start in any order, and leave a replay in submit order. Those whose turn has not come wait
 * here, and in a temporary file once they are many. */
#ifndef RSETS_JOBS_SIMULATE_BACKLOG_H
#define RSETS_JOBS_SIMULATE_BACKLOG_H

#include "jobs/job.h"

/* When a job ran according to the trace. */
struct recorded {
    double start, end;
};

/* The job's texts last only for the call. */
typedef bool replayed_fn(void *context, const struct job *job, struct recorded recorded,
                         struct error *err);

struct backlog;

struct backlog *backlog_create(replayed_fn *take, void *context);
void backlog_destroy(struct backlog *backlog);

/* sequence counts the jobs from 0, in submit order. Hands on each job whose turn has come. */
bool backlog_add(struct backlog *backlog, size_t sequence, const struct job *job,
                 struct recorded recorded, struct error *err);

#endif
