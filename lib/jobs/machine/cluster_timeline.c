#include "jobs/machine/cluster_timeline.h"

#include <math.h>

static struct amounts free_before(const struct node_line *line, size_t index)
{
    return index ? line->steps.at[index - 1].free : line->free;
}

/* The index of the step at that time, which is made if need be. The search starts at index. */
static size_t split(struct node_line *line, size_t index, double time)
{
    while (index < line->steps.len && line->steps.at[index].time < time)
        index++;
    if (index < line->steps.len && line->steps.at[index].time <= time)
        return index;
    PUSH(line->steps, (struct node_step){0});
    for (size_t i = line->steps.len - 1; i > index; i--)
        line->steps.at[i] = line->steps.at[i - 1];
    line->steps.at[index] = (struct node_step){time, free_before(line, index)};
    return index;
}

static void drop_if_level(struct node_line *line, size_t index)
{
    if (index >= line->steps.len ||
        !amounts_equal(line->steps.at[index].free, free_before(line, index)))
        return;
    for (line->steps.len--; index < line->steps.len; index++)
        line->steps.at[index] = line->steps.at[index + 1];
}

static struct amounts changed(struct amounts free, struct amounts by, bool give)
{
    return give ? amounts_plus(free, by) : amounts_minus(free, by);
}

void node_line_change(struct node_line *line, double start, double end, struct amounts amounts,
                      bool give)
{
    size_t first = isinf(start) ? 0 : split(line, 0, start);
    size_t last = isinf(end) ? line->steps.len : split(line, first, end);

    if (isinf(start))
        line->free = changed(line->free, amounts, give);
    for (size_t i = first; i < last; i++)
        line->steps.at[i].free = changed(line->steps.at[i].free, amounts, give);
    drop_if_level(line, last);
    drop_if_level(line, first);
}
