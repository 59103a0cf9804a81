#include "jobs/machine/cluster_uneven.h"

NAMED_VECTOR(amounts_list, struct amounts);

ORDER_BY_3(by_cpus, struct amounts, cpus, gpus, memory)
ORDER_BY_3(by_gpus, struct amounts, gpus, cpus, memory)
ORDER_BY_3(by_memory, struct amounts, memory, cpus, gpus)

typedef int order_fn(const void *left, const void *right);

static uint64_t *amount_at(struct amounts *amounts, size_t offset)
{
    return (uint64_t *)(void *)((char *)amounts + offset);
}

/* What is left of total when each part has taken up to level. */
static uint64_t left_over(const struct amounts_list *parts, size_t offset, uint64_t total,
                          uint64_t level)
{
    VECTOR_EACH (struct amounts, part, *parts)
        total -= LESSER(total, LESSER(*amount_at(part, offset), level));
    return total;
}

/* Cuts one amount of the parts down, from the top, until they add up to total. The last parts get
 * the remainder. False if they have too little. */
static bool level_off(struct amounts_list *parts, size_t offset, uint64_t total)
{
    uint64_t low = 0, high = total;

    if (left_over(parts, offset, total, total))
        return false;
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;

        if (left_over(parts, offset, total, middle))
            low = middle;
        else
            high = middle;
    }
    uint64_t remainder = left_over(parts, offset, total, low);

    for (size_t i = parts->len; i--;) {
        uint64_t *amount = amount_at(&parts->at[i], offset);
        const bool gets_more = remainder && *amount > low;

        *amount = LESSER(*amount, low) + gets_more;
        remainder -= gets_more;
    }
    return true;
}

/* False if the parts cannot be ranked, or are of too many sizes. */
static bool form_tiers(struct amounts_list *parts, struct demand *demand)
{
    struct tier *tier = NULL;

    memset(demand->tiers, 0, sizeof demand->tiers);
    demand->tier_count = 0;
    SORT(*parts, by_cpus);
    VECTOR_EACH (const struct amounts, part, *parts) {
        if (!part->cpus ||
            (tier && (part->gpus < tier->each.gpus || part->memory < tier->each.memory)))
            return false;
        if (!tier || !amounts_equal(*part, tier->each)) {
            if (demand->tier_count == TIERS)
                return false;
            tier = &demand->tiers[demand->tier_count++];
            tier->each = *part;
        }
        tier->nodes++;
    }
    return true;
}

/* The CPUs of sizes are counted in grains. */
static enum job_spread spread_on_last(const struct amounts_list *sizes, uint64_t grain,
                                      struct demand *demand)
{
    SCOPED struct amounts_list parts = {0};

    PUSH_ALL(parts, sizes->at + sizes->len - demand->nodes, demand->nodes);
    if (!level_off(&parts, offsetof(struct amounts, cpus), demand->total.cpus / grain) ||
        !level_off(&parts, offsetof(struct amounts, gpus), demand->total.gpus) ||
        !level_off(&parts, offsetof(struct amounts, memory), demand->total.memory))
        return SPREAD_TOO_LARGE;
    VECTOR_EACH (struct amounts, part, parts)
        part->cpus *= grain;
    return form_tiers(&parts, demand) ? SPREAD_DONE : SPREAD_TOO_UNEVEN;
}

static enum job_spread spread_in(const struct cluster_rules *rules, const uint64_t *group,
                                 uint64_t least_gpus, uint64_t grain, struct demand *demand)
{
    static order_fn *const orders[] = {by_cpus, by_gpus, by_memory};
    SCOPED struct amounts_list sizes = {0};
    enum job_spread best = SPREAD_TOO_LARGE;

    for (size_t node = 0; node < rules->count; node++) {
        if (!bit_is_set(group, node) || !demand_allows(demand, node))
            continue;
        struct amounts size = rules->sizes[node];

        size.cpus /= grain;
        if (size.gpus >= least_gpus)
            PUSH(sizes, size);
    }
    if (sizes.len < demand->nodes)
        return SPREAD_TOO_LARGE;
    for (size_t i = 0; best != SPREAD_DONE && i < COUNT_OF(orders); i++) {
        SORT(sizes, orders[i]);
        const enum job_spread spread = spread_on_last(&sizes, grain, demand);

        best = GREATER(best, spread);
    }
    return best;
}

/* With a GPU for each node, Slurm gives each at least one. But an exclusive job has just the GPUs
 * that its nodes have, so nodes without any are the second choice. */
static enum job_spread spread_in_group(const struct cluster_rules *rules, const uint64_t *group,
                                       uint64_t grain, struct demand *demand)
{
    if (demand->total.gpus >= demand->nodes &&
        spread_in(rules, group, 1, grain, demand) == SPREAD_DONE)
        return SPREAD_DONE;
    return spread_in(rules, group, 0, grain, demand);
}

enum job_spread rules_spread_unevenly(const struct cluster_rules *rules, uint64_t grain,
                                      struct job_request *request)
{
    enum job_spread best = SPREAD_TOO_LARGE;

    if (!request_is_bounded(request))
        return spread_in_group(rules, rules->all, grain, &request->demand);
    VECTOR_EACH (const struct node_group, group, request->grouping->bounds) {
        if (best == SPREAD_DONE || group->count < request->demand.nodes)
            continue;
        const enum job_spread spread =
            spread_in_group(rules, group->nodes, grain, &request->demand);

        best = GREATER(best, spread);
    }
    return best;
}
