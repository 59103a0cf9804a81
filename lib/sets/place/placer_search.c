/* Where the placer looks. What one request has taken is never given back, so each search goes on
 * where the last one found nothing, and many slots cost no more each than a few. */
#include "sets/place/placer_state.h"

#include <stdlib.h>

/* How far the searches for one vertex have come. */
struct lead {
    const struct vertex *vertex;
    uint32_t *passed;     /* for each domain: how many of its first resources have nothing for it */
    size_t short_domains; /* how many of the smallest domains have too little for it */
    struct lead *next;
};

void placer_open_searches(struct placer *p, const struct vertex *vertices, size_t count)
{
    ARRAY_EACH (const struct vertex, v, vertices, count) {
        struct lead *lead = memory_array(1, sizeof *lead);

        *lead = (struct lead){v, .next = p->leads};
        p->leads = lead;
        placer_open_searches(p, v->with, v->with_count);
    }
}

void placer_close_searches(struct placer *p)
{
    while (p->leads) {
        struct lead *lead = p->leads;

        p->leads = lead->next;
        free(lead->passed);
        free(lead);
    }
}

static struct lead *lead_of(const struct placer *p, const struct vertex *v)
{
    struct lead *lead = p->leads;

    while (lead->vertex != v)
        lead = lead->next;
    return lead;
}

/* What the request in hand has taken may be undone, and a GPU may bring restricted cores. */
static bool lack_is_final(const struct placer *p, const struct vertex *v)
{
    return !p->log.len && !p->gpu_of && !v->is_share;
}

static uint64_t units_at(const struct placer *p, const struct vertex *v, uint32_t index)
{
    if (!(p->resources[index].flags & RESOURCE_POOL))
        return placer_can_have(p, v, index);
    return placer_wants(p, v, index) ? idset_count(p->units[index]) : 0;
}

uint32_t placer_first(const struct placer *p, const struct vertex *v, uint32_t domain)
{
    struct lead *lead = lead_of(p, v);

    if (!lead->passed)
        lead->passed = memory_array(p->view.shape->count, sizeof *lead->passed);
    uint32_t first = domain + lead->passed[domain];

    while (first < p->resources[domain].end &&
           (p->resources[first].type != v->type || (lack_is_final(p, v) && !units_at(p, v, first))))
        first++;
    lead->passed[domain] = first - domain;
    return first;
}

uint64_t placer_available(const struct placer *p, const struct vertex *v, uint32_t domain,
                          uint64_t scale, uint64_t enough)
{
    uint64_t amount = 0;

    for (uint32_t i = placer_first(p, v, domain); amount < enough && i < p->resources[domain].end;
         i++) {
        if (p->resources[i].type != v->type)
            continue;
        const bool is_pool = p->resources[i].flags & RESOURCE_POOL;

        amount = scaled_sum(amount, units_at(p, v, i), is_pool ? scale : 1);
    }
    return amount;
}

uint64_t placer_scale(const struct placer *p, const struct vertex *v)
{
    return v->unit ? vertex_scale(v, node_unit(p->store, p->view.node, v->type)) : 1;
}

static bool is_short_for_good(const struct placer *p, const struct vertex *v, size_t number)
{
    if (v->with_count || !lack_is_final(p, v))
        return false;
    const uint32_t domain = p->domains.at[number].index;

    return placer_available(p, v, domain, placer_scale(p, v), v->count.min) < v->count.min;
}

size_t placer_first_domain(const struct placer *p, const struct vertex *v)
{
    struct lead *lead = lead_of(p, v);

    while (lead->short_domains < p->domains.len && is_short_for_good(p, v, lead->short_domains))
        lead->short_domains++;
    return lead->short_domains;
}

size_t placer_first_common_domain(const struct placer *p, struct siblings siblings)
{
    size_t first = 0;

    ARRAY_EACH (const struct vertex, v, siblings.at, siblings.count) {
        const size_t own = placer_first_domain(p, v);

        first = GREATER(first, own);
    }
    return first;
}
