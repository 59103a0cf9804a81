/* Writing to files so that a failure, or a kill, loses nothing. */
#ifndef RSETS_IO_FILE_H
#define RSETS_IO_FILE_H

#include "base/error.h"
#include "base/text.h"

/* A file that is written beside its target, and takes its place only when it is complete. */
struct replacement {
    int fd;
    char *target;    /* NULL when fd is the target itself: a device or a pipe */
    char *temporary; /* NULL while the file has no name */
};

/* Follows symbolic links, and keeps the mode and owner of an existing target. Errors here do not
 * name the file. */
bool replacement_open(struct replacement *file, const char *path, struct error *err);

/* Both release the file. */
bool replacement_commit(struct replacement *file, struct error *err);
void replacement_discard(struct replacement *file);

bool write_all(int fd, struct text bytes, struct error *err);

/* Reads a small file, such as one in /proc or /sys. False, with errno set, if it cannot. */
bool read_small_file(const char *path, struct buffer *out);

#endif
