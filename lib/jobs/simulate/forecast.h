/* A cluster's plan for policies that reserve for many jobs; private to the cluster machine.
 *
 * Nodes of one kind can stand in for each other, so a reservation says only how many it needs, and
 * they are named when the job starts. Its cost then does not grow with its size, and it is not tied
 * to the jobs that happen to be on particular nodes. */
#ifndef RSETS_JOBS_SIMULATE_FORECAST_H
#define RSETS_JOBS_SIMULATE_FORECAST_H

#include "jobs/simulate/cluster_calendar.h"
#include "jobs/simulate/cluster_eligible.h"

struct forecast;

/* NULL if there are too many kinds of node for it to gain anything. Nodes are of one kind if they
 * have the same size, layout, partitions and stretches, and suit the same jobs. Of idle nodes, the
 * first are used first. The calendar may be NULL, and has only stretches of whole nodes. */
struct forecast *forecast_create(const struct stock *stock, const struct eligibility *eligibility,
                                 const struct calendar *calendar);
void forecast_destroy(struct forecast *forecast);

/* What a waiting job asks for. The demand fits the idle machine, and is not a passing one. */
struct forecast_request {
    size_t job;
    const struct demand *demand;
    double now;
    const uint64_t *closed; /* nodes that it must not get; NULL for none */
    size_t reservation;     /* its name in the calendar, or SITE_NONE */
};

/* These three do what the machine's operations of the same names do. */
double forecast_room(struct forecast *forecast, double now, uint64_t cpus);
double forecast_reserve(struct forecast *forecast, struct forecast_request request, double duration,
                        double horizon);
void forecast_cancel_reservations(struct forecast *forecast);

/* False if the job surely cannot run from now to until. */
bool forecast_may_start(struct forecast *forecast, struct forecast_request request, double until);

/* Whether the job has a reservation that begins now. If it has none, it gets one if there is room.
 */
bool forecast_is_due(struct forecast *forecast, struct forecast_request request, double until);

/* Uses up the reservation of a job that is due, and returns its nodes. Those are the preferred
 * ones, if there are any and they delay no other job; else they are freed. The caller may trim the
 * result, must add it at once, and frees it in the end. */
struct booking *forecast_start(struct forecast *forecast, size_t job, struct booking *preferred);

/* From here on it has all the nodes but these. It must have neither jobs nor reservations. */
void forecast_leave_out(struct forecast *forecast, const uint64_t *nodes);

/* Of a running job. Parts on the nodes that are left out do not count. */
void forecast_add(struct forecast *forecast, const struct booking *booking);
void forecast_remove(struct forecast *forecast, const struct booking *booking);

#endif
