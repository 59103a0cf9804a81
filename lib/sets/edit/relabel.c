#include "sets/edit/relabel.h"

#include "base/hint.h"
#include "sets/algebra/algebra.h"
#include "sets/algebra/gpu_numbering.h"
#include "sets/algebra/gpu_numbering_slurm.h"
#include "sets/model/node_shares.h"

#include <inttypes.h>

static const struct attrs *without_local(struct store *store, const struct attrs *attrs)
{
    SCOPED struct attr_list kept = {0};

    for (size_t i = 0; i < attrs_count(attrs); i++)
        if (attrs->at[i].key[0] != '+')
            PUSH(kept, attrs->at[i]);
    return attrs_take(store, &kept);
}

const struct rset *rset_sanitize(struct store *store, const struct rset *set, bool keep_ranks,
                                 struct error *err)
{
    struct rset_draft draft = rset_draft_around(set);

    draft.heading.job = NULL;
    draft.heading.attrs = without_local(store, draft.heading.attrs);
    for (size_t i = 0; i < set->run_count; i++) {
        struct run run = set->runs[i];
        struct profile profile = *run.node.profile;

        profile.slots = NULL;
        profile.attrs = without_local(store, profile.attrs);
        run.node.profile = profile_make(store, profile);
        runs_add(&draft.runs, run);
    }
    set = rset_assemble(store, &draft, err);
    return set && !keep_ranks ? rset_unrank(store, set, err) : set;
}

/* The stack has a host's nodes, and its places in the list; those have no profile. */
static bool take_places(void *context, struct run *stack, size_t count, struct runs *out,
                        struct error *err)
{
    size_t nodes = 0;

    (void)context;
    while (nodes < count && stack[nodes].node.profile)
        nodes++;
    if (2 * nodes != count)
        return FAIL_ON(stack, err, ERROR_UNKNOWN,
                       "occurs %zu times in the list of hosts, and %zu times in the set",
                       count - nodes, nodes);
    for (size_t i = 0; i < nodes; i++) {
        stack[i].rank = stack[nodes + i].rank;
        stack[i].order = UINT32_MAX;
        PUSH(*out, stack[i]);
    }
    return true;
}

static bool rank_by_list(struct runs *runs, const struct hostlist *hosts, struct error *err)
{
    uint64_t rank = 0;

    for (size_t i = 0; i < hosts->len; i++) {
        PUSH(*runs, (struct run){.family = hosts->at[i].family,
                                 .first = hosts->at[i].first,
                                 .count = (uint32_t)hosts->at[i].count,
                                 .rank = (uint32_t)rank,
                                 .order = (uint32_t)runs->len});
        rank += hosts->at[i].count;
    }
    if (!runs_overlay(runs, KEY_HOST, take_places, NULL, err))
        return false;
    for (const struct run *run = runs->at; run && run < runs->at + runs->len; run++) {
        if (run->order == UINT32_MAX)
            continue;
        if (run->node.profile)
            return FAIL_ON(run, err, ERROR_UNKNOWN, "is in the set, but not in the list of hosts");
        return FAIL_ON(run, err, ERROR_UNKNOWN, "is in the list of hosts, but not in the set");
    }
    return true;
}

const struct rset *rset_rerank(struct store *store, const struct rset *set,
                               const struct hostlist *hosts, struct error *err)
{
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(set);
    uint32_t rank = 0;

    for (size_t i = 0; i < set->run_count; i++) {
        PUSH(draft.runs, set->runs[i]);
        LAST(draft.runs).rank = rank;
        LAST(draft.runs).order = (uint32_t)i;
        rank += set->runs[i].count;
    }
    if (hosts && !rank_by_list(&draft.runs, hosts, err))
        return NULL;
    return rset_assemble(store, &draft, err);
}

static bool shaped_as_ids(struct store *store, struct node node, enum partial_cores partial,
                          struct hold_list *list, struct error *err)
{
    const struct holds *by_core = holds_by_core(store, node.profile->shape, node.holds);
    const struct idset *cores, *gpus;
    SCOPED struct buffer ids = {0};

    if (!node_ids(store, node, "core", &cores, err) || !node_ids(store, node, "gpu", &gpus, err))
        return false;
    const struct idset *whole =
        idset_combine(store, SET_UNION, holds_ids(by_core, "core", HOLD_IDS),
                      holds_ids(by_core, "core", HOLD_ALONE));

    if (cores != whole && partial == PARTIAL_REFUSE) {
        put_idset(&ids, idset_combine(store, SET_SUBTRACT, cores, whole));
        return FAIL(err,
                    "only some threads of core %.*s are held, and Flux knows only whole cores%s",
                    SHOWN(buffer_text(&ids)), hint(HINT_PARTIAL_CORES));
    }
    hold_add_ids(list, atom_of(store, "core"), partial == PARTIAL_KEEP ? cores : whole);
    hold_add_ids(list, atom_of(store, "gpu"), gpus);
    return true;
}

bool node_as_ids(struct store *store, struct node node, enum partial_cores partial,
                 const struct holds **holds, struct error *err)
{
    SCOPED struct hold_list list = {0};

    if (node_is_bare(node))
        return fail_bare(err);
    if (node.profile->shape && !shaped_as_ids(store, node, partial, &list, err))
        return false;
    for (size_t i = 0; !node.profile->shape && i < node.holds->count; i++) {
        const struct hold *hold = &node.holds->at[i];
        bool needed = type_is_structure(hold->type) || string_is(hold->type, "gpu");

        if (needed && hold_is_unnamed(hold))
            return fail_counted(hold->type, err);
        if (type_is_structure(hold->type) && !string_is(hold->type, "core"))
            return FAIL(err,
                        "its %s ids do not say which cores are held; intersect the set with an "
                        "inventory first",
                        hold->type);
        if (!string_is(hold->type, "node"))
            hold_add_ids(&list, hold->type, hold->ids);
    }
    hold_add_ids(&list, atom_of(store, "gpu"), holds_shared_gpus(store, node.holds));
    *holds = holds_take(store, &list);
    return true;
}

/* The node without its shape and slots, holding these cores in place of its own. */
static struct node with_cores(struct store *store, struct node node, const struct holds *holds,
                              const struct idset *cores)
{
    const struct profile *old = node.profile;
    SCOPED struct hold_list list = {0};

    for (size_t i = 0; i < holds_count(holds); i++)
        hold_add_ids(&list, holds->at[i].type,
                     string_is(holds->at[i].type, "core") ? cores : holds->at[i].ids);
    return (struct node){profile_make(store, (struct profile){.attrs = old->attrs,
                                                              .within = old->within,
                                                              .extra = old->extra}),
                         holds_take(store, &list)};
}

const struct rset *rset_remap(struct store *store, const struct rset *set,
                              enum partial_cores partial, struct error *err)
{
    /* The result has no shape, so its GPUs could not be given the runtime's ids later. */
    if (!(set = gpu_numbering_for_runtime(store, set, err)))
        return NULL;
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < set->run_count; i++) {
        struct run run = set->runs[i];
        const struct holds *holds = NULL;

        if (!node_as_ids(store, run.node, partial, &holds, err)) {
            run_blame(&run, err);
            return NULL;
        }
        run.node = with_cores(store, run.node, holds,
                              idset_run(store, 0, idset_count(holds_ids(holds, "core", HOLD_IDS))));
        runs_add(&draft.runs, run);
    }
    return rset_assemble(store, &draft, err);
}

/* A child keeps its parent's GPU ids, so those of a job of Slurm's are Slurm's. */
static bool take_parent_gpus(struct store *store, struct node *child, struct node parent,
                             struct error *err)
{
    if (gpu_numbering_of(parent.profile) == GPU_IDS_SLURM) {
        *child = gpu_numbering_mark(store, *child, GPU_IDS_SLURM);
        if (holds_type(child->holds, "gpu") && !slurm_order_of(child->profile))
            *child = slurm_order_set(store, *child, slurm_order_of(parent.profile));
    }
    return gpu_numbering_of(child->profile) != GPU_IDS_SLURM ||
           gpu_numbering_align(store, child, &parent, err);
}

static bool take_parent_ids(struct store *store, struct run *run, const struct runs *found,
                            struct error *err)
{
    const struct holds *holds = NULL;
    const struct idset *theirs;
    SCOPED struct ranges ids = {0};
    struct node parent;

    if (!found->len)
        return FAIL(err, "the parent does not have it");
    if (!runs_unite(store, found->at, found->len, &parent, err) ||
        !take_parent_gpus(store, &run->node, parent, err))
        return false;
    if (!node_as_ids(store, run->node, PARTIAL_REFUSE, &holds, err) ||
        !node_ids(store, parent, "core", &theirs, err))
        return false;
    IDSET_RANGES (walk, holds_ids(holds, "core", HOLD_IDS)) {
        if (walk.last >= idset_count(theirs))
            return FAIL(err,
                        "has core %" PRIu64 ", but the parent holds only %" PRIu64 " cores there",
                        walk.last, idset_count(theirs));
        ranges_add_set(&ids, idset_slice(store, theirs, walk.first, walk.last - walk.first + 1));
    }
    run->node = with_cores(store, run->node, holds, idset_take(store, &ids));
    return true;
}

bool parent_index(struct store *store, const struct rset *parent, struct partners *index,
                  struct error *err)
{
    /* A child's rank is the node's place in its parent. */
    if (!(parent = rset_rerank(store, parent, NULL, err)))
        return false;
    *index = partners_index(store, parent);
    return true;
}

const struct rset *rset_ids_from(struct store *store, const struct rset *set,
                                 const struct partners *parent, struct error *err)
{
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(set);

    EACH_PAIRING (pair, set, parent, MATCH_AUTO) {
        if (!take_parent_ids(store, &pair.run, &pair.found, err)) {
            run_blame(&pair.run, err);
            return NULL;
        }
        runs_add(&draft.runs, pair.run);
    }
    return rset_assemble(store, &draft, err);
}
