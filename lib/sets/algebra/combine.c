#include "sets/algebra/combine.h"

#include "sets/algebra/align.h"
#include "sets/algebra/combine_shares.h"
#include "sets/algebra/replicas.h"
#include "sets/model/node_shares.h"

/* holds without the count of one type, or with type NULL without any. */
static const struct holds *without_count(struct store *store, const struct holds *holds,
                                         const char *type)
{
    SCOPED struct hold_list list = {0};

    if (!holds_any(holds, HOLD_COUNT) && !holds_any(holds, HOLD_SHARE))
        return holds;
    for (size_t i = 0; i < holds->count; i++)
        if (!hold_is_unnamed(&holds->at[i]) || (type && holds->at[i].type != type))
            PUSH(list, holds->at[i]);
    return holds_take(store, &list);
}

const struct holds *holds_identified(struct store *store, const struct holds *holds)
{
    return without_count(store, holds, NULL);
}

/* holds, stated so that it can be compared entry by entry with other: a whole pool of which other
 * has a part becomes a part, and a container that other holds alone is named if it is in the set.
 */
static bool restate(struct store *store, const struct profile *profile, const struct holds **holds,
                    const struct holds *other, struct error *err)
{
    struct node node = {profile, *holds};
    SCOPED struct hold_list added = {0};
    SCOPED struct hold_list removed = {0};

    if (!holds_any(other, HOLD_PART) && !holds_any(other, HOLD_ALONE))
        return true;
    for (size_t i = 0; i < holds_count(other); i++) {
        struct hold hold = other->at[i];
        const struct idset *present;

        if (hold.kind == HOLD_PART) {
            hold.ids = pool_held(store, node, shape_find(profile->shape, hold.type, hold.pool));
            hold_add(&added, hold);
            hold_add_ids(&removed, hold.type, idset_run(store, hold.pool, 1));
        } else if (hold.kind == HOLD_ALONE && node.holds) {
            if (!node_ids(store, node, hold.type, &present, err))
                return false;
            hold.ids = idset_combine(store, SET_INTERSECT, hold.ids, present);
            hold_add(&added, hold);
        }
    }
    hold_add_all(&added, holds_combine(store, SET_SUBTRACT, *holds, holds_take(store, &removed)));
    *holds = holds_take(store, &added);
    return true;
}

static bool apply_identified(struct store *store, enum set_op op, const struct profile *profile,
                             const struct holds *a, const struct holds *b,
                             const struct holds **result, struct error *err)
{
    const struct holds *x = a, *y = b;

    if (!restate(store, profile, &x, b, err) || !restate(store, profile, &y, a, err))
        return false;
    *result = holds_settle(store, profile, holds_combine(store, op, x, y), NULL);
    return true;
}

static bool names_any(const struct holds *holds, const char *type)
{
    LIST_EACH (struct hold, hold, holds)
        if (hold->kind == HOLD_ALONE || (hold->type == type && hold->kind != HOLD_COUNT))
            return true;
    return false;
}

/* Where counted has a count of a pool and other has only units, picks the units that it means. */
static bool give_units(struct store *store, const struct profile *profile,
                       const struct holds **counted, const struct holds *other, struct error *err)
{
    const struct holds *before = *counted;

    LIST_EACH (struct hold, hold, before) {
        const struct shape_type *type = shape_type(profile->shape, hold->type);
        SCOPED struct hold_list list = {0};
        struct node spare = {profile, other};

        if (hold->kind != HOLD_COUNT || !type || !type->pools || holds_counted(other, hold->type))
            continue;
        if (names_any(*counted, hold->type) &&
            !apply_identified(store, SET_SUBTRACT, profile, holds_identified(store, other),
                              holds_identified(store, *counted), &spare.holds, err))
            return false;
        hold_add_all(&list, without_count(store, *counted, hold->type));
        pools_take(store, spare, hold->type, hold->count, before, &list);
        *counted = holds_settle_ids(store, profile, holds_take(store, &list), NULL);
    }
    return true;
}

/* holds without the resources of a type, and what is beneath them. */
static const struct holds *without_type(struct store *store, const struct profile *profile,
                                        const struct holds *holds, const char *type)
{
    const struct shape_type *found = shape_type(profile->shape, type);
    SCOPED struct hold_list list = {0};

    for (size_t i = 0; i < holds_count(holds); i++)
        if (holds->at[i].type != type)
            PUSH(list, holds->at[i]);
    holds = holds_take(store, &list);
    if (found)
        hold_add_ids(&list, type, found->ids);
    return holds_combine(store, SET_SUBTRACT, holds,
                         holds_settle(store, profile, holds_take(store, &list), NULL));
}

static uint64_t less_by(uint64_t amount, uint64_t less)
{
    return amount > less ? amount - less : 0;
}

/* Works out one counted type. identified is the result for what has ids, and loses the type if
 * the result can only be a count. */
static bool apply_count(struct store *store, enum set_op op, struct node a, struct node b,
                        const char *type, const struct holds **identified, struct hold_list *counts,
                        struct error *err)
{
    uint64_t a_count = holds_counted(a.holds, type), b_count = holds_counted(b.holds, type);
    uint64_t a_total, b_total, left, count;

    if (!node_amount(store, a, type, &a_total, err) || !node_amount(store, b, type, &b_total, err))
        return false;
    if (!node_amount(store, (struct node){a.profile, *identified}, type, &left, err))
        return false;
    if (op == SET_INTERSECT) {
        count = LESSER(a_total, b_total);
    } else {
        /* What b names and a does not may be among a's counted ones. */
        uint64_t unmatched = less_by(b_total - b_count, a_total - a_count - left);

        count = less_by(a_count, unmatched);
        if (b_count)
            count = less_by(left + count, b_count);
    }
    if (op == SET_INTERSECT || b_count)
        *identified = without_type(store, a.profile, *identified, type);
    hold_add_count(counts, type, count);
    return true;
}

/* Without a shape, nothing says which threads a core has, or which cores a socket. */
static bool check_levels(const struct holds *a, const struct holds *b, struct error *err)
{
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (a->at[i].type != b->at[j].type && type_is_structure(a->at[i].type) &&
                type_is_structure(b->at[j].type))
                return FAIL(
                    err,
                    "one set names each %s and the other each %s, and neither describes the "
                    "machine; intersect with an inventory first",
                    a->at[i].type, b->at[j].type);
    return true;
}

static bool apply_with_counts(struct store *store, enum set_op op, struct node a, struct node b,
                              const struct holds **result, struct error *err)
{
    SCOPED struct hold_list counts = {0};

    if (!give_units(store, a.profile, &b.holds, a.holds, err))
        return false;
    if (op == SET_INTERSECT && !give_units(store, a.profile, &a.holds, b.holds, err))
        return false;
    if (!apply_identified(store, op, a.profile, holds_identified(store, a.holds),
                          holds_identified(store, b.holds), result, err))
        return false;
    if (!holds_any(a.holds, HOLD_COUNT) && !holds_any(b.holds, HOLD_COUNT))
        return true;
    const struct holds *both = holds_combine(store, SET_UNION, a.holds, b.holds);

    for (size_t i = 0; i < holds_count(both); i++)
        if (both->at[i].kind == HOLD_COUNT &&
            !apply_count(store, op, a, b, both->at[i].type, result, &counts, err))
            return false;
    hold_add_all(&counts, *result);
    *result = holds_settle_ids(store, a.profile, holds_take(store, &counts), NULL);
    return true;
}

static bool is_everything(const struct profile *profile, const struct holds *holds)
{
    const struct node node = {profile, holds};

    return profile->shape ? node_is_whole_machine(node) : node_is_bare(node);
}

/* What is left of a node when its whole machine is taken away. */
static const struct holds *beyond_machine(struct store *store, struct node node)
{
    SCOPED struct hold_list list = {0};

    hold_add_all(&list, holds_excess(store, node));
    hold_add_excess_shares(&list, node.holds);
    return holds_take(store, &list);
}

static bool apply_with_shares(struct store *store, enum set_op op, struct node a, struct node b,
                              const struct holds **result, struct error *err)
{
    SCOPED struct hold_list list = {0};

    if (!shares_apply(store, op, a.profile, &a.holds, &b.holds, &list, err))
        return false;
    if (!apply_with_counts(store, op, a, b, result, err))
        return false;
    hold_add_all(&list, *result);
    *result = holds_settle_ids(store, a.profile, holds_take(store, &list), NULL);
    return true;
}

/* As holds_apply, but the result's counts stay counts. */
static bool apply(struct store *store, enum set_op op, const struct profile *profile,
                  const struct holds *a, const struct holds *b, const struct holds **result,
                  struct error *err)
{
    if (op == SET_UNION) {
        *result = holds_combine(store, op, a, b);
        if (!profile->shape || !holds_only_ids(*result))
            *result = holds_settle_ids(store, profile, *result, NULL);
        return true;
    }
    if (!a || !b) {
        *result = op == SET_SUBTRACT ? a : NULL;
        return true;
    }
    if (a == b) {
        *result = op == SET_SUBTRACT ? NULL : a;
        return true;
    }
    if (is_everything(profile, b)) {
        *result = op == SET_SUBTRACT ? beyond_machine(store, (struct node){profile, a}) : a;
        return true;
    }
    if (op == SET_INTERSECT && is_everything(profile, a)) {
        *result = b;
        return true;
    }
    if (!profile->shape && is_everything(profile, a))
        return fail_bare(err);
    if (!profile->shape && !check_levels(a, b, err))
        return false;
    if (holds_only_ids(a) && holds_only_ids(b)) {
        *result = holds_combine(store, op, a, b);
        return true;
    }
    if (holds_any(a, HOLD_SHARE) || holds_any(b, HOLD_SHARE))
        return apply_with_shares(store, op, (struct node){profile, a}, (struct node){profile, b},
                                 result, err);
    return apply_with_counts(store, op, (struct node){profile, a}, (struct node){profile, b},
                             result, err);
}

bool holds_apply(struct store *store, enum set_op op, const struct profile *profile,
                 const struct holds *a, const struct holds *b, const struct holds **result,
                 struct error *err)
{
    if (!apply(store, op, profile, a, b, result, err))
        return false;
    *result = holds_settle_counts(store, (struct node){profile, *result});
    return true;
}

static struct node with_slots(struct store *store, struct node node, const struct slots *slots)
{
    struct profile profile = *node.profile;

    if (profile.slots == slots)
        return node;
    profile.slots = slots;
    return (struct node){profile_make(store, profile), node.holds};
}

struct node node_unslotted(struct store *store, struct node node)
{
    return with_slots(store, node, NULL);
}

struct node node_narrow(struct store *store, struct node node, const struct holds *holds)
{
    const struct slots *slots = node.profile->slots;
    SCOPED struct slot_list kept = {0};
    struct error ignored;

    if (!slots || !holds || holds == node.holds)
        return (struct node){node.profile, holds};
    for (size_t i = 0; i < slots->count; i++) {
        struct slot slot = slots->at[i];

        /* Where it cannot be told what is left of a slot, the label goes. */
        if (holds_apply(store, SET_INTERSECT, node.profile, slot.holds, holds, &slot.holds,
                        &ignored))
            PUSH(kept, slot);
    }
    return with_slots(store, (struct node){node.profile, holds}, slots_take(store, &kept));
}

static bool is_partial(struct node node)
{
    return node.profile->shape && node.profile->shape->notes.detail == DETAIL_PART;
}

/* A partial shape says nothing of the rest of a bare host, so only its attributes meet it. */
static struct node without_shape(struct store *store, struct node node)
{
    const struct profile *old = node.profile;

    return (struct node){
        profile_make(store, (struct profile){.attrs = resource_attrs(store, old, old->shape, 0),
                                             .within = old->within,
                                             .extra = old->extra}),
        NULL};
}

const struct profile *profile_closed(struct store *store, struct profile profile)
{
    profile.attrs = attrs_with(store, profile.attrs, EXCLUSIVE_JOB, NULL);
    profile.attrs = attrs_with(store, profile.attrs, "available", atom_of(store, "false"));
    return profile_make(store, profile);
}

/* A suspended job that has the node alone leaves no trace in the node's own listing. */
static bool keeps_others_off(struct node job, struct node node)
{
    if (attrs_get(node.profile->attrs, EXCLUSIVE_JOB))
        return false;
    if (attrs_get(job.profile->attrs, EXCLUSIVE_JOB) ||
        attrs_get(node.profile->attrs, EXCLUSIVE_HELD))
        return true;
    return attrs_get(node.profile->attrs, EXCLUSIVE_PARTITION) &&
           holds_ids(job.holds, "node", HOLD_ALONE);
}

/* A node that has no room for a pod starts none, whatever else is left of it. */
static bool takes_last_pod(const struct holds *before, const struct holds *after)
{
    return holds_type(before, TYPE_PODS) && !holds_type(after, TYPE_PODS);
}

bool node_combine(struct store *store, enum set_op op, struct node a, struct node b,
                  bool keep_foreign, struct node *result, struct error *err)
{
    enum foreign_rule needed = keep_foreign ? FOREIGN_KEEP : FOREIGN_REFUSE;
    enum foreign_rule rules[2] = {needed, op == SET_UNION ? needed : FOREIGN_DROP};
    SCOPED struct slot_list slots = {0};
    const struct holds *holds = NULL;
    const bool closes = op == SET_SUBTRACT && keeps_others_off(b, a);
    const bool takes_pods = op == SET_SUBTRACT && a.profile->shape && !b.profile->shape;

    if (is_partial(b) && node_is_bare(a) && op != SET_INTERSECT) {
        if (op == SET_SUBTRACT)
            return fail_bare(err);
        b = without_shape(store, b);
    } else if (is_partial(a) && node_is_bare(b) && op == SET_UNION) {
        a = without_shape(store, a);
    }
    if (op == SET_INTERSECT)
        rules[0] = FOREIGN_DROP;
    replicas_share_out(store, a, &b);
    replicas_share_out(store, b, &a);
    if (!nodes_align(store, &a, &b, rules, err))
        return false;
    /* What the machine does not have, two sets cannot have in common, nor a parent give. */
    if (op == SET_INTERSECT)
        a.holds = holds_without_excess(store, a);
    if (op == SET_INTERSECT || keep_foreign)
        b.holds = holds_without_excess(store, b);
    if (!apply(store, op, a.profile, a.holds, b.holds, &holds, err))
        return false;
    if (op != SET_UNION && !keep_foreign)
        holds = holds_settle_counts(store, (struct node){a.profile, holds});
    if (closes || (takes_pods && takes_last_pod(a.holds, holds)))
        a.profile = profile_closed(store, *a.profile);
    if (op != SET_UNION) {
        *result = node_narrow(store, op == SET_INTERSECT && !a.profile->slots ? b : a, holds);
        return true;
    }
    for (size_t i = 0; i < slots_count(a.profile->slots); i++)
        PUSH(slots, a.profile->slots->at[i]);
    for (size_t i = 0; i < slots_count(b.profile->slots); i++)
        PUSH(slots, b.profile->slots->at[i]);
    *result = with_slots(store, (struct node){a.profile, holds}, slots_take(store, &slots));
    return true;
}
