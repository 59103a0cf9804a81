/* Guesses how long a job will run, from the jobs that have ended. */
#ifndef RSETS_JOBS_PREDICT_PREDICTOR_H
#define RSETS_JOBS_PREDICT_PREDICTOR_H

#include "jobs/predict/variety.h"

enum predictor_kind {
    PREDICT_REQUESTED,
    PREDICT_EXACT,
    PREDICT_GIVEN, /* the job's own predicted, or else its limit */
    PREDICT_LAST2,
    PREDICT_MEAN,
    PREDICT_TOP_PERCENT,
};

/* "requested", "top-percent" */
enum { PREDICTOR_KINDS = PREDICT_TOP_PERCENT + 1 };
extern const char *const predictor_names[PREDICTOR_KINDS];

/* What becomes of an estimate that a running job outlives. */
enum correction { CORRECT_TO_LIMIT, CORRECT_BY_DOUBLING, CORRECT_BY_STEPS };

struct prediction_rules {
    enum predictor_kind kind;
    enum correction correction;
    double quantile, decay, multiplier;
    bool hierarchy, unit_weights;
    bool skip_failed; /* learns nothing from jobs that failed or were cancelled */
};

/* The published settings of each kind. */
struct prediction_rules prediction_defaults(enum predictor_kind kind);

/* The job's limit; infinite if it has none, or has 0, which to schedulers is none. */
double time_allowed(const struct job *job);

/* Also where the trace has no state for that, and the job reached its limit without completing. */
bool ran_out_of_time(const struct job *job);

struct predictor;

/* The other calls name a job by its index. jobs must outlive the predictor. */
struct predictor *predictor_create(const struct prediction_rules *rules,
                                   const struct job_list *jobs);
void predictor_destroy(struct predictor *predictor);

/* For a list that grows, and whose slots are used again. variety speaks of all the jobs to come,
 * and must outlive the predictor. It may be NULL for one that does not learn. */
struct predictor *predictor_create_on_slots(const struct prediction_rules *rules,
                                            const struct job_list *slots,
                                            const struct variety *variety);

/* Says that a slot has a new job. */
void predictor_admit(struct predictor *predictor, size_t job);

/* Whether learning can change what it predicts. */
bool prediction_learns(const struct prediction_rules *rules);

/* At most the job's limit, unless it is the limit that is multiplied. UNKNOWN if it has no limit,
 * and no history or one of time-outs. Takes constant time until its class learns something. */
double predictor_predict(struct predictor *predictor, size_t job);

struct prediction_basis {
    unsigned traits; /* without those that the job lacks */
    size_t jobs;     /* 0 if the prediction rests on no history */
};

struct prediction_basis predictor_basis(struct predictor *predictor, size_t job);

/* Says that the job has ended, after its runtime. */
void predictor_learn(struct predictor *predictor, size_t job);

/* A longer estimate for a job that has outlived current, for the times-th time (from 1). first is
 * the estimate that it started with. */
double predictor_correct(const struct predictor *predictor, size_t job, double first,
                         double current, unsigned times);

#endif
