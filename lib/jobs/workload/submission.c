#include "jobs/workload/submission.h"

#include "jobs/workload/job_limits.h"
#include "jobs/workload/rounded_memory.h"
#include "jobs/workload/site_job.h"

struct choice {
    struct text name;
    double rank; /* the tier, falling */
    size_t place;
};

ORDER_BY_2(by_tier, struct choice, rank, place)

/* Leaves it the partitions that let it in, in the order in which Slurm tries them. */
static const char *choose_partitions(struct site *site, struct job *job)
{
    SCOPED VECTOR(struct choice) choices = {0};
    SCOPED struct buffer names = {0};
    struct job trial = *job;
    const char *first_fault = NULL;

    for (struct text rest = job->partition; text_split(&rest, ',', &trial.partition);) {
        const size_t index = site_find_partition(site, trial.partition);
        const double tier = index == SITE_NONE ? -1 : site->partitions.at[index].tier;
        const char *fault = job_limit_broken(site, &trial);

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
static void fill_limit(struct site *site, const struct site_partition *partition, struct job *job,
                       bool was_placed)
{
    double limit = job_most_time(site, job);

    if (partition && job->runtime <= partition->default_time)
        limit = fmin(limit, partition->default_time);
    if (isinf(limit) || limit <= 0)
        return;
    job->limit = limit;
    if (was_placed)
        site_omit(site, "the jobs' own time limits, without sacct's Timelimit");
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

static void fill_resources(struct submission *submission, const struct site_partition *partition,
                           struct job *job, bool was_placed)
{
    struct site *site = submission->site;
    const struct site_memory *memory = &partition->memory;

    if (!(job->nodes > 0) && partition->max_nodes == 1)
        job->nodes = 1;
    if (!(job->nodes > 0) && (isfinite(partition->max_nodes) || partition->min_nodes > 1 ||
                              isfinite(memory->max_per_node) || memory->default_per_node > 0))
        site_omit(site, "limits and defaults by nodes, for jobs without a node count");
    if (!is_known(job->memory) && partition->select.memory && !was_placed)
        fill_memory(memory, job);
    else if (!is_known(job->memory) && partition->select.memory)
        site_omit(site, "the jobs' memory, without sacct's AllocTRES");
    undo_rounding(job, job->cores * memory->max_per_cpu);
    undo_rounding(job, job->nodes * memory->max_per_node);
    /* Slurm gives such a job more CPUs. */
    if (job->memory > job->cores * memory->max_per_cpu) {
        job->cores = ceil(job->memory / memory->max_per_cpu);
        submission->given_cpus++;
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
        fault = choose_partitions(site, job);
    const size_t index = site_find_partition(site, job->partition);
    const struct site_partition *partition =
        index == SITE_NONE ? NULL : &site->partitions.at[index];

    if (partition)
        fill_resources(submission, partition, job, was_placed);
    if (partition && !partition->is_up)
        site_omit(site, "the State of the partition %s, whose jobs run", partition->name);
    if (!fault)
        fault = job_limit_broken(site, job);
    submission->core_time += job->cores * job->runtime;
    if (fault)
        count_fault(submission, job, fault);
    if (fault && !submission->is_lenient)
        job->state = JOB_REJECTED;
    else if (!is_known(job->limit))
        fill_limit(site, partition, job, was_placed);
    return partition ? partition->over_time : 0;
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
