#include "jobs/simulate/event_heap.h"

#include "base/heap.h"

#include <stdbool.h>

static bool sooner(const struct job_event *a, const struct job_event *b)
{
    return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

void event_heap_add(struct event_heap *event_heap, double time, size_t sequence, size_t job)
{
    const struct job_event added = {time, sequence, job};

    HEAP_ADD(*event_heap, added, sooner);
}

size_t event_heap_take(struct event_heap *event_heap)
{
    size_t job = event_heap->at[0].job;

    HEAP_DROP_FIRST(*event_heap, sooner);
    return job;
}
