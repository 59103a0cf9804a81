/* One attempt at running a job, as an accounting record gives it. */
#ifndef RSETS_JOBS_JOB_H
#define RSETS_JOBS_JOB_H

#include "base/error.h"
#include "base/statistics.h"
#include "base/store.h"

/* No reader lets a larger number in, so that sums of their powers stay finite. */
#define JOB_NUMBER_LIMIT 1e18

#define ANY_GPU_TYPE "any"

enum job_state {
    JOB_STATE_UNKNOWN,
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
    JOB_COMPLETED,
    JOB_FAILED,
    JOB_CANCELLED,
    JOB_TIMEOUT,
    JOB_OUT_OF_MEMORY,
    JOB_NODE_FAIL,
    JOB_PREEMPTED,
    JOB_REQUEUED,
    JOB_REJECTED,
    JOB_RESIZING, /* the stretch before a change of size */
    JOB_STATE_COUNT
};

/* "completed", "out_of_memory": the spelling in the job stream and in reports. */
extern const char *const job_state_names[JOB_STATE_COUNT];

/* Takes those names and Slurm's, long or short, in any case: "CANCELLED by 1007", "TO". */
enum job_state job_state_parse(struct text text);

/* An empty text is unknown. Texts are borrowed. Times are seconds since 1970, or since its own
 * zero in a trace that has no date.
 *
 * A job that never started has neither start nor runtime. One that ran at an unknown time has a
 * runtime alone. */
struct job {
    struct text id;     /* as people know it: 123, 123_4, 123+0 */
    struct text raw_id; /* what its processes are told, if that differs */
    struct text cluster, user, group, account, partition, qos, name;
    struct text hosts;       /* a host list */
    struct text constraints; /* the features that it asked for, as Slurm spells them: "ib&big" */
    struct text gpu_type;    /* "a100" or "a100,v100", if the types of all its GPUs are known */
    struct text tres;        /* what has no field of its own: "gres/gpu:a100=2,license/x=1" */
    struct text reason;      /* why it waits, in the scheduler's word */
    struct text reservation; /* the name of the one that it ran in */
    struct text scenario;    /* of the replay that made it: "policy=easy order=arrival ..." */
    struct text requested_gpu_type; /* if it is known to differ from gpu_type; or ANY_GPU_TYPE */
    struct text set;                /* exactly what it held, as a native set in JSON */
    struct text extra; /* the job stream's unknown members, as JSON without the braces */

    double submit, eligible, start, end;
    double runtime; /* without any time that it was suspended */
    double limit;
    double suspended; /* so far, while it has no end to show that; only the job stream keeps it */

    /* What it held, or if it never started what it asked for. A core is whatever the scheduler
     * counts as one processor. memory is bytes, over all nodes. */
    double cores, nodes, gpus, memory;
    double requested_cores;

    double cpu_time;    /* used, over all cores */
    double memory_used; /* bytes at the peak, over all tasks */
    double energy;      /* joules */
    double exit_code;
    double predicted;    /* the run time that a predictor expected */
    double billing;      /* what the scheduler charges for each unit of its run time */
    double repeat;       /* which resampling of a trace it belongs to, from 1 */
    double replay_index; /* its place among the jobs of the replay that made it, from 1 */

    /* How many like records of its id came just before it in a table or a stream, if any did. It is
     * not written; see runs/identity.h. */
    double sibling;

    enum job_state state;
};

/* Nothing is known of it. */
extern const struct job job_blank;

/* Fills in what follows from the rest: any one of start, runtime and end, and cores. */
void job_infer(struct job *job);

/* Whether its state says that it waits, runs or is suspended. */
static inline bool job_is_open(const struct job *job)
{
    return job->state >= JOB_PENDING && job->state <= JOB_SUSPENDED;
}

/* Whether it ran and is over. */
static inline bool job_finished(const struct job *job)
{
    return is_known(job->runtime) && !job_is_open(job);
}

/* The texts and numbers, for code that treats them alike. name is the key in the job stream. */
struct job_field {
    const char *name;
    size_t offset;
};

enum { JOB_TEXTS = 17, JOB_NUMBERS = 19 };

/* The fields from these on are optional: a stream or a table may use their names for other things.
 */
enum { JOB_BASIC_TEXTS = 10, JOB_BASIC_NUMBERS = 16 };

extern const struct job_field job_texts[JOB_TEXTS], job_numbers[JOB_NUMBERS];

static inline struct text job_text(const struct job *job, const struct job_field *field)
{
    return *(const struct text *)((const char *)job + field->offset);
}

static inline double job_number(const struct job *job, const struct job_field *field)
{
    return *(const double *)((const char *)job + field->offset);
}

/* Jobs that are kept. Their texts are atoms, so equal texts have one address. */
NAMED_VECTOR(job_list, struct job);

/* The same job with its texts in store. */
struct job job_keep(struct store *store, const struct job *job);

#endif
