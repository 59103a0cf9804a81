#include "jobs/runs/identity.h"

#include "base/datetime.h"

/* People end a window on a quarter of an hour, in any zone, or a second or a minute before. */
enum { WINDOW_STEP = 15 * SECONDS_PER_MINUTE };

bool names_one_run(const struct job *job)
{
    return is_whole_name(job->id) && !job->scenario.len &&
           is_date(known_or(job->start, job->submit));
}

bool may_be_cut_off(double start, double end)
{
    const int64_t past = (int64_t)end % WINDOW_STEP;

    return end <= start || !past || past == WINDOW_STEP - 1 ||
           past == WINDOW_STEP - SECONDS_PER_MINUTE;
}

static uint64_t with_text(uint64_t mark, struct text text)
{
    return mark * 31 + hash_bytes(text.at, text.len);
}

static uint64_t with_number(uint64_t mark, double number)
{
    const double known = known_or(number, -1);

    return with_text(mark, BYTES_OF(known));
}

uint32_t holder_mark(const struct job *job)
{
    uint64_t mark = with_text(0, job->user);

    mark = with_number(mark, job->start);
    mark = with_number(mark, job->cores);
    if (job->nodes == 1)
        mark = with_text(mark, job->hosts);
    if (job->sibling > 0)
        mark = with_number(mark, job->sibling);
    return (uint32_t)mark;
}

uint32_t record_mark(const struct job *job)
{
    uint64_t mark = job->state;

    for (size_t i = 0; i < JOB_TEXTS; i++)
        mark = with_text(mark, job_text(job, &job_texts[i]));
    for (size_t i = 0; i < JOB_NUMBERS; i++)
        mark = with_number(mark, job_number(job, &job_numbers[i]));
    mark = with_text(with_text(mark, job->set), job->extra);
    return (uint32_t)with_number(with_number(mark, job->suspended), job->sibling);
}

bool repeats_a_run(struct seen_runs *runs, const struct job *job)
{
    return !seen_runs_add(runs, job, (uint32_t)with_number(holder_mark(job), job->end), false);
}

static uint32_t count_mark(struct id_block *block, uint64_t mark)
{
    const size_t place = map_index(&block->places, BYTES_OF(mark), block->counts.len);

    if (place == block->counts.len)
        PUSH(block->counts, 0);
    return block->counts.at[place]++;
}

uint32_t id_block_add(struct id_block *block, struct text id, uint64_t mark)
{
    if (id.len && text_equal(id, buffer_text(&block->id))) {
        if (!block->counts.len)
            count_mark(block, block->first);
        return count_mark(block, mark);
    }
    if (block->counts.len)
        map_free(&block->places);
    block->counts.len = block->id.len = 0;
    put_text(&block->id, id);
    block->first = mark;
    return 0;
}

void id_block_number(struct id_block *block, struct job *job)
{
    job_infer(job);
    if (!names_one_run(job))
        return;
    /* A job that is not over may come again in a later state, or when it has run longer. */
    const bool is_over = job_finished(job);
    const struct {
        double submit, start, runtime;
        uint64_t state, cluster;
    } mark = {known_or(job->submit, -1), known_or(job->start, -1),
              is_over ? -1 : known_or(job->runtime, -1), is_over ? JOB_STATE_COUNT : job->state,
              with_text(0, job->cluster)};
    const uint32_t earlier = id_block_add(block, job->id, hash_bytes(&mark, sizeof mark));

    if (earlier)
        job->sibling = earlier;
}

void id_block_free(struct id_block *block)
{
    map_free(&block->places);
    memory_release(&block->id);
    memory_release(&block->counts);
    *block = (struct id_block){0};
}

void warn_of_siblings(const struct job *job, const char *file, bool *warned, struct error *err)
{
    if (*warned || !(job->sibling > 0) || job->set.len)
        return;
    *warned = true;
    error_warn(err, "%s: records that share an id and a start, as of job %.*s, count as its tasks",
               file, SHOWN(job->id));
}
