/* A job that cannot start whatever other jobs do, since its nodes are down or its reservation has
 * not begun, waits outside its queue. So it blocks no other, and no policy needs to plan for it. */
#include "jobs/simulate/state.h"

enum start_prospect parking_prospect(const struct simulation *sim, size_t job)
{
    if (!sim->machine->changes)
        return PROSPECT_NOW;
    return sim->machine->ops->prospect(sim->machine, job, sim->now);
}

double parking_next_time(const struct simulation *sim)
{
    if (!sim->machine->changes || (!sim->parked.len && queue_next(sim->queue, NO_JOB) == NO_JOB))
        return INFINITY;
    return sim->machine->ops->next_change(sim->machine);
}

static void park_the_hopeless(struct simulation *sim)
{
    const size_t first = sim->parked.len;

    for (size_t job = NO_JOB; (job = queue_next(sim->queue, job)) != NO_JOB;)
        if (parking_prospect(sim, job) != PROSPECT_NOW)
            PUSH(sim->parked, job);
    for (size_t i = first; i < sim->parked.len; i++) {
        queue_remove(sim->queue, sim->parked.at[i]);
        sim->attempts[sim->parked.at[i]].reserved = false;
    }
}

void parking_forget_promises(struct simulation *sim)
{
    SCOPED struct event_heap all = sim->promised;

    sim->promised = (struct event_heap){0};
    VECTOR_EACH (const struct job_event, promise, all)
        if (sim->attempts[promise->job].reserved)
            event_heap_add(&sim->promised, promise->time, promise->sequence, promise->job);
}

void parking_follow_change(struct simulation *sim)
{
    SCOPED VECTOR(size_t) parked = {0};

    policy_drop_plan(sim);
    park_the_hopeless(sim);
    parking_forget_promises(sim);
    policy_mend_plan(sim);
    PUSH_ALL(parked, sim->parked.at, sim->parked.len);
    sim->parked.len = 0;
    VECTOR_EACH (const size_t, job, parked)
        simulation_offer(sim, *job);
    sim->ended = true;
}
