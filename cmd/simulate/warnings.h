/* The warnings of many replays, kept until it is known which of them all have in common. */
#ifndef RSETS_SIMULATE_WARNINGS_H
#define RSETS_SIMULATE_WARNINGS_H

#include "simulate/scenarios.h"

/* The caller sets the first three members, and zeroes the rest. */
struct warnings {
    struct store *store;
    const struct scenarios *scenarios;
    size_t repeats; /* 0 if the trace is not resampled */
    VECTOR(struct warning) list;
};

/* Replays are numbered from 0, scenario by scenario and in each repeat by repeat. */
void warnings_add(struct warnings *warnings, size_t replay, const char *message);

/* Prints them, in an order that does not depend on when they came. */
void warnings_print(struct warnings *warnings);
void warnings_free(struct warnings *warnings);

#endif
