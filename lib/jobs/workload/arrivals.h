/* Other workloads that a trace gives: with more or less load, or drawn anew from its weeks. */
#ifndef RSETS_JOBS_WORKLOAD_ARRIVALS_H
#define RSETS_JOBS_WORKLOAD_ARRIVALS_H

#include "jobs/workload/site.h"
#include "jobs/workload/workload.h"

/* What is known of a trace's times. */
struct calendar {
    double first_submit, last_submit;
    double origin;      /* of the weeks */
    size_t whole_weeks; /* a part of one may follow */
    bool whole_seconds; /* all submit times are */
};

bool calendar_of(const struct workload *workload, struct calendar *calendar, struct error *err);

/* Fails if the trace has too few weeks to draw from, or too many. */
bool calendar_check_weeks(const struct calendar *calendar, struct error *err);

struct arrivals {
    double load;     /* the gaps between submit times are divided by it */
    uint64_t repeat; /* from 1; 0 for the trace's own weeks */
    uint64_t seed;
};

/* The result depends on nothing but the arguments. Its jobs have no recorded start or end. */
struct workload *workload_vary(const struct workload *workload, const struct calendar *calendar,
                               struct arrivals arrivals, struct error *err);

/* Moves the site's outages and reservations as that load moves the submit times. */
void site_scale_times(struct site *site, const struct calendar *calendar, double load);

#endif
