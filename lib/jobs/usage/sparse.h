/* Records of jobs that leave something unsaid. They wait until all files are read, since another
 * file may have a fuller record of the same run. */
#ifndef RSETS_JOBS_USAGE_SPARSE_H
#define RSETS_JOBS_USAGE_SPARSE_H

#include "io/spool.h"
#include "jobs/job.h"

enum { SPARSE_LEVELS = 24 };

/* Starts zeroed. */
struct sparse_jobs {
    struct spool *by_gaps[SPARSE_LEVELS];
    struct buffer packed;
    uint64_t count;
};

typedef bool sparse_job_fn(void *context, const struct job *job, size_t file, struct error *err);

/* gaps is the number of things that the record leaves unsaid. Files come in their order. */
bool sparse_jobs_add(struct sparse_jobs *sparse, const struct job *job, size_t file, size_t gaps,
                     struct error *err);

/* Those with the fewest gaps come first. */
bool sparse_jobs_each(struct sparse_jobs *sparse, sparse_job_fn *take, void *context,
                      struct error *err);
void sparse_jobs_free(struct sparse_jobs *sparse);

/* For a job that is kept for later. Of its set, all that matters is whether it has one. */
static inline void job_abridge(struct job *job)
{
    job->set.len = LESSER(job->set.len, 1);
    job->extra = (struct text){0};
}

#endif
