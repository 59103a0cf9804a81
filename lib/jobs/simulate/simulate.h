/* Replays jobs on a machine under a scheduling policy. */
#ifndef RSETS_JOBS_SIMULATE_SIMULATE_H
#define RSETS_JOBS_SIMULATE_SIMULATE_H

#include "jobs/machine/machine.h"
#include "jobs/predict/predictor.h"
#include "jobs/simulate/backlog.h"
#include "jobs/simulate/order.h"
#include "jobs/workload/site.h"

enum scheduling_policy {
    SCHEDULE_FCFS,
    SCHEDULE_EASY,
    SCHEDULE_EASY_SJBF,
    SCHEDULE_JUSTBF,
    SCHEDULE_CONSERVATIVE,
    SCHEDULE_AGGRESSIVE,
    SCHEDULE_SLURM,
};

enum queue_order { BY_ARRIVAL, BY_SHORTEST, BY_SMALLEST_AREA, BY_LARGEST_AREA, BY_PRIORITY };

struct simulation_rules {
    enum scheduling_policy policy;
    enum queue_order order;
    struct ordering *ordering; /* if set, it takes the place of order */
    const struct site *site;   /* may be NULL, but not for Slurm's policy or order */
    size_t depth;              /* the most jobs that JustBF reserves for; 0 for all */
    struct prediction_rules prediction;

    /* If set, it is called often, with the number of jobs that have started or been rejected. */
    void (*progress)(void *context, size_t done);
    void (*progress_end)(void *context); /* if set, before the last warnings */
    void *context;
};

/* Gives each job its start, end, prediction and resources, and hands it to take, in submit order.
 * One that can never fit becomes JOB_REJECTED, with a warning. slots is the empty list that the
 * machine was made with. Fails if the schedule runs past LATEST_REPLAY_TIME. */
bool simulate(const struct workload *workload, struct job_list *slots, struct sim_machine *machine,
              const struct simulation_rules *rules, replayed_fn *take, void *context,
              struct error *err);

#endif
