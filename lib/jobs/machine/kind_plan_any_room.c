/* Finds how soon any one node has room for a part of a reservation. Each early end asks that for
 * each reservation, and the answer is mostly no sooner. So a claim remembers which shared nodes
 * were too full for it, and passes over them until a user leaves them. */
#include "jobs/machine/kind_plan_state.h"
#include "jobs/machine/machine.h"

struct wish {
    struct amounts least; /* a node with less is of no use */
    double now, latest, duration;
    struct hopes before, *hopes;
};

/* The first start, from that one on, for which the node has the room. Or one that is too late. */
static double first_room(const struct node_line *line, const struct wish *wish, double start)
{
    bool has_room = amounts_cover(line->free, wish->least);

    VECTOR_EACH (const struct node_step, step, line->steps) {
        if (!has_room)
            start = GREATER(start, step->time);
        if (start >= wish->latest || step->time >= planned_end(start, wish->duration))
            break;
        has_room = amounts_cover(step->free, wish->least);
    }
    return start;
}

/* From when on the kind has an idle node until end. That is start at the soonest. */
static double idle_since(struct kind_plan_kind *kind, double start, double end)
{
    return timeline_gap(&kind->idle, 1, INFINITY, start, end);
}

/* Whenever the node is idle, its kind must be able to spare it. Returns start if that is so, and
 * else the next start to try. One with the node idle all the while is left to the kind's count. */
static double first_spared(const struct shared_node *node, const struct wish *wish, double start)
{
    struct idle_walk walk = {
        .node = node, .from = start, .until = planned_end(start, wish->duration)};

    while (shared_node_next_idle(&walk)) {
        if (idle_since(node->kind, walk.start, walk.end) == walk.start)
            continue;
        if (walk.step > node->line.steps.len)
            return INFINITY;
        return idle_since(node->kind, walk.start, node->line.steps.at[walk.step - 1].time);
    }
    return start;
}

/* start is the node's first room. Returns latest if there is no earlier start. */
static double soonest_on_node(const struct shared_node *node, const struct wish *wish, double start,
                              double latest)
{
    while (start < latest) {
        const double spared = first_spared(node, wish, start);

        if (spared == start)
            return start;
        start = first_room(&node->line, wish, spared);
    }
    return latest;
}

static double soonest_on_shared(struct kind_plan_kind *kind, const struct wish *wish, double latest)
{
    /* Before this, the kind runs out of idle nodes within the duration of any start. */
    const double spares = idle_since(kind, wish->now, planned_end(wish->now, wish->duration));

    for (size_t i = 0; i < kind->in_use; i++) {
        const struct shared_node *node = kind->shared.at[i];
        const struct node_line *line = &node->line;

        if (node->departure < wish->before.departures &&
            !bit_is_set(wish->before.nodes, node->mark))
            continue;
        if (!line->steps.len || LAST(line->steps).time < spares) {
            bit_set(wish->hopes->nodes, node->mark);
            continue;
        }
        const double start = first_room(line, wish, wish->now);

        if (start < wish->latest)
            bit_set(wish->hopes->nodes, node->mark);
        latest = soonest_on_node(node, wish, start, latest);
    }
    return latest;
}

static double soonest_on_idle(struct kind_plan_kind *kind, const struct wish *wish, double latest)
{
    const double end = planned_end(latest, wish->duration);
    const double start = timeline_gap(&kind->idle, 1, wish->duration, wish->now, end);

    return LESSER(start, latest);
}

double search_any_room(const struct kind_plan_search *search, struct claim *claim)
{
    const struct kind_plan *kind_plan = search->kind_plan;
    struct wish wish = {.least = {.cpus = 1},
                        .now = kind_plan->now,
                        .latest = claim->start,
                        .duration = search->duration,
                        .before = claim->hopes,
                        .hopes = &claim->hopes};
    double soonest = claim->start;

    if (!search->demand->slots)
        wish.least = search->demand->tiers[0].each;
    claim->hopes = (struct hopes){.departures = kind_plan->departures};
    VECTOR_EACH (const struct kind_offer, offer, kind_plan->kind_offers) {
        soonest = soonest_on_idle(offer->kind, &wish, soonest);
        if (offer->kind->in_use)
            soonest = soonest_on_shared(offer->kind, &wish, soonest);
    }
    return soonest;
}
