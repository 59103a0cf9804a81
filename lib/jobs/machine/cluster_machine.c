/* The plan chooses nodes by their counts, and the stock chooses within each. */
#include "jobs/machine/cluster_machine.h"

#include "jobs/machine/cluster_state.h"
#include "sets/place/available.h"

#include <inttypes.h>
#include <stdlib.h>

/* Classes that no job is in are forgotten once all have doubled in number, and grown by this. */
enum { SPARE_CLASSES = 4096 };

static void forget_unused_classes(struct cluster *c)
{
    size_t kept = 0;

    map_free(&c->class_numbers);
    for (size_t i = 0; i < c->classes.len; i++) {
        struct request_class *class = c->classes.at[i];

        if (!class->slots) {
            free(class);
            continue;
        }
        map_index(&c->class_numbers, BYTES_OF(class->request.asked), kept);
        c->classes.at[kept++] = class;
    }
    c->classes.len = c->classes_kept = kept;
}

static struct request_class *class_of(struct cluster *c, size_t index, double cores)
{
    const struct job *job = &c->jobs->at[index];
    const struct asked key = rules_ask(c->rules, job, cores, eligible_nodes(c->eligibility, job));

    if (c->classes.len >= 2 * c->classes_kept + SPARE_CLASSES)
        forget_unused_classes(c);
    size_t class = map_index(&c->class_numbers, BYTES_OF(key), c->classes.len);

    if (class == c->classes.len) {
        PUSH(c->classes, memory_array(1, sizeof(struct request_class)));
        LAST(c->classes)->request = rules_request(c->rules, &key);
    }
    return c->classes.at[class];
}

static bool admit(struct sim_machine *machine, size_t job, double *cores)
{
    struct cluster *c = cluster_of(machine);

    while (c->allocations->len <= job)
        PUSH(*c->allocations, (struct allocation){0});
    struct allocation *allocation = &c->allocations->at[job];

    if (allocation->class)
        allocation->class->slots--;
    allocation->class = class_of(c, job, *cores);
    allocation->class->slots++;
    allocation->queue = c;
    *cores = (double)request_of(c, job)->demand.total.cpus;
    if (!request_of(c, job)->fits)
        return false;
    return !c->pool || c->pool->ops->admit(c->pool, job, cores);
}

static void explain(struct sim_machine *machine, size_t job, struct error *err)
{
    struct cluster *c = cluster_of(machine);

    if (rules_explain(c->rules, request_of(c, job), &c->jobs->at[job], err))
        return;
    if (request_of(c, job)->asked.eligible)
        eligibility_explain(c->eligibility, &c->jobs->at[job], err);
    else
        stock_explain(c->stock, &request_of(c, job)->demand, err);
}

/* A job that may use any type of GPU is billed for those that it got here. */
static void describe_gpu_types(struct cluster *c, const struct lease *lease, struct job *record)
{
    c->gpu_types.len = c->tres.len = 0;
    lease_gpu_types(lease, &c->gpu_types, &c->tres);
    if (!c->gpu_types.len)
        return;
    for (struct text rest = record->tres, item; rest.len && text_split(&rest, ',', &item);) {
        if (text_starts(item, "gres/gpu:"))
            continue;
        put_char(&c->tres, ',');
        put_text(&c->tres, item);
    }
    record->gpu_type = buffer_text(&c->gpu_types);
    if (record->tres.len)
        record->tres = buffer_text(&c->tres);
}

static void describe(struct sim_machine *machine, size_t job, struct job *record)
{
    struct cluster *c = cluster_of(machine);
    struct allocation *allocation = &c->allocations->at[job];
    const struct booking *booking = allocation->booking;
    struct amounts sum = {0};

    for (size_t i = 0; i < booking->count; i++)
        sum = amounts_plus(sum, booking->parts[i].amounts);
    record->cores = (double)sum.cpus;
    record->nodes = (double)booking->count;
    if (request_of(c, job)->demand.whole_nodes && sum.gpus)
        record->gpus = (double)sum.gpus;
    allocation->lease =
        stock_take(c->stock, booking, ledger_grants(c->rules->ledger, booking), record);
    if (record->gpu_type.len && record->requested_gpu_type.len)
        describe_gpu_types(c, allocation->lease, record);
}

static void measure_partition(struct sim_machine *machine, size_t job, struct job *size)
{
    struct cluster *c = cluster_of(machine);
    const struct partition_nodes *partition = rules_partition(c->rules, &c->jobs->at[job]);

    size->cores = (double)partition->size.cpus;
    size->nodes = (double)partition->count;
    size->gpus = (double)partition->size.gpus;
    size->memory = (double)partition->size.memory;
}

static size_t queue_of(struct sim_machine *machine, const struct job *job)
{
    return eligibility_queue_of(cluster_of(machine)->eligibility, job);
}

static struct sim_machine *for_queue(struct sim_machine *machine, size_t queue)
{
    return &cluster_of(machine)->queues[queue].machine;
}

static void release_queue(struct cluster *c)
{
    cluster_plan_destroy(c->plan);
    kind_plan_destroy(c->kind_plan);
    map_free(&c->class_numbers);
    for (size_t i = 0; i < c->classes.len; i++)
        free(c->classes.at[i]);
    free(c->classes.at);
    free(c->reserved.at);
    free(c->held_nodes);
    free(c->closed);
    free(c->gpu_types.at);
    free(c->tres.at);
}

static void destroy(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->destroy(c->pool);
    for (size_t queue = 0; queue < machine->queues; queue++)
        release_queue(&c->queues[queue]);
    for (size_t job = 0; job < c->allocations->len; job++)
        free(c->allocations->at[job].booking);
    eligibility_destroy(c->eligibility);
    cluster_rules_destroy(c->rules);
    stock_destroy(c->stock);
    free(c->allocations->at);
    free(c->allocations);
    free(c->queues);
}

/* Copies what is shared for each queue, and returns the first. */
static struct cluster *create_queues(const struct cluster *shared)
{
    struct cluster *queues = memory_array(shared->machine.queues, sizeof *queues);
    size_t count;
    const struct amounts *sizes = stock_sizes(shared->stock, &count);

    for (size_t i = 0; i < shared->machine.queues; i++) {
        queues[i] = *shared;
        queues[i].queues = queues;
        queues[i].plan = cluster_plan_create(sizes, count);
        queues[i].held_nodes = memory_array(shared->rules->words, sizeof(uint64_t));
        queues[i].closed = memory_array(shared->rules->words, sizeof(uint64_t));
    }
    return queues;
}

static void measure(struct cluster *c)
{
    c->machine.nodes = (double)c->rules->count;
    c->machine.gpus = (double)c->rules->gpus;
    VECTOR_EACH (const struct node_kind, kind, c->rules->kinds)
        c->machine.cores += (double)kind->count * (double)kind->size.cpus;
    c->machine.changes = c->rules->calendar;
}

static void warn_of_unavailable(const struct rset *cluster, struct error *err)
{
    const uint64_t count = rset_count_unavailable(cluster);

    if (count)
        error_warn(err,
                   "jobs run on all %" PRIu64 " nodes, of which %" PRIu64
                   " are marked as not available; rfilter 'not available=false' leaves those out",
                   rset_node_count(cluster), count);
}

struct sim_machine *cluster_machine_create(struct store *store, const struct rset *cluster,
                                           enum cpus_are cpus_are, const struct site *site,
                                           const struct workload *workload,
                                           const struct job_list *jobs, struct error *err)
{
    static const struct machine_ops ops = {.admit = admit,
                                           .explain = explain,
                                           .room = cluster_room,
                                           .start = cluster_start,
                                           .extend = cluster_extend,
                                           .end = cluster_end,
                                           .reserve = cluster_reserve,
                                           .cancel_reservations = cluster_cancel_reservations,
                                           .describe = describe,
                                           .destroy = destroy,
                                           .expect_many_reservations =
                                               cluster_expect_many_reservations,
                                           .may_start = cluster_may_start,
                                           .close_partition = cluster_close_partition,
                                           .open_all = cluster_open_all,
                                           .measure_partition = measure_partition,
                                           .advance = cluster_advance,
                                           .next_change = cluster_next_change,
                                           .prospect = cluster_prospect,
                                           .queue_of = queue_of,
                                           .for_queue = for_queue};
    struct stock *stock = stock_create(store, cluster, cpus_are, err);

    if (!stock)
        return NULL;
    struct eligibility *eligibility = eligibility_create(stock, workload, err);

    if (!eligibility) {
        stock_destroy(stock);
        return NULL;
    }
    const struct workload_survey *survey = workload_survey(workload);
    struct cluster shared = {.machine = {.ops = &ops, .queues = eligibility_queues(eligibility)},
                             .jobs = jobs,
                             .allocations = memory_array(1, sizeof *shared.allocations),
                             .stock = stock,
                             .eligibility = eligibility,
                             .rules = cluster_rules_create(stock, site, survey, err),
                             .epoch = 1};
    const bool memory = survey->with_memory && shared.rules->without_memory < shared.rules->count;

    measure(&shared);
    warn_of_unavailable(cluster, err);
    if (!survey->with_nodes && !survey->with_gpus && !memory && !eligibility_matters(eligibility) &&
        rules_only_count(shared.rules))
        shared.pool = pool_machine_create(shared.machine.cores, UNKNOWN, jobs);
    return &create_queues(&shared)->machine;
}

double cluster_fewest_cores(struct store *store, const struct rset *cluster, enum cpus_are cpus_are)
{
    double fewest = UNKNOWN;
    struct error ignored;

    for (const struct run *run = cluster->runs; run < cluster->runs + cluster->run_count; run++) {
        uint64_t each;

        if (node_amount(store, run->node, counted_type(run->node, cpus_are), &each, &ignored) &&
            each)
            fewest = fmin(fewest, (double)each);
    }
    return is_known(fewest) ? fewest : 0;
}
