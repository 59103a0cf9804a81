/* Stands in for what lies outside the folder: /proc, and schedulers' clients. The linker sends the
 * library's calls here, so no input starts a program. */
#include "fuzz.h"
#include "hardware/sysfs.h"
#include "io/file.h"

#include <unistd.h>

#define REAL(name) __asm__("__real_" #name)
#define WRAP(name) __asm__("__wrap_" #name)

struct client;

bool real_read(const char *path, struct buffer *out) REAL(read_small_file);
bool recorded_read(const char *path, struct buffer *out) WRAP(read_small_file);
void real_list(struct store *store, const char *folder, const char *name, struct paths *paths)
    REAL(sysfs_list);
void recorded_list(struct store *store, const char *folder, const char *name, struct paths *paths)
    WRAP(sysfs_list);
bool recorded_run(const char *const *argv, double timeout, uint64_t size_limit, struct buffer *out,
                  struct error *err) WRAP(client_run);
struct client *recorded_start(const char *const *argv, char *const *environment, struct buffer *out)
    WRAP(client_start);
bool recorded_finish(struct client *client, double timeout, uint64_t size_limit, struct error *err)
    WRAP(client_finish);
void recorded_abandon(struct client *client) WRAP(client_abandon);

/* Our parent is proc/parent in the folder, and any other process is there under its id. */
static const char *recorded_path(const char *path, struct buffer *out)
{
    SCOPED struct buffer parent = {0};

    put_format(&parent, "/proc/%ld/", (long)getppid());
    if (text_starts(text_of(path), buffer_string(&parent)))
        put_format(out, "proc/parent/%s", path + parent.len);
    else if (text_starts(text_of(path), "/proc"))
        put_string(out, path + 1);
    else
        put_string(out, path);
    return buffer_string(out);
}

/* A recorded environment has a variable on each line. */
bool recorded_read(const char *path, struct buffer *out)
{
    SCOPED struct buffer name = {0};

    if (!real_read(recorded_path(path, &name), out))
        return false;
    for (size_t i = 0; text_ends(text_of(path), "/environ") && i < out->len; i++)
        if (out->at[i] == '\n')
            out->at[i] = '\0';
    return true;
}

void recorded_list(struct store *store, const char *folder, const char *name, struct paths *paths)
{
    SCOPED struct buffer path = {0};

    if (!folder[0])
        folder = ".";
    real_list(store, recorded_path(folder, &path), name, paths);
}

/* The answer is the file PROGRAM/WORD, for the last word that has one. A word's slashes are _. */
static bool find_answer(const char *const *argv, struct buffer *out)
{
    size_t count = 0;

    while (argv[count])
        count++;
    while (--count) {
        SCOPED struct buffer path = {0}, answer = {0};

        put_format(&path, "%s/", argv[0]);
        for (const char *c = argv[count]; *c; c++)
            put_char(&path, (char)(*c == '/' ? '_' : *c));
        if (real_read(buffer_string(&path), &answer)) {
            put_text(out, buffer_text(&answer));
            return true;
        }
    }
    return false;
}

bool recorded_run(const char *const *argv, double timeout, uint64_t size_limit, struct buffer *out,
                  struct error *err)
{
    (void)timeout, (void)size_limit;
    return find_answer(argv, out) || FAIL(err, "it is not recorded");
}

struct client *recorded_start(const char *const *argv, char *const *environment, struct buffer *out)
{
    (void)environment;
    return find_answer(argv, out) && out->len ? (struct client *)out : NULL;
}

bool recorded_finish(struct client *client, double timeout, uint64_t size_limit, struct error *err)
{
    (void)timeout, (void)size_limit;
    return client || FAIL(err, "it is not recorded");
}

void recorded_abandon(struct client *client)
{
    (void)client;
}
