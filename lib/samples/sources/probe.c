#include "samples/sources/path_guard.h"
#include "samples/sources/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Descriptors that are left for the output and for libraries. */
enum { SPARE_DESCRIPTORS = 32, LARGEST_FILE = 1 << 26 };

/* Fewer files are cheap to look up for each sample, and a user may have only so many guards. */
enum { FEWEST_GUARDED = 32 };

struct probe_file {
    const char *path; /* with the root */
    int fd;           /* -1 while it is closed */
    bool replaceable; /* it is a recording, and not the kernel's own */
    bool refused;     /* by its last read, as something that the device does not have */
    bool answered;    /* by any read */
    dev_t device;
    ino_t inode;
};

struct listing {
    const char *folder, *pattern; /* the folder with the root */
    uint64_t digest;
};

NAMED_VECTOR(names, const char *);

struct watched {
    struct watch watch;
    struct probe_file *file;
    size_t metric_order, order; /* of the first with its metric, and with its resource too */
};

struct probe {
    struct store *store;
    struct store *own; /* for what ends with the probe */
    struct probe_settings settings;
    const char *root; /* as given, so a link to the tree may be turned to another; "" for / */
    long descriptors;
    VECTOR(struct probe_file *) files;
    VECTOR(struct watched) watched;
    VECTOR(struct listing) listings;
    struct map listed, orders;
    bool sorted;
    struct path_guard *guard; /* of the recorded files, or NULL */
    size_t recorded, guarded; /* how many files are recordings; how many the guard was shown */
    bool look_up;             /* the next sample does not rely on the guard */
    bool in_place;            /* the guard says that no file has been replaced */
    struct buffer content;
};

struct probe *probe_create(struct store *store, const struct probe_settings *settings,
                           struct error *err)
{
    const char *given = settings->root ? settings->root : "/";
    SCOPED char *root = realpath(given, NULL);
    struct stat status;

    if (!root || stat(root, &status) || !S_ISDIR(status.st_mode)) {
        error_set(err, ERROR_UNKNOWN, "%s: %s", given, strerror(root ? ENOTDIR : errno));
        return NULL;
    }
    struct probe *probe = memory_array(1, sizeof *probe);
    const char *prefix = string_is(root, "/") ? "" : given;

    *probe = (struct probe){.store = store,
                            .own = store_create(),
                            .settings = *settings,
                            .root = atom_of(store, prefix),
                            .descriptors = sysconf(_SC_OPEN_MAX)};
    return probe;
}

static void close_file(struct probe_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

void probe_destroy(struct probe *probe)
{
    if (!probe)
        return;
    for (size_t i = 0; i < probe->files.len; i++)
        close_file(probe->files.at[i]);
    memory_release(&probe->files);
    memory_release(&probe->watched);
    memory_release(&probe->listings);
    memory_release(&probe->content);
    path_guard_destroy(probe->guard);
    map_free(&probe->listed);
    map_free(&probe->orders);
    store_destroy(probe->own);
    free(probe);
}

struct store *probe_store(const struct probe *probe)
{
    return probe->store;
}

const struct probe_settings *probe_settings(const struct probe *probe)
{
    return &probe->settings;
}

const char *probe_format(struct probe *probe, const char *format, ...)
{
    SCOPED struct buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    put_format_list(&text, format, arguments);
    va_end(arguments);
    return atom(probe->store, buffer_text(&text));
}

static const char *rooted(struct probe *probe, const char *path)
{
    return probe_format(probe, "%s/%s", probe->root, path);
}

/* Returns a digest of the names that does not depend on their order. names may be NULL. */
static uint64_t list_folder(struct probe *probe, const struct listing *listing, struct names *names)
{
    DIR *folder = opendir(listing->folder);
    uint64_t digest = 0;

    if (!folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.' || fnmatch(listing->pattern, entry->d_name, 0))
            continue;
        digest ^= hash_bytes(entry->d_name, strlen(entry->d_name));
        if (names)
            PUSH(*names, atom_of(probe->store, entry->d_name));
    }
    closedir(folder);
    return digest;
}

static void remember_listing(struct probe *probe, struct listing listing)
{
    const char *const key[] = {listing.folder, listing.pattern};

    if (map_add(&probe->listed, BYTES_OF(key)))
        PUSH(probe->listings, listing);
}

const char *const *probe_list(struct probe *probe, const char *folder, const char *pattern)
{
    struct listing listing = {.folder = rooted(probe, folder),
                              .pattern = atom_of(probe->own, pattern)};
    SCOPED struct names names = {0};

    listing.digest = list_folder(probe, &listing, &names);
    remember_listing(probe, listing);
    SORT(names, by_natural_order);
    PUSH(names, NULL);
    return store_intern(probe->own, (const void *)names.at, names.len * sizeof *names.at);
}

bool probe_outdated(struct probe *probe)
{
    /* The guard does not see mounts. */
    probe->look_up = true;
    for (size_t i = 0; i < probe->listings.len; i++)
        if (list_folder(probe, &probe->listings.at[i], NULL) != probe->listings.at[i].digest)
            return true;
    return false;
}

const char *probe_resolve(struct probe *probe, const char *path)
{
    SCOPED char *target = realpath(rooted(probe, path), NULL);
    SCOPED char *root = probe->root[0] ? realpath(probe->root, NULL) : NULL;
    const size_t len = root ? strlen(root) : 0;

    if (!target || (root && strncmp(target, root, len) != 0) || target[len] != '/')
        return NULL;
    return atom_of(probe->store, target + len + 1);
}

static bool is_the_kernels(int fd)
{
    struct statfs system;

    return !fstatfs(fd, &system) &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static bool open_file(const struct probe *probe, struct probe_file *file)
{
    struct stat status = {0};

    close_file(file);
    file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    file->replaceable =
        file->fd >= 0 && probe->root[0] && !is_the_kernels(file->fd) && !fstat(file->fd, &status);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return file->fd >= 0;
}

/* A file in /proc may come in pieces, but none is as short as a number. */
static bool read_content(const struct probe_file *file, struct buffer *content)
{
    for (content->len = 0; content->len < LARGEST_FILE;) {
        RESERVE(*content, 4096);
        ssize_t got = pread(file->fd, content->at + content->len, content->cap - content->len,
                            (off_t)content->len);

        if (got < 0 && errno != EINTR)
            return false;
        content->len += (size_t)GREATER(got, 0);
        if (!got || (got > 0 && content->len < 64))
            return true;
    }
    return false;
}

/* Whoever keeps a recorded tree up to date may put a new file in the place of the old. */
static bool was_replaced(const struct probe *probe, const struct probe_file *file)
{
    struct stat named;

    if (!file->replaceable || probe->in_place)
        return false;
    return stat(file->path, &named) || file->inode != named.st_ino || file->device != named.st_dev;
}

void probe_begin_sample(struct probe *probe)
{
    if (!probe->settings.repeats || probe->recorded < FEWEST_GUARDED)
        return;
    if (!probe->guard)
        probe->guard = path_guard_create();
    for (; probe->guarded < probe->files.len; probe->guarded++) {
        const struct probe_file *file = probe->files.at[probe->guarded];

        if (file->replaceable)
            path_guard_add(probe->guard, file->path);
        /* It may have been replaced since it was opened. */
        probe->look_up = true;
    }
    probe->in_place = !probe->look_up && path_guard_holds(probe->guard);
    probe->look_up = false;
}

/* Drivers list files that a model cannot answer. Reading one fails with one of these errors, or
 * gives "N/A (no PMA)". A device that is lost, busy or in reset gives others. */
static void note_answer(struct probe_file *file, bool ok, struct text content)
{
    if (ok)
        file->refused = content.len && content.at[0] == 'N' && text_starts(content, "N/A");
    else
        file->refused = errno == EOPNOTSUPP || errno == ENODATA || errno == EINVAL;
    file->answered = file->answered || (ok && !file->refused);
}

struct text probe_read(struct probe *probe, struct probe_file *file)
{
    if (!file)
        return (struct text){0};
    const bool is_open = (file->fd >= 0 && !was_replaced(probe, file)) || open_file(probe, file);
    const bool ok = is_open && read_content(file, &probe->content);

    note_answer(file, ok, buffer_text(&probe->content));
    /* A device that comes back has new files. */
    if (!ok || file->fd > probe->descriptors - SPARE_DESCRIPTORS)
        close_file(file);
    return ok ? buffer_text(&probe->content) : (struct text){0};
}

bool probe_unsupported(const struct probe_file *file)
{
    return !file || (file->refused && !file->answered);
}

void series_drop_unsupported(struct series *series)
{
    size_t kept = 0;

    for (size_t i = 0; i < series->values.len; i++)
        if (!isinf(series->values.at[i].value))
            series->values.at[kept++] = series->values.at[i];
    if (kept) {
        series->values.len = kept;
        return;
    }
    for (size_t i = 0; i < series->values.len; i++)
        series->values.at[i].value = UNKNOWN;
}

bool probe_count(struct probe *probe, struct probe_file *file, uint64_t *count)
{
    const struct text content = probe_read(probe, file);

    return content.at && text_to_u64(text_trim(content), count);
}

const char *probe_text(struct probe *probe, const char *path)
{
    struct probe_file file = {rooted(probe, path), -1};
    const struct text content = probe_read(probe, &file);

    close_file(&file);
    return content.at ? atom(probe->store, text_trim(content)) : NULL;
}

struct probe_file *probe_open(struct probe *probe, const char *path)
{
    struct probe_file file = {rooted(probe, path), -1};

    if (!open_file(probe, &file))
        return NULL;
    if (file.fd > probe->descriptors - SPARE_DESCRIPTORS)
        close_file(&file);
    probe->recorded += file.replaceable;
    PUSH(probe->files, store_copy(probe->own, &file, 1, sizeof file));
    return LAST(probe->files);
}

bool probe_watch(struct probe *probe, const struct watch *watch)
{
    struct watched watched = {.watch = *watch, .file = probe_open(probe, watch->path)};

    if (!watched.file)
        return false;
    const char *const key[] = {atom_of(probe->store, watch->metric.name),
                               atom_of(probe->store, watch->resource)};

    watched.watch.metric.name = key[0];
    watched.watch.resource = key[1];
    watched.metric_order = map_index(&probe->orders, BYTES_OF(key[0]), probe->watched.len);
    watched.order = map_index(&probe->orders, BYTES_OF(key), probe->watched.len);
    PUSH(probe->watched, watched);
    probe->sorted = false;
    return true;
}

ORDER_BY_2(by_order, struct watched, metric_order, order)

static long double read_watched(struct probe *probe, const struct watched *watched)
{
    const struct watch *watch = &watched->watch;
    const struct text content = probe_read(probe, watched->file);
    long double number;

    if (probe_unsupported(watched->file))
        return UNSUPPORTED;
    if (!content.at || !text_to_real(text_trim(content), &number) || fabsl(number) > 0x1p64L ||
        (watch->saturated && number == (long double)watch->saturated) ||
        (watch->metric.kind == SERIES_COUNTER && number < 0))
        return UNKNOWN;
    return watch->scale > 0 ? number * watch->scale : number;
}

void probe_read_watched(struct probe *probe, struct sample *sample)
{
    size_t series = 0;

    if (!probe->sorted)
        SORT(probe->watched, by_order);
    probe->sorted = true;
    for (size_t i = 0; i < probe->watched.len; i++) {
        const struct watched *watched = &probe->watched.at[i], *before = i ? watched - 1 : NULL;
        const long double value = read_watched(probe, watched);

        if (!before || before->metric_order != watched->metric_order)
            series = sample_series(sample, &watched->watch.metric);
        if (before && before->order == watched->order)
            LAST(sample->series.at[series].values).value += value;
        else
            sample_put(sample, series, watched->watch.resource, value);
        if (i + 1 == probe->watched.len || watched[1].metric_order != watched->metric_order)
            series_drop_unsupported(&sample->series.at[series]);
    }
}
