/* A job that a limit on running jobs holds leaves its queue, so that it blocks no other, and comes
 * back as an arrival. Limits are looked at only when a job arrives, would start, or has a plan. */
#include "jobs/simulate/state.h"

bool holding_takes(struct simulation *sim, size_t job)
{
    struct running_limits *limits = sim->replay->limits;

    if (!limits || !running_limits_hold(limits, job))
        return false;
    queue_remove(sim->queue, job);
    sim->attempts[job].reserved = false;
    sim->attempts[job].held = true;
    sim->held_any = true;
    return true;
}

/* Returns whether the policy needs another turn. */
static bool free_plan_of_held(struct simulation *sim)
{
    const size_t head = queue_next(sim->queue, NO_JOB);
    const bool plans =
        sim->rules->policy == SCHEDULE_CONSERVATIVE || sim->rules->policy == SCHEDULE_JUSTBF;

    if (!plans)
        return head != NO_JOB && holding_takes(sim, head);
    VECTOR_EACH (const struct job_event, promise, sim->promised)
        holding_takes(sim, promise->job);
    if (!sim->held_any)
        return false;
    SCOPED struct event_heap all = sim->promised;

    sim->held_any = false;
    sim->promised = (struct event_heap){0};
    VECTOR_EACH (const struct job_event, promise, all)
        if (!sim->attempts[promise->job].held)
            event_heap_add(&sim->promised, promise->time, promise->sequence, promise->job);
    policy_drop_plan(sim);
    policy_mend_plan(sim);
    return true;
}

void holding_settle(struct replay *replay)
{
    for (bool again = replay->limits; again;) {
        again = false;
        ARRAY_EACH (struct simulation, sim, replay->queues, replay->machine->queues) {
            if (!free_plan_of_held(sim))
                continue;
            sim->ended = again = true;
            simulation_schedule(sim);
        }
    }
}
