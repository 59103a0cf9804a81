#include "jobs/simulate/priority.h"

#include "base/datetime.h"
#include "jobs/simulate/fair_share.h"
#include "jobs/workload/site_job.h"

#include <stdlib.h>

/* Priorities have 32 bits and tiers 16, so one number holds a rank exactly. */
#define MOST_PRIORITY 4294967295.0
#define ONE_TIER 0x1p32
#define IN_RESERVATION 0x1p49

struct standing {
    size_t association;
    double precedence; /* from the reservation and the tier */
    double fixed;      /* the weighted factors that do not change while the job waits */
    double ages_from;
    double priority; /* when it was last ranked */
    struct charge charge;
};

struct priority {
    struct ordering ordering;
    const struct site *site;
    const struct sim_machine *machine;
    struct fair_share *tree; /* NULL before the first job, and if fair share has no weight */

    /* What a priority of 1 adds. */
    double per_association, per_partition, per_qos;

    VECTOR(struct standing) jobs; /* by slot */
};

static size_t add_association(struct site *site, struct text account, struct text user,
                              size_t parent)
{
    const struct site_usage_limits none = {.jobs = INFINITY};
    const struct site_association association = {
        .account = atom(site->store, account),
        .user = user.len ? atom(site->store, user) : NULL,
        .parent = parent,
        .shares = 1,
        .default_qos = SITE_NONE,
        .group = none,
        .own = none,
        .per_job.wall = INFINITY,
    };

    return site_add_association(site, &association);
}

static void inherit(struct site_association *user, const struct site_association *account)
{
    user->priority = account->priority;
    user->default_qos = account->default_qos;
    user->own = account->own;
    user->per_job = account->per_job;
}

static bool adopt(void *context, const struct job *job, struct error *err)
{
    struct site *site = context;
    const struct text none = {0};

    (void)err;
    if (!job->user.len || site_association_of(site, job) != SITE_NONE)
        return true;
    if (!site->associations.len)
        add_association(site, text_of("root"), none, SITE_NONE);
    size_t account = job->account.len ? site_find_association(site, job->account, none, none) : 0;

    if (account == SITE_NONE)
        account = add_association(site, job->account, none, 0);
    const size_t index = add_association(site, job->account, job->user, account);

    if (job->account.len)
        inherit(&site->associations.at[index], &site->associations.at[account]);
    return true;
}

bool priority_prepare(struct site *site, const struct workload *workload, struct error *err)
{
    if (!site->priority.multifactor || site->priority.weight_fairshare == 0)
        return true;
    return workload_each(workload, adopt, site, err);
}

static double size_factor(const struct priority *order, const struct job *job)
{
    const struct site_priority *rules = &order->site->priority;
    double cores = job->cores / order->machine->cores;
    double nodes = fmax(job->nodes, 1) / order->machine->nodes;

    if (!is_known(nodes) || isinf(nodes))
        nodes = cores;
    double size = (nodes + cores) / 2;

    if (rules->flags & PRIORITY_SMALL_RELATIVE_TO_TIME) {
        double minutes = job->limit > 0 ? ceil(job->limit / SECONDS_PER_MINUTE) : INFINITY;

        size = fmax(nodes, cores) / minutes;
    }
    size = fmin(size, 1);
    return rules->favor_small ? 1 - size : size;
}

static double weighted_tres(const struct priority *order, const struct ranked_job *job,
                            struct sim_machine *machine)
{
    const struct site_priority *rules = &order->site->priority;
    struct job all = job_blank;
    double sum = 0;

    all.cores = machine->cores;
    all.nodes = machine->nodes;
    all.gpus = machine->gpus;
    if (rules->weight_tres.len && machine->ops->measure_partition)
        machine->ops->measure_partition(machine, job->slot, &all);
    all.partition = job->record->partition;
    VECTOR_EACH (const struct tres_amount, weight, rules->weight_tres) {
        double whole = 1;

        if (!(rules->flags & PRIORITY_NO_NORMAL_TRES))
            whole = site_charged_tres(order->site, &all, weight->tres);
        else if (weight->tres == TRES_MEMORY)
            whole = 0x1p20; /* Slurm counts it in MiB */
        if (whole > 0)
            sum +=
                weight->amount * site_charged_tres(order->site, job->record, weight->tres) / whole;
    }
    return sum;
}

static void arrived(struct ordering *ordering, const struct ranked_job *job,
                    struct sim_machine *machine, double now)
{
    struct priority *order = (struct priority *)ordering;
    const struct site *site = order->site;
    const struct site_priority *rules = &site->priority;
    const struct job *record = job->record;
    struct standing own = {site_rules_of(site, record), .ages_from = job->arrival};
    size_t partition = site_partition_of(site, record), qos = site_qos_of(site, record);

    if (rules->multifactor && rules->weight_fairshare > 0 && site->associations.len && !order->tree)
        order->tree = fair_share_create(site, now);
    if (rules->flags & PRIORITY_ACCRUE_ALWAYS)
        own.ages_from = record->submit;
    if (record->reservation.len)
        own.precedence = IN_RESERVATION;
    own.fixed =
        rules->weight_size * size_factor(order, record) + weighted_tres(order, job, machine);
    if (partition != SITE_NONE) {
        own.precedence += ONE_TIER * site->partitions.at[partition].tier;
        own.fixed += order->per_partition * site->partitions.at[partition].job_factor;
    }
    if (qos != SITE_NONE)
        own.fixed += order->per_qos * site->qos.at[qos].priority;
    if (own.association != SITE_NONE)
        own.fixed += order->per_association * site->associations.at[own.association].priority;
    while (order->jobs.len <= job->slot)
        PUSH(order->jobs, own);
    order->jobs.at[job->slot] = own;
}

static bool has_fair_share(const struct priority *order, const struct standing *own)
{
    return order->tree && own->association != SITE_NONE;
}

/* As Slurm reckoned it at the beginning of this period, or since then on the job's arrival. */
static double priority_of(const struct priority *order, const struct standing *own, double arrival,
                          double now)
{
    const struct site_priority *rules = &order->site->priority;
    double reckoned = GREATER(floor(now / rules->calc_period) * rules->calc_period, arrival);
    double age = reckoned - own->ages_from;
    double priority = own->fixed;

    priority += rules->weight_age * (age < rules->max_age ? age / rules->max_age : 1);
    if (has_fair_share(order, own))
        priority += rules->weight_fairshare * fair_share_factor(order->tree, own->association, now);

    /* The margin keeps a whole number that rounding has left just short. */
    priority = floor(LESSER(GREATER(priority + 1e-6, 1), MOST_PRIORITY));
    if (rules->flags & PRIORITY_INCR_ONLY)
        return GREATER(priority, own->priority);
    return priority;
}

static bool rank(struct ordering *ordering, const struct ranked_job *job, double now,
                 struct queue_rank *result, struct error *err)
{
    struct priority *order = (struct priority *)ordering;
    struct standing *own = &order->jobs.at[job->slot];

    (void)err;
    if (order->site->priority.multifactor)
        own->priority = priority_of(order, own, job->arrival, now);
    result->number = -(own->precedence + own->priority);
    return true;
}

static void started(struct ordering *ordering, size_t slot, const struct job *record, double now)
{
    struct priority *order = (struct priority *)ordering;
    struct standing *own = &order->jobs.at[slot];

    if (!has_fair_share(order, own))
        return;
    size_t qos = site_qos_of(order->site, record);

    own->charge = (struct charge){own->association, site_billing(order->site, record), now};
    if (qos != SITE_NONE)
        own->charge.rate *= order->site->qos.at[qos].usage_factor;
    fair_share_start(order->tree, &own->charge);
}

static void ended(struct ordering *ordering, size_t slot, double now)
{
    struct priority *order = (struct priority *)ordering;
    const struct standing *own = &order->jobs.at[slot];

    if (has_fair_share(order, own))
        fair_share_end(order->tree, &own->charge, now);
}

static void destroy(struct ordering *ordering)
{
    struct priority *order = (struct priority *)ordering;

    fair_share_destroy(order->tree);
    free(order->jobs.at);
    free(order);
}

static double per_unit(double weight, double highest, bool is_raw)
{
    return is_raw || highest == 0 ? weight : weight / highest;
}

struct ordering *priority_ordering_create(const struct site *site,
                                          const struct sim_machine *machine)
{
    const struct site_priority *rules = &site->priority;
    struct priority *order = memory_array(1, sizeof *order);
    double association = 0, partition = 0, qos = 0;

    VECTOR_EACH (const struct site_association, each, site->associations)
        association = fmax(association, each->priority);
    VECTOR_EACH (const struct site_partition, each, site->partitions)
        partition = fmax(partition, each->job_factor);
    VECTOR_EACH (const struct site_qos, each, site->qos)
        qos = fmax(qos, each->priority);
    *order = (struct priority){
        .ordering = {RANK_ONCE, rules->calc_period, rank, arrived, started, ended, destroy},
        .site = site,
        .machine = machine,
        .per_association =
            per_unit(rules->weight_assoc, association, rules->flags & PRIORITY_NO_NORMAL_ASSOC),
        .per_partition =
            per_unit(rules->weight_partition, partition, rules->flags & PRIORITY_NO_NORMAL_PART),
        .per_qos = per_unit(rules->weight_qos, qos, rules->flags & PRIORITY_NO_NORMAL_QOS),
    };
    if (rules->multifactor && (rules->weight_age > 0 || rules->weight_fairshare > 0))
        order->ordering.reranking = RANK_EACH_PERIOD;
    return &order->ordering;
}
