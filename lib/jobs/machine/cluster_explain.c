/* Why a job does not fit the idle cluster, in the words that ralloc would use. */
#include "base/units.h"
#include "jobs/machine/cluster_stock_state.h"
#include "sets/place/allocate.h"
#include "sets/place/request_build.h"

enum { STOCK_TYPES = 3 }; /* CPUs, GPUs and memory */

/* A request for the amounts that are not 0. Returns how many vertices it has. */
static size_t stock_vertices(const struct stock *stock, struct node node, struct amounts amounts,
                             struct vertex vertices[STOCK_TYPES])
{
    const char *types[STOCK_TYPES] = {counted_type(node, stock->cpus_are), "gpu", "memory"};
    const uint64_t counts[STOCK_TYPES] = {amounts.cpus, amounts.gpus, amounts.memory};
    size_t count = 0;

    for (size_t i = 0; i < STOCK_TYPES; i++)
        if (counts[i])
            vertices[count++] = (struct vertex){.type = atom_of(stock->store, types[i]),
                                                .count = count_exactly(counts[i])};
    return count;
}

static bool is_short(const char *type, const char *unit, uint64_t needed, uint64_t all,
                     struct error *err)
{
    SCOPED struct buffer text = {0};

    if (needed <= all)
        return false;
    put_amount(&text, needed, unit);
    put_format(&text, " %s; ", type);
    put_amount(&text, all, unit);
    error_set(err, ERROR_NO, "needs %s can be had", buffer_string(&text));
    return true;
}

/* Whether the whole cluster has too little of something, which the matcher would call slots. */
static bool explain_total(const struct stock *stock, struct amounts needed, struct error *err)
{
    const char *cpu = counted_type(stock->nodes.at->run->node, stock->cpus_are);
    struct amounts all = {0};

    for (size_t i = 0; i < stock->nodes.len; i++) {
        all.cpus += stock->sizes[i].cpus;
        all.gpus += stock->sizes[i].gpus;
        all.memory += LESSER(stock->sizes[i].memory, UINT64_MAX - all.memory);
    }
    if (is_short(cpu, NULL, needed.cpus, all.cpus, err))
        return true;
    if (is_short("gpu", NULL, needed.gpus, all.gpus, err))
        return true;
    return is_short("memory", "B", needed.memory, all.memory, err);
}

/* Whether the matcher refuses so many nodes, or slots, that each have this much. */
static bool is_refused(struct stock *stock, const char *type, uint64_t count, struct amounts each,
                       struct error *err)
{
    struct vertex with[STOCK_TYPES];
    const struct stock_node *largest = &LAST(stock->nodes);

    if (largest->size.memory == MEMORY_UNCOUNTED)
        each.memory = 0;
    struct vertex top = {.type = atom_of(stock->store, type),
                         .count = count_exactly(count),
                         .with = with,
                         .with_count = stock_vertices(stock, largest->run->node, each, with)};

    return !rset_allocate(stock->store, stock->set, &(struct request){.vertices = &top, .count = 1},
                          POLICY_FIRST_FIT, err) &&
           err->kind == ERROR_NO;
}

void stock_explain(struct stock *stock, const struct demand *demand, struct error *err)
{
    struct amounts total = demand->total;
    uint64_t nodes = 0, slots = demand->slots;

    store_trim(stock->store, stock->mark);
    for (unsigned tier = demand->tier_count; tier--;) {
        nodes += demand->tiers[tier].nodes;
        if (is_refused(stock, "node", nodes, demand->tiers[tier].each, err))
            return;
    }
    if (explain_total(stock, total, err))
        return;
    if (slots &&
        is_refused(stock, "slot", slots,
                   (struct amounts){(total.cpus - 1) / slots + 1, (total.gpus + slots - 1) / slots,
                                    (total.memory + slots - 1) / slots},
                   err))
        return;
    error_set(err, ERROR_NO, "no choice of nodes has its cores, GPUs and memory together");
}
