#include "io/source.h"

#include "io/tidy.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { CHUNK = 128 << 10, MAGIC = 4 };
enum encoding { UNDECIDED, UTF8, UTF16_LITTLE, UTF16_BIG };

struct source {
    int fd;
    bool started, ended;
    struct buffer raw; /* read, and not yet passed on */
    size_t raw_used;
    ZSTD_DStream *zstd;
    bool in_frame, zstd_full;
    enum encoding encoding;
    struct buffer coded; /* decompressed, and not yet UTF-8 */
    struct tidy tidy;
};

struct source *source_open(const char *path, struct error *err)
{
    int fd = string_is(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        error_set(err, ERROR_UNKNOWN, "%s", strerror(errno));
        return NULL;
    }
    struct source *source = memory_array(1, sizeof *source);

    source->fd = fd;
    return source;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->fd != STDIN_FILENO)
        close(source->fd);
    ZSTD_freeDStream(source->zstd);
    free(source->raw.at);
    free(source->coded.at);
    free(source->tidy.held.at);
    free(source);
}

bool starts_like_zstd(struct text bytes)
{
    size_t len = LESSER(bytes.len, MAGIC);
    bool skippable =
        len && (bytes.at[0] & 0xf0) == 0x50 && memcmp(bytes.at + 1, "\x2a\x4d\x18", len - 1) == 0;

    return skippable || (len && memcmp(bytes.at, "\x28\xb5\x2f\xfd", len) == 0);
}

static bool read_file(struct source *source, struct buffer *out, struct error *err)
{
    RESERVE(*out, CHUNK / 4);
    while (!source->ended) {
        ssize_t got = read(source->fd, out->at + out->len, LESSER(out->cap - out->len, CHUNK));

        if (got > 0) {
            out->len += (size_t)got;
            break;
        }
        if (got == 0)
            source->ended = true;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = source->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return FAIL(err, "%s", strerror(errno));
    }
    return true;
}

/* Names a kind of file that people give by mistake, and what to do with it. */
static bool check_kind(struct text head, struct error *err)
{
#define MAGIC_OF(bytes)                                                                            \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }
    static const struct {
        struct text magic;
        const char *advice;
    } kinds[] = {
        {MAGIC_OF("\x1f\x8b"), "compressed with gzip; pipe it in from zcat"},
        {MAGIC_OF("\x1f\x9d"), "compressed with compress; pipe it in from zcat"},
        {MAGIC_OF("\xfd\x37zXZ"), "compressed with xz; pipe it in from xzcat"},
        {MAGIC_OF("\x04\x22\x4d\x18"), "compressed with lz4; pipe it in from lz4cat"},
        {MAGIC_OF("7z\xbc\xaf"), "a 7z archive; unpack it"},
        {MAGIC_OF("PK\x03\x04"),
         "a zip archive or a spreadsheet (xlsx, ods); unpack it, or save it as CSV"},
        {MAGIC_OF("\xd0\xcf\x11\xe0"), "a spreadsheet (xls); save it as CSV"},
        {MAGIC_OF("PAR1\x15"), "a Parquet table; export it as CSV"},
        {MAGIC_OF("SQLite format 3\0"), "an SQLite database; export a table of it as CSV"},
        {MAGIC_OF("{\\rtf"), "rich text (RTF); save it as plain text"},
        {MAGIC_OF("\xff\xfe\0\0"), "text in UTF-32; convert it with iconv -f UTF-32 -t UTF-8"},
        {MAGIC_OF("\0\0\xfe\xff"), "text in UTF-32; convert it with iconv -f UTF-32 -t UTF-8"},
    };
#undef MAGIC_OF
    enum { TAR_MAGIC_AT = 257 };

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal((struct text){head.at, LESSER(head.len, kinds[i].magic.len)},
                       kinds[i].magic))
            return FAIL(err, "this is %s", kinds[i].advice);
    /* The block size comes between. */
    if (head.len > 4 && text_starts(head, "BZh") && text_starts(text_from(head, 4), "1AY&SY"))
        return FAIL(err, "this is compressed with bzip2; pipe it in from bzcat");
    if (head.len > TAR_MAGIC_AT && !head.at[TAR_MAGIC_AT - 1] &&
        text_starts(text_from(head, TAR_MAGIC_AT), "ustar"))
        return FAIL(err, "this is a tar archive; unpack it");
    return true;
}

static bool start(struct source *source, struct error *err)
{
    source->started = true;
    do {
        if (!read_file(source, &source->raw, err))
            return false;
    } while (!source->ended && source->raw.len < MAGIC &&
             starts_like_zstd(buffer_text(&source->raw)));
    struct text head = buffer_text(&source->raw);

    if (head.len > 1 && starts_like_zstd(head) && !(source->zstd = ZSTD_createDStream()))
        memory_exhausted();
    return true;
}

static bool decompress(struct source *source, struct buffer *out, struct error *err)
{
    RESERVE(*out, CHUNK);
    ZSTD_outBuffer to = {out->at + out->len, CHUNK, 0};

    while (!to.pos) {
        if (source->raw_used == source->raw.len && !source->zstd_full) {
            source->raw.len = source->raw_used = 0;
            if (!read_file(source, &source->raw, err))
                return false;
            if (!source->raw.len)
                return !source->in_frame || FAIL(err, "zstd data is cut off");
        }
        ZSTD_inBuffer from = {source->raw.at, source->raw.len, source->raw_used};
        size_t left = ZSTD_decompressStream(source->zstd, &to, &from);

        if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation)
            memory_exhausted();
        if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
            return FAIL(err,
                        "the zstd window is above the limit of 128 MiB; decompress it into a pipe");
        if (ZSTD_isError(left))
            return FAIL(err, "zstd data is damaged: %s", ZSTD_getErrorName(left));
        source->raw_used = from.pos;
        source->in_frame = left != 0;
        source->zstd_full = left != 0 && to.pos == to.size;
    }
    out->len += to.pos;
    return true;
}

static bool read_bytes(struct source *source, struct buffer *out, struct error *err)
{
    if (!source->started && !start(source, err))
        return false;
    if (source->zstd)
        return decompress(source, out, err);
    if (!source->raw.len)
        return read_file(source, out, err);
    put_text(out, buffer_text(&source->raw));
    source->raw.len = 0;
    return true;
}

/* Returns the length of the byte order mark. */
static size_t decide_encoding(struct source *source)
{
    struct text head = buffer_text(&source->coded);
    bool little = text_starts(head, "\xff\xfe"), big = text_starts(head, "\xfe\xff");
    size_t mark = little || big ? 2 : text_starts(head, "\xef\xbb\xbf") ? 3 : 0;

    if (!mark && head.len >= 4) {
        little = head.at[0] && !head.at[1] && head.at[2] && !head.at[3];
        big = !head.at[0] && head.at[1] && !head.at[2] && head.at[3];
    }
    source->encoding = little ? UTF16_LITTLE : big ? UTF16_BIG : UTF8;
    return mark;
}

static uint32_t utf16_unit(const struct source *source, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)source->coded.at + at;

    return source->encoding == UTF16_BIG ? (uint32_t)bytes[0] << 8 | bytes[1]
                                         : (uint32_t)bytes[1] << 8 | bytes[0];
}

static void convert(struct source *source, size_t at, struct buffer *out)
{
    struct buffer *coded = &source->coded;

    if (source->encoding == UTF8) {
        put_text(out, text_from(buffer_text(coded), at));
        at = coded->len;
    }
    for (; at + 2 <= coded->len; at += 2) {
        uint32_t code = utf16_unit(source, at);

        if (code >> 10 == 0x36) {
            if (at + 4 > coded->len)
                break;
            if (utf16_unit(source, at + 2) >> 10 == 0x37) {
                at += 2;
                code = 0x10000 + ((code & 0x3ff) << 10 | (utf16_unit(source, at) & 0x3ff));
            }
        }
        put_utf8(out, code);
    }
    coded->len -= at;
    if (coded->len)
        memmove(coded->at, coded->at + at, coded->len);
}

static bool read_utf8(struct source *source, struct buffer *out, struct error *err)
{
    for (size_t len = out->len; out->len == len;) {
        size_t had = source->coded.len, skip = 0;

        if (source->encoding == UTF8)
            return read_bytes(source, out, err);
        if (!read_bytes(source, &source->coded, err))
            return false;
        bool ended = source->coded.len == had;

        if (source->encoding == UNDECIDED) {
            if (source->coded.len < MAGIC && !ended)
                continue;
            if (!check_kind(buffer_text(&source->coded), err))
                return false;
            skip = decide_encoding(source);
        }
        convert(source, skip, out);
        if (ended)
            return !source->coded.len || FAIL(err, "UTF-16 text is cut off");
    }
    return true;
}

bool source_read(struct source *source, struct buffer *out, struct error *err)
{
    const size_t start = out->len;

    for (bool ended = false; !ended && out->len == start;) {
        if (!read_utf8(source, out, err))
            return false;
        ended = out->len == start;
        tidy_more(&source->tidy, out, start, ended);
    }
    return true;
}
