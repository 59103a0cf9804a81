#include "ops/available.h"

#include "model/node_state.h"
#include "ops/above.h"

bool node_is_unavailable(struct node node)
{
    /* Release 0.1.0 stored nodes that were reserved, blocked or powering down as available. */
    if (string_is(node_attr(node.profile, "available"), "true") &&
        state_keeps_jobs_away(node_attr(node.profile, "state")))
        return true;
    /* The second is how Fluxion's graph says it. */
    return string_is(node_attr(node.profile, "available"), "false") ||
           string_is(node_attr(node.profile, "status"), "\"down\"");
}

bool run_is_unavailable(const struct rset *set, const struct run *run)
{
    SCOPED struct ancestors ancestors = {0};

    ancestors_find(set, run->node.profile->within, &ancestors);
    for (size_t i = 0; i < ancestors.len; i++)
        if (string_is(attrs_get(ancestors.at[i]->attrs, "status"), "\"down\""))
            return true;
    return node_is_unavailable(run->node);
}

uint64_t rset_count_unavailable(const struct rset *set)
{
    uint64_t count = 0;

    for (size_t i = 0; i < set->run_count; i++)
        if (run_is_unavailable(set, &set->runs[i]))
            count += set->runs[i].count;
    return count;
}

const struct rset *rset_available(struct store *store, const struct rset *set, struct error *err)
{
    if (!rset_count_unavailable(set))
        return set;
    struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < set->run_count; i++)
        if (!run_is_unavailable(set, &set->runs[i]))
            PUSH(draft.runs, set->runs[i]);
    return rset_assemble(store, &draft, err);
}

const struct rset *rset_unavailable(struct store *store, const struct rset *set, struct error *err)
{
    struct rset_draft draft = rset_draft_within(set);

    for (size_t i = 0; i < set->run_count; i++)
        if (run_is_unavailable(set, &set->runs[i]))
            PUSH(draft.runs, set->runs[i]);
    return rset_assemble(store, &draft, err);
}
