/* Jobs by the time at which something is due for them: a heap. Equal times go by sequence. */
#ifndef RSETS_JOBS_SIMULATE_EVENT_HEAP_H
#define RSETS_JOBS_SIMULATE_EVENT_HEAP_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct job_event {
    double time;
    size_t sequence, job;
};

struct event_heap {
    struct job_event *at;
    size_t len, cap;
    bool loose; /* only the first event is in its place */
};

void event_heap_add(struct event_heap *event_heap, double time, size_t sequence, size_t job);

/* The same, but cheaper where the heap is mostly emptied before an event is taken. */
void event_heap_add_loosely(struct event_heap *event_heap, double time, size_t sequence,
                            size_t job);

static inline double event_heap_next_time(const struct event_heap *event_heap)
{
    return event_heap->len ? event_heap->at[0].time : INFINITY;
}

/* Removes the first event, and returns its job. */
size_t event_heap_take(struct event_heap *event_heap);

#endif
