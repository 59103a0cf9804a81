/* Block devices that are no disks of a machine. */
#ifndef RSETS_MODEL_MEDIA_H
#define RSETS_MODEL_MEDIA_H

#include <stdbool.h>

/* Whether the device is empty, made by the kernel, or emulated by a BMC. The arguments are plain
 * text, and NULL where unknown. */
bool is_virtual_medium(const char *name, const char *model, const char *size);

#endif
