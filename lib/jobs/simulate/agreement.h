/* How close a replay is to the schedule that was recorded. The memory that it takes does not grow
 * with the number of jobs. */
#ifndef RSETS_JOBS_SIMULATE_AGREEMENT_H
#define RSETS_JOBS_SIMULATE_AGREEMENT_H

#include "base/map.h"
#include "jobs/simulate/backlog.h"
#include "jobs/trace.h"

enum schedule { AS_RECORDED, AS_REPLAYED, SCHEDULE_COUNT };

/* Partitions beyond so many count only in the whole. */
enum { AGREEMENT_PARTITIONS = 256 };

struct wait_tally {
    double sum;
    VECTOR(size_t) bins;
};

struct compared_jobs {
    struct buffer partition;
    size_t count;
    struct wait_tally waits[SCHEDULE_COUNT];
};

/* Starts with from and to set, and the rest zeroed. */
struct agreement {
    double from, to;    /* the period in which use is measured */
    double cores, gpus; /* of the machine */
    double core_seconds[SCHEDULE_COUNT], gpu_seconds[SCHEDULE_COUNT];
    struct compared_jobs all;
    VECTOR(struct compared_jobs) partitions;
    struct map partition_index;
    size_t rejected; /* jobs that did run, and that the replay could not place */
};

/* Takes a replayed job, and a trace with the machine's size. Only jobs that start in both count. */
void agreement_add(struct agreement *agreement, const struct trace *trace, const struct job *job,
                   struct recorded recorded);

/* To the second up to 512 s, and within 0.2% above that. UNKNOWN without jobs. */
double wait_percentile(const struct compared_jobs *jobs, enum schedule schedule, size_t percent);

void agreement_free(struct agreement *agreement);

#endif
