/* Slurm's order: jobs in reservations, then by the tier of the partition, then by priority. */
#ifndef RSETS_JOBS_SIMULATE_PRIORITY_H
#define RSETS_JOBS_SIMULATE_PRIORITY_H

#include "jobs/machine/machine.h"
#include "jobs/simulate/order.h"
#include "jobs/workload/site.h"

/* Where fair share has weight, gives the site an association for each job that has none, with one
 * share, as its account gets if that is new too. Comes before any replay. */
bool priority_prepare(struct site *site, const struct workload *workload, struct error *err);

/* The site and the machine must outlive it. */
struct ordering *priority_ordering_create(const struct site *site,
                                          const struct sim_machine *machine);

#endif
