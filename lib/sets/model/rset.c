#include "sets/model/rset.h"

#include "base/limits.h"
#include "base/units.h"
#include "sets/model/run_order.h"

#include <inttypes.h>
#include <stdlib.h>

struct rset_draft rset_draft_around(const struct rset *set)
{
    struct rset_draft draft = {.heading = set->heading};

    PUSH_ALL(draft.shared, set->shared, set->shared_count);
    edge_add_all(&draft.edges, set->edges);
    return draft;
}

struct rset_draft rset_draft_within(const struct rset *set)
{
    struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < draft.shared.len; i++)
        draft.shared.at[i].held = NULL;
    return draft;
}

void rset_draft_free(struct rset_draft *draft)
{
    memory_release(&draft->runs);
    memory_release(&draft->shared);
    memory_release(&draft->edges);
    *draft = (struct rset_draft){0};
}

static bool mark_multirank(void *placed, struct run *stack, size_t count, struct runs *out,
                           struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (stack[i].rank == NO_RANK) {
            FAIL_ON(stack, err, ERROR_INVALID, "the host is listed twice");
            return *(bool *)placed && error_place(err, stack[count - 1].order);
        }
        stack[i].multirank = true;
        runs_add(out, stack[i]);
    }
    return true;
}

static bool refuse_rank(void *placed, struct run *stack, size_t count, struct runs *out,
                        struct error *err)
{
    (void)count, (void)out;
    error_set(err, ERROR_INVALID, "rank %" PRIu32 " is listed twice", stack->rank);
    return *(bool *)placed && error_place(err, stack[1].order);
}

const struct rset *rset_build(struct store *store, struct rset_draft *draft, bool placed,
                              struct error *err)
{
    SCOPED_DRAFT struct rset_draft own = *draft;
    uint64_t nodes = 0;

    *draft = (struct rset_draft){0};
    for (size_t i = 0; i < own.runs.len; i++)
        nodes += own.runs.at[i].count;
    if (nodes > LIMIT_HOSTS) {
        error_set(err, ERROR_INVALID, "more than the limit of %" PRIu64 " nodes", LIMIT_HOSTS);
        return NULL;
    }
    if (!runs_overlay(&own.runs, KEY_HOST, mark_multirank, &placed, err) ||
        !runs_overlay(&own.runs, KEY_RANK, refuse_rank, &placed, err))
        return NULL;
    return rset_assemble(store, &own, err);
}

const struct shared *rset_shared_at(struct store *store, const struct rset *set,
                                    const struct end *end)
{
    if (end->host || !set->shared_count)
        return NULL;
    return shared_find(set->shared, set->shared_count,
                       shared_make(store, end->type, end->name).key);
}

static bool touches(struct store *store, const struct rset *set, const struct hostlist *hosts,
                    const struct edge *edge)
{
    for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++) {
        struct error ignored;
        struct span host;

        if (rset_shared_at(store, set, end))
            return true;
        if (end->host && host_parse(store, atom_text(end->host), &host, &ignored) &&
            hostlist_probe(hosts, &host))
            return true;
    }
    return false;
}

/* An edge stays while any end does, so that pieces of a set unite to the whole again. */
static const struct edges *settle_edges(struct store *store, const struct rset *set,
                                        struct edge_list *list)
{
    SCOPED struct hostlist hosts = {0};
    size_t count = list->len;

    if (!count)
        return NULL;
    rset_sorted_hosts(set, &hosts);
    list->len = 0;
    for (size_t i = 0; i < count; i++)
        if (touches(store, set, &hosts, list->at[i]))
            list->at[list->len++] = list->at[i];
    return edges_take(store, list);
}

const struct rset *rset_assemble(struct store *store, struct rset_draft *draft, struct error *err)
{
    struct runs *runs = &draft->runs;
    struct rset *set = NULL;

    runs_order(store, runs);
    if (shared_settle(store, &draft->shared, runs, err)) {
        set = store_array(store, 1, sizeof *set);
        *set = (struct rset){
            .runs = store_take(store, runs->at, runs->len, sizeof *runs->at),
            .run_count = runs->len,
            .shared = store_copy(store, draft->shared.at, draft->shared.len, sizeof *set->shared),
            .shared_count = draft->shared.len,
            .heading = draft->heading};
        runs->at = NULL;
        set->edges = settle_edges(store, set, &draft->edges);
    }
    rset_draft_free(draft);
    if (set && rset_node_count(set) > LIMIT_HOSTS) {
        error_set(err, ERROR_UNKNOWN, "more than the limit of %" PRIu64 " nodes", LIMIT_HOSTS);
        return NULL;
    }
    return set;
}

uint64_t rset_node_count(const struct rset *set)
{
    uint64_t count = 0;

    for (size_t i = 0; i < set->run_count; i++)
        count += set->runs[i].count;
    return count;
}

bool rset_check_named(const struct rset *set, struct error *err)
{
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++)
        if (!run->family)
            return FAIL(err, "rank %" PRIu32 " has no host name", run->rank);
    return true;
}

bool rset_hosts(const struct rset *set, struct hostlist *hosts, struct error *err)
{
    if (!rset_check_named(set, err))
        return false;
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++)
        hostlist_add(hosts, run_span(run));
    return true;
}

void rset_sorted_hosts(const struct rset *set, struct hostlist *hosts)
{
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++)
        if (run->family)
            hostlist_add(hosts, run_span(run));
    hostlist_sort(hosts);
}

bool rset_type_is_shared(const struct rset *set, const char *type)
{
    const char *last = NULL;

    /* A query asks this for each node, and those of a type lie together. */
    ARRAY_EACH (const struct shared, shared, set->shared, set->shared_count) {
        if (shared->type != last && string_is(shared->type, type))
            return true;
        last = shared->type;
    }
    return text_among(text_of(type), "cluster rack switch");
}

bool rset_amount(struct store *store, const struct rset *set, const char *type, uint64_t *amount,
                 struct error *err)
{
    bool shared = rset_type_is_shared(set, type);
    struct node last = {0};
    uint64_t each = 0;
    const char *unit = NULL;

    *amount = 0;
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++) {
        if (shared && node_is_bare(run->node))
            continue;
        if (!node_equal(run->node, last)) {
            if (!node_amount(store, run->node, type, &each, err))
                return run_blame(run, err);
            if (each && !unit_agrees(type, &unit, node_unit(store, run->node, type), err))
                return run_blame(run, err);
        }
        last = run->node;
        if (!total_add(amount, run->count, each, err))
            return false;
    }
    for (size_t i = 0; i < set->shared_count; i++)
        if (string_is(set->shared[i].type, type) &&
            (!unit_agrees(type, &unit, attrs_unit(store, set->shared[i].attrs), err) ||
             !total_add(amount, 1, shared_amount(&set->shared[i]), err)))
            return false;
    return true;
}

void runs_group(const struct run *runs, size_t count,
                void (*key_of)(void *context, const struct run *run, struct buffer *key),
                void *context, struct groups *groups)
{
    SCOPED VECTOR(size_t) last = {0};
    SCOPED struct buffer key = {0};
    SCOPED_MAP struct map keys = {0};

    *groups = (struct groups){.next = memory_array(count, sizeof *groups->next)};
    for (size_t i = 0; i < count; i++) {
        key.len = 0;
        key_of(context, &runs[i], &key);
        size_t group = count > 1 ? map_index(&keys, buffer_text(&key), last.len) : 0;

        if (group < last.len) {
            groups->next[last.at[group]] = i;
            last.at[group] = i;
        } else {
            PUSH(groups->first, i);
            PUSH(last, i);
        }
    }
}

void group_members(const struct run *runs, const struct groups *groups, size_t first,
                   struct hostlist *hosts, struct ranges *ranks)
{
    hosts->len = ranks->len = 0;
    do {
        const struct run *run = &runs[first];

        if (run->family)
            hostlist_add(hosts, run_span(run));
        if (run->rank != NO_RANK)
            ranges_add(ranks, run->rank, (uint64_t)run->rank + run->count - 1);
    } while ((first = groups->next[first]));
}

void groups_free(struct groups *groups)
{
    free(groups->first.at);
    free(groups->next);
}
