#include "jobs/agenda.h"

#include "base/memory.h"

#include <stdbool.h>

static bool sooner(const struct appointment *a, const struct appointment *b)
{
    return a->time < b->time || (a->time == b->time && a->job < b->job);
}

int appointment_compare(const void *a, const void *b)
{
    return sooner(b, a) - sooner(a, b);
}

void agenda_add(struct agenda *agenda, double time, size_t job)
{
    const struct appointment added = {time, job};
    size_t hole = agenda->len;

    PUSH(*agenda, added);
    for (; hole && sooner(&added, &agenda->at[(hole - 1) / 2]); hole = (hole - 1) / 2)
        agenda->at[hole] = agenda->at[(hole - 1) / 2];
    agenda->at[hole] = added;
}

size_t agenda_take(struct agenda *agenda)
{
    size_t job = agenda->at[0].job, hole = 0;
    const struct appointment last = agenda->at[--agenda->len];

    for (size_t child = 1; child < agenda->len; hole = child, child = 2 * child + 1) {
        if (child + 1 < agenda->len && sooner(&agenda->at[child + 1], &agenda->at[child]))
            child++;
        if (!sooner(&agenda->at[child], &last))
            break;
        agenda->at[hole] = agenda->at[child];
    }
    agenda->at[hole] = last;
    return job;
}
