/* The clock. It reads each job into a slot at its submit time, and gives all queues their turns. */
#include "io/spool.h"
#include "jobs/packed.h"
#include "jobs/simulate/priority.h"
#include "jobs/simulate/slurm_policy.h"

#include <stdlib.h>

static size_t new_slot(struct replay *replay)
{
    PUSH(*replay->slots, job_blank);
    PUSH(replay->attempts, (struct attempt){0});
    for (size_t i = 0; i < replay->machine->queues; i++) {
        replay->queues[i].jobs = replay->slots->at;
        replay->queues[i].attempts = replay->attempts.at;
    }
    return replay->slots->len - 1;
}

/* A slot stays with one queue, so that no queue comes to have state for every slot. */
static size_t take_slot(struct simulation *sim)
{
    for (size_t i = sim->free_slots.len; i--;) {
        const size_t slot = sim->free_slots.at[i];

        if (slot == sim->planned)
            continue;
        sim->free_slots.at[i] = sim->free_slots.at[--sim->free_slots.len];
        return slot;
    }
    return new_slot(sim->replay);
}

static size_t queue_of(struct sim_machine *machine, const char *packed)
{
    struct job job;

    if (machine->queues == 1)
        return 0;
    job_unpack(packed, &job);
    return machine->ops->queue_of(machine, &job);
}

static void submit(struct replay *replay, struct text packed)
{
    const size_t queue = queue_of(replay->machine, packed.at);
    const size_t slot = take_slot(&replay->queues[queue]);
    struct attempt *attempt = &replay->attempts.at[slot];
    struct job *job = &replay->slots->at[slot];

    *attempt = (struct attempt){.sequence = replay->read++,
                                .queue = queue,
                                .packed = attempt->packed,
                                .rank_text = attempt->rank_text};
    attempt->packed.len = 0;
    put_text(&attempt->packed, packed);
    job_unpack(attempt->packed.at, job);
    attempt->recorded = (struct recorded){job->start, job->end};
    job->start = job->end = UNKNOWN;
    event_heap_add(&replay->submitted, job_arrival(job), attempt->sequence, slot);
}

static double next_time(const struct replay *replay)
{
    double time = LESSER(event_heap_next_time(&replay->submitted), replay->slurm_time);

    for (size_t i = 0; i < replay->machine->queues; i++) {
        const double next = simulation_next_time(&replay->queues[i]);

        time = LESSER(time, next);
    }
    return time;
}

/* Reads the jobs that are submitted by the next moment, and tells when that is. */
static bool submit_due(struct replay *replay, struct spool_reader *reader, double *now)
{
    struct spool_key key;
    struct text packed;

    *now = next_time(replay);
    while (spool_peek(reader, &key) && key.time <= *now) {
        if (!spool_take(reader, &packed, replay->err))
            return false;
        submit(replay, packed);
        *now = LESSER(*now, event_heap_next_time(&replay->submitted));
    }
    return true;
}

static void run_moment(struct replay *replay, double now)
{
    for (size_t i = 0; i < replay->machine->queues; i++)
        simulation_advance(&replay->queues[i], now);
    while (replay->released.len) {
        const size_t job = event_heap_take(&replay->released);

        simulation_offer(&replay->queues[replay->attempts.at[job].queue], job);
    }
    while (event_heap_next_time(&replay->submitted) <= now) {
        const size_t job = event_heap_take(&replay->submitted);

        simulation_arrive(&replay->queues[replay->attempts.at[job].queue], job);
    }
    if (replay->slurm) {
        replay->slurm_time = slurm_policy_turn(replay->slurm, now);
        return;
    }
    for (size_t i = 0; i < replay->machine->queues; i++)
        simulation_schedule(&replay->queues[i]);
    holding_settle(replay);
}

static bool run_clock(struct replay *replay, struct spool_reader *reader,
                      const struct simulation_rules *rules)
{
    for (double now; !replay->failed && submit_due(replay, reader, &now);) {
        if (now == INFINITY)
            return replay->done == replay->read ||
                   FAIL(replay->err,
                        "%zu jobs did not start even on the idle machine; please report this",
                        replay->read - replay->done);
        run_moment(replay, now);
        if (rules->progress)
            rules->progress(rules->context, replay->done);
    }
    return false;
}

/* Each queue has its own predictor, so that one's schedule does not depend on another's. */
static void create_queues(struct replay *replay, const struct simulation_rules *rules,
                          const struct variety *variety)
{
    struct sim_machine *machine = replay->machine;

    RESERVE(replay->attempts, 1);
    replay->queues = memory_array(machine->queues, sizeof *replay->queues);
    for (size_t i = 0; i < machine->queues; i++)
        replay->queues[i] = (struct simulation){
            .replay = replay,
            .rules = rules,
            .machine = i ? machine->ops->for_queue(machine, i) : machine,
            .predictor = predictor_create_on_slots(&rules->prediction, replay->slots, variety),
            .queue = queue_create(),
            .ranked_until = -INFINITY,
            .rank_time = INFINITY,
            .planned = NO_JOB,
        };
}

static void take_rules(struct replay *replay, const struct simulation_rules *rules)
{
    static struct ordering fixed;
    const struct site *site = rules->site;

    for (size_t i = 0; i < replay->machine->queues; i++)
        policy_prepare(&replay->queues[i]);
    replay->ordering = &fixed;
    if (rules->ordering)
        replay->ordering = rules->ordering;
    else if (rules->order == BY_PRIORITY)
        replay->ordering = priority_ordering_create(site, replay->machine);
    replay->limits = running_limits_create(site, replay->machine);
    replay->slurm_time = INFINITY;
    if (rules->policy == SCHEDULE_SLURM)
        replay->slurm = slurm_policy_create(replay, site);
}

static void release_rules(struct replay *replay, const struct simulation_rules *rules)
{
    if (!rules->ordering && replay->ordering->destroy)
        replay->ordering->destroy(replay->ordering);
    running_limits_destroy(replay->limits);
    slurm_policy_destroy(replay->slurm);
    free(replay->released.at);
}

static void release(struct replay *replay)
{
    for (size_t i = 0; i < replay->machine->queues; i++) {
        struct simulation *sim = &replay->queues[i];

        predictor_destroy(sim->predictor);
        queue_destroy(sim->queue);
        free(sim->free_slots.at);
        free(sim->running.at);
        free(sim->promised.at);
        free(sim->arrived.at);
        free(sim->parked.at);
    }
    VECTOR_EACH (struct attempt, attempt, replay->attempts) {
        free(attempt->packed.at);
        free(attempt->rank_text.at);
    }
    backlog_destroy(replay->backlog);
    free(replay->attempts.at);
    free(replay->submitted.at);
    free(replay->queues);
}

static bool add_to_variety(void *variety, const struct job *job, struct error *err)
{
    (void)err;
    variety_add(variety, job);
    return true;
}

bool simulate(const struct workload *workload, struct job_list *slots, struct sim_machine *machine,
              const struct simulation_rules *rules, replayed_fn *take, void *context,
              struct error *err)
{
    if (rules->policy == SCHEDULE_SLURM && !slurm_policy_check(rules->site, err))
        return false;
    struct replay replay = {
        .slots = slots, .machine = machine, .backlog = backlog_create(take, context), .err = err};
    struct spool_reader *reader = workload_open(workload);
    struct variety *variety = NULL;

    if (prediction_learns(&rules->prediction)) {
        variety = variety_create(workload_survey(workload)->jobs);
        replay.failed = !workload_each(workload, add_to_variety, variety, err);
    }
    create_queues(&replay, rules, variety);
    take_rules(&replay, rules);
    const bool ok = run_clock(&replay, reader, rules);

    if (rules->progress_end)
        rules->progress_end(rules->context);
    if (ok)
        rejects_warn(&replay.rejects, replay.read, machine->cores, err);
    release_rules(&replay, rules);
    release(&replay);
    variety_destroy(variety);
    spool_close(reader);
    return ok;
}
