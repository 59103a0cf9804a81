/* Rows of bits, most often one for each node; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_BITS_H
#define RSETS_JOBS_MACHINE_CLUSTER_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD_BITS = 64 };

static inline bool bit_is_set(const uint64_t *bits, size_t index)
{
    return bits[index / WORD_BITS] >> index % WORD_BITS & 1;
}

static inline void bit_set(uint64_t *bits, size_t index)
{
    bits[index / WORD_BITS] |= UINT64_C(1) << index % WORD_BITS;
}

static inline void bit_clear(uint64_t *bits, size_t index)
{
    bits[index / WORD_BITS] &= ~(UINT64_C(1) << index % WORD_BITS);
}

static inline void bits_add(uint64_t *bits, const uint64_t *others, size_t words)
{
    for (size_t i = 0; i < words; i++)
        bits[i] |= others[i];
}

static inline void bits_keep(uint64_t *bits, const uint64_t *others, size_t words)
{
    for (size_t i = 0; i < words; i++)
        bits[i] &= others[i];
}

static inline void bits_of_both(uint64_t *bits, const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        bits[i] = a[i] & b[i];
}

static inline void bits_remove(uint64_t *bits, const uint64_t *others, size_t words)
{
    for (size_t i = 0; i < words; i++)
        bits[i] &= ~others[i];
}

#endif
