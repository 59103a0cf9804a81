/* Preloaded, it answers as a device cgroup does for the files in /dev that MOCK_DENIED names, and
 * as a file's mode does for those in MOCK_LOCKED. Each name in them has a space on both sides. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_named(const char *variable, const char *path)
{
    const char *names = getenv(variable);
    char name[300];

    if (!names || !strstr(path, "/dev/"))
        return false;
    (void)snprintf(name, sizeof name, " %s ", strrchr(path, '/') + 1);
    return strstr(names, name);
}

int access(const char *name, int type)
{
    if (is_named("MOCK_DENIED", name)) {
        errno = EPERM;
        return -1;
    }
    if (is_named("MOCK_LOCKED", name)) {
        errno = EACCES;
        return -1;
    }
    return faccessat(AT_FDCWD, name, type, 0);
}
