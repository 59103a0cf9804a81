#include "jobs/machine/cluster_demand.h"

struct demand demand_in_slots(struct amounts total, const uint64_t *eligible)
{
    const uint64_t slots = total.gpus ? LESSER(total.gpus, total.cpus) : total.cpus;

    return (struct demand){.total = total, .eligible = eligible, .slots = slots};
}

/* The part of the node at this place, where the first nodes get the remainder. Raises *first to
 * the first place that gets as much. */
static uint64_t even_part(uint64_t total, uint64_t nodes, uint64_t place, uint64_t *first)
{
    uint64_t remainder = total % nodes;

    if (remainder <= place)
        *first = GREATER(*first, remainder);
    return total / nodes + (place < remainder);
}

struct demand demand_on_nodes(struct amounts total, uint64_t nodes, const uint64_t *eligible)
{
    struct demand demand = {.total = total, .nodes = nodes, .eligible = eligible};

    for (uint64_t end = nodes; end;) {
        struct tier *tier = &demand.tiers[demand.tier_count++];
        uint64_t first = 0;

        tier->each.cpus = even_part(total.cpus, nodes, end - 1, &first);
        tier->each.gpus = even_part(total.gpus, nodes, end - 1, &first);
        tier->each.memory = even_part(total.memory, nodes, end - 1, &first);
        tier->nodes = end - first;
        end = first;
    }
    return demand;
}

uint64_t demand_count_allowed(const struct demand *demand, size_t first, uint64_t count)
{
    const size_t end = first + count;
    uint64_t allowed = 0;

    if (!demand->eligible)
        return count;
    for (size_t node = first; node < end;) {
        const size_t span = LESSER(WORD_BITS - node % WORD_BITS, end - node);
        const uint64_t bits = demand->eligible[node / WORD_BITS] >> node % WORD_BITS;

        allowed += (uint64_t)__builtin_popcountll(bits << (WORD_BITS - span));
        node += span;
    }
    return allowed;
}

/* amount * times / parts, for a result that fits. Bytes times slots may not, so the long way
 * doubles and adds. */
static uint64_t scale(uint64_t amount, uint64_t times, uint64_t parts, bool round_up)
{
    uint64_t product, whole = 0, rest = 0;

    if (!__builtin_mul_overflow(amount, times, &product))
        return product / parts + (round_up && product % parts);
    for (int bit = 63; bit >= 0; bit--) {
        bool set = times >> bit & 1;

        rest = 2 * rest + (set ? amount % parts : 0);
        whole = 2 * whole + (set ? amount / parts : 0) + rest / parts;
        rest %= parts;
    }
    return whole + (round_up && rest);
}

static uint64_t slots_in(uint64_t free, uint64_t total, uint64_t slots)
{
    if (free >= total)
        return slots;
    return total == slots ? free : scale(free, slots, total, false);
}

uint64_t demand_worth(const struct demand *demand, struct amounts free)
{
    unsigned served = 0;

    if (demand->slots) {
        uint64_t cpus = slots_in(free.cpus, demand->total.cpus, demand->slots),
                 gpus = slots_in(free.gpus, demand->total.gpus, demand->slots),
                 memory = slots_in(free.memory, demand->total.memory, demand->slots);

        return LESSER(cpus, LESSER(gpus, memory));
    }
    while (served < demand->tier_count && amounts_cover(free, demand->tiers[served].each))
        served++;
    return served;
}

bool tally_meets(const struct worth_tally *tally, const struct demand *demand)
{
    uint64_t able = 0, needed = 0;

    for (unsigned tier = demand->tier_count; tier; tier--) {
        able += tally->nodes[tier];
        needed += demand->tiers[tier - 1].nodes;
        if (able < needed)
            return false;
    }
    return tally->slots >= demand->slots;
}

static struct amounts deal_slots(const struct demand *demand, struct demand *rest, uint64_t worth)
{
    uint64_t slots = LESSER(worth, rest->slots);

    rest->slots -= slots;
    return (struct amounts){scale(demand->total.cpus, slots, demand->slots, true),
                            scale(demand->total.gpus, slots, demand->slots, true),
                            scale(demand->total.memory, slots, demand->slots, true)};
}

static struct amounts deal_tier(struct demand *rest, uint64_t worth)
{
    while (worth && !rest->tiers[worth - 1].nodes)
        worth--;
    if (!worth)
        return (struct amounts){0};
    rest->tiers[worth - 1].nodes--;
    rest->nodes--;
    return rest->tiers[worth - 1].each;
}

struct amounts demand_deal(const struct demand *demand, struct demand *rest, uint64_t worth,
                           size_t node, struct amounts size)
{
    struct amounts part = demand->slots ? deal_slots(demand, rest, worth) : deal_tier(rest, worth);

    if (size.memory == MEMORY_UNCOUNTED)
        part.memory = 0;
    if (demand->grains && part.cpus % demand->grains[node])
        part.cpus += demand->grains[node] - part.cpus % demand->grains[node];
    if (demand->whole_nodes && part.cpus)
        part.gpus = size.gpus;
    return part;
}
