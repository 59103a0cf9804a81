/* Runs numbered tasks in child processes, one for each CPU, and writes what they put out in the
 * order of their numbers. What must wait for its turn is kept compressed in memory, and once that
 * is much, its tasks wait too. */
#ifndef RSETS_SIMULATE_WORKERS_H
#define RSETS_SIMULATE_WORKERS_H

#include "io/output.h"

/* A child's way to its parent. */
struct worker {
    int fd;
    struct buffer out; /* for whole records; call worker_drain after each */
    unsigned thousandths;
};

void worker_drain(struct worker *worker);

/* share is from 0 to 1. Cheap enough to call for every job. */
void worker_progress(struct worker *worker, double share);

struct tasks {
    size_t count;
    void *context;

    /* In the child. */
    bool (*run)(void *context, size_t task, struct worker *worker, struct error *err);

    /* In the parent. done counts tasks, with the shares of those that run. */
    void (*warn)(void *context, size_t task, const char *message);
    void (*progress)(void *context, double done);

    size_t failed; /* set to the task whose error is returned, or to count if it is none's */
};

/* The first failure ends all the children, and so does the end of this process. */
bool tasks_run(struct tasks *tasks, struct output *output, struct error *err);

#endif
