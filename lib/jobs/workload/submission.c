#include "jobs/workload/submission.h"

#include "base/datetime.h"
#include "jobs/workload/rounded_memory.h"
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
    struct submission *submission;
    struct site *site;
    const struct job *job;
    const struct site_partition *partition; /* NULL if the site does not have it */
    const struct site_qos *qos;             /* likewise */
    struct owner owners[MOST_OWNERS];
    size_t owner_count;
    const char *fault; /* the words for the first limit that it breaks */
};

static void add_qos(struct request *request, const struct site_qos *qos)
{
    if (qos)
        request->owners[request->owner_count++] = (struct owner){"QOS", qos->name, &qos->per_job};
}

static struct request request_of(struct submission *submission, const struct job *job)
{
    struct site *site = submission->site;
    struct request request = {.submission = submission, .site = site, .job = job};
    const size_t partition = site_find_partition(site, job->partition),
                 qos = site_qos_of(site, job);
    const size_t association = site_rules_of(site, job);
    const struct site_qos *partitions_qos = NULL;

    if (partition != SITE_NONE)
        request.partition = &site->partitions.at[partition];
    if (request.partition && request.partition->qos != SITE_NONE)
        partitions_qos = &site->qos.at[request.partition->qos];
    if (qos != SITE_NONE)
        request.qos = &site->qos.at[qos];
    const bool own_is_first = request.qos && request.qos->flags & QOS_OVER_PART_QOS;

    add_qos(&request, own_is_first ? request.qos : partitions_qos);
    add_qos(&request, own_is_first ? partitions_qos : request.qos);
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

/* The words for a limit that it breaks in its first partition, or NULL. */
static const char *fault_of(struct submission *submission, const struct job *job)
{
    struct request request = request_of(submission, job);

    if (request.partition)
        check_partition(&request);
    for (size_t i = 0; i < request.owner_count; i++)
        check_owner(&request, &request.owners[i]);
    return request.fault;
}

struct choice {
    struct text name;
    double rank; /* the tier, falling */
    size_t place;
};

ORDER_BY_2(by_tier, struct choice, rank, place)

/* Leaves it the partitions that let it in, in the order in which Slurm tries them. */
static const char *choose_partitions(struct submission *submission, struct job *job)
{
    struct site *site = submission->site;
    SCOPED VECTOR(struct choice) choices = {0};
    SCOPED struct buffer names = {0};
    struct job trial = *job;
    const char *first_fault = NULL;

    for (struct text rest = job->partition; text_split(&rest, ',', &trial.partition);) {
        const size_t index = site_find_partition(site, trial.partition);
        const double tier = index == SITE_NONE ? -1 : site->partitions.at[index].tier;
        const char *fault = fault_of(submission, &trial);

        if (!fault)
            PUSH(choices, (struct choice){trial.partition, -tier, choices.len});
        else if (!first_fault)
            first_fault = fault;
    }
    if (!choices.len || (first_fault && site->enforce.all_partitions))
        return first_fault;
    SORT(choices, by_tier);
    VECTOR_EACH (const struct choice, choice, choices) {
        put_separator(&names, ",");
        put_text(&names, choice->name);
    }
    job->partition = atom_text(atom(site->store, buffer_text(&names)));
    if (choices.len > 1)
        site_omit(site, "a job's priority and limits in all but the first of its partitions");
    return NULL;
}

/* A job that ran for longer than the default must have asked for more. */
static void fill_limit(const struct request *request, struct job *job, bool was_placed)
{
    const struct owner *owner = owner_of_wall(request);
    const struct site_partition *partition = request->partition;
    double limit = owner ? owner->limits->wall : INFINITY;

    if (partition && !has_flag(request, QOS_PARTITION_TIME_LIMIT))
        limit = fmin(limit, partition->max_time);
    if (partition && job->runtime <= partition->default_time)
        limit = fmin(limit, partition->default_time);
    if (isinf(limit) || limit <= 0)
        return;
    job->limit = limit;
    if (was_placed)
        site_omit(request->site, "the jobs' own time limits, without sacct's Timelimit");
}

static void fill_memory(const struct site_memory *memory, struct job *job)
{
    double bytes = memory->default_per_cpu * job->cores;

    if (job->gpus > 0 && memory->default_per_gpu > 0)
        bytes = memory->default_per_gpu * job->gpus;
    else if (memory->default_per_node > 0)
        bytes = memory->default_per_node * job->nodes;
    if (bytes > 0)
        job->memory = fmin(bytes, JOB_NUMBER_LIMIT);
}

/* A job that is over a limit only by the rounding of its record had just what the limit allows. */
static void undo_rounding(struct job *job, double most)
{
    if (most > 0 && job->memory > most && memory_before_rounding(job->memory, job->nodes) <= most)
        job->memory = most;
}

static void fill_resources(const struct request *request, struct job *job, bool was_placed)
{
    const struct site_partition *partition = request->partition;
    const struct site_memory *memory = &partition->memory;

    if (!(job->nodes > 0) && partition->max_nodes == 1)
        job->nodes = 1;
    if (!(job->nodes > 0) && (isfinite(partition->max_nodes) || partition->min_nodes > 1 ||
                              isfinite(memory->max_per_node) || memory->default_per_node > 0))
        site_omit(request->site, "limits and defaults by nodes, for jobs without a node count");
    if (!is_known(job->memory) && partition->select.memory && !was_placed)
        fill_memory(memory, job);
    else if (!is_known(job->memory) && partition->select.memory)
        site_omit(request->site, "the jobs' memory, without sacct's AllocTRES");
    undo_rounding(job, job->cores * memory->max_per_cpu);
    undo_rounding(job, job->nodes * memory->max_per_node);
    /* Slurm gives such a job more CPUs. */
    if (job->memory > job->cores * memory->max_per_cpu) {
        job->cores = ceil(job->memory / memory->max_per_cpu);
        request->submission->given_cpus++;
    }
}

static void fill_names(struct site *site, struct job *job, bool was_placed)
{
    if (!job->partition.len && was_placed && site->partitions.len > 1)
        site_omit(site, "the jobs' partitions, without sacct's Partition");
    else if (!job->partition.len && site->default_partition != SITE_NONE)
        job->partition = text_of(site->partitions.at[site->default_partition].name);
    if (!job->qos.len && was_placed && site->qos.len > 1)
        site_omit(site, "the jobs' own QOS, without sacct's QOS");
    else if (job->qos.len && site->qos.len && site_qos_of(site, job) == SITE_NONE)
        site_omit(site, "QOS that the list of QOS lacks");
}

static bool needs_associations(const struct site *site)
{
    const struct site_priority *priority = &site->priority;

    return site->enforce.limits || priority->weight_fairshare > 0 || priority->weight_assoc > 0;
}

static void omit_resources(struct site *site, struct text list)
{
    struct text item, name;

    while (list.len && text_split(&list, ',', &item)) {
        text_split(&item, '=', &name);
        if (text_starts(name, "gres/"))
            site_omit_gres(site, text_from(name, strlen("gres/")));
        else if (text_starts(name, "license/"))
            site_omit(site, "licences");
        else if (text_starts(name, "bb/"))
            site_omit(site, "burst buffers (BurstBufferType)");
    }
}

static void omit_for_job(struct submission *submission, const struct job *job)
{
    struct site *site = submission->site;

    if (job->reservation.len && !map_has(&submission->reservations, job->reservation))
        site_omit(site, "reservations that jobs name and no file describes");
    if (job->eligible > job->submit)
        site_omit(site, "dependencies and holds, beyond the recorded Eligible");
    if (text_contains(job->id, "+"))
        site_omit(site, "the joint start of a heterogeneous job");
    omit_resources(site, job->tres);
    if (job->state == JOB_PREEMPTED)
        site_omit(site, "preemption");
}

static void count_fault(struct submission *submission, const struct job *job, const char *fault)
{
    const size_t place =
        map_index(&submission->broken_places, BYTES_OF(fault), submission->broken.len);

    if (place == submission->broken.len)
        PUSH(submission->broken,
             (struct broken_limit){fault, atom(submission->site->store, job->id), 0});
    submission->broken.at[place].jobs++;
    submission->over_limit++;
    submission->core_time_over_limit += job->cores * job->runtime;
}

static void begin(struct submission *submission)
{
    submission->has_begun = true;
    VECTOR_EACH (const struct site_reservation, reservation, submission->site->reservations)
        map_add(&submission->reservations, text_of(reservation->name));
}

bool submission_check_cluster(struct submission *submission, const struct job *job,
                              struct error *err)
{
    struct site *site = submission->site;

    if (!site->cluster || !job->cluster.len)
        return true;
    if (text_is_nocase(job->cluster, site->cluster))
        submission->has_own_cluster = true;
    else if (!submission->other_cluster)
        submission->other_cluster = atom(site->store, job->cluster);
    if (!submission->has_own_cluster || !submission->other_cluster)
        return true;
    return FAIL(err, "there are jobs of the cluster %.40s among those of %.40s; run sacct -M %.40s",
                submission->other_cluster, site->cluster, site->cluster);
}

double submission_take(struct submission *submission, struct job *job, bool was_placed)
{
    struct site *site = submission->site;
    const char *fault = NULL;

    if (job->reservation.len)
        submission->names_reservation = true;
    if (was_placed)
        submission->names_hosts = true;
    if (!site->has_configuration)
        return 0;
    if (!submission->has_begun)
        begin(submission);
    omit_for_job(submission, job);
    fill_names(site, job, was_placed);
    if (site->associations.len && needs_associations(site) &&
        site_association_of(site, job) == SITE_NONE)
        site_omit(site,
                  "the own shares and limits of jobs whose User and Account are in no list of "
                  "associations");
    if (text_contains(job->partition, ","))
        fault = choose_partitions(submission, job);
    const struct request request = request_of(submission, job);

    if (request.partition)
        fill_resources(&request, job, was_placed);
    if (request.partition && !request.partition->is_up)
        site_omit(site, "the State of the partition %s, whose jobs run", request.partition->name);
    if (!fault)
        fault = fault_of(submission, job);
    submission->core_time += job->cores * job->runtime;
    if (fault)
        count_fault(submission, job, fault);
    if (fault && !submission->is_lenient)
        job->state = JOB_REJECTED;
    else if (!is_known(job->limit))
        fill_limit(&request, job, was_placed);
    return request.partition ? request.partition->over_time : 0;
}

void submission_finish(const struct submission *submission)
{
    if (submission->names_reservation || !submission->names_hosts)
        return;
    VECTOR_EACH (const struct site_reservation, reservation, submission->site->reservations)
        if (!reservation->is_maintenance)
            site_omit(submission->site,
                      "jobs in reservations, if the dump lacks sacct's Reservation");
}

void submission_free(struct submission *submission)
{
    memory_release(&submission->broken);
    map_free(&submission->broken_places);
    map_free(&submission->reservations);
}
