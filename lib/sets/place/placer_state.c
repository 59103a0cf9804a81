#include "sets/place/placer_state.h"

#include "base/limits.h"
#include "sets/model/node_shares.h"
#include "sets/place/restricted.h"

#include <stdlib.h>

ORDER_BY_2(by_size, struct domain, leaves, index)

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

static void list_refusals(struct placer *p, const struct vertex *vertices, size_t count)
{
    for (const struct vertex *v = vertices; v < vertices + count; v++) {
        SCOPED struct indexes unfit = {0};

        devices_add_unfit(p->store, p->view.node.profile, p->view.shape, v, &unfit);
        for (size_t i = 0; i < unfit.len; i++)
            PUSH(p->refusals, (struct refusal){v, unfit.at[i]});
        list_refusals(p, v->with, v->with_count);
    }
}

/* Fluxion gives out nothing in or under what is down. A device that is down is refused by name. */
static bool is_down(const struct placer *p, uint32_t index)
{
    const struct resource *resource = &p->resources[index];

    if (!index || (resource->flags == RESOURCE_LEAF && !type_is_cpu(resource->type)))
        return false;
    return string_is(resource_attr(p->view.node.profile, p->view.shape, index, "status"),
                     "\"down\"");
}

static bool check_known(struct node node, const struct vertex *vertices, size_t count,
                        struct error *err)
{
    for (size_t i = 0; i < holds_count(node.holds); i++)
        if (node.holds->at[i].kind == HOLD_COUNT &&
            !(string_is(node.holds->at[i].type, "memory") && takes_no_memory(vertices, count)))
            return fail_counted(node.holds->at[i].type, err);
    return !node_is_bare(node) || fail_bare(err);
}

struct placer *placer_open(struct store *store, struct node node, const struct vertex *vertices,
                           size_t count, struct error *err)
{
    const bool has_shares = holds_any(node.holds, HOLD_SHARE);
    struct view view;

    if (!check_known(node, vertices, count, err) || !view_open(store, node, &view, err))
        return NULL;
    if (vertices_have_gpu_memory(vertices, count) && !check_gpu_memory_known(store, &view, err)) {
        view_close(&view);
        return NULL;
    }
    struct placer *p = memory_array(1, sizeof *p);

    *p = (struct placer){.store = store,
                         .view = view,
                         .counted_memory = holds_counted(node.holds, "memory"),
                         .resources = view.shape->resources,
                         .near = nearness_of(store, view.shape),
                         .free = memory_array(view.shape->count, sizeof(bool)),
                         .units = memory_array(view.shape->count, sizeof(const struct idset *))};
    if (has_shares || vertices_have_share(vertices, count))
        p->shares = memory_array(view.shape->count, sizeof *p->shares);
    for (uint32_t i = 0; i < view.shape->count; i++) {
        if (is_down(p, i)) {
            i = p->resources[i].end - 1;
            continue;
        }
        if (has_shares && view_holds_share(&view, i)) {
            p->shares[i] = holds_share(node.holds, p->resources[i].id);
            continue;
        }
        if (!view_holds(&view, i) || !(p->resources[i].flags & RESOURCE_LEAF))
            continue;
        p->units[i] = p->resources[i].flags & RESOURCE_POOL ? pool_held(store, node, i) : NULL;
        p->free[i] = !p->units[i];
    }
    list_domains(p);
    list_refusals(p, vertices, count);
    placer_open_searches(p, vertices, count);
    return p;
}

void placer_restrict(struct placer *placer)
{
    placer->gpu_of = restricted_core_gpus(placer->store, &placer->view, placer->free);
}

void placer_close(struct placer *placer)
{
    if (!placer)
        return;
    view_close(&placer->view);
    placer_close_searches(placer);
    free(placer->free);
    free((void *)placer->units);
    free(placer->shares);
    free(placer->domains.at);
    free(placer->refusals.at);
    free(placer->nic_of);
    free(placer->gpu_of);
    free(placer->log.at);
    free(placer->slots.at);
    free(placer);
}

void placer_take_leaf(struct placer *p, uint32_t index, const struct idset *units)
{
    PUSH(p->log, (struct taken_leaf){.index = index, .units = units});
    p->free[index] = false;
    p->units[index] = idset_combine(p->store, SET_SUBTRACT, p->units[index], units);
}

void placer_take_whole(struct placer *p, uint32_t index)
{
    for (uint32_t i = index; i < p->resources[index].end; i++) {
        if (p->free[i] || p->units[i])
            placer_take_leaf(p, i, p->units[i]);
        else if (p->shares && !share_is_none(p->shares[i]))
            placer_take_share(p, i, p->shares[i]);
    }
}

bool placer_is_whole(const struct placer *p, uint32_t index)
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

bool placer_wants(const struct placer *p, const struct vertex *v, uint32_t index)
{
    const struct resource *resource = &p->resources[index];
    const struct idset *ids;
    struct error ignored;

    if (resource->type != v->type)
        return false;
    const uint32_t gpu = p->gpu_of ? p->gpu_of[index] : 0;

    if (gpu && (gpu == NO_ID || p->free[gpu]))
        return false;
    for (size_t i = 0; i < p->refusals.len; i++)
        if (p->refusals.at[i].index == index && p->refusals.at[i].vertex == v)
            return false;
    if (!v->id)
        return true;
    if (idset_parse(p->store, text_of(v->id), LIMIT_ID, &ids, &ignored))
        return idset_has(ids, resource->id);
    return string_is(
        attr_text(p->store, resource_attr(p->view.node.profile, p->view.shape, index, "name")),
        v->id);
}

static bool has_room(const struct placer *p, const struct vertex *v, uint32_t index)
{
    if (v->is_share)
        return !share_is_none(placer_share_for(p, v, index));
    return placer_is_whole(p, index);
}

bool placer_can_have(const struct placer *p, const struct vertex *v, uint32_t index)
{
    return placer_wants(p, v, index) && has_room(p, v, index);
}
