/* The spool is one row of bytes, of which the file has the start and memory the end. */
#include "io/spool.h"

#include "base/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MEMORY_BYTES = 8 << 20, READ_BYTES = 32 << 10 };

/* Precedes each record. */
struct header {
    struct spool_key key;
    size_t size;
};

struct spool_run {
    struct spool_key first;
    size_t start, end;
};

struct spool {
    int fd; /* -1 until it is needed */
    size_t written;
    struct buffer tail;
    VECTOR(struct spool_run) runs;
    struct spool_key last;
    bool in_run;
};

/* What is left of a run. It has no buffer before its turn, so runs that hardly overlap are cheap.
 */
struct cursor {
    struct spool_run rest; /* start is where the buffer ends */
    struct buffer buffer;
    size_t used;
};

struct spool_reader {
    const struct spool *spool;
    size_t runs_seen;
    VECTOR(struct cursor) heap;
    struct buffer spent; /* of the run that the last record ended */
};

static const char *folder(void)
{
    const char *given = getenv("TMPDIR");

    return given && given[0] ? given : "/tmp";
}

static bool fail_to(const char *verb, struct error *err)
{
    return FAIL(err, "cannot %s a temporary file in %s: %s; set TMPDIR to another directory", verb,
                folder(), strerror(errno));
}

static bool create_file(struct spool *spool, struct error *err)
{
    SCOPED struct buffer path = {0};

    put_format(&path, "%s/rsets-XXXXXX", folder());
    buffer_string(&path);
    spool->fd = mkostemp(path.at, O_CLOEXEC);
    if (spool->fd < 0)
        return fail_to("create", err);
    unlink(path.at);
    return true;
}

static bool write_tail(struct spool *spool, struct error *err)
{
    if (spool->fd < 0 && !create_file(spool, err))
        return false;
    for (struct text rest = buffer_text(&spool->tail); rest.len;) {
        const ssize_t count = write(spool->fd, rest.at, rest.len);

        if (count < 0)
            return fail_to("write", err);
        rest = text_from(rest, (size_t)count);
    }
    spool->written += spool->tail.len;
    spool->tail.len = 0;
    return true;
}

struct spool *spool_create(void)
{
    struct spool *spool = memory_array(1, sizeof *spool);

    spool->fd = -1;
    return spool;
}

void spool_destroy(struct spool *spool)
{
    if (spool->fd >= 0)
        close(spool->fd);
    free(spool->tail.at);
    free(spool->runs.at);
    free(spool);
}

bool spool_add(struct spool *spool, struct spool_key key, struct text record, struct error *err)
{
    const struct header header = {key, record.len};

    if (spool->tail.len >= MEMORY_BYTES && !write_tail(spool, err))
        return false;
    if (!spool->in_run || spool_key_precedes(key, spool->last))
        PUSH(spool->runs, (struct spool_run){key, spool->written + spool->tail.len});
    put_bytes(&spool->tail, &header, sizeof header);
    put_text(&spool->tail, record);
    LAST(spool->runs).end = spool->written + spool->tail.len;
    spool->last = key;
    spool->in_run = true;
    return true;
}

void spool_end_run(struct spool *spool)
{
    spool->in_run = false;
}

struct spool_reader *spool_open(const struct spool *spool)
{
    struct spool_reader *reader = memory_array(1, sizeof *reader);

    reader->spool = spool;
    return reader;
}

void spool_close(struct spool_reader *reader)
{
    for (size_t i = 0; i < reader->heap.len; i++)
        free(reader->heap.at[i].buffer.at);
    free(reader->heap.at);
    free(reader->spent.at);
    free(reader);
}

static bool comes_first(const struct cursor *a, const struct cursor *b)
{
    return spool_key_precedes(a->rest.first, b->rest.first);
}

bool spool_peek(struct spool_reader *reader, struct spool_key *key)
{
    while (reader->runs_seen < reader->spool->runs.len) {
        const struct cursor cursor = {.rest = reader->spool->runs.at[reader->runs_seen++]};

        HEAP_ADD(reader->heap, cursor, comes_first);
    }
    if (reader->heap.len)
        *key = reader->heap.at[0].rest.first;
    return reader->heap.len > 0;
}

/* Appends the bytes from start to end. */
static bool read_bytes(const struct spool *spool, size_t start, size_t end, struct buffer *out,
                       struct error *err)
{
    RESERVE(*out, end - start);
    while (start < LESSER(end, spool->written)) {
        const size_t wanted = LESSER(end, spool->written) - start;
        const ssize_t count = pread(spool->fd, out->at + out->len, wanted, (off_t)start);

        if (!count)
            errno = EIO;
        if (count <= 0)
            return fail_to("read", err);
        out->len += (size_t)count;
        start += (size_t)count;
    }
    if (start < end)
        put_bytes(out, spool->tail.at + (start - spool->written), end - start);
    return true;
}

/* Makes the buffer hold so many bytes that are not used yet, or else all that the run has left. */
static bool fill(const struct spool *spool, struct cursor *cursor, size_t needed, struct error *err)
{
    const size_t start = cursor->rest.start;

    if (cursor->buffer.len - cursor->used >= needed || start == cursor->rest.end)
        return true;
    if (cursor->used)
        buffer_drop(&cursor->buffer, cursor->used);
    cursor->used = 0;
    const size_t end = start + GREATER(needed, READ_BYTES) - cursor->buffer.len;

    cursor->rest.start = LESSER(end, cursor->rest.end);
    return read_bytes(spool, start, cursor->rest.start, &cursor->buffer, err);
}

static struct header header_at(const struct cursor *cursor)
{
    struct header header;

    memcpy(&header, cursor->buffer.at + cursor->used, sizeof header);
    return header;
}

bool spool_take(struct spool_reader *reader, struct text *record, struct error *err)
{
    struct cursor *first = reader->heap.at;

    if (!fill(reader->spool, first, sizeof(struct header), err))
        return false;
    const size_t size = header_at(first).size;

    if (!fill(reader->spool, first, size + 2 * sizeof(struct header), err))
        return false;
    *record = (struct text){first->buffer.at + first->used + sizeof(struct header), size};
    first->used += sizeof(struct header) + size;
    struct cursor cursor = *first;

    HEAP_DROP_FIRST(reader->heap, comes_first);
    if (cursor.used == cursor.buffer.len) {
        free(reader->spent.at);
        reader->spent = cursor.buffer;
        return true;
    }
    cursor.rest.first = header_at(&cursor).key;
    HEAP_ADD(reader->heap, cursor, comes_first);
    return true;
}
