#include "jobs/predict/predictor.h"

#include "jobs/predict/predictor_runs.h"

#include <stdlib.h>

/* Top Percent's made-up run at the limit weighs this much of a real one. */
#define DOUBT 0.1

const char *const predictor_names[PREDICTOR_KINDS] = {"requested", "exact", "given",
                                                      "last2",     "mean",  "top-percent"};

struct job_class {
    size_t jobs; /* learnt from */
    union {
        struct {
            double last, before;
        } two;
        struct {
            double sum, weight;
        } mean;
        struct {
            struct past_runs runs;
            double answer, limit; /* answer holds for that limit, which is 0 once it is stale */
        } top;
    };
};

/* Traits that are left out or unknown are zero. */
struct class_key {
    const char *name, *user;
    double limit, cores;
    uint64_t traits;
};

struct predictor {
    struct prediction_rules rules;
    const struct job_list *jobs;
    struct fading fading;

    /* The traits of the classes that a job is in, narrowest first. */
    unsigned levels[SAME_ALL];
    size_t depth;

    /* Like jobs share a path: the index of their class on each level. */
    struct map keys;
    VECTOR(struct job_class) classes;
    VECTOR(size_t) paths;
    size_t *path_of; /* for each job, one more than its offset in paths; 0 until needed */

    /* Workflow tools give each job a name of its own, and a class for it would serve no other job.
     * Such jobs share their classes by name, which are never taught. */
    bool *has_namesake;
};

struct prediction_rules prediction_defaults(enum predictor_kind kind)
{
    return (struct prediction_rules){
        .kind = kind,
        .correction = CORRECT_TO_LIMIT,
        .quantile = 0.97,
        .decay = kind == PREDICT_MEAN ? 0.8 : 0.9,
        .multiplier = 1,
        .hierarchy = true,
    };
}

bool predictor_learns(const struct predictor *predictor)
{
    return predictor->rules.kind >= PREDICT_LAST2;
}

double time_allowed(const struct job *job)
{
    return job->limit > 0 ? job->limit : INFINITY;
}

bool ran_out_of_time(const struct job *job)
{
    return job->state == JOB_TIMEOUT ||
           (job->state != JOB_COMPLETED && job->runtime >= time_allowed(job));
}

static struct class_key key_of(const struct job *job, unsigned traits)
{
    /* A job that waits has only what it asked for, and may be given more. */
    double cores = job->requested_cores > 0 ? job->requested_cores : job->cores;
    struct class_key key = {.traits = traits};

    if (traits & SAME_NAME)
        key.name = job->name.at;
    if (traits & SAME_USER)
        key.user = job->user.at;
    if (traits & SAME_LIMIT && job->limit > 0)
        key.limit = job->limit;
    if (traits & SAME_CORES && cores > 0)
        key.cores = cores;
    return key;
}

static unsigned differences(const struct class_key *a, const struct class_key *b)
{
    unsigned traits = 0;

    if (a->name != b->name)
        traits |= SAME_NAME;
    if (a->user != b->user)
        traits |= SAME_USER;
    if (a->limit != b->limit)
        traits |= SAME_LIMIT;
    if (a->cores != b->cores)
        traits |= SAME_CORES;
    return traits;
}

/* The traits in which the jobs are not all alike. */
static unsigned varying_traits(const struct job_list *jobs)
{
    unsigned traits = 0;

    for (size_t i = 1; i < jobs->len && traits != SAME_ALL; i++) {
        struct class_key a = key_of(jobs->at, SAME_ALL), b = key_of(&jobs->at[i], SAME_ALL);

        traits |= differences(&a, &b);
    }
    return traits;
}

/* Leaves out each level whose classes would only repeat those of a narrower one. */
static void choose_levels(struct predictor *predictor)
{
    predictor->levels[0] = predictor->rules.kind == PREDICT_LAST2 ? SAME_USER : SAME_ALL;
    predictor->depth = 1;
    if (predictor->rules.kind == PREDICT_LAST2 || !predictor->rules.hierarchy)
        return;
    unsigned varying = varying_traits(predictor->jobs);

    for (unsigned traits = SAME_ALL - 1; traits; traits--)
        if ((traits | varying) == SAME_ALL)
            predictor->levels[predictor->depth++] = traits;
}

static bool *find_namesakes(const struct job_list *jobs)
{
    bool *has_namesake = memory_array(jobs->len + 1, sizeof *has_namesake);
    SCOPED_MAP struct map names = {0};

    for (size_t i = 0; i < jobs->len; i++) {
        size_t first = map_index(&names, BYTES_OF(jobs->at[i].name.at), i);

        if (first != i)
            has_namesake[first] = has_namesake[i] = true;
    }
    return has_namesake;
}

struct predictor *predictor_create(const struct prediction_rules *rules,
                                   const struct job_list *jobs)
{
    struct predictor *predictor = memory_array(1, sizeof *predictor);

    predictor->rules = *rules;
    predictor->jobs = jobs;
    if (!predictor_learns(predictor))
        return predictor;
    fading_init(&predictor->fading, rules->decay);
    choose_levels(predictor);
    predictor->has_namesake = find_namesakes(jobs);
    predictor->path_of = memory_array(jobs->len + 1, sizeof *predictor->path_of);
    return predictor;
}

void predictor_destroy(struct predictor *predictor)
{
    if (!predictor)
        return;
    if (predictor->rules.kind == PREDICT_TOP_PERCENT)
        for (size_t i = 0; i < predictor->classes.len; i++)
            free(predictor->classes.at[i].top.runs.at);
    map_free(&predictor->keys);
    free(predictor->classes.at);
    free(predictor->paths.at);
    free(predictor->path_of);
    free(predictor->has_namesake);
    free(predictor);
}

static bool is_alone(const struct predictor *predictor, size_t job, size_t level)
{
    return predictor->levels[level] & SAME_NAME && !predictor->has_namesake[job];
}

static struct class_key key_at(const struct predictor *predictor, size_t job, size_t level)
{
    static const char own_name[] = "";
    struct class_key key = key_of(&predictor->jobs->at[job], predictor->levels[level]);

    if (is_alone(predictor, job, level))
        key.name = own_name;
    return key;
}

static size_t find_path(struct predictor *predictor, size_t job)
{
    struct class_key key = key_at(predictor, job, 0);
    size_t path = map_index(&predictor->keys, BYTES_OF(key), predictor->paths.len);

    if (path < predictor->paths.len)
        return path;
    for (size_t level = 0; level < predictor->depth; level++) {
        size_t index = predictor->classes.len;

        key = key_at(predictor, job, level);
        if (level)
            index = map_index(&predictor->keys, BYTES_OF(key), index);
        if (index == predictor->classes.len)
            PUSH(predictor->classes, (struct job_class){.top = {.answer = 0}});
        PUSH(predictor->paths, index);
    }
    return path;
}

static struct job_class *class_of(struct predictor *predictor, size_t job, size_t level)
{
    if (!predictor->path_of[job])
        predictor->path_of[job] = find_path(predictor, job) + 1;
    return &predictor->classes.at[predictor->paths.at[predictor->path_of[job] - 1 + level]];
}

/* The narrowest level with enough history, or depth if there is none. */
static size_t level_of(struct predictor *predictor, size_t job)
{
    size_t level = 0, enough = predictor->rules.kind == PREDICT_LAST2 ? 2 : 1;

    while (level < predictor->depth && class_of(predictor, job, level)->jobs < enough)
        level++;
    return level;
}

/* A run of no time still counts for something. */
static double weight_of(const struct predictor *predictor, double seconds)
{
    return predictor->rules.unit_weights ? 1 : fmax(seconds, 1);
}

static double top_percent(const struct predictor *predictor, struct job_class *class, double limit)
{
    if (class->top.limit != limit) {
        double doubt = isinf(limit) ? 0 : DOUBT * weight_of(predictor, limit);

        class->top.answer = past_runs_quantile(&class->top.runs, &predictor->fading,
                                               predictor->rules.quantile, doubt);
        class->top.limit = limit;
    }
    return class->top.answer;
}

/* Infinite if history sets no bound. */
static double from_history(struct predictor *predictor, size_t job)
{
    size_t level = level_of(predictor, job);

    if (level == predictor->depth)
        return INFINITY;
    struct job_class *class = class_of(predictor, job, level);

    if (predictor->rules.kind == PREDICT_LAST2)
        return floor((class->two.last + class->two.before) / 2);
    if (predictor->rules.kind == PREDICT_MEAN)
        return round(class->mean.sum / class->mean.weight);
    return top_percent(predictor, class, time_allowed(&predictor->jobs->at[job]));
}

double predictor_predict(struct predictor *predictor, size_t job)
{
    const struct job *record = &predictor->jobs->at[job];
    double multiplier = predictor->rules.multiplier, seconds = time_allowed(record);

    if (predictor->rules.kind == PREDICT_REQUESTED)
        seconds *= multiplier;
    else if (predictor->rules.kind == PREDICT_EXACT)
        seconds = fmin(record->runtime * multiplier, seconds);
    else if (predictor->rules.kind == PREDICT_GIVEN)
        seconds = fmin(record->predicted * multiplier, seconds); /* fmin passes over UNKNOWN */
    else
        seconds = fmin(fmax(from_history(predictor, job) * multiplier, 1), seconds);
    return isinf(seconds) ? UNKNOWN : fmin(seconds, JOB_NUMBER_LIMIT);
}

struct prediction_basis predictor_basis(struct predictor *predictor, size_t job)
{
    size_t level = level_of(predictor, job);

    if (level == predictor->depth)
        return (struct prediction_basis){0};
    struct class_key key = key_at(predictor, job, level);

    return (struct prediction_basis){
        .traits = differences(&key, &(struct class_key){0}),
        .jobs = predictor->rules.kind == PREDICT_LAST2 ? 2 : class_of(predictor, job, level)->jobs,
    };
}

static bool teaches(const struct predictor *predictor, const struct job *job)
{
    switch (job->state) {
    case JOB_NODE_FAIL:
    case JOB_PREEMPTED:
    case JOB_REQUEUED:
    case JOB_RESIZING:
    case JOB_REJECTED:
        return false; /* the machine ended it, so its length says nothing of the job */
    case JOB_FAILED:
    case JOB_CANCELLED:
    case JOB_OUT_OF_MEMORY:
        return !predictor->rules.skip_failed || ran_out_of_time(job);
    default:
        return true;
    }
}

static void teach(const struct predictor *predictor, struct job_class *class, const struct job *job)
{
    class->jobs++;
    if (predictor->rules.kind == PREDICT_LAST2) {
        class->two.before = class->two.last;
        class->two.last = job->runtime;
    } else if (predictor->rules.kind == PREDICT_MEAN) {
        class->mean.sum = class->mean.sum * predictor->rules.decay + job->runtime;
        class->mean.weight = class->mean.weight * predictor->rules.decay + 1;
    } else {
        /* A time-out needed more than it got, so must not shorten a job that asks for more. */
        const double length = ran_out_of_time(job) ? INFINITY : job->runtime;

        past_runs_add(&class->top.runs, &predictor->fading, length,
                      weight_of(predictor, job->runtime));
        class->top.limit = 0;
    }
}

void predictor_learn(struct predictor *predictor, size_t job)
{
    const struct job *record = &predictor->jobs->at[job];

    if (!is_known(record->runtime) || !teaches(predictor, record))
        return;
    for (size_t level = 0; level < predictor->depth; level++)
        if (!is_alone(predictor, job, level))
            teach(predictor, class_of(predictor, job, level), record);
}

double predictor_correct(const struct predictor *predictor, size_t job, double first,
                         double current, unsigned times)
{
    static const double minutes[] = {1, 5, 15, 30, 60, 120, 300, 600, 1200, 3000, 6000};
    enum correction correction = predictor->rules.correction;
    double limit = time_allowed(&predictor->jobs->at[job]), next = 0;

    if (correction == CORRECT_TO_LIMIT && !isinf(limit))
        next = limit;
    else if (correction == CORRECT_BY_STEPS && times - 1 < COUNT_OF(minutes))
        next = first + 60 * minutes[times - 1];
    /* Doubling also takes over where the other rules have run out. */
    if (!(next > current))
        next = fmax(2 * current, 1);
    return current < limit ? fmin(next, limit) : next;
}
