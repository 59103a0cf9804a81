#include "base/hint.h"
#include "jobs/score/parts.h"
#include "jobs/set_job.h"
#include "jobs/simulate/event_heap.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const score_resource_names[SCORE_RESOURCE_COUNT] = {"cores", "nodes", "gpus"};
const char *const score_key_names[SCORE_KEY_COUNT] = {"",          "user", "group",   "account",
                                                      "partition", "qos",  "cluster", "gpu_type",
                                                      "state",     "size", "day",     "namespace"};
const char *const exclusion_names[EXCLUSION_COUNT] = {"never_started", "unfinished", "no_runtime",
                                                      "outside_window", "trimmed"};
const char *const gap_names[GAP_COUNT] = {"wait", "start", "size", "limit", "cpu_time"};

static const struct metric_kind metric_kinds[METRIC_COUNT] = {
    [METRIC_JOBS] = {"jobs", "jobs scored", UNIT_COUNT},
    [METRIC_CPU_SECONDS] = {"cpu_seconds", "allocated CPU time", UNIT_CORE_SECONDS},
    [METRIC_AREA] = {"area", "area", UNIT_RESOURCE_SECONDS},
    [METRIC_MAKESPAN] = {"makespan", "makespan", UNIT_SECONDS},
    [METRIC_THROUGHPUT] = {"throughput", "throughput", UNIT_PER_HOUR},
    [METRIC_UTILISATION] = {"utilisation", "utilisation", UNIT_SHARE},
    [METRIC_LOSS_OF_CAPACITY] = {"loss_of_capacity", "loss of capacity", UNIT_SHARE},
    [METRIC_PEAK_BUSY] = {"peak_busy", "most busy at once", UNIT_COUNT},
    [METRIC_WAIT_MEAN] = {"wait_mean", "mean wait", UNIT_SECONDS},
    [METRIC_WAIT_P50] = {"wait_p50", "median wait", UNIT_SECONDS},
    [METRIC_WAIT_P90] = {"wait_p90", "wait, 90th percentile", UNIT_SECONDS},
    [METRIC_WAIT_P95] = {"wait_p95", "wait, 95th percentile", UNIT_SECONDS},
    [METRIC_WAIT_P99] = {"wait_p99", "wait, 99th percentile", UNIT_SECONDS},
    [METRIC_WAIT_MAX] = {"wait_max", "longest wait", UNIT_SECONDS},
    [METRIC_AF] = {"af", "mean turnaround (AF)", UNIT_SECONDS},
    [METRIC_TURNAROUND_P50] = {"turnaround_p50", "median turnaround", UNIT_SECONDS},
    [METRIC_TURNAROUND_P90] = {"turnaround_p90", "turnaround, 90th percentile", UNIT_SECONDS},
    [METRIC_TURNAROUND_P95] = {"turnaround_p95", "turnaround, 95th percentile", UNIT_SECONDS},
    [METRIC_TURNAROUND_P99] = {"turnaround_p99", "turnaround, 99th percentile", UNIT_SECONDS},
    [METRIC_TURNAROUND_MAX] = {"turnaround_max", "longest turnaround", UNIT_SECONDS},
    [METRIC_RUNTIME_MEAN] = {"runtime_mean", "mean run time", UNIT_SECONDS},
    [METRIC_EFFICIENCY] = {"efficiency", "CPU efficiency", UNIT_SHARE},
    [METRIC_LIMIT_ACCURACY] = {"limit_accuracy", "time-limit accuracy", UNIT_SHARE},
    [METRIC_SLOWDOWN_MEAN] = {"slowdown_mean", "mean slowdown", UNIT_FACTOR},
    [METRIC_BSLD] = {"bsld", "bounded slowdown (BSLD)", UNIT_FACTOR},
    [METRIC_AWF] = {"awf", "area-weighted response (AWF)", UNIT_SECONDS},
    [METRIC_P2SF] = {"p2sf", "priority-weighted response (P2SF)", UNIT_SECONDS},
    [METRIC_WASTED] = {"wasted", "wasted core-hours", UNIT_COUNT},
};

static const char *with_alpha(struct store *store, const char *before, double alpha,
                              const char *after)
{
    SCOPED struct buffer text = {0};

    put_string(&text, before);
    put_real(&text, alpha);
    put_string(&text, after);
    return atom(store, buffer_text(&text));
}

/* Keeps the alphas that give a figure not yet listed. */
static void list_metrics(struct score *score, struct store *store)
{
    const struct scoring asked = score->scoring;
    double *alphas = store_array(store, asked.alpha_count + 1, sizeof *alphas);
    size_t count = 0;

    score->metrics = store_array(store, METRIC_COUNT + asked.alpha_count, sizeof *score->metrics);
    memcpy(score->metrics, metric_kinds, sizeof metric_kinds);
    for (size_t i = 0; i < asked.alpha_count; i++) {
        double alpha = asked.alphas[i];
        bool listed = alpha == 2;

        for (size_t j = 0; j < count; j++)
            listed = listed || alphas[j] == alpha;
        if (listed)
            continue;
        score->metrics[METRIC_COUNT + count] = (struct metric_kind){
            with_alpha(store, "p", alpha, "sf"),
            with_alpha(store, "priority-weighted response (P", alpha, "SF)"), UNIT_SECONDS};
        alphas[count++] = alpha;
    }
    score->scoring.alphas = alphas;
    score->scoring.alpha_count = count;
    score->metric_count = METRIC_COUNT + count;
}

void score_begin(struct score *score, struct store *store, const struct scoring *scoring)
{
    *score = (struct score){.scoring = *scoring, .scorer = memory_array(1, sizeof *score->scorer)};
    score->scorer->store = store;
    score->scorer->coverage = (struct score_coverage){INFINITY, -INFINITY, -INFINITY, false};
    list_metrics(score, store);
    groups_begin(score);
}

static double amount_of(enum score_resource resource, double cores, double nodes, double gpus)
{
    if (resource == SCORE_CORES)
        return cores;
    return resource == SCORE_NODES ? nodes : gpus;
}

/* EXCLUSION_COUNT for a job that can be scored. */
static enum exclusion exclusion_of(const struct job *job)
{
    if (job_finished(job))
        return job->runtime >= 0 ? EXCLUSION_COUNT : EXCLUDED_NO_RUNTIME;
    if (job->state == JOB_RUNNING || job->state == JOB_SUSPENDED)
        return EXCLUDED_UNFINISHED;
    if (job->state == JOB_COMPLETED || job->state == JOB_TIMEOUT)
        return EXCLUDED_NO_RUNTIME;
    if (job->state == JOB_PENDING || !is_known(job->start))
        return EXCLUDED_NEVER_STARTED;
    if (job->state != JOB_STATE_UNKNOWN || is_known(job->end))
        return EXCLUDED_NO_RUNTIME;
    /* An unfinished job is busy until the window ends, which one on a crashed node is not. */
    if (job->set.len && text_contains(job->set, END_UNKNOWN))
        return EXCLUDED_NO_RUNTIME;
    return EXCLUDED_UNFINISHED;
}

static bool is_outside(const struct scoring *scoring, const struct job_span *span)
{
    double arrival = span_arrival(span);

    return (is_known(scoring->since) && !(arrival >= scoring->since)) ||
           (is_known(scoring->until) && !(arrival < scoring->until));
}

static const char *name_or_null(struct store *store, struct text name)
{
    return name.len ? atom(store, name) : NULL;
}

static void keep_span(struct score *score, const struct job *job, const struct job_span *span)
{
    struct scorer *scorer = score->scorer;

    PUSH(score->spans, *span);
    PUSH(scorer->usages, (struct job_usage){job->cores, job->cpu_time, job->limit});
    if (score->scoring.keep_names)
        PUSH(score->names, (struct job_names){name_or_null(scorer->store, job->id),
                                              name_or_null(scorer->store, job->user)});
}

bool score_add(void *context, const struct trace *trace, const struct job *job, struct error *err)
{
    struct score *score = context;
    struct scorer *scorer = score->scorer;
    enum exclusion why = exclusion_of(job);
    bool held = why == EXCLUSION_COUNT || (why == EXCLUDED_UNFINISHED && !(job->runtime < 0));
    const bool by_request = score->scoring.requested && is_known(job->requested_cores);
    const double cores = by_request ? job->requested_cores : job->cores;
    struct job_span span = {
        .submit = score->scoring.from_eligible ? job->eligible : job->submit,
        .start = job->start,
        .end = job->end,
        .runtime = job->runtime,
        .size = amount_of(score->scoring.resource, cores, job->nodes, job->gpus),
        .state = (uint8_t)job->state,
    };

    if (score->spans.len == UINT32_MAX)
        return FAIL(err, "%s has too many jobs to score; split it", trace->name);
    window_note_job(score, job);
    scorer->saw_eligible |= is_known(job->eligible);
    scorer->saw_request |= is_known(job->requested_cores);
    if (held && span.start < span.submit) {
        scorer->backwards++;
        span.submit = UNKNOWN;
    }
    if (why == EXCLUDED_UNFINISHED)
        span.end = UNKNOWN;
    if (span.end < span.start)
        span.end = span.start + span.runtime;
    if (is_outside(&score->scoring, &span))
        why = EXCLUDED_OUTSIDE_WINDOW;
    span.scored = why == EXCLUSION_COUNT;
    span.group = score->scoring.by == BY_NOTHING ? WHOLE_GROUP : group_of(score, job, &span);
    if (held)
        keep_span(score, job, &span);
    if (span.scored)
        return true;
    score->excluded[why]++;
    if (why != EXCLUDED_OUTSIDE_WINDOW) {
        scorer->groups.at[WHOLE_GROUP].figures.states[job->state]++;
        scorer->groups.at[span.group].figures.states[job->state] += span.group != WHOLE_GROUP;
    }
    return true;
}

static bool has_sizes(const struct score *score, struct error *err)
{
    static const enum job_need needs[] = {NEED_CORES, NEED_NODES, NEED_GPUS};
    enum score_resource resource = score->scoring.resource;
    bool any = !score->spans.len || resource == SCORE_CORES;

    for (size_t i = 0; !any && i < score->spans.len; i++)
        any = is_known(score->spans.at[i].size);
    if (!trace_has(&score->trace, needs[resource], err))
        return false;
    if (!any)
        return FAIL(err, "%s: no job says how many %s it held%s", score->trace.name,
                    score_resource_names[resource], hint(HINT_NO_RESOURCE));
    return true;
}

static bool has_columns(const struct score *score, struct error *err)
{
    const struct scoring *asked = &score->scoring;
    const struct trace *trace = &score->trace;
    bool placed = is_known(asked->since) || is_known(asked->until) || asked->by == BY_DAY;
    bool sized = asked->resource != SCORE_CORES || asked->by == BY_SIZE ||
                 is_known(asked->machine) || asked->alpha_count;
    const bool needed[NEED_COUNT] = {
        [NEED_RUNTIME] = true,
        [NEED_SUBMIT] = asked->alpha_count && !asked->from_eligible,
        [NEED_START] = asked->alpha_count || asked->trim || (placed && trace->lacks[NEED_SUBMIT]),
        [NEED_STATE] = asked->by == BY_STATE,
        [NEED_USER] = asked->by == BY_USER,
        [NEED_ACCOUNT] = asked->by == BY_ACCOUNT || asked->by == BY_NAMESPACE,
        [NEED_PARTITION] = asked->by == BY_PARTITION,
    };

    for (size_t need = 0; need < NEED_COUNT; need++)
        if (needed[need] && !trace_has(trace, (enum job_need)need, err))
            return false;
    if (asked->from_eligible && score->spans.len && !score->scorer->saw_eligible)
        return FAIL(err,
                    "%s: no job says when it became eligible; add Eligible to sacct's --format%s",
                    trace->name, hint(HINT_NO_WAIT_FROM));
    if (asked->requested && score->spans.len && !score->scorer->saw_request)
        return FAIL(err,
                    "%s: no job says how many processors it asked for; add ReqCPUS to sacct's "
                    "--format%s",
                    trace->name, hint(HINT_NO_REQUESTED));
    return !sized || has_sizes(score, err);
}

/* When the first hundredth of the scored jobs has ended. Sorting them all would take more memory
 * than anything else does, so a heap keeps the earliest, with the latest of those on top. */
static double hundredth_end(const struct score *score)
{
    const struct job_span *spans = score->spans.at;
    SCOPED struct event_heap earliest = {0};
    size_t ended = 0;

    for (size_t i = 0; i < score->spans.len; i++)
        ended += spans[i].scored && is_known(spans[i].end);
    for (size_t i = 0; i < score->spans.len; i++) {
        if (!spans[i].scored || !is_known(spans[i].end))
            continue;
        if (earliest.len > ended / 100 && -spans[i].end > event_heap_next_time(&earliest))
            event_heap_take(&earliest);
        if (earliest.len <= ended / 100)
            event_heap_add(&earliest, -spans[i].end, i, i);
    }
    return ended ? -event_heap_next_time(&earliest) : UNKNOWN;
}

/* The machine fills until the first hundredth of the jobs has ended, and drains after the last
 * arrival. */
static bool trim(struct score *score, struct error *err)
{
    struct job_span *spans = score->spans.at;
    double filled = hundredth_end(score), drains = UNKNOWN;

    for (size_t i = 0; i < score->spans.len; i++)
        if (spans[i].scored)
            drains = fmax(drains, span_arrival(&spans[i]));
    if (!is_known(filled) && is_known(drains))
        return FAIL(err, "%s: no job says when it ended%s", score->trace.name, hint(HINT_NO_TRIM));
    for (size_t i = 0; i < score->spans.len; i++) {
        if (spans[i].scored && !(spans[i].end > filled && spans[i].end < drains)) {
            spans[i].scored = false;
            score->excluded[EXCLUDED_TRIMMED]++;
        }
    }
    score->from = filled;
    score->to = drains;
    return true;
}

static void warn_of_faults(const struct score *score, struct error *err)
{
    const char *wait_from = score->scoring.from_eligible ? "eligible" : "submitted";

    if (score->scorer->backwards)
        error_warn(err,
                   "%s: the wait is unknown for jobs that started before they were %s: %" PRIu64,
                   score->trace.name, wait_from, score->scorer->backwards);
    if (score->whole.of[METRIC_PEAK_BUSY] > score->machine)
        error_warn(err, "%s: up to %.15g %s are busy at once, but the machine has %.15g",
                   score->trace.name, score->whole.of[METRIC_PEAK_BUSY],
                   score_resource_names[score->scoring.resource], score->machine);
}

bool score_end(struct score *score, const struct trace *trace, struct error *err)
{
    const struct scoring *scoring = &score->scoring;

    score->trace = *trace;
    score->machine = scoring->machine;
    if (!is_known(score->machine))
        score->machine = amount_of(scoring->resource, trace->cores, trace->nodes, trace->gpus);
    window_find(score);
    if (!has_columns(score, err))
        return false;
    if (scoring->trim && !trim(score, err))
        return false;
    if (!(score->to >= score->from))
        score->from = score->to = UNKNOWN;
    if (!groups_frame(score, err))
        return false;
    score_sums(score);
    /* The sorter needs the room. */
    free(score->scorer->usages.at);
    score->scorer->usages.at = NULL;
    struct sorter sorter = sorter_create(score->spans.len);

    score_percentiles(score, &sorter);
    score_load(score, &sorter);
    sorter_free(&sorter);
    groups_publish(score);
    warn_of_faults(score, err);
    return true;
}

void score_drop_jobs(struct score *score)
{
    struct scorer *scorer = score->scorer;

    if (!scorer)
        return;
    map_free(&scorer->numbers);
    free(scorer->groups.at);
    free(scorer->usages.at);
    free(scorer->days.at);
    free(scorer);
    free(score->spans.at);
    free(score->names.at);
    score->scorer = NULL;
    memset(&score->spans, 0, sizeof score->spans);
    memset(&score->names, 0, sizeof score->names);
}

void score_free(struct score *score)
{
    score_drop_jobs(score);
    free(score->groups);
}
