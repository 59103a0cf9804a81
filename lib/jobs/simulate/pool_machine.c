/* A machine whose processors are all alike, and whose GPUs are too. */
#include "jobs/simulate/machine.h"
#include "jobs/simulate/timeline.h"

#include <stdlib.h>

/* The interval that a job has in the plan. */
struct booking {
    int64_t cores, gpus;
    double start, end;
    bool reserved;
    bool listed; /* the slot is in the pool's reserved */
};

/* While nothing is freed, no job fits earlier than one that is no wider and no longer did. */
struct precedent {
    uint64_t era;
    int64_t cores;
    double duration, start;
};

enum { PRECEDENTS = 251 };

struct pool {
    struct sim_machine machine;
    const struct job_list *jobs;
    struct timeline line;
    struct timeline gpu_line;        /* only jobs that have GPUs touch it */
    VECTOR(struct booking) bookings; /* by job */
    VECTOR(size_t) reserved;         /* and some that have started since */
    uint64_t era;                    /* grows whenever something is freed */
    struct precedent precedents[PRECEDENTS];
};

static struct pool *pool_at(struct sim_machine *machine, double now)
{
    struct pool *pool = (struct pool *)machine;

    if (now != pool->line.now)
        timeline_advance(&pool->line, now);
    return pool;
}

static struct timeline *gpu_line_of(struct pool *pool)
{
    timeline_advance(&pool->gpu_line, pool->line.now);
    return &pool->gpu_line;
}

static void add_between(struct timeline *line, double start, double end, int64_t change)
{
    timeline_add(line, start, change);
    timeline_add(line, end, -change);
}

static void book(struct pool *pool, struct booking *booking, double start, double end)
{
    booking->start = start;
    booking->end = end;
    add_between(&pool->line, start, end, -booking->cores);
    if (booking->gpus)
        add_between(gpu_line_of(pool), start, end, -booking->gpus);
}

static void unbook(struct pool *pool, const struct booking *booking)
{
    timeline_add(&pool->line, booking->end, -booking->cores);
    timeline_add(&pool->line, booking->start, booking->cores);
    if (booking->gpus)
        add_between(gpu_line_of(pool), booking->start, booking->end, booking->gpus);
    pool->era++;
}

static bool admit(struct sim_machine *machine, size_t job, double *cores)
{
    struct pool *pool = (struct pool *)machine;
    const double gpus = gpus_demanded(&pool->jobs->at[job]);

    *cores = ceil(*cores);
    while (pool->bookings.len <= job)
        PUSH(pool->bookings, (struct booking){0});
    pool->bookings.at[job] =
        (struct booking){.cores = (int64_t)*cores, .listed = pool->bookings.at[job].listed};
    if (gpus > 0 && is_known(machine->gpus))
        pool->bookings.at[job].gpus = (int64_t)ceil(gpus);
    return *cores <= machine->cores && !(gpus > machine->gpus);
}

static void explain(struct sim_machine *machine, size_t job, struct error *err)
{
    const struct booking *booking = &((struct pool *)machine)->bookings.at[job];

    if ((double)booking->cores > machine->cores)
        error_set(err, ERROR_NO, "needs %.0f cores of %.0f", (double)booking->cores,
                  machine->cores);
    else
        error_set(err, ERROR_NO, "needs %.0f GPUs of %.0f", (double)booking->gpus, machine->gpus);
}

static double room(struct sim_machine *machine, double now, double cores)
{
    return timeline_shortage(&pool_at(machine, now)->line, (int64_t)cores);
}

static bool start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct pool *pool = pool_at(machine, now);
    struct booking *booking = &pool->bookings.at[job];

    if (booking->reserved) {
        booking->reserved = booking->start != now;
        return !booking->reserved;
    }
    if (timeline_shortage(&pool->line, booking->cores) < until)
        return false;
    if (booking->gpus && timeline_shortage(gpu_line_of(pool), booking->gpus) < until)
        return false;
    book(pool, booking, now, until);
    return true;
}

static void extend(struct sim_machine *machine, size_t job, double until)
{
    struct pool *pool = (struct pool *)machine;
    struct booking *booking = &pool->bookings.at[job];

    unbook(pool, booking);
    book(pool, booking, booking->start, until);
}

static void end(struct sim_machine *machine, size_t job, double now)
{
    struct pool *pool = pool_at(machine, now);

    unbook(pool, &pool->bookings.at[job]);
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

/* The first gap from a time on, for which all before that time is taken for a moment. */
static double gap_from(struct timeline *line, double size, int64_t wanted, double duration,
                       double from, double latest)
{
    add_between(line, line->now, from, -(int64_t)size);
    const double start = timeline_gap(line, wanted, duration, from, latest);

    add_between(line, line->now, from, (int64_t)size);
    return start;
}

/* The first time, from start on, when the job's GPUs are free as well. Its cores are at start. */
static double gap_with_gpus(struct pool *pool, const struct booking *booking, double duration,
                            double start, double latest)
{
    while (booking->gpus) {
        const double with_gpus =
            gap_from(gpu_line_of(pool), pool->machine.gpus, booking->gpus, duration, start, latest);

        if (with_gpus == start)
            break;
        start =
            gap_from(&pool->line, pool->machine.cores, booking->cores, duration, with_gpus, latest);
    }
    return start;
}

static double reserve(struct sim_machine *machine, size_t job, double now, double duration)
{
    struct pool *pool = pool_at(machine, now);
    struct booking *booking = &pool->bookings.at[job];
    double start;

    if (booking->reserved) {
        /* From its old start on, the job can use what it has booked. */
        start = timeline_gap(&pool->line, booking->cores, duration, now, booking->start);
        start = gap_with_gpus(pool, booking, duration, start, booking->start);
        if (start == booking->start)
            return start;
        unbook(pool, booking);
    } else {
        start = first_gap(pool, booking->cores, duration);
        start = gap_with_gpus(pool, booking, duration, start, INFINITY);
        booking->reserved = true;
        if (!booking->listed)
            PUSH(pool->reserved, job);
        booking->listed = true;
    }
    book(pool, booking, start, planned_end(start, duration));
    return start;
}

static void cancel_reservations(struct sim_machine *machine)
{
    struct pool *pool = (struct pool *)machine;

    while (pool->reserved.len) {
        struct booking *booking = &pool->bookings.at[pool->reserved.at[--pool->reserved.len]];

        if (booking->reserved)
            unbook(pool, booking);
        booking->reserved = booking->listed = false;
    }
}

static void describe(struct sim_machine *machine, size_t job, struct job *record)
{
    record->cores = (double)((struct pool *)machine)->bookings.at[job].cores;
}

static void destroy(struct sim_machine *machine)
{
    struct pool *pool = (struct pool *)machine;

    timeline_release(&pool->line);
    timeline_release(&pool->gpu_line);
    free(pool->bookings.at);
    free(pool->reserved.at);
    free(pool);
}

struct sim_machine *pool_machine_create(double cores, double gpus, const struct job_list *jobs)
{
    static const struct machine_ops ops = {
        admit, NULL, room, start, extend, end, reserve, cancel_reservations, describe, destroy};
    static const struct machine_ops with_gpus = {
        admit, explain, room, start, extend, end, reserve, cancel_reservations, describe, destroy};
    struct pool *pool = memory_array(1, sizeof *pool);

    pool->machine = (struct sim_machine){
        .ops = &ops, .cores = floor(cores), .nodes = UNKNOWN, .gpus = floor(gpus), .queues = 1};
    if (is_known(gpus)) {
        pool->machine.ops = &with_gpus;
        pool->gpu_line = timeline_flat((int64_t)gpus);
    }
    pool->jobs = jobs;
    pool->line = timeline_flat((int64_t)cores);
    pool->era = 1;
    return &pool->machine;
}
