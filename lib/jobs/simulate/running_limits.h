/* A site's limits on what the running jobs of an association or a QOS have together. */
#ifndef RSETS_JOBS_SIMULATE_RUNNING_LIMITS_H
#define RSETS_JOBS_SIMULATE_RUNNING_LIMITS_H

#include "jobs/machine/machine.h"
#include "jobs/simulate/event_heap.h"
#include "jobs/simulate/job_tree.h"
#include "jobs/workload/site.h"

/* NULL if site is, or if it enforces no limits. */
struct running_limits *running_limits_create(const struct site *site,
                                             const struct sim_machine *machine);
void running_limits_destroy(struct running_limits *limits);

/* Comes first for each job. False if the job is over a limit even alone. */
bool running_limits_admit(struct running_limits *limits, size_t slot, const struct job *job);

/* Comes before the job is first held. Of two jobs of one kind, the one that ranks later cannot
 * start first unless its estimate is shorter, so only those that might get the room are released.
 */
void running_limits_classify(struct running_limits *limits, struct job_node node, uint64_t kind);

/* If a limit keeps the job from starting now, notes that it is held, and returns true. */
bool running_limits_hold(struct running_limits *limits, size_t slot);

void running_limits_start(struct running_limits *limits, size_t slot);
void running_limits_end(struct running_limits *limits, size_t slot);

/* For a job that has ended, or will never start: adds the held jobs that may take its place. */
void running_limits_release(struct running_limits *limits, size_t slot,
                            struct event_heap *released);

#endif
