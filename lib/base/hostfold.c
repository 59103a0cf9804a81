/* Writes host lists in the forms that other tools read back unchanged. */
#include "base/host_number.h"

/* Flux refuses longer groups and ranges; Slurm refuses ranges above 2^16. */
enum { GROUP_RANGES = 10240, FLUX_RANGE = 1 << 20, SLURM_RANGE = 1 << 16 };

/* One "prefix[ranges]suffix". */
struct group {
    struct text prefix, suffix;
    size_t pad;                  /* 0 when numbers are not padded */
    const struct family *family; /* NULL when the group varies in an earlier number than the last */
};

struct folder {
    struct buffer *out;
    enum dialect dialect;
    struct buffer lead, name;
};

void put_host(struct buffer *out, const struct family *family, uint64_t number)
{
    put_text(out, atom_text(family->prefix));
    if (family->width)
        put_padded(out, number, family->width);
    put_text(out, atom_text(family->suffix));
}

static struct text host_text(struct buffer *room, const struct span *span)
{
    room->len = 0;
    put_host(room, span->family, span->first);
    return buffer_text(room);
}

static bool takes_suffix(enum dialect dialect)
{
    return dialect == DIALECT_FLUX || dialect == DIALECT_CLUSTERSHELL;
}

static bool can_bracket(const struct folder *folder, const struct family *family)
{
    if (!family->width || strpbrk(family->prefix, HOST_OPERATORS) ||
        strpbrk(family->suffix, HOST_OPERATORS))
        return false;
    return !family->suffix[0] || takes_suffix(folder->dialect);
}

/* Whether the span's own number, which is not its last, stands where the group's does. */
static bool counts_as_group(const struct group *group, const struct span *span)
{
    return family_has_later_digits(span->family) && text_is(group->suffix, span->family->suffix);
}

/* Whether span belongs to the group, and under which number. */
static bool group_takes(struct folder *folder, const struct group *group, const struct span *span,
                        uint64_t *number)
{
    size_t width = span->family->width;

    *number = span->first;
    if (group->family) {
        if (!width || span->family->prefix != group->family->prefix ||
            span->family->suffix != group->family->suffix)
            return false;
    } else {
        struct text name = host_text(&folder->name, span);

        if (span->count > 1 && !counts_as_group(group, span))
            return false;
        if (name.len <= group->prefix.len + group->suffix.len)
            return false;
        width = name.len - group->prefix.len - group->suffix.len;
        if (width > HOST_DIGITS ||
            !text_equal((struct text){name.at, group->prefix.len}, group->prefix) ||
            !text_equal(text_from(name, name.len - group->suffix.len), group->suffix) ||
            !text_to_u64((struct text){name.at + group->prefix.len, width}, number))
            return false;
    }
    return width == (group->pad ? group->pad : decimal_digits(*number));
}

/* Names such as n1-eth0 and n2-eth0 fold on the number in which they differ. */
static bool group_on_earlier_number(struct folder *folder, const struct span *span,
                                    const struct span *next, struct group *group)
{
    if (span->count > 1 || next->count > 1 || span->family->prefix == next->family->prefix ||
        !takes_suffix(folder->dialect))
        return false;
    struct text a = host_text(&folder->lead, span), b = host_text(&folder->name, next);
    size_t start = 0;
    uint64_t number;

    while (start < a.len && start < b.len && a.at[start] == b.at[start])
        start++;
    while (start && is_digit(a.at[start - 1]))
        start--;
    size_t end = start;

    while (end < a.len && is_digit(a.at[end]))
        end++;
    *group = (struct group){.prefix = {a.at, start}, .suffix = text_from(a, end)};
    if (end - start > 1 && a.at[start] == '0')
        group->pad = end - start;
    return group_takes(folder, group, span, &number) && group_takes(folder, group, next, &number);
}

static void put_numbers(const struct folder *folder, const struct group *group, uint64_t first,
                        uint64_t last, size_t *written)
{
    bool same_width = folder->dialect == DIALECT_CLUSTERCOCKPIT;
    uint64_t most = last - first + 1;

    if (folder->dialect == DIALECT_SLURM)
        most = SLURM_RANGE;
    else if (folder->dialect == DIALECT_FLUX)
        most = FLUX_RANGE;
    for (uint64_t end; first <= last; first = end + 1) {
        end = LESSER(last, first + most - 1);
        if (same_width && !group->pad)
            end = LESSER(end, power_of_ten(decimal_digits(first)) - 1);
        if (*written && *written % GROUP_RANGES == 0) {
            put_char(folder->out, ']');
            put_text(folder->out, group->suffix);
            put_char(folder->out, ',');
        }
        if (*written % GROUP_RANGES == 0)
            put_text(folder->out, group->prefix);
        put_char(folder->out, (*written)++ % GROUP_RANGES ? ',' : '[');
        put_padded(folder->out, first, group->pad);
        if (end > first || same_width) {
            put_char(folder->out, '-');
            put_padded(folder->out, end, group->pad);
        }
    }
}

/* Writes the item that starts at spans[0], and returns the number of spans that it took. */
static size_t put_item(struct folder *folder, const struct span *spans, size_t count)
{
    const struct family *family = spans->family;
    struct group group;
    uint64_t first = 0, number = 0;
    bool foldable = (count > 1 || spans->count > 1) && can_bracket(folder, family);

    if (foldable && (count == 1 || !group_on_earlier_number(folder, spans, spans + 1, &group)))
        group = (struct group){text_of(family->prefix), text_of(family->suffix),
                               family->width > decimal_digits(spans->first) ? family->width : 0,
                               family};
    if (!foldable || (spans->count == 1 && !group_takes(folder, &group, spans + 1, &number))) {
        for (uint64_t i = 0; i < spans->count; i++) {
            if (i)
                put_char(folder->out, ',');
            put_host(folder->out, family, spans->first + i);
        }
        return 1;
    }
    size_t taken = 1, written = 0;

    group_takes(folder, &group, spans, &first);
    uint64_t last = first + spans->count - 1;

    for (; taken < count && group_takes(folder, &group, spans + taken, &number); taken++) {
        if (number != last + 1) {
            put_numbers(folder, &group, first, last, &written);
            first = number;
        }
        last = number + spans[taken].count - 1;
    }
    put_numbers(folder, &group, first, last, &written);
    put_char(folder->out, ']');
    put_text(folder->out, group.suffix);
    return taken;
}

static void put_items(struct buffer *out, const struct hostlist *list, enum dialect dialect)
{
    struct folder folder = {.out = out, .dialect = dialect};

    for (size_t i = 0; i < list->len;) {
        if (i)
            put_char(out, ',');
        i += put_item(&folder, list->at + i, list->len - i);
    }
    memory_release(&folder.lead);
    memory_release(&folder.name);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* Whether two neighbours might fold on other digits than their number, as n1-ib0 and n1-ib1 do. */
static bool may_fold_otherwise(const struct span *span, const struct span *next)
{
    const struct family *a = span->family, *b = next->family;
    SCOPED struct buffer name = {0}, next_name = {0};

    if (!family_has_later_digits(a) && !family_has_later_digits(b))
        return false;
    if (a->prefix == b->prefix && a->suffix == b->suffix)
        return span->first + span->count - 1 == next->first;
    host_text(&name, span);
    host_text(&next_name, next);
    return differ_only_in_digits(buffer_string(&name), buffer_string(&next_name));
}

/* Only a range's ends can fold with their neighbours. The one before may take the first name, and
 * the next two open the group that takes the middle whole. */
static void add_by_last_digits(struct store *store, struct span span, struct hostlist *names)
{
    enum { OPENING_NAMES = 3 };

    if (!family_has_later_digits(span.family)) {
        span.family = host_by_last_digits(store, span.family, span.first).family;
        hostlist_add(names, span);
        return;
    }
    const uint64_t last = span.first + span.count - 1;
    const uint64_t middle = LESSER(span.first + OPENING_NAMES, last);

    for (uint64_t number = span.first; number < middle; number++)
        hostlist_add(names, host_by_last_digits(store, span.family, number));
    if (middle < last)
        hostlist_add(names, (struct span){span.family, middle, last - middle});
    hostlist_add(names, host_by_last_digits(store, span.family, last));
}

static void put_by_last_digits(struct buffer *out, const struct hostlist *list,
                               enum dialect dialect)
{
    struct store *store = store_create();
    SCOPED struct hostlist names = {0};

    VECTOR_EACH (const struct span, span, *list)
        add_by_last_digits(store, *span, &names);
    put_items(out, &names, dialect);
    store_destroy(store);
}

void put_hostlist(struct buffer *out, const struct hostlist *list, enum dialect dialect)
{
    for (size_t i = 1; i < list->len; i++) {
        if (may_fold_otherwise(&list->at[i - 1], &list->at[i])) {
            put_by_last_digits(out, list, dialect);
            return;
        }
    }
    put_items(out, list, dialect);
}

/* n[1-2]-ib0 and n[1-2]-ib1 do. */
static bool may_take_turns(const struct hostlist *sorted)
{
    for (size_t i = 1; i < sorted->len; i++) {
        const struct span *before = &sorted->at[i - 1], *span = &sorted->at[i];

        if (before->family->suffix != span->family->suffix && may_fold_otherwise(before, span))
            return true;
    }
    return false;
}

void put_sorted_hosts(struct buffer *out, struct hostlist *list, enum dialect dialect)
{
    /* The order is only for the eye, and costs a span for each name. */
    enum { MOST_REORDERED = 1000000 };

    hostlist_sort(list);
    if (!may_take_turns(list) || hostlist_count(list) > MOST_REORDERED) {
        put_hostlist(out, list, dialect);
        return;
    }
    struct store *store = store_create();
    SCOPED struct hostlist names = {0};

    VECTOR_EACH (const struct span, span, *list) {
        if (!family_has_later_digits(span->family)) {
            add_by_last_digits(store, *span, &names);
            continue;
        }
        for (uint64_t i = 0; i < span->count; i++)
            hostlist_add(&names, host_by_last_digits(store, span->family, span->first + i));
    }
    hostlist_sort(&names);
    put_items(out, &names, dialect);
    store_destroy(store);
}

static const char *const dialect_names[] = {"flux", "slurm", "clustershell", "clustercockpit"};

bool hostlist_check(const struct hostlist *list, enum dialect dialect, struct error *err)
{
    SCOPED struct buffer room = {0};

    for (size_t i = 0; i < list->len; i++) {
        if (i && list->at[i].family == list->at[i - 1].family)
            continue;
        struct text name = host_text(&room, &list->at[i]);

        for (size_t at = 0; at < name.len; at++) {
            char c = name.at[at];
            bool plain = is_digit(c) || is_letter(c) || (c == '-' && at);

            if ((dialect == DIALECT_CLUSTERCOCKPIT && !plain) ||
                (dialect == DIALECT_CLUSTERSHELL && is_one_of(c, HOST_OPERATORS "@*?")))
                return FAIL(err, "%s cannot read the '%c' in host name \"%.*s\"",
                            dialect_names[dialect], c, SHOWN(name));
        }
    }
    return true;
}

bool dialect_parse(const char *name, enum dialect *dialect, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(dialect_names); i++) {
        if (string_is(name, dialect_names[i])) {
            *dialect = (enum dialect)i;
            return true;
        }
    }
    return FAIL(err, "unknown dialect \"%s\"; use flux, slurm, clustershell or clustercockpit",
                name);
}
