/* The hash of the tables. It is keyed with a secret of the process, so that no input can be made
 * whose keys crowd into one place. Nothing that is written out may depend on it. */
#ifndef RSETS_BASE_HASH_H
#define RSETS_BASE_HASH_H

#include "base/wide.h"

#include <string.h>

extern uint64_t hash_secret[3] __attribute__((visibility("hidden")));

/* Zeroed heap memory for a table whose size is a power of two. */
__attribute__((returns_nonnull)) void *hash_table_room(size_t size);

/* Both halves of the product, folded into one word. */
static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;

    return (uint64_t)(product >> 64) ^ (uint64_t)product;
#else
    const struct wide product = wide_product(a, b);

    return product.high ^ product.low;
#endif
}

static inline uint64_t load_8(const unsigned char *at)
{
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return word;
}

static inline uint64_t load_4(const unsigned char *at)
{
    uint32_t word;

    memcpy(&word, at, sizeof word);
    return word;
}

/* Sixteen bytes a step. The last ones are read by loads that overlap, in place of a loop. */
static inline uint32_t hash_key(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t state = hash_secret[0], first = 0, second = 0;

    if (size > 16) {
        const unsigned char *last = at + size - 16;

        for (; at < last; at += 16)
            state = hash_fold(load_8(at) ^ hash_secret[1], load_8(at + 8) ^ state);
        first = load_8(last);
        second = load_8(last + 8);
    } else if (size >= 8) {
        first = load_8(at);
        second = load_8(at + size - 8);
    } else if (size >= 4) {
        first = load_4(at);
        second = load_4(at + size - 4);
    } else if (size) {
        first = (uint64_t)at[0] << 16 | (uint64_t)at[size / 2] << 8 | at[size - 1];
    }
    state = hash_fold(first ^ hash_secret[1], second ^ state);
    return (uint32_t)hash_fold(state ^ size, hash_secret[2]);
}

#endif
