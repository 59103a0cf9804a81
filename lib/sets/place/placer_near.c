/* Keeps a slot together. What it has taken so far are its anchors. Each anchor first takes an even
 * share from what is its own; what is then lacking is the nearest to any of them. */
#include "sets/place/placer_state.h"

#include "sets/place/nic_choice.h"

struct candidate {
    bool special; /* memory of another kind than the ordinary */
    uint32_t cost;
    bool contested; /* another GPU has the better claim to it */
    uint32_t index;
};

NAMED_VECTOR(candidates, struct candidate);

static bool is_special(const struct placer *p, uint32_t pool)
{
    return attrs_get(p->resources[pool].attrs, "kind");
}

static bool can_have(const struct placer *p, const struct vertex *v, uint32_t index)
{
    return p->resources[index].type == v->type && placer_can_have(p, v, index);
}

/* What the domain and another resource's subtree have in common: one of them, or NO_ID. */
static uint32_t clipped(const struct placer *p, uint32_t domain, uint32_t index)
{
    if (shape_contains(p->view.shape, domain, index))
        return index;
    return shape_contains(p->view.shape, index, domain) ? domain : NO_ID;
}

static uint64_t free_memory(const struct placer *p, uint32_t top)
{
    const struct shape_type *pools = shape_type(p->view.shape, "memory");
    uint64_t amount = 0;

    for (uint32_t i = 0; pools && i < pools->count; i++)
        if (shape_contains(p->view.shape, top, pools->by_id[i]) && !is_special(p, pools->by_id[i]))
            amount = scaled_sum(amount, idset_count(p->units[pools->by_id[i]]), 1);
    return amount;
}

static uint32_t nearest_cost(const struct placer *p, const struct vertex *v, uint32_t domain,
                             uint32_t from)
{
    const struct shape_type *type = shape_type(p->view.shape, v->type);
    uint32_t least = UINT32_MAX;

    for (uint32_t i = 0; type && i < type->count; i++)
        if (shape_contains(p->view.shape, domain, type->by_id[i]) && can_have(p, v, type->by_id[i]))
            least = LESSER(least, nearness_cost(p->near, from, type->by_id[i]));
    return least;
}

/* The siblings that bear on the choice of GPUs; each may be NULL. */
struct companions {
    const struct vertex *cpus, *memory, *nics;
};

static struct companions companions_among(struct siblings siblings)
{
    struct companions with = {0};

    for (const struct vertex *v = siblings.at; v < siblings.at + siblings.count; v++) {
        if (type_is_cpu(v->type))
            with.cpus = v;
        else if (string_is(v->type, "memory"))
            with.memory = v;
        else if (string_is(v->type, "nic"))
            with.nics = v;
    }
    return with;
}

static void add_offer(const struct placer *p, struct companions with, uint32_t domain,
                      uint32_t index, struct gpu_offers *offers)
{
    const uint32_t cpus = clipped(p, domain, nearness_cpu_home(p->near, index));
    const uint32_t memory = clipped(p, domain, nearness_memory_home(p->near, index));
    struct gpu_offer offer = {.index = index, .home = {cpus, memory}};

    if (offers->len && LAST(*offers).home[OWN_CPUS] == cpus)
        offer.free[OWN_CPUS] = LAST(*offers).free[OWN_CPUS];
    else if (with.cpus)
        offer.free[OWN_CPUS] = placer_available(p, with.cpus, cpus, 1, UINT64_MAX);
    if (with.memory)
        offer.free[OWN_MEMORY] = free_memory(p, memory);
    if (with.nics)
        offer.nic_cost = nearest_cost(p, with.nics, domain, index);
    PUSH(*offers, offer);
}

struct gpu_merit placer_choose_gpus(const struct placer *p, const struct vertex *v,
                                    struct siblings siblings, uint32_t domain, uint64_t amount,
                                    struct indexes *chosen)
{
    const struct companions with = companions_among(siblings);
    struct gpu_wish wish = {.gpus = amount};
    SCOPED struct gpu_offers offers = {0};

    if (with.cpus)
        wish.own[OWN_CPUS] = with.cpus->count.min;
    if (with.memory)
        wish.own[OWN_MEMORY] = with.memory->count.min;
    double least_room = 1;

    /* A share goes to the fullest GPU that can serve it, so that others stay whole. */
    for (uint32_t i = domain; i < p->resources[domain].end; i++) {
        if (!can_have(p, v, i))
            continue;
        const double room = share_fraction(placer_share_left(p, i));

        if (room > least_room)
            continue;
        if (room < least_room)
            offers.len = 0;
        least_room = room;
        add_offer(p, with, domain, i, &offers);
    }
    struct gpu_merit merit = gpus_choose(p->store, p->view.shape, &offers, wish, chosen);

    merit.room = least_room;
    return merit;
}

/* Appends the slot's GPUs in the domain, or else its other devices. */
static void add_devices(const struct placer *p, uint32_t domain, struct indexes *devices)
{
    bool has_gpu = false;

    for (size_t i = p->near_from; i < p->log.len; i++) {
        const uint32_t index = p->log.at[i].index;

        if (p->log.at[i].units || type_is_cpu(p->resources[index].type) ||
            !shape_contains(p->view.shape, domain, index))
            continue;
        const bool is_gpu = type_is_accelerator(p->resources[index].type);

        if (is_gpu && !has_gpu)
            devices->len = 0;
        has_gpu = has_gpu || is_gpu;
        if (is_gpu || !has_gpu)
            PUSH(*devices, index);
    }
}

bool placer_has_device(const struct placer *p, uint32_t domain)
{
    SCOPED struct indexes devices = {0};

    add_devices(p, domain, &devices);
    return devices.len;
}

ORDER_BY_4(by_preference, struct candidate, special, cost, contested, index)

/* Appends the homes of the GPUs that are still free. */
static void add_claims(const struct placer *p, bool memory, struct indexes *homes)
{
    const struct shape_type *gpus = shape_type(p->view.shape, "gpu");

    for (uint32_t i = 0; gpus && i < gpus->count; i++) {
        if (!p->free[gpus->by_id[i]])
            continue;
        const uint32_t home = memory ? nearness_memory_home(p->near, gpus->by_id[i])
                                     : nearness_cpu_home(p->near, gpus->by_id[i]);

        if (!homes->len || LAST(*homes) != home)
            PUSH(*homes, home);
    }
}

static bool lies_in_any(const struct placer *p, const struct indexes *tops, uint32_t index)
{
    for (size_t i = 0; i < tops->len; i++)
        if (shape_contains(p->view.shape, tops->at[i], index))
            return true;
    return false;
}

/* All that v can have in the domain, nearest to any of the anchors first. */
static void list_candidates(const struct placer *p, const struct vertex *v, uint32_t domain,
                            const struct indexes *anchors, struct candidates *list)
{
    const bool memory = string_is(v->type, "memory"), nic = string_is(v->type, "nic");
    SCOPED struct indexes claims = {0};

    add_claims(p, memory, &claims);
    for (uint32_t i = domain; i < p->resources[domain].end; i++) {
        if (!can_have(p, v, i))
            continue;
        struct candidate candidate = {memory && is_special(p, i), UINT32_MAX, false, i};

        for (size_t a = 0; a < anchors->len; a++)
            candidate.cost = LESSER(candidate.cost, nearness_cost(p->near, anchors->at[a], i));
        if (nic && anchors->len)
            candidate.contested = p->nic_of[anchors->at[0]] != i;
        else
            candidate.contested = lies_in_any(p, &claims, i);
        PUSH(*list, candidate);
    }
    SORT(*list, by_preference);
}

static void take_nearest(struct placer *p, const struct vertex *v, uint32_t domain,
                         const struct indexes *anchors, uint64_t amount)
{
    SCOPED struct candidates list = {0};

    if (amount)
        list_candidates(p, v, domain, anchors, &list);
    for (size_t i = 0; amount && i < list.len; i++) {
        const uint32_t index = list.at[i].index;

        if (p->resources[index].flags & RESOURCE_POOL) {
            placer_take_leaf(p, index, idset_slice(p->store, p->units[index], 0, amount));
            amount -= idset_count(LAST(p->log).units);
        } else if (placer_is_whole(p, index)) {
            placer_take_whole(p, index);
            amount--;
        }
    }
}

/* Takes up to amount of the CPUs or the ordinary memory beneath home, and returns how much. */
static uint64_t take_own(struct placer *p, const struct vertex *v, uint32_t home, uint64_t amount)
{
    uint64_t taken = 0;

    for (uint32_t i = placer_first(p, v, home); taken < amount && i < p->resources[home].end; i++) {
        if (!can_have(p, v, i))
            continue;
        if (!p->units[i]) {
            placer_take_whole(p, i);
            taken++;
        } else if (!is_special(p, i)) {
            placer_take_leaf(p, i, idset_slice(p->store, p->units[i], 0, amount - taken));
            taken += idset_count(LAST(p->log).units);
        }
    }
    return taken;
}

/* What the anchors from first up to end get of the amount. The first anchors get the odd ones. */
static uint64_t share_of(uint64_t amount, size_t first, size_t end, size_t anchors)
{
    return fraction_of(amount, anchors - first, anchors) -
           fraction_of(amount, anchors - end, anchors);
}

/* Devices with one home take their shares together, so that it is searched once. */
static uint64_t take_own_cpus(struct placer *p, const struct vertex *v, uint32_t domain,
                              const struct indexes *devices, uint64_t amount)
{
    uint64_t taken = 0;

    for (size_t first = 0, end = 0; first < devices->len; first = end) {
        const uint32_t home = nearness_cpu_home(p->near, devices->at[first]);

        while (end < devices->len && nearness_cpu_home(p->near, devices->at[end]) == home)
            end++;
        taken +=
            take_own(p, v, clipped(p, domain, home), share_of(amount, first, end, devices->len));
    }
    return taken;
}

static void find_nics_of_gpus(struct placer *p)
{
    SCOPED struct indexes fast = {0};

    p->nic_of = memory_array(p->view.shape->count, sizeof *p->nic_of);
    nics_add_working(p->view.node.profile, p->view.shape, &fast);
    nics_keep_fast(p->store, p->view.node.profile, p->view.shape, &fast);
    nics_share_out(p->store, p->view.shape, &fast, "gpu", p->nic_of);
    nics_share_out(p->store, p->view.shape, &fast, "accelerator", p->nic_of);
}

void placer_take_near_devices(struct placer *p, const struct vertex *v, uint32_t domain,
                              uint64_t amount)
{
    SCOPED struct indexes devices = {0};
    uint64_t taken = 0;

    add_devices(p, domain, &devices);
    if (string_is(v->type, "nic") && !p->nic_of)
        find_nics_of_gpus(p);
    if (type_is_cpu(v->type))
        taken = take_own_cpus(p, v, domain, &devices, amount);
    for (size_t i = 0; !type_is_cpu(v->type) && i < devices.len; i++) {
        const struct indexes one = {&devices.at[i], 1, 1};

        if (amount >= devices.len) {
            take_nearest(p, v, domain, &one, amount / devices.len);
            taken += amount / devices.len;
        } else if (taken < amount && taken * devices.len <= i * amount) {
            take_nearest(p, v, domain, &one, 1);
            taken++;
        }
    }
    take_nearest(p, v, domain, &devices, amount - taken);
}

/* Appends the slot's CPUs in the domain; where it has devices, only those that are their own. */
static void add_cpus(const struct placer *p, uint32_t domain, const struct indexes *devices,
                     struct indexes *cpus)
{
    SCOPED struct indexes homes = {0};

    for (size_t i = 0; i < devices->len; i++)
        PUSH(homes, clipped(p, domain, nearness_cpu_home(p->near, devices->at[i])));
    if (!homes.len)
        PUSH(homes, domain);
    for (size_t i = p->near_from; i < p->log.len; i++) {
        const uint32_t index = p->log.at[i].index;

        if (type_is_cpu(p->resources[index].type) && lies_in_any(p, &homes, index))
            PUSH(*cpus, index);
    }
}

void placer_take_memory(struct placer *p, const struct vertex *v, uint32_t domain, uint64_t amount)
{
    SCOPED struct indexes anchors = {0};
    SCOPED struct indexes cpus = {0};
    uint64_t taken = 0;

    add_devices(p, domain, &anchors);
    add_cpus(p, domain, &anchors, &cpus);
    const struct indexes *users = cpus.len ? &cpus : &anchors;
    const size_t count = users->len;

    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint32_t home = nearness_memory_home(p->near, users->at[first]);

        while (end < count && nearness_memory_home(p->near, users->at[end]) == home)
            end++;
        taken += take_own(p, v, clipped(p, domain, home), share_of(amount, first, end, count));
        if (cpus.len)
            PUSH(anchors, cpus.at[first]);
    }
    take_nearest(p, v, domain, &anchors, amount - taken);
}
