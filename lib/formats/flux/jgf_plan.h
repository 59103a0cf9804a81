/* The vertices and edges that a set is to be written as. */
#ifndef RSETS_FORMATS_FLUX_JGF_PLAN_H
#define RSETS_FORMATS_FLUX_JGF_PLAN_H

#include "formats/flux/jgf.h"

/* What a vertex says of itself. Like resources of all nodes share one. */
struct jgf_item {
    const char *type;
    const char *name; /* NULL for its type and id */
    const struct attrs *attrs;
    uint64_t size; /* what is held, if its attributes make it a pool */
    uint32_t id;
    uint32_t whole; /* 1 for a bare host; so wide that the struct has no padding */
};

/* Vertices are referred to by index, or NO_ID. */
struct planned_vertex {
    uint32_t item, rank, parent;
};

/* An edge of a subsystem other than containment. */
struct tie {
    struct edge_kind kind;
    uint32_t source, target;
};

struct plan {
    VECTOR(struct jgf_item) items;
    VECTOR(struct planned_vertex) vertices;
    VECTOR(struct tie) ties;
    uint32_t root;
};

static inline const struct jgf_item *plan_item(const struct plan *plan, uint32_t vertex)
{
    return &plan->items.at[plan->vertices.at[vertex].item];
}

/* Outside the containment tree, only other edges reach a vertex. */
static inline bool plan_is_outside(const struct plan *plan, uint32_t vertex)
{
    return vertex != plan->root && plan->vertices.at[vertex].parent == NO_ID;
}

/* The caller releases the lists, also after a failure. */
bool plan_make(const struct writing *writing, const struct rset *set, bool for_r, struct plan *plan,
               struct error *err);

#endif
