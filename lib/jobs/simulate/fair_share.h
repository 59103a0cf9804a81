/* Slurm's fair share: what each association has used, and the factor that follows from it.
 *
 * Usage is reckoned at each multiple of the site's calc_period, and factors hold until the next.
 * now never goes back. */
#ifndef RSETS_JOBS_SIMULATE_FAIR_SHARE_H
#define RSETS_JOBS_SIMULATE_FAIR_SHARE_H

#include "jobs/workload/site.h"

/* A running job, which adds rate to its association's usage each second. */
struct charge {
    size_t association;
    double rate, start;
};

/* The site has associations, none of which has used anything at the time now. */
struct fair_share *fair_share_create(const struct site *site, double now);
void fair_share_destroy(struct fair_share *tree);

void fair_share_start(struct fair_share *tree, const struct charge *charge);
void fair_share_end(struct fair_share *tree, const struct charge *charge, double now);

/* From 0 to 1, for a user's association. */
double fair_share_factor(struct fair_share *tree, size_t association, double now);

#endif
