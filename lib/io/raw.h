/* The bytes of a file or pipe as they are stored. */
#ifndef RSETS_IO_RAW_H
#define RSETS_IO_RAW_H

#include "base/error.h"
#include "base/text.h"

/* The most that one read gives, at any layer. */
enum { READ_CHUNK = 128 << 10 };

/* How a read ended. After a gap, which err describes, reading may go on: bytes are missing there.
 */
enum flow { FLOW_FAILED, FLOW_END, FLOW_MORE, FLOW_GAP };

struct raw_file {
    int fd;
    bool ended;
};

/* Appends some bytes to out, waiting only while there are none. */
enum flow raw_read(struct raw_file *file, struct buffer *out, struct error *err);

#endif
