#include "jobs/explain/funnel_parts.h"

#include "jobs/workload/constraints.h"
#include "sets/model/gpu_type.h"
#include "sets/model/node_shares.h"
#include "sets/place/allocate.h"
#include "sets/place/available.h"
#include "sets/place/counted_gpus.h"
#include "sets/place/restricted.h"

typedef bool node_test(struct funnel_pass *pass, struct node node);

static bool keep_nodes(struct funnel_pass *pass, node_test *test)
{
    struct rset_draft draft = rset_draft_around(pass->set);

    ARRAY_EACH (const struct run, run, pass->set->runs, pass->set->run_count)
        if (test(pass, run->node))
            PUSH(draft.runs, *run);
    pass->set = rset_assemble(pass->store, &draft, pass->err);
    return pass->set;
}

bool funnel_keep_hosts(struct funnel_pass *pass, const struct hostlist *hosts, bool among)
{
    pass->set = rset_of_hosts(pass->store, pass->set, hosts, among, pass->err);
    return pass->set;
}

static bool keep_none(struct funnel_pass *pass)
{
    return funnel_keep_hosts(pass, &(struct hostlist){0}, true);
}

static bool combine(struct funnel_pass *pass, enum set_op op, const struct rset *const *sets,
                    size_t count)
{
    struct operand operand;

    if (!count)
        return true;
    if (!operand_make(pass->store, sets, count, (struct matching){0}, &operand, pass->err))
        return false;
    pass->set = rset_combine(pass->store, op, pass->set, &operand, (struct matching){0}, pass->err);
    return pass->set;
}

static bool is_in_partition(struct funnel_pass *pass, struct node node)
{
    return lists_meet(text_of(pass->job->partitions),
                      node_list_of(pass->store, pass->set, node, "partition"));
}

static bool check_partitions_named(const struct funnel_pass *pass)
{
    ARRAY_EACH (const struct run, run, pass->set->runs, pass->set->run_count)
        if (node_list_of(pass->store, pass->set, run->node, "partition").len)
            return true;
    return FAIL(pass->err, "no node names its partitions; add scontrol show partition");
}

static bool by_partition(struct funnel_pass *pass)
{
    SCOPED struct hostlist hosts = {0};

    if (pass->attempt->beyond_limit)
        return keep_none(pass);
    if (!pass->job->partitions)
        return true;
    if (!pass->attempt->partition)
        return check_partitions_named(pass) && keep_nodes(pass, is_in_partition);
    rset_sorted_hosts(pass->attempt->partition, &hosts);
    return funnel_keep_hosts(pass, &hosts, true);
}

static bool has_features(struct funnel_pass *pass, struct node node)
{
    const struct text features = node_list_of(pass->store, pass->set, node, "features");

    return constraints_judge(text_of(pass->job->features), features) == CONSTRAINT_MET;
}

static bool by_features(struct funnel_pass *pass)
{
    if (pass->job->features)
        return keep_nodes(pass, has_features);
    if (!pass->attempt->request || !pass->attempt->request->constraint.root)
        return true;
    pass->set =
        rset_constrain(pass->store, pass->set, &pass->attempt->request->constraint, pass->err);
    return pass->set;
}

static bool parse_hosts(struct funnel_pass *pass, const char *list, struct hostlist *hosts)
{
    if (list && !hostlist_parse(pass->store, text_of(list), hosts, pass->err))
        return false;
    hostlist_sort(hosts);
    return true;
}

/* Slurm adds other nodes to a list that is too short, and chooses from one that is too long. */
static bool by_required(struct funnel_pass *pass)
{
    const uint64_t most = pending_most_nodes(pass->job);

    if (!parse_hosts(pass, pass->job->required, &pass->required))
        return false;
    const uint64_t count = hostlist_count(&pass->required);

    if (count >= most && !funnel_keep_hosts(pass, &pass->required, true))
        return false;
    if (count > most)
        pass->required.len = 0;
    return true;
}

static bool by_excluded(struct funnel_pass *pass)
{
    SCOPED struct hostlist hosts = {0};

    return parse_hosts(pass, pass->job->excluded, &hosts) && funnel_keep_hosts(pass, &hosts, false);
}

static bool is_open(struct funnel_pass *pass, struct node node)
{
    return !node_is_unavailable(pass->set, node);
}

static const char *fold(struct store *store, const struct hostlist *hosts)
{
    SCOPED struct buffer names = {0};

    put_hostlist(&names, hosts, DIALECT_SLURM);
    return atom(store, buffer_text(&names));
}

/* A partition that drains still starts the jobs that it has. */
bool partition_is_closed(const struct snapshot *snapshot, const struct rset *partition)
{
    const char *state = heading_text(snapshot, partition, "partition_state");

    return string_is(state, "down") || string_is(state, "inactive");
}

bool reservation_hinders(const struct snapshot *snapshot, const struct job_attempt *attempt,
                         const struct rset *reservation, double time)
{
    const struct rset *own = attempt->reservation;
    const double start = reservation_start(snapshot, reservation);

    if (own == reservation || time >= snapshot_end_of(snapshot, reservation))
        return false;
    if (own && (reservation_has_flag(own, "MAINT") || reservation_has_flag(own, "OVERLAP")))
        return false;
    return start <= time || start < time + attempt->job.time_limit;
}

static bool by_own_reservation(struct funnel_pass *pass, const struct rset *own)
{
    const bool is_active = reservation_start(pass->snapshot, own) <= pass->time &&
                           pass->time < snapshot_end_of(pass->snapshot, own);

    if (!is_active && !isinf(pass->time))
        return keep_none(pass);
    return combine(pass, SET_INTERSECT, &own, 1);
}

static bool by_reservation(struct funnel_pass *pass)
{
    const struct listed_sets *all = &pass->snapshot->reservations;
    SCOPED struct listed_sets others = {0};

    if (pass->attempt->reservation && !by_own_reservation(pass, pass->attempt->reservation))
        return false;
    for (size_t i = 0; i < all->len; i++)
        if (reservation_hinders(pass->snapshot, pass->attempt, all->at[i], pass->time))
            PUSH(others, all->at[i]);
    return combine(pass, SET_SUBTRACT, others.at, others.len);
}

static uint64_t count_gpus(const struct funnel_pass *pass, struct node node)
{
    const char *model = pass->job->gpu_model;
    const struct shape *shape = node.profile->shape;
    uint64_t count = 0;

    if (!model)
        return node_amount_or_zero(pass->store, node, "gpu");
    counted_gpus_name(pass->store, &node, NULL, 0);
    IDSET_EACH (walk, shape ? holds_ids(node.holds, "gpu", HOLD_IDS) : NULL)
        count += gpu_has_type(pass->store, node.profile, shape_find(shape, "gpu", walk.id), model);
    return count;
}

static bool has_gpu_type(struct funnel_pass *pass, struct node node)
{
    return count_gpus(pass, node) > 0;
}

static bool is_time_sliced(struct funnel_pass *pass, struct node node)
{
    (void)pass;
    return node_attr(node.profile, GPU_REPLICAS);
}

static bool by_gpu_type(struct funnel_pass *pass)
{
    if (pass->attempt->wants_replicas && !keep_nodes(pass, is_time_sliced))
        return false;
    return !pass->job->gpu_model || keep_nodes(pass, has_gpu_type);
}

static bool has_no_owner(struct funnel_pass *pass, struct node node)
{
    const char *owner = attr_text(pass->store, node_attr(node.profile, NODE_OWNER));

    if (!owner || node_is_idle(pass->store, node))
        return true;
    pass->funnel->meets_owner |= owner == pass->job->user;
    return false;
}

static bool subtract_jobs(struct funnel_pass *pass)
{
    const struct listed_sets *all = &pass->snapshot->jobs;
    SCOPED struct listed_sets running = {0};

    if (isinf(pass->time))
        return true;
    for (size_t i = 0; i < all->len; i++)
        if (snapshot_end_of(pass->snapshot, all->at[i]) > pass->time)
            PUSH(running, all->at[i]);
    return combine(pass, SET_SUBTRACT, running.at, running.len) && keep_nodes(pass, has_no_owner);
}

static bool check_countable(const struct funnel_pass *pass, struct node node)
{
    if (string_is(node_attr(node.profile, "slurm_cpu"), "\"socket\""))
        return FAIL(pass->err, "its CPUs are sockets, which is not understood");
    if (pending_least_gpus(pass->job) && node_attr(node.profile, "restricted_cores_per_gpu"))
        return FAIL(pass->err, "RestrictedCoresPerGPU is not understood for a job with GPUs");
    if (pass->job->gpu_model && holds_counted(node.holds, "gpu"))
        return fail_counted("gpu", pass->err);
    return node.profile->shape || FAIL(pass->err, "its cores and memory are not described");
}

static bool measure(const struct funnel_pass *pass, const struct run *run, struct room *room)
{
    struct store *store = pass->store;
    const struct node node = run->node;
    const struct shape *shape = node.profile->shape;

    *room = (struct room){.hosts = run_span(run),
                          .cores = node_amount_or_zero(store, node, "core"),
                          .threads = 1,
                          .gpus = count_gpus(pass, node),
                          .memory = node_amount_or_zero(store, node, "memory"),
                          .idle = node_is_idle(store, node)};
    if (pass->attempt->counts_millicpus)
        room->cores = node_amount_or_zero(store, node, TYPE_MILLICPU);
    else if (shape && !pass->attempt->counts_cores && !node_attr(node.profile, "slurm_cpu"))
        room->threads = GREATER(shape->threads, 1);
    LIST_EACH (struct hold, other, pass->attempt->others)
        room->lacks_others |= node_amount_or_zero(store, node, other->type) < other->count;
    attr_unsigned(node_attr(node.profile, NODE_MEMORY), &room->all_memory);
    if (pass->attempt->request)
        return true;
    return check_countable(pass, node) && node_amount(store, node, "core", &room->cores, pass->err);
}

/* Whether a node that is out of service would be of use, or may be. */
static bool would_serve(struct funnel_pass *pass, const struct run *run)
{
    struct room room;

    if (!run->node.profile->shape || !measure(pass, run, &room))
        return true;
    if (pass->attempt->wants_replicas && !is_time_sliced(pass, run->node))
        return false;
    return room_serves(&room, pass->job) && !room.lacks_others;
}

static bool by_state(struct funnel_pass *pass)
{
    SCOPED struct hostlist closed = {0};

    if (isinf(pass->time))
        return true;
    if (partition_is_closed(pass->snapshot, pass->attempt->partition))
        return keep_none(pass);
    ARRAY_EACH (const struct run, run, pass->set->runs, pass->set->run_count)
        if (run->family && !is_open(pass, run->node) && would_serve(pass, run))
            hostlist_add(&closed, run_span(run));
    hostlist_sort(&closed);
    if (closed.len)
        pass->funnel->closed = fold(pass->store, &closed);
    return keep_nodes(pass, is_open);
}

static bool list_rooms(struct funnel_pass *pass)
{
    const struct rset *usable = pass->set;

    if (!isinf(pass->time))
        usable = rset_available(pass->store, usable, pass->attempt->request, pass->err);
    if (!usable)
        return false;
    ARRAY_EACH (const struct run, run, usable->runs, usable->run_count) {
        struct room room;

        if (!measure(pass, run, &room))
            return run_blame(run, pass->err);
        PUSH(pass->rooms, room);
    }
    return true;
}

static uint64_t keep_rooms(struct funnel_pass *pass,
                           bool (*test)(const struct room *, const struct pending_job *))
{
    size_t kept = 0;
    uint64_t nodes = 0;

    VECTOR_EACH (const struct room, room, pass->rooms) {
        if (!test(room, pass->job))
            continue;
        nodes += room->hosts.count;
        pass->rooms.at[kept++] = *room;
    }
    pass->rooms.len = kept;
    return nodes;
}

static bool room_has_others(const struct room *room, const struct pending_job *job)
{
    (void)job;
    return !room->lacks_others;
}

static bool narrow(struct funnel_pass *pass)
{
    static bool (*const steps[])(struct funnel_pass *) = {
        [CONDITION_PARTITION] = by_partition, [CONDITION_FEATURES] = by_features,
        [CONDITION_REQUIRED] = by_required,   [CONDITION_EXCLUDED] = by_excluded,
        [CONDITION_STATE] = by_state,         [CONDITION_RESERVATION] = by_reservation,
        [CONDITION_GPU_TYPE] = by_gpu_type};
    uint64_t *left = pass->funnel->left;

    left[CONDITION_CLUSTER] = rset_node_count(pass->set);
    for (size_t i = CONDITION_PARTITION; i < COUNT_OF(steps); i++) {
        if (!steps[i](pass))
            return false;
        left[i] = rset_node_count(pass->set);
    }
    if (!subtract_jobs(pass) || !list_rooms(pass))
        return false;
    PUSH_ALL(pass->all_rooms, pass->rooms.at, pass->rooms.len);
    left[CONDITION_GPUS] = keep_rooms(pass, room_has_gpus);
    left[CONDITION_CORES] = keep_rooms(pass, room_has_cpus);
    left[CONDITION_MEMORY] = keep_rooms(pass, room_has_memory);
    left[CONDITION_OTHERS] = keep_rooms(pass, room_has_others);
    return true;
}

bool funnel_fill(const struct snapshot *snapshot, const struct job_attempt *attempt, double time,
                 struct funnel *funnel, struct error *err)
{
    struct funnel_pass pass = {.snapshot = snapshot,
                               .attempt = attempt,
                               .job = &attempt->job,
                               .store = snapshot->store,
                               .time = time,
                               .set = snapshot->nodes,
                               .funnel = funnel,
                               .err = err};
    SCOPED struct hostlist chosen = {0};

    *funnel = (struct funnel){0};
    funnel->fits = narrow(&pass) && funnel_choose(&pass, &chosen);
    memory_release(&pass.required);
    memory_release(&pass.all_rooms);
    memory_release(&pass.rooms);
    if (!funnel->fits) {
        funnel->shortage = atom_of(pass.store, err->message);
        return err->kind == ERROR_NO;
    }
    funnel->hosts = fold(pass.store, &chosen);
    return true;
}
