#include "jobs/simulate/agreement.h"

#include <stdlib.h>

#include "jobs/machine/machine.h"

/* Waits are counted in bins. The first two runs of so many are a second wide, and each later run
 * is twice as wide as the one before. */
enum { BINS_PER_DOUBLING = 256 };

static size_t bin_of(double wait)
{
    size_t doublings = 0;
    uint64_t steps = (uint64_t)round(fmin(wait, JOB_NUMBER_LIMIT));

    for (; steps >= 2 * BINS_PER_DOUBLING; steps /= 2)
        doublings++;
    return doublings * BINS_PER_DOUBLING + (size_t)steps;
}

static double middle_of(size_t bin)
{
    if (bin < 2 * BINS_PER_DOUBLING)
        return (double)bin;
    const size_t doublings = bin / BINS_PER_DOUBLING - 1;
    const double width = ldexp(1, (int)doublings);

    return (double)(bin - doublings * BINS_PER_DOUBLING) * width + (width - 1) / 2;
}

static void add_waits(struct compared_jobs *jobs, const double waits[SCHEDULE_COUNT])
{
    jobs->count++;
    for (enum schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
        struct wait_tally *tally = &jobs->waits[schedule];
        const size_t bin = bin_of(waits[schedule]);

        while (tally->bins.len <= bin)
            PUSH(tally->bins, 0);
        tally->bins.at[bin]++;
        tally->sum += waits[schedule];
    }
}

/* NULL for no partition, and for one too many. */
static struct compared_jobs *jobs_in(struct agreement *agreement, struct text partition)
{
    const size_t index = map_find(&agreement->partition_index, partition);

    if (index != MAP_ABSENT)
        return &agreement->partitions.at[index];
    if (!partition.len || agreement->partitions.len == AGREEMENT_PARTITIONS)
        return NULL;
    map_index(&agreement->partition_index, partition, agreement->partitions.len);
    PUSH(agreement->partitions, (struct compared_jobs){0});
    put_text(&LAST(agreement->partitions).partition, partition);
    return &LAST(agreement->partitions);
}

static void add_use(struct agreement *agreement, enum schedule schedule, const struct job *job,
                    double start, double end)
{
    const double seconds = fmin(end, agreement->to) - fmax(start, agreement->from);

    if (!(seconds > 0))
        return;
    agreement->core_seconds[schedule] += seconds * job->cores;
    agreement->gpu_seconds[schedule] += seconds * known_or(gpus_demanded(job), 0);
}

void agreement_add(struct agreement *agreement, const struct trace *trace, const struct job *job,
                   struct recorded recorded)
{
    agreement->cores = trace->cores;
    agreement->gpus = trace->gpus;
    if (!is_known(recorded.start))
        return;
    if (!is_known(job->start)) {
        agreement->rejected++;
        return;
    }
    /* The time that a job was held is copied from the record, and would flatter the replay. */
    const double arrival = fmax(job->submit, job->eligible);
    const double waits[SCHEDULE_COUNT] = {[AS_RECORDED] = fmax(recorded.start - arrival, 0),
                                          [AS_REPLAYED] = fmax(job->start - arrival, 0)};
    struct compared_jobs *partition = jobs_in(agreement, job->partition);

    add_waits(&agreement->all, waits);
    if (partition)
        add_waits(partition, waits);
    /* A suspended job frees its cores. One that the replay cuts off did hold them to its end. */
    if (job->state != JOB_TIMEOUT)
        recorded.end = recorded.start + job->runtime;
    add_use(agreement, AS_RECORDED, job, recorded.start, recorded.end);
    add_use(agreement, AS_REPLAYED, job, job->start, job->end);
}

static double wait_ranked(const struct wait_tally *tally, size_t rank)
{
    size_t bin = 0;

    while (rank >= tally->bins.at[bin])
        rank -= tally->bins.at[bin++];
    return middle_of(bin);
}

/* It interpolates as pick_percentiles does, so that the figures are those of rmetrics. */
double wait_percentile(const struct compared_jobs *jobs, enum schedule schedule, size_t percent)
{
    if (!jobs->count)
        return UNKNOWN;
    const size_t rank = (jobs->count - 1) * percent / 100;
    const size_t beyond = (jobs->count - 1) * percent % 100;
    const double low = wait_ranked(&jobs->waits[schedule], rank);
    const double high = wait_ranked(&jobs->waits[schedule], rank + (beyond > 0));

    return low + (high - low) * (double)beyond / 100;
}

static void compared_jobs_free(struct compared_jobs *jobs)
{
    free(jobs->partition.at);
    for (enum schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++)
        free(jobs->waits[schedule].bins.at);
}

void agreement_free(struct agreement *agreement)
{
    compared_jobs_free(&agreement->all);
    VECTOR_EACH (struct compared_jobs, jobs, agreement->partitions)
        compared_jobs_free(jobs);
    free(agreement->partitions.at);
    map_free(&agreement->partition_index);
}
