#include "base/hash.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

/* Digits of pi. They serve alone early in a boot, when the kernel has no randomness to give. */
uint64_t hash_secret[3] = {0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d1};

__attribute__((constructor)) static void draw_secret(void)
{
    uint64_t drawn[2];

    if (getrandom(drawn, sizeof drawn, GRND_NONBLOCK) == (ssize_t)sizeof drawn)
        memcpy(hash_secret, drawn, sizeof drawn);
}

/* A table is read at random, so each small page of it would cost a miss of the TLB. */
void *hash_table_room(size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };

    if (size < HUGE_PAGE)
        return memory_array(1, size);
    void *room = aligned_alloc(HUGE_PAGE, size);

    if (!room)
        memory_exhausted();
    madvise(room, size, MADV_HUGEPAGE);
    return memset(room, 0, size);
}
