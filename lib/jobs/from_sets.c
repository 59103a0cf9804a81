#include "jobs/from_sets.h"

#include <stdlib.h>

struct set_jobs {
    size_t count;
};

bool set_is_past_job(const struct rset *set)
{
    (void)set;
    return false;
}

struct set_jobs *set_jobs_create(void)
{
    return memory_array(1, sizeof(struct set_jobs));
}

void set_jobs_destroy(struct set_jobs *jobs)
{
    free(jobs);
}

bool set_jobs_add(struct set_jobs *jobs, struct job_reading *reading, const struct rset *set,
                  struct error *err)
{
    (void)jobs, (void)reading, (void)set;
    return FAIL(err, "expected jobs, found a set");
}

bool set_jobs_finish(struct set_jobs *jobs, struct job_reading *reading, struct error *err)
{
    (void)jobs, (void)reading, (void)err;
    return true;
}
