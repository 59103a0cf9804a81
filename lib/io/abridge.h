/* A stand-in for a large JSON document, for those who only ask what kind of thing it is. */
#ifndef RSETS_IO_ABRIDGE_H
#define RSETS_IO_ABRIDGE_H

#include "base/text.h"

/* The object with each long array cut to its first item, and long objects emptied below the third
 * level. It is written to room; an object that is short or faulty is returned as it is. */
struct text json_abridge(struct text object, struct buffer *room);

#endif
