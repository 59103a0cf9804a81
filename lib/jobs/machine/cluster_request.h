/* What a job asks of a cluster under a site's rules; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_REQUEST_H
#define RSETS_JOBS_MACHINE_CLUSTER_REQUEST_H

#include "jobs/machine/cluster_switches.h"

/* Jobs that ask alike have the same bytes. */
struct asked {
    struct amounts total; /* a share is not among its GPUs */
    uint64_t nodes;       /* 0 if any number will do */
    const uint64_t *eligible;
    const char *gpu_types; /* an atom with commas, or NULL for any */

    /* On each node, so many shards or so much of one GPU. At most one is not 0. */
    uint64_t shares;
    double fraction;

    size_t reservation; /* the calendar's number for it, or SITE_NONE */
    size_t partition;   /* the site's number for it */
    uint64_t most_cpus; /* that the partition's jobs may have of a node together; 0 for all */
    uint64_t unit;      /* an enum select_unit */
};

struct job_request {
    struct asked asked;
    struct demand demand; /* eligible has only the nodes that could serve it if they were idle */
    const struct grouping *grouping; /* may be NULL */
    bool fits;                       /* the idle cluster */
    bool is_too_uneven;              /* it does not, but only for want of tiers */
};

/* Whether the job must lie within one fabric or block. */
static inline bool request_is_bounded(const struct job_request *request)
{
    return request->grouping && request->grouping->bounds.len;
}

static inline bool asks_for_share(const struct asked *asked)
{
    return asked->shares || asked->fraction > 0;
}

/* No part has more of anything, before its CPUs are rounded up. */
static inline struct amounts demand_largest_part(const struct demand *demand)
{
    return demand->slots ? demand->total : demand->tiers[demand->tier_count - 1].each;
}

#endif
