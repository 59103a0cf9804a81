/* Figures about a set, alone or against the cluster that it is part of. */
#ifndef RSETS_SETS_REPORT_MEASURE_H
#define RSETS_SETS_REPORT_MEASURE_H

#include "render/cell.h"
#include "sets/algebra/algebra.h"
#include "sets/report/free_blocks.h"

/* The peak rates that a node may have as attributes. */
enum node_rate { RATE_SCALAR, RATE_SIMD, RATE_MEMORY, RATE_COUNT };

struct rate_kind {
    const char *key, *unit;
};

extern const struct rate_kind rate_kinds[RATE_COUNT];

/* How many of the rate's own unit make one of this: 1e9 for "GF/s". 0 if it is of another kind. */
double rate_scale(enum node_rate rate, struct text unit);

/* Reads "9.2 TF/s", or a quantity whose unit is a word or a prefix and a base. False unless it is
 * positive and has a unit of the rate's kind. *unit is an atom. */
bool rate_read(struct store *store, enum node_rate rate, const struct value *value, double *number,
               const char **unit);

enum measure_aspect {
    MEASURE_HELD,
    MEASURE_CLUSTER,
    MEASURE_FREE,
    MEASURE_UNAVAILABLE, /* not held, and not to be had by just any job */
    MEASURE_SHARE,
    MEASURE_ASPECTS
};

/* The amount of a type, or the sum of a peak rate over nodes, each by the share of its cores that
 * is held. An aspect that was not measured is absent. */
struct measure {
    const char *name;
    bool is_rate;
    const char *unit;
    struct cell of[MEASURE_ASPECTS];
};

struct measures {
    VECTOR(struct measure) list;   /* the types, and then the rates that some node has */
    uint64_t free_nodes;           /* available, with nothing held */
    struct hostlist largest_block; /* the most such nodes in a row, in the cluster's order */
    uint64_t largest_block_nodes;
    struct cell most_free_cores; /* on one node */
};

/* Measures what is held alone. */
void measure_set(struct store *store, const struct rset *set, struct measures *measures);

/* Measures the part of cluster that held takes. */
bool measure_against(struct store *store, const struct rset *cluster, const struct operand *held,
                     struct measures *measures, struct error *err);
void measures_free(struct measures *measures);

/* For measure_index.c. */

/* Gives the cluster's part for each aspect. */
bool measure_divide(struct store *store, const struct rset *cluster, const struct operand *held,
                    const struct rset *parts[MEASURE_SHARE], struct error *err);

/* The same type or rate, of another set. */
struct cell measure_again(struct store *store, const struct measure *measure,
                          const struct rset *set);

/* Appends the measure, with its share. */
void measures_add(struct measures *measures, struct measure measure);
void measures_set_blocks(struct measures *measures, const struct free_blocks *blocks,
                         const struct block_names *names);
bool rset_has_rate(const struct rset *set, enum node_rate rate);
struct cell most_cores_of(struct store *store, const struct rset *set);

#endif
