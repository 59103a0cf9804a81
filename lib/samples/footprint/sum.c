/* Brings the accumulators of a job's hosts together. */
#include "samples/footprint/parts.h"

#include <stdlib.h>

struct sums {
    struct footprint *job;
    struct job_totals metrics;
    double covered, energy_covered; /* node-seconds */
    struct accumulator cpu, gpu;
    double memory_held;
};

static bool is_derived(const struct accumulator *accumulator)
{
    return !accumulator->unit;
}

static struct accumulator *find_accumulator(const struct job_totals *totals, const char *name,
                                            const char *unit)
{
    for (size_t i = 0; i < totals->accumulators.len; i++)
        if (totals->accumulators.at[i].name == name && totals->accumulators.at[i].unit == unit)
            return &totals->accumulators.at[i];
    return NULL;
}

static double seconds_of(const struct job_totals *totals)
{
    double seconds = 0;

    for (size_t i = 0; i < totals->accumulators.len; i++)
        seconds = GREATER(seconds, totals->accumulators.at[i].seconds);
    return seconds;
}

static bool prefers_labelled(const struct accumulator *labelled, const struct accumulator *host)
{
    if (!labelled->count || !host->count)
        return labelled->count > 0;
    return labelled->seconds >= host->seconds / 2 || (host->shared && !labelled->shared);
}

/* Leaves one accumulator for each metric, and the basis, in TOTALS_HOST. */
static void choose_totals(struct host_allocation *allocation)
{
    const struct job_totals *labelled = &allocation->totals[TOTALS_LABELLED];
    struct job_totals *host = &allocation->totals[TOTALS_HOST];

    if (allocation->basis[TOTALS_LABELLED] && seconds_of(labelled) >= seconds_of(host) / 2)
        allocation->basis[TOTALS_HOST] = allocation->basis[TOTALS_LABELLED];
    for (size_t i = 0; i < labelled->accumulators.len; i++) {
        const struct accumulator *accumulator = &labelled->accumulators.at[i];
        struct accumulator *rival = find_accumulator(host, accumulator->name, accumulator->unit);

        if (!rival)
            PUSH(host->accumulators, *accumulator);
        else if (prefers_labelled(accumulator, rival))
            *rival = *accumulator;
    }
}

/* Takes back what was added in the belief that the job had the host alone. */
static void disown(struct host_allocation *allocation)
{
    struct job_totals *totals = &allocation->totals[TOTALS_LABELLED];

    if (allocation->basis[TOTALS_LABELLED] != BASIS_ALONE)
        return;
    allocation->basis[TOTALS_LABELLED] = BASIS_SHARED;
    allocation->memory = UNKNOWN;
    for (size_t i = 0; i < totals->accumulators.len; i++) {
        struct accumulator *accumulator = &totals->accumulators.at[i];

        if (is_derived(accumulator))
            *accumulator = (struct accumulator){accumulator->name};
        else
            accumulator->shared = !is_cgroup_metric(accumulator->name);
    }
}

static int by_host(const void *a, const void *b)
{
    const struct host_allocation *x = *(struct host_allocation *const *)a,
                                 *y = *(struct host_allocation *const *)b;

    if (x->host != y->host)
        return ORDER(x->host, y->host);
    return ORDER(x->start, y->start);
}

static int by_job(const void *a, const void *b)
{
    const struct host_allocation *x = *(struct host_allocation *const *)a,
                                 *y = *(struct host_allocation *const *)b;

    if (x->job != y->job)
        return ORDER(x->job, y->job);
    return ORDER(x->host, y->host);
}

/* Without a list, it is known only at the end which jobs met. */
static void disown_the_crowded(struct joiner *joiner)
{
    struct host_allocation *longest = NULL;

    SORT(joiner->allocations, by_host);
    for (size_t i = 0; i < joiner->allocations.len; i++) {
        struct host_allocation *allocation = joiner->allocations.at[i];

        if (longest && longest->host == allocation->host && allocation->start < longest->end) {
            disown(longest);
            disown(allocation);
        }
        if (!longest || longest->host != allocation->host || allocation->end > longest->end)
            longest = allocation;
    }
}

static void add_accumulator(struct accumulator *to, const struct accumulator *from)
{
    to->minimum = to->count ? LESSER(to->minimum, from->minimum) : from->minimum;
    to->maximum = to->count ? GREATER(to->maximum, from->maximum) : from->maximum;
    to->sum += from->sum;
    to->base += from->base;
    to->plain_sum += from->plain_sum;
    to->count += from->count;
    to->shared = to->shared || from->shared;
}

/* Lone readings have no time to be weighted by. */
static double mean_of(const struct accumulator *accumulator)
{
    if (accumulator->base > 0)
        return accumulator->sum / accumulator->base;
    return ratio_of(accumulator->plain_sum, (double)accumulator->count);
}

static void add_known(double *sum, double value)
{
    *sum = known_or(*sum + value, known_or(*sum, value));
}

static void add_metrics(struct sums *sums, const struct job_totals *totals)
{
    for (size_t i = 0; i < totals->accumulators.len; i++) {
        const struct accumulator *accumulator = &totals->accumulators.at[i];

        if (is_derived(accumulator) || !accumulator->count)
            continue;
        struct accumulator *sum =
            find_accumulator(&sums->metrics, accumulator->name, accumulator->unit);

        if (sum)
            add_accumulator(sum, accumulator);
        else
            PUSH(sums->metrics.accumulators, *accumulator);
    }
}

static const struct accumulator *filled(const struct job_totals *totals, const char *name,
                                        const char *unit)
{
    const struct accumulator *accumulator = find_accumulator(totals, name, unit);

    return accumulator && accumulator->count ? accumulator : NULL;
}

static void add_efficiency(struct sums *sums, const struct job_totals *totals)
{
    const struct accumulator *cgroup = filled(totals, &derived_names[DERIVED_CGROUP_CPU], NULL);
    const struct accumulator *cpu = filled(totals, &derived_names[DERIVED_CPU], NULL);
    const struct accumulator *gpu = filled(totals, &derived_names[DERIVED_GPU], NULL);

    /* A cgroup that did more than the job's threads can do may hold more than the job. */
    if (cgroup && (!cpu || (prefers_labelled(cgroup, cpu) && mean_of(cgroup) <= 1)))
        cpu = cgroup;
    if (cpu)
        add_accumulator(&sums->cpu, cpu);
    if (gpu)
        add_accumulator(&sums->gpu, gpu);
}

static double most_bytes(struct store *store, const struct job_totals *totals, const char *name)
{
    const struct accumulator *accumulator =
        filled(totals, atom_of(store, name), atom_of(store, "B"));

    return accumulator ? accumulator->maximum : UNKNOWN;
}

static void add_memory(struct store *store, struct sums *sums,
                       const struct host_allocation *allocation)
{
    const struct job_totals *totals = &allocation->totals[TOTALS_HOST];
    const struct accumulator *host = filled(totals, &derived_names[DERIVED_MEMORY], NULL);
    double peak = fmax(most_bytes(store, totals, "cgroup_memory_peak"),
                       most_bytes(store, totals, "cgroup_memory"));

    if (!is_known(peak) && host)
        peak = host->maximum;
    if (!is_known(peak))
        return;
    add_known(&sums->job->memory_peak, peak);
    sums->memory_held +=
        known_or(allocation->held.memory,
                 known_or(most_bytes(store, totals, "cgroup_memory_limit"), allocation->memory));
}

/* The node's meter includes the other parts. */
static void add_energy(struct sums *sums, const struct job_totals *totals)
{
    const bool metered = filled(totals, &derived_names[ENERGY_NODE], NULL);
    double joules = 0, seconds = INFINITY;
    bool estimated = false;

    for (enum energy_part part = 0; part < ENERGY_PARTS; part++) {
        const struct accumulator *accumulator =
            find_accumulator(totals, &derived_names[part], NULL);

        if (accumulator && accumulator->count)
            add_known(&sums->job->energy_parts[part], accumulator->sum);
        if (accumulator && metered == (part == ENERGY_NODE)) {
            joules += accumulator->sum;
            seconds = LESSER(seconds, accumulator->seconds);
            estimated = estimated || accumulator->shared;
        }
    }
    if (seconds <= 0 || isinf(seconds))
        return;
    add_known(&sums->job->energy, joules);
    sums->energy_covered += seconds;
    sums->job->energy_estimated = sums->job->energy_estimated || estimated;
}

static void add_allocation(struct store *store, struct sums *sums,
                           struct host_allocation *allocation)
{
    const struct job_totals *totals = &allocation->totals[TOTALS_HOST];

    choose_totals(allocation);
    add_metrics(sums, totals);
    add_efficiency(sums, totals);
    add_memory(store, sums, allocation);
    add_energy(sums, totals);
    sums->covered += seconds_of(totals);
    sums->job->samples += allocation->samples;
    sums->job->basis = GREATER(sums->job->basis, allocation->basis[TOTALS_HOST]);
}

static void add_traffic(struct footprint *job, const struct footprint_metric *metric)
{
    static const char *const names[TRAFFIC_KINDS][2] = {
        {"net_received", "net_sent"},
        {"ib_received", "ib_sent"},
        {"nfs_read lustre_read", "nfs_written lustre_written"},
        {"disk_read", "disk_written"}};

    for (size_t kind = 0; kind < TRAFFIC_KINDS && string_is(metric->unit, "B/s"); kind++) {
        struct traffic *traffic = &job->traffic[kind];
        const bool in = text_among(text_of(metric->name), names[kind][0]);

        if (in || text_among(text_of(metric->name), names[kind][1])) {
            add_known(in ? &traffic->in : &traffic->out, metric->total);
            traffic->shared = traffic->shared || metric->shared;
        }
    }
}

static int by_name(const void *a, const void *b)
{
    const struct accumulator *x = a, *y = b;

    if (x->name != y->name)
        return strcmp(x->name, y->name);
    return strcmp(x->unit, y->unit);
}

static void list_metrics(struct store *store, struct sums *sums)
{
    const size_t count = sums->metrics.accumulators.len;
    struct footprint_metric *metrics = store_array(store, count, sizeof *metrics);

    SORT(sums->metrics.accumulators, by_name);
    for (size_t i = 0; i < count; i++) {
        const struct accumulator *sum = &sums->metrics.accumulators.at[i];
        const double total = sum->is_rate ? sum->sum : UNKNOWN;

        metrics[i] = (struct footprint_metric){sum->name,    sum->unit, sum->minimum, mean_of(sum),
                                               sum->maximum, total,     sum->shared};
        add_traffic(sums->job, &metrics[i]);
    }
    sums->job->metrics = metrics;
    sums->job->metric_count = count;
}

static struct footprint blank_footprint(void)
{
    struct footprint job = {.cpu_efficiency = UNKNOWN,
                            .gpu_utilisation = UNKNOWN,
                            .memory_peak = UNKNOWN,
                            .memory_share = UNKNOWN,
                            .energy = UNKNOWN};

    for (size_t i = 0; i < ENERGY_PARTS; i++)
        job.energy_parts[i] = UNKNOWN;
    for (size_t i = 0; i < TRAFFIC_KINDS; i++)
        job.traffic[i] = (struct traffic){UNKNOWN, UNKNOWN};
    return job;
}

static void describe_listed(const struct joiner *joiner, size_t number, struct footprint *to)
{
    const struct job *job = &joiner->options.jobs->at[number];
    const double named = (double)job_index_hosts(joiner->index, number);
    const double end =
        known_or(job->end, job_index_is_over(joiner->index, number) ? UNKNOWN : joiner->last_time);

    to->id = atom(joiner->store, job->id);
    to->user = atom(joiner->store, job->user);
    to->hosts = atom(joiner->store, job->hosts);
    to->start = job->start;
    to->end = job->end;
    to->seconds = end >= job->start ? end - job->start : UNKNOWN;
    to->nodes = named > 0 ? named : job->nodes;
}

static void describe_named(const struct joiner *joiner, struct host_allocation *const *allocations,
                           size_t count, struct footprint *to)
{
    SCOPED struct hostlist hosts = {0};
    SCOPED struct buffer names = {0};
    struct error ignored = {0};
    struct span host;

    to->start = to->end = UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        to->start = fmin(to->start, allocations[i]->start);
        to->end = fmax(to->end, allocations[i]->end);
        if (host_parse(joiner->store, atom_text(joiner->hosts.at[allocations[i]->host].name), &host,
                       &ignored))
            hostlist_add(&hosts, host);
    }
    put_sorted_hosts(&names, &hosts, DIALECT_FLUX);
    to->hosts = atom(joiner->store, buffer_text(&names));
    to->user = atom_of(joiner->store, "");
    to->seconds = to->end - to->start;
    to->nodes = (double)count;
}

static double coverage_of(const struct footprint *job, double covered)
{
    const double whole = job->nodes * job->seconds;

    return whole > 0 ? LESSER(covered / whole, 1) : UNKNOWN;
}

static void sum_job(struct store *store, struct host_allocation *const *allocations, size_t count,
                    struct footprint *job)
{
    struct sums sums = {job};

    for (size_t i = 0; i < count; i++)
        add_allocation(store, &sums, allocations[i]);
    list_metrics(store, &sums);
    job->coverage = coverage_of(job, sums.covered);
    job->energy_coverage = coverage_of(job, sums.energy_covered);
    job->cpu_efficiency = mean_of(&sums.cpu);
    job->gpu_utilisation = mean_of(&sums.gpu);
    job->memory_share = sums.memory_held >= 1 ? job->memory_peak / sums.memory_held : UNKNOWN;
    memory_release(&sums.metrics.accumulators);
}

struct footprints joiner_finish(struct joiner *joiner)
{
    const size_t count = joiner->index ? joiner->options.jobs->len : joiner->named.len;
    struct footprint *jobs = store_array(joiner->store, count, sizeof *jobs);
    struct footprints result = {jobs, count, .unjoined = joiner->unjoined};

    if (!joiner->index)
        disown_the_crowded(joiner);
    SORT(joiner->allocations, by_job);
    for (size_t i = 0, next = 0; i < count; i++) {
        const size_t first = next;

        while (next < joiner->allocations.len && joiner->allocations.at[next]->job == i)
            next++;
        struct host_allocation *const *allocations =
            next > first ? &joiner->allocations.at[first] : NULL;

        jobs[i] = blank_footprint();
        if (joiner->index) {
            describe_listed(joiner, i, &jobs[i]);
        } else {
            jobs[i].id = joiner->named.at[i];
            describe_named(joiner, allocations, next - first, &jobs[i]);
        }
        sum_job(joiner->store, allocations, next - first, &jobs[i]);
        result.unsampled += !jobs[i].samples;
    }
    return result;
}
