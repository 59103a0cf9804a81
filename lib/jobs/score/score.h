/* How well one file's jobs were scheduled. rmetrics(1) defines each figure. */
#ifndef RSETS_JOBS_SCORE_SCORE_H
#define RSETS_JOBS_SCORE_SCORE_H

#include "jobs/trace.h"

enum metric {
    METRIC_JOBS,
    METRIC_CPU_SECONDS,
    METRIC_AREA,
    METRIC_MAKESPAN,
    METRIC_THROUGHPUT,
    METRIC_UTILISATION,
    METRIC_LOSS_OF_CAPACITY,
    METRIC_PEAK_BUSY,
    METRIC_WAIT_MEAN,
    METRIC_WAIT_P50,
    METRIC_WAIT_P90,
    METRIC_WAIT_P95,
    METRIC_WAIT_P99,
    METRIC_WAIT_MAX,
    METRIC_AF,
    METRIC_TURNAROUND_P50,
    METRIC_TURNAROUND_P90,
    METRIC_TURNAROUND_P95,
    METRIC_TURNAROUND_P99,
    METRIC_TURNAROUND_MAX,
    METRIC_RUNTIME_MEAN,
    METRIC_EFFICIENCY,
    METRIC_LIMIT_ACCURACY,
    METRIC_SLOWDOWN_MEAN,
    METRIC_BSLD,
    METRIC_AWF,
    METRIC_P2SF,
    METRIC_WASTED,
    METRIC_COUNT /* those of other alphas follow */
};

enum metric_unit {
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_CORE_SECONDS,
    UNIT_RESOURCE_SECONDS,
    UNIT_PER_HOUR,
    UNIT_SHARE, /* 1 is all */
    UNIT_FACTOR,
};

struct metric_kind {
    const char *key, *label; /* "wait_mean", "mean wait" */
    enum metric_unit unit;
};

enum score_resource { SCORE_CORES, SCORE_NODES, SCORE_GPUS, SCORE_RESOURCE_COUNT };

enum score_key {
    BY_NOTHING,
    BY_USER,
    BY_GROUP,
    BY_ACCOUNT,
    BY_PARTITION,
    BY_QOS,
    BY_CLUSTER,
    BY_GPU_TYPE,
    BY_STATE,
    BY_SIZE,
    BY_DAY,
    BY_NAMESPACE, /* a pod's account */
    SCORE_KEY_COUNT
};

/* Why a job is not scored. trace.omitted counts the records that were no jobs. */
enum exclusion {
    EXCLUDED_NEVER_STARTED,
    EXCLUDED_UNFINISHED,
    EXCLUDED_NO_RUNTIME,
    EXCLUDED_OUTSIDE_WINDOW,
    EXCLUDED_TRIMMED,
    EXCLUSION_COUNT
};

/* What a scored job may lack. It is then missing from the figures that need that. */
enum gap { GAP_WAIT, GAP_START, GAP_SIZE, GAP_LIMIT, GAP_CPU_TIME, GAP_COUNT };

/* "cores", "user", "never_started", "wait": the spellings of options and reports. */
extern const char *const score_resource_names[SCORE_RESOURCE_COUNT];
extern const char *const score_key_names[SCORE_KEY_COUNT];
extern const char *const exclusion_names[EXCLUSION_COUNT];
extern const char *const gap_names[GAP_COUNT];

struct scoring {
    enum score_resource resource;
    enum score_key by;
    double machine;      /* its size in the resource; UNKNOWN takes the trace's */
    double bound;        /* of the bounded slowdown */
    double since, until; /* either may be UNKNOWN */
    const double *alphas;
    size_t alpha_count;
    bool trim, from_eligible;
    bool requested;  /* a size in cores is what the job asked for, where that is known */
    bool keep_names; /* fills score.names */
};

struct figures {
    const char *value; /* that the group shares; NULL for the whole, and for jobs that have none */
    double *of;        /* by enum metric, score.metric_count of them; any may be UNKNOWN */
    uint64_t states[JOB_STATE_COUNT]; /* also of the jobs that never started or are unfinished */
    uint64_t gaps[GAP_COUNT];
};

/* A job that started. Any number may be UNKNOWN; end is, for a job that still runs. */
struct job_span {
    double submit; /* when its wait began */
    double start, end, runtime;
    double size;    /* in the resource */
    uint32_t group; /* private */
    uint8_t state;  /* an enum job_state */
    bool scored;    /* if not, it counts only as load on the machine */
};

/* Atoms, or NULL. */
struct job_names {
    const char *id, *user;
};

struct score {
    struct scoring scoring;
    struct trace trace; /* trace.name is the file's */
    double machine;     /* in the resource, or UNKNOWN */
    double from, to;    /* the window, or UNKNOWN */
    bool is_narrowed;   /* to what a dump covers, so scored jobs may lie outside it */
    uint64_t excluded[EXCLUSION_COUNT];

    struct metric_kind *metrics;
    size_t metric_count;
    struct figures whole;
    struct figures *groups; /* in the order to show them */
    size_t group_count;

    struct {
        struct job_span *at;
        size_t len, cap;
    } spans; /* in the file's order */
    struct {
        struct job_names *at;
        size_t len, cap;
    } names; /* one for each span, under keep_names */

    struct scorer *scorer; /* private */
};

/* The store must outlive the score, untrimmed. */
void score_begin(struct score *score, struct store *store, const struct scoring *scoring);

/* A job_fn, whose context is the score. */
bool score_add(void *context, const struct trace *trace, const struct job *job, struct error *err);

/* Works out the figures. Fails if the file lacks a column that the scoring asks for. */
bool score_end(struct score *score, const struct trace *trace, struct error *err);

/* Frees the spans and names of a score that has ended. The figures stay. */
void score_drop_jobs(struct score *score);

/* Takes a zeroed score too. */
void score_free(struct score *score);

#endif
