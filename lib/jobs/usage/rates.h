/* What an hour of each resource costs. */
#ifndef RSETS_JOBS_USAGE_RATES_H
#define RSETS_JOBS_USAGE_RATES_H

#include "io/document.h"
#include "jobs/usage/usage.h"

enum { NANOS_PER_CENT = 10000000, NANOS_PER_WHOLE = 100 * NANOS_PER_CENT };

/* After the keys, a rate has one more condition: the type of a GPU. */
enum { RATE_GPU_TYPE = USAGE_RATE_KEYS, RATE_CONDITIONS };

/* The type under which a table prices the GPUs that have none. */
#define UNTYPED_GPU "untyped"

struct price {
    enum billed resource;
    const char *conditions[RATE_CONDITIONS]; /* NULL for any */
    uint64_t nanos;                          /* billionths of the currency, for an hour */
    size_t line;
};

/* Starts zeroed. */
struct rates {
    const char *name; /* of the file */
    VECTOR(struct price) rows;
    const char *currency; /* NULL unless the table says */
    bool prices[BILLED_COUNT];
    bool depends_on[USAGE_RATE_KEYS];
    struct arena texts;
};

/* rates_read.c. Errors are placed in the document. */
bool rates_read(struct rates *rates, const struct document *document, struct error *err);
void rates_free(struct rates *rates);

/* rates_check.c. Warns of conditions that fit no job, and fails if one looks mistyped. */
bool rates_check(const struct rates *rates, const struct usage *usage, struct error *err);

/* rates.c */

/* A rate for a type of which the line's untyped GPUs may be, or NULL. */
const struct price *rates_in_doubt(const struct rates *rates, const struct usage *usage,
                                   const struct usage_line *line);

/* Exact: the sum of each use times its rate. Starts zeroed. */
struct usage_cost {
    part_ms sum;
    bool is_unknown;
};

/* Adds what the line costs. The usage must have the keys that the rates depend on. Fails if a
 * resource that has rates has none for this line, or two. */
bool rates_charge(const struct rates *rates, const struct usage *usage,
                  const struct usage_line *line, struct usage_cost *cost, struct error *err);

/* To the nearest cent, and upwards from half of one. */
uint64_t cost_in_cents(const struct usage_cost *cost);

#endif
