/* What a site's rules make of one job. */
#ifndef RSETS_JOBS_WORKLOAD_SITE_JOB_H
#define RSETS_JOBS_WORKLOAD_SITE_JOB_H

#include "jobs/workload/site.h"

/* Each gives the one that the job names, or the default if it names none, or SITE_NONE. */
size_t site_partition_of(const struct site *site, const struct job *job);
size_t site_qos_of(const struct site *site, const struct job *job);

/* The partition's QOS and the job's own, each once. The first overrides the second. */
struct job_qos {
    const struct site_qos *at[2];
    size_t len;
};

struct job_qos site_both_qos(const struct site *site, size_t partition, const struct job *job);

/* What a second of the job costs, by its partition's TRESBillingWeights. */
double site_billing(const struct site *site, const struct job *job);

/* As site_job_tres, but billing follows the weights, and is a whole number as in Slurm. */
double site_charged_tres(const struct site *site, const struct job *job, size_t tres);

/* The association whose Max limits, priority and default QOS hold for the job. A user whom the list
 * lacks, such as one who has left, inherits the account's. SITE_NONE if that is unknown too. */
size_t site_rules_of(const struct site *site, const struct job *job);

/* The lowest association that is known to hold the job: its user's, its account's or the root. */
size_t site_group_of(const struct site *site, const struct job *job);

/* Lists a generic resource, NAME or NAME:MORE, as not honoured, unless jobs do wait for it. */
void site_omit_gres(struct site *site, struct text gres);

#endif
