/* A machine whose processors are all alike, and whose GPUs are too. */
#include "jobs/machine/machine.h"
#include "jobs/machine/timeline.h"

#include <stdlib.h>

/* The interval that a job has in the plan. */
struct booking {
    int64_t cores, gpus;
    double start, end;
    bool reserved;
    bool listed; /* the slot is in the pool's reserved */
};

struct pool {
    struct sim_machine machine;
    const struct job_list *jobs;
    struct timeline line;
    struct timeline gpu_line;        /* only jobs that have GPUs touch it */
    VECTOR(struct booking) bookings; /* by job */
    VECTOR(size_t) reserved;         /* and some that have started since */
};

static struct pool *pool_at(struct sim_machine *machine, double now)
{
    struct pool *pool = (struct pool *)machine;

    if (now != pool->line.now) /* spares most calls */
        timeline_advance(&pool->line, now);
    return pool;
}

static struct timeline *gpu_line_of(struct pool *pool)
{
    timeline_advance(&pool->gpu_line, pool->line.now);
    return &pool->gpu_line;
}

static void take(struct pool *pool, const struct booking *booking, double start, double end)
{
    timeline_add(&pool->line, start, end, -booking->cores);
    if (booking->gpus)
        timeline_add(gpu_line_of(pool), start, end, -booking->gpus);
}

static void book(struct pool *pool, struct booking *booking, double start, double end)
{
    booking->start = start;
    booking->end = end;
    take(pool, booking, start, end);
}

static void give_back_from(struct pool *pool, struct booking *booking, double time)
{
    timeline_add(&pool->line, time, booking->end, booking->cores);
    if (booking->gpus)
        timeline_add(gpu_line_of(pool), time, booking->end, booking->gpus);
    booking->end = time;
}

static void move(struct pool *pool, struct booking *booking, double start, double end)
{
    timeline_move(&pool->line, booking->start, booking->end, start, end, booking->cores);
    if (booking->gpus)
        timeline_move(gpu_line_of(pool), booking->start, booking->end, start, end, booking->gpus);
    booking->start = start;
    booking->end = end;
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
        if (booking->start != now)
            return false;
        booking->reserved = false;
        give_back_from(pool, booking, until);
        return true;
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

    take(pool, booking, booking->end, until);
    booking->end = until;
}

static void end(struct sim_machine *machine, size_t job, double now)
{
    struct pool *pool = pool_at(machine, now);

    give_back_from(pool, &pool->bookings.at[job], now);
}

/* As timeline_gap, for the job's cores and GPUs at once. */
static inline double first_gap(struct pool *pool, const struct booking *booking, double duration,
                               double latest)
{
    double start = timeline_gap(&pool->line, booking->cores, duration, pool->line.now, latest);

    while (booking->gpus) {
        const double with_gpus =
            timeline_gap(gpu_line_of(pool), booking->gpus, duration, start, latest);

        if (with_gpus == start)
            break;
        start = timeline_gap(&pool->line, booking->cores, duration, with_gpus, latest);
    }
    return start;
}

static double reserve(struct sim_machine *machine, size_t job, double now, double duration)
{
    struct pool *pool = pool_at(machine, now);
    struct booking *booking = &pool->bookings.at[job];

    if (booking->reserved) {
        /* From its old start on, the job can use what it has booked. */
        const double sooner = first_gap(pool, booking, duration, booking->start);

        if (sooner < booking->start)
            move(pool, booking, sooner, planned_end(sooner, duration));
        return sooner;
    }
    const double start = first_gap(pool, booking, duration, INFINITY);

    if (start > machine->horizon)
        return INFINITY;
    if (!booking->listed)
        PUSH(pool->reserved, job);
    booking->reserved = booking->listed = true;
    book(pool, booking, start, planned_end(start, duration));
    return start;
}

static void cancel_reservations(struct sim_machine *machine)
{
    struct pool *pool = (struct pool *)machine;

    while (pool->reserved.len) {
        struct booking *booking = &pool->bookings.at[pool->reserved.at[--pool->reserved.len]];

        if (booking->reserved)
            give_back_from(pool, booking, booking->start);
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
    return &pool->machine;
}
