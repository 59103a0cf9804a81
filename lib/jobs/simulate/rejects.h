/* The warning about the jobs that can never run. */
#ifndef RSETS_JOBS_SIMULATE_REJECTS_H
#define RSETS_JOBS_SIMULATE_REJECTS_H

#include "jobs/machine/machine.h"

enum { REJECTS_NAMED = 8 };

struct reject {
    size_t sequence;
    char id[81];
    struct error why; /* has no message where the cause can only be its cores */
};

/* Starts zeroed. */
struct rejects {
    size_t count;
    struct reject first[REJECTS_NAMED]; /* in submit order */
};

/* Counts a job. Returns where to put the cause, or NULL if the job will not be named. */
struct error *rejects_add(struct rejects *rejects, size_t sequence, struct text id);

void rejects_warn(const struct rejects *rejects, size_t jobs, double cores, struct error *err);

#endif
