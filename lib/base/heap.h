/* A binary heap in a VECTOR, with the first item at [0]. precedes takes pointers to two items. */
#ifndef RSETS_BASE_HEAP_H
#define RSETS_BASE_HEAP_H

#include "base/memory.h"

/* item is a variable. */
#define HEAP_ADD(heap, item, precedes)                                                             \
    do {                                                                                           \
        size_t hole = (heap).len;                                                                  \
                                                                                                   \
        PUSH(heap, item);                                                                          \
        for (; hole && precedes(&(item), &(heap).at[(hole - 1) / 2]); hole = (hole - 1) / 2)       \
            (heap).at[hole] = (heap).at[(hole - 1) / 2];                                           \
        (heap).at[hole] = (item);                                                                  \
    } while (0)

/* The last item sinks from the top; until it is placed, it lies just past the end. */
#define HEAP_DROP_FIRST(heap, precedes)                                                            \
    do {                                                                                           \
        size_t hole = 0, last = --(heap).len;                                                      \
                                                                                                   \
        for (size_t child = 1; child < last; hole = child, child = 2 * child + 1) {                \
            if (child + 1 < last && precedes(&(heap).at[child + 1], &(heap).at[child]))            \
                child++;                                                                           \
            if (!precedes(&(heap).at[child], &(heap).at[last]))                                    \
                break;                                                                             \
            (heap).at[hole] = (heap).at[child];                                                    \
        }                                                                                          \
        (heap).at[hole] = (heap).at[last];                                                         \
    } while (0)

#endif
