#include "ops/placer.h"

#include "base/limits.h"
#include "base/units.h"
#include "model/view.h"

#include <stdlib.h>

/* A leaf that was taken; of a pool, these units. */
struct taking {
    uint32_t index;
    const struct idset *units;
};

struct domain {
    uint32_t leaves, index;
};

struct placer {
    struct store *store;
    struct view view;
    const struct resource *resources;
    bool *free;                    /* for each leaf that is no pool */
    const struct idset **units;    /* the free ones of each pool */
    VECTOR(struct domain) domains; /* smallest first */
    VECTOR(struct taking) log;
    struct ranges slots; /* in the log, from first up to but not including last */
    size_t near_from;    /* what the log has from here on belongs together */
    uint64_t counted_memory;
    size_t slots_made; /* since it was opened, nested ones too */
    bool in_slot, least, overfull;
};

struct savepoint {
    size_t log, slots, slots_made;
};

static int by_size(const void *left, const void *right)
{
    const struct domain *a = left, *b = right;

    return a->leaves != b->leaves ? ORDER(a->leaves, b->leaves) : ORDER(a->index, b->index);
}

/* A domain's size is its CPUs, so that like domains keep their order whatever devices they have. */
static void list_domains(struct placer *p)
{
    uint32_t count = p->view.shape->count;
    SCOPED uint32_t *cpus = memory_array(count, sizeof *cpus);

    for (uint32_t i = count; i-- > 0;) {
        const struct resource *resource = &p->resources[i];

        cpus[i] += resource->flags & RESOURCE_LEAF && type_is_cpu(resource->type);
        if (i)
            cpus[resource->parent] += cpus[i];
        if (!resource->flags && view_has(&p->view, i))
            PUSH(p->domains,
                 (struct domain){i ? 2 * cpus[i] + !cpus[i] * LIMIT_RESOURCES * 2 : UINT32_MAX, i});
    }
    /* Of nested domains with the same CPUs, the inner one goes first. */
    for (size_t i = 0; i < p->domains.len; i++) {
        uint32_t index = p->domains.at[i].index;

        for (uint32_t child = index + 1; index && child < p->resources[index].end;
             child = p->resources[child].end)
            p->domains.at[i].leaves |= !p->resources[child].flags && cpus[child] == cpus[index];
    }
    SORT(p->domains, by_size);
}

static bool takes_no_memory(const struct vertex *vertices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!text_among(text_of(vertices[i].type), "slot core pu gpu") ||
            !takes_no_memory(vertices[i].with, vertices[i].with_count))
            return false;
    return true;
}

struct placer *placer_open(struct store *store, struct node node, const struct vertex *vertices,
                           size_t count, struct error *err)
{
    struct view view;

    for (size_t i = 0; i < holds_count(node.holds); i++)
        if (node.holds->at[i].kind == HOLD_COUNT &&
            !(string_is(node.holds->at[i].type, "memory") && takes_no_memory(vertices, count)) &&
            !fail_counted(node.holds->at[i].type, err))
            return NULL;
    if (node_is_bare(node))
        fail_bare(err);
    if (node_is_bare(node) || !view_open(store, node, &view, err))
        return NULL;
    struct placer *p = memory_array(1, sizeof *p);

    *p = (struct placer){.store = store,
                         .view = view,
                         .counted_memory = holds_counted(node.holds, "memory"),
                         .resources = view.shape->resources,
                         .free = memory_array(view.shape->count, sizeof(bool)),
                         .units = memory_array(view.shape->count, sizeof(const struct idset *))};
    for (uint32_t i = 0; i < view.shape->count; i++) {
        if (!view_holds(&view, i) || !(p->resources[i].flags & RESOURCE_LEAF))
            continue;
        p->units[i] = p->resources[i].flags & RESOURCE_POOL ? pool_held(store, node, i) : NULL;
        p->free[i] = !p->units[i];
    }
    list_domains(p);
    return p;
}

void placer_close(struct placer *placer)
{
    if (!placer)
        return;
    view_close(&placer->view);
    free(placer->free);
    free((void *)placer->units);
    free(placer->domains.at);
    free(placer->log.at);
    free(placer->slots.at);
    free(placer);
}

static struct savepoint save(const struct placer *p)
{
    return (struct savepoint){p->log.len, p->slots.len, p->slots_made};
}

/* False, for the caller that gives up. */
static bool undo(struct placer *p, struct savepoint to)
{
    while (p->log.len > to.log) {
        struct taking taking = p->log.at[--p->log.len];

        p->free[taking.index] = !taking.units;
        p->units[taking.index] =
            idset_combine(p->store, SET_UNION, p->units[taking.index], taking.units);
    }
    p->slots.len = to.slots;
    p->slots_made = to.slots_made;
    return false;
}

static void take_leaf(struct placer *p, uint32_t index, const struct idset *units)
{
    PUSH(p->log, (struct taking){index, units});
    p->free[index] = false;
    p->units[index] = idset_combine(p->store, SET_SUBTRACT, p->units[index], units);
}

static void take_whole(struct placer *p, uint32_t index)
{
    for (uint32_t i = index; i < p->resources[index].end; i++)
        if (p->free[i] || p->units[i])
            take_leaf(p, i, p->units[i]);
}

/* A container can be had whole while all its cores and GPUs are free. */
static bool is_whole(const struct placer *p, uint32_t index)
{
    bool any = false;

    for (uint32_t i = index; i < p->resources[index].end; i++) {
        const struct resource *leaf = &p->resources[i];

        if (p->free[i] || p->units[i])
            any = true;
        else if (leaf->flags & RESOURCE_LEAF &&
                 (type_is_cpu(leaf->type) || string_is(leaf->type, "gpu")))
            return false;
    }
    return any;
}

static bool is_wanted(const struct placer *p, const struct vertex *v, uint32_t index)
{
    const struct resource *resource = &p->resources[index];
    const struct idset *ids;
    struct error ignored;

    if (resource->type != v->type || !v->id)
        return resource->type == v->type;
    if (idset_parse(p->store, text_of(v->id), LIMIT_ID, &ids, &ignored))
        return idset_has(ids, resource->id);
    return string_is(
        attr_text(p->store, resource_attr(p->view.node.profile, p->view.shape, index, "name")),
        v->id);
}

/* Each unit of a pool counts scale times. */
static uint64_t available(const struct placer *p, const struct vertex *v, uint32_t domain,
                          uint64_t scale)
{
    uint64_t amount = 0;

    for (uint32_t i = domain; i < p->resources[domain].end; i++)
        if (is_wanted(p, v, i))
            amount = p->resources[i].flags & RESOURCE_POOL
                         ? scaled_sum(amount, idset_count(p->units[i]), scale)
                         : amount + is_whole(p, i);
    return amount;
}

static uint64_t acceptable(const struct placer *p, const struct count *count, uint64_t limit)
{
    return count_at_most(count, p->least ? LESSER(limit, count->min) : limit);
}

/* Where to start looking: at what was last taken for the same slot, if that is in the domain. */
static uint32_t anchor(const struct placer *p, uint32_t domain)
{
    uint32_t last = p->log.len > p->near_from ? LAST(p->log).index : domain;

    return shape_contains(p->view.shape, domain, last) ? last : domain;
}

static void take_units(struct placer *p, const struct vertex *v, uint32_t domain, uint64_t amount)
{
    uint32_t start = anchor(p, domain);

    for (int special = 0; special <= 1; special++) {
        for (uint32_t at = start; amount && at != p->resources[domain].parent;
             at = p->resources[at].parent) {
            for (uint32_t i = at; amount && i < p->resources[at].end; i++) {
                if (!p->units[i] || !is_wanted(p, v, i) ||
                    (!special && attrs_get(p->resources[i].attrs, "kind")))
                    continue;
                take_leaf(p, i, idset_slice(p->store, p->units[i], 0, amount));
                amount -= idset_count(LAST(p->log).units);
            }
        }
    }
}

static uint32_t nearest_with(const struct placer *p, const struct vertex *v, uint32_t domain,
                             uint64_t amount)
{
    for (uint32_t at = anchor(p, domain); at != domain; at = p->resources[at].parent)
        if (available(p, v, at, 1) >= amount)
            return at;
    for (size_t i = 0; i < p->domains.len; i++)
        if (shape_contains(p->view.shape, domain, p->domains.at[i].index) &&
            available(p, v, p->domains.at[i].index, 1) >= amount)
            return p->domains.at[i].index;
    return domain;
}

static bool is_pool(const struct placer *p, const struct vertex *v)
{
    const struct shape_type *type = shape_type(p->view.shape, v->type);

    return type && type->pools;
}

static bool place_plain(struct placer *p, const struct vertex *v, uint32_t domain)
{
    const uint64_t scale =
        v->unit ? vertex_scale(v, node_unit(p->store, p->view.node, v->type)) : 1;
    uint64_t amount = acceptable(p, &v->count, available(p, v, domain, scale));

    if (!amount)
        return false;
    if (is_pool(p, v)) {
        take_units(p, v, domain, scaled_units(amount, scale));
        return true;
    }
    domain = nearest_with(p, v, domain, amount);
    for (uint32_t i = domain; amount && i < p->resources[domain].end; i++) {
        if (is_wanted(p, v, i) && is_whole(p, i)) {
            take_whole(p, i);
            amount--;
        }
    }
    return true;
}

static bool place_together(struct placer *p, const struct vertex *vertices, size_t count,
                           uint32_t domain);

static bool place_slot(struct placer *p, const struct vertex *v, uint32_t domain)
{
    bool nested = p->in_slot;
    size_t start = p->log.len;

    if (p->overfull)
        return false;
    p->in_slot = true;
    p->near_from = nested ? p->near_from : start;
    bool ok = place_together(p, v->with, v->with_count, domain) && p->log.len > start;

    p->in_slot = nested;
    if (ok && !nested)
        PUSH(p->slots, (struct range){start, p->log.len});
    p->overfull = p->overfull || (ok && ++p->slots_made > LIMIT_SLOTS);
    return ok;
}

/* Tries the containers from *next on. */
static bool place_container(struct placer *p, const struct vertex *v, uint32_t domain,
                            uint32_t *next)
{
    while (*next < p->resources[domain].end) {
        uint32_t index = (*next)++;
        bool exclusive = v->exclusive == EXCLUSIVE_YES;

        if (is_wanted(p, v, index) && (!exclusive || is_whole(p, index)) &&
            place_together(p, v->with, v->with_count, index)) {
            if (exclusive)
                take_whole(p, index);
            return true;
        }
    }
    return false;
}

static bool place(struct placer *p, const struct vertex *v, uint32_t domain)
{
    SCOPED VECTOR(struct savepoint) after = {0};
    bool slot = string_is(v->type, "slot");
    uint32_t next = domain;

    if (!v->with_count)
        return place_plain(p, v, domain);
    PUSH(after, save(p));
    while (after.len <= (p->least ? v->count.min : v->count.max) &&
           (slot ? place_slot(p, v, domain) : place_container(p, v, domain, &next)))
        PUSH(after, save(p));
    uint64_t kept = acceptable(p, &v->count, after.len - 1);

    undo(p, after.at[kept]);
    return kept;
}

/* Devices go first, since they are fewest; cores go near them, and memory near the cores. */
static bool place_all(struct placer *p, const struct vertex *vertices, size_t count,
                      uint32_t domain)
{
    struct savepoint before = save(p);

    for (int turn = 0; turn < 3; turn++) {
        for (const struct vertex *v = vertices; v < vertices + count; v++) {
            int its_turn = is_pool(p, v) ? 2 : type_is_cpu(v->type) ? 1 : 0;

            if (its_turn == turn && !place(p, v, domain))
                return undo(p, before);
        }
    }
    return true;
}

/* A range takes the most that it can get, and each slot finds a domain of its own. */
static bool wants_all_of_domain(const struct placer *p, const struct vertex *vertices, size_t count)
{
    for (const struct vertex *v = vertices; v < vertices + count; v++)
        if ((!p->least && v->count.min != v->count.max) || string_is(v->type, "slot") ||
            wants_all_of_domain(p, v->with, v->with_count))
            return true;
    return false;
}

static bool place_together(struct placer *p, const struct vertex *vertices, size_t count,
                           uint32_t domain)
{
    for (size_t i = 0; !wants_all_of_domain(p, vertices, count) && i < p->domains.len; i++) {
        uint32_t inner = p->domains.at[i].index;

        if (inner != domain && shape_contains(p->view.shape, domain, inner) &&
            place_all(p, vertices, count, inner))
            return true;
    }
    return place_all(p, vertices, count, domain);
}

static void add_leaf(const struct placer *p, struct hold_list *list, uint32_t index,
                     const struct idset *units)
{
    if (units)
        hold_add_units(list, p->view.shape, index, units);
    else
        hold_add_ids(list, p->resources[index].type,
                     idset_run(p->store, p->resources[index].id, 1));
}

static const struct holds *holds_of_log(const struct placer *p, size_t first, size_t end)
{
    SCOPED struct hold_list list = {0};

    for (size_t i = first; i < end; i++)
        add_leaf(p, &list, p->log.at[i].index, p->log.at[i].units);
    return holds_settle(p->store, p->view.node.profile, holds_take(p->store, &list), NULL);
}

void placer_take(struct placer *placer, const struct vertex *vertices, size_t count,
                 const struct holds **holds, struct slot_list *slots, uint64_t *next_slot)
{
    placer->log.len = placer->slots.len = placer->near_from = 0;
    placer->least = false;
    /* Where one greedy range starves the rest, all ranges fall back on their least. */
    if (!place_together(placer, vertices, count, 0) &&
        wants_all_of_domain(placer, vertices, count)) {
        placer->least = true;
        place_together(placer, vertices, count, 0);
    }
    *holds = holds_of_log(placer, 0, placer->log.len);
    for (size_t i = 0; slots && i < placer->slots.len; i++)
        PUSH(*slots, (struct slot){(*next_slot)++, holds_of_log(placer, placer->slots.at[i].first,
                                                                placer->slots.at[i].last)});
}

size_t placer_slots(const struct placer *placer)
{
    return placer->overfull ? LIMIT_SLOTS + 1 : placer->slots_made;
}

bool too_many_slots(struct error *err)
{
    return FAIL(err, "more than the limit of %d slots in a node", LIMIT_SLOTS);
}

const struct holds *placer_left(struct placer *placer)
{
    SCOPED struct hold_list list = {0};

    if (placer->counted_memory)
        hold_add_count(&list, atom_of(placer->store, "memory"), placer->counted_memory);
    for (uint32_t i = 0; i < placer->view.shape->count; i++)
        if (placer->free[i] || placer->units[i])
            add_leaf(placer, &list, i, placer->units[i]);
    return holds_settle(placer->store, placer->view.node.profile, holds_take(placer->store, &list),
                        NULL);
}
