/* What usage.c shares with held_back.c. */
#ifndef RSETS_JOBS_USAGE_USAGE_STATE_H
#define RSETS_JOBS_USAGE_USAGE_STATE_H

#include "jobs/usage/sparse.h"
#include "jobs/usage/usage.h"

struct usage_file {
    const char *name;
    double latest; /* of the times in it, so it was not written before then */
    bool has_billing, may_repeat, is_foreign_table;
};

/* A job without an end waits for the last file, which may have it. */
struct open_job {
    struct job job;
    size_t file, gaps;
    double until; /* it held its resources at least so long; UNKNOWN if nothing says */
};

struct usage_state {
    struct store *store;
    struct counted_runs counted;
    struct sparse_jobs sparse;
    struct period_list fresh;
    struct map line_numbers, type_numbers;
    struct buffer key;
    VECTOR(struct usage_file) files;
    VECTOR(struct open_job) open;
    VECTOR(struct open_job) gpu_pods; /* finished, but a later file may have their nodes */
};

static inline bool is_under_way(const struct job *job)
{
    return job->state == JOB_RUNNING || job->state == JOB_SUSPENDED;
}

struct usage_line *usage_line_of(struct usage *usage, const struct job *job, size_t file);

/* For counted.h. Streams may come from programs whose times differ a little. Tables are taken for
 * exports of one database, in which a finished job's times stay as they are. */
size_t usage_source_of(const struct usage *usage, const struct job *job, size_t file);

/* Adds the part of held that lies in the period, and that no other record of the run has added. */
bool usage_count_run(struct usage *usage, const struct job *job, size_t file, struct period held,
                     struct error *err);

/* Counts the state's open jobs and GPU pods, once all files are read. */
bool usage_count_held_back(struct usage *usage, struct error *err);

#endif
