/* The mean of repeated measurements, and its 95% confidence interval by Student's t. */
#ifndef RSETS_JOBS_SCORE_INTERVAL_H
#define RSETS_JOBS_SCORE_INTERVAL_H

#include "base/memory.h"
#include "base/statistics.h"

/* Starts zeroed. */
struct moments {
    size_t count;
    double mean, squares; /* the sum of the squared distances from the mean */
};

/* Passes over a value that is unknown. */
void moments_add(struct moments *moments, double value);

static inline double moments_mean(const struct moments *moments)
{
    return moments->count ? moments->mean : UNKNOWN;
}

/* The quantiles that have been worked out, by their degrees of freedom. Starts zeroed. */
NAMED_VECTOR(t_table, double);

/* Each gives half the width, or UNKNOWN for fewer than two values. The second is Welch's, for the
 * difference between the means of two independent samples. */
double interval_of_mean(struct t_table *table, const struct moments *values);
double interval_of_difference(struct t_table *table, const struct moments *a,
                              const struct moments *b);

#endif
