#include "jobs/machine/cluster_search.h"
#include "jobs/machine/machine.h"

#include <stdlib.h>

/* Nodes with more free CPUs than this count as equally empty. */
enum { FULLNESS_LEVELS = 256 };

static void set_bit(uint64_t *bits, size_t index, bool value)
{
    uint64_t bit = UINT64_C(1) << index % WORD_BITS;

    bits[index / WORD_BITS] = (bits[index / WORD_BITS] & ~bit) | (value ? bit : 0);
}

struct cluster_plan *cluster_plan_create(const struct amounts *sizes, size_t count)
{
    struct cluster_plan *plan = memory_array(1, sizeof *plan);
    size_t words = count / WORD_BITS + 1;

    *plan = (struct cluster_plan){.sizes = sizes,
                                  .lines = memory_array(count, sizeof *plan->lines),
                                  .count = count,
                                  .words = words,
                                  .idle = memory_array(words, sizeof *plan->idle),
                                  .open = memory_array(words, sizeof *plan->open),
                                  .places = memory_array(count, sizeof *plan->places)};
    plan->shadow = (struct shadow){.time = -INFINITY, .free = memory_array(count, sizeof *sizes)};
    for (size_t node = 0; node < count; node++) {
        plan->lines[node].free = plan->shadow.free[node] = sizes[node];
        plan->free_cpus += sizes[node].cpus;
        set_bit(plan->idle, node, true);
    }
    plan->shadow.free_cpus = plan->free_cpus;
    return plan;
}

void cluster_plan_destroy(struct cluster_plan *plan)
{
    if (!plan)
        return;
    for (size_t node = 0; node < plan->count; node++)
        free(plan->lines[node].steps.at);
    free(plan->lines);
    free(plan->shadow.free);
    free(plan->idle);
    free(plan->open);
    free(plan->endings.at);
    free(plan->free_steps.at);
    free(plan->candidates.at);
    free(plan->ordered.at);
    free(plan->parts.at);
    free(plan->places);
    free(plan);
}

static void change_nodes(struct cluster_plan *plan, const struct booking *booking, bool give)
{
    for (const struct node_part *part = booking->parts; part < booking->parts + booking->count;
         part++) {
        struct node_line *line = &plan->lines[part->node];

        plan->free_cpus -= line->free.cpus;
        node_line_change(line, booking->start, booking->end, part->amounts, give);
        plan->free_cpus += line->free.cpus;
        bool idle = !line->steps.len && line->free.cpus == plan->sizes[part->node].cpus;

        set_bit(plan->idle, part->node, idle);
        set_bit(plan->open, part->node, !idle && line->free.cpus);
    }
    plan->free_steps_known = false;
    if (isinf(booking->start) && !isinf(booking->end))
        shadow_follow(&plan->shadow, booking, give);
}

size_t plan_ending_place(const struct cluster_plan *plan, double time)
{
    size_t low = 0, high = plan->endings.len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (plan->endings.at[middle].time >= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void cluster_plan_add(struct cluster_plan *plan, const struct booking *booking)
{
    change_nodes(plan, booking, false);
    plan->reservations += !isinf(booking->start);
    if (isinf(booking->end))
        return;
    size_t place = plan_ending_place(plan, booking->end);

    PUSH(plan->endings, (struct ending){0});
    memmove(plan->endings.at + place + 1, plan->endings.at + place,
            (plan->endings.len - 1 - place) * sizeof *plan->endings.at);
    plan->endings.at[place] = (struct ending){booking->end, booking};
}

void cluster_plan_remove(struct cluster_plan *plan, const struct booking *booking)
{
    change_nodes(plan, booking, true);
    plan->reservations -= !isinf(booking->start);
    if (isinf(booking->end))
        return;
    size_t place = plan_ending_place(plan, booking->end) - 1;

    while (plan->endings.at[place].booking != booking)
        place--;
    memmove(plan->endings.at + place, plan->endings.at + place + 1,
            (--plan->endings.len - place) * sizeof *plan->endings.at);
}

/* Makes the node a candidate if it is worth anything, or brings its worth up to date. */
static void appraise(struct node_search *search, size_t node)
{
    struct cluster_plan *plan = search->plan;
    uint64_t worth = demand_worth_on(
        search->demand, node, node_line_least(&plan->lines[node], search->start, search->end));
    size_t place = plan->places[node];

    if (place < plan->candidates.len && plan->candidates.at[place].node == node) {
        tally_add(&search->tally, search->demand, plan->candidates.at[place].worth, -1);
        plan->candidates.at[place].worth = worth;
    } else if (worth) {
        plan->places[node] = (uint32_t)plan->candidates.len;
        PUSH(plan->candidates, (struct node_candidate){.worth = worth, .node = (uint32_t)node});
    }
    tally_add(&search->tally, search->demand, worth, 1);
}

static bool is_met(const struct node_search *search)
{
    return tally_meets(&search->tally, search->demand);
}

static void appraise_open_nodes(struct node_search *search)
{
    struct cluster_plan *plan = search->plan;

    plan->candidates.len = 0;
    for (size_t node = 0; next_bit(plan->open, search->demand->eligible, plan->words, &node);
         node++)
        appraise(search, node);
}

/* Idle nodes are the last choice, so only as many are looked at as are needed. */
static bool search_now(struct node_search *search)
{
    struct cluster_plan *plan = search->plan;

    appraise_open_nodes(search);
    for (size_t node = 0;
         !is_met(search) && next_bit(plan->idle, search->demand->eligible, plan->words, &node);
         node++)
        appraise(search, node);
    return is_met(search);
}

/* The fullest nodes first, each judged at its fullest in the whole plan. So a reservation takes
 * nodes that are busy until then, and a short job takes nodes that are reserved after it, and
 * both leave the rest to long jobs. */
static void order_candidates(struct cluster_plan *plan)
{
    uint32_t starts[FULLNESS_LEVELS + 1] = {0};

    VECTOR_EACH (struct node_candidate, candidate, plan->candidates) {
        uint64_t cpus = node_line_least(&plan->lines[candidate->node], -INFINITY, INFINITY).cpus;

        candidate->level = (uint32_t)LESSER(cpus, FULLNESS_LEVELS - 1);
        starts[candidate->level + 1]++;
    }
    for (size_t level = 1; level < FULLNESS_LEVELS; level++)
        starts[level] += starts[level - 1];
    plan->ordered.len = 0;
    RESERVE(plan->ordered, plan->candidates.len);
    for (; plan->ordered.len < plan->candidates.len; plan->ordered.len++) {
        struct node_candidate candidate = plan->candidates.at[plan->ordered.len];

        plan->ordered.at[starts[candidate.level]++] = candidate;
    }
}

static struct booking *choose(const struct node_search *search)
{
    struct cluster_plan *plan = search->plan;
    struct demand rest = *search->demand;

    order_candidates(plan);
    plan->parts.len = 0;
    for (size_t i = 0; (rest.slots || rest.nodes) && i < plan->ordered.len; i++) {
        size_t node = plan->ordered.at[i].node;
        struct amounts part =
            demand_deal(search->demand, &rest, plan->ordered.at[i].worth, node, plan->sizes[node]);

        if (part.cpus)
            PUSH(plan->parts, (struct node_part){part, node});
    }
    return search_booking(search);
}

void search_open_nodes(struct node_search *search)
{
    appraise_open_nodes(search);
    order_candidates(search->plan);
}

struct booking *search_booking(const struct node_search *search)
{
    const struct cluster_plan *plan = search->plan;
    struct booking *booking =
        memory_array(1, sizeof *booking + plan->parts.len * sizeof *booking->parts);

    *booking = (struct booking){search->start, search->end, plan->parts.len};
    for (size_t i = 0; i < booking->count; i++)
        booking->parts[i] = plan->parts.at[i];
    return booking;
}

static void shave(uint64_t *part, uint64_t least, uint64_t *sum, uint64_t total)
{
    if (*sum > total && *part > least) {
        --*part;
        --*sum;
    }
}

void booking_trim(struct booking *booking, struct amounts total)
{
    struct amounts sum = {0};

    for (size_t i = 0; i < booking->count; i++)
        sum = amounts_plus(sum, booking->parts[i].amounts);
    for (size_t i = booking->count; i--;) {
        struct amounts *part = &booking->parts[i].amounts;

        shave(&part->cpus, 1, &sum.cpus, total.cpus);
        shave(&part->gpus, 1, &sum.gpus, total.gpus);
        shave(&part->memory, 0, &sum.memory, total.memory);
    }
}

struct booking *cluster_plan_now(struct cluster_plan *plan, const struct demand *demand, double now,
                                 double until)
{
    struct node_search search = {.plan = plan, .demand = demand, .start = now, .end = until};

    if (plan->shadow.held && until > plan->shadow.time)
        return search_beside_shadow(&search);
    return search_now(&search) ? choose(&search) : NULL;
}

/* A node gains worth only where a booking ends. It loses worth where the interval comes to reach a
 * reservation, which is looked for only once the gains are enough. */
static bool is_still_met(struct node_search *search)
{
    struct cluster_plan *plan = search->plan;

    for (size_t i = 0; plan->reservations && i < plan->candidates.len && is_met(search); i++)
        appraise(search, plan->candidates.at[i].node);
    return is_met(search);
}

struct booking *cluster_plan_earliest(struct cluster_plan *plan, const struct demand *demand,
                                      double now, double duration)
{
    struct node_search search = {
        .plan = plan, .demand = demand, .start = now, .end = planned_end(now, duration)};
    size_t next = plan->endings.len;

    for (bool met = search_now(&search); !met && next; met = is_still_met(&search)) {
        search.start = GREATER(now, plan->endings.at[next - 1].time);
        search.end = planned_end(search.start, duration);
        while (next && plan->endings.at[next - 1].time <= search.start) {
            const struct booking *ended = plan->endings.at[--next].booking;

            for (size_t i = 0; i < ended->count; i++)
                appraise(&search, ended->parts[i].node);
        }
    }
    return choose(&search);
}

ORDER_BY(by_time, struct free_step, time)

/* Adds a step with the CPUs that are lost, for each time that the node is fuller than ever. */
static void add_losses(struct cluster_plan *plan, const struct node_line *line)
{
    uint64_t least = line->free.cpus;

    for (size_t i = 0; least && i < line->steps.len; i++) {
        const struct node_step *step = &line->steps.at[i];

        if (step->free.cpus >= least)
            continue;
        if (!plan->free_steps.len || LAST(plan->free_steps).time != step->time)
            PUSH(plan->free_steps, (struct free_step){step->time, 0});
        LAST(plan->free_steps).cpus += least - step->free.cpus;
        least = step->free.cpus;
    }
}

static void build_free_steps(struct cluster_plan *plan)
{
    uint64_t cpus = plan->free_cpus;

    plan->free_steps.len = 0;
    for (size_t node = 0; plan->reservations && next_bit(plan->open, NULL, plan->words, &node);
         node++)
        add_losses(plan, &plan->lines[node]);
    SORT(plan->free_steps, by_time);
    for (size_t i = 0; i < plan->free_steps.len; i++)
        plan->free_steps.at[i].cpus = cpus -= plan->free_steps.at[i].cpus;
    plan->free_steps_known = true;
}

double cluster_plan_room(struct cluster_plan *plan, double now, uint64_t cpus)
{
    if (cpus > plan->free_cpus)
        return now;
    if (plan->shadow.held && cpus > plan->shadow.free_cpus - plan->shadow.demand.total.cpus)
        return plan->shadow.time;
    if (!plan->free_steps_known)
        build_free_steps(plan);
    for (size_t i = 0; i < plan->free_steps.len; i++)
        if (plan->free_steps.at[i].cpus < cpus)
            return plan->free_steps.at[i].time;
    return INFINITY;
}
