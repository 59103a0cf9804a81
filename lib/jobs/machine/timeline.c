#include "jobs/machine/timeline.h"

#include "jobs/machine/machine.h"

#include <stdlib.h>

/* A block is split when it has no room for the two steps that one change may add. */
enum { BLOCK_STEPS = 32, FULL_BLOCK = BLOCK_STEPS - 1 };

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
    size_t block, step;
};

enum { HINT_BITS = 11 };

struct timeline_hint {
    uint32_t block, step;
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

static void insert_step(struct timeline_block *block, size_t index, struct step step)
{
    memmove(&block->at[index + 1], &block->at[index], (block->len++ - index) * sizeof step);
    block->at[index] = step;
}

static void remove_steps(struct timeline_block *block, size_t first, size_t count)
{
    block->len -= (uint32_t)count;
    memmove(&block->at[first], &block->at[first + count], (block->len - first) * sizeof *block->at);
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

/* Follows a change of the block's steps. The blocks after it may move. */
static void tidy_block(struct timeline *line, size_t index)
{
    struct timeline_block *block = &line->blocks.at[index];

    if (!block->len) {
        free(block->at);
        memmove(block, block + 1, (--line->blocks.len - index) * sizeof *block);
        return;
    }
    block->time = block->at[0].time;
    block->measured = false;
    if (block->len >= FULL_BLOCK)
        split_block(line, index);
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

    if (hint->block >= line->blocks.len || !block_holds(line, hint->block, time))
        hint->block = (uint32_t)block_for(line, time);
    const struct timeline_block *block = &line->blocks.at[hint->block];
    uint32_t step = LESSER(hint->step, block->len - 1);

    while (block->at[step].time > time)
        step--;
    while (step + 1 < block->len && block->at[step + 1].time <= time)
        step++;
    hint->step = step;
    return (struct place){hint->block, step};
}

static double time_at(const struct timeline *line, struct place place)
{
    return line->blocks.at[place.block].at[place.step].time;
}

static int64_t free_at(const struct timeline *line, struct place place)
{
    const struct timeline_block *block = &line->blocks.at[place.block];

    return block->base + block->at[place.step].level;
}

static bool go_on(const struct timeline *line, struct place *place)
{
    if (++place->step == line->blocks.at[place->block].len)
        *place = (struct place){place->block + 1, 0};
    return place->block < line->blocks.len;
}

static bool go_back(const struct timeline *line, struct place *place)
{
    if (!place->step && !place->block)
        return false;
    if (!place->step)
        place->step = line->blocks.at[--place->block].len;
    place->step--;
    return true;
}

void timeline_advance(struct timeline *line, double now)
{
    if (now == line->now)
        return;
    line->now = now;
    while (line->blocks.len > 1 && line->blocks.at[1].time <= now) {
        line->blocks.at[0].len = 0;
        tidy_block(line, 0);
    }
    struct timeline_block *block = &line->blocks.at[0];
    size_t past = 0;

    while (past + 1 < block->len && block->at[past + 1].time <= now)
        past++;
    if (past) {
        remove_steps(block, 0, past);
        block->measured = false;
    }
    block->time = block->at[0].time = now;
}

/* Makes sure that a step begins at that time. */
static struct place cut(struct timeline *line, double time)
{
    struct place place = locate(line, time);
    struct timeline_block *block = &line->blocks.at[place.block];
    const struct step holding = block->at[place.step];

    if (holding.time < time)
        insert_step(block, ++place.step, (struct step){time, holding.level});
    return place;
}

/* Changes the steps from place on that begin before end, and returns the last of them. */
static struct place shift(struct timeline *line, struct place place, double end, int64_t change)
{
    struct timeline_block *block = &line->blocks.at[place.block];

    if (block < &LAST(line->blocks) && block[1].time < end) {
        for (size_t i = place.step; i < block->len; i++)
            block->at[i].level += change;
        for (block++; block < &LAST(line->blocks) && block[1].time < end; block++)
            block->base += change;
        place = (struct place){(size_t)(block - line->blocks.at), 0};
    }
    for (; place.step < block->len && block->at[place.step].time < end; place.step++)
        block->at[place.step].level += change;
    place.step--;
    return place;
}

/* Drops the step at place if it changes nothing, and notes if it is a fall. */
static void settle_step(struct timeline *line, struct place before, struct place place)
{
    const int64_t rise = free_at(line, place) - free_at(line, before);

    if (rise < 0)
        line->last_fall = GREATER(line->last_fall, time_at(line, place));
    if (!rise)
        remove_steps(&line->blocks.at[place.block], place.step, 1);
}

/* Ends a change at that time, which is within the step at last or at its end. */
static void close_change(struct timeline *line, struct place last, double end, int64_t change)
{
    struct timeline_block *block = &line->blocks.at[last.block];
    struct place next = last;

    if (!go_on(line, &next) || time_at(line, next) > end) {
        next = (struct place){last.block, last.step + 1};
        insert_step(block, next.step, (struct step){end, block->at[last.step].level - change});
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
    const struct place first = cut(line, start), last = shift(line, first, end, change);
    struct place before = first;

    close_change(line, last, end, change);
    if (last.block > first.block)
        tidy_block(line, last.block);
    if (go_back(line, &before))
        settle_step(line, before, first);
    tidy_block(line, first.block);
}

void timeline_move(struct timeline *line, double old_start, double old_end, double start,
                   double end, int64_t count)
{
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
    int64_t least = free_at(line, place);

    for (; least > 0 && place.block < line->blocks.len; place.block++, place.step = 0) {
        struct timeline_block *block = &line->blocks.at[place.block];

        if (block->time > line->last_fall)
            break;
        if (!place.step && block < &LAST(line->blocks) && block[1].time <= end) {
            measured(block);
            least = LESSER(least, block->base + block->low);
            continue;
        }
        for (size_t i = place.step; i < block->len; i++) {
            if (block->at[i].time >= end)
                return least;
            least = LESSER(least, block->base + block->at[i].level);
        }
    }
    return least;
}

double timeline_shortage(struct timeline *line, int64_t wanted)
{
    if (free_at(line, (struct place){0}) < wanted)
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

    return go_on(line, &place) ? time_at(line, place) : INFINITY;
}

/* Goes back to the last step with too few, unless all have enough that hold from start on. */
static inline bool back_to_shortage(struct timeline *line, struct place *place, int64_t wanted,
                                    double start)
{
    while (free_at(line, *place) >= wanted) {
        if (time_at(line, *place) <= start)
            return false;
        const bool enters_block = !place->step;

        go_back(line, place);
        struct timeline_block *block = &line->blocks.at[place->block];

        if (enters_block && measured(block)->low >= wanted - block->base)
            place->step = 0;
    }
    return true;
}

/* The time of the first step after place that has enough, if that is before latest. Else latest. */
static inline double next_with_enough(struct timeline *line, struct place place, int64_t wanted,
                                      double latest)
{
    while (go_on(line, &place) && time_at(line, place) < latest) {
        struct timeline_block *block = &line->blocks.at[place.block];

        if (free_at(line, place) >= wanted)
            return time_at(line, place);
        if (!place.step && measured(block)->high < wanted - block->base)
            place.step = block->len - 1;
    }
    return latest;
}

/* Each interval is read from its end backwards, since a shortage there rules out all starts before
 * it. So a search reads a few steps for each duration that it passes. */
double timeline_gap(struct timeline *line, int64_t wanted, double duration, double soonest,
                    double latest)
{
    for (double start = soonest; start < latest;) {
        const double end = LESSER(planned_end(start, duration), latest);
        const double rising = GREATER(start, line->last_fall);
        struct place place = locate(line, LESSER(end, rising));

        if (time_at(line, place) == end)
            go_back(line, &place);
        if (!back_to_shortage(line, &place, wanted, start))
            return start;
        start = next_with_enough(line, place, wanted, latest);
    }
    return latest;
}
