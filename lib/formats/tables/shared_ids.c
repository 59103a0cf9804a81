#include "formats/tables/shared_ids.h"

#include "render/chart_axis.h"

#include <inttypes.h>
#include <stdlib.h>

/* Rows that are alike and stand together are tasks, so each has another mark. */
static uint32_t mark_of_row(struct shared_ids *ids, const struct csv *csv)
{
    uint64_t text = 0;

    VECTOR_EACH (const struct csv_cell, cell, csv->row)
        text = text * 31 + hash_bytes(cell->text.at, cell->text.len);
    ids->copies = text == ids->last_text ? ids->copies + 1 : 0;
    ids->last_text = text;
    return (uint32_t)((text >> 32 ^ text) + ids->copies);
}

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

/* Exports that were joined with their headers are each judged alone. */
static bool is_task(struct shared_ids *ids, const struct table *table, struct job run)
{
    ids->last_key.len = 0;
    put_text(&ids->last_key, buffer_text(&ids->key));
    ids->key.len = 0;
    put_text(&ids->key, BYTES_OF(table->joined));
    put_text(&ids->key, run.cluster);
    const size_t cluster_len = ids->key.len;

    put_char(&ids->key, '\0');
    put_text(&ids->key, run.id);
    const struct text key = buffer_text(&ids->key);

    if (map_has(&ids->shared, key))
        return true;
    /* Far from its like, a job that is not over may be one that a later export has again. */
    if (!job_finished(&run))
        return is_known(run.start) && text_equal(key, buffer_text(&ids->last_key));
    run.cluster = (struct text){key.at, cluster_len};
    return overlaps_earlier(ids, &run);
}

enum row_kind shared_ids_judge(struct shared_ids *ids, const struct table *table, struct job *job)
{
    struct job run = *job;

    if (!run.id.len)
        return ROW_JOB;
    const uint32_t mark = mark_of_row(ids, &table->csv);

    job_infer(&run);
    if (is_date(run.start) && !seen_runs_add(&ids->rows, &run, mark, false))
        return ROW_REPEAT;
    if (!is_task(ids, table, run))
        return ROW_JOB;
    map_add(&ids->shared, buffer_text(&ids->key));
    ids->id.len = 0;
    put_text(&ids->id, job->id);
    put_format(&ids->id, "+%08" PRIx32, mark);
    job->id = buffer_text(&ids->id);
    return ROW_TASK;
}

void shared_ids_free(struct shared_ids *ids)
{
    if (ids->runs)
        counted_runs_free(ids->runs);
    free(ids->runs);
    seen_runs_free(&ids->rows);
    map_free(&ids->shared);
    memory_release(&ids->fresh);
    memory_release(&ids->key);
    memory_release(&ids->last_key);
    memory_release(&ids->id);
}
