/* Has the plan choose among the nodes that a site's rules leave to a job. Which those are depends
 * on when the job would start, so a search for the earliest start goes on in stages. */
#include "jobs/machine/cluster_rules.h"

#include <stdlib.h>

static void copy_eligible(const struct cluster_rules *rules, const struct job_request *request,
                          uint64_t *nodes)
{
    const uint64_t *eligible = request->demand.eligible;

    memcpy(nodes, eligible ? eligible : rules->all, rules->words * sizeof *nodes);
}

static struct demand demand_among(const struct job_request *request, const uint64_t *nodes)
{
    struct demand demand = request->demand;

    demand.eligible = nodes;
    demand.passing = true;
    return demand;
}

static bool is_narrowed(const struct cluster_rules *rules, const struct job_request *request)
{
    return rules->calendar || ledger_concerns(rules->ledger, request);
}

/* Sets nodes to those that the job may use from start to end. Returns the first later start for
 * which there may be others. */
static double find_open(struct cluster_rules *rules, const struct job_request *request,
                        double start, double end, uint64_t *nodes)
{
    double gain = INFINITY;

    copy_eligible(rules, request, nodes);
    if (rules->calendar)
        gain = calendar_keep_open(rules->calendar, request->asked.reservation, start, end, nodes,
                                  &rules->partial);
    if (!ledger_concerns(rules->ledger, request))
        return gain;
    return fmin(gain, ledger_keep_free(rules->ledger, request, start, end, &rules->partial, nodes));
}

enum start_prospect rules_prospect(struct cluster_rules *rules, const struct job_request *request,
                                   double now)
{
    const size_t reservation = request->asked.reservation;

    copy_eligible(rules, request, rules->open);
    calendar_keep_future(rules->calendar, reservation, rules->open);
    if (calendar_next_change(rules->calendar) == INFINITY) {
        calendar_keep_open(rules->calendar, reservation, now, INFINITY, rules->open,
                           &rules->partial);
        if (rules->partial.len)
            ledger_keep_able(rules->ledger, request, &rules->partial, rules->open);
    }
    if (!rules_fit_together(rules, request, rules->open))
        return PROSPECT_NEVER;
    calendar_keep_present(rules->calendar, reservation, rules->open);
    return rules_fit_together(rules, request, rules->open) ? PROSPECT_NOW : PROSPECT_LATER;
}

bool rules_prefer(const struct cluster_rules *rules, const struct job_request *request)
{
    if (calendar_is_flexible(rules->calendar, request->asked.reservation))
        return true;
    return request->grouping || switches_weights(rules->switches)->len;
}

/* A job that is to start now. */
struct start {
    struct cluster_rules *rules;
    struct cluster_plan *plan;
    const struct job_request *request;
    double now, until;
};

static struct booking *try_among(const struct start *start, const uint64_t *nodes)
{
    const struct demand demand = demand_among(start->request, nodes);

    return cluster_plan_now(start->plan, &demand, start->now, start->until);
}

/* Takes over a booking among the nodes, and returns one under the lowest switch that can hold it,
 * or in the fullest block, which keeps the others whole for larger jobs. */
static struct booking *bring_together(const struct start *start, const uint64_t *nodes,
                                      struct booking *anywhere)
{
    const struct job_request *request = start->request;
    struct cluster_rules *rules = start->rules;
    struct booking *together = NULL;

    if (!anywhere || anywhere->count == 1 || !request->grouping)
        return anywhere;
    const struct node_groups *groups = &request->grouping->tried;
    const uint64_t fewest =
        GREATER(request->demand.nodes, request->demand.total.cpus / rules->most_cpus);
    const bool fullest_first = request->grouping->fullest_first;
    size_t least_idle = SIZE_MAX;

    for (size_t i = 0; (!together || fullest_first) && i < groups->len; i++) {
        if (groups->at[i].count < fewest)
            continue;
        bits_of_both(rules->grouped, groups->at[i].nodes, nodes, rules->words);
        const size_t idle = fullest_first ? stock_count_idle(rules->stock, rules->grouped) : 0;
        struct booking *here = idle < least_idle ? try_among(start, rules->grouped) : NULL;

        if (!here)
            continue;
        free(together);
        together = here;
        least_idle = idle;
    }
    if (!together && !request_is_bounded(request))
        return anywhere;
    free(anywhere);
    return together;
}

/* As in Slurm, a lower weight counts for more than a lower switch. Each node may have a weight of
 * its own, so the lowest that serves is found by halving. */
static struct booking *choose_by_weight(const struct start *start, struct booking *anywhere)
{
    struct cluster_rules *rules = start->rules;
    const struct node_groups *weights = switches_weights(rules->switches);
    struct booking *best = NULL;

    for (size_t low = 0, high = weights->len; low < high;) {
        const size_t middle = low + (high - low) / 2;

        bits_of_both(rules->light, weights->at[middle].nodes, rules->open, rules->words);
        struct booking *light = bring_together(start, rules->light, try_among(start, rules->light));

        if (!light) {
            low = middle + 1;
            continue;
        }
        free(best);
        best = light;
        high = middle;
    }
    if (!best)
        return bring_together(start, rules->open, anywhere);
    free(anywhere);
    return best;
}

/* As in Slurm, the nodes of a FLEX reservation go before all others, whatever their weight. Takes
 * over a booking, and narrows rules->open to those nodes if they can hold the job. */
static struct booking *prefer_reserved(const struct start *start, struct booking *anywhere)
{
    struct cluster_rules *rules = start->rules;
    const size_t reservation = start->request->asked.reservation;
    const size_t bytes = rules->words * sizeof *rules->open;

    if (!calendar_is_flexible(rules->calendar, reservation))
        return anywhere;
    memcpy(rules->light, rules->open, bytes);
    calendar_keep_own(rules->calendar, reservation, start->now, start->until, rules->light);
    struct booking *inside = bring_together(start, rules->light, try_among(start, rules->light));

    if (!inside)
        return anywhere;
    memcpy(rules->open, rules->light, bytes);
    free(anywhere);
    return inside;
}

struct booking *rules_choose_now(struct cluster_rules *rules, struct cluster_plan *plan,
                                 const struct job_request *request, double now, double until,
                                 const uint64_t *closed, enum choice choice)
{
    const struct start start = {rules, plan, request, now, until};

    if (!closed && !is_narrowed(rules, request) && !rules_prefer(rules, request))
        return cluster_plan_now(plan, &request->demand, now, until);
    find_open(rules, request, now, until, rules->open);
    if (closed)
        bits_remove(rules->open, closed, rules->words);
    struct booking *anywhere = try_among(&start, rules->open);

    if (!anywhere || (choice == CHOOSE_ANY && !request_is_bounded(request)))
        return anywhere;
    return choose_by_weight(&start, prefer_reserved(&start, anywhere));
}

static struct booking *earliest_among(const struct cluster_rules *rules, struct cluster_plan *plan,
                                      const struct job_request *request, const uint64_t *nodes,
                                      double from, double duration)
{
    const struct demand demand = demand_among(request, nodes);

    if (!rules_fit_idle(rules, &demand, nodes))
        return NULL;
    return cluster_plan_earliest(plan, &demand, from, duration);
}

/* Among rules->open. */
static struct booking *earliest_together(struct cluster_rules *rules, struct cluster_plan *plan,
                                         const struct job_request *request, double from,
                                         double duration)
{
    struct booking *best = NULL;

    if (!request_is_bounded(request))
        return earliest_among(rules, plan, request, rules->open, from, duration);
    const struct node_groups *groups = &request->grouping->bounds;

    for (size_t i = 0; i < groups->len && !(best && best->start <= from); i++) {
        bits_of_both(rules->grouped, groups->at[i].nodes, rules->open, rules->words);
        struct booking *here = earliest_among(rules, plan, request, rules->grouped, from, duration);

        if (!here || (best && best->start <= here->start)) {
            free(here);
            continue;
        }
        free(best);
        best = here;
    }
    return best;
}

static bool lies_in(const struct booking *booking, const uint64_t *nodes)
{
    for (size_t i = 0; i < booking->count; i++)
        if (!bit_is_set(nodes, booking->parts[i].node))
            return false;
    return true;
}

/* Until the next gain, the open nodes only get fewer. So no start before the plan's is possible,
 * and the plan's is, if its nodes are still open then. */
struct booking *rules_choose_earliest(struct cluster_rules *rules, struct cluster_plan *plan,
                                      const struct job_request *request, double from,
                                      double duration)
{
    if (!is_narrowed(rules, request) && !request_is_bounded(request))
        return cluster_plan_earliest(plan, &request->demand, from, duration);
    while (from < INFINITY) {
        const double gain =
            find_open(rules, request, from, planned_end(from, duration), rules->open);
        struct booking *booking = earliest_together(rules, plan, request, from, duration);

        from = gain;
        if (booking && booking->start < gain) {
            find_open(rules, request, booking->start, booking->end, rules->open);
            if (lies_in(booking, rules->open))
                return booking;
            from = booking->start;
        }
        free(booking);
    }
    return NULL;
}

bool rules_hold(struct cluster_rules *rules, struct cluster_plan *plan,
                const struct job_request *request, double now, double duration, uint64_t *nodes,
                double *start)
{
    if (request_is_bounded(request) || ledger_concerns(rules->ledger, request))
        return false;
    if (!rules->calendar) {
        *start = cluster_plan_hold(plan, &request->demand, now);
        return true;
    }
    const double gain = find_open(rules, request, now, planned_end(now, duration), rules->open);
    const size_t bytes = rules->words * sizeof *nodes;
    struct demand demand = demand_among(request, nodes);

    if (!rules_fit_idle(rules, &demand, rules->open))
        return false;
    /* The head mostly stays, and so do its nodes. The plan then need not count them again. */
    demand.passing = memcmp(nodes, rules->open, bytes) != 0;
    memcpy(nodes, rules->open, bytes);
    *start = cluster_plan_hold(plan, &demand, now);
    find_open(rules, request, *start, planned_end(*start, duration), rules->open);
    if (*start < gain && !memcmp(nodes, rules->open, bytes))
        return true;
    cluster_plan_drop_hold(plan);
    return false;
}
