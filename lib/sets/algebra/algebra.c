#include "sets/algebra/algebra.h"

#include "base/hint.h"
#include "base/units.h"
#include "sets/algebra/align.h"
#include "sets/algebra/amounts.h"
#include "sets/algebra/combine.h"
#include "sets/algebra/combine_shares.h"
#include "sets/algebra/fabric_join.h"
#include "sets/algebra/replicas.h"
#include "sets/algebra/shape_merge.h"

#include <inttypes.h>

bool matching_forgives(struct matching matching, const struct run *run, struct error *err)
{
    SCOPED struct buffer names = {0};
    struct span span = run_span(run);

    if (run->family)
        put_hostlist(&names, &(struct hostlist){&span, 1, 1}, DIALECT_FLUX);
    else
        put_run_name(&names, run);
    error_prefix(err, "%s: ", buffer_string(&names));
    if (!matching.skip_mismatched || err->kind != ERROR_MISMATCH)
        return false;
    /* Advice is of no use once the host is left out. */
    error_drop_hint(err);
    error_warn(err, "left out %s", err->message);
    return true;
}

bool matching_check_keys(struct matching matching, const struct run *runs, size_t count,
                         struct error *err)
{
    for (size_t i = 0; matching.match != MATCH_AUTO && i < count; i++) {
        if (matching.match == MATCH_RANK && runs[i].rank == NO_RANK)
            return FAIL_ON(&runs[i], err, ERROR_UNKNOWN, "has no rank to match by%s",
                           hint(HINT_RERANK));
        if (matching.match == MATCH_HOST && !runs[i].family)
            return FAIL_ON(&runs[i], err, ERROR_UNKNOWN,
                           "has no host name, so it cannot go without its rank");
    }
    return true;
}

bool shared_check_units(struct store *store, const struct shared *a, const struct shared *b,
                        struct error *err)
{
    const char *first = attrs_unit(store, a->attrs), *second = attrs_unit(store, b->attrs);

    if (!first || !second || unit_is_same(first, second))
        return true;
    return FAIL(err, "%s is given in \"%s\" and in \"%s\"; give it one unit", a->key, first,
                second);
}

struct shared shared_merge(struct store *store, struct shared first, const struct shared *second)
{
    bool was_whole = first.held && !shared_is_pool(&first);

    first.attrs = attrs_merge(store, first.attrs, second->attrs);
    first.within = within_merge(store, first.within, second->within);
    if (first.id == NO_ID)
        first.id = second->id;
    const struct idset *whole = shared_whole(store, &first);

    /* A pool that is named without its size is named whole. */
    first.held = was_whole ? whole : idset_combine(store, SET_INTERSECT, first.held, whole);
    return first;
}

static bool combine_shared(struct store *store, enum set_op op, const struct rset *a,
                           const struct rset *b, struct shared_list *out, struct error *err)
{
    for (const struct shared *x = a->shared; x < a->shared + a->shared_count; x++) {
        const struct shared *y = shared_find(b->shared, b->shared_count, x->key);

        if (y && !shared_check_units(store, x, y, err))
            return false;
        struct shared both = y ? shared_merge(store, *x, y) : *x;
        const struct idset *whole = shared_whole(store, &both);
        const struct idset *theirs = NULL;

        if (y)
            theirs = shared_is_pool(y) ? y->held : whole;

        if (op == SET_INTERSECT && y && y->held && !shared_is_pool(&both))
            both.held = whole;
        both.held = idset_combine(store, op, both.held, theirs);
        PUSH(*out, both);
    }
    return true;
}

static void borrow_containers(const struct rset *a, const struct rset *b,
                              const struct attrs *within, bool *borrowed, struct shared_list *out)
{
    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *y = shared_find(b->shared, b->shared_count, within->at[i].key);

        if (!y || borrowed[y - b->shared] || shared_find(a->shared, a->shared_count, y->key))
            continue;
        borrowed[y - b->shared] = true;
        PUSH(*out, *y);
        LAST(*out).held = NULL;
    }
}

/* Of what only b has, the result needs just what it lies within. b may be a whole cluster. */
static void add_containers(const struct rset *a, const struct rset *b, struct rset_draft *draft)
{
    if (!b->shared_count)
        return;
    SCOPED bool *borrowed = memory_array(b->shared_count, sizeof *borrowed);

    for (size_t i = 0; i < draft->runs.len; i++)
        borrow_containers(a, b, draft->runs.at[i].node.profile->within, borrowed, &draft->shared);
    for (size_t i = 0; i < draft->shared.len; i++)
        borrow_containers(a, b, draft->shared.at[i].within, borrowed, &draft->shared);
}

static struct heading intersect_headings(struct store *store, struct heading a, struct heading b)
{
    struct heading both = {.job = a.job ? a.job : b.job,
                           .starttime = GREATER(a.starttime, b.starttime),
                           .expiration = earlier_time(a.expiration, b.expiration),
                           .attrs = attrs_merge(store, a.attrs, b.attrs),
                           .extra = attrs_merge(store, a.extra, b.extra)};

    if (both.expiration > 0 && both.expiration <= both.starttime)
        both.starttime = both.expiration = 0;
    return both;
}

struct combining {
    struct store *store;
    enum set_op op;
    struct matching matching;
    bool names_adopted, jobs_differ;
    struct node last_a, last_b, last_result;
    bool last_exceeds;
    struct buffer excess; /* of the first node that has any */
    uint64_t nodes_in_excess;
    bool warned_of_gpus;
};

/* What a counts too much stays in a difference, so there only b is looked at. */
static bool find_excess(struct combining *c, const struct run *run, struct node b)
{
    SCOPED struct buffer reason = {0};
    bool found = put_count_excess(c->store, &reason, b, run->node.profile);

    if (!found && c->op == SET_INTERSECT)
        found = put_count_excess(c->store, &reason, run->node, b.profile);
    if (!found && c->op == SET_SUBTRACT && run->node.profile->shape)
        found = put_count_shortfall(c->store, &reason, b, run->node);
    if (found && !c->excess.len) {
        put_run_name(&c->excess, run);
        put_format(&c->excess, ": a set counts %s", buffer_string(&reason));
    }
    return found;
}

/* Such a GPU cannot be in the result, but it shows that the set or the inventory is wrong. */
static void warn_of_lacking_gpus(struct combining *c, const struct run *run, struct node claim,
                                 const struct shape *machine, struct error *err)
{
    const struct idset *held = holds_ids(claim.holds, "gpu", HOLD_IDS);
    SCOPED struct buffer message = {0};

    if (!held || c->warned_of_gpus || !machine || shape_may_lack(machine, "gpu") ||
        (claim.profile->shape && !shape_may_lack(claim.profile->shape, "gpu")))
        return;
    const struct shape_type *gpus = shape_type(machine, "gpu");
    const struct idset *lacking =
        idset_combine(c->store, SET_SUBTRACT, held, gpus ? gpus->ids : NULL);

    if (!lacking)
        return;
    put_run_name(&message, run);
    put_string(&message, ": a set names gpu ");
    put_idset(&message, lacking);
    error_warn(err, "%s, which the machine does not have", buffer_string(&message));
    c->warned_of_gpus = true;
}

static void warn_of_excess(struct combining *c, struct error *err)
{
    if (c->nodes_in_excess > 1)
        put_format(&c->excess, "; counts are too large on %" PRIu64 " nodes", c->nodes_in_excess);
    if (c->nodes_in_excess)
        error_warn(err, "%s", buffer_string(&c->excess));
}

/* Shares have no ids, but those of two jobs are known to be different ones. */
static bool set_shares_apart(struct store *store, struct node a, struct node *b, struct error *err)
{
    static const enum foreign_rule rules[2] = {FOREIGN_DROP, FOREIGN_DROP};

    if (!holds_any(a.holds, HOLD_SHARE) || !holds_any(b->holds, HOLD_SHARE))
        return true;
    if (!nodes_align(store, &a, b, rules, err))
        return false;
    b->holds = holds_without_rival_shares(store, a.holds, b->holds);
    return true;
}

/* Replaces run's node by what it makes with its partners. */
static bool combine_run(struct combining *c, struct run *run, const struct runs *found,
                        struct error *err)
{
    const struct run *partner = found->at;
    struct node b;

    if (!found->len || (c->op == SET_INTERSECT && run->family && partner->family &&
                        (run->family != partner->family || run->first != partner->first))) {
        if (c->op == SET_INTERSECT)
            run->node.holds = NULL;
        return true;
    }
    if (!run->family && partner->family && c->op == SET_INTERSECT) {
        run->family = partner->family;
        run->first = partner->first;
        run->multirank = partner->multirank;
        c->names_adopted = true;
    }
    if (!runs_unite(c->store, found->at, found->len, &b, err))
        return false;
    if (!fabric_restate(c->store, run->node, &b)) {
        if (c->op == SET_INTERSECT)
            run->node.holds = NULL;
        return true;
    }
    if (c->op == SET_SUBTRACT && !vnodes_widen(c->store, &run->node, &b, err))
        return false;
    replicas_share_out(c->store, run->node, &b);
    if (c->jobs_differ && !set_shares_apart(c->store, run->node, &b, err))
        return false;
    if (!node_equal(run->node, c->last_a) || !node_equal(b, c->last_b)) {
        if (!node_combine(c->store, c->op, run->node, b, c->matching.keep_foreign, &c->last_result,
                          err))
            return false;
        c->last_a = run->node;
        c->last_b = b;
        c->last_exceeds = c->matching.warn_of_excess && find_excess(c, run, b);
        if (c->matching.warn_of_excess) {
            warn_of_lacking_gpus(c, run, b, run->node.profile->shape, err);
            warn_of_lacking_gpus(c, run, run->node, b.profile->shape, err);
        }
    }
    if (c->last_exceeds)
        c->nodes_in_excess += run->count;
    if (c->matching.inspect)
        c->matching.inspect(c->matching.context, run, b);
    run->node = c->last_result;
    return true;
}

static bool combine_runs(struct combining *c, const struct rset *a, const struct partners *b,
                         struct runs *out, struct error *err)
{
    RESERVE(*out, a->run_count);
    EACH_PAIRING (pair, a, b, c->matching.match) {
        if (combine_run(c, &pair.run, &pair.found, err))
            runs_add(out, pair.run);
        else if (!matching_forgives(c->matching, &pair.run, err))
            return false;
    }
    return true;
}

static bool needs_ranks(const struct rset *set)
{
    for (size_t i = 0; i < set->run_count; i++)
        if (!set->runs[i].family || set->runs[i].multirank)
            return true;
    return false;
}

static const struct rset *named_as_in(struct store *store, const struct rset *jobs,
                                      const struct rset *nodes, struct error *err)
{
    if (!is_named_by_vnode(jobs))
        return jobs;
    const struct vnode_index index = vnodes_index(store, nodes);
    const struct partners partners = partners_index(store, nodes);

    return vnodes_rename(store, jobs, &partners, &index, err);
}

const struct rset *rset_combine(struct store *store, enum set_op op, const struct rset *a,
                                const struct operand *b, struct matching matching,
                                struct error *err)
{
    struct combining c = {.store = store, .op = op, .matching = matching};

    if (!matching_check_keys(matching, a->runs, a->run_count, err))
        return NULL;
    if (matching.match == MATCH_HOST && !(a = rset_unrank(store, a, err)))
        return NULL;
    const struct partners *partners = needs_ranks(a) ? &b->by_rank : &b->by_name;

    if (!partners->set) {
        error_set(err, ERROR_UNKNOWN, "%s", b->rank_conflict);
        return NULL;
    }
    const struct rset *jobs = named_as_in(store, partners->set, a, err);
    struct partners renamed;

    if (!jobs || !(a = vnodes_rename(store, a, partners, &b->vnodes, err)))
        return NULL;
    if (jobs != partners->set) {
        renamed = partners_index(store, jobs);
        partners = &renamed;
    }
    SCOPED_DRAFT struct rset_draft draft = {.heading = a->heading};
    const char *other_job = partners->set->heading.job;

    c.jobs_differ = a->heading.job && other_job && a->heading.job != other_job;
    if (op == SET_INTERSECT)
        draft.heading = intersect_headings(store, a->heading, partners->set->heading);
    draft.heading.flux = NULL;
    const bool ok = combine_shared(store, op, a, partners->set, &draft.shared, err) &&
                    combine_runs(&c, a, partners, &draft.runs, err);

    if (ok)
        warn_of_excess(&c, err);
    memory_release(&c.excess);
    if (!ok)
        return NULL;
    add_containers(a, partners->set, &draft);
    fabric_combine_edges(a, partners->set, b->edges, &draft);
    if (c.names_adopted)
        return rset_build(store, &draft, false, err);
    return rset_assemble(store, &draft, err);
}

static bool unite_operand(struct store *store, const struct rset *const *sets, size_t count,
                          struct matching matching, struct partners *partners, struct error *err)
{
    struct gather gather = {0};

    if (count == 1 && matching.match != MATCH_HOST) {
        *partners = partners_index(store, sets[0]);
        return matching_check_keys(matching, sets[0]->runs, sets[0]->run_count, err);
    }
    for (size_t i = 0; i < count; i++)
        gather_add(store, &gather, sets[i]);
    const struct rset *all = gather_finish(store, &gather, matching, err);

    if (all)
        *partners = partners_index(store, all);
    return all;
}

bool operand_make(struct store *store, const struct rset *const *sets, size_t count,
                  struct matching matching, struct operand *operand, struct error *err)
{
    bool by_name = count > 1 && matching.match == MATCH_AUTO;
    struct error quiet = {0};

    *operand = (struct operand){0};
    for (size_t i = 0; by_name && i < count; i++)
        by_name = !needs_ranks(sets[i]);
    if (by_name) {
        /* Jobs of different instances reuse ranks, which matters only to nodes matched by rank. */
        if (!unite_operand(store, sets, count, matching, &operand->by_rank, &quiet))
            operand->rank_conflict = atom_of(store, quiet.message);
        matching.match = MATCH_HOST;
    }
    if (!unite_operand(store, sets, count, matching, &operand->by_name, err))
        return false;
    if (!by_name)
        operand->by_rank = operand->by_name;
    operand->vnodes = vnodes_index(store, operand->by_name.set);
    operand->edges = edge_index_of(store, operand->by_name.set->edges);
    return true;
}

const struct rset *rset_combine_with(struct store *store, enum set_op op, const struct rset *a,
                                     const struct rset *b, struct matching matching,
                                     struct error *err)
{
    struct operand operand;

    if (!operand_make(store, &b, 1, matching, &operand, err))
        return NULL;
    return rset_combine(store, op, a, &operand, matching, err);
}
