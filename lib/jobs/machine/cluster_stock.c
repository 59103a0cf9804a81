#include "jobs/machine/cluster_stock_state.h"

#include "sets/place/device_choice.h"

#include <stdlib.h>

static int by_size(const void *left, const void *right)
{
    const struct stock_node *a = left, *b = right;

    if (a->size.gpus != b->size.gpus)
        return ORDER(a->size.gpus, b->size.gpus);
    if (a->size.cpus != b->size.cpus)
        return ORDER(a->size.cpus, b->size.cpus);
    if (a->size.memory != b->size.memory)
        return ORDER(a->size.memory, b->size.memory);
    return a->run != b->run ? ORDER(a->run, b->run) : ORDER(a->offset, b->offset);
}

/* No job is given these. */
static uint64_t count_unusable_gpus(struct node node)
{
    const struct shape *shape = node.profile->shape;
    const struct shape_type *gpus = shape ? shape_type(shape, "gpu") : NULL;
    const struct idset *held = holds_ids(node.holds, "gpu", HOLD_IDS);
    uint64_t count = 0;

    for (uint32_t i = 0; gpus && i < gpus->count; i++)
        count += idset_has(held, shape->resources[gpus->by_id[i]].id) &&
                 !device_works(node.profile, shape, gpus->by_id[i]);
    return count;
}

static bool add_nodes(struct stock *stock, const struct run *run, struct error *err)
{
    const char *cpu = counted_type(run->node, stock->cpus_are);
    struct amounts size;
    struct error ignored;

    if (!node_amount(stock->store, run->node, cpu, &size.cpus, err))
        return run_blame(run, err);
    if (!node_amount(stock->store, run->node, "gpu", &size.gpus, err))
        return run_blame(run, err);
    size.gpus -= count_unusable_gpus(run->node);
    if (GREATER(size.cpus, size.gpus) > UINT32_MAX) {
        error_set(err, ERROR_UNKNOWN, "has too many processors or GPUs to simulate");
        return run_blame(run, err);
    }
    if (!node_amount(stock->store, run->node, "memory", &size.memory, &ignored) || !size.memory)
        size.memory = MEMORY_UNCOUNTED;
    if (!size.cpus)
        return true;
    const struct node_layout *layout = layout_of(stock->store, run->node, cpu);
    uint64_t *busy = store_array(stock->store, run->count * layout->words, sizeof *busy);

    for (uint32_t i = 0; i < run->count; i++)
        PUSH(stock->nodes, (struct stock_node){run, layout, busy + i * layout->words, size, i,
                                               (uint32_t)stock->nodes.len});
    return true;
}

static bool list_nodes(struct stock *stock, struct error *err)
{
    for (size_t i = 0; i < stock->set->run_count; i++)
        if (!add_nodes(stock, &stock->set->runs[i], err))
            return false;
    if (!stock->nodes.len)
        return FAIL(err, "the set has no cores to run jobs on");
    SORT(stock->nodes, by_size);
    stock->sizes = memory_array(stock->nodes.len, sizeof *stock->sizes);
    for (size_t i = 0; i < stock->nodes.len; i++)
        stock->sizes[i] = stock->nodes.at[i].size;
    return true;
}

struct stock *stock_create(struct store *store, const struct rset *cluster, enum cpus_are cpus_are,
                           struct error *err)
{
    struct stock *stock = memory_array(1, sizeof *stock);

    stock->cpus_are = cpus_are;
    stock->store = store_create();
    put_rset(store, &stock->text, cluster);
    stock->set = rset_read(stock->store, text_of(buffer_string(&stock->text)), err);
    if (!stock->set || !list_nodes(stock, err)) {
        stock_destroy(stock);
        return NULL;
    }
    stock->jobs = store_array(stock->store, stock->nodes.len, sizeof *stock->jobs);
    stock->in_use =
        store_array(stock->store, stock->nodes.len / WORD_BITS + 1, sizeof *stock->in_use);
    stock->mark = store_mark(stock->store);
    return stock;
}

void stock_destroy(struct stock *stock)
{
    if (!stock)
        return;
    while (stock->leases.len)
        stock_give_back(stock, LAST(stock->leases));
    free((void *)stock->leases.at);
    free(stock->nodes.at);
    free(stock->hosts.at);
    free(stock->sizes);
    free(stock->text.at);
    store_destroy(stock->store);
    free(stock);
}

const struct amounts *stock_sizes(const struct stock *stock, size_t *count)
{
    *count = stock->nodes.len;
    return stock->sizes;
}

const struct rset *stock_set(const struct stock *stock)
{
    return stock->set;
}

struct store *stock_store(const struct stock *stock)
{
    return stock->store;
}

const struct run *stock_run(const struct stock *stock, size_t node)
{
    return stock->nodes.at[node].run;
}

const struct node_layout *stock_layout(const struct stock *stock, size_t node)
{
    return stock->nodes.at[node].layout;
}

static int by_host(const void *left, const void *right)
{
    const struct stock_host *a = left, *b = right;
    const int order = family_compare(a->family, b->family);

    return order ? order : ORDER(a->number, b->number);
}

static void list_hosts(struct stock *stock)
{
    for (size_t i = 0; i < stock->nodes.len; i++) {
        const struct stock_node *node = &stock->nodes.at[i];

        if (node->run->family)
            PUSH(stock->hosts,
                 (struct stock_host){node->run->family, node->run->first + node->offset, i});
    }
    SORT(stock->hosts, by_host);
}

/* The place of the first host that is not before this one. */
static size_t host_place(const struct stock *stock, const struct family *family, uint64_t number)
{
    const struct stock_host wanted = {family, number, 0};
    size_t low = 0, high = stock->hosts.len;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (by_host(&stock->hosts.at[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void stock_find_hosts(struct stock *stock, const struct hostlist *hosts, struct node_indexes *nodes)
{
    if (!stock->hosts.len)
        list_hosts(stock);
    nodes->len = 0;
    VECTOR_EACH (const struct span, span, *hosts) {
        const size_t end = host_place(stock, span->family, span->first + span->count);

        for (size_t i = host_place(stock, span->family, span->first); i < end; i++)
            PUSH(*nodes, stock->hosts.at[i].node);
    }
}
