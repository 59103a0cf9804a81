/* Finds where a JSON object or array ends, without judging what is in it. */
#ifndef RSETS_IO_FRAME_H
#define RSETS_IO_FRAME_H

#include "base/text.h"

/* Starts zeroed. */
struct frame {
    size_t scanned, depth;
    bool in_string, escaped;
};

/* text starts at the opening bracket. Returns the value's length, or 0 if text ends first; call
 * again with the same frame when text has grown. */
size_t frame_scan(struct frame *frame, struct text text);

#endif
