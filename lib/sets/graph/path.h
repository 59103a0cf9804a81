/* The way from one resource to another, through the tree and the edges. */
#ifndef RSETS_SETS_GRAPH_PATH_H
#define RSETS_SETS_GRAPH_PATH_H

#include "sets/graph/graph.h"
#include "sets/graph/path_figure.h"

struct path_step {
    struct place from, to;
    const struct edge *edge; /* NULL for a step of the tree */
    bool up;                 /* such a step leads to a container */
    struct figure latency, bandwidth;
    size_t links;  /* this one, and those of parallel routes that make the same step */
    bool is_cable; /* of a learned fabric, which alone has ports */
    uint32_t from_port, to_port;
};

struct path_total {
    struct figure figure; /* not known if no step has one, or if their units disagree */
    size_t steps;         /* that have one */
};

struct path {
    VECTOR(struct path_step) steps;
    struct place from, to;
    struct path_total latency, bandwidth; /* the sum, and the narrowest with parallel links added */
    size_t hops;                          /* the steps that are cables */
};

/* Follows only edges of these types, or any if NULL; rls(1) says which of several ways is
 * taken. Fails with ERROR_NO if there is none. The caller frees the steps. */
bool path_find(struct graph *graph, const struct reference *from, const struct reference *to,
               const struct attrs *edge_types, struct path *path, struct error *err);

#endif
