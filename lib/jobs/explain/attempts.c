/* From a job or a request to the ways in which it could run. */
#include "base/datetime.h"
#include "base/units.h"
#include "jobs/explain/outlook.h"
#include "jobs/workload/constraints.h"
#include "sets/model/node_shares.h"
#include "sets/place/allocate_nodes.h"

#include <inttypes.h>

static const char *beyond_limit(struct store *store, const struct rset *partition,
                                const struct pending_job *job)
{
    const uint64_t max_time = heading_number(partition, "max_time");
    const uint64_t max_nodes = heading_number(partition, "max_nodes");
    const uint64_t min_nodes = heading_number(partition, "min_nodes");
    SCOPED struct buffer text = {0};

    if (max_time && job->time_limit > (double)max_time) {
        put_string(&text, "its time limit is above the partition's MaxTime of ");
        put_clock_duration(&text, max_time);
    } else if (max_nodes && job->min_nodes > max_nodes) {
        put_format(&text, "it needs more nodes than the partition's MaxNodes of %" PRIu64,
                   max_nodes);
    } else if (job->max_nodes && job->max_nodes < min_nodes) {
        put_format(&text, "it takes fewer nodes than the partition's MinNodes of %" PRIu64,
                   min_nodes);
    }
    return text.len ? atom(store, buffer_text(&text)) : NULL;
}

static bool apply_partition(const struct snapshot *snapshot, struct job_attempt *attempt,
                            struct error *err)
{
    static const struct attr unread[] = {{"max_cpus_per_node", "MaxCPUsPerNode"},
                                         {"max_cpus_per_socket", "MaxCPUsPerSocket"},
                                         {"exclusive_user", "ExclusiveUser"}};
    struct pending_job *job = &attempt->job;
    const struct rset *partition =
        snapshot_find(snapshot, &snapshot->partitions, "partition", job->partitions);
    const uint64_t max_nodes = heading_number(partition, "max_nodes");

    if (!partition && snapshot->partitions.len)
        return FAIL(err, "the partition %s is not listed", job->partitions);
    for (size_t i = 0; i < COUNT_OF(unread); i++)
        if (heading_text(snapshot, partition, unread[i].key))
            return FAIL(err, "the partition %s has %s, which is not understood", job->partitions,
                        unread[i].value);
    attempt->partition = partition;
    attempt->beyond_limit = beyond_limit(snapshot->store, partition, job);
    job->exclusive |= string_is(heading_text(snapshot, partition, "oversubscribe"), "exclusive");
    job->min_nodes = GREATER(job->min_nodes, heading_number(partition, "min_nodes"));
    if (max_nodes && (!job->max_nodes || job->max_nodes > max_nodes))
        job->max_nodes = max_nodes;
    return true;
}

/* All nodes of a job with [a|b] have the same one of them. */
static bool add_for_features(struct store *store, struct job_attempt attempt,
                             struct attempts *attempts, struct error *err)
{
    const char *features = attempt.job.features;
    struct text after = text_of(features ? features : ""), before, choices = {0}, choice;

    if (features && constraints_judge(after, text_of("")) == CONSTRAINT_UNREADABLE)
        return FAIL(err, "Features=%s is not understood; only &, | and brackets are", features);
    text_split(&after, '[', &before);
    if (!after.at || attempt.job.max_nodes == 1) {
        PUSH(*attempts, attempt);
        return true;
    }
    text_split(&after, ']', &choices);
    if (text_contains(after, "[") || text_contains(choices, "(") || text_contains(choices, "&"))
        return FAIL(err, "Features=%s is not understood; square brackets may hold one a|b",
                    features);
    while (text_split(&choices, '|', &choice)) {
        SCOPED struct buffer one = {0};

        put_text(&one, before);
        put_text(&one, choice);
        put_text(&one, after);
        attempt.job.features = atom(store, buffer_text(&one));
        PUSH(*attempts, attempt);
    }
    return true;
}

static bool add_for_partitions(const struct snapshot *snapshot, struct job_attempt general,
                               struct attempts *attempts, struct error *err)
{
    struct text name;

    if (!general.job.partitions)
        return add_for_features(snapshot->store, general, attempts, err);
    for (struct text rest = text_of(general.job.partitions); text_split(&rest, ',', &name);) {
        struct job_attempt attempt = general;

        attempt.job.partitions = atom(snapshot->store, name);
        if (!apply_partition(snapshot, &attempt, err) ||
            !add_for_features(snapshot->store, attempt, attempts, err))
            return false;
    }
    return true;
}

static bool has_default_memory(const struct job_attempt *attempt)
{
    const uint64_t per_cpu = heading_number(attempt->partition, "default_memory_per_cpu");
    const uint64_t per_node = heading_number(attempt->partition, "default_memory_per_node");

    return (per_cpu && per_cpu == attempt->job.memory_per_cpu) ||
           (per_node && per_node == attempt->job.memory_per_node);
}

/* A job that names no memory gets the default of each partition in turn, and shows just one. */
static void apply_default_memory(struct attempts *attempts)
{
    bool is_default = false;

    VECTOR_EACH (const struct job_attempt, attempt, *attempts)
        is_default |= has_default_memory(attempt) && !attempt->job.names_memory;
    VECTOR_EACH (struct job_attempt, attempt, *attempts) {
        const uint64_t per_cpu = heading_number(attempt->partition, "default_memory_per_cpu");
        const uint64_t per_node = heading_number(attempt->partition, "default_memory_per_node");

        if (is_default && (per_cpu || per_node)) {
            attempt->job.memory_per_cpu = per_cpu;
            attempt->job.memory_per_node = per_node;
        }
    }
}

static bool find_reservation(const struct snapshot *snapshot, struct job_attempt *attempt,
                             struct error *err)
{
    static const char *const unread[] = {"FLEX", "ANY_NODES"};
    const char *name = attempt->job.reservation;

    if (!name)
        return true;
    attempt->reservation = snapshot_find(snapshot, &snapshot->reservations, "reservation", name);
    if (!attempt->reservation)
        return FAIL(err, "its reservation %s is not listed; add scontrol show reservation", name);
    for (size_t i = 0; i < COUNT_OF(unread); i++)
        if (reservation_has_flag(attempt->reservation, unread[i]))
            return FAIL(err, "its reservation %s has the flag %s, which is not understood", name,
                        unread[i]);
    return true;
}

bool attempts_of_job(const struct snapshot *snapshot, const struct pending_job *job,
                     struct attempts *attempts, struct error *err)
{
    struct job_attempt attempt = {.job = *job};

    if (!find_reservation(snapshot, &attempt, err) ||
        !add_for_partitions(snapshot, attempt, attempts, err))
        return false;
    apply_default_memory(attempts);
    return true;
}

/* The one model that all the GPUs among the vertices must have, or NULL. */
static const char *model_of(const struct vertex *vertices, size_t count)
{
    const uint64_t gpus = least_needed(vertices, count, "gpu");

    ARRAY_EACH (const struct vertex, vertex, vertices, count)
        if (gpus && least_needed(vertex, 1, "gpu") == gpus)
            return vertex->with_count ? model_of(vertex->with, vertex->with_count) : vertex->model;
    return NULL;
}

/* Whether some node has pools of the type that are counted in plain units or in bytes. */
static bool is_other_pool(const struct snapshot *snapshot, const char *type)
{
    if (text_among(text_of(type), "memory " TYPE_MILLICPU))
        return false;
    ARRAY_EACH (const struct run, run, snapshot->nodes->runs, snapshot->nodes->run_count) {
        const char *unit = node_unit(snapshot->store, run->node, type);

        if (unit)
            return !*unit || string_is(unit, "B");
    }
    return false;
}

static const struct holds *others_of(const struct snapshot *snapshot, const struct vertex *vertices,
                                     size_t count)
{
    SCOPED struct hold_list list = {0};

    ARRAY_EACH (const struct vertex, vertex, vertices, count)
        if (is_other_pool(snapshot, vertex->type))
            hold_add_count(&list, vertex->type, least_needed(vertex, 1, vertex->type));
    return holds_take(snapshot->store, &list);
}

/* Finds what the vertices ask of any one node. Where they ask different things of different
 * nodes, that is nothing. */
static void find_least(const struct snapshot *snapshot, const struct vertex *vertices, size_t count,
                       struct job_attempt *attempt)
{
    struct pending_job *job = &attempt->job;
    const bool names_nodes = least_needed(vertices, count, "node") > 0;

    if (count == 1 && string_is(vertices->type, "node")) {
        job->exclusive = !vertices->with_count || vertices->exclusive == EXCLUSIVE_YES;
    } else if (count == 1 && names_nodes) {
        find_least(snapshot, vertices->with, vertices->with_count, attempt);
        return;
    } else if (names_nodes) {
        return;
    }
    if (count == 1 && text_among(text_of(vertices->type), "node slot")) {
        count = vertices->with_count;
        vertices = vertices->with;
    }
    job->cpus_per_node = least_needed(vertices, count, "core");
    attempt->counts_cores = job->cpus_per_node > 0;
    if (!attempt->counts_cores)
        job->cpus_per_node = least_needed(vertices, count, "pu");
    attempt->counts_millicpus = least_needed(vertices, count, TYPE_MILLICPU) > 0;
    if (attempt->counts_millicpus)
        job->cpus_per_node = least_needed(vertices, count, TYPE_MILLICPU);
    job->gpus_per_node = least_needed(vertices, count, "gpu");
    job->gpu_model = model_of(vertices, count);
    job->memory_per_node = least_needed(vertices, count, "memory");
    attempt->others = others_of(snapshot, vertices, count);
}

static bool has_replicas(const struct rset *nodes)
{
    ARRAY_EACH (const struct run, run, nodes->runs, nodes->run_count)
        if (node_attr(run->node.profile, GPU_REPLICAS))
            return true;
    return false;
}

bool attempts_of_request(const struct snapshot *snapshot, const struct request *request,
                         const char *partitions, struct attempts *attempts, struct error *err)
{
    struct job_attempt attempt = {
        .request = request,
        .job = {.partitions = partitions,
                .time_limit = request->duration,
                .min_nodes = least_needed(request->vertices, request->count, "node")}};

    find_least(snapshot, request->vertices, request->count, &attempt);
    attempt.wants_replicas = vertices_have_share(request->vertices, request->count);
    if (attempt.wants_replicas && !has_replicas(snapshot->nodes))
        return FAIL(err, "a request for a share of a GPU cannot be explained, except on the "
                         "time-sliced nodes of Kubernetes");
    /* It needs no whole card, and the allocator counts the shares. */
    if (attempt.wants_replicas)
        attempt.job.gpus_per_node = 0;
    return add_for_partitions(snapshot, attempt, attempts, err);
}
