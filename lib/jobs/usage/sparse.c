#include "jobs/usage/sparse.h"

#include "jobs/packed.h"

bool sparse_jobs_add(struct sparse_jobs *sparse, const struct job *job, size_t file, size_t gaps,
                     struct error *err)
{
    struct spool **spool = &sparse->by_gaps[LESSER(gaps, (size_t)SPARSE_LEVELS - 1)];
    const struct spool_key key = {.time = (double)file, .number = sparse->count++};
    struct job brief = *job;

    if (!*spool)
        *spool = spool_create();
    job_abridge(&brief);
    sparse->packed.len = 0;
    job_pack(&sparse->packed, &brief);
    return spool_add(*spool, key, buffer_text(&sparse->packed), err);
}

static bool take_each(struct spool_reader *reader, sparse_job_fn *take, void *context,
                      struct error *err)
{
    struct spool_key key;
    struct text record;
    struct job job;

    while (spool_peek(reader, &key)) {
        if (!spool_take(reader, &record, err))
            return false;
        job_unpack(record.at, &job);
        if (!take(context, &job, (size_t)key.time, err))
            return false;
    }
    return true;
}

bool sparse_jobs_each(struct sparse_jobs *sparse, sparse_job_fn *take, void *context,
                      struct error *err)
{
    bool ok = true;

    for (size_t gaps = 0; ok && gaps < SPARSE_LEVELS; gaps++) {
        if (!sparse->by_gaps[gaps])
            continue;
        spool_end_run(sparse->by_gaps[gaps]);
        struct spool_reader *reader = spool_open(sparse->by_gaps[gaps]);

        ok = take_each(reader, take, context, err);
        spool_close(reader);
    }
    return ok;
}

void sparse_jobs_free(struct sparse_jobs *sparse)
{
    for (size_t gaps = 0; gaps < SPARSE_LEVELS; gaps++)
        if (sparse->by_gaps[gaps])
            spool_destroy(sparse->by_gaps[gaps]);
    memory_release(&sparse->packed);
}
