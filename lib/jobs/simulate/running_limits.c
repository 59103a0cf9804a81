/* Each limit has a tally for each user or account that it applies to, and a job claims an amount
 * of some tallies. As in Slurm, the partition's QOS overrides the job's, unless that has the flag
 * OverPartQOS, and both override the associations. A job counts against an overridden limit, but
 * does not wait for it. */
#include "jobs/simulate/running_limits.h"

#include "jobs/workload/site_job.h"

#include <stdlib.h>

/* The number of jobs, as a resource beside those of the site. */
#define JOB_COUNT SITE_NONE

struct held_key {
    uint64_t kind;
    double amount;
};

struct held_kind {
    struct held_key key;
    struct job_node *jobs;
};

struct tally {
    double limit, used;
    VECTOR(struct held_kind) held; /* some may be empty */
    struct map held_places;
};

struct claim {
    size_t tally;
    double amount;
    bool binds;
};

NAMED_VECTOR(claims, struct claim);

struct limited_job {
    struct claims claims;
    uint64_t kind;
    struct job_node node;
    struct buffer rank_text;
};

enum scope { OF_GROUP, OF_USER, OF_ACCOUNT };

/* Whose limits these are. */
struct holder {
    const struct site_usage_limits *limits;
    enum scope scope;
    struct text name; /* of the user or account, where each has its own tally */
    bool is_max_jobs; /* of an association */
};

struct running_limits {
    const struct site *site;
    double node_cores; /* on average */
    VECTOR(struct tally) tallies;
    struct map places;                 /* of the tallies */
    VECTOR(struct limited_job *) jobs; /* by slot */
    VECTOR(struct holder) overriding;  /* the QOSs of the job that is being admitted */
};

struct running_limits *running_limits_create(const struct site *site,
                                             const struct sim_machine *machine)
{
    if (!site || !site->enforce.limits)
        return NULL;
    struct running_limits *limits = memory_array(1, sizeof *limits);

    limits->site = site;
    limits->node_cores = machine->cores / machine->nodes;
    return limits;
}

void running_limits_destroy(struct running_limits *limits)
{
    if (!limits)
        return;
    VECTOR_EACH (struct tally, tally, limits->tallies) {
        free(tally->held.at);
        map_free(&tally->held_places);
    }
    for (size_t i = 0; i < limits->jobs.len; i++) {
        free(limits->jobs.at[i]->claims.at);
        free(limits->jobs.at[i]->rank_text.at);
        free(limits->jobs.at[i]);
    }
    free(limits->tallies.at);
    free(limits->jobs.at);
    free(limits->overriding.at);
    map_free(&limits->places);
    free(limits);
}

static double limit_on(const struct holder *holder, size_t resource)
{
    if (resource == JOB_COUNT)
        return holder->limits->jobs;
    return tres_amount_of(holder->limits->tres, resource, INFINITY);
}

/* Slurm counts a node once, however many of the jobs share it. So a job of one node counts as its
 * part of a node, in steps that add up without rounding. */
static double amount_of(const struct running_limits *limits, const struct job *job, size_t resource)
{
    if (resource == JOB_COUNT)
        return 1;
    double amount = site_charged_tres(limits->site, job, resource);

    if (resource == TRES_NODE && amount == 1)
        return fmin(floor(job->cores / limits->node_cores * 0x1p16) / 0x1p16, 1);
    return amount;
}

/* An association's MaxJobs gives way to a QOS's for a user or an account. */
static bool is_overridden(const struct running_limits *limits, const struct holder *holder,
                          size_t resource)
{
    VECTOR_EACH (const struct holder, other, limits->overriding) {
        bool is_alike =
            other->scope == holder->scope || (holder->is_max_jobs && other->scope != OF_GROUP);

        if (is_alike && limit_on(other, resource) < INFINITY)
            return true;
    }
    return false;
}

static void claim(struct running_limits *limits, struct claims *claims, const struct job *job,
                  const struct holder *holder, size_t resource)
{
    double limit = limit_on(holder, resource);
    double amount = limit < INFINITY ? amount_of(limits, job, resource) : 0;
    SCOPED struct buffer key = {0};

    if (amount == 0)
        return;
    put_text(&key, BYTES_OF(holder->limits));
    put_text(&key, BYTES_OF(resource));
    put_text(&key, holder->name);
    size_t tally = map_index(&limits->places, buffer_text(&key), limits->tallies.len);

    if (tally == limits->tallies.len)
        PUSH(limits->tallies, (struct tally){.limit = limit});
    PUSH(*claims, (struct claim){tally, amount, !is_overridden(limits, holder, resource)});
}

static void claim_all(struct running_limits *limits, struct claims *claims, const struct job *job,
                      struct holder holder)
{
    claim(limits, claims, job, &holder, JOB_COUNT);
    VECTOR_EACH (const struct tres_amount, limit, holder.limits->tres)
        claim(limits, claims, job, &holder, limit->tres);
}

static void claim_qos(struct running_limits *limits, struct claims *claims, const struct job *job,
                      const struct site_qos *qos)
{
    const struct holder holders[] = {{&qos->group, OF_GROUP, {0}},
                                     {&qos->per_user, OF_USER, job->user},
                                     {&qos->per_account, OF_ACCOUNT, job->account}};

    /* Jobs whose user or account is not known are not therefore one user's or account's. */
    ARRAY_EACH (const struct holder, holder, holders, COUNT_OF(holders)) {
        if (holder->scope == OF_GROUP || holder->name.len)
            claim_all(limits, claims, job, *holder);
        PUSH(limits->overriding, *holder);
    }
}

bool running_limits_admit(struct running_limits *limits, size_t slot, const struct job *job)
{
    const struct site_association *all = limits->site->associations.at;
    const size_t association = site_rules_of(limits->site, job);
    const size_t partition = site_partition_of(limits->site, job);
    const struct job_qos both = site_both_qos(limits->site, partition, job);

    while (limits->jobs.len <= slot)
        PUSH(limits->jobs, memory_array(1, sizeof(struct limited_job)));
    struct claims *claims = &limits->jobs.at[slot]->claims;

    claims->len = limits->overriding.len = 0;
    for (size_t i = 0; i < both.len; i++)
        claim_qos(limits, claims, job, both.at[i]);
    if (association != SITE_NONE)
        claim(limits, claims, job,
              &(struct holder){&all[association].own, OF_USER, job->user, true}, JOB_COUNT);
    for (size_t i = site_group_of(limits->site, job); i != SITE_NONE; i = all[i].parent)
        claim_all(limits, claims, job, (struct holder){&all[i].group, OF_GROUP, {0}});
    VECTOR_EACH (const struct claim, each, *claims)
        if (each->binds && each->amount > limits->tallies.at[each->tally].limit)
            return false;
    return true;
}

static bool has_room(const struct tally *tally, double amount)
{
    return tally->used + amount <= tally->limit;
}

static struct held_kind *held_kind_for(struct tally *tally, struct held_key key)
{
    const size_t place = map_index(&tally->held_places, BYTES_OF(key), tally->held.len);

    if (place == tally->held.len)
        PUSH(tally->held, (struct held_kind){.key = key});
    return &tally->held.at[place];
}

void running_limits_classify(struct running_limits *limits, struct job_node node, uint64_t kind)
{
    struct limited_job *own = limits->jobs.at[node.job];

    own->rank_text.len = 0;
    put_text(&own->rank_text, node.rank.text);
    node.rank.text = buffer_text(&own->rank_text);
    own->node = node;
    own->kind = kind;
}

bool running_limits_hold(struct running_limits *limits, size_t slot)
{
    struct limited_job *job = limits->jobs.at[slot];

    VECTOR_EACH (const struct claim, each, job->claims) {
        struct tally *tally = &limits->tallies.at[each->tally];

        if (each->binds && !has_room(tally, each->amount)) {
            struct held_kind *held =
                held_kind_for(tally, (struct held_key){job->kind, each->amount});

            held->jobs = job_tree_with(held->jobs, &job->node);
            return true;
        }
    }
    return false;
}

void running_limits_start(struct running_limits *limits, size_t slot)
{
    VECTOR_EACH (const struct claim, each, limits->jobs.at[slot]->claims)
        limits->tallies.at[each->tally].used += each->amount;
}

void running_limits_end(struct running_limits *limits, size_t slot)
{
    VECTOR_EACH (const struct claim, each, limits->jobs.at[slot]->claims)
        limits->tallies.at[each->tally].used -= each->amount;
}

/* One job's room may go to the first, or to any that is shorter than all before it. */
static void release_contenders(struct held_kind *held, struct event_heap *released)
{
    double shortest = INFINITY;

    for (const struct job_node *job; (job = job_tree_first_shorter(held->jobs, shortest));) {
        held->jobs = job_tree_without(held->jobs, job);
        shortest = job->estimate;
        event_heap_add(released, 0, job->sequence, job->job);
    }
}

static void forget_empty_kinds(struct tally *tally)
{
    size_t kept = 0;

    map_free(&tally->held_places);
    VECTOR_EACH (const struct held_kind, held, tally->held) {
        if (!held->jobs)
            continue;
        map_index(&tally->held_places, BYTES_OF(held->key), kept);
        tally->held.at[kept++] = *held;
    }
    tally->held.len = kept;
}

static void release_from(struct tally *tally, struct event_heap *released)
{
    size_t empty = 0;

    VECTOR_EACH (struct held_kind, held, tally->held) {
        const double amount = held->key.amount;

        empty += !held->jobs;
        for (double wanted = amount; held->jobs && has_room(tally, wanted); wanted += amount)
            release_contenders(held, released);
    }
    if (empty > tally->held.len / 2)
        forget_empty_kinds(tally);
}

void running_limits_release(struct running_limits *limits, size_t slot, struct event_heap *released)
{
    VECTOR_EACH (const struct claim, each, limits->jobs.at[slot]->claims)
        release_from(&limits->tallies.at[each->tally], released);
}
