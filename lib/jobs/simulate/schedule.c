/* One queue: jobs arrive, outlive their estimates and end, and then the policy has its turn. */
#include "jobs/simulate/state.h"

static double rank_of(const struct simulation *sim, size_t job)
{
    const struct attempt *attempt = &sim->attempts[job];

    switch (sim->rules->order) {
    case BY_SHORTEST:
        return attempt->estimate;
    case BY_SMALLEST_AREA:
        return attempt->estimate * attempt->cores;
    case BY_LARGEST_AREA:
        return -attempt->estimate * attempt->cores;
    default:
        return job_arrival(&sim->jobs[job]);
    }
}

static double estimate_of(const struct simulation *sim, size_t job)
{
    double estimate = predictor_predict(sim->predictor, job);

    return is_known(estimate) ? estimate : sim->jobs[job].runtime;
}

static void enqueue(struct simulation *sim, size_t job, double estimate)
{
    sim->attempts[job].estimate = estimate;
    double rank = rank_of(sim, job);

    queue_add(sim->queue, job,
              (struct waiting){sim->attempts[job].cores, estimate, rank,
                               sim->rules->policy == SCHEDULE_EASY_SJBF ? estimate : rank,
                               sim->attempts[job].sequence});
}

/* The job's record is final. */
static void hand_over(struct simulation *sim, size_t job)
{
    struct replay *replay = sim->replay;
    const struct attempt *attempt = &sim->attempts[job];

    replay->done++;
    if (replay->failed)
        return;
    if (sim->jobs[job].end > JOB_NUMBER_LIMIT)
        replay->failed =
            !FAIL(replay->err, "the schedule runs past 1e18 seconds; check the trace's run times");
    else
        replay->failed = !backlog_add(replay->backlog, attempt->sequence, &sim->jobs[job],
                                      attempt->recorded, replay->err);
}

static void reject(struct simulation *sim, size_t job)
{
    struct job *record = &sim->jobs[job];
    struct error *why = rejects_add(&sim->replay->rejects, sim->attempts[job].sequence, record->id);

    if (why && sim->machine->ops->explain)
        sim->machine->ops->explain(sim->machine, job, why);
    record->state = JOB_REJECTED;
    record->runtime = record->cpu_time = record->memory_used = UNKNOWN;
    record->energy = record->exit_code = record->predicted = UNKNOWN;
    hand_over(sim, job);
    PUSH(sim->free_slots, job);
}

void simulation_arrive(struct simulation *sim, size_t job)
{
    sim->attempts[job].cores = sim->jobs[job].cores;
    if (!sim->machine->ops->admit(sim->machine, job, &sim->attempts[job].cores)) {
        reject(sim, job);
        return;
    }
    predictor_admit(sim->predictor, job);
    enqueue(sim, job, estimate_of(sim, job));
    PUSH(sim->arrived, job);
}

static double expected_end(const struct simulation *sim, size_t job)
{
    return planned_end(sim->jobs[job].start, sim->attempts[job].estimate);
}

static void watch(struct simulation *sim, size_t job)
{
    event_heap_add(&sim->running, fmin(sim->jobs[job].end, expected_end(sim, job)),
                   sim->attempts[job].sequence, job);
}

bool simulation_start(struct simulation *sim, size_t job)
{
    struct job *record = &sim->jobs[job];
    double estimate = sim->attempts[job].estimate;

    if (!sim->machine->ops->start(sim->machine, job, sim->now, planned_end(sim->now, estimate)))
        return false;
    queue_remove(sim->queue, job);
    record->start = sim->now;
    record->end = sim->now + record->runtime;
    record->predicted = estimate;
    sim->machine->ops->describe(sim->machine, job, record);
    watch(sim, job);
    hand_over(sim, job);
    record->hosts = record->set = (struct text){0};
    return true;
}

static void finish(struct simulation *sim, size_t job)
{
    sim->ended = true;
    sim->freed_early = sim->freed_early || expected_end(sim, job) > sim->now;
    sim->machine->ops->end(sim->machine, job, sim->now);
    predictor_learn(sim->predictor, job);
    PUSH(sim->free_slots, job);
}

static void correct(struct simulation *sim, size_t job)
{
    struct attempt *attempt = &sim->attempts[job];

    while (expected_end(sim, job) <= sim->now)
        attempt->estimate = predictor_correct(sim->predictor, job, sim->jobs[job].predicted,
                                              attempt->estimate, ++attempt->corrections);
    sim->machine->ops->extend(sim->machine, job, expected_end(sim, job));
    watch(sim, job);
}

static void attend_to_running(struct simulation *sim)
{
    bool overrun = false;

    while (event_heap_next_time(&sim->running) <= sim->now) {
        size_t job = event_heap_take(&sim->running);

        if (sim->jobs[job].end <= sim->now) {
            finish(sim, job);
            continue;
        }
        if (!overrun)
            policy_drop_plan(sim);
        overrun = true;
        correct(sim, job);
    }
    if (overrun)
        policy_mend_plan(sim);
}

static bool predicts_again(const struct simulation *sim)
{
    return prediction_learns(&sim->rules->prediction) &&
           sim->rules->policy != SCHEDULE_CONSERVATIVE;
}

static void predict_again(struct simulation *sim)
{
    SCOPED VECTOR(size_t) changed = {0};

    for (size_t job = NO_JOB; (job = queue_next(sim->queue, job)) != NO_JOB;)
        if (estimate_of(sim, job) != sim->attempts[job].estimate)
            PUSH(changed, job);
    if (changed.len)
        policy_drop_plan(sim);
    for (size_t i = 0; i < changed.len; i++) {
        queue_remove(sim->queue, changed.at[i]);
        enqueue(sim, changed.at[i], estimate_of(sim, changed.at[i]));
    }
}

double simulation_next_time(const struct simulation *sim)
{
    return LESSER(event_heap_next_time(&sim->running), event_heap_next_time(&sim->promised));
}

void simulation_advance(struct simulation *sim, double now)
{
    sim->now = now;
    attend_to_running(sim);
    if (sim->ended && predicts_again(sim))
        predict_again(sim);
}

void simulation_schedule(struct simulation *sim)
{
    if (sim->ended || sim->arrived.len || event_heap_next_time(&sim->promised) <= sim->now)
        policy_pass(sim);
    sim->arrived.len = 0;
    sim->ended = sim->freed_early = false;
}
