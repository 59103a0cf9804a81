#include "jobs/simulate/event_heap.h"

#include "base/heap.h"

static bool sooner(const struct job_event *a, const struct job_event *b)
{
    return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

void event_heap_add(struct event_heap *event_heap, double time, size_t sequence, size_t job)
{
    const struct job_event added = {time, sequence, job};

    HEAP_ADD(*event_heap, added, sooner);
}

void event_heap_add_loosely(struct event_heap *event_heap, double time, size_t sequence, size_t job)
{
    if (time <= event_heap_next_time(event_heap)) {
        event_heap_add(event_heap, time, sequence, job);
        return;
    }
    PUSH(*event_heap, (struct job_event){time, sequence, job});
    event_heap->loose = true;
}

static void tighten(struct event_heap *event_heap)
{
    const size_t count = event_heap->len;

    for (event_heap->len = 0; event_heap->len < count;) {
        const struct job_event next = event_heap->at[event_heap->len];

        HEAP_ADD(*event_heap, next, sooner);
    }
    event_heap->loose = false;
}

size_t event_heap_take(struct event_heap *event_heap)
{
    if (event_heap->loose)
        tighten(event_heap);
    size_t job = event_heap->at[0].job;

    HEAP_DROP_FIRST(*event_heap, sooner);
    return job;
}
