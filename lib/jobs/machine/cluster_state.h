/* The inside of the cluster machine, which cluster_machine.c and cluster_booking.c share. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_STATE_H
#define RSETS_JOBS_MACHINE_CLUSTER_STATE_H

#include "jobs/machine/cluster_eligible.h"
#include "jobs/machine/cluster_rules.h"
#include "jobs/machine/kind_plan.h"

/* What some jobs ask for, and the last time that it did not fit. */
struct request_class {
    struct job_request request;
    size_t slots; /* that point to it */
    enum start_prospect prospect;
    size_t prospect_known; /* after how many changes, plus 1 */
    uint64_t failed_epoch;
    double failed_until;
};

struct allocation {
    struct booking *booking;
    struct lease *lease;
    struct request_class *class;
    const struct cluster *queue;
    bool listed; /* the slot is in its queue's reserved */
};

NAMED_VECTOR(allocations, struct allocation);

/* The job for which the plan holds enough nodes without naming them. */
struct hold_for {
    bool exists;
    size_t job;
    double start, duration;
};

/* The machine as one queue sees it. The first queue's owns what they share. */
struct cluster {
    struct sim_machine machine;
    struct cluster *queues;
    const struct job_list *jobs;
    struct allocations *allocations; /* by job */
    struct stock *stock;
    struct eligibility *eligibility;
    struct cluster_rules *rules;

    /* Where any processor serves any job, a count says all that a reservation must, and the plan
     * holds only the running jobs. NULL otherwise. */
    struct sim_machine *pool;

    /* The rest is the queue's own. */
    struct cluster_plan *plan;
    struct kind_plan *kind_plan; /* if there is one, it takes the place of the plan */
    struct map class_numbers;
    VECTOR(struct request_class *) classes;
    size_t classes_kept;
    VECTOR(size_t) reserved; /* may also list jobs that have started since */

    struct hold_for hold;
    uint64_t *held_nodes;
    uint64_t *closed; /* bits: the nodes of closed partitions */
    bool any_closed;
    size_t changes;                /* of the calendar, so far */
    struct buffer gpu_types, tres; /* of the job that was last described */

    /* What did not fit will not fit in the same epoch: while nothing is freed and time stands. */
    uint64_t epoch;
    double now;
};

static inline struct cluster *cluster_of(struct sim_machine *machine)
{
    return (struct cluster *)machine;
}

static inline const struct job_request *request_of(const struct cluster *c, size_t job)
{
    return &c->allocations->at[job].class->request;
}

/* From cluster_booking.c: the machine's operations of the same names. */
double cluster_room(struct sim_machine *machine, double now, double cores);
void cluster_expect_many_reservations(struct sim_machine *machine);
bool cluster_may_start(struct sim_machine *machine, size_t job, double now, double until);
bool cluster_start(struct sim_machine *machine, size_t job, double now, double until);
void cluster_extend(struct sim_machine *machine, size_t job, double until);
void cluster_end(struct sim_machine *machine, size_t job, double now);
enum start_prospect cluster_prospect(struct sim_machine *machine, size_t job, double now);
double cluster_reserve(struct sim_machine *machine, size_t job, double now, double duration);
void cluster_cancel_reservations(struct sim_machine *machine);
void cluster_close_partition(struct sim_machine *machine, size_t job);
void cluster_open_all(struct sim_machine *machine);
bool cluster_advance(struct sim_machine *machine, double now);
double cluster_next_change(struct sim_machine *machine);

#endif
