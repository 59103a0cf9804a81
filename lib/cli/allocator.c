/* When an allocation fails, hwloc leaves out attributes, regexec says "no match" and libjq crashes.
 * So no caller in the process is told: these stand in front of the allocator, be that libc's or a
 * preloaded one, and end the command instead. */
#include "base/memory.h"
#include "base/symbol.h"

#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(memory_sanitizer)
#define HAS_SANITIZER
#endif
#endif

#if !defined(__SANITIZE_ADDRESS__) && !defined(HAS_SANITIZER)

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t nmemb, size_t size);
    void *(*realloc)(void *ptr, size_t size);
    bool sought;
} next;

/* False within dlsym, which before glibc 2.34 asks for memory that it can do without. The first
 * call comes before there are threads. */
static bool is_ready(void)
{
    if (!next.sought) {
        next.sought = true;
        symbol_find(RTLD_NEXT, "malloc", (void *)&next.malloc);
        symbol_find(RTLD_NEXT, "calloc", (void *)&next.calloc);
        symbol_find(RTLD_NEXT, "realloc", (void *)&next.realloc);
    }
    return next.realloc;
}

static void *granted(void *memory, bool wanted)
{
    if (!memory && wanted)
        memory_exhausted();
    return memory;
}

void *malloc(size_t size)
{
    return is_ready() ? granted(next.malloc(size), size) : NULL;
}

void *calloc(size_t nmemb, size_t size)
{
    return is_ready() ? granted(next.calloc(nmemb, size), nmemb && size) : NULL;
}

void *realloc(void *ptr, size_t size)
{
    return is_ready() ? granted(next.realloc(ptr, size), size) : NULL;
}

#endif
