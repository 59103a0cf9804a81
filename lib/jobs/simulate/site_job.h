/* What a site's rules make of one job. */
#ifndef RSETS_JOBS_SIMULATE_SITE_JOB_H
#define RSETS_JOBS_SIMULATE_SITE_JOB_H

#include "jobs/simulate/site.h"

/* Each gives the one that the job names, or the default if it names none, or SITE_NONE. */
size_t site_partition_of(const struct site *site, const struct job *job);
size_t site_qos_of(const struct site *site, const struct job *job);

/* What a second of the job costs, by its partition's TRESBillingWeights. */
double site_billing(const struct site *site, const struct job *job);

/* As site_job_tres, but billing follows the weights, and is a whole number as in Slurm. */
double site_charged_tres(const struct site *site, const struct job *job, size_t tres);

#endif
