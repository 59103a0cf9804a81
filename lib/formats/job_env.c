#include "formats/job_env.h"

#include <inttypes.h>
#include <stdlib.h>

const char *env_value(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] ? value : NULL;
}

bool env_number(const char *name, const char *value, uint64_t largest, uint64_t *number,
                struct error *err)
{
    if (value && (!text_to_u64(text_of(value), number) || *number > largest))
        return FAIL(err, "%s \"%.*s\": not a whole number up to %" PRIu64, name,
                    SHOWN(text_of(value)), largest);
    return true;
}

void heading_note(struct store *store, struct heading *heading, const char *key, const char *value)
{
    if (value)
        heading->attrs = attrs_with(store, heading->attrs, key, as_string(store, text_of(value)));
}

struct node coarse_node(struct store *store, struct hold_list *holds)
{
    return (struct node){profile_make(store, (struct profile){0}), holds_take(store, holds)};
}

bool job_env_read(const struct job_env *env, struct error *err)
{
    if (env_value("SLURM_JOB_ID") || env_value("SLURM_JOBID"))
        return job_env_slurm(env, err);
    return FAIL(err, "not in a job: SLURM_JOB_ID is not set");
}
