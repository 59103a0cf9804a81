/* What a site does with a job when it is submitted: it fills in defaults, and rejects one that asks
 * for more than a single job may have. What the job shows that a replay cannot honour joins the
 * site's omissions.
 *
 * Every job of a replay did run. So where the site's files leave open whether a limit held for it,
 * the job is let in, and that is an omission too. */
#ifndef RSETS_JOBS_WORKLOAD_SUBMISSION_H
#define RSETS_JOBS_WORKLOAD_SUBMISSION_H

#include "jobs/workload/site.h"

/* A limit that jobs have broken. */
struct broken_limit {
    const char *words; /* "the MaxTime of the partition short" */
    const char *first_job;
    size_t jobs;
};

/* Starts zeroed but for site and is_lenient. */
struct submission {
    struct site *site;
    bool is_lenient; /* jobs that break a limit are counted, and let in */

    VECTOR(struct broken_limit) broken;
    size_t over_limit, given_cpus;          /* jobs */
    double core_time, core_time_over_limit; /* of all jobs, and of those */

    struct map broken_places, reservations;
    bool has_begun;
    bool names_reservation, names_hosts, has_own_cluster; /* any job so far */
    const char *other_cluster;
};

/* A database may serve several clusters. Fails once it has seen jobs of the site's and of another.
 * Another's alone are a question of what if. */
bool submission_check_cluster(struct submission *submission, const struct job *job,
                              struct error *err);

/* The job's cores are its demand, and its limit is positive or UNKNOWN. It becomes JOB_REJECTED if
 * it is not let in. was_placed says that its record names its hosts, so that what the record lacks
 * is unknown, and not the site's default. Returns how long it may run past its limit. */
double submission_take(struct submission *submission, struct job *job, bool was_placed);

/* Adds the omissions that only the whole trace shows. */
void submission_finish(const struct submission *submission);

void submission_free(struct submission *submission);

#endif
