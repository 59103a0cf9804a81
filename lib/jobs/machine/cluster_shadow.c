/* A lone reservation. The machine at its start is kept up to date as jobs come and go, so that
 * finding that start again costs only as much as has changed. */
#include "jobs/machine/cluster_search.h"

#include <math.h>

static void shadow_change(struct shadow *shadow, const struct booking *booking, bool give)
{
    for (const struct node_part *part = booking->parts; part < booking->parts + booking->count;
         part++) {
        struct amounts *free = &shadow->free[part->node];

        tally_add(&shadow->tally, &shadow->demand,
                  demand_worth_on(&shadow->demand, part->node, *free), -1);
        shadow->free_cpus -= free->cpus;
        *free = give ? amounts_plus(*free, part->amounts) : amounts_minus(*free, part->amounts);
        shadow->free_cpus += free->cpus;
        tally_add(&shadow->tally, &shadow->demand,
                  demand_worth_on(&shadow->demand, part->node, *free), 1);
    }
}

void shadow_follow(struct shadow *shadow, const struct booking *booking, bool give)
{
    if (booking->end > shadow->time)
        shadow_change(shadow, booking, give);
    shadow->gained = shadow->gained || (give && booking->end >= shadow->time);
}

static void watch(struct cluster_plan *plan, const struct demand *demand)
{
    struct shadow *shadow = &plan->shadow;
    uint64_t worth = 0;

    if (demands_alike(demand, &shadow->demand))
        return;
    shadow->demand = *demand;
    shadow->tally = (struct worth_tally){0};
    shadow->gained = true;
    for (size_t node = 0; node < plan->count; node++) {
        if (!demand_allows(demand, node))
            continue;
        if (!node || !demand_allows(demand, node - 1) ||
            !amounts_equal(shadow->free[node], shadow->free[node - 1]) ||
            (demand->grains && demand->grains[node] != demand->grains[node - 1]))
            worth = demand_worth_on(demand, node, shadow->free[node]);
        tally_add(&shadow->tally, demand, worth, 1);
    }
}

static bool is_met(const struct shadow *shadow)
{
    return tally_meets(&shadow->tally, &shadow->demand);
}

/* The shadow goes back in time until it is not met, and then on until it is. Of the plan's
 * endings, the first busy are those that lie after it. */
double cluster_plan_hold(struct cluster_plan *plan, const struct demand *demand, double now)
{
    struct shadow *shadow = &plan->shadow;
    const struct ending *endings = plan->endings.at;
    size_t busy = plan_ending_place(plan, nextafter(shadow->time, INFINITY));

    watch(plan, demand);
    while (shadow->gained && busy < plan->endings.len && is_met(shadow))
        shadow_change(shadow, endings[busy++].booking, false);
    while (busy && (!is_met(shadow) ||
                    (busy < plan->endings.len && endings[busy - 1].time <= endings[busy].time)))
        shadow_change(shadow, endings[--busy].booking, true);
    shadow->time = busy < plan->endings.len ? endings[busy].time : now;
    shadow->gained = false;
    shadow->held = true;
    return shadow->time;
}

void cluster_plan_drop_hold(struct cluster_plan *plan)
{
    plan->shadow.held = false;
}

bool cluster_plan_has_reservations(const struct cluster_plan *plan)
{
    return plan->reservations;
}

/* A job that would outlast the shadow, while its nodes are chosen. */
struct trial {
    struct cluster_plan *plan;
    const struct demand *demand;
    struct demand rest;
    struct worth_tally tally; /* the shadow's, without the parts so far */
};

static bool wants_more(const struct trial *trial)
{
    return trial->rest.slots || trial->rest.nodes;
}

/* With harmless, the node must stay worth as much to the shadow. */
static bool try_part(struct trial *trial, size_t node, uint64_t worth, bool harmless)
{
    const struct shadow *shadow = &trial->plan->shadow;
    struct demand rest = trial->rest;
    struct worth_tally tally = trial->tally;
    struct amounts part = demand_deal(trial->demand, &rest, worth, node, trial->plan->sizes[node]);
    uint64_t before = demand_worth_on(&shadow->demand, node, shadow->free[node]),
             after =
                 demand_worth_on(&shadow->demand, node, amounts_minus(shadow->free[node], part));

    tally_add(&tally, &shadow->demand, before, -1);
    tally_add(&tally, &shadow->demand, after, 1);
    if (!part.cpus || (harmless ? after < before : !tally_meets(&tally, &shadow->demand)))
        return false;
    trial->rest = rest;
    trial->tally = tally;
    PUSH(trial->plan->parts, (struct node_part){part, node});
    return true;
}

static bool try_node(struct trial *trial, size_t node, uint64_t worth)
{
    for (; worth; worth /= 2)
        if (try_part(trial, node, worth, false))
            return true;
    return false;
}

/* Sizes are sorted, so those that equal this node's lie together. */
static size_t last_of_size(const struct cluster_plan *plan, size_t node)
{
    for (size_t step = plan->count; step; step /= 2)
        while (node + step < plan->count &&
               amounts_equal(plan->sizes[node + step], plan->sizes[node]))
            node += step;
    return node;
}

/* The last of the following nodes that, if idle, are as much to the shadow as this one. */
static size_t last_alike(const struct cluster_plan *plan, size_t node)
{
    const struct demand *held = &plan->shadow.demand;
    const size_t last = last_of_size(plan, node);

    if (!held->eligible)
        return last;
    while (node < last && demand_allows(held, node + 1) == demand_allows(held, node))
        node++;
    return node;
}

struct booking *search_beside_shadow(struct node_search *search)
{
    struct cluster_plan *plan = search->plan;
    struct trial trial = {plan, search->demand, *search->demand, plan->shadow.tally};

    search_open_nodes(search);
    plan->parts.len = 0;
    for (size_t i = 0; wants_more(&trial) && i < plan->ordered.len; i++)
        if (try_part(&trial, plan->ordered.at[i].node, plan->ordered.at[i].worth, true))
            plan->ordered.at[i].worth = 0;
    for (size_t i = 0; wants_more(&trial) && i < plan->ordered.len; i++)
        try_node(&trial, plan->ordered.at[i].node, plan->ordered.at[i].worth);
    for (size_t node = 0;
         wants_more(&trial) && next_bit(plan->idle, search->demand->eligible, plan->words, &node);
         node++)
        if (!try_node(&trial, node, demand_worth_on(search->demand, node, plan->sizes[node])))
            node = last_alike(plan, node);
    return wants_more(&trial) ? NULL : search_booking(search);
}
