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
    VECTOR(size_t) path_of; /* for each job, one more than its offset in paths; 0 until needed */
    struct store *names;    /* of the keys */

    const struct variety *variety;
    struct variety *own_variety;
};

/* Workflow tools give each job a name of its own, and a class for it would serve no other job.
 * Such jobs have this name in their keys, and NO_CLASS on the levels that go by name. */
static const char own_name[] = "";
enum { NO_CLASS = 0 };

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

bool prediction_learns(const struct prediction_rules *rules)
{
    return rules->kind >= PREDICT_LAST2;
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

static struct class_key narrowed(struct class_key all, unsigned traits)
{
    struct class_key key = {.traits = traits};

    if (traits & SAME_NAME)
        key.name = all.name;
    if (traits & SAME_USER)
        key.user = all.user;
    if (traits & SAME_LIMIT)
        key.limit = all.limit;
    if (traits & SAME_CORES)
        key.cores = all.cores;
    return key;
}

static unsigned known_traits(const struct job *job)
{
    unsigned traits = 0;

    if (job->name.len)
        traits |= SAME_NAME;
    if (job->user.len)
        traits |= SAME_USER;
    if (job->limit > 0)
        traits |= SAME_LIMIT;
    if (trait_cores(job) > 0)
        traits |= SAME_CORES;
    return traits;
}

/* Leaves out each level whose classes would only repeat those of a narrower one. */
static void choose_levels(struct predictor *predictor)
{
    predictor->levels[0] = predictor->rules.kind == PREDICT_LAST2 ? SAME_USER : SAME_ALL;
    predictor->depth = 1;
    if (predictor->rules.kind == PREDICT_LAST2 || !predictor->rules.hierarchy)
        return;
    unsigned varying = variety_traits(predictor->variety);

    for (unsigned traits = SAME_ALL - 1; traits; traits--)
        if ((traits | varying) == SAME_ALL)
            predictor->levels[predictor->depth++] = traits;
}

struct predictor *predictor_create_on_slots(const struct prediction_rules *rules,
                                            const struct job_list *slots,
                                            const struct variety *variety)
{
    struct predictor *predictor = memory_array(1, sizeof *predictor);

    predictor->rules = *rules;
    predictor->jobs = slots;
    if (!prediction_learns(rules))
        return predictor;
    predictor->variety = variety;
    predictor->names = store_create();
    fading_init(&predictor->fading, rules->decay);
    choose_levels(predictor);
    PUSH(predictor->classes, (struct job_class){.top = {.answer = 0}}); /* NO_CLASS */
    return predictor;
}

void predictor_admit(struct predictor *predictor, size_t job)
{
    if (!prediction_learns(&predictor->rules))
        return;
    while (predictor->path_of.len <= job)
        PUSH(predictor->path_of, 0);
    predictor->path_of.at[job] = 0;
}

struct predictor *predictor_create(const struct prediction_rules *rules,
                                   const struct job_list *jobs)
{
    if (!prediction_learns(rules))
        return predictor_create_on_slots(rules, jobs, NULL);
    struct variety *variety = variety_create(jobs->len);

    for (size_t i = 0; i < jobs->len; i++)
        variety_add(variety, &jobs->at[i]);
    struct predictor *predictor = predictor_create_on_slots(rules, jobs, variety);

    predictor->own_variety = variety;
    for (size_t i = 0; i < jobs->len; i++)
        predictor_admit(predictor, i);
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
    free(predictor->path_of.at);
    store_destroy(predictor->names);
    variety_destroy(predictor->own_variety);
    free(predictor);
}

/* The key of the job's narrowest class. */
static struct class_key key_of(struct predictor *predictor, const struct job *job)
{
    struct class_key key = {.limit = job->limit > 0 ? job->limit : 0, .cores = trait_cores(job)};

    if (job->user.len)
        key.user = atom(predictor->names, job->user);
    if (job->name.len && predictor->levels[0] & SAME_NAME) {
        key.name = own_name;
        if (variety_may_repeat(predictor->variety, job->name))
            key.name = atom(predictor->names, job->name);
    }
    return narrowed(key, predictor->levels[0]);
}

static size_t find_class(struct predictor *predictor, struct class_key key)
{
    size_t index = predictor->classes.len;

    if (key.name == own_name)
        return NO_CLASS;
    /* The narrowest key names the path, and its class is on no other. */
    if (key.traits != predictor->levels[0])
        index = map_index(&predictor->keys, BYTES_OF(key), index);
    if (index == predictor->classes.len)
        PUSH(predictor->classes, (struct job_class){.top = {.answer = 0}});
    return index;
}

static size_t find_path(struct predictor *predictor, size_t job)
{
    const struct class_key key = key_of(predictor, &predictor->jobs->at[job]);
    const size_t path = map_index(&predictor->keys, BYTES_OF(key), predictor->paths.len);

    if (path < predictor->paths.len)
        return path;
    for (size_t level = 0; level < predictor->depth; level++)
        PUSH(predictor->paths, find_class(predictor, narrowed(key, predictor->levels[level])));
    return path;
}

static struct job_class *class_of(struct predictor *predictor, size_t job, size_t level)
{
    size_t *path = &predictor->path_of.at[job];

    if (!*path)
        *path = find_path(predictor, job) + 1;
    return &predictor->classes.at[predictor->paths.at[*path - 1 + level]];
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
    return (struct prediction_basis){
        .traits = predictor->levels[level] & known_traits(&predictor->jobs->at[job]),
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
    for (size_t level = 0; level < predictor->depth; level++) {
        struct job_class *class = class_of(predictor, job, level);

        if (class != &predictor->classes.at[NO_CLASS])
            teach(predictor, class, record);
    }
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
