/* Starts, ends and reserves jobs in whichever plan the queue has: a pool's count, the plan by kinds
 * of node, or the plan of named nodes. */
#include "jobs/machine/cluster_state.h"

#include <stdlib.h>

double cluster_room(struct sim_machine *machine, double now, double cores)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        return c->pool->ops->room(c->pool, now, cores);
    if (c->kind_plan)
        return kind_plan_room(c->kind_plan, now, (uint64_t)ceil(cores));
    return cluster_plan_room(c->plan, now, (uint64_t)ceil(cores));
}

void cluster_expect_many_reservations(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    if (!c->pool && c->rules->plain)
        c->kind_plan = kind_plan_create(c->stock, c->eligibility, c->rules->calendar);
    machine->names_nodes = !c->pool && !c->kind_plan;
}

static struct kind_plan_request asking(const struct cluster *c, size_t job, double now)
{
    return (struct kind_plan_request){job, &request_of(c, job)->demand, now,
                                      c->any_closed ? c->closed : NULL,
                                      request_of(c, job)->asked.reservation};
}

/* Books nothing. The caller frees the result, which is NULL if the job does not fit. */
static struct booking *choose_now(struct cluster *c, size_t job, double now, double until,
                                  enum choice choice)
{
    struct request_class *class = c->allocations->at[job].class;
    struct booking *booking = NULL;

    c->epoch += now != c->now;
    c->now = now;
    if (class->failed_epoch == c->epoch && until >= class->failed_until)
        return NULL;
    if (until <= cluster_plan_room(c->plan, now, class->request.demand.total.cpus))
        booking = rules_choose_now(c->rules, c->plan, &class->request, now, until,
                                   c->any_closed ? c->closed : NULL, choice);
    if (!booking) {
        class->failed_epoch = c->epoch;
        class->failed_until = until;
    }
    return booking;
}

bool cluster_may_start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct cluster *c = cluster_of(machine);
    struct request_class *class = c->allocations->at[job].class;

    if (c->pool)
        return true;
    if (!c->kind_plan) {
        SCOPED struct booking *booking = choose_now(c, job, now, until, CHOOSE_ANY);

        return booking;
    }
    if (class->failed_epoch == c->epoch && until >= class->failed_until)
        return false;
    if (kind_plan_may_start(c->kind_plan, asking(c, job, now), until))
        return true;
    class->failed_epoch = c->epoch;
    class->failed_until = until;
    return false;
}

/* Beside a plan by kinds, the plan has only the running jobs, and serves to find the best nodes. */
static bool keeps_plan(const struct cluster *c)
{
    return !c->kind_plan || c->rules->has_preferences;
}

static void take_out(struct cluster *c, const struct booking *booking)
{
    if (c->kind_plan)
        kind_plan_remove(c->kind_plan, booking);
    if (keeps_plan(c))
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
    if (c->kind_plan)
        kind_plan_add(c->kind_plan, booking);
    if (keeps_plan(c))
        cluster_plan_add(c->plan, booking);
}

static void rebook_until(struct cluster *c, size_t job, double until)
{
    take_out(c, c->allocations->at[job].booking);
    run_until(c, job, c->allocations->at[job].booking, until);
}

static bool start_unreserved(struct cluster *c, size_t job, double now, double until)
{
    struct booking *booking = choose_now(c, job, now, until, CHOOSE_BEST);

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

static bool start_as_kind_plan(struct cluster *c, size_t job, double now, double until)
{
    const struct kind_plan_request asked = asking(c, job, now);
    struct booking *booking = NULL;

    if (!kind_plan_is_due(c->kind_plan, asked, until))
        return false;
    if (keeps_plan(c) && rules_prefer(c->rules, request_of(c, job)))
        booking = rules_choose_now(c->rules, c->plan, request_of(c, job), now, until, asked.closed,
                                   CHOOSE_BEST);
    booking = kind_plan_start(c->kind_plan, job, booking);
    c->epoch++; /* the job may need less than it had reserved */
    enter_in_ledger(c, job, booking);
    run_until(c, job, booking, until);
    return true;
}

bool cluster_start(struct sim_machine *machine, size_t job, double now, double until)
{
    struct cluster *c = cluster_of(machine);
    const struct booking *reservation = c->allocations->at[job].booking;

    if (c->pool)
        return !c->any_closed && c->pool->ops->start(c->pool, job, now, until) &&
               start_unreserved(c, job, now, INFINITY);
    if (c->kind_plan)
        return start_as_kind_plan(c, job, now, until);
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

void cluster_extend(struct sim_machine *machine, size_t job, double until)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->extend(c->pool, job, until);
    else
        rebook_until(c, job, until);
}

void cluster_end(struct sim_machine *machine, size_t job, double now)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->end(c->pool, job, now);
    unbook(c, job);
    if (c->allocations->at[job].lease)
        stock_give_back(c->stock, c->allocations->at[job].lease);
    c->allocations->at[job].lease = NULL;
}

enum start_prospect cluster_prospect(struct sim_machine *machine, size_t job, double now)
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

double cluster_reserve(struct sim_machine *machine, size_t job, double now, double duration)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool) {
        c->pool->horizon = machine->horizon;
        return c->pool->ops->reserve(c->pool, job, now, duration);
    }
    if (machine->changes && cluster_prospect(machine, job, now) != PROSPECT_NOW)
        return INFINITY;
    if (c->kind_plan)
        return kind_plan_reserve(c->kind_plan, asking(c, job, now), duration, machine->horizon);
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

void cluster_cancel_reservations(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    if (c->pool)
        c->pool->ops->cancel_reservations(c->pool);
    if (c->kind_plan) {
        kind_plan_cancel_reservations(c->kind_plan);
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

void cluster_close_partition(struct sim_machine *machine, size_t job)
{
    struct cluster *c = cluster_of(machine);

    rules_close(c->rules, request_of(c, job), &c->jobs->at[job], c->closed);
    c->any_closed = true;
}

void cluster_open_all(struct sim_machine *machine)
{
    struct cluster *c = cluster_of(machine);

    memset(c->closed, 0, c->rules->words * sizeof *c->closed);
    c->any_closed = false;
    c->epoch++;
}

/* The jobs on a node that is out run on, but leave nothing for others when they end. */
static void tell_kind_plan_of_outages(struct cluster *c)
{
    cluster_cancel_reservations(&c->machine);
    VECTOR_EACH (const struct allocation, each, *c->allocations)
        if (each->booking && each->queue == c)
            kind_plan_remove(c->kind_plan, each->booking);
    kind_plan_leave_out(c->kind_plan, calendar_out(c->rules->calendar));
    VECTOR_EACH (const struct allocation, each, *c->allocations)
        if (each->booking && each->queue == c)
            kind_plan_add(c->kind_plan, each->booking);
}

bool cluster_advance(struct sim_machine *machine, double now)
{
    struct cluster *c = cluster_of(machine);
    const size_t before = c->changes;

    c->changes = calendar_advance(c->rules->calendar, now);
    if (c->kind_plan && c->changes != before)
        tell_kind_plan_of_outages(c);
    return c->changes != before;
}

double cluster_next_change(struct sim_machine *machine)
{
    return calendar_next_change(cluster_of(machine)->rules->calendar);
}
