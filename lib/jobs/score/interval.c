#include "jobs/score/interval.h"

static const double CONFIDENCE = 0.95;

/* Welford's way, which leaves equal values a spread of exactly 0. */
void moments_add(struct moments *moments, double value)
{
    if (!is_known(value))
        return;
    const double distance = value - moments->mean;

    moments->count++;
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * (value - moments->mean);
}

/* The chance that |t| is under sqrt(freedom) tan(angle). For whole degrees of freedom it is a
 * finite series in the angle's cosine. */
static double chance_within(double angle, size_t freedom)
{
    const bool is_odd = freedom % 2;
    const double cosine = cos(angle);
    double term = is_odd ? cosine : 1, sum = 0;

    for (size_t k = 2 + (size_t)is_odd; k <= freedom; k += 2) {
        sum += term;
        term *= cosine * cosine * (double)(k - 1) / (double)k;
    }
    if (is_odd)
        return (angle + sin(angle) * sum) / M_PI_2;
    return sin(angle) * sum;
}

static double student_t(struct t_table *table, size_t freedom)
{
    enum { HALVINGS = 60 };
    double low = 0, high = M_PI_2;

    while (table->len <= freedom)
        PUSH(*table, UNKNOWN);
    if (is_known(table->at[freedom]))
        return table->at[freedom];
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;

        if (chance_within(middle, freedom) < CONFIDENCE)
            low = middle;
        else
            high = middle;
    }
    table->at[freedom] = sqrt((double)freedom) * tan(high);
    return table->at[freedom];
}

static double variance_of_mean(const struct moments *values)
{
    return values->squares / (double)(values->count - 1) / (double)values->count;
}

double interval_of_mean(struct t_table *table, const struct moments *values)
{
    if (values->count < 2)
        return UNKNOWN;
    return student_t(table, values->count - 1) * sqrt(variance_of_mean(values));
}

double interval_of_difference(struct t_table *table, const struct moments *a,
                              const struct moments *b)
{
    if (a->count < 2 || b->count < 2)
        return UNKNOWN;
    const double variance = variance_of_mean(a) + variance_of_mean(b);

    if (!(variance > 0))
        return 0;
    const double share = variance_of_mean(a) / variance;
    const double freedom = 1 / (share * share / (double)(a->count - 1) +
                                (1 - share) * (1 - share) / (double)(b->count - 1));

    /* Rounding down errs on the wide side. */
    return student_t(table, (size_t)fmax(freedom + 1e-9, 1)) * sqrt(variance);
}
