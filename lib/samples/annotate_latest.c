#include "samples/annotate.h"

#include "samples/judge/links.h"
#include "samples/series/rates.h"

#include <stdlib.h>

/* One metric of one sample. */
struct reading_of {
    struct series series;
    const char *job;
    double time, clock;
};

struct history {
    const char *name;
    struct reading_of last, before; /* the time of each is UNKNOWN until there is one */
    uint64_t source;                /* numbers the sample that gave last */
    bool ended;
};

struct host_history {
    struct latest_host host;
    VECTOR(struct history) metrics;
    size_t namesake; /* the next host with the same stem; 0 for none */
};

struct latest {
    double since;
    uint64_t samples;
    struct map numbers; /* of hosts, and of the metrics of each */
    struct map stems;   /* the first host with each */
    VECTOR(struct host_history) hosts;
    VECTOR(size_t) places; /* of the series at hand among their host's metrics */
};

struct latest *latest_create(double since)
{
    struct latest *latest = memory_array(1, sizeof *latest);

    latest->since = since;
    return latest;
}

void latest_destroy(struct latest *latest)
{
    if (!latest)
        return;
    VECTOR_EACH (struct host_history, host, latest->hosts) {
        for (size_t j = 0; j < host->metrics.len; j++) {
            memory_release(&host->metrics.at[j].last.series.values);
            memory_release(&host->metrics.at[j].before.series.values);
        }
        memory_release(&host->metrics);
    }
    memory_release(&latest->hosts);
    memory_release(&latest->places);
    map_free(&latest->numbers);
    map_free(&latest->stems);
    free(latest);
}

size_t latest_count(const struct latest *latest)
{
    return latest->hosts.len;
}

struct latest_host latest_host(const struct latest *latest, size_t number)
{
    return latest->hosts.at[number].host;
}

/* What precedes the domain. An IP address has none. */
static struct text stem_of(struct text name)
{
    struct text rest = name, first, next;
    uint64_t number;

    text_split(&rest, '.', &first);
    if (text_to_u64(first, &number) && text_split(&rest, '.', &next) && text_to_u64(next, &number))
        return name;
    return first;
}

void latest_namesakes(const struct latest *latest, struct text name, struct latest_numbers *found)
{
    size_t number = map_find(&latest->stems, stem_of(name));

    if (number == MAP_ABSENT)
        return;
    do
        PUSH(*found, number);
    while ((number = latest->hosts.at[number].namesake));
}

static void add_host(struct latest *latest, struct latest_host host)
{
    const size_t number = latest->hosts.len;
    const size_t first = map_index(&latest->stems, stem_of(text_of(host.name)), number);

    PUSH(latest->hosts, (struct host_history){.host = host});
    if (first == number)
        return;
    LAST(latest->hosts).namesake = latest->hosts.at[first].namesake;
    latest->hosts.at[first].namesake = number;
}

/* NULL if the sample does not count. */
static struct host_history *host_of(struct latest *latest, const struct sample *sample)
{
    const size_t number = map_index(&latest->numbers, BYTES_OF(sample->host), latest->hosts.len);
    const struct latest_host fresh = {sample->host, sample->time, sample->partial};

    if (number == latest->hosts.len)
        add_host(latest, fresh);
    struct host_history *host = &latest->hosts.at[number];

    if (sample->partial && !host->host.partial)
        return NULL;
    if (host->host.partial && !sample->partial) {
        host->host = fresh;
        for (size_t i = 0; i < host->metrics.len; i++)
            host->metrics.at[i].last.time = host->metrics.at[i].before.time = UNKNOWN;
    }
    host->host.time = fmax(host->host.time, sample->time);
    return host;
}

static size_t place_of(struct latest *latest, struct host_history *host, const char *name,
                       size_t likely)
{
    const char *const key[] = {host->host.name, name};

    if (likely < host->metrics.len && host->metrics.at[likely].name == name)
        return likely;
    const size_t place = map_index(&latest->numbers, BYTES_OF(key), host->metrics.len);

    if (place == host->metrics.len)
        PUSH(host->metrics,
             (struct history){.name = name, .last.time = UNKNOWN, .before.time = UNKNOWN});
    return place;
}

static void record(struct reading_of *to, const struct sample *sample, const struct series *series)
{
    *to = (struct reading_of){to->series, sample->job, sample->time, sample->clock};
    to->series.metric = series->metric;
    to->series.values.len = 0;
    PUSH_ALL(to->series.values, series->values.at, series->values.len);
}

static void advance(struct history *history, const struct sample *sample,
                    const struct series *series)
{
    if (sample->time > history->last.time && history->last.series.metric.kind == SERIES_COUNTER) {
        const struct reading_of spare = history->before;

        history->before = history->last;
        history->last = spare;
    }
    record(&history->last, sample, series);
    history->ended = false;
}

static void end_companions(struct host_history *host, const struct history *history, double time)
{
    if (history->ended || !(history->last.time < time))
        return;
    for (size_t i = 0; i < host->metrics.len; i++)
        if (host->metrics.at[i].source == history->source)
            host->metrics.at[i].ended = true;
}

bool latest_take(void *context, const struct sample *sample, struct error *err)
{
    struct latest *latest = context;
    struct host_history *host = sample->time >= latest->since ? host_of(latest, sample) : NULL;
    bool late = false;

    (void)err;
    if (!host)
        return true;
    latest->samples++;
    latest->places.len = 0;
    for (size_t i = 0; i < sample->series.len; i++) {
        PUSH(latest->places, place_of(latest, host, sample->series.at[i].metric.name, i));
        late = late || host->metrics.at[LAST(latest->places)].last.time > sample->time;
    }
    for (size_t i = 0; i < sample->series.len; i++) {
        struct history *history = &host->metrics.at[latest->places.at[i]];

        if (!late) {
            end_companions(host, history, sample->time);
            advance(history, sample, &sample->series.at[i]);
            history->source = latest->samples;
        } else if (sample->time < history->last.time && !(sample->time < history->before.time)) {
            record(&history->before, sample, &sample->series.at[i]);
        }
    }
    return true;
}

static void add_as_rate(struct sample *state, const struct series *series)
{
    SCOPED struct buffer key = {0};
    struct series renamed = *series;

    put_format(&key, "%s_rate", series->metric.name);
    renamed.metric.name = buffer_string(&key);
    sample_copy_series(state, &renamed);
}

/* The counters of a cgroup, and of the sampler, are others for each job. */
static bool follows_on(const struct history *history)
{
    const struct text name = atom_text(history->name);
    const struct reading_of *before = &history->before, *last = &history->last;

    return is_known(before->time) && before->series.metric.kind == SERIES_COUNTER &&
           before->series.metric.unit == last->series.metric.unit &&
           (before->job == last->job ||
            !(is_cgroup_metric(name.at) || text_starts(name, "sampler_")));
}

/* Each metric has its own times, so to the rater it is a stream of its own. */
static const struct series *step(struct rater *rater, const struct sample *state,
                                 const struct reading_of *reading)
{
    struct series series = reading->series;
    struct sample sample = sample_blank(state->store);

    sample.host = series.metric.name;
    sample.time = reading->time;
    sample.clock = reading->clock;
    sample.series.at = &series;
    sample.series.len = 1;
    return rater_step(rater, &sample)->series.at;
}

/* The series of one source list their resources in one order. */
static long double value_for(const struct series *series, const char *resource, size_t likely)
{
    for (size_t i = 0; i < series->values.len; i++) {
        const struct measurement *m = &series->values.at[(likely + i) % series->values.len];

        if (m->resource == resource)
            return m->value;
    }
    return UNKNOWN;
}

static const struct {
    const char *key;
    bool needed, busy;
} cpu_times[] = {
    {"cpu_idle_rate", true, false},  {"cpu_user_rate", true, true},
    {"cpu_system_rate", true, true}, {"cpu_iowait_rate", false, false},
    {"cpu_steal_rate", false, true},
};

static long double busy_share(const struct series *const *times, const char *resource, size_t place)
{
    long double busy = 0, all = 0;

    for (size_t i = 0; i < COUNT_OF(cpu_times); i++) {
        const long double rate = times[i] ? value_for(times[i], resource, place) : 0;

        /* The kernel's iowait may run backwards, and then has no rate. */
        if (isnan(rate) && cpu_times[i].needed)
            return UNKNOWN;
        if (!isnan(rate) && rate > 0) {
            all += rate;
            busy += cpu_times[i].busy ? rate : 0;
        }
    }
    return all > 0 ? busy / all : UNKNOWN;
}

static void add_cpu_busy(struct sample *state)
{
    static const struct sample_metric metric = {.name = "cpu_busy", .unit = "", .averaged = true};
    const struct series *times[COUNT_OF(cpu_times)];

    if (sample_find(state, metric.name))
        return;
    const size_t index = sample_add_series(state, &metric);

    for (size_t i = 0; i < COUNT_OF(cpu_times); i++) {
        if (!(times[i] = sample_find(state, cpu_times[i].key)) && cpu_times[i].needed) {
            state->series.len = index;
            return;
        }
    }
    for (size_t i = 0; i < times[0]->values.len; i++) {
        const char *resource = times[0]->values.at[i].resource;

        sample_put(state, index, resource, busy_share(times, resource, i));
    }
}

/* A count of 0 clears a port only if it is up and all of its counters work. */
static void settle_link_errors(struct sample *state)
{
    const struct series *stated = sample_find(state, LINK_ERRORS);
    SCOPED struct links links = {0};

    if (!stated)
        return;
    const size_t index = (size_t)(stated - state->series.at);

    links_read(state, &links);
    state->series.at[index].values.len = 0;
    VECTOR_EACH (const struct sampled_link, link, links) {
        long double errors = link->errors;

        if (errors < 1 && (link->unreadable || link->dead))
            errors = UNKNOWN;
        if (!link_is_spare(link))
            sample_put(state, index, link->resource, errors);
    }
}

void latest_state(const struct latest *latest, size_t number, struct sample *state)
{
    const struct host_history *host = &latest->hosts.at[number];
    struct rater *rater = rater_create();

    sample_clear(state);
    state->host = host->host.name;
    state->time = host->host.time;
    state->partial = host->host.partial;
    VECTOR_EACH (const struct history, history, host->metrics) {
        const struct series *series = &history->last.series;

        if (history->ended || !is_known(history->last.time))
            continue;
        if (series->metric.kind == SERIES_RATE)
            add_as_rate(state, series);
        else
            sample_copy_series(state, series);
        if (series->metric.kind != SERIES_COUNTER)
            continue;
        if (follows_on(history))
            step(rater, state, &history->before);
        add_as_rate(state, step(rater, state, &history->last));
    }
    rater_destroy(rater);
    add_cpu_busy(state);
    settle_link_errors(state);
}
