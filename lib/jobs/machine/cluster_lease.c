/* What a job holds, and the set that says so. Of each node the set has the ids of cores and GPUs,
 * an amount of memory, and no more of the machine than gives those ids their meaning. Which bytes
 * a job had is left out: it would differ on every node of a wide job. */
#include "jobs/machine/cluster_stock_state.h"

#include <inttypes.h>
#include <stdlib.h>

struct lease_part {
    const struct stock_node *node;
    uint64_t *bits;
    struct amounts amounts;
    const struct gpu_grant *shared; /* only while the lease is made */
};

struct lease {
    size_t place; /* among the stock's leases */
    size_t count;
    struct lease_part parts[]; /* their bits follow */
};

ORDER_BY(by_place, struct lease_part, node->place)

static struct lease *lease_create(struct stock *stock, const struct booking *booking)
{
    size_t words = 0;

    for (size_t i = 0; i < booking->count; i++)
        words += stock->nodes.at[booking->parts[i].node].layout->words;
    struct lease *lease = memory_array(1, sizeof *lease + booking->count * sizeof *lease->parts +
                                              words * sizeof(uint64_t));
    uint64_t *bits = (uint64_t *)(lease->parts + booking->count);

    lease->place = stock->leases.len;
    lease->count = booking->count;
    for (size_t i = 0; i < booking->count; i++) {
        const struct stock_node *node = &stock->nodes.at[booking->parts[i].node];

        lease->parts[i] = (struct lease_part){node, bits, booking->parts[i].amounts, NULL};
        bits += node->layout->words;
        stock->jobs[booking->parts[i].node]++;
        bit_set(stock->in_use, booking->parts[i].node);
    }
    PUSH(stock->leases, lease);
    return lease;
}

static void take_parts(const struct booking *booking, const struct gpu_grants *grants,
                       struct lease *lease)
{
    size_t next = 0;

    for (size_t i = 0; i < lease->count; i++) {
        struct lease_part *part = &lease->parts[i];
        const struct node_layout *layout = part->node->layout;
        const size_t first = next;

        for (; next < grants->len && grants->at[next].node == booking->parts[i].node; next++) {
            bit_set(part->bits, layout->cpus->count + grants->at[next].gpu);
            if (!share_is_whole(grants->at[next].share))
                part->shared = &grants->at[next];
        }
        if (first == next)
            layout_choose_gpus(layout, part->amounts.gpus, part->node->busy, part->bits);
        layout_choose_cpus(layout, part->amounts.cpus, part->node->busy, part->bits);
    }
}

static void add_cpus(struct store *store, const struct lease_part *part, struct hold_list *list)
{
    const struct node_layout *layout = part->node->layout;
    const struct cpu_row *row = layout->cpus;
    SCOPED struct ranges ids = {0};

    if (!row->count)
        hold_add_count(list, row->type, part->amounts.cpus);
    for (size_t i = 0; i < row->count; i++)
        if (bit_is_set(part->bits, i))
            ranges_add(&ids, row->ids[i], row->ids[i]);
    hold_add_ids(list, row->type, idset_take(store, &ids));
}

static void add_gpus(struct store *store, const struct lease_part *part, struct hold_list *list)
{
    const struct node_layout *layout = part->node->layout;
    const char *type = atom_of(store, "gpu");
    SCOPED struct ranges ids = {0};

    if (part->shared) {
        hold_add_share(list, type, layout->gpus[part->shared->gpu].id, part->shared->share);
        return;
    }
    if (!layout->gpu_count)
        hold_add_count(list, type, part->amounts.gpus);
    for (size_t i = 0; i < layout->gpu_count; i++)
        if (bit_is_set(part->bits, layout->cpus->count + i))
            ranges_add(&ids, layout->gpus[i].id, layout->gpus[i].id);
    hold_add_ids(list, type, idset_take(store, &ids));
}

static const struct holds *holds_of(struct store *store, const struct lease_part *part)
{
    SCOPED struct hold_list list = {0};

    add_cpus(store, part, &list);
    add_gpus(store, part, &list);
    hold_add_count(&list, atom_of(store, "memory"), part->amounts.memory);
    return holds_take(store, &list);
}

static bool parts_alike(const struct lease_part *a, const struct lease_part *b)
{
    const struct node_layout *layout = a->node->layout;

    return layout == b->node->layout && amounts_equal(a->amounts, b->amounts) && !a->shared &&
           !b->shared && !memcmp(a->bits, b->bits, layout->words * sizeof *a->bits);
}

static const struct rset *set_of(struct stock *stock, const struct lease *lease,
                                 const struct job *record)
{
    const char *id = record->id.len ? atom(stock->store, record->id) : NULL;
    struct rset_draft draft = {
        .heading = {.job = id, .starttime = record->start, .expiration = record->end}};
    const struct holds *holds = NULL;
    struct error ignored;

    ARRAY_EACH (const struct lease_part, part, lease->parts, lease->count) {
        struct run run = run_slice(*part->node->run, part->node->offset, 1);

        if (!holds || !parts_alike(part - 1, part))
            holds = holds_of(stock->store, part);
        run.node = (struct node){part->node->layout->brief, holds};
        runs_add(&draft.runs, run);
    }
    return rset_assemble(stock->store, &draft, &ignored);
}

static void write_texts(struct stock *stock, const struct lease *lease, struct job *record)
{
    const struct rset *set = set_of(stock, lease, record);
    SCOPED struct hostlist hosts = {0};

    stock->text.len = 0;
    put_rset(stock->store, &stock->text, set);
    const size_t set_len = stock->text.len;

    rset_sorted_hosts(set, &hosts);
    put_hostlist(&stock->text, &hosts, DIALECT_FLUX);
    record->set = (struct text){stock->text.at, set_len};
    record->hosts = text_from(buffer_text(&stock->text), set_len);
}

struct lease *stock_take(struct stock *stock, const struct booking *booking,
                         const struct gpu_grants *grants, struct job *record)
{
    struct lease *lease = lease_create(stock, booking);

    take_parts(booking, grants, lease);
    sort_items(lease->parts, lease->count, sizeof *lease->parts, by_place);
    write_texts(stock, lease, record);
    store_trim(stock->store, stock->mark);
    return lease;
}

void stock_give_back(struct stock *stock, struct lease *lease)
{
    ARRAY_EACH (const struct lease_part, part, lease->parts, lease->count) {
        const size_t node = (size_t)(part->node - stock->nodes.at);

        for (size_t word = 0; word < part->node->layout->words; word++)
            part->node->busy[word] &= ~part->bits[word];
        if (!--stock->jobs[node])
            bit_clear(stock->in_use, node);
    }
    LAST(stock->leases)->place = lease->place;
    stock->leases.at[lease->place] = stock->leases.at[--stock->leases.len];
    free(lease);
}

size_t stock_count_idle(const struct stock *stock, const uint64_t *nodes)
{
    size_t count = 0;

    for (size_t word = 0; word <= stock->nodes.len / WORD_BITS; word++)
        count += (size_t)__builtin_popcountll(nodes[word] & ~stock->in_use[word]);
    return count;
}

struct type_count {
    const char *type;
    uint64_t count;
};

NAMED_VECTOR(type_counts, struct type_count);

static int by_type(const void *left, const void *right)
{
    const struct type_count *a = left, *b = right;

    return strcmp(a->type, b->type);
}

static void count_type(struct type_counts *counts, const char *type)
{
    size_t i = 0;

    while (i < counts->len && counts->at[i].type != type)
        i++;
    if (i == counts->len)
        PUSH(*counts, (struct type_count){type, 0});
    counts->at[i].count++;
}

void lease_gpu_types(const struct lease *lease, struct buffer *types, struct buffer *tres)
{
    SCOPED struct type_counts counts = {0};

    ARRAY_EACH (const struct lease_part, part, lease->parts, lease->count) {
        const struct node_layout *layout = part->node->layout;

        if (part->amounts.gpus && !layout->gpu_count)
            return;
        for (size_t i = 0; part->amounts.gpus && i < layout->gpu_count; i++) {
            if (!bit_is_set(part->bits, layout->cpus->count + i))
                continue;
            if (!layout->gpus[i].type)
                return;
            count_type(&counts, layout->gpus[i].type);
        }
    }
    SORT(counts, by_type);
    VECTOR_EACH (const struct type_count, each, counts) {
        put_separator(types, ",");
        put_string(types, each->type);
        put_separator(tres, ",");
        put_format(tres, "gres/gpu:%s=%" PRIu64, each->type, each->count);
    }
}
