#include "formats/tables/shared_ids.h"

/* A data frame numbers its rows under such a heading, and anew in each export. */
static bool numbers_rows(struct text heading)
{
    return !heading.len || text_is(heading, "index") || text_starts(heading, "Unnamed: ");
}

static uint64_t row_mark(const struct table *table)
{
    uint64_t mark = 0;

    for (size_t i = 0; i < table->columns.len; i++) {
        const struct text cell = table_cell(table, i);

        if (!numbers_rows(table->columns.at[i].heading))
            mark = mark * 31 + hash_bytes(cell.at, cell.len);
    }
    return mark;
}

/* As a job, such a row would be taken for a repeat. */
static bool differs_only_unread(struct shared_ids *ids, const struct job *job, uint64_t row)
{
    if (!seen_runs_add_mark(&ids->records, job, record_mark(job)))
        return !seen_runs_have_mark(&ids->first_rows, job, row);
    seen_runs_add_mark(&ids->first_rows, job, row);
    return false;
}

void shared_ids_add(struct shared_ids *ids, const struct table *table, const struct trace *trace,
                    struct text task, struct job *job)
{
    if (ids->joined != table->joined)
        shared_ids_free(ids);
    ids->joined = table->joined;
    ids->id.len = 0;
    job_infer(job);
    if (job->id.len && !cell_is_missing(task)) {
        put_text(&ids->id, job->id);
        put_char(&ids->id, '_');
        put_text(&ids->id, task);
    } else if (trace->is_foreign_table && names_one_run(job)) {
        const uint64_t row = row_mark(table);

        if (differs_only_unread(ids, job, row))
            put_doubtful_id(&ids->id, job->id, row);
    }
    if (ids->id.len)
        job->id = buffer_text(&ids->id);
    id_block_add(&ids->block, trace, job);
}

void shared_ids_free(struct shared_ids *ids)
{
    id_block_free(&ids->block);
    seen_runs_free(&ids->records);
    seen_runs_free(&ids->first_rows);
    memory_release(&ids->id);
    *ids = (struct shared_ids){0};
}
