/* The plan chooses nodes by their counts, and the stock chooses within each. */
#include "jobs/simulate/cluster_machine.h"

#include "jobs/simulate/cluster_eligible.h"
#include "jobs/simulate/cluster_rules.h"
#include "jobs/simulate/forecast.h"
#include "sets/place/available.h"

#include <inttypes.h>
#include <stdlib.h>

/* Classes that no job is in are forgotten, when there are this many more than after the last time.
 */
enum { SPARE_CLASSES = 4096 };

/* What some jobs ask for, and the last time that it did not fit. */
struct request_class {
    struct job_request request;
    size_t slots; /* that point to it */
    enum prospect prospect;
    size_t prospect_known; /* after how many changes, plus 1 */
    uint64_t failed_epoch;
    double failed_until;
};

struct allocation {
    struct booking *booking;
    struct lease *lease;
    struct request_class *class;
    const struct cluster *queue;
    bool listed; /* the slot is in its queue's reserved */
};

NAMED_VECTOR(allocations, struct allocation);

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
    struct cluster_rules *rules;

    /* Where any processor serves any job, a count says all that a reservation must, and the plan
     * holds only the running jobs. NULL otherwise. */
    struct sim_machine *pool;

    /* The rest is the queue's own. */
    struct cluster_plan *plan;
    struct forecast *forecast; /* if there is one, it takes the place of the plan */
    struct map class_numbers;
    VECTOR(struct request_class *) classes;
    size_t classes_kept;
    VECTOR(size_t) reserved; /* may also list jobs that have started since */

    struct hold_for hold;
    uint64_t *held_nodes;
    uint64_t *closed; /* bits: the nodes of closed partitions */
    bool any_closed;
    size_t changes;                /* of the calendar, so far */
    struct buffer gpu_types, tres; /* of the job that was last described */

    /* What did not fit will not fit in the same epoch: while nothing is freed and time stands. */
    uint64_t epoch;
    double now;
};

static struct cluster *cluster_of(struct sim_machine *machine)
{
    return (struct cluster *)machine;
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

static const struct job_request *request_of(const struct cluster *c, size_t job)
{
    return &c->allocations->at[job].class->request;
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

static double room(struct sim_machine *machine, double now, double cores)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        return c->pool->ops->room(c->pool, now, cores);
    if (c->forecast)
        return forecast_room(c->forecast, now, (uint64_t)ceil(cores));
    return cluster_plan_room(c->plan, now, (uint64_t)ceil(cores));
}

static void expect_many_reservations(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    if (!c->pool && c->rules->plain)
        c->forecast = forecast_create(c->stock, c->eligibility);
}

static struct forecast_request asking(const struct cluster *c, size_t job, double now)
{
    return (struct forecast_request){job, &request_of(c, job)->demand, now,
                                     c->any_closed ? c->closed : NULL};
}

/* Books nothing. The caller frees the result, which is NULL if the job does not fit. */
static struct booking *choose_now(struct cluster *c, size_t job, double now, double until)
{
    struct request_class *class = c->allocations->at[job].class;
    struct booking *booking = NULL;

    c->epoch += now != c->now;
    c->now = now;
    if (class->failed_epoch == c->epoch && until >= class->failed_until)
        return NULL;
    if (until <= cluster_plan_room(c->plan, now, class->request.demand.total.cpus))
        booking = rules_choose_now(c->rules, c->plan, &class->request, now, until,
                                   c->any_closed ? c->closed : NULL);
    if (!booking) {
        class->failed_epoch = c->epoch;
        class->failed_until = until;
    }
    return booking;
}

static bool may_start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct cluster *c = cluster_of(machine);
    struct request_class *class = c->allocations->at[job].class;

    if (c->pool)
        return true;
    if (!c->forecast) {
        SCOPED struct booking *booking = choose_now(c, job, now, until);

        return booking;
    }
    if (class->failed_epoch == c->epoch && until >= class->failed_until)
        return false;
    if (forecast_may_start(c->forecast, asking(c, job, now), until))
        return true;
    class->failed_epoch = c->epoch;
    class->failed_until = until;
    return false;
}

static void take_out(struct cluster *c, const struct booking *booking)
{
    if (c->forecast)
        forecast_remove(c->forecast, booking);
    else
        cluster_plan_remove(c->plan, booking);
}

static void unbook(struct cluster *c, size_t job)
{
    struct booking **booking = &c->allocations->at[job].booking;

    if (!*booking)
        return;
    take_out(c, *booking);
    ledger_remove(c->rules->ledger, request_of(c, job), *booking);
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

/* What has been rounded up to whole cores or nodes stays so. */
static void trim(struct booking *booking, const struct demand *demand)
{
    struct amounts most = demand->total;

    if (demand->grains)
        most.cpus = UINT64_MAX;
    if (demand->whole_nodes)
        most.gpus = UINT64_MAX;
    booking_trim(booking, most);
}

static void enter_in_ledger(struct cluster *c, size_t job, struct booking *booking)
{
    if (ledger_needs_parts(c->rules->ledger, request_of(c, job)))
        trim(booking, &request_of(c, job)->demand);
    ledger_add(c->rules->ledger, request_of(c, job), booking);
}

/* The booking must be out of the plan. */
static void run_until(struct cluster *c, size_t job, struct booking *booking, double until)
{
    trim(booking, &request_of(c, job)->demand);
    booking->start = -INFINITY;
    booking->end = until;
    c->allocations->at[job].booking = booking;
    if (c->forecast)
        forecast_add(c->forecast, booking);
    else
        cluster_plan_add(c->plan, booking);
}

static void rebook_until(struct cluster *c, size_t job, double until)
{
    take_out(c, c->allocations->at[job].booking);
    run_until(c, job, c->allocations->at[job].booking, until);
}

static bool start_unreserved(struct cluster *c, size_t job, double now, double until)
{
    struct booking *booking = choose_now(c, job, now, until);

    if (!booking)
        return false;
    if (c->hold.exists && c->hold.job == job)
        drop_hold(c);
    unbook(c, job);
    enter_in_ledger(c, job, booking);
    run_until(c, job, booking, until);
    return true;
}

static double book_earliest(struct cluster *c, size_t job, double from, double latest,
                            double duration)
{
    struct booking *booking =
        rules_choose_earliest(c->rules, c->plan, request_of(c, job), from, duration);

    if (!booking || booking->start > latest) {
        free(booking);
        return INFINITY;
    }
    c->allocations->at[job].booking = booking;
    enter_in_ledger(c, job, booking);
    cluster_plan_add(c->plan, booking);
    return booking->start;
}

static bool start_as_forecast(struct cluster *c, size_t job, double now, double until)
{
    struct booking *booking = forecast_start(c->forecast, asking(c, job, now), until);

    if (!booking)
        return false;
    c->epoch++; /* the job may need less than it had reserved */
    enter_in_ledger(c, job, booking);
    run_until(c, job, booking, until);
    return true;
}

static bool start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct cluster *c = cluster_of(machine);
    const struct booking *reservation = c->allocations->at[job].booking;

    if (c->pool)
        return !c->any_closed && c->pool->ops->start(c->pool, job, now, until) &&
               start_unreserved(c, job, now, INFINITY);
    if (c->forecast)
        return start_as_forecast(c, job, now, until);
    if (c->hold.exists && c->hold.job == job && c->hold.start <= now)
        drop_hold(c);
    if (!reservation || reservation->start > now)
        return start_unreserved(c, job, now, until);
    if (rules_prefer(c->rules, request_of(c, job))) {
        /* The job's own nodes are free for it, so it finds those or better ones. */
        unbook(c, job);
        return start_unreserved(c, job, now, until);
    }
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

static enum prospect prospect(struct sim_machine *machine, size_t job, double now)
{
    struct cluster *c = cluster_of(machine);
    struct request_class *class = c->allocations->at[job].class;

    if (class->prospect_known != c->changes + 1)
        class->prospect = rules_prospect(c->rules, &class->request, now);
    class->prospect_known = c->changes + 1;
    return class->prospect;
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
    if (machine->changes && prospect(machine, job, now) != PROSPECT_NOW)
        return INFINITY;
    if (c->forecast)
        return forecast_reserve(c->forecast, asking(c, job, now), duration, machine->horizon);
    const bool held_for_other = c->hold.exists && c->hold.job != job;

    unbook(c, job);
    drop_hold(c);
    if (held_for_other) {
        list_as_reserved(c, c->hold.job);
        book_earliest(c, c->hold.job, c->hold.start, INFINITY, c->hold.duration);
    }
    double time;

    if (cluster_plan_has_reservations(c->plan) ||
        !rules_hold(c->rules, c->plan, request_of(c, job), now, duration, c->held_nodes, &time)) {
        list_as_reserved(c, job);
        return book_earliest(c, job, now, machine->horizon, duration);
    }
    c->hold = (struct hold_for){true, job, time, duration};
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
    if (c->forecast) {
        forecast_cancel_reservations(c->forecast);
        c->epoch++;
    }
    drop_hold(c);
    while (c->reserved.len) {
        size_t job = c->reserved.at[--c->reserved.len];

        c->allocations->at[job].listed = false;
        if (c->allocations->at[job].booking && !isinf(c->allocations->at[job].booking->start))
            unbook(c, job);
    }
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

static void close_partition(struct sim_machine *machine, size_t job)
{
    struct cluster *c = cluster_of(machine);

    rules_close(c->rules, request_of(c, job), &c->jobs->at[job], c->closed);
    c->any_closed = true;
}

static void open_all(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    memset(c->closed, 0, c->rules->words * sizeof *c->closed);
    c->any_closed = false;
    c->epoch++;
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

/* The jobs on a node that is out run on, but leave nothing for others when they end. */
static void tell_forecast_of_outages(struct cluster *c)
{
    cancel_reservations(&c->machine);
    VECTOR_EACH (const struct allocation, each, *c->allocations)
        if (each->booking && each->queue == c)
            forecast_remove(c->forecast, each->booking);
    forecast_leave_out(c->forecast, calendar_out(c->rules->calendar));
    VECTOR_EACH (const struct allocation, each, *c->allocations)
        if (each->booking && each->queue == c)
            forecast_add(c->forecast, each->booking);
}

static bool advance(struct sim_machine *machine, double now)
{
    struct cluster *c = cluster_of(machine);
    const size_t before = c->changes;

    c->changes = calendar_advance(c->rules->calendar, now);
    if (c->forecast && c->changes != before)
        tell_forecast_of_outages(c);
    return c->changes != before;
}

static double next_change(struct sim_machine *machine)
{
    return calendar_next_change(cluster_of(machine)->rules->calendar);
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
    forecast_destroy(c->forecast);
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
                                           .room = room,
                                           .start = start,
                                           .extend = extend,
                                           .end = end,
                                           .reserve = reserve,
                                           .cancel_reservations = cancel_reservations,
                                           .describe = describe,
                                           .destroy = destroy,
                                           .expect_many_reservations = expect_many_reservations,
                                           .may_start = may_start,
                                           .close_partition = close_partition,
                                           .open_all = open_all,
                                           .measure_partition = measure_partition,
                                           .advance = advance,
                                           .next_change = next_change,
                                           .prospect = prospect,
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
