#include "sets/place/placer_state.h"

#include "base/limits.h"
#include "base/units.h"

struct savepoint {
    size_t log, slots, slots_made;
};

static struct savepoint save(const struct placer *p)
{
    return (struct savepoint){p->log.len, p->slots.len, p->slots_made};
}

/* False, for the caller that gives up. */
static bool undo(struct placer *p, struct savepoint to)
{
    while (p->log.len > to.log) {
        struct taken_leaf taking = p->log.at[--p->log.len];

        if (!share_is_none(taking.share)) {
            p->free[taking.index] = share_is_whole(taking.before);
            p->shares[taking.index] = p->free[taking.index] ? SHARE_NONE : taking.before;
            continue;
        }
        p->free[taking.index] = !taking.units;
        p->units[taking.index] =
            idset_combine(p->store, SET_UNION, p->units[taking.index], taking.units);
    }
    p->slots.len = to.slots;
    p->slots_made = to.slots_made;
    return false;
}

static uint64_t acceptable(const struct placer *p, const struct count *count, uint64_t limit)
{
    return count_at_most(count, p->least ? LESSER(limit, count->min) : limit);
}

enum { MOST_LOOKED_BACK = 256 };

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
                if (!p->units[i] || !placer_wants(p, v, i) ||
                    (!special && attrs_get(p->resources[i].attrs, "kind")))
                    continue;
                placer_take_leaf(p, i, idset_slice(p->store, p->units[i], 0, amount));
                amount -= idset_count(LAST(p->log).units);
            }
        }
    }
}

static uint32_t nearest_with(const struct placer *p, const struct vertex *v, uint32_t domain,
                             uint64_t amount)
{
    for (uint32_t at = anchor(p, domain); at != domain; at = p->resources[at].parent)
        if (placer_available(p, v, at, 1, amount) >= amount)
            return at;
    for (size_t i = placer_first_domain(p, v); i < p->domains.len; i++)
        if (shape_contains(p->view.shape, domain, p->domains.at[i].index) &&
            placer_available(p, v, p->domains.at[i].index, 1, amount) >= amount)
            return p->domains.at[i].index;
    return domain;
}

static bool is_pool(const struct placer *p, const struct vertex *v)
{
    const struct shape_type *type = shape_type(p->view.shape, v->type);

    return type && type->pools;
}

static bool is_device(const struct placer *p, const struct vertex *v)
{
    return !v->with_count && !type_is_cpu(v->type) && !type_is_structure(v->type) && !is_pool(p, v);
}

static bool is_wired_gpu(const struct placer *p, const struct vertex *v)
{
    if (v->is_share)
        return true;
    return type_is_accelerator(v->type) && is_device(p, v) &&
           shape_total(p->view.shape, v->type) <= MOST_WIRED_GPUS;
}

static void take_gpus(struct placer *p, const struct vertex *v, struct siblings siblings,
                      uint32_t domain, uint64_t amount)
{
    SCOPED struct indexes chosen = {0};

    placer_choose_gpus(p, v, siblings, domain, amount, &chosen);
    for (size_t i = 0; i < chosen.len; i++) {
        if (v->is_share)
            placer_take_share(p, chosen.at[i], placer_share_for(p, v, chosen.at[i]));
        else
            placer_take_whole(p, chosen.at[i]);
    }
}

static void take_first(struct placer *p, const struct vertex *v, uint32_t domain, uint64_t amount)
{
    for (uint32_t i = placer_first(p, v, domain); amount && i < p->resources[domain].end; i++) {
        if (placer_wants(p, v, i) && placer_is_whole(p, i)) {
            placer_take_whole(p, i);
            amount--;
        }
    }
}

static bool place_plain(struct placer *p, const struct vertex *v, struct siblings siblings,
                        uint32_t domain)
{
    const uint64_t scale = placer_scale(p, v);
    const uint64_t available = placer_available(p, v, domain, scale, v->count.max);
    const uint64_t amount = acceptable(p, &v->count, available);

    if (!amount)
        return false;
    if (is_pool(p, v) && string_is(v->type, "memory"))
        placer_take_memory(p, v, domain, scaled_units(amount, scale));
    else if (is_pool(p, v))
        take_units(p, v, domain, scaled_units(amount, scale));
    else if (is_wired_gpu(p, v))
        take_gpus(p, v, siblings, domain, amount);
    else if (placer_has_device(p, domain))
        placer_take_near_devices(p, v, domain, amount);
    else
        take_first(p, v, nearest_with(p, v, domain, amount), amount);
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
    /* An inner slot keeps near what the outer one took, but looking at all of that for each of
     * thousands would cost their square. */
    if (!nested)
        p->near_from = start;
    else if (start - p->near_from > MOST_LOOKED_BACK)
        p->near_from = start - MOST_LOOKED_BACK;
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

        if (placer_wants(p, v, index) && (!exclusive || placer_is_whole(p, index)) &&
            place_together(p, v->with, v->with_count, index)) {
            if (exclusive)
                placer_take_whole(p, index);
            return true;
        }
    }
    return false;
}

static bool place(struct placer *p, const struct vertex *v, struct siblings siblings,
                  uint32_t domain)
{
    SCOPED VECTOR(struct savepoint) after = {0};
    bool slot = string_is(v->type, "slot");
    uint32_t next = domain;

    if (!v->with_count)
        return place_plain(p, v, siblings, domain);
    PUSH(after, save(p));
    while (after.len <= (p->least ? v->count.min : v->count.max)) {
        if (slot && !place_slot(p, v, domain))
            break;
        if (!slot && !place_container(p, v, domain, &next))
            break;
        PUSH(after, save(p));
    }
    uint64_t kept = acceptable(p, &v->count, after.len - 1);

    undo(p, after.at[kept]);
    return kept;
}

/* GPUs go first, since they are fewest. Other devices and cores go near them, and memory near the
 * cores. GPUs of a named model or size go before those of any, which could use them up. */
enum turn { TURN_MODELS, TURN_FIRST, TURN_DEVICES, TURN_SLOTS, TURN_CPUS, TURN_POOLS, TURNS };

static enum turn turn_of(const struct placer *p, const struct vertex *v)
{
    if (v->model || v->gpu_memory)
        return TURN_MODELS;
    if (type_is_cpu(v->type))
        return TURN_CPUS;
    if (is_pool(p, v))
        return TURN_POOLS;
    if (string_is(v->type, "slot") && p->in_slot)
        return TURN_SLOTS;
    if (is_device(p, v) && !type_is_accelerator(v->type))
        return TURN_DEVICES;
    return TURN_FIRST;
}

static bool place_all(struct placer *p, const struct vertex *vertices, size_t count,
                      uint32_t domain)
{
    const struct siblings siblings = {vertices, count};
    struct savepoint before = save(p);

    for (enum turn turn = TURN_MODELS, next; turn < TURNS; turn = next) {
        next = TURNS;
        for (const struct vertex *v = vertices; v < vertices + count; v++) {
            const enum turn own = turn_of(p, v);

            if (own == turn && !place(p, v, siblings, domain))
                return undo(p, before);
            if (own > turn)
                next = LESSER(next, own);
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

static const struct vertex *gpus_among(const struct placer *p, struct siblings siblings)
{
    for (const struct vertex *v = siblings.at; v < siblings.at + siblings.count; v++)
        if (is_wired_gpu(p, v))
            return v;
    return NULL;
}

/* False if the domain has too few GPUs. */
static bool rate_gpus(const struct placer *p, const struct vertex *gpus, struct siblings siblings,
                      uint32_t domain, struct gpu_merit *merit)
{
    SCOPED struct indexes chosen = {0};

    if (placer_available(p, gpus, domain, 1, gpus->count.min) < gpus->count.min)
        return false;
    *merit = placer_choose_gpus(p, gpus, siblings, domain, gpus->count.min, &chosen);
    return true;
}

/* Takes the smallest domain within this one that fits, and whose GPUs are as good as any. */
static bool place_inside(struct placer *p, struct siblings siblings, uint32_t domain)
{
    const struct vertex *gpus = gpus_among(p, siblings);
    struct gpu_merit best, merit;

    if (gpus && !rate_gpus(p, gpus, siblings, domain, &best))
        return false;
    for (size_t i = placer_first_common_domain(p, siblings); i < p->domains.len; i++) {
        const uint32_t inner = p->domains.at[i].index;

        if (inner == domain || !shape_contains(p->view.shape, domain, inner))
            continue;
        if (gpus && !rate_gpus(p, gpus, siblings, inner, &merit))
            continue;
        if (gpus && gpu_merit_compare(&merit, &best) < 0)
            continue;
        if (place_all(p, siblings.at, siblings.count, inner))
            return true;
    }
    return false;
}

/* Vertices with GPUs of their own stay near those. Others follow the devices of the slot that
 * they are in, wherever the smallest domain may be. */
static bool place_together(struct placer *p, const struct vertex *vertices, size_t count,
                           uint32_t domain)
{
    const size_t near_from = p->near_from;
    const struct siblings siblings = {vertices, count};
    bool placed = false;

    if (gpus_among(p, siblings))
        p->near_from = p->log.len;
    if (!wants_all_of_domain(p, vertices, count) && !placer_has_device(p, domain))
        placed = place_inside(p, siblings, domain);
    if (!placed)
        placed = place_all(p, vertices, count, domain);
    p->near_from = near_from;
    return placed;
}

static void add_leaf(const struct placer *p, struct hold_list *list, uint32_t index,
                     const struct idset *units, struct share share)
{
    const struct resource *leaf = &p->resources[index];

    if (units)
        hold_add_units(list, p->view.shape, index, units);
    else if (!share_is_none(share))
        hold_add_share(list, leaf->type, leaf->id, share);
    else
        hold_add_ids(list, leaf->type, idset_run(p->store, leaf->id, 1));
}

static const struct holds *holds_of_log(const struct placer *p, size_t first, size_t end)
{
    SCOPED struct hold_list list = {0};

    for (size_t i = first; i < end; i++)
        add_leaf(p, &list, p->log.at[i].index, p->log.at[i].units, p->log.at[i].share);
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
    const struct holds *holds = placer->view.node.holds;
    SCOPED struct hold_list list = {0};

    if (placer->counted_memory)
        hold_add_count(&list, atom_of(placer->store, "memory"), placer->counted_memory);
    for (size_t i = 0; i < holds_count(holds); i++)
        if (holds->at[i].kind == HOLD_SHARE && holds->at[i].pool == NO_ID)
            hold_add(&list, holds->at[i]);
    for (uint32_t i = 0; i < placer->view.shape->count; i++) {
        const struct share share = placer->shares ? placer->shares[i] : SHARE_NONE;

        if (placer->free[i] || placer->units[i] || !share_is_none(share))
            add_leaf(placer, &list, i, placer->units[i], share);
    }
    return holds_settle(placer->store, placer->view.node.profile, holds_take(placer->store, &list),
                        NULL);
}
