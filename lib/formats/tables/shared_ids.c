#include "formats/tables/shared_ids.h"

#include "io/table_fields.h"

#include <inttypes.h>
#include <stdlib.h>

/* Like rows that may be tasks get different marks. */
static uint32_t mark_of_row(struct shared_ids *ids, const struct csv *csv, const struct job *run)
{
    uint64_t text = 0;

    VECTOR_EACH (const struct csv_cell, cell, csv->row)
        text = text * 31 + hash_bytes(cell->text.at, cell->text.len);
    const uint32_t earlier =
        is_date(run->start) ? id_block_add(&ids->block, run->id, text) : ids->undated++;

    return (uint32_t)(text >> 32 ^ text) + earlier;
}

/* Other cells, such as a row's number, may differ between two exports of one run. */
static uint32_t mark_of_task(struct shared_ids *ids, const struct table *table,
                             const struct job *run)
{
    uint64_t mark = record_mark(run);

    if (ids->headers != table->headers) {
        ids->headers = table->headers;
        ids->task_columns.len = 0;
        for (size_t i = 0; i < table->columns.len; i++)
            if (heading_mentions(table->columns.at[i].name, "task array idx"))
                PUSH(ids->task_columns, i);
    }
    VECTOR_EACH (const size_t, column, ids->task_columns) {
        const struct text cell = table_cell(table, *column);

        mark = mark * 31 + hash_bytes(cell.at, cell.len);
    }
    return (uint32_t)mark;
}

static bool overlaps_earlier(struct shared_ids *ids, const struct job *run)
{
    const double start = known_or(run->start, 0);
    const struct period held = {start, start + run->runtime};
    struct error ignored = {0};

    if (!ids->runs)
        ids->runs = memory_array(1, sizeof *ids->runs);
    if (!counted_runs_add(ids->runs, run, 0, held, &ids->fresh, &ignored) || ids->fresh.len != 1)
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

enum row_kind shared_ids_judge(struct shared_ids *ids, const struct table *table, bool is_ours,
                               struct job *job)
{
    if (ids->joined != table->joined)
        id_block_free(&ids->block);
    ids->joined = table->joined;
    if (is_ours)
        id_block_number(&ids->block, job);
    if (is_ours || !job->id.len)
        return ROW_JOB;
    struct job run = *job;

    job_infer(&run);
    const uint32_t mark = mark_of_row(ids, &table->csv, &run);
    const bool is_dated = is_date(run.start);

    if (is_dated && !seen_runs_add(&ids->rows, &run, mark, false))
        return ROW_REPEAT;
    const bool is_like_earlier =
        is_dated && !seen_runs_add(&ids->records, &run, mark_of_task(ids, table, &run), false);

    if (!is_task(ids, table, run))
        return ROW_JOB;
    if (is_like_earlier && !map_has(&ids->shared, buffer_text(&ids->key))) {
        job->sibling = ++ids->doubtful;
        return ROW_JOB;
    }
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
    id_block_free(&ids->block);
    seen_runs_free(&ids->rows);
    seen_runs_free(&ids->records);
    map_free(&ids->shared);
    memory_release(&ids->task_columns);
    memory_release(&ids->fresh);
    memory_release(&ids->key);
    memory_release(&ids->last_key);
    memory_release(&ids->id);
}
