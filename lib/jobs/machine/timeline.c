#include "jobs/machine/timeline.h"

#include "jobs/machine/machine.h"

#include <stdlib.h>

/* A block is split when it has no room for the two steps that one change may add. */
enum { BLOCK_STEPS = 64, FULL_BLOCK = BLOCK_STEPS - 1 };

struct step {
    double time;
    int64_t level; /* free from then on, less the block's base */
};

/* Never empty. The first step of the first block is at now. */
struct timeline_block {
    double time; /* of its first step */
    int64_t base;
    int64_t low, high; /* levels, if measured */
    struct step *at;
    uint32_t len;
    bool measured;
};

struct place {
    struct timeline_block *block;
    struct step *step;
};

enum { HINT_BITS = 12 };

/* Only a guess, so it does no harm if a number is too large for it. */
struct timeline_hint {
    uint16_t block, step;
};

static struct timeline_block *insert_block(struct timeline *line, size_t index)
{
    PUSH(line->blocks, (struct timeline_block){0});
    struct timeline_block *block = &line->blocks.at[index];

    memmove(block + 1, block, (line->blocks.len - 1 - index) * sizeof *block);
    *block = (struct timeline_block){.at = memory_array(BLOCK_STEPS, sizeof *block->at)};
    return block;
}

struct timeline timeline_flat(int64_t free)
{
    struct timeline line = {.now = -INFINITY, .last_fall = -INFINITY};
    struct timeline_block *block = insert_block(&line, 0);

    block->at[block->len++] = (struct step){line.now, free};
    block->time = line.now;
    line.hints = memory_array(1 << HINT_BITS, sizeof *line.hints);
    return line;
}

void timeline_release(struct timeline *line)
{
    for (size_t i = 0; i < line->blocks.len; i++)
        free(line->blocks.at[i].at);
    free(line->blocks.at);
    free(line->hints);
}

static struct step *end_of(const struct timeline_block *block)
{
    return block->at + block->len;
}

static void insert_step(struct place place, struct step step)
{
    memmove(place.step + 1, place.step, (size_t)(end_of(place.block) - place.step) * sizeof step);
    place.block->len++;
    *place.step = step;
}

static void remove_steps(struct place first, uint32_t count)
{
    first.block->len -= count;
    memmove(first.step, first.step + count,
            (size_t)(end_of(first.block) - first.step) * sizeof *first.step);
}

static void split_block(struct timeline *line, size_t index)
{
    struct timeline_block *right = insert_block(line, index + 1), *left = right - 1;

    right->len = left->len / 2;
    left->len -= right->len;
    memcpy(right->at, &left->at[left->len], right->len * sizeof *right->at);
    right->time = right->at[0].time;
    right->base = left->base;
}

static void drop_block(struct timeline *line, size_t index)
{
    struct timeline_block *block = &line->blocks.at[index];

    free(block->at);
    memmove(block, block + 1, (--line->blocks.len - index) * sizeof *block);
}

/* Follows a change of the block's steps. The blocks after it may move. */
static inline void tidy_block(struct timeline *line, struct timeline_block *block)
{
    if (!block->len) {
        drop_block(line, (size_t)(block - line->blocks.at));
        return;
    }
    block->time = block->at[0].time;
    block->measured = false;
    if (block->len >= FULL_BLOCK)
        split_block(line, (size_t)(block - line->blocks.at));
}

static bool block_holds(const struct timeline *line, size_t index, double time)
{
    const struct timeline_block *block = &line->blocks.at[index];

    return block->time <= time && (index + 1 == line->blocks.len || time < block[1].time);
}

static size_t block_for(const struct timeline *line, double time)
{
    size_t index = 0;

    for (size_t count = line->blocks.len; count > 1; count -= count / 2)
        if (line->blocks.at[index + count / 2].time <= time)
            index += count / 2;
    return index;
}

static struct timeline_hint *hint_for(const struct timeline *line, double time)
{
    uint64_t bits;

    memcpy(&bits, &time, sizeof bits);
    return &line->hints[bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HINT_BITS)];
}

/* The step that holds at that time. The same times are asked for again and again, so the search
 * begins where this one was last found. */
static inline struct place locate(const struct timeline *line, double time)
{
    struct timeline_hint *hint = hint_for(line, time);
    size_t index = hint->block;

    if (index >= line->blocks.len || !block_holds(line, index, time))
        index = block_for(line, time);
    struct timeline_block *block = &line->blocks.at[index];
    struct step *last = end_of(block) - 1, *step = LESSER(block->at + hint->step, last);

    while (step->time > time)
        step--;
    while (step < last && step[1].time <= time)
        step++;
    *hint = (struct timeline_hint){(uint16_t)index, (uint16_t)(step - block->at)};
    return (struct place){block, step};
}

/* What nextafter gives, without the call. */
static inline double just_before(double time)
{
    uint64_t bits;

    if (time <= 0)
        return nextafter(time, -INFINITY);
    memcpy(&bits, &time, sizeof bits);
    bits--;
    memcpy(&time, &bits, sizeof time);
    return time;
}

static int64_t free_at(struct place place)
{
    return place.block->base + place.step->level;
}

static struct place first_in(struct timeline_block *block)
{
    return (struct place){block, block->at};
}

static bool go_on(const struct timeline *line, struct place *place)
{
    if (++place->step < end_of(place->block))
        return true;
    if (place->block == &LAST(line->blocks))
        return false;
    *place = first_in(place->block + 1);
    return true;
}

/* There must be an earlier step. */
static struct place before(struct place place)
{
    if (place.step == place.block->at)
        place.step = end_of(--place.block);
    place.step--;
    return place;
}

void timeline_advance(struct timeline *line, double now)
{
    if (now == line->now)
        return;
    line->now = now;
    while (line->blocks.len > 1 && line->blocks.at[1].time <= now)
        drop_block(line, 0);
    struct timeline_block *block = &line->blocks.at[0];
    uint32_t past = 0;

    while (past + 1 < block->len && block->at[past + 1].time <= now)
        past++;
    if (past) {
        remove_steps(first_in(block), past);
        block->measured = false;
    }
    block->time = block->at[0].time = now;
}

/* Makes sure that a step begins at that time. */
static struct place cut(struct timeline *line, double time)
{
    struct place place = locate(line, time);
    const struct step holding = *place.step;

    if (holding.time < time) {
        place.step++;
        insert_step(place, (struct step){time, holding.level});
    }
    return place;
}

/* Changes the steps from place on that begin before end, and returns the last of them. */
static struct place shift(struct timeline *line, struct place place, double end, int64_t change)
{
    const struct timeline_block *last = &LAST(line->blocks);
    struct timeline_block *block = place.block;
    struct step *step = place.step;

    if (block < last && block[1].time < end) {
        for (const struct step *stop = end_of(block); step < stop; step++)
            step->level += change;
        for (block++; block < last && block[1].time < end; block++)
            block->base += change;
        step = block->at;
    }
    for (const struct step *stop = end_of(block); step < stop && step->time < end; step++)
        step->level += change;
    return (struct place){block, step - 1};
}

/* Drops the step at place if it changes nothing, and notes if it is a fall. */
static inline void settle_step(struct timeline *line, struct place previous, struct place place)
{
    const int64_t rise = free_at(place) - free_at(previous);

    if (place.step->time > line->last_fall && rise < 0)
        line->last_fall = place.step->time;
    if (!rise)
        remove_steps(place, 1);
}

/* Ends a change at that time, which is within the step at last or at its end. */
static void close_change(struct timeline *line, struct place last, double end, int64_t change)
{
    struct place next = last;

    if (!go_on(line, &next) || next.step->time > end) {
        next = (struct place){last.block, last.step + 1};
        insert_step(next, (struct step){end, last.step->level - change});
    }
    settle_step(line, last, next);
    if (next.block > last.block)
        tidy_block(line, next.block);
}

void timeline_add(struct timeline *line, double start, double end, int64_t change)
{
    start = GREATER(start, line->now);
    if (end <= start || !change)
        return;
    RESERVE(line->blocks, 2); /* so that a split does not move the blocks before it */
    const struct place first = cut(line, start), last = shift(line, first, end, change);

    close_change(line, last, end, change);
    if (last.block > first.block)
        tidy_block(line, last.block);
    if (start > line->now)
        settle_step(line, before(first), first);
    tidy_block(line, first.block);
}

void timeline_move(struct timeline *line, double old_start, double old_end, double start,
                   double end, int64_t count)
{
    /* Most moves are short, so the new times lie near the old. */
    const struct timeline_hint near_start = *hint_for(line, just_before(old_start));

    *hint_for(line, start) = near_start;
    *hint_for(line, just_before(start)) = near_start;
    *hint_for(line, end) = *hint_for(line, old_end);
    timeline_add(line, start, LESSER(end, old_start), -count);
    timeline_add(line, GREATER(end, old_start), old_end, count);
}

static const struct timeline_block *measured(struct timeline_block *block)
{
    if (block->measured)
        return block;
    int64_t low = INT64_MAX, high = INT64_MIN;

    for (size_t i = 0; i < block->len; i++) {
        low = LESSER(low, block->at[i].level);
        high = GREATER(high, block->at[i].level);
    }
    block->low = low;
    block->high = high;
    block->measured = true;
    return block;
}

int64_t timeline_least(struct timeline *line, double start, double end)
{
    struct place place = locate(line, start);
    int64_t least = free_at(place);

    for (; least > 0 && place.block->time <= line->last_fall; place = first_in(place.block + 1)) {
        struct timeline_block *block = place.block;
        const bool is_last = block == &LAST(line->blocks);

        if (place.step == block->at && !is_last && block[1].time <= end) {
            least = LESSER(least, block->base + measured(block)->low);
            continue;
        }
        for (; place.step < end_of(block); place.step++) {
            if (place.step->time >= end)
                return least;
            least = LESSER(least, free_at(place));
        }
        if (is_last)
            break;
    }
    return least;
}

double timeline_shortage(struct timeline *line, int64_t wanted)
{
    if (free_at(first_in(line->blocks.at)) < wanted)
        return line->now;
    VECTOR_EACH (struct timeline_block, block, line->blocks) {
        const int64_t level = wanted - block->base;

        if (block->time > line->last_fall)
            break;
        for (size_t i = 0; measured(block)->low < level; i++)
            if (block->at[i].level < level)
                return block->at[i].time;
    }
    return INFINITY;
}

double timeline_next_step(const struct timeline *line, double after)
{
    struct place place = locate(line, after);

    return go_on(line, &place) ? place.step->time : INFINITY;
}

struct timeline_step timeline_step_before(const struct timeline *line, double time)
{
    struct place place = locate(line, just_before(time));
    struct timeline_step step = {free_at(place), INFINITY};

    if (go_on(line, &place))
        step.end = place.step->time;
    return step;
}

/* Goes back to the last step with too few, unless all have enough that hold from start on. */
static inline bool back_to_shortage(struct place *place, int64_t wanted, double start)
{
    while (free_at(*place) >= wanted) {
        if (place->step->time <= start)
            return false;
        const bool enters_block = place->step == place->block->at;

        *place = before(*place);
        if (enters_block && measured(place->block)->low >= wanted - place->block->base)
            place->step = place->block->at;
    }
    return true;
}

/* The time of the first step after place that has enough, if that is before latest. Else latest. */
static inline double next_with_enough(struct timeline *line, struct place place, int64_t wanted,
                                      double latest)
{
    while (go_on(line, &place) && place.step->time < latest) {
        struct timeline_block *block = place.block;

        if (free_at(place) >= wanted)
            return place.step->time;
        if (place.step == block->at && measured(block)->high < wanted - block->base)
            place.step = end_of(block) - 1;
    }
    return latest;
}

/* Each interval is read from its end backwards, since a shortage there rules out all starts before
 * it. So a search reads a few steps for each duration that it passes, and none twice. */
double timeline_gap(struct timeline *line, int64_t wanted, double duration, double soonest,
                    double latest)
{
    double read = soonest; /* there are enough from start until then */

    for (double start = soonest; start < latest;) {
        const double end = LESSER(planned_end(start, duration), latest);

        if (end == read)
            return start;
        const double rising = GREATER(start, line->last_fall);
        struct place place = locate(line, LESSER(just_before(end), rising));

        if (!back_to_shortage(&place, wanted, GREATER(start, read)))
            return start;
        read = end;
        start = next_with_enough(line, place, wanted, latest);
    }
    return latest;
}
