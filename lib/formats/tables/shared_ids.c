#include "formats/tables/shared_ids.h"

#include <stdlib.h>

static bool overlaps_earlier(struct shared_ids *ids, const struct job *run)
{
    const double start = known_or(run->start, 0);
    const struct period held = {start, start + run->runtime};
    struct error ignored = {0};

    if (!ids->runs)
        ids->runs = memory_array(1, sizeof *ids->runs);
    if (!counted_runs_add(ids->runs, run, held, &ids->fresh, &ignored) || ids->fresh.len != 1)
        return true;
    return ids->fresh.at->from != held.from || ids->fresh.at->to != held.to;
}

bool shared_ids_mark(struct shared_ids *ids, size_t table, struct job *job)
{
    struct job run = *job;

    job_infer(&run);
    if (!run.id.len || !job_finished(&run))
        return false;
    ids->key.len = 0;
    put_text(&ids->key, BYTES_OF(table));
    put_text(&ids->key, job->cluster);
    const size_t cluster_len = ids->key.len;

    put_char(&ids->key, '\0');
    put_text(&ids->key, job->id);
    run.cluster = (struct text){ids->key.at, cluster_len};
    if (!map_has(&ids->shared, buffer_text(&ids->key)) && !overlaps_earlier(ids, &run))
        return false;
    map_add(&ids->shared, buffer_text(&ids->key));
    ids->id.len = 0;
    put_text(&ids->id, job->id);
    put_char(&ids->id, '+');
    job->id = buffer_text(&ids->id);
    return true;
}

void shared_ids_free(struct shared_ids *ids)
{
    if (ids->runs)
        counted_runs_free(ids->runs);
    free(ids->runs);
    map_free(&ids->shared);
    memory_release(&ids->fresh);
    memory_release(&ids->key);
    memory_release(&ids->id);
}
