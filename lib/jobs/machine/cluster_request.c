/* From a job's record to the parts that it needs, and the nodes that could give them. */
#include "jobs/machine/cluster_rules.h"

#include "jobs/machine/cluster_uneven.h"
#include "jobs/workload/gpus_asked.h"
#include "jobs/workload/rounded_memory.h"

#include <inttypes.h>

static uint64_t whole(double number)
{
    return number > 0 ? (uint64_t)ceil(fmin(number, JOB_NUMBER_LIMIT)) : 0;
}

static uint64_t divide_up(uint64_t amount, uint64_t parts)
{
    return (amount + parts - 1) / parts;
}

/* A share that cannot be had as one takes whole GPUs. */
static void ask_for_gpus(struct cluster_rules *rules, const struct job *job, struct asked *asked)
{
    const struct text types = gpu_types_asked(job);
    const uint64_t nodes = GREATER(asked->nodes, 1);
    const uint64_t shares = divide_up(whole(gpu_shards_asked(job)), nodes);

    asked->total.gpus = whole(gpus_demanded(job));
    if (types.len && rules->knows_types)
        asked->gpu_types = atom(rules->store, types);
    if (asked->unit == SELECT_NODE)
        return;
    if (shares > rules->most_shares && rules->most_shares)
        asked->total.gpus = nodes * divide_up(shares, rules->most_shares);
    else if (shares && rules->most_shares)
        asked->shares = shares;
    else if (rules->lists_gpus)
        asked->fraction = gpu_fraction_asked(job);
    if (asks_for_share(asked))
        asked->total.gpus = 0;
}

static void follow_partition(const struct cluster_rules *rules, const struct job *job,
                             struct asked *asked)
{
    const size_t place = site_find_partition(rules->site, job->partition);
    struct site_select select = rules->site->select;

    if (place != SITE_NONE) {
        const struct site_partition *partition = &rules->site->partitions.at[place];

        select = partition->select;
        if (select.unit != SELECT_NODE && partition->max_cpus_per_node < (double)rules->most_cpus) {
            asked->partition = place;
            asked->most_cpus = GREATER(whole(partition->max_cpus_per_node), 1);
        }
    }
    asked->unit = select.unit;
    if (!select.memory)
        asked->total.memory = 0;
}

struct asked rules_ask(struct cluster_rules *rules, const struct job *job, double cores,
                       const uint64_t *eligible)
{
    struct asked asked = {.nodes = whole(job->nodes),
                          .eligible = eligible,
                          .reservation = calendar_find(rules->calendar, job->reservation),
                          .partition = SITE_NONE};

    asked.total.cpus = GREATER(whole(cores), GREATER(asked.nodes, 1));
    if (rules->without_memory < rules->count)
        asked.total.memory = whole(job->memory);
    if (rules->site)
        follow_partition(rules, job, &asked);
    if (gpus_demanded(job) > 0)
        ask_for_gpus(rules, job, &asked);
    return asked;
}

bool rules_fit_idle(const struct cluster_rules *rules, const struct demand *demand,
                    const uint64_t *nodes)
{
    const struct demand allowed = {.eligible = nodes};
    struct worth_tally tally = {0};
    size_t first = 0;

    for (size_t i = 0; i < rules->kinds.len && !tally_meets(&tally, demand); i++) {
        const struct node_kind *kind = &rules->kinds.at[i];

        tally_add(&tally, demand, demand_worth(demand, kind->size),
                  (int64_t)demand_count_allowed(&allowed, first, kind->count));
        first += kind->count;
    }
    return tally_meets(&tally, demand);
}

bool rules_fit_together(struct cluster_rules *rules, const struct job_request *request,
                        const uint64_t *nodes)
{
    if (!request_is_bounded(request))
        return rules_fit_idle(rules, &request->demand, nodes);
    VECTOR_EACH (const struct node_group, group, request->grouping->bounds) {
        bits_of_both(rules->grouped, group->nodes, nodes ? nodes : rules->all, rules->words);
        if (rules_fit_idle(rules, &request->demand, rules->grouped))
            return true;
    }
    return false;
}

/* The grain of all the nodes that the job may use; 1 if they differ. */
static uint64_t common_grain(struct cluster_rules *rules, const struct asked *asked)
{
    static const char topic;
    const uint32_t *grains = rules->grains[asked->unit];
    const void *key[] = {grains, asked->eligible};

    if (!grains)
        return 1;
    const uint32_t *known = store_recall(rules->store, &topic, key, sizeof key);
    uint32_t common = 0;

    if (known)
        return *known;
    for (size_t node = 0; node < rules->count; node++) {
        if (asked->eligible && !bit_is_set(asked->eligible, node))
            continue;
        if (common && common != grains[node])
            common = 1;
        else
            common = grains[node];
    }
    common = GREATER(common, 1);
    store_remember(rules->store, &topic, key, sizeof key,
                   store_intern(rules->store, &common, sizeof common));
    return common;
}

/* Whole cores are spread, so that 6 threads on 2 nodes are 4+2 and not 4+4. */
static struct demand spread(struct cluster_rules *rules, const struct asked *asked, uint64_t nodes)
{
    const uint64_t grain = common_grain(rules, asked);
    struct amounts total = asked->total;
    struct demand demand;

    total.cpus = GREATER(divide_up(total.cpus, grain), nodes);
    if (nodes) {
        demand = demand_on_nodes(total, nodes, asked->eligible);
        demand.total.cpus *= grain;
        for (unsigned i = 0; i < demand.tier_count; i++)
            demand.tiers[i].each.cpus *= grain;
    } else {
        total.cpus *= grain;
        demand = demand_in_slots(total, asked->eligible);
    }
    demand.grains = rules->grains[asked->unit];
    demand.whole_nodes = asked->unit == SELECT_NODE;
    return demand;
}

/* Jobs with the same nodes get the same address. */
static const uint64_t *able_nodes(struct cluster_rules *rules, const struct job_request *request)
{
    static const char topic;
    const struct asked *asked = &request->asked;
    struct asked key = *asked;

    if (!asked->gpu_types && !asks_for_share(asked) && !asked->most_cpus)
        return asked->eligible;
    key.total = demand_largest_part(&request->demand);
    key.total.cpus = asked->most_cpus ? key.total.cpus : 0;
    key.total.memory = key.nodes = key.reservation = 0;
    key.fraction = ceil(key.fraction);
    const uint64_t *nodes = store_recall(rules->store, &topic, &key, sizeof key);

    if (!nodes) {
        bits_of_both(rules->open, rules->all, asked->eligible ? asked->eligible : rules->all,
                     rules->words);
        ledger_keep_able(rules->ledger, request, &(struct stretches){0}, rules->open);
        nodes = store_intern(rules->store, rules->open, rules->words * sizeof *nodes);
        store_remember(rules->store, &topic, &key, sizeof key, nodes);
    }
    return nodes;
}

/* With 0 nodes, on any number. */
static struct job_request request_on(struct cluster_rules *rules, const struct asked *asked,
                                     uint64_t nodes)
{
    struct job_request request = {.asked = *asked, .demand = spread(rules, asked, nodes)};
    const uint64_t fewest = nodes ? nodes : divide_up(asked->total.cpus, rules->most_cpus);

    if (nodes != 1)
        request.grouping = switches_grouping(rules->switches, fewest);
    if (!rules_fit_idle(rules, &request.demand, asked->eligible))
        return request;
    request.demand.eligible = able_nodes(rules, &request);
    request.fits = rules_fit_together(rules, &request, request.demand.eligible);
    return request;
}

/* For a job with a node count, whose even spread does not fit. */
static struct job_request request_unevenly(struct cluster_rules *rules,
                                           const struct job_request *even)
{
    const struct asked *asked = &even->asked;
    const struct amounts least = {.cpus = 1, .gpus = asked->total.gpus > 0};
    struct job_request request = *even, one = *even;

    one.demand = demand_on_nodes(least, 1, asked->eligible);
    request.demand.eligible = able_nodes(rules, &one);
    const enum job_spread spread =
        rules_spread_unevenly(rules, common_grain(rules, asked), &request);

    if (spread != SPREAD_DONE) {
        request = *even;
        request.is_too_uneven = spread == SPREAD_TOO_UNEVEN;
        return request;
    }
    /* Any of the nodes may get the largest part, and must then have GPUs of the right type. */
    request.demand.eligible = able_nodes(rules, &request);
    request.fits = rules_fit_together(rules, &request, request.demand.eligible);
    return request.fits ? request : *even;
}

/* A job with too many cores for each of its GPUs cannot have a GPU on every node, and the ledger
 * must know how large a part can be. Such jobs get the fewest nodes that serve. */
static struct job_request request_exactly(struct cluster_rules *rules, const struct asked *asked)
{
    const struct job_request as_asked = request_on(rules, asked, asked->nodes);
    const bool needs_count = ledger_needs_parts(rules->ledger, &as_asked);

    if (asked->nodes > 1 && !as_asked.fits)
        return request_unevenly(rules, &as_asked);
    if (asked->nodes || asked->total.gpus > rules->gpus)
        return as_asked;
    if (!needs_count && (as_asked.fits || !asked->total.gpus))
        return as_asked;
    for (uint64_t nodes = divide_up(asked->total.cpus, rules->most_cpus);
         nodes <= LESSER(asked->total.cpus, rules->count); nodes++) {
        const struct job_request counted = request_on(rules, asked, nodes);

        if (counted.fits)
            return counted;
    }
    return as_asked;
}

struct job_request rules_request(struct cluster_rules *rules, const struct asked *asked)
{
    const struct job_request exact = request_exactly(rules, asked);
    struct asked less = *asked;

    less.total.memory =
        whole(memory_before_rounding((double)asked->total.memory, (double)asked->nodes));
    if (exact.fits || less.total.memory == asked->total.memory)
        return exact;
    struct job_request request = request_exactly(rules, &less);

    /* Requests are looked up by what was asked. */
    request.asked = *asked;
    return request.fits ? request : exact;
}

static void explain_calendar(const struct job_request *request, const struct job *job,
                             struct error *err)
{
    if (request->asked.reservation != SITE_NONE)
        error_set(err, ERROR_NO, "its reservation %.*s is over, or has too few nodes for it",
                  SHOWN(job->reservation));
    else
        error_set(err, ERROR_NO, "it needs nodes that are down or reserved, and never come back");
}

static void explain_ledger(const struct asked *asked, struct error *err)
{
    if (asked->gpu_types)
        error_set(err, ERROR_NO, "its nodes have too few GPUs of the type %.*s",
                  SHOWN(atom_text(asked->gpu_types)));
    else if (asked->most_cpus)
        error_set(err, ERROR_NO, "its partition may use only %" PRIu64 " CPUs of a node",
                  asked->most_cpus);
    else
        error_set(err, ERROR_NO, "too few of its nodes have a GPU with such a share");
}

bool rules_explain(struct cluster_rules *rules, const struct job_request *request,
                   const struct job *job, struct error *err)
{
    if (request->is_too_uneven) {
        error_set(err, ERROR_NO, "the replay cannot spread it over nodes that differ so much");
        return true;
    }
    if (!rules_fit_idle(rules, &request->demand, request->asked.eligible))
        return false;
    if (request->fits)
        explain_calendar(request, job, err);
    else if (!rules_fit_idle(rules, &request->demand, request->demand.eligible))
        explain_ledger(&request->asked, err);
    else
        error_set(err, ERROR_NO, "no one tree of switches or block has enough nodes for it");
    return true;
}
