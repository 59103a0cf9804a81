/* Preloaded, this gives a program clocks that move only when it waits for a signal, and then at
 * once. The wall clock starts at CLOCK_START seconds and the monotonic one at 100. The second wait
 * ends CLOCK_LATE seconds late, as when the process was stopped. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { NANOSECONDS = 1000000000, UPTIME = 100, LATE_WAIT = 2 };

static long long elapsed;

static long long setting(const char *name)
{
    const char *seconds = getenv(name);

    if (!seconds)
        return 0;
    return (long long)(strtod(seconds, NULL) * NANOSECONDS);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    long long now = elapsed;

    if (clock_id == CLOCK_REALTIME)
        now += setting("CLOCK_START");
    else
        now += (long long)UPTIME * NANOSECONDS;
    tp->tv_sec = now / NANOSECONDS;
    tp->tv_nsec = now % NANOSECONDS;
    return 0;
}

int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    static int waits;

    (void)set;
    (void)info;
    elapsed += (long long)timeout->tv_sec * NANOSECONDS + timeout->tv_nsec;
    if (++waits == LATE_WAIT)
        elapsed += setting("CLOCK_LATE");
    errno = EAGAIN;
    return -1;
}
