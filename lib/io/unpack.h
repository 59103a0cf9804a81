/* Decompresses a file frame by frame, and finds the next sound frame after damage. */
#ifndef RSETS_IO_UNPACK_H
#define RSETS_IO_UNPACK_H

#include "io/codec.h"
#include "io/raw.h"

struct unpacker;

/* head is what has been read of the file so far. The file must outlive the unpacker. */
struct unpacker *unpacker_create(const struct codec *codec, struct raw_file *file,
                                 struct text head);
void unpacker_destroy(struct unpacker *unpacker);

/* Appends some bytes to out, waiting only while there are none. */
enum flow unpacker_read(struct unpacker *unpacker, struct buffer *out, struct error *err);

#endif
