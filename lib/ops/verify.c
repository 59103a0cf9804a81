#include "ops/verify.h"

#include "ops/amounts.h"
#include "ops/combine.h"
#include "ops/remarks.h"

/* One question on its way to an answer. */
struct check {
    const struct verifier *verifier;
    struct remarks remarks;
    const char *const *set_names;
    const struct operand *parent; /* of disjoint sets; may be NULL */
    enum match match;
};

static void remark(struct check *check, enum error_kind kind, const char *message,
                   const struct run *run)
{
    remarks_add(
        &check->remarks,
        (struct finding){kind == ERROR_NO ? FINDING_CHANGED : FINDING_UNSURE, "node", message},
        run);
}

static void check_close(struct check *check)
{
    SCOPED struct buffer line = {0};

    for (size_t i = 0; i < check->remarks.list.len; i++) {
        const struct remark *next = &check->remarks.list.at[i];

        line.len = 0;
        put_remark(&line, next);
        check->verifier->report(check->verifier->context,
                                next->finding.kind == FINDING_UNSURE ? ERROR_UNKNOWN : ERROR_NO,
                                buffer_string(&line));
    }
    remarks_free(&check->remarks);
}

static void remark_held(struct check *check, const char *prefix, const struct run *run)
{
    SCOPED struct buffer message = {0};
    const struct shape *shape = run->node.profile->shape;

    put_string(&message, prefix);
    if (node_is_bare(run->node) || (shape && run->node.holds == shape->all))
        put_string(&message, "everything");
    else
        put_holds_summary(check->verifier->store, &message, run->node);
    remark(check, ERROR_NO, buffer_string(&message), run);
}

static void remark_shared(struct check *check, const char *prefix, const struct shared *shared)
{
    SCOPED struct buffer message = {0};

    put_format(&message, "%s%s", prefix, shared->key);
    remark(check, ERROR_NO, buffer_string(&message), NULL);
}

void verify_counts(const struct verifier *verifier, const struct rset *set)
{
    struct check check = {.verifier = verifier};

    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++) {
        SCOPED struct buffer message = {0};

        if (!holds_any(run->node.holds, HOLD_COUNT))
            continue;
        put_string(&message, "too much: the set counts ");
        if (put_count_excess(verifier->store, &message, run->node, run->node.profile))
            remark(&check, ERROR_NO, buffer_string(&message), run);
    }
    check_close(&check);
}

static const char not_within[] = "not within the parent: ";

/* A subtraction joins two descriptions of the machine first, and so cannot see these. */
static void inspect_amounts(void *context, const struct run *run, struct node parent)
{
    struct check *check = context;
    const char *unseen = counted_but_unseen(run->node, parent.profile);
    SCOPED struct buffer reason = {0};
    SCOPED struct buffer message = {0};

    if (put_pool_excess(check->verifier->store, &reason, run->node, parent.profile)) {
        put_format(&message, "%s%s", not_within, buffer_string(&reason));
        remark(check, ERROR_NO, buffer_string(&message), run);
    } else if (unseen && node_is_whole_machine(parent)) {
        put_format(&message, "not checked: the parent does not say how much %s there is", unseen);
        remark(check, ERROR_UNKNOWN, buffer_string(&message), run);
    }
}

bool verify_within(const struct verifier *verifier, const struct rset *set,
                   const struct operand *parent, struct meeting meeting, struct error *err)
{
    struct check check = {.verifier = verifier};

    meeting.keep_foreign = true;
    meeting.inspect = inspect_amounts;
    meeting.context = &check;
    const struct rset *outside =
        rset_combine(verifier->store, SET_SUBTRACT, set, parent, meeting, err);

    if (!outside) {
        check_close(&check);
        return false;
    }
    for (size_t i = 0; i < outside->run_count; i++)
        remark_held(&check, not_within, &outside->runs[i]);
    for (size_t i = 0; i < outside->shared_count; i++)
        if (outside->shared[i].held)
            remark_shared(&check, not_within, &outside->shared[i]);
    check_close(&check);
    return true;
}

static void remark_doubt(struct check *check, struct error *doubt, const struct run *run)
{
    error_prefix(doubt, "not checked: ");
    remark(check, ERROR_UNKNOWN, doubt->message, run);
}

/* What two nodes both hold by id. Counts of cores or devices may or may not overlap; counts of
 * pools are amounts, which take no particular units. */
static bool common_part(struct store *store, struct node a, struct node b, struct node *both,
                        struct error *err)
{
    struct node x = {a.profile, holds_identified(store, a.holds)};
    struct node y = {b.profile, holds_identified(store, b.holds)};

    if (node_is_bare(a) || node_is_bare(b))
        return node_combine(store, SET_INTERSECT, a, b, false, both, err);
    if (!node_combine(store, SET_INTERSECT, x, y, false, both, err))
        return false;
    if (both->holds || (x.holds == a.holds && y.holds == b.holds))
        return true;
    if (!node_combine(store, SET_INTERSECT, a, b, false, &x, err))
        return false;
    for (size_t i = 0; i < holds_count(x.holds); i++)
        if (!node_unit(store, x, x.holds->at[i].type))
            return fail_counted(x.holds->at[i].type, err);
    return true;
}

static bool report_overlaps(struct check *check, const struct run *stack, size_t later,
                            struct error *err)
{
    for (size_t i = 0; i < later; i++) {
        SCOPED struct buffer prefix = {0};
        struct run both = stack[later];

        if (stack[i].order == both.order ||
            (stack[i].family && both.family && !ranks_meet(&stack[i], &both)))
            continue;
        if (!common_part(check->verifier->store, stack[i].node, stack[later].node, &both.node, err))
            return false;
        if (both.node.holds) {
            put_format(&prefix, "%s overlaps %s: ", check->set_names[both.order],
                       check->set_names[stack[i].order]);
            remark_held(check, buffer_string(&prefix), &both);
            break;
        }
    }
    return true;
}

/* Remarks on what the sum counts beyond the parent's nodes, or without any beyond its own machine.
 */
static bool judge_sum(struct check *check, struct run sum, const struct runs *parents)
{
    struct store *store = check->verifier->store;
    SCOPED struct hold_list counts = {0};
    struct node parent, beyond = {sum.node.profile, holds_excess(store, sum.node)};
    struct error err = {0};

    if (parents->len && (!runs_unite(store, parents->at, parents->len, &parent, &err) ||
                         !node_combine(store, SET_SUBTRACT, sum.node, parent, true, &beyond, &err)))
        return true; /* verify_within has said why */
    for (size_t i = 0; i < holds_count(beyond.holds); i++)
        hold_add_count(&counts, beyond.holds->at[i].type, beyond.holds->at[i].count);
    if (!counts.len)
        return true;
    sum.node = (struct node){beyond.profile, holds_take(store, &counts)};
    remark_held(check,
                parents->len ? "too much: together the sets exceed the parent by "
                             : "too much: together the sets exceed the machine by ",
                &sum);
    return false;
}

/* False, after a remark, unless all that the sets of one node count can be had at once. */
static bool check_sum(struct check *check, const struct run *stack, size_t count)
{
    SCOPED struct runs parents = {0};
    struct run sum = stack[0];
    struct error err = {0};
    bool any_count = false, fits = true;

    for (size_t i = 0; i < count; i++)
        any_count = any_count || holds_any(stack[i].node.holds, HOLD_COUNT);
    if (!any_count)
        return true;
    if (!runs_add_up(check->verifier->store, stack, count, &sum.node, &err)) {
        remark_doubt(check, &err, &sum);
        return false;
    }
    const struct partners *partners = NULL;

    if (check->parent)
        partners = sum.family ? &check->parent->by_name : &check->parent->by_rank;
    /* All the ranks of a host draw on one machine. */
    if (partners && sum.family && !partners->any_nameless && check->match != MATCH_RANK)
        sum.rank = NO_RANK;
    for (uint32_t done = 0; done < sum.count;) {
        struct run run = run_slice(sum, done, sum.count - done);

        if (partners && partners->set)
            partners_find(partners, check->match, &run, &parents);
        fits = judge_sum(check, run, &parents) && fits;
        done += run.count;
    }
    return fits;
}

static void drop_counts(struct store *store, struct run *stack, size_t count)
{
    for (size_t i = 0; i < count; i++)
        stack[i].node.holds = holds_identified(store, stack[i].node.holds);
}

/* Each node is tried against the union of those before it, and only then against each of them. */
static bool check_overlaps(struct check *check, const struct run *stack, size_t count,
                           struct error *err)
{
    struct store *store = check->verifier->store;
    struct node all = stack[0].node, both;
    struct error ignored = {0};
    bool united = true;

    for (size_t i = 1; i < count; i++) {
        if ((!united || !common_part(store, all, stack[i].node, &both, &ignored) || both.holds) &&
            !report_overlaps(check, stack, i, err))
            return false;
        united =
            united && node_combine(store, SET_UNION, all, stack[i].node, false, &all, &ignored);
    }
    return true;
}

/* A doubt about one node must not hide what is certain, there or on the others. */
static bool check_stack(void *context, struct run *stack, size_t count, struct runs *out,
                        struct error *err)
{
    struct check *check = context;
    struct error doubt = {0};

    (void)out, (void)err;
    if (check_sum(check, stack, count)) {
        if (check_overlaps(check, stack, count, &doubt))
            return true;
        remark_doubt(check, &doubt, stack);
    }
    drop_counts(check->verifier->store, stack, count);
    if (!check_overlaps(check, stack, count, &doubt))
        remark_doubt(check, &doubt, stack);
    return true;
}

/* Adds up the first named host of a rank with the nameless nodes. */
static void check_rank_sum(struct check *check, const struct run *stack, size_t count)
{
    SCOPED struct runs members = {0};

    for (const struct run *run = stack; run < stack + count; run++)
        if (run->family && (!members.len ||
                            (run->family == members.at->family && run->first == members.at->first)))
            PUSH(members, *run);
    if (!members.len)
        return;
    for (const struct run *run = stack; run < stack + count; run++)
        if (!run->family)
            PUSH(members, *run);
    check_sum(check, members.at, members.len);
}

/* Named nodes have met by name already; here each meets the nameless ones of its rank. */
static bool check_rank_stack(void *context, struct run *stack, size_t count, struct runs *out,
                             struct error *err)
{
    SCOPED struct runs nameless = {0};
    struct error doubt = {0};

    for (size_t i = 0; i < count; i++)
        if (!stack[i].family)
            PUSH(nameless, stack[i]);
    if (nameless.len && !check_stack(context, nameless.at, nameless.len, out, err))
        return false;
    for (size_t i = 0; nameless.len && i < count; i++) {
        PUSH(nameless, stack[i]);
        if (stack[i].family && !report_overlaps(context, nameless.at, nameless.len - 1, &doubt))
            remark_doubt(context, &doubt, &stack[i]);
        nameless.len--;
    }
    if (nameless.len)
        check_rank_sum(context, stack, count);
    return true;
}

/* A pool that is named without its size is named whole. */
static bool shared_overlap(struct store *store, const struct shared *a, const struct shared *b)
{
    if (!shared_is_pool(a) || !shared_is_pool(b))
        return a->held && b->held;
    return idset_combine(store, SET_INTERSECT, a->held, b->held);
}

static void check_shared(struct check *check, const struct rset *const *sets, size_t count)
{
    struct store *store = check->verifier->store, *keys = store_create();
    SCOPED struct shared_list taken = {0};
    struct error err = {0};

    for (size_t i = 0; i < count; i++) {
        for (const struct shared *shared = sets[i]->shared;
             shared < sets[i]->shared + sets[i]->shared_count; shared++) {
            size_t number = store_number(keys, BYTES_OF(shared->key), taken.len);
            SCOPED struct buffer prefix = {0};

            if (number == taken.len) {
                PUSH(taken, *shared);
                continue;
            }
            struct shared *earlier = &taken.at[number];

            if (!shared_check_units(store, earlier, shared, &err)) {
                remark_doubt(check, &err, NULL);
                continue;
            }
            put_format(&prefix, "%s overlaps an earlier set: ", check->set_names[i]);
            if (shared_overlap(store, earlier, shared))
                remark_shared(check, buffer_string(&prefix), shared);
            *earlier = shared_unite(store, *earlier, shared);
        }
    }
    store_destroy(keys);
}

bool verify_disjoint(const struct verifier *verifier, const struct rset *const *sets,
                     const char *const *names, size_t count, const struct operand *parent,
                     enum match match, struct error *err)
{
    struct check check = {
        .verifier = verifier, .set_names = names, .parent = parent, .match = match};
    bool ok = true;

    for (int key = KEY_HOST; ok && key <= KEY_RANK; key++) {
        SCOPED struct runs runs = {0};
        bool any_nameless = false;

        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < sets[i]->run_count; j++) {
                PUSH(runs, sets[i]->runs[j]);
                LAST(runs).order = (uint32_t)i;
                any_nameless = any_nameless || !LAST(runs).family;
            }
        }
        if (key == KEY_HOST || any_nameless)
            ok = runs_overlay(&runs, (enum run_key)key,
                              key == KEY_HOST ? check_stack : check_rank_stack, &check, err);
    }
    check_shared(&check, sets, count);
    check_close(&check);
    return ok;
}

static void remark_findings(struct check *check, const struct comparison *comparison,
                            struct node expected, const struct run *found)
{
    SCOPED struct findings findings = {0};

    compare_hardware(check->verifier->store, comparison, expected, found->node, &findings);
    remarks_add_all(&check->remarks, &findings, found);
}

void verify_expected(const struct verifier *verifier, const struct rset *set,
                     const struct partners *expected, const struct comparison *comparison)
{
    struct check check = {.verifier = verifier};
    SCOPED struct runs found = {0};
    bool is_template = rset_node_count(expected->set) == 1;

    if (!set->run_count)
        remark(&check, ERROR_UNKNOWN, "nothing to check: the set has no node", NULL);
    for (const struct run *whole = set->runs; whole < set->runs + set->run_count; whole++) {
        for (uint32_t done = 0; done < whole->count;) {
            struct run run = run_slice(*whole, done, whole->count - done);

            partners_find(expected, MATCH_AUTO, &run, &found);
            if (is_template && !found.len)
                PUSH(found, expected->set->runs[0]);
            if (!found.len || node_is_bare(found.at[0].node))
                remark(&check, ERROR_UNKNOWN, "not checked: nothing is expected", &run);
            for (size_t i = 0; i < found.len; i++)
                remark_findings(&check, comparison, found.at[i].node, &run);
            done += run.count;
        }
    }
    check_close(&check);
}

void verify_hardware(const struct verifier *verifier, const struct rset *set,
                     const struct rset *machine, const char *alias,
                     const struct comparison *comparison)
{
    struct partners partners = partners_index(verifier->store, set);
    struct check check = {.verifier = verifier};
    struct run here = machine->runs[0];
    SCOPED struct runs found = {0};
    struct error ignored = {0};
    struct span host;

    partners_find(&partners, MATCH_AUTO, &here, &found);
    if (!found.len && host_parse(verifier->store, text_of(alias), &host, &ignored)) {
        struct run renamed = {host.family, host.first, here.node, .count = 1, .rank = NO_RANK};

        partners_find(&partners, MATCH_AUTO, &renamed, &found);
    }
    if (!partners.named && rset_node_count(set) == 1)
        PUSH(found, set->runs[0]);
    if (!found.len && partners.any_nameless)
        remark(&check, ERROR_UNKNOWN, "not checked: the set does not say which rank runs", &here);
    else if (!found.len)
        remark(&check, ERROR_NO, "wrong host: the set has nothing", &here);
    for (size_t i = 0; i < found.len; i++)
        remark_findings(&check, comparison, found.at[i].node, &here);
    check_close(&check);
}
