#include "sets/algebra/partners.h"

struct partners partners_index(struct store *store, const struct rset *set)
{
    struct partners partners = {.set = set, .by_host = set->runs};
    bool sorted = true;

    for (size_t i = 0; i < set->run_count; i++) {
        partners.named += set->runs[i].family != NULL;
        partners.ranked += set->runs[i].rank != NO_RANK;
        sorted = sorted && (!i || runs_by_host(&set->runs[i - 1], &set->runs[i]) < 0);
    }
    partners.any_nameless = partners.named < set->run_count;
    if (!sorted) {
        struct run *by_host = store_copy(store, set->runs, set->run_count, sizeof *by_host);

        sort_items(by_host, set->run_count, sizeof *by_host, runs_by_host);
        partners.by_host = by_host;
    }
    return partners;
}

size_t runs_seek_host(const struct run *runs, size_t count, struct span host)
{
    size_t low = 0, high = count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct run *run = &runs[middle];
        int order = family_compare(run->family, host.family);

        if (order < 0 || (!order && run->first + run->count <= host.first))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t key_of(const struct run *run, enum run_key key)
{
    return key == KEY_HOST ? run->first : run->rank;
}

static bool starts_at(const struct run *a, const struct run *b, enum run_key key)
{
    return key_of(a, key) == key_of(b, key) && (key == KEY_RANK || a->family == b->family);
}

/* The first of the sorted runs that has the key of run's first node, or NULL. Lowers run->count
 * to the nodes for which that holds. */
static const struct run *seek(const struct run *sorted, size_t count, enum run_key key,
                              struct run *run)
{
    uint64_t wanted = key_of(run, key);
    size_t low = 0, high = count;

    /* Where no two neighbours are alike, a node's number tells its place. */
    if (count) {
        const uint64_t guess = wanted - key_of(sorted, key);

        if (guess < count && starts_at(&sorted[guess], run, key) &&
            !(guess && starts_at(&sorted[guess - 1], run, key)))
            low = high = (size_t)guess;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct run *at = &sorted[middle];
        bool before = key_of(at, key) + at->count <= wanted;

        if (key == KEY_HOST && at->family != run->family)
            before = family_compare(at->family, run->family) < 0;
        if (before)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == count || (key == KEY_HOST && sorted[low].family != run->family))
        return NULL;
    uint64_t start = key_of(&sorted[low], key);

    run->count =
        (uint32_t)LESSER(run->count, start + (start > wanted ? 0 : sorted[low].count) - wanted);
    return start > wanted ? NULL : &sorted[low];
}

void partners_find(const struct partners *partners, enum match match, struct run *run,
                   struct runs *found)
{
    bool by_name = run->family && match != MATCH_RANK;
    const struct run *named = NULL, *ranked = NULL;

    if (by_name)
        named = seek(partners->by_host, partners->named, KEY_HOST, run);
    if (run->rank != NO_RANK && (!by_name || partners->any_nameless))
        ranked = seek(partners->set->runs, partners->ranked, KEY_RANK, run);
    found->len = 0;
    for (const struct run *at = named; at && at < partners->by_host + partners->named &&
                                       at->family == named->family && at->first == named->first;
         at++) {
        struct run partner = run_slice(*at, run->first - at->first, run->count);

        if (ranks_match(run, &partner))
            PUSH(*found, partner);
    }
    if (ranked && (!by_name || !ranked->family))
        PUSH(*found, run_slice(*ranked, run->rank - ranked->rank, run->count));
}
