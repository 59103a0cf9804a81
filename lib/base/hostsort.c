/* The natural order of hosts: sorting a list, and searching it. */
#include "base/host_number.h"

enum { FEW_SPANS = 512, DIGIT_BITS = 10, DIGIT_VALUES = 1 << DIGIT_BITS };

/* Puts n[10000-99999]-x1 after n9999-x1, which has another prefix. */
static int compare_leads(const struct family *a, const struct family *b)
{
    char room_a[LIMIT_HOST_NAME + 1], room_b[LIMIT_HOST_NAME + 1];

    return natural_compare(family_lead(a, room_a), family_lead(b, room_b));
}

int family_compare(const struct family *a, const struct family *b)
{
    if (a == b)
        return 0;
    int order = *a->suffix || *b->suffix ? compare_leads(a, b) : 0;

    if (!order)
        order = natural_compare(a->prefix, b->prefix);
    if (!order)
        order = natural_compare(a->suffix, b->suffix);
    return order ? order : ORDER(a->width, b->width);
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    int order = family_compare(a->family, b->family);

    return order ? order : ORDER(a->first, b->first);
}

/* Puts the spans in the order of their keys, which are below key_count, and keeps ties in order. */
static void distribute(struct hostlist *list, struct hostlist *spare, const uint32_t *keys,
                       size_t key_count)
{
    SCOPED size_t *starts = memory_array(key_count + 1, sizeof *starts);
    const struct hostlist from = *list;

    for (size_t i = 0; i < from.len; i++)
        starts[keys[i] + 1]++;
    for (size_t key = 1; key < key_count; key++)
        starts[key] += starts[key - 1];
    for (size_t i = 0; i < from.len; i++)
        spare->at[starts[keys[i]]++] = from.at[i];
    *list = *spare;
    *spare = from;
}

/* Gives each span the place of its family among those of the list, and counts them. */
static size_t rank_families(const struct hostlist *list, uint32_t *keys)
{
    SCOPED_MAP struct map numbers = {0};
    SCOPED struct hostlist families = {0}; /* with their numbers in place of hosts */

    for (size_t i = 0; i < list->len; i++) {
        const uintptr_t family = (uintptr_t)list->at[i].family;

        if (i && list->at[i].family == list->at[i - 1].family)
            keys[i] = keys[i - 1];
        else
            keys[i] = (uint32_t)map_index(&numbers, BYTES_OF(family), families.len);
        if (keys[i] == families.len)
            PUSH(families, (struct span){list->at[i].family, keys[i], 0});
    }
    SCOPED uint32_t *places = memory_array(families.len, sizeof *places);

    SORT(families, compare_spans);
    for (size_t i = 0; i < families.len; i++)
        places[families.at[i].first] = (uint32_t)i;
    for (size_t i = 0; i < list->len; i++)
        keys[i] = places[keys[i]];
    return families.len;
}

/* Comparing is slow where it takes comparing the names of families. */
static void sort_by_radix(struct hostlist *list)
{
    const size_t count = list->len;
    SCOPED struct hostlist spare = {memory_array(count, sizeof *spare.at), count, count};
    SCOPED uint32_t *keys = memory_array(count, sizeof *keys);
    uint64_t bits = 0;

    for (size_t i = 0; i < count; i++)
        bits |= list->at[i].first;
    for (unsigned shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
        for (size_t i = 0; i < count; i++)
            keys[i] = (uint32_t)(list->at[i].first >> shift) % DIGIT_VALUES;
        distribute(list, &spare, keys, DIGIT_VALUES);
    }
    distribute(list, &spare, keys, rank_families(list, keys));
}

void hostlist_sort(struct hostlist *list)
{
    size_t count = list->len, sorted = 1;

    while (sorted < count && compare_spans(&list->at[sorted - 1], &list->at[sorted]) <= 0)
        sorted++;
    if (sorted < count && count > FEW_SPANS)
        sort_by_radix(list);
    else if (sorted < count)
        SORT(*list, compare_spans);
    list->len = 0;
    for (size_t i = 0; i < count; i++) {
        struct span span = list->at[i], *last = list->len ? &LAST(*list) : NULL;

        if (last && last->family == span.family && span.first <= last->first + last->count)
            last->count = GREATER(last->count, span.first + span.count - last->first);
        else
            list->at[list->len++] = span;
    }
}

bool hostlist_probe(const struct hostlist *sorted, struct span *span)
{
    size_t low = 0, high = sorted->len;

    while (low < high) {
        size_t middle = (low + high) / 2;
        struct span last = sorted->at[middle];

        last.first += last.count - 1;
        if (compare_spans(&last, span) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == sorted->len || sorted->at[low].family != span->family)
        return false;
    const struct span *next = &sorted->at[low];
    bool has = next->first <= span->first;

    span->count = LESSER(span->count, next->first + (has ? next->count : 0) - span->first);
    return has;
}
