#include "jobs/machine/cluster_rules.h"

#include "jobs/workload/constraints.h"

#include <stdlib.h>

static uint64_t *no_nodes(const struct cluster_rules *rules)
{
    return store_array(rules->store, rules->words, sizeof(uint64_t));
}

static void measure(struct cluster_rules *rules)
{
    uint64_t *all = no_nodes(rules);

    for (size_t node = 0; node < rules->count; node++) {
        const struct amounts size = rules->sizes[node];

        if (!rules->kinds.len || !amounts_equal(LAST(rules->kinds).size, size))
            PUSH(rules->kinds, (struct node_kind){.size = size});
        LAST(rules->kinds).count++;
        rules->without_memory += size.memory == MEMORY_UNCOUNTED;
        rules->gpus += size.gpus;
        rules->most_cpus = GREATER(rules->most_cpus, size.cpus);
        bit_set(all, node);
    }
    rules->all = all;
}

/* Returns whether any node has GPUs of two types. */
static bool look_at_gpus(struct cluster_rules *rules)
{
    bool mixed = false;

    for (size_t node = 0; node < rules->count; node++) {
        const struct node_layout *layout = stock_layout(rules->stock, node);

        ARRAY_EACH (const struct layout_gpu, gpu, layout->gpus, layout->gpu_count) {
            rules->lists_gpus = true;
            rules->knows_types = rules->knows_types || gpu->type;
            rules->most_shares = GREATER(rules->most_shares, gpu->shares);
            mixed = mixed || gpu->type != layout->gpus->type ||
                    gpu->mig_profile != layout->gpus->mig_profile;
        }
    }
    return mixed;
}

static uint32_t grain_of(const struct cluster_rules *rules, size_t node, enum select_unit unit)
{
    const struct cpu_row *cpus = stock_layout(rules->stock, node)->cpus;

    if (unit == SELECT_NODE)
        return (uint32_t)rules->sizes[node].cpus;
    return unit == SELECT_SOCKET ? cpus->per_socket : cpus->per_core;
}

static void add_grains(struct cluster_rules *rules, enum select_unit unit)
{
    if (unit == SELECT_CPU || rules->grains[unit])
        return;
    SCOPED uint32_t *grains = memory_array(rules->count, sizeof *grains);
    bool matter = unit == SELECT_NODE;

    for (size_t node = 0; node < rules->count; node++) {
        grains[node] = grain_of(rules, node, unit);
        matter = matter || grains[node] > 1;
    }
    if (matter)
        rules->grains[unit] = store_copy(rules->store, grains, rules->count, sizeof *grains);
}

/* Returns whether any partition may have only some of a node's CPUs. */
static bool look_at_partitions(struct cluster_rules *rules)
{
    bool limited = false;

    add_grains(rules, rules->site->select.unit);
    VECTOR_EACH (const struct site_partition, partition, rules->site->partitions) {
        add_grains(rules, partition->select.unit);
        limited = limited || partition->max_cpus_per_node < (double)rules->most_cpus;
    }
    return limited;
}

static void warn_of_gaps(const struct cluster_rules *rules, const struct workload_survey *survey,
                         struct error *err)
{
    if (survey->with_memory && rules->without_memory &&
        (!rules->site || rules->site->select.memory))
        error_warn(err, "the set gives no memory for %zu of %zu nodes, so any job's fits there",
                   rules->without_memory, rules->count);
    if (survey->with_gpu_types && rules->gpus && !rules->knows_types)
        error_warn(err, "%zu of %zu jobs run on GPUs of any type, since the set names none",
                   survey->with_gpu_types, survey->jobs);
    if (survey->with_shards && rules->gpus && !rules->most_shares)
        error_warn(
            err, "%zu of %zu jobs take a whole GPU for their shards or MPS, since the set has none",
            survey->with_shards, survey->jobs);
}

struct cluster_rules *cluster_rules_create(struct stock *stock, const struct site *site,
                                           const struct workload_survey *survey, struct error *err)
{
    struct cluster_rules *rules = memory_array(1, sizeof *rules);

    *rules = (struct cluster_rules){.store = store_create(), .stock = stock};
    if (site && site->has_configuration)
        rules->site = site;
    rules->sizes = stock_sizes(stock, &rules->count);
    rules->words = rules->count / WORD_BITS + 1;
    rules->open = no_nodes(rules);
    rules->light = no_nodes(rules);
    rules->grouped = no_nodes(rules);
    measure(rules);
    const bool mixed = look_at_gpus(rules);
    rules->limits_partitions = rules->site && look_at_partitions(rules);
    const bool names_gpus = (mixed && survey->with_gpu_types) ||
                            (rules->most_shares && survey->with_shards) ||
                            (rules->lists_gpus && survey->with_gpu_fractions);

    rules->calendar = calendar_create(stock, site);
    rules->ledger = ledger_create(stock, rules->calendar, names_gpus);
    rules->switches = switches_create(stock, rules->site != NULL);
    const bool divided = rules->calendar && calendar_add_divided(rules->calendar, rules->open);

    rules->plain =
        !divided && !names_gpus && !rules->limits_partitions && !switches_bind(rules->switches);
    rules->has_preferences = (site && site->reservations.len) ||
                             switches_grouping(rules->switches, rules->count) ||
                             switches_weights(rules->switches)->len;
    warn_of_gaps(rules, survey, err);
    return rules;
}

void cluster_rules_destroy(struct cluster_rules *rules)
{
    switches_destroy(rules->switches);
    ledger_destroy(rules->ledger);
    calendar_destroy(rules->calendar);
    store_destroy(rules->store);
    free((void *)rules->partial.at);
    free(rules->kinds.at);
    free(rules);
}

bool rules_only_count(const struct cluster_rules *rules)
{
    for (size_t unit = 0; unit < COUNT_OF(rules->grains); unit++)
        if (rules->grains[unit])
            return false;
    return !rules->calendar && !switches_bind(rules->switches) && !rules->limits_partitions;
}

static const uint64_t *find_partition_nodes(struct cluster_rules *rules, struct text partitions)
{
    uint64_t *nodes = no_nodes(rules);
    bool is_in = false, any = false;

    for (size_t node = 0; node < rules->count; node++) {
        const struct run *run = stock_run(rules->stock, node);

        if (!node || run != stock_run(rules->stock, node - 1))
            is_in = lists_meet(partitions, node_list_of(rules->store, stock_set(rules->stock),
                                                        run->node, "partition"));
        if (is_in)
            bit_set(nodes, node);
        any = any || is_in;
    }
    return any ? nodes : rules->all;
}

const struct partition_nodes *rules_partition(struct cluster_rules *rules, const struct job *job)
{
    static const char topic;
    const char *name = atom(rules->store, job->partition.len ? job->partition : text_of(""));
    const struct partition_nodes *known = store_recall(rules->store, &topic, &name, sizeof name);

    if (known)
        return known;
    struct partition_nodes *partition = store_array(rules->store, 1, sizeof *partition);

    partition->nodes = find_partition_nodes(rules, atom_text(name));
    for (size_t node = 0; node < rules->count; node++) {
        struct amounts size = rules->sizes[node];

        if (!bit_is_set(partition->nodes, node))
            continue;
        if (size.memory == MEMORY_UNCOUNTED)
            size.memory = 0;
        partition->size = amounts_plus(partition->size, size);
        partition->count++;
    }
    store_remember(rules->store, &topic, &name, sizeof name, partition);
    return partition;
}

void rules_close(struct cluster_rules *rules, const struct job_request *request,
                 const struct job *job, uint64_t *closed)
{
    memcpy(rules->open, rules_partition(rules, job)->nodes, rules->words * sizeof *rules->open);
    if (request->asked.reservation != SITE_NONE)
        calendar_keep_present(rules->calendar, request->asked.reservation, rules->open);
    bits_add(closed, rules->open, rules->words);
}
