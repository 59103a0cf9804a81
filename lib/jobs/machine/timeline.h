/* How many of one thing are free, from now on: a step function of time. */
#ifndef RSETS_JOBS_MACHINE_TIMELINE_H
#define RSETS_JOBS_MACHINE_TIMELINE_H

#include "base/memory.h"

#include <stdint.h>

/* The steps are kept in blocks that know their extremes, so that a search can leap over them. */
struct timeline {
    double now;
    double last_fall; /* after this, what is free only grows */
    VECTOR(struct timeline_block) blocks;
    struct timeline_hint *hints;
};

struct timeline timeline_flat(int64_t free);
void timeline_release(struct timeline *line);

/* Forgets the past. */
void timeline_advance(struct timeline *line, double now);

/* Adds change to what is free from start to end, which is finite. Any part in the past is ignored.
 */
void timeline_add(struct timeline *line, double start, double end, int64_t change);

/* Gives back so many from old_start to old_end, and takes them from start to end, which are no
 * later. */
void timeline_move(struct timeline *line, double old_start, double old_end, double start,
                   double end, int64_t count);

/* The fewest that are free from start to end. Here and below, no time is in the past. */
int64_t timeline_least(struct timeline *line, double start, double end);

/* The first time at which fewer are free, or INFINITY. */
double timeline_shortage(struct timeline *line, int64_t wanted);

struct timeline_step {
    int64_t free;
    double end;
};

/* The step that holds just before that time, which is after now. */
struct timeline_step timeline_step_before(const struct timeline *line, double time);

/* When what is free next changes, or INFINITY. */
double timeline_next_step(const struct timeline *line, double after);

/* The first time, from soonest on, from which so many stay free for the duration, or else until
 * latest. That is latest itself if there is no earlier one. */
double timeline_gap(struct timeline *line, int64_t wanted, double duration, double soonest,
                    double latest);

#endif
