#include "samples/sources/path_guard.h"

#include "base/map.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_NESTED_LINKS = 8 };

struct path_guard {
    int inotify;
    bool broken;
    struct map folders; /* from a real path to its watch */
    struct map names;   /* each is a watch, and a name in its folder */
    struct map plain;   /* the real paths that are guarded, and are no links */
    struct buffer key;
};

struct path_guard *path_guard_create(void)
{
    struct path_guard *guard = memory_array(1, sizeof *guard);

    guard->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    guard->broken = guard->inotify < 0;
    return guard;
}

void path_guard_destroy(struct path_guard *guard)
{
    if (!guard)
        return;
    if (guard->inotify >= 0)
        close(guard->inotify);
    map_free(&guard->folders);
    map_free(&guard->names);
    map_free(&guard->plain);
    memory_release(&guard->key);
    free(guard);
}

static struct text name_key(struct path_guard *guard, int watch, struct text name)
{
    guard->key.len = 0;
    put_text(&guard->key, BYTES_OF(watch));
    put_text(&guard->key, name);
    return buffer_text(&guard->key);
}

/* The kernel does not hear of what another machine changes. */
static bool is_local(const char *folder)
{
    struct statfs system;

    if (statfs(folder, &system))
        return false;
    const uint32_t type = (uint32_t)system.f_type;

    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

/* Negative if the folder cannot be watched. */
static int watch_folder(struct path_guard *guard, struct buffer *folder)
{
    const size_t known = map_find(&guard->folders, buffer_text(folder));

    if (known != MAP_ABSENT)
        return (int)known;
    const char *path = folder->len ? buffer_string(folder) : "/";

    if (!is_local(path))
        return -1;
    const int watch = inotify_add_watch(guard->inotify, path, IN_DELETE | IN_MOVE);

    if (watch >= 0)
        map_index(&guard->folders, buffer_text(folder), (size_t)watch);
    return watch;
}

static bool walk(struct path_guard *guard, struct buffer *place, struct text path, int depth);

/* A name is guarded before it is read, so that no change falls between the two. */
static bool enter(struct path_guard *guard, struct buffer *place, struct text name, int depth)
{
    const size_t folder_len = place->len;
    const int watch = watch_folder(guard, place);
    char target[PATH_MAX];

    if (watch < 0)
        return false;
    put_char(place, '/');
    put_text(place, name);
    if (map_has(&guard->plain, buffer_text(place)))
        return true;
    map_add(&guard->names, name_key(guard, watch, name));
    const ssize_t len = readlink(buffer_string(place), target, sizeof target);

    if (len < 0)
        return errno == EINVAL && map_add(&guard->plain, buffer_text(place));
    place->len = folder_len;
    return depth < MOST_NESTED_LINKS &&
           walk(guard, place, (struct text){target, (size_t)len}, depth + 1);
}

static void leave(struct buffer *place)
{
    const char *slash = memrchr(buffer_string(place), '/', place->len);

    place->len = slash ? (size_t)(slash - place->at) : 0;
}

/* Moves place along the path. It has no links in it, and is empty for the root. */
static bool walk(struct path_guard *guard, struct buffer *place, struct text path, int depth)
{
    struct text name;

    if (text_starts(path, "/"))
        place->len = 0;
    while (text_split(&path, '/', &name)) {
        if (text_is(name, ".."))
            leave(place);
        else if (name.len && !text_is(name, ".") && !enter(guard, place, name, depth))
            return false;
    }
    return true;
}

void path_guard_add(struct path_guard *guard, const char *path)
{
    SCOPED struct buffer place = {0};
    char start[PATH_MAX] = "";

    if (guard->broken)
        return;
    guard->broken = (path[0] != '/' && !getcwd(start, sizeof start)) ||
                    !walk(guard, &place, text_of(start), 0) ||
                    !walk(guard, &place, text_of(path), 0);
}

/* An event without a name says that a watch has ended, or that events were lost. */
static bool any_guarded(struct path_guard *guard, struct text events)
{
    struct inotify_event event;

    for (size_t at = 0; at < events.len; at += sizeof event + event.len) {
        memcpy(&event, events.at + at, sizeof event);
        if (!event.len)
            return true;
        const struct text name = text_of(events.at + at + sizeof event);

        if (map_has(&guard->names, name_key(guard, event.wd, name)))
            return true;
    }
    return false;
}

bool path_guard_holds(struct path_guard *guard)
{
    char events[4096];

    while (!guard->broken) {
        const ssize_t got = read(guard->inotify, events, sizeof events);

        if (got < 0 && errno == EAGAIN)
            return true;
        guard->broken = got <= 0 || any_guarded(guard, (struct text){events, (size_t)got});
    }
    return false;
}
