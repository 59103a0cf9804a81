/* The runs of jobs that have been listed so far. One with a numeric id takes about four bytes, or
 * ten with a mark; any other takes about fifty. */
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
 * resized job keeps its submit time. ends_wait says that no later record of this submission can
 * still be waiting. False if the run has been seen. */
bool seen_runs_add(struct seen_runs *seen, const struct job *job, double start, bool ends_wait);

/* Whether the run that the job is in has been seen; for one that waits, any that ends its wait. */
bool seen_runs_have(struct seen_runs *seen, const struct job *job);

/* The same two, for runs that are told by a hash in place of the start. */
bool seen_runs_add_mark(struct seen_runs *seen, const struct job *job, uint64_t mark);
bool seen_runs_have_mark(struct seen_runs *seen, const struct job *job, uint64_t mark);

/* Leaves it empty, and ready for use. */
void seen_runs_free(struct seen_runs *seen);

#endif
