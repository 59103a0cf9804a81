/* Slurm's main scheduler and its backfill. Their limits count the jobs of all queues together, so
 * this policy takes one turn for the whole machine. */
#ifndef RSETS_JOBS_SIMULATE_SLURM_POLICY_H
#define RSETS_JOBS_SIMULATE_SLURM_POLICY_H

#include "jobs/simulate/state.h"

/* Fails if the site has turned both schedulers off. */
bool slurm_policy_check(const struct site *site, struct error *err);

struct slurm_policy *slurm_policy_create(struct replay *replay, const struct site *site);
void slurm_policy_destroy(struct slurm_policy *slurm);

/* Takes the place of simulation_schedule. Returns when it next wants a turn, if nothing happens. */
double slurm_policy_turn(struct slurm_policy *slurm, double now);

#endif
