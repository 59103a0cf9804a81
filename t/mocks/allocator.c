/* Preloaded, this fails the allocation that FAIL_ALLOCATION numbers, and then makes the file that
 * FAIL_ALLOCATION_MARK names. A forked child counts on from its parent. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static long countdown;
static const char *mark;

__attribute__((constructor)) static void arm(void)
{
    const char *number = getenv("FAIL_ALLOCATION");

    mark = getenv("FAIL_ALLOCATION_MARK");
    countdown = number && mark ? strtol(number, NULL, 10) : 0;
    unsetenv("FAIL_ALLOCATION"); /* a command that we run is not under test */
}

static bool fails(void)
{
    if (--countdown)
        return false;
    close(open(mark, O_WRONLY | O_CREAT, 0666));
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return size && fails() ? NULL : real_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : real_memalign(alignment, size);
}
