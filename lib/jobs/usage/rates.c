/* Of the rates that apply, the one with the most conditions counts. Two that differ, where neither
 * has all the conditions of the other, are refused: no order of precedence would suit every site.
 */
#include "jobs/usage/rates.h"

/* Something to be priced, with "" for what its jobs do not say. */
struct item {
    enum billed resource;
    const char *values[RATE_CONDITIONS];
    part_ms used;
};

enum fit { FIT_NO, FIT_MAYBE, FIT_YES };

static enum fit fit_of(const struct price *rate, const struct item *item)
{
    enum fit fit = FIT_YES;

    if (rate->resource != item->resource)
        return FIT_NO;
    for (size_t i = 0; i < RATE_CONDITIONS; i++) {
        if (!rate->conditions[i])
            continue;
        if (!item->values[i][0])
            fit = FIT_MAYBE;
        else if (!text_is_nocase(text_of(item->values[i]), rate->conditions[i]))
            return FIT_NO;
    }
    return fit;
}

static bool has_conditions_of(const struct price *rate, const struct price *other)
{
    for (size_t i = 0; i < RATE_CONDITIONS; i++)
        if (other->conditions[i] && !rate->conditions[i])
            return false;
    return true;
}

static bool is_overridden(const struct rates *rates, const struct price *rate,
                          const struct item *item)
{
    VECTOR_EACH (const struct price, other, rates->rows)
        if (has_conditions_of(other, rate) && !has_conditions_of(rate, other) &&
            fit_of(other, item) == FIT_YES)
            return true;
    return false;
}

/* Appends the item to the message. False. */
static bool name_item(const struct item *item, struct error *err)
{
    error_append(err, "%s", billed_names[item->resource]);
    if (item->values[RATE_GPU_TYPE][0])
        error_append(err, ":%.80s", item->values[RATE_GPU_TYPE]);
    for (size_t i = 0; i < USAGE_RATE_KEYS; i++)
        if (item->values[i][0])
            error_append(err, ", %s %.40s", usage_key_names[i], item->values[i]);
    return false;
}

static bool add_cost(struct usage_cost *cost, part_ms used, uint64_t nanos, struct error *err)
{
    /* A double tells apart all amounts of cents up to this. */
    const long double most = 1e14L * NANOS_PER_CENT * UNIT_HOUR;

    if (wide_to_real(cost->sum) + wide_to_real(used) * (long double)nanos > most)
        return FAIL(err, "a group costs more than 1e12");
    wide_add(&cost->sum, wide_times(used, nanos));
    return true;
}

static bool charge(const struct rates *rates, const struct item *item, struct usage_cost *cost,
                   struct error *err)
{
    const struct price *chosen = NULL;

    if (wide_is_zero(item->used))
        return true;
    VECTOR_EACH (const struct price, rate, rates->rows) {
        const enum fit fit = fit_of(rate, item);

        if (fit == FIT_MAYBE) {
            cost->is_unknown = true;
            return true;
        }
        if (fit == FIT_NO || is_overridden(rates, rate, item))
            continue;
        if (chosen && chosen->nanos != rate->nanos) {
            error_set(err, ERROR_INVALID, "%s: lines %zu and %zu give different rates for ",
                      rates->name, chosen->line, rate->line);
            return name_item(item, err);
        }
        chosen = rate;
    }
    if (chosen)
        return add_cost(cost, item->used, chosen->nanos, err);
    error_set(err, ERROR_INVALID, "%s has no rate for ", rates->name);
    return name_item(item, err);
}

static struct item item_of(const struct rates *rates, const struct usage *usage,
                           const struct usage_line *line, enum billed resource)
{
    struct item item = {
        .resource = resource, .values[RATE_GPU_TYPE] = "", .used = line->tally.used[resource]};

    for (enum usage_key key = 0; key < USAGE_RATE_KEYS; key++)
        item.values[key] = rates->depends_on[key] ? usage_value(usage, line, key) : "";
    return item;
}

static struct item untyped_gpus_of(const struct rates *rates, const struct usage *usage,
                                   const struct usage_line *line)
{
    struct item item = item_of(rates, usage, line, BILLED_GPU);

    item.values[RATE_GPU_TYPE] = UNTYPED_GPU;
    VECTOR_EACH (const part_ms, typed, line->tally.gpus_by_type)
        item.used = wide_minus(item.used, *typed);
    return item;
}

/* Other jobs are no evidence: a site may track a type only on some clusters, or since some day. */
const struct price *rates_in_doubt(const struct rates *rates, const struct usage *usage,
                                   const struct usage_line *line)
{
    struct item item = untyped_gpus_of(rates, usage, line);
    const struct price *doubt = NULL;

    if (wide_is_zero(item.used))
        return NULL;
    VECTOR_EACH (const struct price, rate, rates->rows) {
        const char *type = rate->conditions[RATE_GPU_TYPE];

        item.values[RATE_GPU_TYPE] = type;
        if (!type || fit_of(rate, &item) == FIT_NO)
            continue;
        if (text_is_nocase(text_of(type), UNTYPED_GPU))
            return NULL;
        if (!doubt)
            doubt = rate;
    }
    return doubt;
}

static bool charge_gpus(const struct rates *rates, const struct usage *usage,
                        const struct usage_line *line, struct usage_cost *cost, struct error *err)
{
    const struct item untyped = untyped_gpus_of(rates, usage, line);
    struct item typed = untyped;

    for (size_t type = 0; type < line->tally.gpus_by_type.len; type++) {
        typed.values[RATE_GPU_TYPE] = usage->gpu_types.at[type];
        typed.used = line->tally.gpus_by_type.at[type];
        if (!charge(rates, &typed, cost, err))
            return false;
    }
    if (!rates_in_doubt(rates, usage, line))
        return charge(rates, &untyped, cost, err);
    cost->is_unknown = true;
    return true;
}

bool rates_charge(const struct rates *rates, const struct usage *usage,
                  const struct usage_line *line, struct usage_cost *cost, struct error *err)
{
    /* The price of a node or of a billing unit includes the GPUs. */
    if (!wide_is_zero(line->tally.used[BILLED_GPU]) && !rates->prices[BILLED_GPU] &&
        !rates->prices[BILLED_NODE] && !rates->prices[BILLED_BILLING])
        return FAIL(err, "%s has no rate for gpu; give it the rate 0 if GPUs are free",
                    rates->name);
    for (enum billed resource = 0; resource < BILLED_COUNT; resource++) {
        if (!rates->prices[resource])
            continue;
        if (line->tally.is_unknown[resource])
            cost->is_unknown = true;
        const struct item item = item_of(rates, usage, line, resource);
        const bool ok = resource == BILLED_GPU ? charge_gpus(rates, usage, line, cost, err)
                                               : charge(rates, &item, cost, err);

        if (!ok)
            return false;
    }
    return true;
}

uint64_t cost_in_cents(const struct usage_cost *cost)
{
    const part_ms nano_ms = wide_quotient(cost->sum, PARTS_PER_UNIT);
    part_ms nanos = wide_quotient(nano_ms, MS_PER_HOUR);

    wide_add(&nanos, (part_ms){.low = NANOS_PER_CENT / 2});
    return wide_quotient(nanos, NANOS_PER_CENT).low;
}
