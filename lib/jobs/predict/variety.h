/* How the jobs of a trace differ, which tells a predictor the classes that it need not keep. */
#ifndef RSETS_JOBS_PREDICT_VARIETY_H
#define RSETS_JOBS_PREDICT_VARIETY_H

#include "jobs/job.h"

/* What the jobs of a class have in common. Classes are tried in falling order of these bits. */
enum job_trait { SAME_CORES = 1, SAME_LIMIT = 2, SAME_USER = 4, SAME_NAME = 8, SAME_ALL = 15 };

/* A job that waits has only what it asked for, and may be given more. 0 if it is unknown. */
double trait_cores(const struct job *job);

struct variety;

/* For so many jobs. It takes two bytes for each. */
struct variety *variety_create(size_t count);
void variety_destroy(struct variety *variety);

void variety_add(struct variety *variety, const struct job *job);

/* The traits in which the jobs are not all alike. */
unsigned variety_traits(const struct variety *variety);

/* False only if no two jobs have this name. */
bool variety_may_repeat(const struct variety *variety, struct text name);

#endif
