#include "simulate/progress.h"

#include <stdio.h>
#include <unistd.h>

/* The clock counts whole seconds, so the line first shows after one to two of them. */
enum { QUIET_TICKS = 2 };

struct progress progress_begin(const char *command, const char *things, size_t total)
{
    return (struct progress){.command = command,
                             .things = things,
                             .total = total,
                             .due = time(NULL) + QUIET_TICKS,
                             .wanted = total && isatty(STDERR_FILENO)};
}

void progress_show(void *context, size_t done)
{
    struct progress *progress = context;

    if (!progress->wanted || time(NULL) < progress->due)
        return;
    progress->due = time(NULL) + 1;
    /* A run in the background must not write over the shell's prompt. */
    pid_t foreground = tcgetpgrp(STDERR_FILENO);

    if (foreground < 0 || foreground == getpgrp())
        progress->width = fprintf(stderr, "\r%s: %zu of %zu %s (%zu%%)", progress->command, done,
                                  progress->total, progress->things, done * 100 / progress->total);
}

void progress_end(void *context)
{
    const struct progress *progress = context;

    if (progress->width > 0)
        (void)fprintf(stderr, "\r%*s\r", progress->width - 1, "");
}
