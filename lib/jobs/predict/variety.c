/* Names are counted up to two in a Bloom filter, since there may be as many as there are jobs. */
#include "jobs/predict/variety.h"

#include <stdlib.h>

enum { COUNTERS_A_BYTE = 4, COUNTERS_A_JOB = 8, COUNTERS_A_NAME = 4, TWICE = 2 };

struct variety {
    struct store *store; /* has the first job's texts */
    struct job first;
    unsigned traits;
    uint8_t *counters;
    size_t counter_count;
};

double trait_cores(const struct job *job)
{
    return job->requested_cores > 0 ? job->requested_cores : fmax(job->cores, 0);
}

struct variety *variety_create(size_t count)
{
    struct variety *variety = memory_array(1, sizeof *variety);

    variety->counter_count = (count + 1) * COUNTERS_A_JOB;
    variety->counters = memory_array(variety->counter_count / COUNTERS_A_BYTE, 1);
    return variety;
}

void variety_destroy(struct variety *variety)
{
    if (!variety)
        return;
    store_destroy(variety->store);
    free(variety->counters);
    free(variety);
}

static size_t counter_of(const struct variety *variety, uint64_t hash, unsigned which)
{
    return (hash + which * (hash >> 32 | 1)) % variety->counter_count;
}

static unsigned count_at(const struct variety *variety, size_t counter)
{
    return variety->counters[counter / COUNTERS_A_BYTE] >> counter % COUNTERS_A_BYTE * 2 & 3;
}

static unsigned times_seen(const struct variety *variety, uint64_t hash)
{
    unsigned least = TWICE;

    for (unsigned i = 0; i < COUNTERS_A_NAME; i++) {
        const unsigned count = count_at(variety, counter_of(variety, hash, i));

        least = LESSER(least, count);
    }
    return least;
}

static uint64_t hash_of(struct text name)
{
    return name.len ? hash_bytes(name.at, name.len) : 0;
}

/* Only the lowest of its counters are raised, which spares the names that share the others. */
static void count_name(struct variety *variety, struct text name)
{
    const uint64_t hash = hash_of(name);
    const unsigned seen = times_seen(variety, hash);

    for (unsigned i = 0; seen < TWICE && i < COUNTERS_A_NAME; i++) {
        const size_t counter = counter_of(variety, hash, i);
        const uint8_t one = (uint8_t)(1 << counter % COUNTERS_A_BYTE * 2);

        if (count_at(variety, counter) == seen)
            variety->counters[counter / COUNTERS_A_BYTE] += one;
    }
}

void variety_add(struct variety *variety, const struct job *job)
{
    const struct job *first = &variety->first;

    if (!variety->store) {
        variety->store = store_create();
        variety->first = job_keep(variety->store, job);
    }
    if (!text_equal(job->name, first->name))
        variety->traits |= SAME_NAME;
    if (!text_equal(job->user, first->user))
        variety->traits |= SAME_USER;
    if (fmax(job->limit, 0) != fmax(first->limit, 0))
        variety->traits |= SAME_LIMIT;
    if (trait_cores(job) != trait_cores(first))
        variety->traits |= SAME_CORES;
    count_name(variety, job->name);
}

unsigned variety_traits(const struct variety *variety)
{
    return variety->traits;
}

bool variety_may_repeat(const struct variety *variety, struct text name)
{
    return times_seen(variety, hash_of(name)) == TWICE;
}
