#include "sets/report/measure.h"

#include "base/units.h"
#include "sets/model/cable.h"
#include "sets/place/available.h"
#include "sets/query/describe.h"

#include <math.h>
#include <stdlib.h>

static bool has_node_from_fabric(const struct rset *set)
{
    ARRAY_EACH (const struct run, run, set->runs, set->run_count)
        if (node_is_from_fabric(run->node))
            return true;
    return false;
}

static struct cell total_of(struct store *store, const struct rset *set, const char *type,
                            const char *unit)
{
    struct cell total = {CELL_COUNT, .unit = unit};
    struct error ignored;

    if (text_among(text_of(type), "core memory gpu") && has_node_from_fabric(set))
        return cell_number(NAN);
    if (!rset_amount(store, set, type, &total.count, &ignored))
        return cell_number(NAN);
    /* Every machine has memory, so a description that is silent on it does not mean none. */
    for (size_t i = 0; string_is(type, "memory") && i < set->run_count; i++) {
        const struct shape *shape = set->runs[i].node.profile->shape;

        if (shape && attrs_get(shape->notes.unseen, type) && !shape_type(shape, type))
            return cell_number(NAN);
    }
    return total;
}

static const char *unit_of(struct store *store, const struct rset *set, const char *type)
{
    const char *unit = NULL;

    for (size_t i = 0; !unit && i < set->shared_count; i++)
        if (set->shared[i].type == type)
            unit = attrs_unit(store, set->shared[i].attrs);
    if (!unit && string_is(type, "memory"))
        return atom_of(store, "B");
    for (size_t i = 0; !unit && i < set->run_count; i++)
        unit = node_unit(store, set->runs[i].node, type);
    return unit;
}

const struct rate_kind rate_kinds[RATE_COUNT] = {
    {"flopRateScalar", "F/s"}, {"flopRateSimd", "F/s"}, {"memoryBandwidth", "B/s"}};

double rate_scale(enum node_rate rate, struct text unit)
{
    return (double)unit_factor(unit_parse(unit, UNITS_USUAL), unit_named(rate_kinds[rate].unit));
}

bool rate_read(struct store *store, enum node_rate rate, const struct value *value, double *number,
               const char **unit)
{
    const struct value *given = value_get(value, "unit");
    SCOPED struct buffer word = {0};
    long double amount = 0;
    struct text spelling;

    if (value_quantity(value, &amount, &spelling)) {
        put_text(&word, spelling);
    } else if (value_number(value, &amount)) {
        put_text(&word, value_text(value_get(given, "prefix")));
        put_text(&word, value_text(value_get(given, "base")));
    }
    if (amount <= 0 || amount > 1e30L)
        return false;
    *number = (double)amount;
    *unit = atom(store, buffer_text(&word));
    return rate_scale(rate, buffer_text(&word)) > 0;
}

static bool core_share(struct store *store, struct node node, double *share)
{
    const struct shape *shape = node.profile->shape;
    uint32_t all = shape && shape->notes.detail != DETAIL_PART ? shape_total(shape, "core") : 0;
    struct error ignored;
    uint64_t held = 0;

    *share = 1;
    if (node_is_bare(node))
        return true;
    if (!node_amount(store, node, "core", &held, &ignored))
        return false;
    *share = all ? (double)held / all : 0;
    return all || !held;
}

bool rset_has_rate(const struct rset *set, enum node_rate rate)
{
    for (size_t i = 0; i < set->run_count; i++)
        if (node_attr(set->runs[i].node.profile, rate_kinds[rate].key))
            return true;
    return false;
}

/* In the rate's own unit; NaN if it cannot be told. */
static double peak_of_run(struct store *store, const struct run *run, enum node_rate rate)
{
    const char *attr = node_attr(run->node.profile, rate_kinds[rate].key), *unit;
    SCOPED_ARENA struct arena arena = {0};
    double share, number;

    if (!core_share(store, run->node, &share))
        return NAN;
    if (attr && rate_read(store, rate, value_of(&arena, attr), &number, &unit))
        return number * rate_scale(rate, atom_text(unit)) * share * run->count;
    return share > 0 ? NAN : 0;
}

static struct cell peak_of(struct store *store, const struct rset *set, enum node_rate rate)
{
    struct cell peak = {CELL_NUMBER, .number = 0, .unit = rate_kinds[rate].unit};

    for (size_t i = 0; i < set->run_count; i++)
        peak.number += peak_of_run(store, &set->runs[i], rate);
    return peak;
}

struct cell measure_again(struct store *store, const struct measure *measure,
                          const struct rset *set)
{
    for (enum node_rate rate = 0; rate < RATE_COUNT; rate++)
        if (measure->name == rate_kinds[rate].key)
            return peak_of(store, set, rate);
    return total_of(store, set, measure->name, measure->unit);
}

void measures_add(struct measures *measures, struct measure measure)
{
    const double all = cell_value(&measure.of[MEASURE_CLUSTER]);

    if (all > 0)
        measure.of[MEASURE_SHARE] = cell_if_known(cell_value(&measure.of[MEASURE_HELD]) / all);
    else if (measure.of[MEASURE_CLUSTER].kind != CELL_ABSENT)
        measure.of[MEASURE_SHARE] = NONE_CELL;
    PUSH(measures->list, measure);
}

/* parts has a set or NULL for each aspect but the share. They lie within whole. */
static void measure_parts(struct store *store, const struct rset *whole,
                          const struct rset *const parts[MEASURE_SHARE], struct measures *measures)
{
    static const char *const always[] = {"node", "core", "memory", "gpu"};
    SCOPED struct type_list types = {0};

    for (size_t i = 0; i < COUNT_OF(always); i++)
        type_list_add(&types, atom_of(store, always[i]));
    for (size_t i = 0; i < whole->run_count; i++)
        node_add_types(whole->runs[i].node, &types);
    for (size_t i = 0; i < whole->shared_count; i++)
        type_list_add(&types, whole->shared[i].type);
    for (size_t i = 0; i < types.len; i++) {
        const char *unit = unit_of(store, whole, types.at[i]);
        struct measure measure = {types.at[i], .unit = unit};

        for (size_t aspect = 0; aspect < MEASURE_SHARE && parts[aspect]; aspect++)
            measure.of[aspect] = total_of(store, parts[aspect], types.at[i], unit);
        measures_add(measures, measure);
    }
    for (enum node_rate rate = 0; rate < RATE_COUNT; rate++) {
        struct measure measure = {rate_kinds[rate].key, .is_rate = true,
                                  .unit = rate_kinds[rate].unit};

        if (!rset_has_rate(whole, rate) && !rset_has_rate(parts[MEASURE_HELD], rate))
            continue;
        for (size_t aspect = 0; aspect <= MEASURE_FREE && parts[aspect]; aspect++)
            measure.of[aspect] = peak_of(store, parts[aspect], rate);
        measures_add(measures, measure);
    }
}

void measure_set(struct store *store, const struct rset *set, struct measures *measures)
{
    *measures = (struct measures){0};
    measure_parts(store, set, (const struct rset *[MEASURE_SHARE]){set}, measures);
}

void measures_set_blocks(struct measures *measures, const struct free_blocks *blocks,
                         const struct block_names *names)
{
    measures->free_nodes = blocks->free_nodes;
    measures->largest_block_nodes = blocks->largest.count;
    block_hosts(names, blocks->largest, &measures->largest_block);
}

struct cell most_cores_of(struct store *store, const struct rset *set)
{
    struct error ignored;
    uint64_t most = 0, cores;

    if (has_node_from_fabric(set))
        return cell_number(NAN);
    for (size_t i = 0; i < set->run_count; i++) {
        if (!node_amount(store, set->runs[i].node, "core", &cores, &ignored))
            return cell_number(NAN);
        most = GREATER(most, cores);
    }
    return cell_count(most);
}

bool measure_divide(struct store *store, const struct rset *cluster, const struct operand *held,
                    const struct rset *parts[MEASURE_SHARE], struct error *err)
{
    parts[MEASURE_CLUSTER] = cluster;
    parts[MEASURE_HELD] =
        rset_combine(store, SET_INTERSECT, cluster, held, (struct matching){0}, err);
    if (!parts[MEASURE_HELD])
        return false;
    const struct rset *rest =
        rset_combine(store, SET_SUBTRACT, cluster, held, (struct matching){0}, err);

    if (!rest)
        return false;
    parts[MEASURE_UNAVAILABLE] = rset_unavailable(store, rest, err);
    parts[MEASURE_FREE] = rset_available(store, rest, NULL, err);
    return parts[MEASURE_UNAVAILABLE] && parts[MEASURE_FREE];
}

bool measure_against(struct store *store, const struct rset *cluster, const struct operand *held,
                     struct measures *measures, struct error *err)
{
    const struct rset *parts[MEASURE_SHARE];

    *measures = (struct measures){0};
    if (!measure_divide(store, cluster, held, parts, err))
        return false;
    measure_parts(store, cluster, parts, measures);
    const struct partners taken = partners_index(store, parts[MEASURE_HELD]);
    const struct block_names names = block_names_of(store, cluster);
    struct free_blocks blocks = {0};

    free_blocks_find(&blocks, cluster, cluster, &taken);
    measures_set_blocks(measures, &blocks, &names);
    measures->most_free_cores = most_cores_of(store, parts[MEASURE_FREE]);
    return true;
}

void measures_free(struct measures *measures)
{
    free(measures->list.at);
    free(measures->largest_block.at);
}
