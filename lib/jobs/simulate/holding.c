/* A job that a limit on running jobs holds leaves its queue, so that it blocks no other, and comes
 * back as an arrival. Limits are looked at only when a job arrives, would start, or has a plan. */
#include "jobs/simulate/state.h"

/* The tasks of an array, say, which only their ranks and estimates tell apart. */
static uint64_t kind_of(const struct simulation *sim, size_t job)
{
    const struct job *own = &sim->jobs[job];
    const struct attempt *attempt = &sim->attempts[job];
    const struct text texts[] = {
        own->user,        own->account,  own->partition,          own->qos, own->reservation,
        own->constraints, own->gpu_type, own->requested_gpu_type, own->tres};
    const double numbers[] = {own->cores,  own->nodes, own->gpus,
                              own->memory, own->limit, attempt->arrival - own->submit};
    SCOPED struct buffer key = {0};

    put_text(&key, BYTES_OF(numbers));
    ARRAY_EACH (const struct text, text, texts, COUNT_OF(texts)) {
        put_text(&key, BYTES_OF(text->len));
        put_text(&key, *text);
    }
    if (prediction_learns(&sim->rules->prediction)) {
        put_text(&key, BYTES_OF(attempt->estimate));
        put_text(&key, own->name);
    }
    return hash_bytes(key.at, key.len);
}

/* Whether like jobs are always tried in the order that they have on arrival. */
static bool order_is_steady(const struct simulation_rules *rules)
{
    if (!rules->ordering)
        return true;
    return rules->ordering->reranking == RANK_ONCE && !prediction_learns(&rules->prediction) &&
           rules->policy != SCHEDULE_EASY_SJBF;
}

void holding_admit(struct simulation *sim, size_t job)
{
    const struct attempt *attempt = &sim->attempts[job];
    struct job_node node = job_node_of(job, attempt->sequence, attempt->estimate);

    if (!order_is_steady(sim->rules)) {
        running_limits_classify(sim->replay->limits, node, attempt->sequence);
        return;
    }
    /* Priorities change, but among like jobs they keep to submit order. */
    if (sim->rules->order != BY_PRIORITY)
        node.rank = ranking_take(sim, job).rank;
    running_limits_classify(sim->replay->limits, node, kind_of(sim, job));
}

bool holding_holds(struct simulation *sim, size_t job)
{
    struct running_limits *limits = sim->replay->limits;

    return limits && running_limits_hold(limits, job);
}

bool holding_takes(struct simulation *sim, size_t job)
{
    if (!holding_holds(sim, job))
        return false;
    queue_remove(sim->queue, job);
    sim->attempts[job].reserved = false;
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
    sim->held_any = false;
    policy_drop_plan(sim);
    parking_forget_promises(sim);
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
