#include "sets/algebra/fabric_join.h"

static const struct idset *infiniband_nics(struct store *store, const struct profile *profile)
{
    const struct shape *shape = profile->shape;
    const struct shape_type *nics = shape_type(shape, "nic");
    SCOPED struct ranges ids = {0};

    for (uint32_t i = 0; nics && i < nics->count; i++) {
        const uint32_t index = nics->by_id[i], id = shape->resources[index].id;

        if (string_is(resource_attr(profile, shape, index, "link_layer"), "\"infiniband\""))
            ranges_add(&ids, id, id);
    }
    return idset_take(store, &ids);
}

bool fabric_restate(struct store *store, struct node a, struct node *b)
{
    SCOPED struct hold_list nics = {0};

    if (!a.profile->shape || !b->profile->shape)
        return true;
    const bool a_is_fabric = node_is_from_fabric(a);

    if (a_is_fabric == node_is_from_fabric(*b))
        return true;
    if (a_is_fabric) {
        const bool covers = node_is_whole_machine(*b) ||
                            idset_combine(store, SET_INTERSECT, infiniband_nics(store, b->profile),
                                          holds_ids(b->holds, "nic", HOLD_IDS));

        *b = a;
        return covers;
    }
    hold_add_ids(&nics, atom_of(store, "nic"), infiniband_nics(store, a.profile));
    *b = (struct node){a.profile, holds_take(store, &nics)};
    return b->holds;
}

static bool starts_from_fabric(const struct run *runs, size_t count)
{
    return count && node_is_from_fabric(runs->node);
}

void fabric_combine_edges(const struct rset *a, const struct rset *b,
                          const struct edge_index *edges_of_b, struct rset_draft *draft)
{
    /* The cables of a fabric that has met no inventory end at NICs that only its own nodes have. */
    bool wants_cables = !starts_from_fabric(b->runs, b->run_count) ||
                        starts_from_fabric(draft->runs.at, draft->runs.len);

    EDGES_EACH (edge, a->edges) {
        PUSH(draft->edges, edge);
        if (edge_is_learned(edge))
            wants_cables = false;
    }
    SCOPED struct edge_list theirs = {0};

    edge_index_find(edges_of_b, draft, &theirs);
    for (size_t i = 0; i < theirs.len; i++)
        if (wants_cables || !edge_is_learned(theirs.at[i]))
            PUSH(draft->edges, theirs.at[i]);
}
