/* What is free on one node as time goes on; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_TIMELINE_H
#define RSETS_JOBS_MACHINE_CLUSTER_TIMELINE_H

#include "jobs/machine/cluster_demand.h"

struct node_step {
    double time;
    struct amounts free; /* from then on */
};

struct node_line {
    struct amounts free; /* before the first step: what no running job holds */
    VECTOR(struct node_step) steps;
};

/* Takes the amounts from start to end, or with give puts them back. Either time may be infinite. */
void node_line_change(struct node_line *line, double start, double end, struct amounts amounts,
                      bool give);

/* The least that is free from start to end. */
static inline struct amounts node_line_least(const struct node_line *line, double start, double end)
{
    struct amounts least = line->free;

    for (size_t i = 0; i < line->steps.len && line->steps.at[i].time < end; i++) {
        struct amounts free = line->steps.at[i].free;

        if (line->steps.at[i].time <= start)
            least = free;
        else
            least = (struct amounts){LESSER(least.cpus, free.cpus), LESSER(least.gpus, free.gpus),
                                     LESSER(least.memory, free.memory)};
    }
    return least;
}

#endif
