/* What a single job may ask for, under the limits of its partition, its QOS and its association. Of
 * a list of partitions, the first counts. */
#ifndef RSETS_JOBS_WORKLOAD_JOB_LIMITS_H
#define RSETS_JOBS_WORKLOAD_JOB_LIMITS_H

#include "jobs/workload/site.h"

/* The words for the first limit that the job breaks, as an atom, or NULL. A limit that the site's
 * files leave open is not broken, and joins the site's omissions. */
const char *job_limit_broken(struct site *site, const struct job *job);

/* The longest time limit that the job may have, which may be INFINITY. */
double job_most_time(struct site *site, const struct job *job);

#endif
