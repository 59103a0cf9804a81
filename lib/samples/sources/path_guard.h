/* Tells with one system call that many paths still lead to the files that they led to. Looking each
 * of them up again would cost three times as much as reading its file. */
#ifndef RSETS_SAMPLES_SOURCES_PATH_GUARD_H
#define RSETS_SAMPLES_SOURCES_PATH_GUARD_H

#include <stdbool.h>

struct path_guard;

struct path_guard *path_guard_create(void);
void path_guard_destroy(struct path_guard *guard);

/* Guards each name on the way to the file, also within symbolic links. */
void path_guard_add(struct path_guard *guard, const char *path);

/* False from the time that a guarded name is removed, renamed or replaced, or a path could not be
 * guarded. A mount on top of a path goes unnoticed. */
bool path_guard_holds(struct path_guard *guard);

#endif
