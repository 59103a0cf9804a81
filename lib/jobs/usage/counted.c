/* A run takes 16 bytes, or 24 with an origin, in one of many small sorted tables. Ids that differ
 * only in their last two digits are neighbours in one table, so with a log in the order of ids it
 * stays in the cache. */
#include "jobs/usage/counted.h"

#include "base/hint.h"
#include "jobs/runs/identity.h"

#include <stdlib.h>

enum {
    MOST_RUNS_OF_ID = 20000, /* each is compared with all before it */
    CLUSTER_MARKS = 255,
    USER_MARKS = 2047, /* for names; as many again are for uids */
    MARKS = 4093,      /* a prime, so that times which are whole hours apart get different marks */
    TABLE_GROWTH = 16, /* doubling would leave a third of the memory unused */
};

/* A mark is 0 for what the record does not say. */
struct counted_run {
    uint32_t name;
    unsigned cluster : 8, submit : 12, user : 12;
    uint32_t start, length; /* whole seconds; the start wraps around */
};

/* What only some records need. */
struct run_origin {
    uint32_t host;
    unsigned source : 19, is_open : 1, cores : 12;
};

static unsigned user_mark(struct text user)
{
    const unsigned mark = (unsigned)(hash_bytes(user.at, user.len) % USER_MARKS) + 1;

    return text_to_u64(user, &(uint64_t){0}) ? mark + USER_MARKS : mark;
}

static uint32_t whole_seconds(double time)
{
    return (uint32_t)(int64_t)(time + 0.5);
}

/* Fills in the name and the marks, and returns the run's table. */
static struct run_table *locate(struct counted_runs *counted, const struct job *job,
                                struct counted_run *run)
{
    struct text stem = job->id;
    uint64_t cluster = 0;
    uint32_t tail = 0;

    if (stem.len > 2 && is_digit(stem.at[stem.len - 1]) && is_digit(stem.at[stem.len - 2])) {
        stem.len -= 2;
        tail = (uint32_t)(1 + (stem.at[stem.len] - '0') * 10 + (stem.at[stem.len + 1] - '0'));
    }
    if (job->cluster.len) {
        cluster = map_index(&counted->clusters, job->cluster, counted->clusters.len + 1);
        run->cluster = (cluster % CLUSTER_MARKS + 1) & 0xff;
    }
    if (job->submit >= 0)
        run->submit = (whole_seconds(job->submit) % MARKS + 1) & 0xfff;
    if (is_whole_name(job->user))
        run->user = user_mark(job->user) & 0xfff;
    /* A cluster whose number does not fit in the mark changes the hash instead. */
    const uint64_t hash = hash_bytes(stem.at, stem.len) + cluster / CLUSTER_MARKS;

    run->name = (uint32_t)(hash >> 32) ^ tail;
    /* Only their lengths tell a job's runs apart if they have no dates. */
    if (!is_known(job->start))
        run->name ^= (uint32_t)hash_bytes(&job->runtime, sizeof job->runtime);
    if (is_known(job->replay_index))
        run->name ^= (uint32_t)hash_bytes(&job->replay_index, sizeof job->replay_index);
    return &counted->tables[hash % RUN_TABLES];
}

/* The place after the last run whose name is not greater. */
static size_t place_after(const struct run_table *table, uint32_t name)
{
    size_t low = 0, high = table->len;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (table->runs[middle].name <= name)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Marks the host of a record that may be one task, or come from one node's history. The hooks
 * record no CPU time, so accounting that has it needs no room for marks. */
static uint32_t host_mark(const struct job *job, size_t source)
{
    if (!source && is_known(job->cpu_time))
        return 0;
    struct text rest = single_host(job), name;

    if (!rest.len)
        return 0;
    text_split(&rest, '.', &name);
    return (uint32_t)hash_bytes(name.at, name.len) | 1;
}

static struct run_origin origin_of(const struct job *job, size_t source)
{
    struct run_origin origin = {.host = host_mark(job, source)};

    if (!source)
        return origin;
    origin.source = source & 0x7ffff;
    origin.is_open = !job_finished(job);
    if (is_known(job->cores))
        origin.cores = (hash_bytes(&job->cores, sizeof job->cores) % MARKS + 1) & 0xfff;
    return origin;
}

static void *resized(void *items, size_t size)
{
    if (!(items = realloc(items, size)))
        memory_exhausted();
    return items;
}

static void insert(struct run_table *table, size_t place, struct counted_run run,
                   struct run_origin origin)
{
    if (table->len == table->cap) {
        table->cap += GREATER(TABLE_GROWTH, table->cap / 8);
        table->runs = resized(table->runs, table->cap * sizeof run);
        if (table->origins)
            table->origins = resized(table->origins, table->cap * sizeof origin);
    }
    if ((origin.host || origin.source) && !table->origins)
        table->origins = memory_array(table->cap, sizeof origin);
    if (table->origins) {
        memmove(&table->origins[place + 1], &table->origins[place],
                (table->len - place) * sizeof origin);
        table->origins[place] = origin;
    }
    memmove(&table->runs[place + 1], &table->runs[place], (table->len - place) * sizeof run);
    table->runs[place] = run;
    table->len++;
}

static bool marks_agree(unsigned a, unsigned b)
{
    return a == b || !a || !b;
}

/* One dump may have a user's name, and another the uid. */
static bool users_agree(const struct counted_run *a, const struct counted_run *b)
{
    return marks_agree(a->user, b->user) || (a->user > USER_MARKS) != (b->user > USER_MARKS);
}

static bool holdings_agree(struct run_origin a, struct run_origin b)
{
    return marks_agree(a.cores, b.cores) && marks_agree(a.host, b.host);
}

/* By how many seconds a starts after b. */
static double lag(const struct counted_run *a, const struct counted_run *b)
{
    return (int32_t)(a->start - b->start);
}

static bool is_one_run(const struct counted_run *a, const struct counted_run *b)
{
    if (!marks_agree(a->cluster, b->cluster))
        return false;
    /* Undated traces all begin with job 1 at 0. */
    if (a->start == b->start)
        return is_date(a->start) || users_agree(a, b);
    if (lag(a, b) >= b->length || lag(b, a) >= a->length)
        return false;
    return marks_agree(a->submit, b->submit) && users_agree(a, b);
}

/* Takes from the parts the time that the known run has. held is the new run's time, unrounded. */
static void take_out(struct period_list *parts, const struct counted_run *known,
                     const struct counted_run *run, struct period held)
{
    const double offset = lag(known, run), base = round(held.from);
    const double from = offset > 0 ? base + offset : -INFINITY;
    const double to =
        offset + known->length < run->length ? base + offset + known->length : INFINITY;

    for (size_t i = parts->len; i-- > 0;) {
        const struct period part = parts->at[i];

        parts->at[i] = LAST(*parts);
        parts->len--;
        if (part.from < from)
            PUSH(*parts, (struct period){part.from, LESSER(part.to, from)});
        if (part.to > to)
            PUSH(*parts, (struct period){GREATER(part.from, to), part.to});
    }
}

struct listed_run {
    const struct counted_run *run;
    struct run_origin origin;
};

static struct listed_run listed_at(const struct run_table *table, size_t place)
{
    struct listed_run listed = {.run = &table->runs[place]};

    if (table->origins)
        listed.origin = table->origins[place];
    return listed;
}

/* For records that overlap. Those that are over have been counted first. */
static bool may_be_tasks(struct listed_run known, struct listed_run own)
{
    if (!own.origin.source || known.origin.source != own.origin.source)
        return false;
    if (!known.run->length || !own.run->length)
        return false;
    if (!is_date(own.run->start) || known.run->start != own.run->start)
        return true;
    if (!holdings_agree(known.origin, own.origin))
        return true;
    if (own.origin.is_open)
        return !known.origin.is_open && own.run->length > known.run->length + 1;
    return known.run->length != own.run->length;
}

/* Counting just one of two such records could bill too little, or the wrong user. */
static bool check_one_run(struct listed_run known, struct listed_run own, const struct job *job,
                          struct error *err)
{
    if (may_be_tasks(known, own))
        return refuse_shared_id(job, err);
    if (!users_agree(known.run, own.run))
        return FAIL(
            err,
            "job %.*s is listed for %.*s, and with the same start for another user; give the "
            "cluster in each dump if they are of two clusters, or one name if the user was renamed",
            SHOWN(job->id), SHOWN(job->user));
    if (!marks_agree(known.origin.host, own.origin.host))
        return FAIL(err,
                    "job %.*s is listed on %.*s alone, and again on another host; give the "
                    "nodes' histories together, as they were written",
                    SHOWN(job->id), SHOWN(job->hosts));
    return true;
}

bool refuse_shared_id(const struct job *job, struct error *err)
{
    return FAIL(err,
                "records of job %.*s overlap, and may be tasks that share an id or a run that is "
                "listed again. If dumps were joined, give them apart%s",
                SHOWN(job->id), hint(HINT_MAP_TASK));
}

bool counted_runs_add(struct counted_runs *counted, const struct job *job, size_t source,
                      struct period held, struct period_list *fresh, struct error *err)
{
    struct counted_run run = {.start = whole_seconds(held.from)};

    fresh->len = 0;
    PUSH(*fresh, held);
    if (!is_whole_name(job->id))
        return true;
    run.length = whole_seconds(held.to) - run.start;
    struct run_table *table = locate(counted, job, &run);
    const size_t place = place_after(table, run.name);
    const struct listed_run own = {&run, origin_of(job, source)};

    for (size_t i = place; i && table->runs[i - 1].name == run.name; i--) {
        struct counted_run *known = &table->runs[i - 1];

        if (place - i + 1 == MOST_RUNS_OF_ID)
            return FAIL(err, "more than %d runs have the job id %.*s", MOST_RUNS_OF_ID,
                        SHOWN(job->id));
        if (!is_one_run(known, &run))
            continue;
        if (!check_one_run(listed_at(table, i - 1), own, job, err))
            return false;
        take_out(fresh, known, &run, held);
        /* It cannot stand for a job of another cluster as well. */
        if (!known->cluster)
            known->cluster = run.cluster;
        if (!fresh->len)
            return true;
    }
    insert(table, place, run, own.origin);
    return true;
}

bool counted_runs_have(struct counted_runs *counted, const struct job *job, size_t source,
                       double start)
{
    struct counted_run run = {.start = whole_seconds(start)};
    const struct run_table *table = locate(counted, job, &run);
    const struct run_origin own = origin_of(job, source);

    if (!is_whole_name(job->id))
        return false;
    for (size_t i = place_after(table, run.name); i && table->runs[i - 1].name == run.name; i--) {
        const struct listed_run known = listed_at(table, i - 1);

        if (known.run->start != run.start || !is_one_run(known.run, &run) ||
            !users_agree(known.run, &run))
            continue;
        if (known.origin.source != own.source || !source || holdings_agree(known.origin, own))
            return true;
    }
    return false;
}

void counted_runs_free(struct counted_runs *counted)
{
    for (size_t i = 0; i < RUN_TABLES; i++) {
        free(counted->tables[i].runs);
        free(counted->tables[i].origins);
    }
    map_free(&counted->clusters);
}
