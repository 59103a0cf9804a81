/* The allocation that a batch job's environment describes. One file for each scheduler. */
#ifndef RSETS_FORMATS_JOB_ENV_H
#define RSETS_FORMATS_JOB_ENV_H

#include "formats/format.h"

struct job_env {
    struct reading *reading;
    struct store *store;
    double timeout; /* for looking at this machine, where ids must be translated */
    uint64_t size_limit;
};

/* Adds the present job to env->reading: one set, or one for each component of a heterogeneous
 * job. Fails outside a job. Errors name the variable or file that is at fault. */
bool job_env_read(const struct job_env *env, struct error *err);

/* For the schedulers' files. */

bool job_env_slurm(const struct job_env *env, struct error *err);

/* NULL if the variable is unset or empty. */
const char *env_value(const char *name);

/* Leaves *number alone if value is NULL. name is for the message. */
bool env_number(const char *name, const char *value, uint64_t largest, uint64_t *number,
                struct error *err);

/* Sets an attribute of the set, unless value is NULL. */
void heading_note(struct store *store, struct heading *heading, const char *key, const char *value);

/* A node without a shape. Leaves the list empty. */
struct node coarse_node(struct store *store, struct hold_list *holds);

#endif
