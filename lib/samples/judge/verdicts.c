/* Turns the tallies into verdicts, and says what could not be judged. */
#include "samples/judge/parts.h"

const char *const verdict_names[VERDICT_KINDS] = {"alert", "caution",  "artefact", "note",
                                                  "fine",  "unjudged", "shared",   "no_data"};

/* Files often give a sum over GPUs the limits of one. That shows when one GPU alone, by its size or
 * else by its use, is nearer to the node's peak than to its equal part of it. */
static bool shows_limits_of_one_gpu(const struct ruleset *ruleset, const struct threshold *rule,
                                    const struct tally *tally)
{
    const double gpus = fmax(ruleset->parts[RULE_GPU], tally->last.gpus), peak = rule->limits.peak;

    if (gpus < 2 || peak <= 0)
        return false;
    if (tally->gpu_capacity > 0)
        return tally->gpu_capacity > peak / sqrt(gpus);
    return tally->gpu_highest > peak / sqrt(gpus) && tally->gpu_highest < peak * 1.25;
}

static void find_limits_of_one_gpu(const struct judge *judge)
{
    VECTOR_EACH (const struct subject, s, judge->subjects)
        for (size_t r = 0; r < rule_count(s); r++)
            if (shows_limits_of_one_gpu(s->ruleset, &s->ruleset->rules[r], &s->tallies[r]))
                s->ruleset->rules[r].per_device = true;
}

/* Converting and averaging must not move a value off a boundary. */
static int versus(double value, double limit)
{
    return fabs(value - limit) <= limit * 1e-12 ? 0 : ORDER(value, limit);
}

static enum verdict_kind band_where_lower_is_better(double value, const struct limits *l)
{
    if (versus(value, l->caution) < 0)
        return VERDICT_FINE;
    if (versus(value, l->alert) < 0)
        return VERDICT_CAUTION;
    return versus(value, l->peak) <= 0 ? VERDICT_ALERT : VERDICT_ARTEFACT;
}

static enum verdict_kind band_of(double value, const struct limits *l)
{
    if (value < 0)
        return VERDICT_ARTEFACT;
    if (l->lower_is_better)
        return band_where_lower_is_better(value, l);
    if (versus(value, l->alert) <= 0)
        return VERDICT_ALERT;
    if (versus(value, l->caution) <= 0)
        return VERDICT_CAUTION;
    if (versus(value, l->normal) <= 0)
        return VERDICT_FINE;
    return versus(value, l->peak) <= 0 ? VERDICT_NOTE : VERDICT_ARTEFACT;
}

static double statistic_of(const struct threshold *rule, const struct tally *tally)
{
    if (rule->statistic == RULE_MIN)
        return tally->least;
    if (rule->statistic == RULE_MAX)
        return tally->most;
    return fmin(fmax(tally->sum / tally->weight, tally->least), tally->most);
}

static double scale_of(const struct threshold *rule, const struct tally *tally)
{
    return rule->per_device && tally->last.gpus > 0 ? tally->last.gpus : tally->last.scale;
}

static const char *why_unjudged(struct store *store, const struct threshold *rule,
                                const struct tally *tally)
{
    SCOPED struct buffer reason = {0};

    if (tally->last.kind == READING_MISFIT) {
        put_format(&reason, "its unit is \"%s\", and that of the samples \"%s\"", rule->unit_name,
                   tally->last.unit);
        return atom(store, buffer_text(&reason));
    }
    if (rule->fault)
        return rule->fault;
    return is_known(scale_of(rule, tally)) ? NULL : "the share of the node is not known";
}

static const char stuck_counters[] = "error counters are unreadable, or stuck at their maximum";
static const char one_sample[] = "new errors take two samples, with no reset between them";

/* A dead port fails whatever was counted. Short of an alert, it takes every counter to clear a
 * host.
 */
static void weigh_links(struct store *store, const struct link_news *links,
                        struct metric_verdict *v)
{
    SCOPED struct buffer reason = {0};

    if (links->dead_port) {
        put_dead_port(&reason, links->dead_port);
        v->reason = atom(store, buffer_text(&reason));
        v->kind = VERDICT_ALERT;
        v->fails = true;
    } else if (!v->fails && (links->unreadable || !is_known(v->value))) {
        v->reason = links->unreadable ? stuck_counters : one_sample;
        v->kind = VERDICT_UNJUDGED;
        v->value = v->scale = UNKNOWN;
        v->limits = limits_scaled(v->limits, UNKNOWN);
    }
}

static struct metric_verdict verdict_of(struct store *store, const struct subject *s, size_t index)
{
    const struct threshold *rule = &s->ruleset->rules[index];
    const struct tally *tally = &s->tallies[index];
    struct metric_verdict v = {s->job, s->host,          s->job_index,    s->ruleset->subcluster,
                               rule,   .value = UNKNOWN, .scale = UNKNOWN};

    if (tally->last.kind <= READING_SHARED) {
        v.kind = tally->last.kind == READING_SHARED ? VERDICT_SHARED : VERDICT_NO_DATA;
    } else if ((v.reason = why_unjudged(store, rule, tally))) {
        v.kind = VERDICT_UNJUDGED;
    } else {
        v.value = statistic_of(rule, tally);
        v.scale = scale_of(rule, tally);
    }
    v.limits = limits_scaled(rule->limits, v.scale);
    if (is_known(v.value)) {
        v.kind = band_of(v.value, &v.limits);
        v.fails = v.kind == VERDICT_ALERT ||
                  (v.kind == VERDICT_ARTEFACT && v.limits.lower_is_better && v.value > 0);
    }
    if (is_on_links(rule) && tally->last.kind == READING_VALUE && !v.reason)
        weigh_links(store, &tally->links, &v);
    return v;
}

static void warn_once(struct judge *judge, const struct threshold *rule, const char *outcome,
                      const char *reason, struct error *err)
{
    const char *const key[] = {rule->name, reason};

    if (map_add(&judge->warned, BYTES_OF(key)))
        error_warn(err, "metric %s: %s: %s", rule->name, outcome, reason);
}

static void warn_of(struct judge *judge, const struct metric_verdict *v, struct error *err)
{
    if (v->kind == VERDICT_UNJUDGED && v->reason != stuck_counters && v->reason != one_sample)
        warn_once(judge, v->rule, "not judged", v->reason, err);
    if (v->kind >= VERDICT_UNJUDGED)
        return;
    if (v->rule->turned)
        warn_once(judge, v->rule, "lower is taken as better",
                  "its limits rise; give it lowerIsBetter", err);
    if (v->rule->per_device)
        warn_once(judge, v->rule, "its limits are taken as those of one GPU",
                  "they are too low for a node's", err);
}

static int by_job_and_host(const void *left, const void *right)
{
    const struct subject *a = left, *b = right;

    if (a->job_index != b->job_index)
        return ORDER(a->job_index, b->job_index);
    return natural_compare(a->host, b->host);
}

void put_sampled_hosts(struct store *store, struct buffer *out, const char *const *hosts,
                       size_t count)
{
    SCOPED struct hostlist list = {0};
    SCOPED struct buffer others = {0};
    struct error ignored = {0};
    struct span span;

    for (size_t i = 0; i < count; i++) {
        if (host_parse(store, text_of(hosts[i]), &span, &ignored)) {
            hostlist_add(&list, span);
        } else {
            put_char(&others, ',');
            put_visible(&others, text_of(hosts[i]));
        }
    }
    put_sorted_hosts(out, &list, DIALECT_SLURM);
    put_text(out, text_from(buffer_text(&others), others.len && !list.len));
}

/* NULL if there are none. */
static const char *strays_of(const struct judge *judge)
{
    SCOPED VECTOR(const char *) hosts = {0};
    SCOPED struct buffer folded = {0};

    for (size_t i = 0; i < judge->subjects.len; i++)
        if (!judge->subjects.at[i].ruleset)
            PUSH(hosts, judge->subjects.at[i].host);
    if (!hosts.len)
        return NULL;
    put_sampled_hosts(judge->store, &folded, hosts.at, hosts.len);
    return atom(judge->store, buffer_text(&folded));
}

/* These doubts are about single hosts, which the administrator has to look at. */
static void warn_of_links(const struct judge *judge, const struct verdicts *verdicts,
                          const char *reason, struct error *err)
{
    SCOPED VECTOR(const char *) hosts = {0};
    SCOPED struct buffer folded = {0};

    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->at[i].reason == reason)
            PUSH(hosts, verdicts->at[i].host);
    if (!hosts.len)
        return;
    put_sampled_hosts(judge->store, &folded, hosts.at, hosts.len);
    error_warn(err, "metric " LINK_ERRORS ": not judged: %s: %s", reason, buffer_string(&folded));
}

struct verdicts judge_finish(struct judge *judge, struct error *err)
{
    SCOPED VECTOR(struct metric_verdict) list = {0};
    struct verdicts verdicts = {0};

    SORT(judge->subjects, by_job_and_host);
    find_limits_of_one_gpu(judge);
    VECTOR_EACH (const struct subject, s, judge->subjects)
        for (size_t r = 0; r < rule_count(s); r++)
            if (s->tallies[r].chosen)
                PUSH(list, verdict_of(judge->store, s, r));
    for (size_t i = 0; i < list.len; i++) {
        verdicts.compared += list.at[i].kind < VERDICT_UNJUDGED;
        verdicts.failed += list.at[i].fails;
        warn_of(judge, &list.at[i], err);
    }
    verdicts.count = list.len;
    verdicts.at = list.len ? store_copy(judge->store, list.at, list.len, sizeof *list.at) : NULL;
    warn_of_links(judge, &verdicts, stuck_counters, err);
    warn_of_links(judge, &verdicts, one_sample, err);
    verdicts.strays = strays_of(judge);
    if (verdicts.strays && verdicts.compared)
        error_warn(err, "not judged, being in no subcluster: %s", verdicts.strays);
    return verdicts;
}

bool verdicts_tell(const struct verdicts *verdicts, struct error *err)
{
    enum verdict_kind best = VERDICT_NO_DATA;
    const char *doubt = NULL;

    if (verdicts->compared)
        return true;
    for (size_t i = 0; i < verdicts->count; i++) {
        const char *reason = verdicts->at[i].reason;

        best = LESSER(best, verdicts->at[i].kind);
        if (reason == stuck_counters || reason == one_sample)
            doubt = reason;
    }
    error_set(err, ERROR_UNKNOWN, "nothing could be judged: ");
    if (doubt)
        error_append(err, LINK_ERRORS ": %s", doubt);
    else if (best == VERDICT_UNJUDGED)
        error_append(err, "no metric with data has limits that can be used; mend the metricConfig");
    else if (best == VERDICT_SHARED)
        error_append(err, "the jobs share their nodes, and no configured metric is theirs alone");
    else if (verdicts->strays)
        error_append(err, "no subcluster has %.200s; check the node lists", verdicts->strays);
    else if (verdicts->count)
        error_append(err,
                     "the samples have no value of a configured metric, such as %.80s; a rate "
                     "needs two samples",
                     verdicts->at[0].rule->name);
    else
        error_append(err, "no job or host in the window has samples of a configured metric");
    return false;
}
