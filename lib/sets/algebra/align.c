#include "sets/algebra/align.h"

#include "base/hint.h"
#include "sets/algebra/amounts.h"
#include "sets/algebra/gpu_numbering.h"
#include "sets/algebra/numbering.h"
#include "sets/algebra/overlay.h"
#include "sets/algebra/shape_merge.h"
#include "sets/model/shared.h"

/* Memory that is held in one shape's pools, as the same stretch of the other's laid end to end. */
static void translate_memory(struct store *store, struct node from, const struct profile *to,
                             struct hold_list *list)
{
    const struct shape_type *source = shape_type(from.profile->shape, "memory");
    const struct shape_type *target = shape_type(to->shape, "memory");
    SCOPED struct ranges ranges = {0};
    uint64_t base = 0;

    if (holds_ids(from.holds, "memory", HOLD_IDS) == source->ids) {
        hold_add_ids(list, target->name, target->ids);
        return;
    }
    for (uint32_t i = 0; i < source->count; i++) {
        IDSET_RANGES (walk, pool_held(store, from, source->by_id[i]))
            ranges_add(&ranges, base + walk.first, base + walk.last);
        base += resource_size(from.profile, source->by_id[i]);
    }
    /* The two totals differ a little; whoever holds the last unit holds the remainder. */
    if (ranges.len && LAST(ranges).last + 1 == base)
        LAST(ranges).last = UINT64_MAX - 1;
    const struct idset *held = idset_take(store, &ranges);

    base = 0;
    for (uint32_t i = 0; i < target->count; i++) {
        uint64_t size = resource_size(to, target->by_id[i]);

        IDSET_RANGES (walk, idset_combine(store, SET_INTERSECT, held, idset_run(store, base, size)))
            ranges_add(&ranges, walk.first - base, walk.last - base);
        hold_add_units(list, to->shape, target->by_id[i], idset_take(store, &ranges));
        base += size;
    }
}

/* Ids without a counterpart stay as they are, or with drop are left out. */
static const struct idset *translate_ids(struct store *store, const struct shape *from,
                                         const struct merged_shape *merged, const char *type,
                                         const struct idset *ids, bool drop)
{
    SCOPED struct ranges ranges = {0};

    IDSET_EACH (walk, ids) {
        uint64_t id = merged->ids[shape_find(from, type, walk.id)];

        if (id != NO_ID)
            ranges_add(&ranges, id, id);
        else if (!drop)
            ranges_add(&ranges, walk.id, walk.id);
    }
    return idset_take(store, &ranges);
}

static bool translate_holds(struct store *store, struct node from,
                            const struct merged_shape *merged, const struct profile *to,
                            const struct holds **holds, struct error *err)
{
    const struct shape *shape = from.profile->shape;
    const struct holds *by_core = holds_by_core(store, shape, from.holds);
    bool same_threads = shape->notes.detail == DETAIL_PART ||
                        shape_total(shape, "pu") == shape_total(merged->shape, "pu");
    SCOPED struct hold_list list = {0};

    if (merged->memory_by_amount)
        translate_memory(store, from, to, &list);
    for (size_t i = 0; i < holds_count(by_core); i++) {
        struct hold hold = by_core->at[i];

        if (string_is(hold.type, "pu") && !same_threads) {
            if (hold.kind != HOLD_COUNT || !shape->threads || hold.count % shape->threads)
                return FAIL_MISMATCH(
                    err, HINT_MISMATCH,
                    "described with different numbers of threads, and part of a core "
                    "is held");
            hold = (struct hold){.type = atom_of(store, "core"),
                                 .kind = HOLD_COUNT,
                                 .count = hold.count / shape->threads};
        }
        if (hold.kind != HOLD_COUNT && merged->memory_by_amount && string_is(hold.type, "memory"))
            continue;
        if (hold.kind == HOLD_PART)
            hold.pool = merged->ids[shape_find(shape, hold.type, hold.pool)];
        else if (hold.kind == HOLD_SHARE && hold.pool != NO_ID)
            hold.pool = (uint32_t)idset_first(translate_ids(store, shape, merged, hold.type,
                                                            idset_run(store, hold.pool, 1), false));
        else
            hold.ids =
                translate_ids(store, shape, merged, hold.type, hold.ids, hold.kind == HOLD_ALONE);
        hold_add(&list, hold);
    }
    *holds = holds_take(store, &list);
    return true;
}

static const struct facts *translate_own(struct store *store, const struct profile *from,
                                         const struct merged_shape *merged)
{
    SCOPED struct fact_list list = {0};
    bool coarser = from->shape->notes.detail < merged->shape->notes.detail;

    LIST_EACH (struct fact, fact, from->own) {
        const struct attrs *attrs = fact->attrs;

        if (coarser && string_is(fact->type, "memory"))
            attrs = attrs_with(store, attrs, "size", NULL);
        fact_add(&list, fact->type,
                 translate_ids(store, from->shape, merged, fact->type, fact->ids, true), attrs);
    }
    return facts_take(store, &list);
}

/* Restates the node with the lesser shape, and its slots, in the merged shape's ids. */
static bool translate_node(struct store *store, struct node *node,
                           const struct merged_shape *merged, const struct profile *greater,
                           struct error *err)
{
    struct profile profile = *node->profile, to = *greater;
    SCOPED struct slot_list slots = {0};

    to.shape = profile.shape = merged->shape;
    for (size_t i = 0; i < slots_count(profile.slots); i++) {
        struct slot slot = profile.slots->at[i];

        if (!translate_holds(store, (struct node){node->profile, slot.holds}, merged, &to,
                             &slot.holds, err))
            return false;
        PUSH(slots, slot);
    }
    profile.slots = slots_take(store, &slots);
    profile.own = translate_own(store, node->profile, merged);
    profile.os = NULL;
    if (!translate_holds(store, *node, merged, &to, &node->holds, err))
        return false;
    node->profile = profile_make(store, profile);
    return true;
}

static struct profile merge_profiles(struct store *store, const struct profile *a,
                                     const struct profile *b)
{
    struct profile merged = {.shape = a->shape ? a->shape : b->shape,
                             .attrs = attrs_merge(store, a->attrs, b->attrs),
                             .own = a->own ? a->own : b->own,
                             .os = attrs_merge(store, a->os, b->os),
                             .within = within_merge(store, a->within, b->within),
                             .extra = attrs_merge(store, a->extra, b->extra)};

    if (a->own && b->own && a->own != b->own) {
        SCOPED struct fact_list own = {0};

        fact_add_all(&own, a->own);
        fact_add_all(&own, b->own);
        merged.own = facts_take(store, &own);
    }
    return merged;
}

static bool judge_foreign(const struct shape *shape, const struct hold *hold,
                          enum foreign_rule rule, struct error *err)
{
    SCOPED struct buffer ids = {0};
    bool level_missing = type_is_structure(hold->type) && !shape_type(shape, hold->type);

    /* A level that the shape does not have may be any of the cores that it does have. */
    if (level_missing && shape->notes.detail != DETAIL_TOPOLOGY &&
        (shape_type(shape, "core") || shape_type(shape, "pu")))
        return FAIL(err,
                    "one set names its %s ids, and the other's description has no such level; "
                    "intersect with an inventory first",
                    hold->type);
    if (rule != FOREIGN_REFUSE || shape_may_lack(shape, hold->type) || hold->kind == HOLD_PART)
        return true;
    put_idset(&ids, hold->ids);
    return FAIL_MISMATCH(err, HINT_MISMATCH,
                         "a set names %s%s%.*s, which the machine does not have", hold->type,
                         ids.len ? " " : "", SHOWN(buffer_text(&ids)));
}

/* Settles what the node holds under the common profile, whose shape may grow for it. */
static bool admit(struct store *store, struct profile *common, struct node *node,
                  enum foreign_rule rule, struct error *err)
{
    const struct holds *foreign, *settled = holds_settle_ids(store, common, node->holds, &foreign);

    for (size_t i = 0; i < holds_count(foreign); i++)
        if (!judge_foreign(common->shape, &foreign->at[i], rule, err))
            return false;
    if (foreign && rule != FOREIGN_DROP) {
        if (!(common->shape = shape_graft(store, common->shape, foreign, err)))
            return false;
        for (size_t i = 0; i < foreign->count; i++) {
            common->os = attrs_with(store, common->os, foreign->at[i].type, NULL);
            if (foreign->at[i].kind == HOLD_COUNT &&
                !shape_type(common->shape, foreign->at[i].type))
                return FAIL_AS(err, rule == FOREIGN_KEEP ? ERROR_NO : ERROR_MISMATCH,
                               "a set counts %s, and the machine has none", foreign->at[i].type);
        }
        settled = holds_settle_ids(store, common, node->holds, NULL);
    }
    node->holds = settled;
    return true;
}

/* like is a profile that the node's may turn out to be, which spares a look-up. */
static void adopt(struct store *store, struct profile common, const struct profile *like,
                  struct node *node)
{
    SCOPED struct slot_list slots = {0};

    for (size_t i = 0; i < slots_count(node->profile->slots); i++) {
        struct slot slot = node->profile->slots->at[i];

        slot.holds = holds_settle(store, &common, slot.holds, NULL);
        PUSH(slots, slot);
    }
    common.slots = slots_take(store, &slots);
    node->profile = memcmp(&common, like, sizeof common) ? profile_make(store, common) : like;
}

/* A benchmark's results have only OS indexes, which stand in for their ids. */
static bool check_os(struct store *store, const struct profile *part, const struct profile *whole,
                     struct error *err)
{
    const struct shape *shape = part->shape;

    for (uint32_t i = 1; shape->notes.detail == DETAIL_PART && i < shape->count; i++) {
        const struct resource *resource = &shape->resources[i];
        uint32_t index = shape_find(whole->shape, resource->type, resource->id);

        if (resource->os == NO_ID || index == NO_ID || !type_is_structure(resource->type))
            continue;
        uint32_t os = resource_os(store, whole, whole->shape, index);

        if (os != NO_ID && os != resource_os(store, part, shape, i))
            return FAIL_MISMATCH(err, HINT_ATTACH, "%s %u is described with two OS indexes",
                                 resource->type, (unsigned)resource->id);
    }
    return true;
}

/* Restates the node that has the lesser shape in one that describes both, and returns that. */
static const struct shape *merge_shapes(struct store *store, struct node *a, struct node *b,
                                        struct error *err)
{
    const bool a_is_lesser = shape_is_lesser(a->profile->shape, b->profile->shape);
    struct node *lesser = a_is_lesser ? a : b;
    const struct profile *greater = a_is_lesser ? b->profile : a->profile;

    if (!pools_check_units(store, a->profile, b->profile, err) ||
        !check_os(store, lesser->profile, greater, err))
        return NULL;
    const struct merged_shape *merged =
        shape_merge(store, greater->shape, lesser->profile->shape, a_is_lesser, err);

    if (!merged || !translate_node(store, lesser, merged, greater, err))
        return NULL;
    return merged->shape;
}

bool nodes_align(struct store *store, struct node *a, struct node *b,
                 const enum foreign_rule rules[2], struct error *err)
{
    if (a->profile == b->profile)
        return true;
    if (!overlay_align(store, a, b, err))
        return false;
    if (!numbering_check(store, *a, b->profile, err) ||
        !numbering_check(store, *b, a->profile, err))
        return false;
    if (!gpu_numbering_align(store, a, b, err))
        return false;
    const struct shape *first = a->profile->shape, *second = b->profile->shape, *merged = NULL;

    if (first && second && first != second && !(merged = merge_shapes(store, a, b, err)))
        return false;
    struct profile common = merge_profiles(store, a->profile, b->profile);

    if (merged)
        common.shape = merged;
    if (common.extra && numbering_is_settled_by(common.shape))
        common.extra = numbering_mark(store, common.extra, false);
    /* The side that may add to the shape goes first, so that the other finds it complete. */
    struct node *const sides[] = {a, b};
    const size_t leader = rules[1] > rules[0];

    if (!admit(store, &common, sides[leader], rules[leader], err) ||
        !admit(store, &common, sides[!leader], rules[!leader], err))
        return false;
    adopt(store, common, a->profile, a);
    adopt(store, common, a->profile, b);
    return true;
}
