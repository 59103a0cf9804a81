#include "jobs/workload/duplicates.h"

#include "base/map.h"

struct listing {
    size_t place; /* in submit order */
    double runtime;
};

ORDER_BY(by_place, struct listing, place)

struct sieve {
    size_t place;
    VECTOR(struct listing) duplicates;
    size_t dropped;
    struct workload *kept;

    /* The runs of the present submit time. */
    double submit;
    struct map runs;
    VECTOR(struct listing) longest;
    struct buffer key;
};

static size_t run_of(struct sieve *sieve, const struct job *job)
{
    if (job->submit != sieve->submit) {
        map_free(&sieve->runs);
        sieve->longest.len = 0;
        sieve->submit = job->submit;
    }
    sieve->key.len = 0;
    put_text(&sieve->key, BYTES_OF(job->start));
    put_text(&sieve->key, BYTES_OF(job->id.len));
    put_text(&sieve->key, BYTES_OF(job->user.len));
    put_text(&sieve->key, BYTES_OF(job->cores));
    put_text(&sieve->key, job->id);
    put_text(&sieve->key, job->user);
    put_text(&sieve->key, job->cluster);
    return map_index(&sieve->runs, buffer_text(&sieve->key), sieve->longest.len);
}

static bool find_duplicate(void *context, const struct job *job, struct error *err)
{
    struct sieve *sieve = context;
    const struct listing own = {sieve->place++, job->runtime};

    (void)err;
    if (!names_one_run(job))
        return true;
    const size_t run = run_of(sieve, job);

    if (run == sieve->longest.len) {
        PUSH(sieve->longest, own);
    } else if (own.runtime > sieve->longest.at[run].runtime) {
        PUSH(sieve->duplicates, sieve->longest.at[run]);
        sieve->longest.at[run] = own;
    } else {
        PUSH(sieve->duplicates, own);
    }
    return true;
}

static bool keep_unless_duplicate(void *context, const struct job *job, struct error *err)
{
    struct sieve *sieve = context;
    const size_t place = sieve->place++;
    const size_t next = sieve->dropped;

    if (next == sieve->duplicates.len || sieve->duplicates.at[next].place != place)
        return workload_add(sieve->kept, job, err);
    sieve->dropped++;
    return true;
}

bool duplicates_sieve(const struct workload *all, struct workload *kept, struct error *err)
{
    struct sieve sieve = {.kept = kept};
    bool ok = workload_each(all, find_duplicate, &sieve, err);

    SORT(sieve.duplicates, by_place);
    sieve.place = 0;
    if (ok && sieve.duplicates.len)
        ok = workload_each(all, keep_unless_duplicate, &sieve, err);
    map_free(&sieve.runs);
    memory_release(&sieve.duplicates);
    memory_release(&sieve.longest);
    memory_release(&sieve.key);
    return ok;
}
