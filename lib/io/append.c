/* Appending to a history that many processes write, any of which may be killed. */
#include "io/file.h"
#include "io/frame.h"
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

/* The end of a file, as the next writer finds it. */
struct tail {
    size_t sound; /* the length of the whole records */
    bool compressed, needs_newline;
};

/* Whether a cut-off frame starts with a whole line. Ours hold one record each, so such a frame
 * came from another compressor, and cutting it away would lose records. */
static bool yields_whole_line(struct text frame)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer from = {frame.at, frame.len, 0};
    char chunk[1 << 14];
    bool line_ended = false, more = false;

    if (!stream)
        memory_exhausted();
    while (!more) {
        ZSTD_outBuffer to = {chunk, sizeof chunk, 0};

        if (ZSTD_isError(ZSTD_decompressStream(stream, &to, &from)) || !to.pos)
            break;
        more = line_ended || memchr(chunk, '\n', to.pos - 1);
        line_ended = chunk[to.pos - 1] == '\n';
    }
    ZSTD_freeDStream(stream);
    return more;
}

/* What a power cut leaves where the file's new length reached the disk and its data did not. */
static bool is_all_zeros(struct text bytes)
{
    return !bytes.at[0] && memcmp(bytes.at, bytes.at + 1, bytes.len - 1) == 0;
}

static bool find_zstd_tail(struct text file, struct tail *tail, struct error *err)
{
    while (tail->sound < file.len) {
        struct text rest = text_from(file, tail->sound);
        size_t len = ZSTD_findFrameCompressedSize(rest.at, rest.len);

        if (ZSTD_isError(len))
            return (ZSTD_getErrorCode(len) == ZSTD_error_srcSize_wrong && starts_like_zstd(rest) &&
                    !yields_whole_line(rest)) ||
                   is_all_zeros(rest) ||
                   FAIL(err, "zstd data is damaged at byte %zu; not appending", tail->sound);
        tail->sound += len;
    }
    return true;
}

/* The file may have been cut and filled again since tail->sound was true of it. */
static bool resume_zstd_tail(struct text file, struct tail *tail, struct error *err)
{
    struct error ignored = {0};

    if (tail->sound && find_zstd_tail(file, tail, &ignored) && tail->sound == file.len)
        return true;
    tail->sound = 0;
    return find_zstd_tail(file, tail, err);
}

static void find_plain_tail(struct text file, struct tail *tail)
{
    const char *newline = memrchr(file.at, '\n', file.len);
    struct text last = newline ? text_between(newline + 1, file.at + file.len) : file;
    bool torn = text_starts(last, "{") && !frame_scan(&(struct frame){0}, last);

    tail->sound = torn ? file.len - last.len : file.len;
    tail->needs_newline = last.len && !torn;
}

static bool is_yaml(struct text text)
{
    return text_starts(text, "---") || text_starts(text, "rset:");
}

static bool find_tail(int fd, size_t size, struct text records, struct tail *tail,
                      struct error *err)
{
    void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    struct text file = {mapped, size};
    bool ok = true;

    if (mapped == MAP_FAILED)
        return FAIL(err, "%s", strerror(errno));
    tail->compressed = starts_like_zstd(file) && (size > 1 || tail->compressed);
    if (tail->compressed)
        ok = resume_zstd_tail(file, tail, err);
    else if (text_starts(file, "\xff\xfe") || text_starts(file, "\xfe\xff"))
        ok = FAIL(err, "cannot append to UTF-16 text; rewrite it with rconvert first");
    else if ((is_yaml(file) && text_starts(records, "{")) ||
             (text_starts(file, "{") && is_yaml(records)))
        ok = FAIL(err, "JSON and YAML cannot share a file; choose its format with --to");
    else
        find_plain_tail(file, tail);
    munmap(mapped, size);
    return ok;
}

/* Locks the file that has the name now: it may be replaced or rotated while we wait. */
static int open_locked(const char *path, struct stat *status)
{
    for (;;) {
        int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666), locked;
        struct stat named;

        if (fd < 0)
            return -1;
        while ((locked = flock(fd, LOCK_EX)) != 0 && errno == EINTR)
            continue;
        if (locked != 0 || fstat(fd, status) != 0) {
            int cause = errno;

            close(fd);
            errno = cause;
            return -1;
        }
        if (stat(path, &named) == 0 && named.st_ino == status->st_ino &&
            named.st_dev == status->st_dev)
            return fd;
        close(fd);
    }
}

static bool append_locked(int fd, const struct stat *status, struct text records, bool compress,
                          struct append_mark *mark, struct error *err)
{
    bool regular = S_ISREG(status->st_mode);
    size_t size = regular ? (size_t)status->st_size : 0;
    bool marked =
        mark->device == status->st_dev && mark->inode == status->st_ino && mark->size <= size;
    struct tail tail = {.sound = marked ? mark->size : 0, .compressed = compress};
    SCOPED struct buffer bytes = {0};

    if (size && !find_tail(fd, size, records, &tail, err))
        return false;
    if (tail.sound < size) {
        if (ftruncate(fd, (off_t)tail.sound) != 0)
            return FAIL(err, "%s", strerror(errno));
        error_warn(err, "removed an unfinished record of %zu bytes before appending",
                   size - tail.sound);
    }
    if (tail.needs_newline)
        put_char(&bytes, '\n');
    while (tail.compressed && records.len) {
        const char *newline = memchr(records.at, '\n', records.len);
        size_t len = newline ? (size_t)(newline - records.at) + 1 : records.len;

        put_zstd(&bytes, (struct text){records.at, len});
        records = text_from(records, len);
    }
    put_text(&bytes, records);
    *mark = (struct append_mark){status->st_dev, status->st_ino, tail.sound + bytes.len};
    if (write_all(fd, buffer_text(&bytes), err) &&
        (!regular || fsync(fd) == 0 || FAIL(err, "%s", strerror(errno))))
        return true;
    if (regular && ftruncate(fd, (off_t)tail.sound) != 0)
        error_append(err, "; an unfinished record is left at its end");
    return false;
}

bool append_records(const char *path, struct text records, bool compress, struct append_mark *mark,
                    struct error *err)
{
    struct stat status;
    int fd = open_locked(path, &status);

    if (fd < 0)
        return FAIL(err, "%s", strerror(errno));
    bool ok = append_locked(fd, &status, records, compress, mark, err);

    return (close(fd) == 0 || !ok || FAIL(err, "%s", strerror(errno))) && ok;
}
