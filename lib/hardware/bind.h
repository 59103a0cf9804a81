/* Confines a process to what a node holds: its CPUs, its memory and its environment. */
#ifndef RSETS_HARDWARE_BIND_H
#define RSETS_HARDWARE_BIND_H

#include "model/node.h"

struct variable {
    const char *name, *value; /* a NULL value unsets it */
};

/* Lives in the store. */
struct binding {
    const struct idset *cpus, *domains; /* OS indexes; NULL leaves that binding as it is */
    bool all_domains;
    const struct variable *variables;
    size_t variable_count;
};

/* The node needs a topology. GPUs are numbered among usable_gpus, as a cgroup makes the runtimes
 * do. */
bool binding_plan(struct store *store, struct node node, const struct idset *usable_gpus,
                  struct binding *binding, struct error *err);

/* The variables as lines of POSIX shell. */
void put_binding_variables(struct buffer *out, const struct binding *binding);

/* Binds the calling thread and changes the environment; both last through exec. */
bool binding_apply(const struct binding *binding, struct error *err);

#endif
