/* Makes, moves and uses up reservations. */
#include "jobs/machine/kind_plan_state.h"
#include "jobs/machine/machine.h"

#include <stdlib.h>

/* More idle nodes than this are reserved whole, if the job wants most of each. */
enum { MOST_SHARED = 16 };

static struct claim *claim_of(struct kind_plan *kind_plan, size_t job)
{
    while (kind_plan->claims.len <= job)
        PUSH(kind_plan->claims, (struct claim){0});
    return &kind_plan->claims.at[job];
}

static void change_part(const struct claim *claim, const struct claim_part *part, bool give)
{
    if (part->shared)
        shared_node_change(part->shared, claim->start, claim->end, part->amounts, give);
    else
        timeline_add(&part->kind->idle, claim->start, claim->end,
                     give ? part->count : -part->count);
}

/* The claim keeps its parts, so that it can be booked again. */
static void change_claim(const struct claim *claim, bool give)
{
    VECTOR_EACH (const struct claim_part, part, claim->parts)
        change_part(claim, part, give);
}

static void forget_parts(struct claim *claim)
{
    VECTOR_EACH (const struct claim_part, part, claim->parts)
        if (part->shared)
            shared_node_leave(part->shared);
    claim->parts.len = 0;
    claim->hopes.departures = 0;
}

static void drop_claim(struct claim *claim)
{
    change_claim(claim, true);
    forget_parts(claim);
}

/* Choosing nodes */

static void book_part(struct claim *claim, struct claim_part part)
{
    PUSH(claim->parts, part);
    change_part(claim, &part, false);
}

static bool wants_more(const struct demand *rest)
{
    return rest->slots || rest->nodes;
}

static struct amounts deal(const struct demand *demand, struct demand *rest,
                           const struct kind_plan_kind *kind, uint64_t worth)
{
    return demand_deal(demand, rest, worth, kind->first, kind->size);
}

ORDER_BY_2(fullest_first, struct node_offer, free_cpus, order)

static void take_shared(const struct kind_plan_search *search, struct demand *rest,
                        struct claim *claim)
{
    SORT(search->kind_plan->node_offers, fullest_first);
    VECTOR_EACH (const struct node_offer, offer, search->kind_plan->node_offers) {
        struct shared_node *node = offer->node;

        if (!wants_more(rest))
            return;
        if (claim->parts.len && !shared_node_can_stay(node, claim->start, claim->end))
            continue;
        const struct amounts amounts = deal(search->demand, rest, node->kind, node->worth);

        if (!amounts.cpus)
            continue;
        node->users++;
        book_part(claim, (struct claim_part){node->kind, node, 1, amounts});
    }
}

/* Cuts the part that was last cut from rest, which was before then, up to so many times more. */
static uint64_t deal_again(struct demand *rest, const struct demand *before, uint64_t most)
{
    if (before->slots) {
        const uint64_t each = before->slots - rest->slots;
        const uint64_t times = LESSER(most, rest->slots / each);

        rest->slots -= times * each;
        return times;
    }
    size_t tier = 0;

    while (rest->tiers[tier].nodes == before->tiers[tier].nodes)
        tier++;
    const uint64_t times = LESSER(most, rest->tiers[tier].nodes);

    rest->tiers[tier].nodes -= times;
    rest->nodes -= times;
    return times;
}

static bool is_kept_whole(const struct claim_part *part)
{
    const struct amounts size = part->kind->size;

    if (part->amounts.cpus == size.cpus)
        return true;
    return part->count > MOST_SHARED &&
           (part->amounts.cpus > size.cpus / 2 || part->amounts.memory > size.memory / 2);
}

static void book_idle(struct claim *claim, struct claim_part part)
{
    if (is_kept_whole(&part)) {
        book_part(claim, part);
        return;
    }
    for (int64_t i = 0; i < part.count; i++) {
        struct shared_node *node = shared_node_open(part.kind, claim->start, claim->end);

        book_part(claim, (struct claim_part){part.kind, node, 1, part.amounts});
    }
}

static void take_idle(const struct demand *demand, const struct kind_offer *offer,
                      struct demand *rest, struct claim *claim)
{
    int64_t idle = offer->idle;

    if (idle && offer->shares && claim->parts.len)
        idle = timeline_least(&offer->kind->idle, claim->start, claim->end);
    while (idle && wants_more(rest)) {
        const struct demand before = *rest;
        const struct amounts amounts = deal(demand, rest, offer->kind, offer->worth);

        if (!amounts.cpus)
            return;
        const int64_t count = 1 + (int64_t)deal_again(rest, &before, (uint64_t)idle - 1);

        book_idle(claim, (struct claim_part){offer->kind, NULL, count, amounts});
        idle -= count;
    }
}

/* Books the offers of the interval at hand, or else nothing. Idle nodes are the last choice, unless
 * that fails. */
static bool book_offers(const struct kind_plan_search *search, struct claim *claim)
{
    claim->start = search->start;
    claim->end = search->end;
    for (int attempt = 0; attempt < 2; attempt++) {
        struct demand rest = *search->demand;

        if (!attempt)
            take_shared(search, &rest, claim);
        VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers)
            take_idle(search->demand, offer, &rest, claim);
        if (attempt)
            take_shared(search, &rest, claim);
        if (!wants_more(&rest))
            return true;
        drop_claim(claim);
    }
    return false;
}

/* False if there is no room before latest. */
static bool book_earliest(struct kind_plan_search *search, double from, double latest,
                          struct claim *claim)
{
    for (; search_earliest(search, from, latest, true) < latest; from = search_next_change(search))
        if (book_offers(search, claim))
            return true;
    return false;
}

/* Moving forward */

/* Moves the claim to the interval at hand, if that has the same idle nodes for it. */
static bool slide(const struct kind_plan_search *search, struct claim *claim)
{
    const double start = search->start, end = planned_end(start, search->duration);

    VECTOR_EACH (const struct claim_part, part, claim->parts)
        if (part->shared || (part > claim->parts.at && part->kind == part[-1].kind))
            return false;
    VECTOR_EACH (const struct kind_offer, offer, search->kind_plan->kind_offers)
        if (offer->barred && offer->own)
            return false;
    VECTOR_EACH (const struct claim_part, part, claim->parts)
        if (timeline_least(&part->kind->idle, start, search->end) < part->count)
            return false;
    VECTOR_EACH (const struct claim_part, part, claim->parts)
        timeline_move(&part->kind->idle, claim->start, claim->end, start, end, part->count);
    claim->start = start;
    claim->end = end;
    return true;
}

/* Most claims cannot move, and that shows without taking them out. */
static double soonest_move(struct kind_plan_search *search, const struct claim *claim)
{
    VECTOR_EACH (struct kind_offer, offer, search->kind_plan->kind_offers)
        VECTOR_EACH (const struct claim_part, part, claim->parts)
            offer->own += part->kind == offer->kind ? part->count : 0;
    search->cutoff = claim->start;
    return search_earliest(search, search->kind_plan->now, claim->start, false);
}

static void move_forward(struct kind_plan_search *search, struct claim *claim)
{
    struct claim *trial = &search->kind_plan->trial;
    double soonest;

    if (claim->parts.len == 1 && claim->parts.at->shared) {
        /* Others' nodes often have room for such a part until just when the claim begins, so only
         * the whole interval tells. */
        change_claim(claim, true);
        soonest = search_any_room(search, claim);
    } else {
        soonest = soonest_move(search, claim);
        if (soonest == claim->start || slide(search, claim))
            return;
        search->cutoff = INFINITY;
        change_claim(claim, true);
    }
    if (!book_earliest(search, soonest, claim->start, trial)) {
        change_claim(claim, false);
        return;
    }
    forget_parts(claim);
    const struct claim old = *claim;

    *claim = *trial;
    claim->listed = old.listed;
    *trial = old;
}

double kind_plan_reserve(struct kind_plan *kind_plan, struct kind_plan_request request,
                         double duration, double horizon)
{
    struct kind_plan_search search = search_begin(kind_plan, request, duration);
    struct claim *claim = claim_of(kind_plan, request.job);

    if (claim->parts.len) {
        move_forward(&search, claim);
        return claim->start;
    }
    if (!book_earliest(&search, request.now, nextafter(horizon, INFINITY), claim))
        return INFINITY;
    if (!claim->listed)
        PUSH(kind_plan->reserved, request.job);
    claim->listed = true;
    return claim->start;
}

void kind_plan_cancel_reservations(struct kind_plan *kind_plan)
{
    while (kind_plan->reserved.len) {
        struct claim *claim =
            &kind_plan->claims.at[kind_plan->reserved.at[--kind_plan->reserved.len]];

        drop_claim(claim);
        claim->listed = false;
    }
}

/* Starting */

bool kind_plan_may_start(struct kind_plan *kind_plan, struct kind_plan_request request,
                         double until)
{
    struct kind_plan_search search = search_begin(kind_plan, request, until - request.now);

    return search_appraise(&search, request.now, until, false);
}

static struct booking *name_nodes(struct kind_plan *kind_plan, const struct claim *claim)
{
    size_t count = 0;

    VECTOR_EACH (const struct claim_part, part, claim->parts)
        count += (size_t)part->count;
    struct booking *booking = memory_array(1, sizeof *booking + count * sizeof *booking->parts);

    VECTOR_EACH (const struct claim_part, part, claim->parts)
        for (int64_t i = 0; i < part->count; i++)
            booking->parts[booking->count++] =
                (struct node_part){part->amounts, kind_plan_name_node(kind_plan, part)};
    return booking;
}

bool kind_plan_is_due(struct kind_plan *kind_plan, struct kind_plan_request request, double until)
{
    struct kind_plan_search search = search_begin(kind_plan, request, until - request.now);
    struct claim *claim = claim_of(kind_plan, request.job);

    if (claim->parts.len)
        return claim->start <= request.now;
    return search_appraise(&search, request.now, until, true) && book_offers(&search, claim);
}

struct booking *kind_plan_start(struct kind_plan *kind_plan, size_t job, struct booking *preferred)
{
    struct claim *claim = &kind_plan->claims.at[job];
    struct booking *booking = preferred;

    change_claim(claim, true);
    if (!preferred || !kind_plan_can_add(kind_plan, preferred)) {
        free(preferred);
        booking = name_nodes(kind_plan, claim);
    }
    forget_parts(claim);
    return booking;
}
