#include "ops/verify.h"

#include "ops/combine.h"
#include "ops/remarks.h"

/* One question on its way to an answer. */
struct check {
    const struct verifier *verifier;
    struct remarks remarks;
    const char *const *set_names;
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

bool verify_within(const struct verifier *verifier, const struct rset *set,
                   const struct operand *parent, struct meeting meeting, struct error *err)
{
    static const char prefix[] = "not within the parent: ";

    meeting.keep_foreign = true;
    const struct rset *outside =
        rset_combine(verifier->store, SET_SUBTRACT, set, parent, meeting, err);

    if (!outside)
        return false;
    struct check check = {.verifier = verifier};

    for (size_t i = 0; i < outside->run_count; i++)
        remark_held(&check, prefix, &outside->runs[i]);
    for (size_t i = 0; i < outside->shared_count; i++)
        if (outside->shared[i].held)
            remark_shared(&check, prefix, &outside->shared[i]);
    check_close(&check);
    return true;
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
            return run_blame(&both, err);
        if (both.node.holds) {
            put_format(&prefix, "%s overlaps %s: ", check->set_names[both.order],
                       check->set_names[stack[i].order]);
            remark_held(check, buffer_string(&prefix), &both);
            break;
        }
    }
    return true;
}

/* Each node is tried against the union of those before it, and only then against each of them. */
static bool check_stack(void *context, struct run *stack, size_t count, struct runs *out,
                        struct error *err)
{
    struct check *check = context;
    struct store *store = check->verifier->store;
    struct node all = stack[0].node, both;
    struct error ignored = {0};
    bool united = true;

    (void)out;
    for (size_t i = 1; i < count; i++) {
        if ((!united || !common_part(store, all, stack[i].node, &both, &ignored) || both.holds) &&
            !report_overlaps(check, stack, i, err))
            return false;
        united =
            united && node_combine(store, SET_UNION, all, stack[i].node, false, &all, &ignored);
    }
    return true;
}

/* Named nodes have met by name already; here each meets the nameless ones of its rank. */
static bool check_rank_stack(void *context, struct run *stack, size_t count, struct runs *out,
                             struct error *err)
{
    SCOPED struct runs nameless = {0};

    for (size_t i = 0; i < count; i++)
        if (!stack[i].family)
            PUSH(nameless, stack[i]);
    if (nameless.len && !check_stack(context, nameless.at, nameless.len, out, err))
        return false;
    for (size_t i = 0; nameless.len && i < count; i++) {
        PUSH(nameless, stack[i]);
        if (stack[i].family && !report_overlaps(context, nameless.at, nameless.len - 1, err))
            return false;
        nameless.len--;
    }
    return true;
}

static void check_shared(struct check *check, const struct rset *const *sets, size_t count)
{
    struct store *store = check->verifier->store, *keys = store_create();
    SCOPED VECTOR(const struct idset *) taken = {0};

    for (size_t i = 0; i < count; i++) {
        for (const struct shared *shared = sets[i]->shared;
             shared < sets[i]->shared + sets[i]->shared_count; shared++) {
            size_t number = store_number(keys, BYTES_OF(shared->key), taken.len);
            SCOPED struct buffer prefix = {0};

            while (number >= taken.len)
                PUSH(taken, NULL);
            put_format(&prefix, "%s overlaps an earlier set: ", check->set_names[i]);
            if (idset_combine(store, SET_INTERSECT, taken.at[number], shared->held))
                remark_shared(check, buffer_string(&prefix), shared);
            taken.at[number] = idset_combine(store, SET_UNION, taken.at[number], shared->held);
        }
    }
    store_destroy(keys);
}

bool verify_disjoint(const struct verifier *verifier, const struct rset *const *sets,
                     const char *const *names, size_t count, struct error *err)
{
    struct check check = {.verifier = verifier};
    bool ok = true;

    check.set_names = names;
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
