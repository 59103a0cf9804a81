/* Preloaded, this sends the signal INTERRUPT_SIGNAL to the program's process group at the step that
 * INTERRUPT_STEP numbers, and makes the file INTERRUPT_MARK. A step is the moment before or after a
 * call that changes a file or starts a process. The program and its forks count together. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_long *countdown;
static int signal_number;
static pid_t group;
static const char *mark;

__attribute__((constructor)) static void arm(void)
{
    const char *step = getenv("INTERRUPT_STEP"), *number = getenv("INTERRUPT_SIGNAL");

    mark = getenv("INTERRUPT_MARK");
    if (!step || !number || !mark)
        return;
    countdown =
        mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *countdown = strtol(step, NULL, 10);
    signal_number = (int)strtol(number, NULL, 10);
    group = getpgrp();
    unsetenv("INTERRUPT_STEP"); /* a command that we run is not under test */
}

static void step(void)
{
    const int cause = errno;

    if (countdown && atomic_fetch_sub(countdown, 1) == 1) {
        close(open(mark, O_WRONLY | O_CREAT, 0666));
        kill(-group, signal_number);
        usleep(5000); /* so that the signal's consequences mostly meet this step, not a later one */
    }
    errno = cause;
}

#define STEPS_AROUND(type, name, parameters, arguments)                                            \
    type name parameters                                                                           \
    {                                                                                              \
        __typeof__(name) *real;                                                                    \
        *(void **)&real = dlsym(RTLD_NEXT, #name);                                                 \
        step();                                                                                    \
        const type result = real arguments;                                                        \
        step();                                                                                    \
        return result;                                                                             \
    }

STEPS_AROUND(pid_t, fork, (void), ())
STEPS_AROUND(pid_t, setsid, (void), ())
STEPS_AROUND(int, fsync, (int fd), (fd))
STEPS_AROUND(ssize_t, write, (int fd, const void *buf, size_t n), (fd, buf, n))
STEPS_AROUND(int, rename, (const char *old, const char *new), (old, new))
STEPS_AROUND(int, linkat, (int fromfd, const char *from, int tofd, const char *to, int flags),
             (fromfd, from, tofd, to, flags))
