#include "base/hostlist.h"

#include "base/host_number.h"
#include "base/limits.h"

#include <inttypes.h>

/* That has HOST_DIGITS digits. */
#define LARGEST_NUMBER UINT64_C(999999999999999999)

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

/* One look-up in place of the three that intern a family. name has a sound length. */
static const struct family *family_of(struct store *store, struct text name, size_t start,
                                      size_t end)
{
    static const char topic;
    char pattern[LIMIT_HOST_NAME];

    memcpy(pattern, name.at, name.len);
    memset(pattern + start, ' ', end - start);
    const struct family *known = store_recall(store, &topic, pattern, name.len);

    if (known)
        return known;
    const struct family family = {atom(store, (struct text){name.at, start}),
                                  atom(store, text_from(name, end)), end - start};

    known = store_intern(store, &family, sizeof family);
    store_remember(store, &topic, pattern, name.len, known);
    return known;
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
    const struct text digits = host_digits(name);
    size_t start = (size_t)(digits.at - name.at), end = start + digits.len;

    *host = (struct span){.count = 1};
    if (!text_to_u64(digits, &host->first))
        start = end = name.len;
    host->family = family_of(store, name, start, end);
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

/* Takes the number at the start of rest. One that is too large comes out above LARGEST_NUMBER. */
static inline bool take_number(struct text *rest, uint64_t *number)
{
    uint64_t value = 0;
    size_t len = 0;

    for (; len < rest->len && is_digit(rest->at[len]); len++)
        value = LESSER(value, LARGEST_NUMBER) * 10 + (uint64_t)(rest->at[len] - '0');
    *number = value;
    *rest = text_from(*rest, len);
    return len;
}

static const char *parse_sequence(struct text text, struct sequence *sequence)
{
    struct text rest = text;
    uint64_t first;
    bool sound = take_number(&rest, &first);

    *sequence = (struct sequence){first, first, 1, text.len - rest.len};
    if (sound && text_take(&rest, '-'))
        sound = take_number(&rest, &sequence->last) &&
                (!text_take(&rest, '/') || (take_number(&rest, &sequence->step) && sequence->step));
    if (!sound || rest.len)
        return "expected numbers and ranges between the brackets, as in n[1-4,7]";
    if (GREATER(sequence->last, sequence->step) > LARGEST_NUMBER)
        return "a number is too large";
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
    for (const char *sign = HOST_OPERATORS; before.len < item.len && *sign; sign++)
        if (memchr(item.at, *sign, item.len))
            return "ClusterShell's operators are not part of a list; expand it with nodeset -f";
    return text_contains(before, "]") ? "brackets do not match" : NULL;
}

static bool add_name(struct store *store, struct text name, struct hostlist *list,
                     struct error *err)
{
    struct span host;

    if (!host_parse(store, name, &host, err))
        return false;
    hostlist_add(list, host);
    return true;
}

static bool expand(struct expansion *x, struct text rest);

/* *family is that of an earlier name of the group whose number was the group's alone, or NULL. */
static bool expand_sequence(struct expansion *x, struct sequence sequence, struct text rest,
                            const struct family **family)
{
    size_t len = x->name.len;
    const bool may_count_up = sequence.step == 1 && !text_contains(rest, "[");

    for (uint64_t number = sequence.first; number <= sequence.last; number += sequence.step) {
        const size_t digits = GREATER(sequence.width, decimal_digits(number));

        if (*family && (*family)->width == digits) {
            hostlist_add(x->list, (struct span){*family, number, 1});
        } else {
            x->name.len = len;
            put_padded(&x->name, number, sequence.width);
            if (!expand(x, rest))
                return false;
        }
        const struct family *last = LAST(*x->list).family;

        if (may_count_up && last->width && interned_size(last->suffix) == rest.len) {
            /* The names that follow, up to the next width, differ in their number alone. */
            uint64_t end = LESSER(sequence.last, power_of_ten(digits) - 1);

            LAST(*x->list).count += end - number;
            number = end;
            if (last->width == digits)
                *family = last;
        }
    }
    x->name.len = len;
    return true;
}

static bool expand(struct expansion *x, struct text rest)
{
    struct text before = {0}, group, piece;
    const struct family *family = NULL;
    bool more = next_group(&rest, &before, &group);

    put_text(&x->name, before);
    if (!more)
        return add_name(x->store, buffer_text(&x->name), x->list, x->err);
    while (text_split(&group, ',', &piece)) {
        struct sequence sequence;

        if (parse_sequence(piece, &sequence) || !expand_sequence(x, sequence, rest, &family))
            return false;
    }
    return true;
}

/* The offset of the last character of the bracket group that opens there, or of its line. */
static size_t end_of_group(struct text text, size_t open)
{
    const char *close = memchr(text.at + open, ']', text.len - open);
    const size_t end = close ? (size_t)(close - text.at) : text.len - 1;
    const char *feed = memchr(text.at + open, '\n', end + 1 - open);

    return feed ? (size_t)(feed - text.at) - 1 : end;
}

static bool next_item(struct text *rest, struct text *item)
{
    size_t start = 0, end;

    while (start < rest->len && (rest->at[start] == ',' || is_space(rest->at[start])))
        start++;
    for (end = start; end < rest->len; end++) {
        char c = rest->at[end];

        if (c == '[')
            end = end_of_group(*rest, end);
        else if (c <= ',' && (c == ',' || is_space(c)))
            break;
    }
    if (start == end)
        return false;
    *item = (struct text){rest->at + start, end - start};
    *rest = text_from(*rest, end);
    return true;
}

/* Long lists often come a name at a time, and such a one needs no measuring and no expanding. */
static bool is_one_name(struct text text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.at[i] <= ',' || text.at[i] == '[' || text.at[i] == ']')
            return false;
    return text.len;
}

bool hostlist_parse(struct store *store, struct text text, struct hostlist *list, struct error *err)
{
    struct expansion x = {.store = store, .list = list, .err = err};
    uint64_t total = list->len; /* each span is at least one name */
    struct text item;
    bool ok = true;

    if (is_one_name(text))
        return add_name(store, text, list, err);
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
