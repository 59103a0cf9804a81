#include "sets/graph/surroundings.h"

#include "sets/model/edge_index.h"

struct surroundings {
    const struct rset *set;
    const struct edge_index *edges;
    bool *listed; /* for each shared resource: whether the piece at hand has it */
};

struct surroundings *surroundings_of(struct store *store, const struct rset *set)
{
    const struct surroundings around = {set, edge_index_of(store, set->edges),
                                        store_array(store, set->shared_count + 1, sizeof(bool))};

    return store_copy(store, &around, 1, sizeof around);
}

static size_t index_of(const struct rset *set, const char *key)
{
    return (size_t)(shared_find(set->shared, set->shared_count, key) - set->shared);
}

static void add_containers(struct surroundings *around, const struct attrs *within,
                           struct shared_list *list)
{
    for (size_t i = 0; i < attrs_count(within); i++) {
        size_t index = index_of(around->set, within->at[i].key);

        if (around->listed[index])
            continue;
        around->listed[index] = true;
        PUSH(*list, around->set->shared[index]);
        LAST(*list).held = NULL;
    }
}

void surroundings_add(struct surroundings *around, struct rset_draft *piece)
{
    struct shared_list *shared = &piece->shared;

    piece->heading = around->set->heading;
    for (size_t i = 0; i < shared->len; i++)
        around->listed[index_of(around->set, shared->at[i].key)] = true;
    VECTOR_EACH (const struct run, run, piece->runs)
        add_containers(around, run->node.profile->within, shared);
    for (size_t i = 0; i < shared->len; i++)
        add_containers(around, shared->at[i].within, shared);
    edge_index_find(around->edges, piece, &piece->edges);
    for (size_t i = 0; i < shared->len; i++)
        around->listed[index_of(around->set, shared->at[i].key)] = false;
}
