/* Which waiting jobs start. */
#include "jobs/simulate/state.h"

static double reserve(struct simulation *sim, size_t job)
{
    return sim->machine->ops->reserve(sim->machine, job, sim->now, sim->attempts[job].estimate);
}

static double room_for(const struct simulation *sim, size_t job)
{
    return sim->machine->ops->room(sim->machine, sim->now, sim->attempts[job].cores);
}

static size_t next_fit(const struct simulation *sim, size_t after)
{
    return queue_next_fit(sim->queue, after, sim->machine, sim->now);
}

/* Returns the job that is then at the head. */
static size_t start_from_head(struct simulation *sim)
{
    size_t head = queue_next(sim->queue, NO_JOB);

    while (head != NO_JOB && simulation_start(sim, head))
        head = queue_next(sim->queue, NO_JOB);
    return head;
}

static void backfill(struct simulation *sim, size_t after, size_t except)
{
    for (size_t job = next_fit(sim, after); job != NO_JOB; job = next_fit(sim, job))
        if (job != except)
            simulation_start(sim, job);
}

/* EASY ignores an arrival that is neither the head nor narrow enough to start. That shows only
 * where an estimate has been raised since the last pass. An order that follows the clock may have
 * brought any job to the head. */
static bool arrivals_matter(const struct simulation *sim)
{
    if (sim->replay->ordering->reranking == RANK_EACH_PASS)
        return true;
    for (size_t i = 0; i < sim->arrived.len; i++)
        if (room_for(sim, sim->arrived.at[i]) > sim->now ||
            sim->arrived.at[i] == queue_next(sim->queue, NO_JOB))
            return true;
    return false;
}

static void easy_pass(struct simulation *sim)
{
    if (!sim->ended && !arrivals_matter(sim))
        return;
    size_t head = start_from_head(sim);

    if (head == NO_JOB || next_fit(sim, NO_JOB) == NO_JOB)
        return;
    reserve(sim, head);
    backfill(sim, NO_JOB, head);
    sim->machine->ops->cancel_reservations(sim->machine);
}

/* Reserves the earliest time for a job, and starts it if that is now. */
static inline void promise(struct simulation *sim, size_t job)
{
    double start = reserve(sim, job);

    if (start > sim->now || !simulation_start(sim, job))
        event_heap_add_loosely(&sim->promised, start, sim->attempts[job].sequence, job);
}

/* For a job that has no reservation. While no other has one, a try at starting may be the quicker
 * way to the same result. Not under limits, which would take the job from the queue too soon. */
static void start_or_promise(struct simulation *sim, size_t job)
{
    const bool tries = sim->machine->names_nodes && !sim->promised.len && !sim->replay->limits;

    if (!tries || !simulation_start(sim, job))
        promise(sim, job);
}

static void keep_promises(struct simulation *sim)
{
    while (event_heap_next_time(&sim->promised) <= sim->now)
        simulation_start(sim, event_heap_take(&sim->promised));
}

static bool may_start(const struct simulation *sim, size_t job)
{
    const double until = planned_end(sim->now, sim->attempts[job].estimate);
    struct sim_machine *machine = sim->machine;

    return !machine->ops->may_start || machine->ops->may_start(machine, job, sim->now, until);
}

/* The next job after that one, or after NO_JOB the first, that the plan may have room for now. */
static size_t next_hopeful(const struct simulation *sim, size_t after)
{
    size_t job = next_fit(sim, after);

    while (job != NO_JOB && !may_start(sim, job))
        job = queue_next(sim->queue, job);
    return job;
}

/* Whether planning afresh would give the reservations that there are. */
static bool plan_holds(const struct simulation *sim)
{
    for (size_t i = 0; sim->planned != NO_JOB && i < sim->arrived.len; i++)
        if (queue_precedes(sim->queue, sim->arrived.at[i], sim->planned))
            return false;
    return !sim->freed_early;
}

/* The plan is made only as far as some job behind it might still start now. */
static void justbf_pass(struct simulation *sim)
{
    if (!plan_holds(sim))
        policy_drop_plan(sim);
    keep_promises(sim);
    for (size_t hopeful = next_hopeful(sim, sim->planned); hopeful != NO_JOB;) {
        if (sim->rules->depth && sim->promised.len == sim->rules->depth) {
            backfill(sim, sim->planned, NO_JOB);
            return;
        }
        sim->planned = queue_next(sim->queue, sim->planned);
        start_or_promise(sim, sim->planned);
        if (hopeful == sim->planned || !simulation_has_room(sim, hopeful))
            hopeful = next_hopeful(sim, hopeful);
    }
}

static void move_promises_forward(struct simulation *sim)
{
    sim->promised.len = 0;
    for (size_t job = queue_next(sim->queue, NO_JOB), next; job != NO_JOB; job = next) {
        next = queue_next(sim->queue, job);
        if (sim->attempts[job].reserved)
            promise(sim, job);
    }
}

static void conservative_pass(struct simulation *sim)
{
    if (sim->freed_early)
        move_promises_forward(sim);
    keep_promises(sim);
    for (size_t i = 0; i < sim->arrived.len; i++) {
        sim->attempts[sim->arrived.at[i]].reserved = true;
        start_or_promise(sim, sim->arrived.at[i]);
    }
}

void policy_prepare(struct simulation *sim)
{
    const enum scheduling_policy policy = sim->rules->policy;
    const bool reserves_many =
        policy == SCHEDULE_JUSTBF || policy == SCHEDULE_CONSERVATIVE || policy == SCHEDULE_SLURM;

    sim->machine->horizon = INFINITY;
    if (reserves_many && sim->machine->ops->expect_many_reservations)
        sim->machine->ops->expect_many_reservations(sim->machine);
}

void policy_pass(struct simulation *sim)
{
    switch (sim->rules->policy) {
    case SCHEDULE_FCFS:
        start_from_head(sim);
        break;
    case SCHEDULE_EASY:
    case SCHEDULE_EASY_SJBF:
        easy_pass(sim);
        break;
    case SCHEDULE_JUSTBF:
        justbf_pass(sim);
        break;
    case SCHEDULE_CONSERVATIVE:
        conservative_pass(sim);
        break;
    case SCHEDULE_AGGRESSIVE:
        backfill(sim, NO_JOB, NO_JOB);
        break;
    case SCHEDULE_SLURM: /* takes its turns for all queues at once */
        break;
    }
}

void policy_drop_plan(struct simulation *sim)
{
    sim->machine->ops->cancel_reservations(sim->machine);
    sim->planned = NO_JOB;
    if (sim->rules->policy != SCHEDULE_CONSERVATIVE)
        sim->promised.len = 0;
}

/* Promises are made again in the order in which they were due. */
void policy_mend_plan(struct simulation *sim)
{
    SCOPED struct event_heap broken = sim->promised;

    sim->promised = (struct event_heap){0};
    while (broken.len) {
        size_t job = event_heap_take(&broken);

        event_heap_add(&sim->promised, reserve(sim, job), sim->attempts[job].sequence, job);
    }
}
