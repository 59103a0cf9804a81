#include "jobs/machine/cluster_calendar.h"

#include <stdlib.h>

/* An outage or a stretch begins or ends. */
struct change {
    double time;
    const struct site_outage *outage; /* NULL for a stretch */
    bool begins;
};

struct calendar {
    struct stock *stock;
    size_t words;
    VECTOR(struct change) changes;
    size_t done;
    double now;

    uint32_t *outages;    /* by node: how many it is in */
    uint64_t *out, *gone; /* bits: nodes that are out, and those of them that stay so */
    struct node_indexes found;

    VECTOR(struct calendar_stretch) stretches; /* by their start */
    size_t begun;
    struct stretches current;
    struct map names;
    VECTOR(struct stretches) named;
    uint64_t *own; /* scratch */
};

ORDER_BY_2(by_time, struct change, time, begins)

static void add_changes(struct calendar *calendar, double from, double to,
                        const struct site_outage *outage)
{
    PUSH(calendar->changes, (struct change){from, outage, true});
    if (to < INFINITY)
        PUSH(calendar->changes, (struct change){to, outage, false});
}

static void add_stretch(struct calendar *calendar, const struct site_reservation *rule)
{
    struct calendar_stretch stretch = {
        .rule = rule,
        .name = map_index(&calendar->names, text_of(rule->name), calendar->named.len),
        .nodes = memory_array(calendar->words, sizeof *stretch.nodes)};

    stock_find_hosts(calendar->stock, &rule->hosts, &calendar->found);
    VECTOR_EACH (const size_t, node, calendar->found)
        bit_set(stretch.nodes, *node);
    /* The record does not say how its CPUs were spread. */
    if (is_known(rule->cpus))
        stretch.cpus = (uint64_t)fmax(ceil(rule->cpus / (double)hostlist_count(&rule->hosts)), 1);
    if (stretch.name == calendar->named.len)
        PUSH(calendar->named, (struct stretches){0});
    PUSH(calendar->stretches, stretch);
    add_changes(calendar, rule->from, rule->to, NULL);
}

struct calendar *calendar_create(struct stock *stock, const struct site *site)
{
    if (!site || (!site->outages.len && !site->reservations.len))
        return NULL;
    struct calendar *calendar = memory_array(1, sizeof *calendar);
    size_t count;

    stock_sizes(stock, &count);
    const size_t words = count / WORD_BITS + 1;

    *calendar = (struct calendar){.stock = stock,
                                  .words = words,
                                  .now = -INFINITY,
                                  .outages = memory_array(count, sizeof *calendar->outages),
                                  .out = memory_array(words, sizeof *calendar->out),
                                  .gone = memory_array(words, sizeof *calendar->gone),
                                  .own = memory_array(words, sizeof *calendar->own)};
    VECTOR_EACH (const struct site_outage, outage, site->outages) {
        stock_find_hosts(stock, &outage->hosts, &calendar->found);
        if (calendar->found.len && outage->from < outage->to)
            add_changes(calendar, outage->from, outage->to, outage);
    }
    VECTOR_EACH (const struct site_reservation, rule, site->reservations)
        if (rule->from < rule->to)
            add_stretch(calendar, rule);
    VECTOR_EACH (const struct calendar_stretch, stretch, calendar->stretches)
        PUSH(calendar->named.at[stretch->name], stretch);
    SORT(calendar->changes, by_time);
    return calendar;
}

void calendar_destroy(struct calendar *calendar)
{
    if (!calendar)
        return;
    VECTOR_EACH (struct calendar_stretch, stretch, calendar->stretches)
        free(stretch->nodes);
    VECTOR_EACH (struct stretches, list, calendar->named)
        free((void *)list->at);
    map_free(&calendar->names);
    free(calendar->named.at);
    free((void *)calendar->current.at);
    free(calendar->stretches.at);
    free(calendar->changes.at);
    free(calendar->found.at);
    free(calendar->outages);
    free(calendar->out);
    free(calendar->gone);
    free(calendar->own);
    free(calendar);
}

size_t calendar_find(const struct calendar *calendar, struct text name)
{
    return calendar && name.len ? map_find(&calendar->names, name) : SITE_NONE;
}

static void follow_outage(struct calendar *calendar, const struct change *change)
{
    stock_find_hosts(calendar->stock, &change->outage->hosts, &calendar->found);
    VECTOR_EACH (const size_t, node, calendar->found) {
        if (change->begins) {
            calendar->outages[*node]++;
            bit_set(calendar->out, *node);
        } else if (!--calendar->outages[*node]) {
            bit_clear(calendar->out, *node);
        }
        if (change->outage->to == INFINITY)
            bit_set(calendar->gone, *node);
    }
}

static void follow_stretches(struct calendar *calendar)
{
    size_t kept = 0;

    while (calendar->begun < calendar->stretches.len &&
           calendar->stretches.at[calendar->begun].rule->from <= calendar->now)
        PUSH(calendar->current, &calendar->stretches.at[calendar->begun++]);
    for (size_t i = 0; i < calendar->current.len; i++)
        if (calendar->current.at[i]->rule->to > calendar->now)
            calendar->current.at[kept++] = calendar->current.at[i];
    calendar->current.len = kept;
}

double calendar_next_change(const struct calendar *calendar)
{
    if (calendar->done == calendar->changes.len)
        return INFINITY;
    return calendar->changes.at[calendar->done].time;
}

size_t calendar_advance(struct calendar *calendar, double now)
{
    calendar->now = now;
    for (; calendar_next_change(calendar) <= now; calendar->done++) {
        const struct change *change = &calendar->changes.at[calendar->done];

        if (change->outage)
            follow_outage(calendar, change);
        else
            follow_stretches(calendar);
    }
    return calendar->done;
}

const uint64_t *calendar_out(const struct calendar *calendar)
{
    return calendar->out;
}

bool calendar_is_flexible(const struct calendar *calendar, size_t name)
{
    return name != SITE_NONE && calendar->named.at[name].at[0]->rule->is_flexible;
}

static bool is_bound(const struct calendar *calendar, size_t name)
{
    return name != SITE_NONE && !calendar_is_flexible(calendar, name);
}

/* Keeps the nodes of the reservation's stretches that are on at any time from first to last.
 * Returns one of those stretches, and lowers *next to the start of the one that follows them. */
static const struct calendar_stretch *keep_own(const struct calendar *calendar, size_t name,
                                               double first, double last, uint64_t *nodes,
                                               double *next)
{
    const struct stretches *all = &calendar->named.at[name];
    const struct calendar_stretch *own = NULL;

    memset(calendar->own, 0, calendar->words * sizeof *calendar->own);
    for (size_t i = 0; i < all->len; i++) {
        if (all->at[i]->rule->from > last) {
            *next = fmin(*next, all->at[i]->rule->from);
            break;
        }
        if (all->at[i]->rule->to <= first)
            continue;
        own = all->at[i];
        bits_add(calendar->own, own->nodes, calendar->words);
    }
    if (!own || !own->rule->has_any_nodes)
        bits_keep(nodes, calendar->own, calendar->words);
    return own;
}

void calendar_keep_own(const struct calendar *calendar, size_t name, double start, double end,
                       uint64_t *nodes)
{
    keep_own(calendar, name, start, end, nodes, &(double){0});
}

void calendar_keep_present(const struct calendar *calendar, size_t name, uint64_t *nodes)
{
    bits_remove(nodes, calendar->out, calendar->words);
    if (is_bound(calendar, name))
        keep_own(calendar, name, calendar->now, calendar->now, nodes, &(double){0});
}

void calendar_keep_future(const struct calendar *calendar, size_t name, uint64_t *nodes)
{
    bits_remove(nodes, calendar->gone, calendar->words);
    if (is_bound(calendar, name)) {
        keep_own(calendar, name, calendar->now, INFINITY, nodes, &(double){0});
        return;
    }
    for (size_t i = 0; i < calendar->current.len; i++) {
        const struct calendar_stretch *stretch = calendar->current.at[i];

        if (stretch->rule->to == INFINITY && stretch->name != name && !stretch->cpus)
            bits_remove(nodes, stretch->nodes, calendar->words);
    }
}

/* A job that is tried against the stretches. */
struct visit {
    size_t name;
    const struct calendar_stretch *own;
    double start, gain;
    uint64_t *nodes;
    struct stretches *partial;
};

/* Reservations that overlap were allowed to, but only maintenance goes before maintenance. */
static bool must_mind(const struct visit *visit, const struct calendar_stretch *other)
{
    if (other->name == visit->name || other->rule->to <= visit->start)
        return false;
    if (!visit->own)
        return true;
    if (visit->own->rule->is_maintenance)
        return false;
    return other->rule->is_maintenance || other->rule->from >= visit->own->rule->to;
}

static void mind(const struct calendar *calendar, struct visit *visit,
                 const struct calendar_stretch *other)
{
    if (!must_mind(visit, other))
        return;
    visit->gain = fmin(visit->gain, other->rule->to);
    if (other->cpus)
        PUSH(*visit->partial, other);
    else
        bits_remove(visit->nodes, other->nodes, calendar->words);
}

double calendar_keep_open(const struct calendar *calendar, size_t name, double start, double end,
                          uint64_t *nodes, struct stretches *partial)
{
    struct visit visit = {name, NULL, start, INFINITY, nodes, partial};

    partial->len = 0;
    bits_remove(nodes, calendar->out, calendar->words);
    if (is_bound(calendar, name))
        visit.own = keep_own(calendar, name, start, start, nodes, &visit.gain);
    /* Such a job has no claim on the nodes of other reservations. */
    if (visit.own && visit.own->rule->has_any_nodes)
        visit.own = NULL;
    if (visit.own && visit.own->cpus)
        PUSH(*partial, visit.own);
    for (size_t i = 0; i < calendar->current.len; i++)
        mind(calendar, &visit, calendar->current.at[i]);
    for (size_t i = calendar->begun;
         i < calendar->stretches.len && calendar->stretches.at[i].rule->from < end; i++)
        mind(calendar, &visit, &calendar->stretches.at[i]);
    return visit.gain;
}

void calendar_put_key(const struct calendar *calendar, size_t node, struct buffer *key)
{
    VECTOR_EACH (const struct calendar_stretch, stretch, calendar->stretches)
        put_char(key, bit_is_set(stretch->nodes, node) ? '1' : '0');
}

bool calendar_add_divided(const struct calendar *calendar, uint64_t *nodes)
{
    bool any = false;

    VECTOR_EACH (const struct calendar_stretch, stretch, calendar->stretches) {
        if (stretch->cpus)
            bits_add(nodes, stretch->nodes, calendar->words);
        any = any || stretch->cpus;
    }
    return any;
}
