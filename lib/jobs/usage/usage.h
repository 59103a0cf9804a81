/* Adds up what jobs held within a period. rusage(1) gives the rules, which are slurmdbd's. */
#ifndef RSETS_JOBS_USAGE_USAGE_H
#define RSETS_JOBS_USAGE_USAGE_H

#include "base/datetime.h"
#include "jobs/pods.h"
#include "jobs/trace.h"
#include "jobs/usage/counted.h"
#include "jobs/usage/tally.h"

/* What jobs are grouped by, and what a rate may depend on. */
enum usage_key {
    USAGE_CLUSTER,
    USAGE_PARTITION,
    USAGE_QOS,
    USAGE_ACCOUNT,
    USAGE_GROUP,
    USAGE_USER,
    USAGE_RATE_KEYS, /* no rate depends on those from here on */
    USAGE_JOB = USAGE_RATE_KEYS,
    USAGE_NAME,
    USAGE_STATE,
    USAGE_GPU_TYPE,
    USAGE_NAMESPACE, /* a pod's account */
    USAGE_KEY_COUNT
};

extern const char *const usage_key_names[USAGE_KEY_COUNT];

/* The jobs of one file that agree in all the keys. */
struct usage_line {
    struct usage_tally tally;
    const char **values; /* atoms, for each key and then NULL; "" where a job has none */
    size_t file;
    bool lacks_billing; /* some job's list of resources has none */
};

/* Starts zeroed, but for the period. */
struct usage {
    struct period period;   /* infinite where it is open */
    double dump_time;       /* of the last file that has jobs; 0 if it is not known */
    bool has_several_files; /* then the fullest record of a run counts, not the first */
    struct gpu_replicas replicas;

    enum usage_key keys[USAGE_KEY_COUNT];
    size_t key_count;
    size_t group_keys; /* so many of them make a group; the others serve the rates */

    VECTOR(struct usage_line) lines; /* at the end, in the order of their values */
    VECTOR(const char *) gpu_types;  /* in lower case */
    uint64_t still_growing;          /* runs to which a later dump may add hours in the period */
    uint64_t split_suspensions;      /* runs that were suspended, and cross an end of the period */
    uint64_t unbounded_pods;         /* running, in a list whose time is not known */

    struct usage_state *state;
};

/* Adds a key, unless it has it. All come before the first job. */
void usage_add_key(struct usage *usage, enum usage_key key);

/* The line's value for one of the usage's keys. */
const char *usage_value(const struct usage *usage, const struct usage_line *line,
                        enum usage_key key);

/* A job_fn. */
bool usage_add(void *usage, const struct trace *trace, const struct job *job, struct error *err);

/* Counts the jobs that were not over, and sorts the lines. */
bool usage_finish(struct usage *usage, struct error *err);
void usage_free(struct usage *usage);

#endif
