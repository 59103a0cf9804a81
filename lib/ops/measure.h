/* Figures about a set, alone or against the cluster that it is part of. */
#ifndef RSETS_OPS_MEASURE_H
#define RSETS_OPS_MEASURE_H

#include "ops/algebra.h"

struct figure {
    bool known;
    uint64_t value;
};

struct type_figures {
    const char *type;
    const char *unit; /* NULL unless it is a pool */
    struct figure held, cluster, free;
};

struct measures {
    VECTOR(struct type_figures) types;
    uint64_t free_nodes;           /* of which nothing is held */
    struct hostlist largest_block; /* the most such nodes in a row, in the cluster's order */
    uint64_t largest_block_nodes;
    struct figure most_free_cores; /* on one node */
};

/* Fills in held alone. */
void measure_set(struct store *store, const struct rset *set, struct measures *measures);

/* Measures the part of cluster that held takes. */
bool measure_against(struct store *store, const struct rset *cluster, const struct operand *held,
                     struct measures *measures, struct error *err);
void measures_free(struct measures *measures);

#endif
