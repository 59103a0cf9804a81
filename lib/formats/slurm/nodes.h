/* What Slurm's controller says of a node, whether as text or as JSON. */
#ifndef RSETS_FORMATS_SLURM_NODES_H
#define RSETS_FORMATS_SLURM_NODES_H

#include "model/runs.h"

/* What is not said is 0 or empty. Lists are comma-separated. */
struct node_report {
    uint64_t boards, sockets, cores, threads;
    uint64_t cpus, usable_cpus;
    uint64_t memory, reserved_memory; /* in MiB */
    uint64_t reserved_cores;
    struct text reserved_cpus, gres, gres_used;
    struct text state, features, partitions, reason;
};

/* Errors have no place, and do not name the node. */
bool node_report_build(struct store *store, const struct node_report *report, struct node *node,
                       struct error *err);

/* Adds a node whose description starts at offset of the document. */
bool node_report_add(struct store *store, struct text name, struct node node, size_t offset,
                     struct runs *runs, struct error *err);

#endif
