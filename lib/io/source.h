/* The bytes of a file or pipe as UTF-8: decompressed, and tidied as io/tidy.h says. */
#ifndef RSETS_IO_SOURCE_H
#define RSETS_IO_SOURCE_H

#include "base/error.h"
#include "base/text.h"

struct source;

/* "-" is standard input. */
struct source *source_open(const char *path, struct error *err);
void source_close(struct source *source);

/* Appends some bytes to out, waiting only while there are none. Appends nothing at the end. */
bool source_read(struct source *source, struct buffer *out, struct error *err);

/* Whether bytes starts as a zstd frame does. It may be shorter than the magic number. */
bool starts_like_zstd(struct text bytes);

#endif
