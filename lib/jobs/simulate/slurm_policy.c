#include "jobs/simulate/slurm_policy.h"

#include "jobs/workload/site_job.h"

#include <stdlib.h>

/* The groups of jobs of which one pass takes only so many. */
enum grouping { BY_PARTITION, BY_USER, BY_USER_AND_PARTITION, BY_ASSOCIATION, BY_BLOCK, GROUPINGS };

/* A block is a partition or a reservation in one queue: the jobs that one which waits holds up. */
struct group {
    size_t pass;             /* in which the next three were last set */
    double tested, reserved; /* jobs */
    bool blocked;
    size_t waiting; /* in a block */
};

struct candidate {
    size_t groups[GROUPINGS];
    bool never_reserves;
    bool is_counted; /* in its block */
};

/* How far a pass has come in one queue. */
struct cursor {
    struct simulation *sim;
    size_t next;
    bool has_hope; /* false if no job from next on can start */
    size_t blocks; /* that have a waiting job */
    size_t blocked;
    struct job_slots tested; /* by this backfill */
    size_t planned;          /* how many of those have had their turn in the plan */
};

struct slurm_policy {
    struct replay *replay;
    const struct site *site;
    struct site_scheduler rules;
    VECTOR(struct cursor) cursors;
    VECTOR(struct candidate) candidates; /* by slot */
    VECTOR(struct group) groups;
    struct map group_numbers;
    size_t pass;

    /* Whether anything has changed since that pass last had a turn. */
    bool full_pass_due, backfill_due;
};

bool slurm_policy_check(const struct site *site, struct error *err)
{
    const struct site_scheduler *rules = &site->scheduler;

    if (isfinite(rules->sched_interval) || (rules->backfill && isfinite(rules->bf_interval)))
        return true;
    return FAIL(err,
                "SchedulerParameters has sched_interval=-1 and %s, so Slurm's schedulers would "
                "start no job; turn one on, or choose another policy",
                rules->backfill ? "bf_interval=-1" : "SchedulerType is sched/builtin");
}

struct slurm_policy *slurm_policy_create(struct replay *replay, const struct site *site)
{
    struct slurm_policy *slurm = memory_array(1, sizeof *slurm);

    *slurm = (struct slurm_policy){.replay = replay, .site = site, .rules = site->scheduler};
    if (!slurm->rules.backfill)
        slurm->rules.bf_interval = INFINITY;
    ARRAY_EACH (struct simulation, sim, replay->queues, replay->machine->queues)
        PUSH(slurm->cursors, (struct cursor){.sim = sim});
    return slurm;
}

void slurm_policy_destroy(struct slurm_policy *slurm)
{
    if (!slurm)
        return;
    VECTOR_EACH (struct cursor, cursor, slurm->cursors)
        free(cursor->tested.at);
    free(slurm->cursors.at);
    free(slurm->candidates.at);
    free(slurm->groups.at);
    map_free(&slurm->group_numbers);
    free(slurm);
}

/* Groups */

static size_t group_number(struct slurm_policy *slurm, size_t kind, struct text first,
                           struct text second)
{
    SCOPED struct buffer key = {0};

    put_text(&key, BYTES_OF(kind));
    put_text(&key, BYTES_OF(first.len));
    put_text(&key, first);
    put_text(&key, second);
    const size_t number = map_index(&slurm->group_numbers, buffer_text(&key), slurm->groups.len);

    if (number == slurm->groups.len)
        PUSH(slurm->groups, (struct group){0});
    return number;
}

static struct group *group_of(struct slurm_policy *slurm, size_t job, enum grouping grouping)
{
    struct group *group = &slurm->groups.at[slurm->candidates.at[job].groups[grouping]];

    if (group->pass != slurm->pass)
        *group = (struct group){.pass = slurm->pass, .waiting = group->waiting};
    return group;
}

static void note_leaving(struct slurm_policy *slurm, struct cursor *cursor, size_t job)
{
    if (slurm->candidates.at[job].is_counted)
        cursor->blocks -= !--group_of(slurm, job, BY_BLOCK)->waiting;
    slurm->candidates.at[job].is_counted = false;
}

/* A job that was held or parked arrives again. One that was parked left without notice. */
static void note_arrival(struct slurm_policy *slurm, struct cursor *cursor, size_t slot)
{
    const struct job *job = &cursor->sim->jobs[slot];
    const struct attempt *attempt = &cursor->sim->attempts[slot];
    const struct text none = {0};

    while (slurm->candidates.len <= slot)
        PUSH(slurm->candidates, (struct candidate){0});
    note_leaving(slurm, cursor, slot);
    struct candidate *own = &slurm->candidates.at[slot];
    const size_t qos = site_qos_of(slurm->site, job);

    own->is_counted = true;
    own->never_reserves = qos != SITE_NONE && (slurm->site->qos.at[qos].flags & QOS_NO_RESERVE);
    own->groups[BY_PARTITION] = group_number(slurm, BY_PARTITION, job->partition, none);
    own->groups[BY_USER] = group_number(slurm, BY_USER, job->user, none);
    own->groups[BY_USER_AND_PARTITION] =
        group_number(slurm, BY_USER_AND_PARTITION, job->user, job->partition);
    own->groups[BY_ASSOCIATION] = group_number(slurm, BY_ASSOCIATION, job->user, job->account);
    own->groups[BY_BLOCK] = group_number(slurm, BY_BLOCK + attempt->queue, job->reservation,
                                         job->reservation.len ? none : job->partition);
    cursor->blocks += !group_of(slurm, slot, BY_BLOCK)->waiting++;
}

/* The walk through all queues, in order */

static void look_ahead(struct cursor *cursor, size_t after)
{
    const struct simulation *sim = cursor->sim;

    cursor->has_hope = queue_next_fit(sim->queue, after, sim->machine, sim->now) != NO_JOB;
}

static void begin_pass(struct slurm_policy *slurm)
{
    slurm->pass++;
    VECTOR_EACH (struct cursor, cursor, slurm->cursors) {
        cursor->next = queue_next(cursor->sim->queue, NO_JOB);
        cursor->blocked = cursor->tested.len = cursor->planned = 0;
        look_ahead(cursor, NO_JOB);
    }
}

/* The queue whose next job ranks first, or NULL if no job that is left can start. A hopeless
 * queue's jobs matter only where jobs are counted. */
static struct cursor *first_cursor(struct slurm_policy *slurm, bool counts)
{
    struct cursor *first = NULL;
    bool hope = false;

    VECTOR_EACH (struct cursor, cursor, slurm->cursors) {
        if (cursor->next == NO_JOB || (!cursor->has_hope && !counts))
            continue;
        hope = hope || cursor->has_hope;
        if (!first ||
            queue_precedes_in(cursor->sim->queue, cursor->next, first->sim->queue, first->next))
            first = cursor;
    }
    return hope ? first : NULL;
}

static void step_on(struct cursor *cursor)
{
    cursor->next = queue_next(cursor->sim->queue, cursor->next);
}

static bool is_held(struct slurm_policy *slurm, struct cursor *cursor)
{
    if (!holding_takes(cursor->sim, cursor->next))
        return false;
    note_leaving(slurm, cursor, cursor->next);
    return true;
}

static bool start(struct slurm_policy *slurm, struct cursor *cursor, size_t job)
{
    if (!simulation_start(cursor->sim, job))
        return false;
    note_leaving(slurm, cursor, job);
    slurm->full_pass_due = slurm->backfill_due = true;
    return true;
}

static bool is_too_young(const struct slurm_policy *slurm, const struct simulation *sim, size_t job)
{
    return sim->now - sim->attempts[job].arrival < slurm->rules.bf_min_age_reserve;
}

/* The main scheduler */

/* A job that must wait keeps the nodes of its partition from all the jobs behind it. */
static void start_or_block(struct slurm_policy *slurm, struct cursor *cursor)
{
    struct sim_machine *machine = cursor->sim->machine;
    struct group *block = group_of(slurm, cursor->next, BY_BLOCK);

    if (!cursor->has_hope || block->blocked)
        return;
    if (start(slurm, cursor, cursor->next) || is_too_young(slurm, cursor->sim, cursor->next))
        return;
    block->blocked = true;
    if (++cursor->blocked < cursor->blocks && machine->ops->close_partition)
        machine->ops->close_partition(machine, cursor->next);
    else
        cursor->has_hope = false;
}

/* Slurm tries one job more than its depth. */
static void main_pass(struct slurm_policy *slurm, double depth)
{
    struct cursor *cursor;

    begin_pass(slurm);
    for (double tested = 0; tested <= depth && (cursor = first_cursor(slurm, depth < INFINITY));
         step_on(cursor)) {
        if (is_held(slurm, cursor))
            continue;
        if (++group_of(slurm, cursor->next, BY_PARTITION)->tested >
            slurm->rules.partition_job_depth)
            continue;
        tested++;
        start_or_block(slurm, cursor);
    }
    VECTOR_EACH (const struct cursor, each, slurm->cursors)
        if (each->blocked && each->sim->machine->ops->open_all)
            each->sim->machine->ops->open_all(each->sim->machine);
}

/* Backfill */

/* Counts the job against bf_max_job_part and its like, unless one of them has been reached. */
static bool may_test(struct slurm_policy *slurm, size_t job)
{
    const double most[BY_BLOCK] = {[BY_PARTITION] = slurm->rules.bf_max_job_part,
                                   [BY_USER] = slurm->rules.bf_max_job_user,
                                   [BY_USER_AND_PARTITION] = slurm->rules.bf_max_job_user_part,
                                   [BY_ASSOCIATION] = slurm->rules.bf_max_job_assoc};

    for (enum grouping grouping = 0; grouping < BY_BLOCK; grouping++)
        if (group_of(slurm, job, grouping)->tested >= most[grouping])
            return false;
    for (enum grouping grouping = 0; grouping < BY_BLOCK; grouping++)
        group_of(slurm, job, grouping)->tested++;
    return true;
}

static double round_down(const struct slurm_policy *slurm, double time)
{
    return floor(time / slurm->rules.bf_resolution) * slurm->rules.bf_resolution;
}

/* Slurm's plan has steps of bf_resolution, and a job takes all of the step in which it ends. */
static bool start_or_reserve(struct slurm_policy *slurm, struct cursor *cursor, size_t job)
{
    const struct simulation *sim = cursor->sim;
    struct sim_machine *machine = sim->machine;
    const double estimate = sim->attempts[job].estimate;
    const double end = round_down(slurm, sim->now + estimate) + slurm->rules.bf_resolution;
    struct group *partition = group_of(slurm, job, BY_PARTITION);

    machine->horizon = sim->now;
    if (!slurm->candidates.at[job].never_reserves && !is_too_young(slurm, sim, job) &&
        partition->reserved < slurm->rules.bf_job_part_count_reserve)
        machine->horizon = fmax(sim->now, round_down(slurm, sim->now + slurm->rules.bf_window));
    const double time =
        machine->ops->reserve(machine, job, sim->now, fmax(end - sim->now, estimate));

    machine->horizon = INFINITY;
    if (time <= sim->now)
        return start(slurm, cursor, job);
    partition->reserved += time < INFINITY;
    return false;
}

/* The plan is made only as far as a job might still start now. Returns how many jobs started. */
static size_t test_next(struct slurm_policy *slurm, struct cursor *cursor)
{
    size_t started = 0;

    PUSH(cursor->tested, cursor->next);
    if (!cursor->has_hope || !simulation_has_room(cursor->sim, cursor->next))
        return 0;
    do
        started += start_or_reserve(slurm, cursor, cursor->tested.at[cursor->planned++]);
    while (cursor->planned < cursor->tested.len && simulation_has_room(cursor->sim, cursor->next));
    look_ahead(cursor, cursor->next);
    return started;
}

static void backfill(struct slurm_policy *slurm)
{
    struct cursor *cursor;
    double tested = 0, started = 0;

    begin_pass(slurm);
    for (; tested < slurm->rules.bf_max_job_test && started < slurm->rules.bf_max_job_start &&
           (cursor = first_cursor(slurm, true));
         step_on(cursor)) {
        if (is_held(slurm, cursor) || !may_test(slurm, cursor->next))
            continue;
        tested++;
        started += (double)test_next(slurm, cursor);
    }
    VECTOR_EACH (const struct cursor, each, slurm->cursors)
        each->sim->machine->ops->cancel_reservations(each->sim->machine);
}

/* Turns */

static bool is_time_for(double interval, double now)
{
    /* Far enough from the zero of time, the next multiple is no number of its own. */
    return interval < INFINITY && (fmod(now, interval) == 0 || now > 0x1p52);
}

static double next_time_for(double interval, double now)
{
    if (interval == INFINITY)
        return INFINITY;
    return fmax((floor(now / interval) + 1) * interval, nextafter(now, INFINITY));
}

/* Returns whether a job has arrived or ended. */
static bool take_events(struct slurm_policy *slurm)
{
    bool any = false;

    VECTOR_EACH (struct cursor, cursor, slurm->cursors) {
        struct simulation *sim = cursor->sim;

        VECTOR_EACH (const size_t, job, sim->arrived)
            note_arrival(slurm, cursor, *job);
        any = any || sim->ended || sim->arrived.len;
        sim->arrived.len = 0;
        sim->ended = sim->freed_early = false;
    }
    return any;
}

static bool any_may_start(struct slurm_policy *slurm)
{
    VECTOR_EACH (struct cursor, cursor, slurm->cursors) {
        look_ahead(cursor, NO_JOB);
        if (cursor->has_hope)
            return true;
    }
    return false;
}

/* Ranks in several queues may change their order among each other, and none within a queue. */
static bool refresh_ranks(struct slurm_policy *slurm)
{
    const bool by_period = slurm->replay->ordering->reranking == RANK_EACH_PERIOD;
    bool changed = false;

    VECTOR_EACH (struct cursor, cursor, slurm->cursors) {
        struct simulation *sim = cursor->sim;

        changed = changed || (by_period && slurm->cursors.len > 1 && sim->now >= sim->ranked_until);
        changed = ranking_refresh(sim) || changed;
    }
    return changed;
}

double slurm_policy_turn(struct slurm_policy *slurm, double now)
{
    const struct site_scheduler *rules = &slurm->rules;
    const bool event = take_events(slurm);

    if (!any_may_start(slurm))
        return INFINITY;
    if (refresh_ranks(slurm) || event)
        slurm->full_pass_due = slurm->backfill_due = true;
    if (slurm->full_pass_due && is_time_for(rules->sched_interval, now)) {
        main_pass(slurm, INFINITY);
        slurm->full_pass_due = false;
    } else if (event && rules->sched_interval < INFINITY) {
        main_pass(slurm, rules->default_queue_depth);
    }
    if (slurm->backfill_due && is_time_for(rules->bf_interval, now)) {
        slurm->backfill_due = false;
        backfill(slurm);
    }
    double next = ranking_next_time(slurm->replay, now);

    if (slurm->full_pass_due)
        next = fmin(next, next_time_for(rules->sched_interval, now));
    if (slurm->backfill_due)
        next = fmin(next, next_time_for(rules->bf_interval, now));
    return next;
}
