#include "io/output.h"

#include "io/append.h"
#include "io/codec.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Compression works better on more at a time. */
enum { PLAIN_BATCH = 64 << 10, COMPRESSED_BATCH = 4 << 20, PART_BATCH = 8 << 20 };

struct output {
    char *path; /* NULL for standard output */
    bool append;
    const struct codec *codec; /* NULL for plain text */
    struct replacement file;
    struct buffer pending;
    uint64_t drained;
};

static bool blame(const struct output *output, struct error *err)
{
    return FAIL_IN(err, "%s: ", output->path ? output->path : "standard output");
}

static void release(struct output *output)
{
    replacement_discard(&output->file);
    free(output->pending.at);
    free(output->path);
    free(output);
}

/* A pipe or a device has no end to mend, and a pipe must stay open from one record to the next. */
static bool is_special(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

struct output *output_open(const char *path, bool append, bool compress, struct error *err)
{
    struct output *output = memory_array(1, sizeof *output);

    *output = (struct output){.codec = compress ? &codec_zstd : NULL, .file.fd = -1};
    if (!path || string_is(path, "-"))
        return output;
    output->path = memcpy(memory_array(strlen(path) + 1, 1), path, strlen(path) + 1);
    if (text_ends(text_of(path), ".zst"))
        output->codec = &codec_zstd;
    else if (text_ends(text_of(path), ".gz"))
        output->codec = &codec_gzip;
    output->append = append && !is_special(path);
    if (output->append || replacement_open(&output->file, path, err))
        return output;
    blame(output, err);
    release(output);
    return NULL;
}

struct buffer *output_buffer(struct output *output)
{
    return &output->pending;
}

int output_descriptor(const struct output *output)
{
    return output->path ? output->file.fd : STDOUT_FILENO;
}

static bool write_pending(struct output *output, struct error *err)
{
    struct text records = buffer_text(&output->pending);
    SCOPED struct buffer frame = {0};

    if (!records.len)
        return true;
    output->pending.len = 0;
    output->drained += records.len;
    if (output->append) {
        if (append_records(output->path, records, output->codec, err))
            return true;
        if (err->kind == ERROR_FULL) {
            output->pending.len = records.len;
            output->drained -= records.len;
        }
        return blame(output, err);
    }
    if (output->codec) {
        put_frame(output->codec, &frame, records);
        records = buffer_text(&frame);
    }
    return write_all(output_descriptor(output), records, err) || blame(output, err);
}

bool output_drain(struct output *output, struct error *err)
{
    const size_t batch = output->codec || output->append ? COMPRESSED_BATCH : PLAIN_BATCH;

    return output->pending.len < batch || write_pending(output, err);
}

bool output_drain_part(struct output *output, struct error *err)
{
    if (output->append || output->pending.len < PART_BATCH)
        return true;
    const char last = output->pending.at[--output->pending.len];

    if (!write_pending(output, err))
        return false;
    put_char(&output->pending, last);
    return true;
}

uint64_t output_drained(const struct output *output)
{
    return output->drained;
}

bool output_flush(struct output *output, struct error *err)
{
    /* Nobody reads a replacement before it is complete. */
    return output->file.target || write_pending(output, err);
}

bool output_commit(struct output *output, struct error *err)
{
    bool ok = write_pending(output, err);

    if (ok && output->path && !output->append) {
        ok = replacement_commit(&output->file, err) || blame(output, err);
    } else if (ok && !output->path) {
        /* NFS reports a failed write when any descriptor of the file is closed. */
        int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

        if (copy >= 0 && close(copy) != 0)
            ok = FAIL(err, "standard output: %s", strerror(errno));
    }
    release(output);
    return ok;
}

void output_discard(struct output *output)
{
    struct error ignored = {0};

    if (!output)
        return;
    if (!output->append)
        output_flush(output, &ignored);
    release(output);
}
