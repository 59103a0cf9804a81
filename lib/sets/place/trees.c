#include "sets/place/trees.h"

#include "sets/model/above.h"

static bool is_highest_switch(const struct rset *set, const struct shared *shared)
{
    SCOPED struct ancestors above = {0};

    if (!string_is(shared->type, "switch"))
        return false;
    ancestors_find(set, shared->within, &above);
    for (size_t i = 0; i < above.len; i++)
        if (string_is(above.at[i]->type, "switch"))
            return false;
    return true;
}

const struct rset *rset_mark_trees(struct store *store, const struct rset *set, struct error *err)
{
    if (!set)
        return NULL;
    SCOPED_DRAFT struct rset_draft draft = rset_draft_around(set);
    size_t tops = 0;

    VECTOR_EACH (struct shared, shared, draft.shared) {
        if (!is_highest_switch(set, shared))
            continue;
        shared->attrs = attrs_with(store, shared->attrs, TREE_TOP, atom_of(store, "true"));
        tops++;
    }
    if (tops < 2)
        return set;
    PUSH_ALL(draft.runs, set->runs, set->run_count);
    return rset_assemble(store, &draft, err);
}

bool is_tree_top(const struct shared *shared)
{
    return string_is(attrs_get(shared->attrs, TREE_TOP), "true");
}

bool rset_has_trees(const struct rset *set)
{
    for (size_t i = 0; i < set->shared_count; i++)
        if (is_tree_top(&set->shared[i]))
            return true;
    return false;
}

const struct rset *rset_of_tree(struct store *store, const struct rset *set,
                                const struct shared *top, struct error *err)
{
    struct rset_draft draft = rset_draft_around(set);
    SCOPED struct ancestors above = {0};

    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        if (run == set->runs || run->node.profile->within != run[-1].node.profile->within)
            ancestors_find(set, run->node.profile->within, &above);
        for (size_t i = 0; i < above.len; i++)
            if (above.at[i] == top)
                PUSH(draft.runs, *run);
    }
    return rset_assemble(store, &draft, err);
}

bool fail_across_trees(struct error *err)
{
    return FAIL_AS(err, ERROR_NO, "needs its nodes within one of Slurm's trees of switches");
}

const struct rset *rset_allocate_in_tree(struct store *store, const struct rset *free,
                                         const struct request *request, enum policy policy,
                                         struct error *err)
{
    ARRAY_EACH (const struct shared, top, free->shared, free->shared_count) {
        struct error ignored = {0};

        if (!is_tree_top(top))
            continue;
        const struct rset *tree = rset_of_tree(store, free, top, err);

        if (!tree)
            return NULL;
        const struct rset *part = rset_allocate(store, tree, request, policy, &ignored);

        if (part)
            return part;
    }
    fail_across_trees(err);
    return NULL;
}
