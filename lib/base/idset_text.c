/* Reads and writes id lists such as "0-3,7". */
#include "base/idset_form.h"

#include <endian.h>
#include <inttypes.h>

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
