/* A machine whose processors are all alike. */
#include "jobs/machine.h"
#include "jobs/timeline.h"

#include <stdlib.h>

/* The interval that a job has in the plan. */
struct booking {
    int64_t cores;
    double start, end;
    bool reserved;
};

/* While nothing is freed, no job fits earlier than one that is no wider and no longer did. */
struct precedent {
    uint64_t era;
    int64_t cores;
    double duration, start;
};

enum { PRECEDENTS = 251 };

struct pool {
    struct machine machine;
    struct timeline line;
    struct booking *bookings; /* by job */
    VECTOR(size_t) reserved;  /* and some that have started since */
    uint64_t era;             /* grows whenever something is freed */
    struct precedent precedents[PRECEDENTS];
};

static struct pool *pool_at(struct machine *machine, double now)
{
    struct pool *pool = (struct pool *)machine;

    if (now != pool->line.now)
        timeline_advance(&pool->line, now);
    return pool;
}

static void book(struct pool *pool, struct booking *booking, double start, double end)
{
    booking->start = start;
    booking->end = end;
    timeline_add(&pool->line, start, -booking->cores);
    timeline_add(&pool->line, end, booking->cores);
}

static void unbook(struct pool *pool, const struct booking *booking)
{
    timeline_add(&pool->line, booking->end, -booking->cores);
    timeline_add(&pool->line, booking->start, booking->cores);
    pool->era++;
}

static bool admit(struct machine *machine, size_t job, double *cores)
{
    *cores = ceil(*cores);
    ((struct pool *)machine)->bookings[job].cores = (int64_t)*cores;
    return *cores <= machine->cores;
}

static double room(struct machine *machine, double now, double cores)
{
    return timeline_shortage(&pool_at(machine, now)->line, (int64_t)cores);
}

static bool start(struct machine *machine, size_t job, double now, double until)
{
    struct pool *pool = pool_at(machine, now);
    struct booking *booking = &pool->bookings[job];

    if (booking->reserved) {
        booking->reserved = booking->start != now;
        return !booking->reserved;
    }
    if (timeline_shortage(&pool->line, booking->cores) < until)
        return false;
    book(pool, booking, now, until);
    return true;
}

static void extend(struct machine *machine, size_t job, double until)
{
    struct pool *pool = (struct pool *)machine;
    struct booking *booking = &pool->bookings[job];

    unbook(pool, booking);
    book(pool, booking, booking->start, until);
}

static void end(struct machine *machine, size_t job, double now)
{
    struct pool *pool = pool_at(machine, now);

    unbook(pool, &pool->bookings[job]);
}

static double first_gap(struct pool *pool, int64_t cores, double duration)
{
    struct precedent *last = &pool->precedents[cores % PRECEDENTS];
    bool binding = last->era == pool->era && last->cores <= cores && last->duration <= duration;
    double start =
        timeline_gap(&pool->line, cores, duration, binding ? last->start : -INFINITY, INFINITY);

    *last = (struct precedent){pool->era, cores, duration, start};
    return start;
}

static double reserve(struct machine *machine, size_t job, double now, double duration)
{
    struct pool *pool = pool_at(machine, now);
    struct booking *booking = &pool->bookings[job];
    double start;

    if (booking->reserved) {
        /* From its old start on, the job can use what it has booked. */
        start = timeline_gap(&pool->line, booking->cores, duration, now, booking->start);
        if (start == booking->start)
            return start;
        unbook(pool, booking);
    } else {
        start = first_gap(pool, booking->cores, duration);
        booking->reserved = true;
        PUSH(pool->reserved, job);
    }
    book(pool, booking, start, planned_end(start, duration));
    return start;
}

static void cancel_reservations(struct machine *machine)
{
    struct pool *pool = (struct pool *)machine;

    while (pool->reserved.len) {
        struct booking *booking = &pool->bookings[pool->reserved.at[--pool->reserved.len]];

        if (booking->reserved)
            unbook(pool, booking);
        booking->reserved = false;
    }
}

static void describe(struct machine *machine, size_t job, struct job *record)
{
    record->cores = (double)((struct pool *)machine)->bookings[job].cores;
}

static void destroy(struct machine *machine)
{
    struct pool *pool = (struct pool *)machine;

    timeline_release(&pool->line);
    free(pool->bookings);
    free(pool->reserved.at);
    free(pool);
}

struct machine *pool_machine_create(double cores, const struct job_list *jobs)
{
    static const struct machine_ops ops = {
        admit, NULL, room, start, extend, end, reserve, cancel_reservations, describe, destroy};
    struct pool *pool = memory_array(1, sizeof *pool);

    pool->machine = (struct machine){&ops, floor(cores), UNKNOWN, UNKNOWN};
    pool->line = timeline_flat((int64_t)cores);
    pool->bookings = memory_array(jobs->len + 1, sizeof *pool->bookings);
    pool->era = 1;
    return &pool->machine;
}
