/* The plan chooses nodes by their counts, and the stock chooses within each. */
#include "jobs/simulate/cluster_machine.h"

#include "jobs/simulate/cluster_eligible.h"
#include "sets/place/available.h"

#include <inttypes.h>
#include <stdlib.h>

/* Classes that no job is in are forgotten, when there are this many more than after the last time.
 */
enum { SPARE_CLASSES = 4096 };

struct request_key {
    struct amounts total;
    uint64_t nodes, eligible;
};

/* What some jobs ask for, and the last time that it did not fit. */
struct request_class {
    struct request_key key;
    size_t slots; /* that point to it */
    struct demand demand;
    bool admitted;
    uint64_t failed_epoch;
    double failed_until;
};

struct allocation {
    struct booking *booking;
    struct lease *lease;
    struct request_class *class;
    bool listed; /* the slot is in its queue's reserved */
};

NAMED_VECTOR(allocations, struct allocation);

/* So many nodes of one size. */
struct node_kind {
    struct amounts size;
    uint64_t count;
};

/* The job for which the plan holds enough nodes without naming them. */
struct hold_for {
    bool exists;
    size_t job;
    double start, duration;
};

/* The machine as one queue sees it. The first queue's owns what they share. */
struct cluster {
    struct sim_machine machine;
    struct cluster *queues;
    const struct job_list *jobs;
    struct allocations *allocations; /* by job */
    struct stock *stock;
    struct eligibility *eligibility;
    VECTOR(struct node_kind) kinds;
    bool counts_memory;

    /* Where any processor serves any job, a count says all that a reservation must, and the plan
     * holds only the running jobs. NULL otherwise. */
    struct sim_machine *pool;

    /* The rest is the queue's own. */
    struct cluster_plan *plan;
    struct map class_numbers;
    VECTOR(struct request_class *) classes;
    size_t classes_kept;
    VECTOR(size_t) reserved; /* may also list jobs that have started since */

    struct hold_for hold;

    /* What did not fit will not fit in the same epoch: while nothing is freed and time stands. */
    uint64_t epoch;
    double now;
};

static struct cluster *cluster_of(struct sim_machine *machine)
{
    return (struct cluster *)machine;
}

static uint64_t whole(double number)
{
    return number > 0 ? (uint64_t)ceil(fmin(number, JOB_NUMBER_LIMIT)) : 0;
}

static bool fits_idle(const struct cluster *c, const struct demand *demand)
{
    struct worth_tally tally = {0};
    size_t first = 0;

    for (size_t i = 0; i < c->kinds.len && !tally_meets(&tally, demand); i++) {
        const struct node_kind *kind = &c->kinds.at[i];

        tally_add(&tally, demand, demand_worth(demand, kind->size),
                  (int64_t)demand_count_allowed(demand, first, kind->count));
        first += kind->count;
    }
    return tally_meets(&tally, demand);
}

/* A job with too many cores for each of its GPUs cannot have a GPU on every node. It gets the
 * fewest nodes that serve. */
static struct demand demand_anywhere(const struct cluster *c, struct amounts total,
                                     const uint64_t *eligible)
{
    const struct demand in_slots = demand_in_slots(total, eligible);

    if (fits_idle(c, &in_slots) || !total.gpus || total.gpus > whole(c->machine.gpus))
        return in_slots;
    for (uint64_t nodes = 1; nodes <= LESSER(total.cpus, whole(c->machine.nodes)); nodes++) {
        const struct demand spread = demand_on_nodes(total, nodes, eligible);

        if (fits_idle(c, &spread))
            return spread;
    }
    return in_slots;
}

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
        map_index(&c->class_numbers, BYTES_OF(class->key), kept);
        c->classes.at[kept++] = class;
    }
    c->classes.len = c->classes_kept = kept;
}

static struct request_class *class_of(struct cluster *c, size_t index, double cores)
{
    const struct job *job = &c->jobs->at[index];
    uint64_t nodes = whole(job->nodes);
    const uint64_t *eligible = eligible_nodes(c->eligibility, job);
    const struct request_key key = {{GREATER(whole(cores), GREATER(nodes, 1)),
                                     whole(gpus_demanded(job)),
                                     c->counts_memory ? whole(job->memory) : 0},
                                    nodes,
                                    (uintptr_t)eligible};

    if (c->classes.len >= 2 * c->classes_kept + SPARE_CLASSES)
        forget_unused_classes(c);
    size_t class = map_index(&c->class_numbers, BYTES_OF(key), c->classes.len);

    if (class == c->classes.len) {
        const struct demand demand = nodes ? demand_on_nodes(key.total, nodes, eligible)
                                           : demand_anywhere(c, key.total, eligible);

        PUSH(c->classes, memory_array(1, sizeof(struct request_class)));
        *LAST(c->classes) =
            (struct request_class){.key = key, .demand = demand, .admitted = fits_idle(c, &demand)};
    }
    return c->classes.at[class];
}

static struct request_class *request_of(const struct cluster *c, size_t job)
{
    return c->allocations->at[job].class;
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
    *cores = (double)request_of(c, job)->demand.total.cpus;
    if (!request_of(c, job)->admitted)
        return false;
    return !c->pool || c->pool->ops->admit(c->pool, job, cores);
}

static void explain(struct sim_machine *machine, size_t job, struct error *err)
{
    struct cluster *c = cluster_of(machine);

    if (request_of(c, job)->demand.eligible)
        eligibility_explain(c->eligibility, &c->jobs->at[job], err);
    else
        stock_explain(c->stock, &request_of(c, job)->demand, err);
}

static double room(struct sim_machine *machine, double now, double cores)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        return c->pool->ops->room(c->pool, now, cores);
    return cluster_plan_room(c->plan, now, whole(cores));
}

static void unbook(struct cluster *c, size_t job)
{
    struct booking **booking = &c->allocations->at[job].booking;

    if (!*booking)
        return;
    cluster_plan_remove(c->plan, *booking);
    free(*booking);
    *booking = NULL;
    c->epoch++;
}

static void drop_hold(struct cluster *c)
{
    c->epoch += c->hold.exists;
    c->hold.exists = false;
    cluster_plan_drop_hold(c->plan);
}

/* The booking must be out of the plan. */
static void run_until(struct cluster *c, size_t job, struct booking *booking, double until)
{
    booking_trim(booking, request_of(c, job)->demand.total);
    booking->start = -INFINITY;
    booking->end = until;
    c->allocations->at[job].booking = booking;
    cluster_plan_add(c->plan, booking);
}

static void rebook_until(struct cluster *c, size_t job, double until)
{
    cluster_plan_remove(c->plan, c->allocations->at[job].booking);
    run_until(c, job, c->allocations->at[job].booking, until);
}

static bool start_unreserved(struct cluster *c, size_t job, double now, double until)
{
    struct request_class *request = request_of(c, job);

    c->epoch += now != c->now;
    c->now = now;
    if (request->failed_epoch == c->epoch && until >= request->failed_until)
        return false;
    struct booking *booking = NULL;

    if (until <= cluster_plan_room(c->plan, now, request->demand.total.cpus))
        booking = cluster_plan_now(c->plan, &request->demand, now, until);
    if (!booking) {
        request->failed_epoch = c->epoch;
        request->failed_until = until;
        return false;
    }
    if (c->hold.exists && c->hold.job == job)
        drop_hold(c);
    unbook(c, job);
    run_until(c, job, booking, until);
    return true;
}

static double book_earliest(struct cluster *c, size_t job, double from, double latest,
                            double duration)
{
    struct booking *booking =
        cluster_plan_earliest(c->plan, &request_of(c, job)->demand, from, duration);

    if (booking->start > latest) {
        free(booking);
        return INFINITY;
    }
    c->allocations->at[job].booking = booking;
    cluster_plan_add(c->plan, booking);
    return booking->start;
}

static bool start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct cluster *c = cluster_of(machine);
    const struct booking *reservation = c->allocations->at[job].booking;

    if (c->pool)
        return c->pool->ops->start(c->pool, job, now, until) &&
               start_unreserved(c, job, now, INFINITY);
    if (c->hold.exists && c->hold.job == job && c->hold.start <= now)
        drop_hold(c);
    if (!reservation || reservation->start > now)
        return start_unreserved(c, job, now, until);
    rebook_until(c, job, until);
    return true;
}

static void extend(struct sim_machine *machine, size_t job, double until)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->extend(c->pool, job, until);
    else
        rebook_until(c, job, until);
}

static void end(struct sim_machine *machine, size_t job, double now)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->end(c->pool, job, now);
    unbook(c, job);
    if (c->allocations->at[job].lease)
        stock_give_back(c->stock, c->allocations->at[job].lease);
    c->allocations->at[job].lease = NULL;
}

static void list_as_reserved(struct cluster *c, size_t job)
{
    if (!c->allocations->at[job].listed)
        PUSH(c->reserved, job);
    c->allocations->at[job].listed = true;
}

static double reserve(struct sim_machine *machine, size_t job, double now, double duration)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool) {
        c->pool->horizon = machine->horizon;
        return c->pool->ops->reserve(c->pool, job, now, duration);
    }
    const bool held_for_other = c->hold.exists && c->hold.job != job;

    unbook(c, job);
    drop_hold(c);
    if (held_for_other) {
        list_as_reserved(c, c->hold.job);
        book_earliest(c, c->hold.job, c->hold.start, INFINITY, c->hold.duration);
    }
    if (cluster_plan_has_reservations(c->plan)) {
        list_as_reserved(c, job);
        return book_earliest(c, job, now, machine->horizon, duration);
    }
    c->hold = (struct hold_for){
        true, job, cluster_plan_hold(c->plan, &request_of(c, job)->demand, now), duration};
    if (c->hold.start <= machine->horizon)
        return c->hold.start;
    drop_hold(c);
    return INFINITY;
}

static void cancel_reservations(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->cancel_reservations(c->pool);
    drop_hold(c);
    while (c->reserved.len) {
        size_t job = c->reserved.at[--c->reserved.len];

        c->allocations->at[job].listed = false;
        if (c->allocations->at[job].booking && !isinf(c->allocations->at[job].booking->start))
            unbook(c, job);
    }
}

static void describe(struct sim_machine *machine, size_t job, struct job *record)
{
    struct cluster *c = cluster_of(machine);
    struct allocation *allocation = &c->allocations->at[job];

    record->cores = (double)request_of(c, job)->demand.total.cpus;
    record->nodes = (double)allocation->booking->count;
    allocation->lease = stock_take(c->stock, allocation->booking, &(struct gpu_grants){0}, record);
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
    map_free(&c->class_numbers);
    for (size_t i = 0; i < c->classes.len; i++)
        free(c->classes.at[i]);
    free(c->classes.at);
    free(c->reserved.at);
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
    stock_destroy(c->stock);
    free(c->allocations->at);
    free(c->allocations);
    free(c->kinds.at);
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
    }
    return queues;
}

/* Returns the number of nodes whose memory is not known. */
static size_t measure(struct cluster *c, const struct amounts *sizes, size_t count)
{
    size_t uncounted = 0;

    c->machine.nodes = (double)count;
    for (size_t i = 0; i < count; i++) {
        if (!c->kinds.len || !amounts_equal(LAST(c->kinds).size, sizes[i]))
            PUSH(c->kinds, (struct node_kind){.size = sizes[i]});
        LAST(c->kinds).count++;
        c->machine.cores += (double)sizes[i].cpus;
        c->machine.gpus += (double)sizes[i].gpus;
        uncounted += sizes[i].memory == MEMORY_UNCOUNTED;
    }
    c->counts_memory = uncounted < count;
    return uncounted;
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
                                           enum cpus_are cpus_are, const struct workload *workload,
                                           const struct job_list *jobs, struct error *err)
{
    static const struct machine_ops ops = {.admit = admit,
                                           .explain = explain,
                                           .room = room,
                                           .start = start,
                                           .extend = extend,
                                           .end = end,
                                           .reserve = reserve,
                                           .cancel_reservations = cancel_reservations,
                                           .describe = describe,
                                           .destroy = destroy,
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
    size_t count;
    const struct amounts *sizes = stock_sizes(stock, &count);
    struct cluster shared = {.machine = {.ops = &ops, .queues = eligibility_queues(eligibility)},
                             .jobs = jobs,
                             .allocations = memory_array(1, sizeof *shared.allocations),
                             .stock = stock,
                             .eligibility = eligibility,
                             .epoch = 1};
    const size_t uncounted = measure(&shared, sizes, count);
    const bool memory = survey->with_memory > 0;

    if (memory && uncounted)
        error_warn(err, "the set gives no memory for %zu of %zu nodes, so any job's fits there",
                   uncounted, count);
    warn_of_unavailable(cluster, err);
    if (!survey->with_nodes && !survey->with_gpus && !(memory && shared.counts_memory) &&
        !eligibility_matters(eligibility))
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
