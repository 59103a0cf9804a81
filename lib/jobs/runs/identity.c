#include "jobs/runs/identity.h"

#include "base/datetime.h"

#include <inttypes.h>

enum { DOUBT_DIGITS = 12 };

bool names_one_run(const struct job *job)
{
    return is_whole_name(job->id) && !job->scenario.len &&
           is_date(known_or(job->start, job->submit));
}

bool may_share_id(const struct trace *trace, const struct job *job)
{
    if (!trace->may_repeat || trace->is_foreign_table)
        return trace->may_repeat;
    return !job->set.len && !job->tres.len && !is_known(job->billing);
}

struct text single_host(const struct job *job)
{
    if (!job->hosts.len || job->nodes == 1)
        return job->hosts;
    if (is_known(job->nodes) || text_contains(job->hosts, ",") || text_contains(job->hosts, "["))
        return (struct text){0};
    return job->hosts;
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

uint64_t holder_mark(const struct job *job)
{
    uint64_t mark = with_text(with_text(0, job->cluster), job->user);

    mark = with_number(with_number(mark, job->submit), job->start);
    mark = with_number(mark, job->cores);
    return with_text(mark, single_host(job));
}

static uint64_t run_mark(const struct job *job)
{
    return with_number(holder_mark(job), known_or(job->end, job->runtime));
}

uint64_t record_mark(const struct job *job)
{
    uint64_t mark = job->state;

    for (size_t i = 0; i < JOB_TEXTS; i++)
        mark = with_text(mark, job_text(job, &job_texts[i]));
    for (size_t i = 0; i < JOB_NUMBERS; i++)
        mark = with_number(mark, job_number(job, &job_numbers[i]));
    mark = with_text(with_text(mark, job->set), job->extra);
    return with_number(with_number(mark, job->suspended), job->sibling);
}

enum { HAS_CLUSTER = 1 };

/* A bit for each of the holder's fields that the record has; the lowest is HAS_CLUSTER. */
static unsigned columns_of(const struct job *job)
{
    const bool has[] = {job->cluster.len,      job->user.len,        job->hosts.len,
                        is_known(job->submit), is_known(job->cores), is_known(job->nodes)};
    unsigned columns = 0;

    for (size_t i = 0; i < COUNT_OF(has); i++)
        columns |= (unsigned)has[i] << i;
    return columns;
}

/* Holders cannot be compared between dumps with different columns, so the id and times decide, and
 * the cluster if both name one. */
static bool came_with_other_columns(struct ended_runs *ended, const struct job *job)
{
    const uint64_t times =
        with_number(with_number(with_number(0, job->start), job->end), job->sibling);
    const uint64_t with_cluster = with_text(times, job->cluster);
    const unsigned own = columns_of(job);
    struct job bare = job_blank;

    bare.id = job->id;
    for (uint64_t left = ended->kinds & ~(UINT64_C(1) << own); left; left &= left - 1) {
        const unsigned other = (unsigned)__builtin_ctzll(left);
        const uint64_t mark = own & other & HAS_CLUSTER ? with_cluster : times;

        if (seen_runs_have_mark(&ended->by_columns, &bare, mark + other))
            return true;
    }
    ended->kinds |= UINT64_C(1) << own;
    seen_runs_add_mark(&ended->by_columns, &bare, times + own);
    if (own & HAS_CLUSTER)
        seen_runs_add_mark(&ended->by_columns, &bare, with_cluster + own);
    return false;
}

bool ended_runs_repeat(struct ended_runs *ended, const struct job *job)
{
    if (!seen_runs_add_mark(&ended->exact, job, with_number(run_mark(job), job->sibling)))
        return true;
    return is_known(job->start) && !job->set.len && came_with_other_columns(ended, job);
}

void ended_runs_free(struct ended_runs *ended)
{
    seen_runs_free(&ended->exact);
    seen_runs_free(&ended->by_columns);
}

/* How many the block had before. */
static uint32_t count_mark(struct id_block *block, uint64_t mark)
{
    const size_t place = map_index(&block->places, BYTES_OF(mark), block->counts.len);

    if (place == block->counts.len)
        PUSH(block->counts, 0);
    return block->counts.at[place]++;
}

void id_block_add(struct id_block *block, const struct trace *trace, struct job *job)
{
    job_infer(job);
    if (!names_one_run(job) || !may_share_id(trace, job)) {
        block->id.len = 0;
        return;
    }
    /* A job that is not over may come again with any of its values changed. */
    const uint64_t mark = job_finished(job) ? run_mark(job) : record_mark(job);

    if (text_equal(job->id, buffer_text(&block->id))) {
        if (!block->counts.len)
            count_mark(block, block->first);
        const uint32_t earlier = count_mark(block, mark);

        if (earlier)
            job->sibling = earlier;
        return;
    }
    if (block->counts.len)
        map_free(&block->places);
    block->counts.len = block->id.len = 0;
    put_text(&block->id, job->id);
    block->first = mark;
}

void id_block_free(struct id_block *block)
{
    map_free(&block->places);
    memory_release(&block->id);
    memory_release(&block->counts);
    *block = (struct id_block){0};
}

void put_doubtful_id(struct buffer *out, struct text id, uint64_t mark)
{
    put_text(out, id);
    put_format(out, "~%0*" PRIx64 "?", DOUBT_DIGITS, mark >> (64 - 4 * DOUBT_DIGITS));
}

struct text id_without_doubt(struct text id)
{
    const size_t mark_len = DOUBT_DIGITS + strlen("~?");

    if (id.len > mark_len && id.at[id.len - 1] == '?' && id.at[id.len - mark_len] == '~')
        id.len -= mark_len;
    return id;
}

bool is_in_doubt(const struct job *job)
{
    return job->sibling > 0 || id_without_doubt(job->id).len != job->id.len;
}

void warn_of_doubt(const struct job *job, const char *file, bool *warned, struct error *err)
{
    if (*warned || !is_in_doubt(job))
        return;
    *warned = true;
    error_warn(err,
               "%s: like records under one id count as the tasks of an array, such as %.*s; remove "
               "them if they are repeats",
               file, SHOWN(job->id));
}
