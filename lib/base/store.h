/* The home of all model values. They are immutable and interned: equal values have one address,
 * so comparing is comparing pointers, and like nodes share their memory. Nothing is freed by
 * itself; a value lives until the store is destroyed or trimmed to a mark older than it. */
#ifndef RSETS_BASE_STORE_H
#define RSETS_BASE_STORE_H

#include "base/map.h"

struct store;

struct store_mark {
    struct arena arena;
    size_t entries;
};

struct store *store_create(void);
void store_destroy(struct store *store);

/* The one copy of these bytes, with a NUL after them. Structs must have no padding. */
__attribute__((returns_nonnull)) const void *store_intern(struct store *store, const void *bytes,
                                                          size_t size);

/* The same for a value that is made around the interned value anchor, and always interned with it.
 * The first such value is found through its anchor, which spares a look-up in a large table. */
__attribute__((returns_nonnull)) const void *
store_intern_at(struct store *store, const void *anchor, const void *bytes, size_t size);

/* Makes room for so many more values, so that the table need not grow step by step. */
void store_expect(struct store *store, size_t count);

/* Zeroed room that is not interned. */
__attribute__((returns_nonnull)) void *store_array(struct store *store, size_t count, size_t size);
__attribute__((returns_nonnull)) void *store_copy(struct store *store, const void *items,
                                                  size_t count, size_t size);

/* The same for items on the heap, which the store takes over. */
__attribute__((returns_nonnull)) void *store_take(struct store *store, void *items, size_t count,
                                                  size_t size);

/* A cache of derived values. topic is the address of any static object that names the cache. */
const void *store_recall(struct store *store, const void *topic, const void *key, size_t size);
void store_remember(struct store *store, const void *topic, const void *key, size_t size,
                    const void *value);

struct store_mark store_mark(const struct store *store);

/* Says that nothing made since mark is needed any more. It is freed once that is worth the cost. */
void store_trim(struct store *store, struct store_mark mark);

/* An atom is an interned string. */
static inline const char *atom(struct store *store, struct text text)
{
    return store_intern(store, text.at, text.len);
}

static inline const char *atom_of(struct store *store, const char *string)
{
    return atom(store, text_of(string));
}

/* The size of an interned value, which is the first of two words that precede it. */
static inline size_t interned_size(const void *value)
{
    return ((const uint32_t *)value)[-2];
}

static inline struct text atom_text(const char *string)
{
    return (struct text){string, interned_size(string)};
}

#endif
