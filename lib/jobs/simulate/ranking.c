/* Puts the jobs of one queue in order, and keeps them so as their ranks change. */
#include "jobs/simulate/state.h"

/* While no job arrives or ends, ranks are taken anew for at most so many periods. */
enum { MOST_QUIET_PERIODS = 10000 };

struct new_rank {
    size_t job;
    struct queue_rank rank;
    bool moves;
};

static double fixed_rank(enum queue_order order, const struct ranked_job *job)
{
    switch (order) {
    case BY_SHORTEST:
        return job->estimate;
    case BY_SMALLEST_AREA:
        return job->estimate * job->cores;
    case BY_LARGEST_AREA:
        return -job->estimate * job->cores;
    default:
        return job->arrival;
    }
}

struct ranked_job ranking_view(const struct simulation *sim, size_t job)
{
    const struct attempt *attempt = &sim->attempts[job];

    return (struct ranked_job){job, &sim->jobs[job], attempt->arrival, attempt->estimate,
                               attempt->cores};
}

static struct queue_rank rank_of(struct simulation *sim, size_t job)
{
    struct replay *replay = sim->replay;
    const struct ranked_job view = ranking_view(sim, job);
    struct ordering *ordering = replay->ordering;
    struct queue_rank rank = {0};

    if (!ordering->rank)
        return (struct queue_rank){fixed_rank(sim->rules->order, &view)};
    if (!replay->failed)
        replay->failed = !ordering->rank(ordering, &view, sim->now, &rank, replay->err);
    return replay->failed ? (struct queue_rank){0} : rank;
}

static struct waiting keep_rank(struct simulation *sim, size_t job, struct queue_rank rank)
{
    struct attempt *attempt = &sim->attempts[job];

    if (rank.text.len) {
        attempt->rank_text.len = 0;
        put_text(&attempt->rank_text, rank.text);
        rank.text = buffer_text(&attempt->rank_text);
    }
    struct waiting waiting = {attempt->cores, attempt->estimate, rank, rank, attempt->sequence};

    if (sim->rules->policy == SCHEDULE_EASY_SJBF)
        waiting.fill_rank = (struct queue_rank){attempt->estimate};
    return waiting;
}

struct waiting ranking_take(struct simulation *sim, size_t job)
{
    return keep_rank(sim, job, rank_of(sim, job));
}

static bool precedes(const struct simulation *sim, const struct new_rank *a,
                     const struct new_rank *b)
{
    const int order = rank_compare(&a->rank, &b->rank);

    return order ? order < 0 : sim->attempts[a->job].sequence < sim->attempts[b->job].sequence;
}

/* Chooses jobs without which the rest are in order, and returns whether there are any. */
static bool choose_moves(const struct simulation *sim, struct new_rank *ranks, size_t count)
{
    const struct new_rank *stays = NULL;
    bool any = false;

    ARRAY_EACH (struct new_rank, each, ranks, count) {
        each->moves = stays && precedes(sim, each, stays);
        if (each + 1 < ranks + count && precedes(sim, each + 1, each))
            each->moves = true;
        if (!each->moves)
            stays = each;
        any = any || each->moves;
    }
    return any;
}

/* The job that ends the plan may have left the queue, and would then keep an outdated rank. */
static size_t last_planned(const struct simulation *sim)
{
    size_t last = NO_JOB;

    if (sim->planned == NO_JOB)
        return NO_JOB;
    VECTOR_EACH (const struct job_event, promise, sim->promised)
        if (last == NO_JOB || queue_precedes(sim->queue, last, promise->job))
            last = promise->job;
    return last;
}

static bool rank_all(struct simulation *sim)
{
    SCOPED struct job_slots waiting = {0};
    SCOPED_ARENA struct arena texts = {0};

    queue_list(sim->queue, &waiting);
    SCOPED struct new_rank *ranks = memory_array(waiting.len + 1, sizeof *ranks);

    for (size_t i = 0; i < waiting.len; i++) {
        struct queue_rank rank = rank_of(sim, waiting.at[i]);

        if (rank.text.len)
            rank.text.at = arena_copy(&texts, rank.text.at, rank.text.len);
        ranks[i] = (struct new_rank){waiting.at[i], rank};
    }
    const bool changed = choose_moves(sim, ranks, waiting.len);

    sim->planned = last_planned(sim);
    ARRAY_EACH (const struct new_rank, each, ranks, waiting.len)
        if (each->moves)
            queue_remove(sim->queue, each->job);
    ARRAY_EACH (const struct new_rank, each, ranks, waiting.len)
        if (!each->moves)
            queue_update(sim->queue, each->job, keep_rank(sim, each->job, each->rank));
    ARRAY_EACH (const struct new_rank, each, ranks, waiting.len)
        if (each->moves)
            queue_add(sim->queue, each->job, keep_rank(sim, each->job, each->rank));
    return changed;
}

static double next_period(const struct ordering *ordering, double now)
{
    return (floor(now / ordering->period) + 1) * ordering->period;
}

bool ranking_refresh(struct simulation *sim)
{
    const struct ordering *ordering = sim->replay->ordering;

    if (ordering->reranking == RANK_ONCE)
        return false;
    if (ordering->reranking == RANK_EACH_PERIOD) {
        if (sim->now < sim->ranked_until)
            return false;
        sim->ranked_until = next_period(ordering, sim->now);
    }
    return rank_all(sim);
}

double ranking_next_time(const struct replay *replay, double now)
{
    const struct ordering *ordering = replay->ordering;

    if (ordering->reranking != RANK_EACH_PERIOD ||
        now - replay->last_event > MOST_QUIET_PERIODS * ordering->period)
        return INFINITY;
    const double next = next_period(ordering, now);

    return next > now ? next : INFINITY;
}
