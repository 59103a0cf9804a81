/* The folder in which each execution runs. */
#include "fuzz.h"
#include "io/file.h"
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct buffer folder;
static int home;
static bool written;

static bool stays_inside(struct text path)
{
    return path.len && path.at[0] != '/' && !text_contains(path, "..") && !text_is(path, "-");
}

struct source *real_source_open(struct origin origin, const char *encoding,
                                struct error *err) __asm__("__real_source_open");
struct source *confined_open(struct origin origin, const char *encoding,
                             struct error *err) __asm__("__wrap_source_open");

/* Inputs name other files, as slurm.conf's Include does. The linker sends those calls here. */
struct source *confined_open(struct origin origin, const char *encoding, struct error *err)
{
    const bool is_inside = origin.kind == ORIGIN_PATH && stays_inside(text_of(origin.name));

    if (!is_inside && origin.kind != ORIGIN_MEMORY)
        origin = origin_of("");
    return real_source_open(origin, encoding, err);
}

static void remove_folder(void)
{
    rmdir(folder.at);
}

void scratch_create(void)
{
    const char *parent = getenv("TMPDIR");

    put_format(&folder, "%s/rsets-fuzz-XXXXXX", parent ? parent : "/tmp");
    buffer_string(&folder);
    home = open(".", O_PATH | O_CLOEXEC);
    EXPECT(home >= 0 && mkdtemp(folder.at), "cannot make %s: %s", folder.at, strerror(errno));
    (void)atexit(remove_folder);
}

void scratch_enter(void)
{
    EXPECT(chdir(folder.at) == 0, "cannot enter %s: %s", folder.at, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

void scratch_leave(void)
{
    EXPECT((!written || nftw(".", remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0) &&
               fchdir(home) == 0,
           "cannot empty %s: %s", folder.at, strerror(errno));
    written = false;
}

static void make_room(const char *path)
{
    SCOPED struct buffer parent = {0};

    written = true;
    for (const char *c = path; *c; c++) {
        if (*c == '/')
            mkdir(buffer_string(&parent), 0700);
        put_char(&parent, *c);
    }
    unlink(path);
}

/* The target is named from the top of the folder, so that no chain of links leaves it. */
static void make_link(const char *path, const char *target)
{
    SCOPED struct buffer whole = {0};

    make_room(path);
    put_format(&whole, "%s/%s", folder.at, target);
    (void)symlink(buffer_string(&whole), path);
}

/* A path that cannot be made, since a file is in its way, is left out. */
void scratch_write(const char *path, struct text content)
{
    struct error err;

    make_room(path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (fd >= 0)
        EXPECT(write_all(fd, content, &err) && close(fd) == 0, "cannot write %s: %s", path,
               strerror(errno));
}

/* Takes the content up to the next heading from rest, and then that heading. */
static struct text take_content(struct text *rest, struct text *next_path)
{
    const struct text all = *rest;
    struct text line;

    *next_path = (struct text){0};
    for (const char *end = all.at; text_line(rest, &line); end = rest->at) {
        if (line.len > 8 && line.len < 200 && text_starts(line, "==> ") &&
            text_ends(line, " <==")) {
            *next_path = (struct text){line.at + 4, line.len - 8};
            return text_between(all.at, end);
        }
    }
    return all;
}

struct text scratch_unpack(struct text bundle)
{
    struct text path;
    const struct text first = take_content(&bundle, &path);

    while (path.at) {
        SCOPED struct buffer name = {0};

        put_text(&name, path);
        const struct text content = take_content(&bundle, &path);

        if (!stays_inside(text_of(buffer_string(&name))))
            continue;
        char *arrow = strstr(name.at, " -> ");

        if (arrow) {
            *arrow = '\0';
            make_link(name.at, arrow + strlen(" -> "));
        } else {
            scratch_write(name.at, content);
        }
    }
    return first;
}
