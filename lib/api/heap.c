#include "api/heap.h"

#include "base/memory.h"

#include <malloc.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void real_free(void *block) __asm__("__real_free");

/* Only the linker refers to these, so link-time optimisation must be told to keep them. */
#define WRAPS(name) __asm__("__wrap_" #name) __attribute__((used))

void *recorded_malloc(size_t size) WRAPS(malloc);
void *recorded_calloc(size_t count, size_t size) WRAPS(calloc);
void *recorded_realloc(void *block, size_t size) WRAPS(realloc);
void *recorded_aligned_alloc(size_t alignment, size_t size) WRAPS(aligned_alloc);
void recorded_free(void *block) WRAPS(free);

/* About what a node of the tree takes. */
enum { RECORD_BYTES = 32 };

static _Thread_local struct heap_record *current;

/* A command keeps no record, and is spared the call that finds a thread's variable. */
static atomic_bool any_record;

static bool is_recording(void)
{
    return atomic_load_explicit(&any_record, memory_order_relaxed) && current;
}

struct heap_record *heap_record_use(struct heap_record *record)
{
    struct heap_record *before = current;

    atomic_store_explicit(&any_record, true, memory_order_relaxed);
    current = record;
    return before;
}

void heap_record_free(struct heap_record *record)
{
    tdestroy(record->blocks, real_free);
    record->blocks = NULL;
    record->used = 0;
}

static int by_address(const void *a, const void *b)
{
    return ORDER((uintptr_t)a, (uintptr_t)b);
}

static void check_room(size_t size)
{
    if (is_recording() && (current->used > current->limit || size > current->limit - current->used))
        memory_exhausted();
}

static void *record(void *block)
{
    if (!is_recording())
        return block;
    if (!block || !tsearch(block, &current->blocks, by_address)) {
        real_free(block);
        memory_exhausted();
    }
    current->used += malloc_usable_size(block) + RECORD_BYTES;
    return block;
}

/* What libc made for us, as vasprintf does, is not in the record. */
static void forget(void *block)
{
    if (block && is_recording() && tdelete(block, &current->blocks, by_address))
        current->used -= malloc_usable_size(block) + RECORD_BYTES;
}

void *recorded_malloc(size_t size)
{
    check_room(size);
    return record(real_malloc(size));
}

void *recorded_calloc(size_t count, size_t size)
{
    size_t total;

    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    check_room(total);
    return record(real_calloc(count, size));
}

void *recorded_aligned_alloc(size_t alignment, size_t size)
{
    check_room(size);
    return record(real_aligned_alloc(alignment, size));
}

void *recorded_realloc(void *block, size_t size)
{
    if (!is_recording())
        return real_realloc(block, size);
    const size_t had = malloc_usable_size(block);

    check_room(size - LESSER(had, size));
    forget(block);
    void *moved = real_realloc(block, GREATER(size, 1));

    if (!moved)
        record(block);
    return record(moved);
}

void recorded_free(void *block)
{
    forget(block);
    real_free(block);
}
