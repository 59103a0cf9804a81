#include "sets/place/allocate_nodes.h"

#include "base/limits.h"
#include "base/units.h"
#include "sets/algebra/combine.h"
#include "sets/model/above.h"
#include "sets/place/counted_gpus.h"
#include "sets/place/placer.h"
#include "sets/place/restricted.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t amount_of(struct store *store, struct node node, const char *type)
{
    if (!node.profile->shape && holds_only_ids(node.holds))
        return idset_count(holds_ids(node.holds, type, HOLD_IDS));
    return node_amount_or_zero(store, node, type);
}

/* above has the ancestors of the run before, and gets this one's. Neighbours mostly share them. */
static void next_ancestors(const struct rset *set, size_t index, struct ancestors *above)
{
    const struct attrs *within = set->runs[index].node.profile->within;

    if (!index || within != set->runs[index - 1].node.profile->within)
        ancestors_find(set, within, above);
}

void allocator_open(struct allocator *a, struct store *store, const struct rset *set,
                    enum policy policy, bool by_nvlink)
{
    SCOPED struct ancestors above = {0};

    *a = (struct allocator){.store = store,
                            .set = set,
                            .policy = policy,
                            .shared_free =
                                store_array(store, set->shared_count, sizeof(const struct idset *)),
                            .vacancies = vacancies_create(store, set, by_nvlink),
                            .members = memory_array(set->shared_count, sizeof *a->members)};
    for (size_t i = 0; i < set->shared_count; i++)
        a->shared_free[i] = set->shared[i].held;
    for (size_t i = 0; i < set->run_count; i++) {
        struct free_run entry = {
            .run = set->runs[i], .cores = amount_of(store, set->runs[i].node, "core"), .origin = i};

        entry.run.node = node_unslotted(store, entry.run.node);
        PUSH(a->runs, entry);
        next_ancestors(set, i, &above);
        vacancies_add(a->vacancies, set, &above, entry.run.count, entry.cores);
        for (size_t j = 0; j < above.len; j++)
            PUSH(a->members[above.at[j] - set->shared], (uint32_t)i);
    }
    for (size_t i = 0; set->shared_count && i < a->runs.len; i++) {
        next_ancestors(set, i, &above);
        vacancy_keys(a->vacancies, set, &above, a->runs.at[i].vacancy_keys);
    }
}

void allocator_close(struct allocator *a)
{
    for (size_t i = 0; i < a->set->shared_count; i++)
        free(a->members[i].at);
    free(a->members);
    free(a->runs.at);
    free(a->grants.at);
}

bool allocator_undo(struct allocator *a, struct checkpoint to)
{
    while (a->grants.len > to.grants) {
        const struct grant *grant = &a->grants.at[--a->grants.len];

        if (grant->entry == SIZE_MAX)
            a->shared_free[grant->shared] =
                idset_combine(a->store, SET_UNION, a->shared_free[grant->shared], grant->units);
        else
            a->runs.at[grant->entry] = grant->before;
    }
    a->runs.len = to.runs;
    a->next_slot = to.next_slot;
    return false;
}

bool is_under(const struct rset *set, const struct attrs *within, const struct shared *above)
{
    SCOPED struct ancestors ancestors = {0};

    ancestors_find(set, above ? within : NULL, &ancestors);
    for (size_t i = 0; i < ancestors.len; i++)
        if (ancestors.at[i] == above)
            return true;
    return !above;
}

static int by_preference(const void *left, const void *right)
{
    const struct free_run *a = left, *b = right;

    if (a->lends != b->lends)
        return ORDER(b->lends, a->lends);
    for (size_t kind = 0; kind < PACKING_KINDS; kind++)
        if (a->vacancy_keys[kind] != b->vacancy_keys[kind])
            return ORDER(b->vacancy_keys[kind], a->vacancy_keys[kind]);
    if (a->cores != b->cores)
        return ORDER(a->cores, b->cores);
    return a->origin != b->origin ? ORDER(a->origin, b->origin) : runs_by_rank(&a->run, &b->run);
}

static bool has_share_left(const struct holds *holds)
{
    LIST_EACH (struct hold, hold, holds)
        if (share_fraction(hold->share) > 0)
            return true;
    return false;
}

static void scope_add(const struct allocator *a, struct scope *scope, size_t index, bool by_switch)
{
    struct free_run entry = a->runs.at[index];

    if (!entry.run.count || !entry.run.node.holds)
        return;
    entry.order = index;
    if (!by_switch)
        memset(entry.vacancy_keys, 0, sizeof entry.vacancy_keys);
    entry.lends = a->packs_shares && !by_switch && has_share_left(entry.run.node.holds);
    entry.cores = policy_key(a->policy, entry.cores);
    PUSH(scope->at, entry);
}

void scope_fill(const struct allocator *a, struct scope *scope, bool by_switch)
{
    size_t next = 0;

    scope->at.len = scope->cursor = 0;
    if (scope->under) {
        VECTOR_EACH (const uint32_t, member, a->members[scope->under - a->set->shared])
            scope_add(a, scope, *member, by_switch);
        next = a->set->run_count;
    }
    for (; next < a->runs.len; next++)
        if (is_under(a->set, a->runs.at[next].run.node.profile->within, scope->under))
            scope_add(a, scope, next, by_switch);
    SORT(scope->at, by_preference);
}

/* With model NULL, of any. */
static uint64_t least_of_model(const struct vertex *vertices, size_t count, const char *type,
                               const char *model)
{
    uint64_t total = 0;
    struct error ignored;

    for (const struct vertex *v = vertices; v < vertices + count; v++) {
        uint64_t each = !v->is_share && (!model || v->model == model);

        if (!string_is(v->type, type))
            each = least_of_model(v->with, v->with_count, type, model);
        if (!total_add(&total, v->count.min, each, &ignored))
            return UINT64_MAX;
    }
    return total;
}

uint64_t least_needed(const struct vertex *vertices, size_t count, const char *type)
{
    return least_of_model(vertices, count, type, NULL);
}

static void grant_node(struct allocator *a, size_t index, const struct holds *given,
                       const struct holds *left, struct slot_list *slots)
{
    struct free_run before = a->runs.at[index], rest = before;
    struct profile profile = *before.run.node.profile;
    struct run one = run_slice(before.run, 0, 1);

    if (a->in_slot && !node_is_bare(one.node))
        PUSH(*slots, (struct slot){a->next_slot, given});
    profile.slots = slots_take(a->store, slots);
    rest.run = one;
    rest.run.node.holds = left;
    rest.cores = left ? amount_of(a->store, rest.run.node, "core") : 0;
    one.node = (struct node){profile_make(a->store, profile), given};
    PUSH(a->grants, (struct grant){.entry = index, .before = before, .given = one});
    a->runs.at[index].run = run_slice(before.run, 1, before.run.count - 1);
    PUSH(a->runs, rest);
}

static uint64_t take_from_run(struct allocator *a, size_t index, const struct vertex *vertices,
                              size_t count, bool whole, uint64_t most)
{
    struct node node = a->runs.at[index].run.node;
    const bool counts_gpus = counted_gpus_name(a->store, &node, vertices, count);
    struct placer *placer = count ? placer_open(a->store, node, vertices, count, &a->doubt) : NULL;
    SCOPED struct slot_list slots = {0};
    SCOPED struct hold_list all = {0};
    uint64_t times = !count;

    if (count && !placer)
        return run_blame(&a->runs.at[index].run, &a->doubt);
    if (placer && !a->set->heading.job)
        placer_restrict(placer);
    for (const struct holds *taken; placer && times < most; times++) {
        placer_take(placer, vertices, count, &taken, a->in_slot ? NULL : &slots, &a->next_slot);
        if (!taken)
            break;
        hold_add_all(&all, taken);
    }
    const size_t made = a->runs.at[index].slots + (placer ? placer_slots(placer) : 0);

    if (made > LIMIT_SLOTS) {
        too_many_slots(&a->refusal);
        run_blame(&a->runs.at[index].run, &a->refusal);
        times = 0;
    }
    if (times) {
        const struct holds *given = node.holds, *left = NULL;

        if (!whole) {
            given = holds_settle(a->store, node.profile, holds_take(a->store, &all), NULL);
            left = placer_left(placer);
        }
        if (counts_gpus) {
            given = counted_gpus_restore(a->store, given);
            left = counted_gpus_restore(a->store, left);
            VECTOR_EACH (struct slot, slot, slots)
                slot->holds = counted_gpus_restore(a->store, slot->holds);
        }
        grant_node(a, index, given, left, &slots);
        LAST(a->runs).slots = made;
    }
    placer_close(placer);
    return times;
}

/* A node whose cores cannot be counted may have had enough. */
static void doubt_cores(struct allocator *a, const struct run *run)
{
    uint64_t cores;

    if (run->node.holds && !node_amount(a->store, run->node, "core", &cores, &a->doubt))
        run_blame(run, &a->doubt);
}

uint64_t take_from_node(struct allocator *a, struct scope *scope, const struct vertex *key,
                        const struct vertex *vertices, size_t count, bool whole, uint64_t most)
{
    uint64_t cores = least_needed(vertices, count, "core"),
             gpus = least_needed(vertices, count, "gpu");

    if (scope->last != key)
        scope->cursor = 0;
    scope->last = key;
    for (; scope->cursor < scope->at.len && !a->refusal.message[0]; scope->cursor++) {
        size_t index = scope->at.at[scope->cursor].order;
        const struct free_run *entry = &a->runs.at[index];

        if (!entry->run.count || (whole && !node_is_idle(a->store, entry->run.node)))
            continue;
        const bool described = !node_is_bare(entry->run.node);

        if (described && entry->cores && entry->cores < cores)
            continue;
        if (described && gpus && amount_of(a->store, entry->run.node, "gpu") < gpus)
            continue;
        if (described && entry->cores < cores) {
            doubt_cores(a, &entry->run);
            continue;
        }
        uint64_t times = take_from_run(a, index, vertices, count, whole, most);

        if (times)
            return times;
    }
    return 0;
}

/* How many devices the node holds that the vertex would not be given. */
static uint64_t count_unfit(struct store *store, struct node node, const struct vertex *v)
{
    const struct shape *shape = node.profile->shape;
    const struct idset *held = holds_ids(node.holds, v->type, HOLD_IDS);
    SCOPED struct indexes unfit = {0};
    uint64_t count = 0;

    if (shape)
        devices_add_unfit(store, node.profile, shape, v, &unfit);
    for (size_t i = 0; i < unfit.len; i++)
        count += idset_has(held, shape->resources[unfit.at[i]].id);
    return count;
}

/* How many of the node's cores are restricted to more GPUs than these. */
static uint64_t count_restricted(struct store *store, struct node node, uint64_t gpus)
{
    const struct idset *restricted, *held;
    struct error ignored;
    uint64_t per_gpu = 1;

    if (!node_restricted_cores(store, node, &restricted, &ignored) || !restricted ||
        !node_ids(store, node, "core", &held, &ignored))
        return 0;
    attr_unsigned(node_attr(node.profile, "restricted_cores_per_gpu"), &per_gpu);
    const uint64_t count = idset_count(idset_combine(store, SET_INTERSECT, restricted, held));

    return count - LESSER(count, scaled_sum(0, gpus, GREATER(per_gpu, 1)));
}

/* " with 10G of memory" */
static void put_gpu_memory(struct buffer *out, const struct vertex *v)
{
    if (!v->gpu_memory)
        return;
    put_string(out, " with ");
    put_size(out, v->gpu_memory);
    put_string(out, " of memory");
}

/* Whether no node could serve the share, even if nothing else were asked for. */
static bool explain_share(const struct allocator *a, const struct vertex *v, struct error *err)
{
    SCOPED struct buffer text = {0};
    struct error ignored = {0};

    for (size_t i = 0; i < a->set->run_count; i++) {
        struct placer *placer = placer_open(a->store, a->set->runs[i].node, v, 1, &ignored);
        const struct holds *taken = NULL;

        if (placer)
            placer_take(placer, v, 1, &taken, NULL, NULL);
        placer_close(placer);
        if (taken)
            return false;
    }
    if (share_is_none(v->fraction))
        put_string(&text, "a share");
    else
        put_share(&text, v->fraction);
    put_string(&text, " of one ");
    put_vertex_name(&text, v);
    put_gpu_memory(&text, v);
    put_string(&text, v->model ? "; none is of that model and has" : "; none has");
    return !FAIL_AS(err, ERROR_NO, "needs %s so much free", buffer_string(&text));
}

/* Looks for one type of which no node has enough. */
static bool explain_shortage(const struct allocator *a, const struct vertex *all, size_t all_count,
                             const struct vertex *vertices, size_t count, struct error *err)
{
    for (const struct vertex *v = vertices; v < vertices + count; v++) {
        if (v->is_share && explain_share(a, v, err))
            return true;
        if (v->is_share)
            continue;
        uint64_t needed = least_of_model(all, all_count, v->type, v->model), most = 0,
                 most_held = 0;
        const char *unit = NULL;
        SCOPED struct buffer text = {0};

        for (size_t i = 0; i < a->set->run_count; i++) {
            const uint64_t held = amount_of(a->store, a->set->runs[i].node, v->type);
            uint64_t unfit = count_unfit(a->store, a->set->runs[i].node, v);

            if (string_is(v->type, "core") && !a->set->heading.job)
                unfit += count_restricted(a->store, a->set->runs[i].node,
                                          least_needed(all, all_count, "gpu"));
            most = GREATER(most, held - LESSER(held, unfit));
            most_held = GREATER(most_held, held);
            if (!unit)
                unit = node_unit(a->store, a->set->runs[i].node, v->type);
        }
        needed = scaled_units(needed, vertex_scale(v, unit));
        if (most < needed && !string_is(v->type, "slot")) {
            put_amount(&text, needed, unit);
            put_char(&text, ' ');
            put_vertex_name(&text, v);
            put_gpu_memory(&text, v);
            put_string(&text, " on one node; the most free is ");
            put_amount(&text, most, unit);
            if (most < most_held && !v->model && !v->gpu_memory)
                put_format(&text, ", apart from those that are %s",
                           string_is(v->type, "nic") ? "down or slow" : "not usable");
            return !FAIL_AS(err, ERROR_NO, "needs %s", buffer_string(&text));
        }
        if (explain_shortage(a, all, all_count, v->with, v->with_count, err))
            return true;
    }
    return false;
}

bool explain_misfit(const struct allocator *a, struct error *err)
{
    const struct vertex *v = a->failed;
    /* A slot that is just one node, as "node=3" makes them, is called a node. */
    bool one_node = string_is(v->type, "slot") && v->with_count == 1 &&
                    string_is(v->with->type, "node") && v->with->count.max == 1;
    const struct vertex *named = one_node ? v->with : v;
    bool per_node =
        text_among(text_of(v->type), "node slot") && !least_needed(v->with, v->with_count, "node");

    if (a->doubt.message[0])
        return FAIL(err, "%s", a->doubt.message);
    if (per_node && explain_shortage(a, v->with, v->with_count, v->with, v->with_count, err))
        return false;
    const char *what = named->type;

    if (string_is(what, "node") && !named->with_count)
        what = v->count.min > 1 ? "whole nodes" : "whole node";
    return FAIL_AS(err, ERROR_NO, "needs %" PRIu64 " %s; %" PRIu64 " can be had", v->count.min,
                   what, a->fitted);
}
