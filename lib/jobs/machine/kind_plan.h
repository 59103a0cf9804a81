/* A cluster's plan for policies that reserve for many jobs; private to the cluster machine.
 *
 * Nodes of one kind can stand in for each other, so a reservation says only how many it needs, and
 * they are named when the job starts. Its cost then does not grow with its size, and it is not tied
 * to the jobs that happen to be on particular nodes. */
#ifndef RSETS_JOBS_MACHINE_KIND_PLAN_H
#define RSETS_JOBS_MACHINE_KIND_PLAN_H

#include "jobs/machine/cluster_calendar.h"
#include "jobs/machine/cluster_eligible.h"

struct kind_plan;

/* NULL if there are too many kinds of node for it to gain anything. Nodes are of one kind if they
 * have the same size, layout, partitions and stretches, and suit the same jobs. Of idle nodes, the
 * first are used first. The calendar may be NULL, and has only stretches of whole nodes. */
struct kind_plan *kind_plan_create(const struct stock *stock, const struct eligibility *eligibility,
                                   const struct calendar *calendar);
void kind_plan_destroy(struct kind_plan *kind_plan);

/* What a waiting job asks for. The demand fits the idle machine, and is not a passing one. */
struct kind_plan_request {
    size_t job;
    const struct demand *demand;
    double now;
    const uint64_t *closed; /* nodes that it must not get; NULL for none */
    size_t reservation;     /* its name in the calendar, or SITE_NONE */
};

/* These three do what the machine's operations of the same names do. */
double kind_plan_room(struct kind_plan *kind_plan, double now, uint64_t cpus);
double kind_plan_reserve(struct kind_plan *kind_plan, struct kind_plan_request request,
                         double duration, double horizon);
void kind_plan_cancel_reservations(struct kind_plan *kind_plan);

/* False if the job surely cannot run from now to until. */
bool kind_plan_may_start(struct kind_plan *kind_plan, struct kind_plan_request request,
                         double until);

/* Whether the job has a reservation that begins now. If it has none, it gets one if there is room.
 */
bool kind_plan_is_due(struct kind_plan *kind_plan, struct kind_plan_request request, double until);

/* Uses up the reservation of a job that is due, and returns its nodes. Those are the preferred
 * ones, if there are any and they delay no other job; else they are freed. The caller may trim the
 * result, must add it at once, and frees it in the end. */
struct booking *kind_plan_start(struct kind_plan *kind_plan, size_t job, struct booking *preferred);

/* From here on it has all the nodes but these. It must have neither jobs nor reservations. */
void kind_plan_leave_out(struct kind_plan *kind_plan, const uint64_t *nodes);

/* Of a running job. Parts on the nodes that are left out do not count. */
void kind_plan_add(struct kind_plan *kind_plan, const struct booking *booking);
void kind_plan_remove(struct kind_plan *kind_plan, const struct booking *booking);

#endif
