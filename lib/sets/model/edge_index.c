#include "sets/model/edge_index.h"

/* An edge has an end at this place: a host's family and number, or a shared resource's key. */
struct tie {
    uintptr_t place;
    uint64_t number;
    const struct edge *edge;
};

struct edge_index {
    const struct tie *ties; /* sorted */
    size_t count;
};

ORDER_BY_2(by_place, struct tie, place, number)

const struct edge_index *edge_index_of(struct store *store, const struct edges *edges)
{
    SCOPED VECTOR(struct tie) ties = {0};
    struct error ignored;
    struct span host;

    if (!edges)
        return NULL;
    EDGES_EACH (edge, edges) {
        ARRAY_EACH (const struct end, end, edge->ends, edge->end_count) {
            if (!end->host) {
                const char *key = shared_make(store, end->type, end->name).key;

                PUSH(ties, (struct tie){(uintptr_t)key, 0, edge});
            } else if (host_parse(store, atom_text(end->host), &host, &ignored)) {
                PUSH(ties, (struct tie){(uintptr_t)host.family, host.first, edge});
            }
        }
    }
    SORT(ties, by_place);
    const struct edge_index index = {store_copy(store, ties.at, ties.len, sizeof *ties.at),
                                     ties.len};

    return store_copy(store, &index, 1, sizeof index);
}

static void add_edges(const struct edge_index *index, const void *place, uint64_t first,
                      uint64_t count, struct edge_list *found)
{
    const struct tie from = {.place = (uintptr_t)place, .number = first},
                     to = {.place = (uintptr_t)place, .number = first + count};
    size_t low = 0, high = index->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (by_place(&index->ties[middle], &from) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < index->count && by_place(&index->ties[low], &to) < 0; low++)
        PUSH(*found, index->ties[low].edge);
}

void edge_index_find(const struct edge_index *index, const struct rset_draft *piece,
                     struct edge_list *found)
{
    if (!index)
        return;
    VECTOR_EACH (const struct run, run, piece->runs)
        if (run->family)
            add_edges(index, run->family, run->first, run->count, found);
    VECTOR_EACH (const struct shared, shared, piece->shared)
        add_edges(index, shared->key, 0, 1, found);
}
