/* The kernel's tables of mounts. */
#ifndef RSETS_IO_MOUNT_TABLE_H
#define RSETS_IO_MOUNT_TABLE_H

#include "base/store.h"

/* As written. Only mountinfo has the device's numbers, and a root other than "/",
 * and the options of the mount apart from those of its file system. */
struct mount_row {
    struct text device, root, point, mount_options, source, type, options;
};

/* Reads a line of mountinfo, or else of mounts. False if it is too short. */
bool mount_row_parse(struct text line, bool info, struct mount_row *row);

/* The kernel writes white space and backslashes as \ooo. Gives an atom. */
const char *mount_unescape(struct store *store, struct text text);

#endif
