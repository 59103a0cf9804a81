/* How much of each node is free, now and in the future; private to the cluster machine. It deals
 * in counts, so that trying a job costs no search of a node's tree. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_PLAN_H
#define RSETS_JOBS_MACHINE_CLUSTER_PLAN_H

#include "jobs/machine/cluster_demand.h"

struct node_part {
    struct amounts amounts;
    size_t node;
};

/* Particular nodes for an interval. That of a running job starts at -INFINITY. */
struct booking {
    double start, end;
    size_t count;
    struct node_part parts[];
};

/* Takes back what rounding each part up has added. */
void booking_trim(struct booking *booking, struct amounts total);

struct cluster_plan;

/* A node is named by its index in sizes, which must be sorted, and outlive the plan. Of idle nodes,
 * the first are used first. */
struct cluster_plan *cluster_plan_create(const struct amounts *sizes, size_t count);
void cluster_plan_destroy(struct cluster_plan *plan);

/* Each chooses nodes but books nothing, and the caller frees the result. The first is NULL if the
 * demand does not fit from now to until. The second needs a demand that fits the idle machine. */
struct booking *cluster_plan_now(struct cluster_plan *plan, const struct demand *demand, double now,
                                 double until);
struct booking *cluster_plan_earliest(struct cluster_plan *plan, const struct demand *demand,
                                      double now, double duration);

/* The plan's only reservation, as under EASY, need not name its nodes yet: it is enough that no job
 * leaves it too few. That spares booking thousands of nodes anew at every turn. Returns the
 * earliest start. The hold must be dropped before any other reservation is looked for. */
double cluster_plan_hold(struct cluster_plan *plan, const struct demand *demand, double now);
void cluster_plan_drop_hold(struct cluster_plan *plan);
bool cluster_plan_has_reservations(const struct cluster_plan *plan);

/* A booking must not change or move while it is in the plan. */
void cluster_plan_add(struct cluster_plan *plan, const struct booking *booking);
void cluster_plan_remove(struct cluster_plan *plan, const struct booking *booking);

/* When fewer than so many of the CPUs that are free now are still free; now if that is so already.
 */
double cluster_plan_room(struct cluster_plan *plan, double now, uint64_t cpus);

#endif
