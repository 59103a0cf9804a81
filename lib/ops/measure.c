#include "ops/measure.h"

#include "ops/describe.h"

#include <stdlib.h>

static struct figure total_of(struct store *store, const struct rset *set, const char *type)
{
    struct figure figure = {0};
    struct error ignored;

    figure.known = rset_amount(store, set, type, &figure.value, &ignored);
    return figure;
}

static const char *unit_of(struct store *store, const struct rset *set, const char *type)
{
    const char *unit = string_is(type, "memory") ? atom_of(store, "B") : NULL;

    for (size_t i = 0; !unit && i < set->run_count; i++)
        unit = node_unit(store, set->runs[i].node, type);
    for (size_t i = 0; !unit && i < set->shared_count; i++)
        if (set->shared[i].type == type)
            unit = attr_text(store, attrs_get(set->shared[i].attrs, "unit"));
    return unit;
}

void measure_set(struct store *store, const struct rset *set, struct measures *measures)
{
    static const char *const always[] = {"node", "core", "memory", "gpu"};
    SCOPED struct type_list types = {0};

    *measures = (struct measures){0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        type_list_add(&types, atom_of(store, always[i]));
    for (size_t i = 0; i < set->run_count; i++)
        node_add_types(set->runs[i].node, &types);
    for (size_t i = 0; i < set->shared_count; i++)
        type_list_add(&types, set->shared[i].type);
    for (size_t i = 0; i < types.len; i++)
        PUSH(measures->types, (struct type_figures){.type = types.at[i],
                                                    .unit = unit_of(store, set, types.at[i]),
                                                    .held = total_of(store, set, types.at[i])});
}

static void find_free_blocks(struct store *store, const struct rset *cluster,
                             const struct rset *taken, struct measures *measures)
{
    struct partners partners = partners_index(store, taken);
    SCOPED struct hostlist block = {0};
    SCOPED struct runs found = {0};
    uint64_t nodes = 0;

    for (size_t i = 0; i <= cluster->run_count; i++) {
        const struct run *whole = &cluster->runs[i];
        bool last = i == cluster->run_count;

        for (uint32_t done = 0; last ? !done : done < whole->count;) {
            struct run run =
                last ? (struct run){.count = 1} : run_slice(*whole, done, whole->count - done);

            if (!last)
                partners_find(&partners, MATCH_AUTO, &run, &found);
            done += run.count;
            if (!last && !found.len) {
                nodes += run.count;
                measures->free_nodes += run.count;
                if (run.family)
                    hostlist_add(&block, run_span(&run));
                continue;
            }
            if (nodes > measures->largest_block_nodes) {
                struct hostlist shorter = measures->largest_block;

                measures->largest_block = block;
                measures->largest_block_nodes = nodes;
                block = shorter;
            }
            block.len = nodes = 0;
        }
    }
}

bool measure_against(struct store *store, const struct rset *cluster, const struct operand *held,
                     struct measures *measures, struct error *err)
{
    const struct rset *taken =
        rset_combine(store, SET_INTERSECT, cluster, held, (struct meeting){0}, err);
    const struct rset *rest =
        taken ? rset_combine(store, SET_SUBTRACT, cluster, held, (struct meeting){0}, err) : NULL;
    struct error ignored;

    *measures = (struct measures){0};
    if (!rest)
        return false;
    measure_set(store, cluster, measures);
    for (struct type_figures *type = measures->types.at;
         type < measures->types.at + measures->types.len; type++) {
        type->cluster = type->held;
        type->held = total_of(store, taken, type->type);
        type->free = total_of(store, rest, type->type);
    }
    find_free_blocks(store, cluster, taken, measures);
    measures->most_free_cores.known = true;
    for (size_t i = 0; i < rest->run_count; i++) {
        uint64_t cores = 0;

        measures->most_free_cores.known &=
            node_amount(store, rest->runs[i].node, "core", &cores, &ignored);
        measures->most_free_cores.value = GREATER(measures->most_free_cores.value, cores);
    }
    return true;
}

void measures_free(struct measures *measures)
{
    free(measures->types.at);
    free(measures->largest_block.at);
}
