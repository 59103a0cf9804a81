#include "sets/report/free_blocks.h"

#include "sets/algebra/pairing.h"
#include "sets/query/closed.h"

struct named_block {
    uint64_t first; /* its place in the cluster's order */
    struct span hosts;
};

void free_blocks_add(struct free_blocks *blocks, const struct free_blocks *next)
{
    const struct node_block across = {blocks->nodes - blocks->trailing,
                                      blocks->trailing + next->leading};

    if (across.count > blocks->largest.count)
        blocks->largest = across;
    if (next->largest.count > blocks->largest.count)
        blocks->largest =
            (struct node_block){blocks->nodes + next->largest.first, next->largest.count};
    if (blocks->leading == blocks->nodes)
        blocks->leading += next->leading;
    blocks->trailing = next->trailing == next->nodes ? across.count : next->trailing;
    blocks->nodes += next->nodes;
    blocks->free_nodes += next->free_nodes;
}

void free_blocks_find(struct free_blocks *blocks, const struct rset *cluster,
                      const struct rset *nodes, const struct partners *taken)
{
    EACH_PAIRING (pair, nodes, taken, MATCH_AUTO) {
        struct free_blocks next = {.nodes = pair.run.count};

        if (!pair.found.len && !node_is_unavailable(cluster, pair.run.node))
            next.free_nodes = next.leading = next.trailing = next.largest.count = next.nodes;
        free_blocks_add(blocks, &next);
    }
}

struct block_names block_names_of(struct store *store, const struct rset *cluster)
{
    SCOPED VECTOR(struct named_block) names = {0};
    uint64_t place = 0;

    ARRAY_EACH (const struct run, run, cluster->runs, cluster->run_count) {
        struct named_block *last = names.len ? &LAST(names) : NULL;

        if (last && last->hosts.family == run->family &&
            last->hosts.first + last->hosts.count == run->first)
            last->hosts.count += run->count;
        else
            PUSH(names, (struct named_block){place, run_span(run)});
        place += run->count;
    }
    return (struct block_names){store_copy(store, names.at, names.len, sizeof *names.at),
                                names.len};
}

void block_hosts(const struct block_names *names, struct node_block block, struct hostlist *hosts)
{
    size_t low = 0, high = names->count;

    while (high - low > 1) {
        const size_t middle = (low + high) / 2;

        if (names->at[middle].first <= block.first)
            low = middle;
        else
            high = middle;
    }
    for (const struct named_block *named = &names->at[low]; block.count; named++) {
        const uint64_t skip = block.first - named->first;
        const uint64_t count = LESSER(block.count, named->hosts.count - skip);

        if (named->hosts.family)
            hostlist_add(hosts,
                         (struct span){named->hosts.family, named->hosts.first + skip, count});
        block = (struct node_block){block.first + count, block.count - count};
    }
}
