#include "jobs/simulate/backlog.h"

#include "base/heap.h"
#include "io/spool.h"
#include "jobs/packed.h"

#include <stdlib.h>

enum { HELD_BYTES = 24 << 20 };

/* The bytes are a struct recorded and a packed job. */
struct held_job {
    size_t sequence, size;
    char *bytes;
};

struct backlog {
    replayed_fn *take;
    void *context;
    size_t next;
    VECTOR(struct held_job) heap;
    size_t held_bytes;
    struct buffer packed;
    struct spool *spool; /* NULL while it would be empty, which gives the disk back */
    struct spool_reader *reader;
};

struct backlog *backlog_create(replayed_fn *take, void *context)
{
    struct backlog *backlog = memory_array(1, sizeof *backlog);

    backlog->take = take;
    backlog->context = context;
    return backlog;
}

static void drop_spool(struct backlog *backlog)
{
    if (!backlog->spool)
        return;
    spool_close(backlog->reader);
    spool_destroy(backlog->spool);
    backlog->spool = NULL;
}

void backlog_destroy(struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->heap.len; i++)
        free(backlog->heap.at[i].bytes);
    drop_spool(backlog);
    free(backlog->heap.at);
    free(backlog->packed.at);
    free(backlog);
}

static bool is_earlier(const struct held_job *a, const struct held_job *b)
{
    return a->sequence < b->sequence;
}

static void hold(struct backlog *backlog, size_t sequence, const struct job *job,
                 struct recorded recorded)
{
    struct buffer *packed = &backlog->packed;

    packed->len = 0;
    put_bytes(packed, &recorded, sizeof recorded);
    job_pack(packed, job);
    const struct held_job held = {sequence, packed->len, memory_array(packed->len, 1)};

    memcpy(held.bytes, packed->at, held.size);
    backlog->held_bytes += sizeof held + held.size;
    HEAP_ADD(backlog->heap, held, is_earlier);
}

/* The caller frees the first job's bytes. */
static char *take_first(struct backlog *backlog)
{
    const struct held_job first = backlog->heap.at[0];

    backlog->held_bytes -= sizeof first + first.size;
    HEAP_DROP_FIRST(backlog->heap, is_earlier);
    return first.bytes;
}

static bool spill(struct backlog *backlog, struct error *err)
{
    if (!backlog->spool) {
        backlog->spool = spool_create();
        backlog->reader = spool_open(backlog->spool);
    }
    while (backlog->heap.len) {
        const struct spool_key key = {.number = backlog->heap.at->sequence};
        const size_t size = backlog->heap.at->size;
        SCOPED char *bytes = take_first(backlog);

        if (!spool_add(backlog->spool, key, (struct text){bytes, size}, err))
            return false;
    }
    spool_end_run(backlog->spool);
    return true;
}

static bool hand_on(struct backlog *backlog, const char *bytes, struct error *err)
{
    struct recorded recorded;
    struct job job;

    memcpy(&recorded, bytes, sizeof recorded);
    job_unpack(bytes + sizeof recorded, &job);
    backlog->next++;
    return backlog->take(backlog->context, &job, recorded, err);
}

static bool next_is_spooled(struct backlog *backlog)
{
    struct spool_key key;

    if (backlog->spool && spool_peek(backlog->reader, &key))
        return key.number == backlog->next;
    drop_spool(backlog);
    return false;
}

static bool catch_up(struct backlog *backlog, struct error *err)
{
    for (;;) {
        struct text record;

        if (backlog->heap.len && backlog->heap.at->sequence == backlog->next) {
            SCOPED char *bytes = take_first(backlog);

            if (!hand_on(backlog, bytes, err))
                return false;
        } else if (!next_is_spooled(backlog)) {
            return true;
        } else if (!spool_take(backlog->reader, &record, err) ||
                   !hand_on(backlog, record.at, err)) {
            return false;
        }
    }
}

bool backlog_add(struct backlog *backlog, size_t sequence, const struct job *job,
                 struct recorded recorded, struct error *err)
{
    if (sequence != backlog->next) {
        hold(backlog, sequence, job, recorded);
        return backlog->held_bytes < HELD_BYTES || spill(backlog, err);
    }
    backlog->next++;
    return backlog->take(backlog->context, job, recorded, err) && catch_up(backlog, err);
}
