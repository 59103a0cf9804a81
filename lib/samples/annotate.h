/* Puts the latest samples on a set's resources, as attributes for queries. */
#ifndef RSETS_SAMPLES_ANNOTATE_H
#define RSETS_SAMPLES_ANNOTATE_H

#include "samples/sample.h"
#include "sets/query/targets.h"

/* The last two values of each metric of each host, from samples in any order. A metric ends when a
 * newer sample has others that it came with, but not it. Partial samples count only for a host
 * that has no whole one. */
struct latest;

/* Samples from before since are left out. */
struct latest *latest_create(double since);
void latest_destroy(struct latest *latest);

/* context is the struct latest. Never fails. */
sample_fn latest_take;

struct latest_host {
    const char *name;
    double time; /* of its newest sample */
    bool partial;
};

size_t latest_count(const struct latest *latest);
struct latest_host latest_host(const struct latest *latest, size_t number);

/* Adds the numbers of the hosts whose names are this one's but for a domain, and of a few more. */
NAMED_VECTOR(latest_numbers, size_t);
void latest_namesakes(const struct latest *latest, struct text name, struct latest_numbers *found);

/* Fills state with a series for each attribute: NAME, NAME_rate and cpu_busy. state is of the
 * samples' store. */
void latest_state(const struct latest *latest, size_t number, struct sample *state);

/* Replaces what earlier samples put on the selected nodes. keys is a set of names to keep to, or
 * NULL for all. Warns of the hosts that have no sample. */
const struct rset *annotate_samples(const struct targets *targets, const struct latest *latest,
                                    const struct attrs *keys, struct error *err);

/* What one of the sample's series says of the whole host; UNKNOWN if it does not cover that. */
long double sample_node_value(const struct sample *sample, const struct series *series);

#endif
