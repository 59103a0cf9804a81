#include "jobs/workload/job_limits.h"

#include "base/datetime.h"
#include "jobs/workload/site_job.h"

/* A job's QOS, its partition's, and its association. */
enum { MOST_OWNERS = 3 };

/* Whose limits hold for a job. Of those that set a limit, only the first counts. */
struct owner {
    const char *kind, *name;
    const struct site_job_limits *limits;
};

/* A job in one of its partitions. */
struct request {
    struct site *site;
    const struct job *job;
    const struct site_partition *partition; /* NULL if the site does not have it */
    const struct site_qos *qos;             /* likewise */
    struct owner owners[MOST_OWNERS];
    size_t owner_count;
    const char *fault; /* the words for the first limit that it breaks */
};

static struct request request_of(struct site *site, const struct job *job)
{
    struct request request = {.site = site, .job = job};
    const size_t partition = site_find_partition(site, job->partition);
    const size_t qos = site_qos_of(site, job);
    const size_t association = site_rules_of(site, job);
    const struct job_qos both = site_both_qos(site, partition, job);

    if (partition != SITE_NONE)
        request.partition = &site->partitions.at[partition];
    if (qos != SITE_NONE)
        request.qos = &site->qos.at[qos];
    for (size_t i = 0; i < both.len; i++)
        request.owners[request.owner_count++] =
            (struct owner){"QOS", both.at[i]->name, &both.at[i]->per_job};
    if (association != SITE_NONE) {
        const struct site_association *own = &site->associations.at[association];

        request.owners[request.owner_count++] =
            (struct owner){"association in", own->account, &own->per_job};
    }
    return request;
}

static void breaks(struct request *request, const char *limit, const char *kind, const char *name)
{
    SCOPED struct buffer words = {0};

    if (request->fault)
        return;
    put_format(&words, "the %s of the %s %s", limit, kind, name);
    request->fault = atom(request->site->store, buffer_text(&words));
}

static bool has_flag(const struct request *request, enum qos_flag flag)
{
    return request->qos && request->qos->flags & flag;
}

/* A QOS with the flag lifts the limit. Slurm's own QOS, normal, comes without flags. */
static void breaks_partition(struct request *request, const char *limit, enum qos_flag lifting)
{
    const struct text qos = request->job->qos;

    if (has_flag(request, lifting))
        return;
    if (lifting && !request->qos && qos.len && !text_is(qos, "normal"))
        site_omit(request->site, "%s for a QOS that may lift it, without sacctmgr -P show qos",
                  limit);
    else
        breaks(request, limit, "partition", request->partition->name);
}

/* A list of accounts also holds for those below them. */
static bool lists_account(const struct site *site, struct text list, size_t account)
{
    for (; account != SITE_NONE; account = site->associations.at[account].parent)
        if (names_have(list, text_of(site->associations.at[account].account)))
            return true;
    return false;
}

static void check_account(struct request *request)
{
    const struct text name = request->job->account, none = {0};
    const struct text allowed = request->partition->allow_accounts;
    const struct text denied = request->partition->deny_accounts;

    if ((!allowed.len && !denied.len) || names_have(allowed, name))
        return;
    const size_t account = site_find_association(request->site, name, none, none);

    if (names_have(denied, name) || lists_account(request->site, denied, account))
        breaks_partition(request, "DenyAccounts", 0);
    if (!allowed.len || lists_account(request->site, allowed, account))
        return;
    if (account != SITE_NONE && request->site->knows_parents)
        breaks_partition(request, "AllowAccounts", 0);
    else
        site_omit(request->site, "AllowAccounts, without sacctmgr -P show assoc tree");
}

static void check_partition(struct request *request)
{
    const struct site_partition *partition = request->partition;
    const struct job *job = request->job;

    if (job->limit > partition->max_time)
        breaks_partition(request, "MaxTime", QOS_PARTITION_TIME_LIMIT);
    if (job->nodes > partition->max_nodes)
        breaks_partition(request, "MaxNodes", QOS_PARTITION_MAX_NODES);
    if (job->nodes > 0 && job->nodes < partition->min_nodes)
        breaks_partition(request, "MinNodes", QOS_PARTITION_MIN_NODES);
    if (job->nodes > 0 && job->memory > job->nodes * partition->memory.max_per_node)
        breaks_partition(request, "MaxMemPerNode", 0);
    if (job->qos.len && partition->allow_qos.len && !names_have(partition->allow_qos, job->qos))
        breaks_partition(request, "AllowQos", 0);
    if (names_have(partition->deny_qos, job->qos))
        breaks_partition(request, "DenyQos", 0);
    check_account(request);
}

/* NULL if none limits the time. */
static const struct owner *owner_of_wall(const struct request *request)
{
    ARRAY_EACH (const struct owner, owner, request->owners, request->owner_count)
        if (isfinite(owner->limits->wall))
            return owner;
    return NULL;
}

enum tres_limit { PER_JOB, PER_NODE, IN_MINUTES, AT_LEAST, TRES_LIMITS };

static struct tres_amounts list_of(const struct owner *owner, enum tres_limit which)
{
    const struct site_job_limits *limits = owner->limits;
    const struct tres_amounts lists[TRES_LIMITS] = {limits->tres, limits->tres_per_node,
                                                    limits->tres_minutes, limits->min_tres};

    return lists[which];
}

static bool is_overridden(const struct request *request, const struct owner *owner,
                          enum tres_limit which, size_t tres)
{
    for (const struct owner *earlier = request->owners; earlier < owner; earlier++)
        if (is_known(tres_amount_of(list_of(earlier, which), tres, UNKNOWN)))
            return true;
    return false;
}

/* What is unknown breaks nothing. A job may have none of a generic resource, but of no other. */
static bool is_beyond(const struct request *request, enum tres_limit which,
                      struct tres_amount limit)
{
    const struct job *job = request->job;
    const double amount = site_charged_tres(request->site, job, limit.tres);

    switch (which) {
    case PER_JOB:
        return amount > limit.amount;
    case PER_NODE:
        return job->nodes > 0 && amount > limit.amount * job->nodes;
    case IN_MINUTES:
        return amount * job->limit > limit.amount * SECONDS_PER_MINUTE;
    default:
        return amount < limit.amount &&
               (amount > 0 || (limit.tres >= TRES_GPU && is_known(job->gpus)));
    }
}

static void check_owner(struct request *request, const struct owner *owner)
{
    static const char *const names[TRES_LIMITS] = {"MaxTRES", "MaxTRESPerNode", "MaxTRESMins",
                                                   "MinTRES"};

    if (owner == owner_of_wall(request) && request->job->limit > owner->limits->wall)
        breaks(request, "MaxWall", owner->kind, owner->name);
    for (enum tres_limit which = 0; which < TRES_LIMITS; which++) {
        const struct tres_amounts list = list_of(owner, which);

        VECTOR_EACH (const struct tres_amount, limit, list)
            if (!is_overridden(request, owner, which, limit->tres) &&
                is_beyond(request, which, *limit))
                breaks(request, names[which], owner->kind, owner->name);
    }
}

const char *job_limit_broken(struct site *site, const struct job *job)
{
    struct request request = request_of(site, job);

    if (request.partition)
        check_partition(&request);
    for (size_t i = 0; i < request.owner_count; i++)
        check_owner(&request, &request.owners[i]);
    return request.fault;
}

double job_most_time(struct site *site, const struct job *job)
{
    const struct request request = request_of(site, job);
    const struct owner *owner = owner_of_wall(&request);
    const double wall = owner ? owner->limits->wall : INFINITY;

    if (!request.partition || has_flag(&request, QOS_PARTITION_TIME_LIMIT))
        return wall;
    return fmin(wall, request.partition->max_time);
}
