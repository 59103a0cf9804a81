/* A line that says how far a long run has come. It shows only on a terminal. */
#ifndef RSETS_SIMULATE_PROGRESS_H
#define RSETS_SIMULATE_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

struct progress {
    const char *command, *things;
    size_t total;
    time_t due; /* when it is next drawn */
    bool wanted;
    int width; /* of what is on the screen */
};

/* things is a plural, such as "jobs". */
struct progress progress_begin(const char *command, const char *things, size_t total);

/* context is the struct progress. Cheap enough to call for every thing. */
void progress_show(void *context, size_t done);

/* Wipes the line, if there is one. */
void progress_end(void *context);

#endif
