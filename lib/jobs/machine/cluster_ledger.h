/* What the plan's three counts cannot tell; private to the cluster machine. The ledger knows which
 * GPUs each booking has, where types or shares make them differ, and whose its CPUs are, where a
 * partition or a reservation has only some of a node's. It does not search: it says on which nodes
 * a job's part would fit, and the plan chooses among those. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_LEDGER_H
#define RSETS_JOBS_MACHINE_CLUSTER_LEDGER_H

#include "jobs/machine/cluster_calendar.h"
#include "jobs/machine/cluster_request.h"

struct ledger;

/* calendar may be NULL. Without names_gpus, any GPU of a node must serve whoever may use one. */
struct ledger *ledger_create(struct stock *stock, const struct calendar *calendar, bool names_gpus);
void ledger_destroy(struct ledger *ledger);

/* Whether the ledger could keep such a job from a node that the plan would give it. */
bool ledger_concerns(const struct ledger *ledger, const struct job_request *request);

/* Whether it can judge the job well only if that has a number of nodes. */
bool ledger_needs_parts(const struct ledger *ledger, const struct job_request *request);

/* Takes from nodes those that could not hold the job's largest part beside the partial stretches,
 * even if they were idle. */
void ledger_keep_able(struct ledger *ledger, const struct job_request *request,
                      const struct stretches *partial, uint64_t *nodes);

/* The same from start to end, beside the bookings. Returns the first
 * later start for which there may be more nodes. */
double ledger_keep_free(struct ledger *ledger, const struct job_request *request, double start,
                        double end, const struct stretches *partial, uint64_t *nodes);

/* The booking's nodes must have been kept for its times, which are read as they are from then on.
 * Both arguments must stay until it is removed. */
void ledger_add(struct ledger *ledger, const struct job_request *request,
                const struct booking *booking);
void ledger_remove(struct ledger *ledger, const struct job_request *request,
                   const struct booking *booking);

/* The GPUs that it named for the booking. They last until the next call. */
const struct gpu_grants *ledger_grants(struct ledger *ledger, const struct booking *booking);

#endif
