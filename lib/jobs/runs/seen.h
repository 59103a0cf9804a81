/* The runs of jobs that a file has listed so far, in about four bytes each. */
#ifndef RSETS_JOBS_RUNS_SEEN_H
#define RSETS_JOBS_RUNS_SEEN_H

#include "base/map.h"
#include "jobs/job.h"

/* Starts zeroed. */
struct seen_runs {
    VECTOR(struct run_page) pages;
    struct map page_places;
    size_t last_page;

    struct map others; /* the runs that fit no page */
};

/* A run is told by the job's cluster, id and submit time, and by start, which may be unknown: a
 * resized job keeps its submit time. Any whole number below 2^40 may stand in its place. ends_wait
 * says that no later record of this submission can still be waiting. False if the run has been
 * seen. */
bool seen_runs_add(struct seen_runs *seen, const struct job *job, double start, bool ends_wait);

/* Whether the run that the job is in has been seen; for one that waits, any that ends its wait. */
bool seen_runs_have(struct seen_runs *seen, const struct job *job);

/* Whether the job has been added with a start from first to last. Only Slurm's plain ids are found.
 */
bool seen_runs_have_within(struct seen_runs *seen, const struct job *job, double first,
                           double last);

/* Leaves it empty, and ready for use. */
void seen_runs_free(struct seen_runs *seen);

#endif
