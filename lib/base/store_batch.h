/* Interns many values at once. */
#ifndef RSETS_BASE_STORE_BATCH_H
#define RSETS_BASE_STORE_BATCH_H

#include "base/store.h"

/* As store_intern for each item in turn, but their cache misses overlap. */
void store_intern_all(struct store *store, const struct text *items, size_t count,
                      const char **interned);

#endif
