/* How an id set is stored. Only idset.c and idset_text.c know. */
#ifndef RSETS_BASE_IDSET_FORM_H
#define RSETS_BASE_IDSET_FORM_H

#include "base/idset.h"

/* Cores and devices have small, scattered ids, for which a bitmap is smallest and fastest.
 * Ranks and pool units are large, and come in ranges. The largest id alone decides the form, so
 * equal sets intern as one. */
enum { BITMAP_WORDS = 8, BITMAP_IDS = BITMAP_WORDS * 64 };

struct idset {
    uint32_t is_bitmap;
    uint32_t len;    /* of words, or of ranges */
    uint64_t data[]; /* bits, or pairs of first and last */
};

struct bitmap {
    uint32_t is_bitmap, len;
    uint64_t words[BITMAP_WORDS];
};

/* Only the words of map need be set. */
const struct idset *bitmap_intern(struct store *store, struct bitmap *map);

#endif
