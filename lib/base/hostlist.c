#include "base/hostlist.h"

#include "base/limits.h"

#include <inttypes.h>

/* One range of a bracket group. */
struct sequence {
    uint64_t first, last, step;
    size_t width;
};

struct expansion {
    struct store *store;
    struct hostlist *list;
    struct buffer name;
    struct error *err;
};

uint64_t power_of_ten(size_t exponent)
{
    uint64_t power = 1;

    while (exponent--)
        power *= 10;
    return power;
}

size_t decimal_digits(uint64_t number)
{
    size_t digits = 1;

    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

bool host_parse(struct store *store, struct text name, struct span *host, struct error *err)
{
    if (!name.len || name.len > LIMIT_HOST_NAME)
        return INVALID(err, "host name \"%.*s\" must have 1 to %d characters", SHOWN(name),
                       LIMIT_HOST_NAME);
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.at[i];

        if (c <= ' ' || c > '~' || c == '[' || c == ']' || c == ',')
            return INVALID(err,
                           "host name \"%.*s\" must be printable ASCII without spaces, "
                           "brackets or commas",
                           SHOWN(name));
    }
    size_t end = name.len;

    while (end && !is_digit(name.at[end - 1]))
        end--;
    size_t start = end;

    while (start && is_digit(name.at[start - 1]))
        start--;
    *host = (struct span){.count = 1};
    if (end - start > HOST_DIGITS ||
        !text_to_u64((struct text){name.at + start, end - start}, &host->first))
        start = end = name.len;
    struct family family = {atom(store, (struct text){name.at, start}),
                            atom(store, text_from(name, end)), end - start};

    host->family = store_intern(store, &family, sizeof family);
    return true;
}

void hostlist_add(struct hostlist *list, struct span span)
{
    if (list->len && LAST(*list).family == span.family &&
        LAST(*list).first + LAST(*list).count == span.first)
        LAST(*list).count += span.count;
    else
        PUSH(*list, span);
}

uint64_t hostlist_count(const struct hostlist *list)
{
    uint64_t count = 0;

    for (size_t i = 0; i < list->len; i++)
        count += list->at[i].count;
    return count;
}

static const char *parse_sequence(struct text text, struct sequence *sequence)
{
    struct text range = {0}, low = {0};

    *sequence = (struct sequence){.step = 1};
    text_split(&text, '/', &range);
    text_split(&range, '-', &low);
    if (!text_to_u64(low, &sequence->first) ||
        !text_to_u64(range.at ? range : low, &sequence->last) ||
        (text.at && (!range.at || !text_to_u64(text, &sequence->step) || !sequence->step)))
        return "expected numbers and ranges between the brackets, as in n[1-4,7]";
    if (sequence->last >= power_of_ten(HOST_DIGITS) || sequence->step >= power_of_ten(HOST_DIGITS))
        return "a number is too large";
    sequence->width = low.len;
    return sequence->last < sequence->first ? "range runs backwards" : NULL;
}

/* Splits "a[1-2]b" into "a", "1-2" and, in rest, "b". False if there is no group. */
static bool next_group(struct text *rest, struct text *before, struct text *group)
{
    text_split(rest, '[', before);
    return text_split(rest, ']', group);
}

/* Checks an item and counts its names, so that a huge list is refused before it is expanded. */
static const char *measure(struct text item, uint64_t *count)
{
    struct text rest = item, before = {0}, group, piece;

    *count = 1;
    for (size_t groups = 1; next_group(&rest, &before, &group); groups++) {
        uint64_t names = 0;

        if (!rest.at || text_contains(before, "]"))
            return "brackets do not match";
        if (groups > LIMIT_HOST_NAME)
            return "too many bracket groups";
        while (text_split(&group, ',', &piece)) {
            struct sequence sequence;
            const char *fault = parse_sequence(piece, &sequence);

            if (fault)
                return fault;
            names += (sequence.last - sequence.first) / sequence.step + 1;
            names = LESSER(names, LIMIT_HOSTS + 1);
        }
        *count = LESSER(*count * names, LIMIT_HOSTS + 1);
    }
    for (size_t i = 0; before.len < item.len && i < item.len; i++)
        if (is_one_of(item.at[i], HOST_OPERATORS))
            return "ClusterShell's operators are not part of a list; expand it with nodeset -f";
    return text_contains(before, "]") ? "brackets do not match" : NULL;
}

static bool expand(struct expansion *x, struct text rest);

static bool expand_sequence(struct expansion *x, struct sequence sequence, struct text rest)
{
    size_t len = x->name.len;
    bool last_number = sequence.step == 1;

    for (size_t i = 0; i < rest.len; i++)
        last_number = last_number && !is_digit(rest.at[i]);
    for (uint64_t number = sequence.first; number <= sequence.last; number += sequence.step) {
        x->name.len = len;
        put_padded(&x->name, number, sequence.width);
        size_t digits = x->name.len - len;

        if (!expand(x, rest))
            return false;
        if (last_number && LAST(*x->list).family->width) {
            /* The names that follow, up to the next width, differ in their number alone. */
            uint64_t last = LESSER(sequence.last, power_of_ten(digits) - 1);

            LAST(*x->list).count += last - number;
            number = last;
        }
    }
    x->name.len = len;
    return true;
}

static bool expand(struct expansion *x, struct text rest)
{
    struct text before = {0}, group, piece;
    struct span host;
    bool more = next_group(&rest, &before, &group);

    put_text(&x->name, before);
    if (!more) {
        if (!host_parse(x->store, buffer_text(&x->name), &host, x->err))
            return false;
        hostlist_add(x->list, host);
        return true;
    }
    while (text_split(&group, ',', &piece)) {
        struct sequence sequence;

        if (parse_sequence(piece, &sequence) || !expand_sequence(x, sequence, rest))
            return false;
    }
    return true;
}

static bool next_item(struct text *rest, struct text *item)
{
    bool inside = false;

    while (rest->len && (rest->at[0] == ',' || is_space(rest->at[0])))
        *rest = text_from(*rest, 1);
    for (*item = (struct text){rest->at, 0}; item->len < rest->len; item->len++) {
        char c = rest->at[item->len];

        if (c == '\n' || (!inside && (c == ',' || is_space(c))))
            break;
        inside = c == '[' || (inside && c != ']');
    }
    *rest = text_from(*rest, item->len);
    return item->len > 0;
}

bool hostlist_parse(struct store *store, struct text text, struct hostlist *list, struct error *err)
{
    struct expansion x = {.store = store, .list = list, .err = err};
    uint64_t total = 0;
    struct text item;
    bool ok = true;

    for (struct text rest = text; next_item(&rest, &item);) {
        uint64_t count;
        const char *fault = measure(item, &count);

        if (fault)
            return INVALID(err, "\"%.*s\": %s", SHOWN(item), fault);
        total += count;
        if (total > LIMIT_HOSTS)
            return INVALID(err, "\"%.*s\": more than the limit of %" PRIu64 " hosts", SHOWN(item),
                           LIMIT_HOSTS);
    }
    for (struct text rest = text; ok && next_item(&rest, &item);) {
        x.name.len = 0;
        ok = expand(&x, item);
    }
    memory_release(&x.name);
    return ok;
}

int family_compare(const struct family *a, const struct family *b)
{
    if (a == b)
        return 0;
    int order = natural_compare(a->prefix, b->prefix);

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

void hostlist_sort(struct hostlist *list)
{
    size_t count = list->len;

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
