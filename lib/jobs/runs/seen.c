/* Ids count up, and neighbours were submitted at nearly the same time. So jobs with neighbouring
 * ids share a page, where each run is written as its differences from the one before. A page is
 * searched only for an id that is not beyond its highest, which in a sorted dump is rare. */
#include "jobs/runs/seen.h"

#include <float.h>
#include <stdlib.h>

enum {
    PAGE_BITS = 8, /* of an id, and of an array task's number, that vary within a page */
    PAGE_MASK = (1 << PAGE_BITS) - 1,
    MOST_PAGE_BYTES = 4096, /* bounds a search */
    PAGE_GROWTH = 64,       /* doubling would leave a third of the memory unused */
    MOST_RUN_BYTES = 32,
    TIME_BITS = 40,
    NO_TIME = -2,
};

enum { RUN_ENDS_WAIT = 1, RUN_SKIPS_IDS = 2, RUN_FLAG_BITS = 2 };

struct page_name {
    uint64_t cluster, id, task;
};

struct seen_run {
    int64_t submit, start;
    int32_t place; /* of its id in the page */
    bool ends_wait;
};

struct run_page {
    struct page_name name;
    unsigned char *bytes;
    uint16_t len, cap;
    int32_t highest;
    struct seen_run last;
};

static bool take_digits(struct text *rest, uint64_t *number)
{
    size_t len = 0;

    for (*number = 0; len < rest->len && len < 10 && is_digit(rest->at[len]); len++)
        *number = *number * 10 + (uint64_t)(rest->at[len] - '0');
    const bool plain = len == 1 || (len > 1 && rest->at[0] != '0');

    *rest = text_from(*rest, len);
    return plain;
}

static bool whole_seconds(double time, int64_t *seconds)
{
    *seconds = NO_TIME;
    if (time >= 0 && time < (double)(UINT64_C(1) << TIME_BITS))
        *seconds = (int64_t)time;
    return !is_known(time) || (time >= 0 && (double)*seconds == time);
}

/* False unless the id is like 123 or 123_4, and the times are whole seconds. */
static bool locate(const struct job *job, double start, struct page_name *name,
                   struct seen_run *run)
{
    struct text rest = job->id;
    uint64_t id, task = 0;

    if (!take_digits(&rest, &id))
        return false;
    if (text_take(&rest, '_')) {
        if (!take_digits(&rest, &task))
            return false;
        task++;
    }
    *name = (struct page_name){hash_bytes(job->cluster.at, job->cluster.len), id >> PAGE_BITS,
                               task >> PAGE_BITS};
    run->place = (int32_t)((id & PAGE_MASK) << PAGE_BITS | (task & PAGE_MASK));
    return !rest.len && whole_seconds(job->submit, &run->submit) &&
           whole_seconds(start, &run->start);
}

static struct run_page *page_named(struct seen_runs *seen, struct page_name name)
{
    if (seen->pages.len && !memcmp(&seen->pages.at[seen->last_page].name, &name, sizeof name))
        return &seen->pages.at[seen->last_page];
    seen->last_page = map_index(&seen->page_places, BYTES_OF(name), seen->pages.len);
    if (seen->last_page == seen->pages.len)
        PUSH(seen->pages, (struct run_page){.name = name, .highest = -1});
    return &seen->pages.at[seen->last_page];
}

/* Seven bits a byte, with the sign in the lowest bit. */
static void put_number(struct run_page *page, int64_t number)
{
    uint64_t bits = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;

    for (; bits >= 0x80; bits >>= 7)
        page->bytes[page->len++] = (unsigned char)(bits | 0x80);
    page->bytes[page->len++] = (unsigned char)bits;
}

static int64_t take_number(const unsigned char **at)
{
    uint64_t bits = 0;
    unsigned shift = 0;

    for (; **at & 0x80; shift += 7)
        bits |= (uint64_t)(*(*at)++ & 0x7f) << shift;
    bits |= (uint64_t)(*(*at)++) << shift;
    return bits & 1 ? -(int64_t)(bits >> 1) - 1 : (int64_t)(bits >> 1);
}

/* The next task of an array, or else the next job. */
static int32_t place_after(const struct seen_run *last)
{
    return last->place & PAGE_MASK ? last->place + 1 : last->place + (1 << PAGE_BITS);
}

/* What a start is likely to be near. */
static int64_t start_base(int64_t submit, const struct seen_run *last)
{
    return submit == NO_TIME ? last->start : submit;
}

static void put_run(struct run_page *page, const struct seen_run *run)
{
    const int32_t skipped = run->place - place_after(&page->last);
    const int flags = (run->ends_wait ? RUN_ENDS_WAIT : 0) | (skipped ? RUN_SKIPS_IDS : 0);

    if (page->len + MOST_RUN_BYTES > page->cap) {
        page->cap += PAGE_GROWTH;
        page->bytes = realloc(page->bytes, page->cap);
        if (!page->bytes)
            memory_exhausted();
    }
    put_number(page, (run->submit - page->last.submit) * (1 << RUN_FLAG_BITS) + flags);
    if (skipped)
        put_number(page, skipped);
    put_number(page, run->start - start_base(run->submit, &page->last));
    page->last = *run;
    page->highest = GREATER(page->highest, run->place);
}

/* Makes run the one that follows it. */
static void take_run(const unsigned char **at, struct seen_run *run)
{
    const int64_t first = take_number(at);
    const int flags = (int)((uint64_t)first % (1 << RUN_FLAG_BITS));

    run->ends_wait = flags & RUN_ENDS_WAIT;
    run->submit += (first - flags) / (1 << RUN_FLAG_BITS);
    run->place = place_after(run);
    if (flags & RUN_SKIPS_IDS)
        run->place += (int32_t)take_number(at);
    run->start = start_base(run->submit, run) + take_number(at);
}

static bool page_has(const struct run_page *page, const struct seen_run *sought, bool any_start)
{
    struct seen_run run = {0};

    if (sought->place > page->highest)
        return false;
    for (const unsigned char *at = page->bytes; at < page->bytes + page->len;) {
        take_run(&at, &run);
        if (run.place != sought->place || run.submit != sought->submit)
            continue;
        if (any_start ? run.ends_wait : run.start == sought->start)
            return true;
    }
    return false;
}

/* In place of a start, for the key of a job that waits no longer. */
#define ANY_START (-1.0)

static uint64_t key_of(const struct job *job, double start)
{
    const struct {
        uint64_t cluster, id;
        double submit, start;
    } key = {hash_bytes(job->cluster.at, job->cluster.len), hash_bytes(job->id.at, job->id.len),
             known_or(job->submit, NO_TIME), known_or(start, NO_TIME)};

    return hash_bytes(&key, sizeof key);
}

/* A page keeps start, and the other runs are told by key_start. */
static bool add(struct seen_runs *seen, const struct job *job, double start, double key_start,
                bool ends_wait)
{
    struct seen_run run = {.ends_wait = ends_wait};
    struct page_name name;

    if (locate(job, start, &name, &run)) {
        struct run_page *page = page_named(seen, name);

        if (page_has(page, &run, false))
            return false;
        if (page->len < MOST_PAGE_BYTES) {
            put_run(page, &run);
            return true;
        }
    }
    const uint64_t key = key_of(job, key_start), waited = key_of(job, ANY_START);

    if (!map_add(&seen->others, BYTES_OF(key)))
        return false;
    if (ends_wait)
        map_add(&seen->others, BYTES_OF(waited));
    return true;
}

static bool have(struct seen_runs *seen, const struct job *job, double start, double key_start)
{
    const uint64_t key = key_of(job, key_start);
    struct seen_run run = {0};
    struct page_name name;

    if (map_has(&seen->others, BYTES_OF(key)))
        return true;
    return locate(job, start, &name, &run) &&
           page_has(page_named(seen, name), &run, !is_known(start));
}

bool seen_runs_add(struct seen_runs *seen, const struct job *job, double start, bool ends_wait)
{
    return add(seen, job, start, start, ends_wait);
}

bool seen_runs_have(struct seen_runs *seen, const struct job *job)
{
    return have(seen, job, job->start, known_or(job->start, ANY_START));
}

/* A page holds a few hundred runs, so it needs fewer of a mark's bits than the map does. */
static double low_bits(uint64_t mark, int bits)
{
    return (double)(mark & ((UINT64_C(1) << bits) - 1));
}

bool seen_runs_add_mark(struct seen_runs *seen, const struct job *job, uint64_t mark)
{
    return add(seen, job, low_bits(mark, TIME_BITS), low_bits(mark, DBL_MANT_DIG), false);
}

bool seen_runs_have_mark(struct seen_runs *seen, const struct job *job, uint64_t mark)
{
    return have(seen, job, low_bits(mark, TIME_BITS), low_bits(mark, DBL_MANT_DIG));
}

void seen_runs_free(struct seen_runs *seen)
{
    for (size_t i = 0; i < seen->pages.len; i++)
        free(seen->pages.at[i].bytes);
    free(seen->pages.at);
    map_free(&seen->page_places);
    map_free(&seen->others);
    *seen = (struct seen_runs){0};
}
