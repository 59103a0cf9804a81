/* Where a command's results go: standard output, a file that is replaced, or one appended to. */
#ifndef RSETS_IO_OUTPUT_H
#define RSETS_IO_OUTPUT_H

#include "base/error.h"
#include "base/text.h"

struct output;

/* path NULL or "-" is standard output. compress means zstd, but a name that ends in .zst or
 * .gz chooses for itself. Errors of all these calls name the file. */
struct output *output_open(const char *path, bool append, bool compress, struct error *err);

/* Callers write whole records here, and then call output_drain. */
struct buffer *output_buffer(struct output *output);

/* The descriptor that is written to; -1 for a file that is appended to, which is opened anew for
 * each write. */
int output_descriptor(const struct output *output);

/* Writes the buffer out if it has grown large. */
bool output_drain(struct output *output, struct error *err);

/* The same in the middle of a long record. It leaves the last byte, which tells put_comma where it
 * is. A record of a few MiB stays in the buffer, and so does any that is to be appended. */
bool output_drain_part(struct output *output, struct error *err);

/* How many bytes have left the buffer. */
uint64_t output_drained(const struct output *output);

/* Makes all records so far available to whoever reads the pipe. Those that an append found no room
 * for stay in the buffer. */
bool output_flush(struct output *output, struct error *err);

/* Both free the output. A discarded file keeps its old content; a pipe gets what was written. */
bool output_commit(struct output *output, struct error *err);
void output_discard(struct output *output);

#endif
