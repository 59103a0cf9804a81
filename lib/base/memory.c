#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 16 << 10, HUGE_PAGE = 2 << 20, MALLOC_HEADER = 64, AHEAD = 512 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

struct arena_adopted {
    struct arena_adopted *older;
    void *memory;
};

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

/* Page faults and TLB misses are a third of the time on large sets, unless pages are huge. */
static void *advised(void *memory, size_t size)
{
    if (size >= HUGE_PAGE - MALLOC_HEADER) {
        size_t into_page = (uintptr_t)memory % (uintptr_t)getpagesize();

        madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
    }
    return memory;
}

static size_t in_huge_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void *memory_array(size_t count, size_t size)
{
    return advised(checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    if (needed > SIZE_MAX / 4 / size)
        memory_exhausted();
    *capacity = GREATER(GREATER(needed, *capacity * 2), 8);
    size_t bytes = *capacity * size;

    /* Linux aligns a mapping of whole huge pages, and can then move it without splitting them. */
    if (bytes > HUGE_PAGE / 2) {
        bytes = in_huge_pages(bytes + MALLOC_HEADER) - MALLOC_HEADER;
        *capacity = bytes / size;
    }
    return advised(checked(realloc(items, bytes)), bytes);
}

void memory_release(void *holder)
{
    void *memory;

    memcpy(&memory, holder, sizeof memory);
    free(memory);
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const char *bytes = items;

    for (size_t i = 1; i < count; i++) {
        if (compare(bytes + (i - 1) * size, bytes + i * size) > 0) {
            qsort(items, count, size, compare);
            return;
        }
    }
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->block || arena->block->size - arena->used < size) {
        size_t room = GREATER(size + sizeof *arena->block,
                              LESSER(GREATER(arena->total, SMALLEST_BLOCK), HUGE_PAGE));
        struct arena_block *block;

        if (room >= HUGE_PAGE)
            room = in_huge_pages(room);
        block = advised(checked(room < HUGE_PAGE ? malloc(room) : aligned_alloc(HUGE_PAGE, room)),
                        room);
        block->older = arena->block;
        block->size = room - sizeof *block;
        arena->block = block;
        arena->used = 0;
    }
    arena->used += size;
    arena->total += size;
    /* A store to a line that is not in the cache holds up all later ones. */
    __builtin_prefetch(arena->block->bytes + LESSER(arena->used + AHEAD, arena->block->size), 1);
    return arena->block->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_take(arena, size + 1);

    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void arena_adopt(struct arena *arena, void *memory, size_t size)
{
    struct arena_adopted *adopted = arena_take(arena, sizeof *adopted);

    *adopted = (struct arena_adopted){arena->adopted, memory};
    arena->adopted = adopted;
    arena->total += size;
}

void arena_rewind(struct arena *arena, struct arena mark)
{
    for (; arena->adopted != mark.adopted; arena->adopted = arena->adopted->older)
        free(arena->adopted->memory);
    while (arena->block != mark.block) {
        struct arena_block *older = arena->block->older;

        free(arena->block);
        arena->block = older;
    }
    *arena = mark;
}

void arena_free(struct arena *arena)
{
    arena_rewind(arena, (struct arena){0});
}
