/* Finds when the nodes are first worth enough. If they are short by some amount, that is shared out
 * among the kinds and the shared nodes, so that one of them must gain more than its share. The
 * search leaps to the first time at which one does. */
#include "jobs/machine/kind_plan_state.h"
#include "jobs/machine/machine.h"

struct kind_plan_search search_begin(struct kind_plan *kind_plan, struct kind_plan_request request,
                                     double duration)
{
    const struct demand *demand = request.demand;

    kind_plan_advance(kind_plan, request.now);
    kind_plan->kind_offers.len = 0;
    VECTOR_EACH (struct kind_plan_kind, kind, kind_plan->kinds) {
        const uint64_t worth = demand_worth_on(demand, kind->first, kind->size);

        if (!worth || (request.closed && bit_is_set(request.closed, kind->first)))
            continue;
        PUSH(kind_plan->kind_offers,
             (struct kind_offer){.kind = kind,
                                 .worth = worth,
                                 .shares =
                                     demand_worth_on(demand, kind->first, kind->most_in_use) > 0});
    }
    return (struct kind_plan_search){.kind_plan = kind_plan,
                                     .demand = demand,
                                     .reservation = request.reservation,
                                     .duration = duration,
                                     .cutoff = INFINITY};
}

static double end_from(const struct kind_plan_search *search, double start)
{
    const double end = planned_end(start, search->duration);

    return LESSER(end, search->cutoff);
}

static uint64_t fewest_cpus(const struct demand *demand)
{
    return demand->slots ? 1 : demand->tiers[0].each.cpus;
}

/* Whether the node has so many CPUs all the while. Most fail at the first step that counts. */
static inline bool keeps_cpus(const struct node_line *line, double start, double end, uint64_t cpus)
{
    uint64_t free = line->free.cpus;

    VECTOR_EACH (const struct node_step, step, line->steps) {
        if (step->time >= end || (step->time > start && free < cpus))
            break;
        free = step->free.cpus;
    }
    return free >= cpus;
}

/* One that is idle all the while is worth nothing, since its kind counts it. */
static inline uint64_t node_worth(const struct demand *demand, const struct shared_node *node,
                                  double start, double end, uint64_t *free_cpus)
{
    if (!keeps_cpus(&node->line, start, end, fewest_cpus(demand)))
        return 0;
    const struct amounts free = node_line_least(&node->line, start, end);

    *free_cpus = free.cpus;
    if (free.cpus == node->kind->size.cpus)
        return 0;
    const uint64_t worth = demand_worth_on(demand, node->kind->first, free);

    return worth && shared_node_can_stay(node, start, end) ? worth : 0;
}

static size_t shared_count(const struct kind_offer *offer)
{
    return offer->shares && !offer->barred ? offer->kind->in_use : 0;
}

static bool is_met(const struct kind_plan_search *search)
{
    return tally_meets(&search->tally, search->demand);
}

static void appraise_shared(struct kind_plan_search *search, const struct kind_plan_kind *kind,
                            bool thorough)
{
    struct kind_plan *kind_plan = search->kind_plan;

    for (size_t i = 0; i < kind->in_use; i++) {
        struct node_offer offer = {.node = kind->shared.at[i], .order = kind_plan->node_offers.len};

        offer.node->worth =
            node_worth(search->demand, offer.node, search->start, search->end, &offer.free_cpus);
        if (!offer.node->worth)
            continue;
        tally_add(&search->tally, search->demand, offer.node->worth, 1);
        if (thorough)
            PUSH(kind_plan->node_offers, offer);
        else if (is_met(search))
            return;
    }
}

static void mind_calendar(struct kind_plan_search *search)
{
    struct kind_plan *kind_plan = search->kind_plan;
    struct stretches none = {0};
    double end = search->end;

    search->opening = INFINITY;
    if (!kind_plan->calendar)
        return;
    if (end == search->cutoff)
        end = planned_end(search->start, search->duration);
    memset(kind_plan->open, UINT8_MAX, kind_plan->words * sizeof *kind_plan->open);
    search->opening = calendar_keep_open(kind_plan->calendar, search->reservation, search->start,
                                         end, kind_plan->open, &none);
    VECTOR_EACH (struct kind_offer, offer, kind_plan->kind_offers)
        offer->barred = !bit_is_set(kind_plan->open, offer->kind->first);
}

/* Past the cutoff, the job has its own claim's nodes as well. */
static void count_idle(const struct kind_plan_search *search, struct kind_offer *offer)
{
    struct timeline *line = &offer->kind->idle;

    offer->capped = offer->barred;
    offer->idle = offer->barred ? 0 : timeline_least(line, search->start, search->end);
    if (search->end < search->cutoff || offer->idle <= offer->own)
        return;
    const double end = planned_end(search->start, search->duration);

    if (end <= search->cutoff)
        return;
    const int64_t most = timeline_least(line, search->cutoff, end) + offer->own;

    offer->capped = most <= offer->idle;
    offer->idle = LESSER(offer->idle, most);
}

bool search_appraise(struct kind_plan_search *search, double start, double end, bool thorough)
{
    struct kind_plan *kind_plan = search->kind_plan;

    search->start = start;
    search->end = end;
    search->tally = (struct worth_tally){0};
    kind_plan->node_offers.len = 0;
    mind_calendar(search);
    VECTOR_EACH (struct kind_offer, offer, kind_plan->kind_offers) {
        count_idle(search, offer);
        tally_add(&search->tally, search->demand, offer->worth, offer->idle);
    }
    VECTOR_EACH (const struct kind_offer, offer, kind_plan->kind_offers)
        if (shared_count(offer) && (thorough || !is_met(search)))
            appraise_shared(search, offer->kind, thorough);
    return is_met(search);
}

/* So many slots, or nodes that serve a tier. */
struct shortfall {
    uint64_t amount;
    unsigned tier; /* 0 for slots */
};

static struct shortfall shortfall_of(const struct kind_plan_search *search)
{
    const struct demand *demand = search->demand;
    struct shortfall worst = {0};
    uint64_t able = 0, needed = 0;

    if (demand->slots)
        return (struct shortfall){demand->slots - search->tally.slots, 0};
    for (unsigned tier = demand->tier_count; tier; tier--) {
        able += search->tally.nodes[tier];
        needed += demand->tiers[tier - 1].nodes;
        if (needed > able + worst.amount)
            worst = (struct shortfall){needed - able, tier};
    }
    return worst;
}

/* What a node of that worth does against the shortfall. */
static uint64_t help_of(struct shortfall shortfall, uint64_t worth)
{
    return shortfall.tier ? worth >= shortfall.tier : worth;
}

/* When the node is next of more help, if that is before latest. Else latest. */
static double node_gain_time(const struct kind_plan_search *search, const struct shared_node *node,
                             struct shortfall shortfall, double latest)
{
    const struct node_line *line = &node->line;
    struct kind_plan_kind *kind = node->kind;
    const uint64_t help = help_of(shortfall, node->worth);
    uint64_t cpus;

    for (size_t i = 0; i <= line->steps.len; i++) {
        const struct node_step held =
            i ? line->steps.at[i - 1] : (struct node_step){-INFINITY, line->free};
        double start = held.time;

        if (start >= latest)
            break;
        if (held.free.cpus < fewest_cpus(search->demand))
            continue;
        if (held.free.cpus == kind->size.cpus) {
            /* A job may begin on the idle node, if it gets that until the node's next job does. */
            if (i == line->steps.len || line->steps.at[i].time <= search->start)
                continue;
            const double busy = LESSER(line->steps.at[i].time, search->cutoff);

            start = timeline_gap(&kind->idle, 1, INFINITY, GREATER(start, search->start), busy);
        }
        if (start <= search->start || start >= latest)
            continue;
        const uint64_t worth =
            node_worth(search->demand, node, start, end_from(search, start), &cpus);

        if (help_of(shortfall, worth) > help)
            return start;
    }
    return latest;
}

ORDER_BY(by_time, struct node_gain, time)

/* When the shared nodes may first have gained more than their share, or else latest. */
static double shared_gain_time(const struct kind_plan_search *search, struct shortfall shortfall,
                               uint64_t share, double latest)
{
    struct kind_plan *kind_plan = search->kind_plan;

    kind_plan->gains.len = 0;
    VECTOR_EACH (const struct kind_offer, offer, kind_plan->kind_offers) {
        for (size_t i = 0; i < shared_count(offer); i++) {
            const struct shared_node *node = offer->kind->shared.at[i];
            const uint64_t most =
                help_of(shortfall, offer->worth) - help_of(shortfall, node->worth);
            const double time = most ? node_gain_time(search, node, shortfall, latest) : latest;

            if (most > share)
                latest = time;
            else if (time < latest)
                PUSH(kind_plan->gains, (struct node_gain){time, most});
        }
    }
    SORT(kind_plan->gains, by_time);
    VECTOR_EACH (const struct node_gain, gain, kind_plan->gains) {
        if (gain->most > share)
            return LESSER(gain->time, latest);
        share -= gain->most;
    }
    return latest;
}

static uint64_t may_become_idle(const struct kind_offer *offer)
{
    return offer->capped ? 0 : (uint64_t)(offer->kind->count - offer->idle);
}

/* Shares are in proportion to the nodes that are not yet idle. */
static double leap(const struct kind_plan_search *search, double latest)
{
    const struct shortfall shortfall = shortfall_of(search);
    const uint64_t slack = shortfall.amount - 1;
    uint64_t possible = 0, rest = slack;

    VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers) {
        const uint64_t shared = shared_count(offer);
        const uint64_t busy = may_become_idle(offer);

        possible += help_of(shortfall, offer->worth) * (busy + shared);
    }
    if (possible <= slack)
        return latest;
    VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers) {
        const uint64_t help = help_of(shortfall, offer->worth);
        const uint64_t busy = may_become_idle(offer);

        if (!help || !busy)
            continue;
        const uint64_t nodes = slack * busy / possible;
        const double time = timeline_gap(&offer->kind->idle, offer->idle + (int64_t)nodes + 1,
                                         search->duration, search->start, search->cutoff);

        latest = LESSER(latest, time);
        rest -= nodes * help;
    }
    return shared_gain_time(search, shortfall, rest, latest);
}

/* A glance passes one duration, so a short job gets on faster by a leap. */
enum { MOST_GLANCES = 8 };

/* Where only idle nodes count, a glance at the interval's last moment often rules out all starts up
 * to the next change. Returns the next start to try. */
static double pass_shortages(const struct kind_plan_search *search, double from, double latest)
{
    VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers)
        if (offer->shares)
            return from;
    for (int glance = 0; glance < MOST_GLANCES && from < latest; glance++) {
        const double end = end_from(search, from);
        struct worth_tally tally = {0};
        double change = INFINITY;

        VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers) {
            const struct timeline_step step = timeline_step_before(&offer->kind->idle, end);

            tally_add(&tally, search->demand, offer->worth, step.free);
            change = LESSER(change, step.end);
        }
        if (tally_meets(&tally, search->demand))
            break;
        from = change;
    }
    return from;
}

double search_earliest(struct kind_plan_search *search, double from, double latest, bool thorough)
{
    while ((from = pass_shortages(search, from, latest)) < latest) {
        if (search_appraise(search, from, end_from(search, from), thorough))
            return from;
        from = leap(search, LESSER(latest, search->opening));
    }
    return latest;
}

static double node_next_step(const struct shared_node *node, double after)
{
    VECTOR_EACH (const struct node_step, step, node->line.steps)
        if (step->time > after)
            return step->time;
    return INFINITY;
}

double search_next_change(const struct kind_plan_search *search)
{
    double next = search->opening;

    VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers) {
        next = fmin(next, timeline_next_step(&offer->kind->idle, search->start));
        for (size_t i = 0; i < shared_count(offer); i++)
            next = fmin(next, node_next_step(offer->kind->shared.at[i], search->start));
    }
    return next;
}
