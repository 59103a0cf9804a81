#include "base/idset.h"

#include "base/idset_form.h"

static inline void bitmap_fill(struct bitmap *map, uint64_t first, uint64_t last)
{
    uint64_t from = ~UINT64_C(0) << (first % 64), to = ~UINT64_C(0) >> (63 - last % 64);

    for (size_t word = first / 64; word < last / 64; word++) {
        map->words[word] |= from;
        from = ~UINT64_C(0);
    }
    map->words[last / 64] |= from & to;
}

const struct idset *bitmap_intern(struct store *store, struct bitmap *map)
{
    uint32_t len = BITMAP_WORDS;

    while (len && !map->words[len - 1])
        len--;
    if (!len)
        return NULL;
    /* In one store, from which the hash's load can be served. */
    memcpy(map, &(struct idset){1, len}, sizeof(struct idset));
    return store_intern(store, map, sizeof(struct idset) + len * sizeof(uint64_t));
}

void ranges_add(struct ranges *ranges, uint64_t first, uint64_t last)
{
    if (ranges->len && LAST(*ranges).last + 1 == first)
        LAST(*ranges).last = last;
    else
        PUSH(*ranges, (struct range){first, last});
}

void ranges_add_set(struct ranges *ranges, const struct idset *set)
{
    IDSET_RANGES (walk, set)
        ranges_add(ranges, walk.first, walk.last);
}

ORDER_BY(compare_ranges, struct range, first)

const struct idset *idset_take(struct store *store, struct ranges *ranges)
{
    size_t count = ranges->len, len = 0;
    uint64_t largest = 0;

    ranges->len = 0;
    for (size_t i = 0; i < count; i++)
        largest = GREATER(largest, ranges->at[i].last);
    if (largest < BITMAP_IDS) {
        struct bitmap map = {0};

        for (size_t i = 0; i < count; i++)
            bitmap_fill(&map, ranges->at[i].first, ranges->at[i].last);
        return bitmap_intern(store, &map);
    }
    if (count == 1) {
        const struct {
            uint32_t is_bitmap, len;
            struct range range;
        } one = {0, 1, ranges->at[0]};

        return store_intern(store, &one, sizeof one);
    }
    SCOPED struct idset *set = memory_array(1 + 2 * count, sizeof(uint64_t));

    sort_items(ranges->at, count, sizeof *ranges->at, compare_ranges);
    for (size_t i = 0; i < count; i++) {
        struct range range = ranges->at[i];

        if (len && range.first <= set->data[len - 1] + 1) {
            set->data[len - 1] = GREATER(set->data[len - 1], range.last);
        } else {
            set->data[len++] = range.first;
            set->data[len++] = range.last;
        }
    }
    set->len = (uint32_t)(len / 2);
    return store_intern(store, set, (1 + len) * sizeof(uint64_t));
}

const struct idset *idset_run(struct store *store, uint64_t first, uint64_t count)
{
    struct range range = {first, first + count - 1};

    return count ? idset_take(store, &(struct ranges){&range, 1, 1}) : NULL;
}

/* The first bit at or after from that equals value, or the bitmap's length. */
static inline size_t next_bit(const struct idset *set, size_t from, bool value)
{
    uint64_t mask = ~UINT64_C(0) << (from % 64);

    for (size_t word = from / 64; word < set->len; word++, mask = ~UINT64_C(0)) {
        uint64_t bits = (value ? set->data[word] : ~set->data[word]) & mask;

        if (bits)
            return word * 64 + (size_t)__builtin_ctzll(bits);
    }
    return (size_t)set->len * 64;
}

bool idset_next_range(struct idset_walk *walk)
{
    const struct idset *set = walk->set;

    if (!set)
        return false;
    if (set->is_bitmap) {
        size_t first = next_bit(set, walk->at, true);

        if (first == (size_t)set->len * 64)
            return false;
        walk->at = next_bit(set, first, false);
        walk->first = first;
        walk->last = walk->at - 1;
    } else {
        if (walk->at == set->len)
            return false;
        walk->first = set->data[2 * walk->at];
        walk->last = set->data[2 * walk->at++ + 1];
    }
    walk->id = walk->first;
    return true;
}

/* The result is often one of the two, which spares the look-up. */
static const struct idset *combine_bitmaps(struct store *store, enum set_op op,
                                           const struct idset *a, const struct idset *b)
{
    struct bitmap map = {0};
    uint64_t unlike_a = 0, unlike_b = 0;

    for (size_t i = 0; i < GREATER(a->len, b->len); i++) {
        uint64_t x = i < a->len ? a->data[i] : 0, y = i < b->len ? b->data[i] : 0;

        if (op == SET_UNION)
            map.words[i] = x | y;
        else if (op == SET_INTERSECT)
            map.words[i] = x & y;
        else
            map.words[i] = x & ~y;
        unlike_a |= map.words[i] ^ x;
        unlike_b |= map.words[i] ^ y;
    }
    if (!unlike_a)
        return a;
    return unlike_b ? bitmap_intern(store, &map) : b;
}

/* Whether outer is one range, and inner lies in it, as the held units of a pool do. */
static bool spans(const struct idset *outer, const struct idset *inner)
{
    return !outer->is_bitmap && outer->len == 1 && outer->data[0] <= idset_first(inner) &&
           idset_last(inner) <= outer->data[1];
}

const struct idset *idset_combine(struct store *store, enum set_op op, const struct idset *a,
                                  const struct idset *b)
{
    if (a == b)
        return op == SET_SUBTRACT ? NULL : a;
    if (!a)
        return op == SET_UNION ? b : NULL;
    if (!b)
        return op == SET_INTERSECT ? NULL : a;
    if (a->is_bitmap && b->is_bitmap)
        return combine_bitmaps(store, op, a, b);
    if (op == SET_INTERSECT && spans(a, b))
        return b;
    if (op != SET_UNION && spans(b, a))
        return op == SET_INTERSECT ? a : NULL;
    SCOPED struct ranges ranges = {0};

    if (op == SET_UNION) {
        ranges_add_set(&ranges, a);
        ranges_add_set(&ranges, b);
        return idset_take(store, &ranges);
    }
    IDSET_RANGES (walk, a) {
        for (uint64_t id = walk.first, count; id <= walk.last; id += count) {
            count = walk.last - id + 1;
            if (idset_probe(b, id, &count) == (op == SET_INTERSECT))
                ranges_add(&ranges, id, id + count - 1);
        }
    }
    return idset_take(store, &ranges);
}

const struct idset *idset_slice(struct store *store, const struct idset *set, uint64_t skip,
                                uint64_t count)
{
    SCOPED struct ranges ranges = {0};

    IDSET_RANGES (walk, set) {
        uint64_t size = walk.last - walk.first + 1, skipped = LESSER(skip, size);
        uint64_t taken = LESSER(size - skipped, count);

        if (taken)
            ranges_add(&ranges, walk.first + skipped, walk.first + skipped + taken - 1);
        skip -= skipped;
        count -= taken;
        if (!count)
            break;
    }
    return idset_take(store, &ranges);
}

uint64_t idset_count(const struct idset *set)
{
    uint64_t count = 0;

    for (size_t i = 0; set && i < set->len; i++)
        if (set->is_bitmap)
            count += (uint64_t)__builtin_popcountll(set->data[i]);
        else
            count += set->data[2 * i + 1] - set->data[2 * i] + 1;
    return count;
}

bool idset_probe(const struct idset *set, uint64_t id, uint64_t *count)
{
    if (!set || id > idset_last(set))
        return false;
    if (set->is_bitmap) {
        bool has = set->data[id / 64] >> (id % 64) & 1;

        *count = LESSER(*count, next_bit(set, id, !has) - id);
        return has;
    }
    size_t low = 0, high = set->len - 1;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (set->data[2 * middle + 1] < id)
            low = middle + 1;
        else
            high = middle;
    }
    bool has = set->data[2 * low] <= id;

    *count = LESSER(*count, (has ? set->data[2 * low + 1] + 1 : set->data[2 * low]) - id);
    return has;
}

bool idset_has(const struct idset *set, uint64_t id)
{
    uint64_t count = 1;

    if (set && set->is_bitmap)
        return id / 64 < set->len && set->data[id / 64] >> (id % 64) & 1;
    return idset_probe(set, id, &count);
}

uint64_t idset_first(const struct idset *set)
{
    return set->is_bitmap ? next_bit(set, 0, true) : set->data[0];
}

uint64_t idset_last(const struct idset *set)
{
    if (!set->is_bitmap)
        return set->data[2 * (size_t)set->len - 1];
    return (uint64_t)set->len * 64 - 1 - (uint64_t)__builtin_clzll(set->data[set->len - 1]);
}
