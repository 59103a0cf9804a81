/* The CPUs and GPUs of a kind of node, as rows in which a job's part is a few bits; private to the
 * cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_LAYOUT_H
#define RSETS_JOBS_MACHINE_CLUSTER_LAYOUT_H

#include "jobs/machine/cluster_demand.h"
#include "sets/model/node.h"

/* CPUs that lie together, by their places in the row. */
struct cpu_range {
    uint32_t first, end;
};

/* Only those that jobs can get are listed. Where a node has a mere count, there are none. */
struct cpu_row {
    const char *type;    /* what the scheduler counts */
    const uint32_t *ids; /* in the order of the tree */
    size_t count;
    const struct cpu_range *domains; /* of caches, NUMA domains and sockets; the smallest first */
    size_t domain_count;
    const uint32_t *before; /* by index in the shape: how many CPUs precede that resource */
    uint32_t per_core, per_socket;
};

struct layout_gpu {
    const char *type, *mig_profile; /* atoms, or NULL */
    uint64_t shares;                /* 0 if it does not say */
    uint32_t id, index;
    struct cpu_range home;
};

struct node_layout {
    struct node node;            /* one of this kind */
    const struct profile *brief; /* as much of its description as says what ids mean */
    const struct cpu_row *cpus;
    const struct layout_gpu *gpus; /* those that work */
    size_t gpu_count;
    size_t words; /* of a part, which has a bit for each CPU and then for each GPU */
};

/* It lives in the store. Nodes that differ only in such things as serial numbers get the same. */
const struct node_layout *layout_of(struct store *store, struct node node, const char *cpu_type);

/* Each adds to part, and to busy, so many that are not busy. The GPUs lie together if they can.
 * The CPUs are beside the part's GPUs, or else in the smallest domain that has them. */
void layout_choose_gpus(const struct node_layout *layout, uint64_t count, uint64_t *busy,
                        uint64_t *part);
void layout_choose_cpus(const struct node_layout *layout, uint64_t count, uint64_t *busy,
                        uint64_t *part);

#endif
