/* One queue: jobs arrive, outlive their estimates and end, and then the policy has its turn. */
#include "jobs/simulate/state.h"

static double estimate_of(const struct simulation *sim, size_t job)
{
    double estimate = predictor_predict(sim->predictor, job);

    if (is_known(estimate))
        return estimate;
    if (sim->rules->policy != SCHEDULE_SLURM)
        return sim->jobs[job].runtime;
    /* Slurm expects a job without a limit to run for a year, so its backfill never sees the end. A
     * whole year would keep the job from the nodes of reservations that nobody had made yet. */
    const struct site_scheduler *slurm = &sim->rules->site->scheduler;

    return sim->jobs[job].runtime + slurm->bf_window + slurm->bf_resolution;
}

static void enqueue(struct simulation *sim, size_t job, double estimate)
{
    sim->attempts[job].estimate = estimate;
    queue_add(sim->queue, job, ranking_take(sim, job));
}

/* The job's record is final. */
static void hand_over(struct simulation *sim, size_t job)
{
    struct replay *replay = sim->replay;
    const struct attempt *attempt = &sim->attempts[job];

    replay->done++;
    if (replay->failed)
        return;
    if (sim->jobs[job].end > LATEST_REPLAY_TIME)
        replay->failed =
            !FAIL(replay->err, "the schedule runs past 9e15 seconds; check the trace's run times");
    else
        replay->failed = !backlog_add(replay->backlog, attempt->sequence, &sim->jobs[job],
                                      attempt->recorded, replay->err);
}

/* cause is NULL where the machine has refused the job. */
static void reject(struct simulation *sim, size_t job, const char *cause)
{
    struct job *record = &sim->jobs[job];
    struct error *why = NULL;

    /* One that the site did not let in has been told of already. */
    if (record->state != JOB_REJECTED)
        why = rejects_add(&sim->replay->rejects, sim->attempts[job].sequence, record->id);
    if (why && cause)
        error_set(why, ERROR_INVALID, "%s", cause);
    else if (why && sim->machine->ops->explain)
        sim->machine->ops->explain(sim->machine, job, why);
    record->state = JOB_REJECTED;
    record->runtime = record->cpu_time = record->memory_used = UNKNOWN;
    record->energy = record->exit_code = record->predicted = UNKNOWN;
    hand_over(sim, job);
    PUSH(sim->free_slots, job);
}

void simulation_offer(struct simulation *sim, size_t job)
{
    const enum start_prospect prospect = parking_prospect(sim, job);

    if (prospect == PROSPECT_NEVER) {
        if (sim->replay->limits)
            running_limits_release(sim->replay->limits, job, &sim->replay->released);
        reject(sim, job, NULL);
        return;
    }
    if (prospect == PROSPECT_LATER) {
        PUSH(sim->parked, job);
        return;
    }
    if (holding_holds(sim, job))
        return;
    enqueue(sim, job, estimate_of(sim, job));
    PUSH(sim->arrived, job);
}

void simulation_arrive(struct simulation *sim, size_t job)
{
    struct replay *replay = sim->replay;

    sim->attempts[job].cores = sim->jobs[job].cores;
    if (sim->jobs[job].state == JOB_REJECTED) {
        reject(sim, job, NULL);
        return;
    }
    if (replay->limits && !running_limits_admit(replay->limits, job, &sim->jobs[job])) {
        reject(sim, job, "it alone is over a limit of its association or QOS");
        return;
    }
    if (!sim->machine->ops->admit(sim->machine, job, &sim->attempts[job].cores)) {
        reject(sim, job, NULL);
        return;
    }
    predictor_admit(sim->predictor, job);
    replay->last_event = sim->attempts[job].arrival = sim->now;
    if (replay->limits || replay->ordering->arrived)
        sim->attempts[job].estimate = estimate_of(sim, job);
    if (replay->limits)
        holding_admit(sim, job);
    if (replay->ordering->arrived) {
        const struct ranked_job view = ranking_view(sim, job);

        replay->ordering->arrived(replay->ordering, &view, sim->machine, sim->now);
    }
    simulation_offer(sim, job);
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

bool simulation_has_room(const struct simulation *sim, size_t job)
{
    const double until = planned_end(sim->now, sim->attempts[job].estimate);
    struct sim_machine *machine = sim->machine;

    if (until > machine->ops->room(machine, sim->now, sim->attempts[job].cores))
        return false;
    return !machine->ops->may_start || machine->ops->may_start(machine, job, sim->now, until);
}

bool simulation_start(struct simulation *sim, size_t job)
{
    struct job *record = &sim->jobs[job];
    struct replay *replay = sim->replay;
    double estimate = sim->attempts[job].estimate;

    if (holding_takes(sim, job))
        return true;
    if (!sim->machine->ops->start(sim->machine, job, sim->now, planned_end(sim->now, estimate)))
        return false;
    queue_remove(sim->queue, job);
    record->start = sim->now;
    record->end = sim->now + record->runtime;
    record->predicted = estimate;
    sim->machine->ops->describe(sim->machine, job, record);
    if (replay->limits)
        running_limits_start(replay->limits, job);
    if (replay->ordering->started)
        replay->ordering->started(replay->ordering, job, record, sim->now);
    watch(sim, job);
    hand_over(sim, job);
    record->hosts = record->set = (struct text){0};
    return true;
}

static void finish(struct simulation *sim, size_t job)
{
    struct replay *replay = sim->replay;

    replay->last_event = sim->now;
    if (replay->limits) {
        running_limits_end(replay->limits, job);
        running_limits_release(replay->limits, job, &replay->released);
    }
    if (replay->ordering->ended)
        replay->ordering->ended(replay->ordering, job, sim->now);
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
    const double planned = LESSER(event_heap_next_time(&sim->promised), sim->rank_time);
    const double change = parking_next_time(sim);

    return LESSER(event_heap_next_time(&sim->running), LESSER(planned, change));
}

void simulation_advance(struct simulation *sim, double now)
{
    const bool changed = sim->machine->changes && sim->machine->ops->advance(sim->machine, now);

    sim->now = now;
    attend_to_running(sim);
    if (changed)
        parking_follow_change(sim);
    if (sim->ended && predicts_again(sim))
        predict_again(sim);
}

/* While nothing can start and nothing is planned, ranks may go out of date. */
static bool ranks_matter(const struct simulation *sim)
{
    if (sim->replay->ordering->reranking == RANK_ONCE)
        return false;
    return sim->promised.len ||
           queue_next_fit(sim->queue, NO_JOB, sim->machine, sim->now) != NO_JOB;
}

void simulation_schedule(struct simulation *sim)
{
    const bool keeps_promises = sim->rules->policy == SCHEDULE_CONSERVATIVE;
    bool due = sim->ended || sim->arrived.len || event_heap_next_time(&sim->promised) <= sim->now;

    if (!due && sim->now < sim->rank_time)
        return;
    if (ranks_matter(sim) && ranking_refresh(sim) && !keeps_promises) {
        policy_drop_plan(sim);
        sim->ended = due = true;
    }
    if (due)
        policy_pass(sim);
    sim->rank_time = INFINITY;
    if (!keeps_promises && ranks_matter(sim))
        sim->rank_time = ranking_next_time(sim->replay, sim->now);
    sim->arrived.len = 0;
    sim->ended = sim->freed_early = false;
}
