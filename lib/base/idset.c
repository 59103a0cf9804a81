#include "base/idset.h"

#include <endian.h>
#include <inttypes.h>

/* Cores and devices have small, scattered ids, for which a bitmap is smallest and fastest.
 * Ranks and pool units are large, and come in ranges. The largest id alone decides the form, so
 * equal sets intern as one. */
enum { BITMAP_WORDS = 8, BITMAP_IDS = BITMAP_WORDS * 64 };

struct idset {
    uint32_t is_bitmap;
    uint32_t len;    /* of words, or of ranges */
    uint64_t data[]; /* bits, or pairs of first and last */
};

struct bitmap {
    uint32_t is_bitmap, len;
    uint64_t words[BITMAP_WORDS];
};

static inline void bitmap_fill(struct bitmap *map, uint64_t first, uint64_t last)
{
    uint64_t from = ~UINT64_C(0) << (first % 64), to = ~UINT64_C(0) >> (63 - last % 64);

    for (size_t word = first / 64; word < last / 64; word++) {
        map->words[word] |= from;
        from = ~UINT64_C(0);
    }
    map->words[last / 64] |= from & to;
}

static const struct idset *bitmap_intern(struct store *store, struct bitmap *map)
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

static const char *scan_id(const char **at, const char *end, uint64_t largest, uint64_t *id)
{
    const char *start = *at;

    while (*at < end && is_digit(**at))
        ++*at;
    if (*at == start)
        return "expected an id, or a range such as 0-3";
    if (*start == '0' && *at - start > 1)
        return "an id has no leading zero";
    if (!text_to_u64(text_between(start, *at), id) || *id > largest)
        return "id is too large";
    return NULL;
}

static const char *scan_range(struct text item, uint64_t largest, bool strict, struct range *range)
{
    const char *at = item.at, *end = item.at + item.len;
    const char *fault = scan_id(&at, end, largest, &range->first);

    range->last = range->first;
    if (!fault && at < end && *at == '-') {
        at++;
        fault = scan_id(&at, end, largest, &range->last);
        if (!fault && range->last < range->first)
            fault = "range runs backwards";
        if (!fault && strict && range->last == range->first)
            fault = "a range needs two different ends";
    }
    return !fault && at < end ? "expected an id, or a range such as 0-3" : fault;
}

static bool parse_list(struct text text, uint64_t largest, bool strict, struct ranges *ranges,
                       struct error *err)
{
    struct text item;

    if (text.len >= 2 && text.at[0] == '[' && text.at[text.len - 1] == ']')
        text = (struct text){text.at + 1, text.len - 2};
    for (struct text rest = text; text_split(&rest, ',', &item);) {
        struct range range = {0};

        if (!item.len)
            continue;
        const char *fault = scan_range(item, largest, strict, &range);

        if (fault)
            return INVALID(err, "\"%.*s\": %s", SHOWN(item), fault);
        if (strict && ranges->len && range.first <= LAST(*ranges).last)
            return INVALID(err, "\"%.*s\": id %" PRIu64 " %s", SHOWN(text), range.first,
                           range.first >= LAST(*ranges).first ? "is repeated" : "is out of order");
        ranges_add(ranges, range.first, range.last);
    }
    return true;
}

bool ranges_parse(struct text text, uint64_t largest, struct ranges *ranges, struct error *err)
{
    return parse_list(text, largest, false, ranges, err);
}

/* A list of small ids while it is read. The word at hand is kept out of the map, so that it can
 * stay in a register. */
struct small_list {
    const unsigned char *at;
    uint64_t *words, bits;
    uint64_t start;    /* the bit at which the open range began */
    unsigned least;    /* the smallest id that may follow */
    unsigned beyond;   /* the first id past the word at hand */
    uint64_t in_range; /* all ones if the last id was followed by a dash */
};

/* False unless at begins with so many digits, and then a comma or a dash. */
static inline bool scan_small(const unsigned char *at, unsigned digits, unsigned *id)
{
    uint32_t word;

    memcpy(&word, at, sizeof word);
    const uint32_t ones = UINT32_C(0x010101) >> (24 - 8 * digits);
    const uint32_t values = le32toh(word) ^ (ones * '0' | (uint32_t)',' << 8 * digits);
    /* A dash differs from a comma in its lowest bit, and a value above 9 overflows with 6 more. */
    const uint32_t faults = ones * 0xf0 | UINT32_C(0xfe) << 8 * digits;

    *id = digits == 1 ? values & 0xff : values * (10 << 8 | 1) >> 8 & 0xff;
    if (digits == 3)
        *id = *id * 10 + (values >> 16 & 0xff);
    return !((values | (values + ones * 6)) & faults);
}

/* Takes ids for as long as they have so many digits and are sound. */
__attribute__((always_inline)) static inline void take_small(struct small_list *list,
                                                             unsigned digits)
{
    for (unsigned id; scan_small(list->at, digits, &id); list->at += digits + 1) {
        const uint64_t opens = -(uint64_t)(list->at[digits] & 1);

        if (id < list->least || opens & list->in_range)
            return;
        for (; __builtin_expect(id >= list->beyond, 0); list->beyond += 64) {
            if (id >= BITMAP_IDS)
                return;
            *list->words++ = list->bits | (-list->start & list->in_range);
            list->bits = 0;
            list->start = 1;
        }
        const uint64_t bit = UINT64_C(1) << id % 64;

        list->bits |= bit | ((bit - list->start) & list->in_range);
        list->start = bit;
        list->in_range = opens;
        list->least = id + 1;
    }
}

/* Most of a fragmented set is short lists of small ids, so they get a path of their own, in which
 * no branch depends on the separator. False for anything else, faulty or not. */
static bool parse_small(struct text text, struct bitmap *map)
{
    static const char end[] = ",\0\0\0";
    unsigned char copy[BITMAP_IDS * 4 + sizeof end];
    struct small_list list = {.at = copy, .words = map->words, .beyond = 64};

    if (!text.len || text.len + sizeof end > sizeof copy)
        return false;
    memcpy(copy, text.at, text.len);
    memcpy(copy + text.len, end, sizeof end);
    *map = (struct bitmap){0};
    take_small(&list, 1);
    list.least = GREATER(list.least, 10);
    take_small(&list, 2);
    list.least = GREATER(list.least, 100);
    take_small(&list, 3);
    *list.words = list.bits;
    return list.at == copy + text.len + 1;
}

bool idset_parse(struct store *store, struct text text, uint64_t largest, const struct idset **set,
                 struct error *err)
{
    struct bitmap map;
    uint64_t id;

    if (text_to_u64(text, &id) && text.at[0] != '0' && id <= largest) {
        *set = idset_run(store, id, 1);
        return true;
    }
    if (largest >= BITMAP_IDS && parse_small(text, &map)) {
        *set = bitmap_intern(store, &map);
        return true;
    }
    SCOPED struct ranges ranges = {0};

    if (!parse_list(text, largest, true, &ranges, err))
        return false;
    *set = idset_take(store, &ranges);
    return true;
}

static void put_range(struct buffer *out, bool comma, uint64_t first, uint64_t last)
{
    if (comma)
        put_char(out, ',');
    put_u64(out, first);
    if (last > first) {
        put_char(out, '-');
        put_u64(out, last);
    }
}

static void put_bitmap(struct buffer *out, const struct idset *set)
{
#define TEN(lead)                                                                                  \
    lead "0", lead "1", lead "2", lead "3", lead "4", lead "5", lead "6", lead "7", lead "8",      \
        lead "9"
#define HUNDRED(lead, zero)                                                                        \
    TEN(zero), TEN(lead "1"), TEN(lead "2"), TEN(lead "3"), TEN(lead "4"), TEN(lead "5"),          \
        TEN(lead "6"), TEN(lead "7"), TEN(lead "8"), TEN(lead "9")
    static const char names[][4] = {HUNDRED("", ""),    HUNDRED("1", "10"), HUNDRED("2", "20"),
                                    HUNDRED("3", "30"), HUNDRED("4", "40"), TEN("50"),
                                    TEN("51")};

    RESERVE(*out, set->len * 64 * sizeof *names);
    char *const start = out->at + out->len, *at = start;

    for (size_t word = 0; word < set->len; word++) {
        uint64_t bits = set->data[word];
        uint64_t below = bits << 1 | (word ? set->data[word - 1] >> 63 : 0);
        uint64_t above = bits >> 1 | (word + 1 < set->len ? set->data[word + 1] << 63 : 0);

        for (uint64_t ends = bits & ~(below & above); ends; ends &= ends - 1) {
            const size_t bit = (size_t)__builtin_ctzll(ends), id = word * 64 + bit;

            memcpy(at, names[id], sizeof *names);
            at += 1 + (id >= 10) + (id >= 100);
            *at++ = (char)(',' + (above >> bit & 1)); /* '-' is the next character */
        }
    }
    out->len += (size_t)(at - start) - 1;
}

void put_idset(struct buffer *out, const struct idset *set)
{
    if (set && set->is_bitmap)
        put_bitmap(out, set);
    else
        for (size_t i = 0; set && i < set->len; i++)
            put_range(out, i > 0, set->data[2 * i], set->data[2 * i + 1]);
}

void put_ranges(struct buffer *out, const struct ranges *ranges)
{
    for (size_t i = 0; i < ranges->len; i++)
        put_range(out, i > 0, ranges->at[i].first, ranges->at[i].last);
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
