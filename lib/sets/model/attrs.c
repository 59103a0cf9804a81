#include "sets/model/attrs.h"

#include "base/limits.h"
#include "io/frame.h"

struct numbered_attr {
    struct attr attr;
    size_t order;
};

const char *as_string(struct store *store, struct text text)
{
    SCOPED struct buffer json = {0};

    put_quoted(&json, text);
    return atom(store, buffer_text(&json));
}

const char *as_unsigned(struct store *store, uint64_t number)
{
    SCOPED struct buffer json = {0};

    put_exact(&json, number);
    return atom(store, buffer_text(&json));
}

/* Digits alone above 2^53 would be read as an exact integer, whose canonical form is a string. */
static void put_inexact(struct buffer *out, double number)
{
    const double size = number < 0 ? -number : number;

    if (size > 0x1p53 && size < 1e17)
        put_format(out, "%.16e", number);
    else
        put_real(out, number);
}

const char *as_real(struct store *store, double number)
{
    SCOPED struct buffer json = {0};

    put_inexact(&json, number);
    return atom(store, buffer_text(&json));
}

const char *as_json(struct store *store, const struct value *value)
{
    SCOPED struct buffer json = {0};

    put_value(&json, value, VALUE_CANONICAL);
    return atom(store, buffer_text(&json));
}

const char *as_quantity(struct store *store, double number, const char *unit)
{
    SCOPED struct buffer json = {0};

    put_char(&json, '{');
    put_member(&json, "unit", unit);
    put_key(&json, "value");
    put_inexact(&json, number);
    put_char(&json, '}');
    return atom(store, buffer_text(&json));
}

void attr_add(struct store *store, struct attr_list *list, const char *key, const char *value)
{
    if (value)
        PUSH(*list, (struct attr){atom_of(store, key), value});
}

void attr_add_all(struct attr_list *list, const struct attrs *attrs)
{
    for (size_t i = 0; i < attrs_count(attrs); i++)
        PUSH(*list, attrs->at[i]);
}

static int compare_attrs(const void *left, const void *right)
{
    const struct numbered_attr *a = left, *b = right;

    if (a->attr.key == b->attr.key)
        return ORDER(a->order, b->order);
    return text_compare(atom_text(a->attr.key), atom_text(b->attr.key));
}

/* The longest value is the likeliest to be a serial or an address, which no other map has. */
const struct attrs *attrs_intern(struct store *store, const struct attrs *draft)
{
    const char *longest = draft->at[0].value;

    for (size_t i = 1; i < draft->count; i++)
        if (interned_size(draft->at[i].value) > interned_size(longest))
            longest = draft->at[i].value;
    return store_intern_at(store, longest, draft, sizeof *draft + draft->count * sizeof *draft->at);
}

const struct attrs *attrs_take(struct store *store, struct attr_list *list)
{
    size_t count = list->len;

    if (!count)
        return NULL;
    SCOPED struct numbered_attr *sorted = memory_array(count, sizeof *sorted);
    SCOPED struct attrs *attrs = memory_array(count + 1, sizeof(struct attr));

    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct numbered_attr){list->at[i], i};
    sort_items(sorted, count, sizeof *sorted, compare_attrs);
    for (size_t i = 0; i < count; i++)
        if (sorted[i].attr.value && (!i || sorted[i].attr.key != sorted[i - 1].attr.key))
            attrs->at[attrs->count++] = sorted[i].attr;
    list->len = 0;
    if (!attrs->count)
        return NULL;
    return attrs_intern(store, attrs);
}

const char *attrs_get(const struct attrs *attrs, const char *key)
{
    size_t low = 0, high = attrs_count(attrs);

    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strcmp(attrs->at[middle].key, key);

        if (!order)
            return attrs->at[middle].value;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const struct attrs *attrs_with(struct store *store, const struct attrs *attrs, const char *key,
                               const char *value)
{
    SCOPED struct attr_list list = {0};

    if (attrs_get(attrs, key) == value)
        return attrs;
    PUSH(list, (struct attr){atom_of(store, key), value});
    attr_add_all(&list, attrs);
    return attrs_take(store, &list);
}

const struct attrs *attrs_merge(struct store *store, const struct attrs *first,
                                const struct attrs *second)
{
    if (!first || !second || first == second)
        return first ? first : second;
    SCOPED struct attr_list list = {0};

    attr_add_all(&list, first);
    attr_add_all(&list, second);
    return attrs_take(store, &list);
}

const char *attr_text(struct store *store, const char *value)
{
    if (!value || value[0] != '"')
        return value;
    if (!strchr(value, '\\'))
        return atom(store, (struct text){value + 1, strlen(value) - 2});
    SCOPED_ARENA struct arena arena = {0};

    return atom(store, value_text(value_of(&arena, value)));
}

const char *attrs_unit(struct store *store, const struct attrs *attrs)
{
    return attr_text(store, attrs_get(attrs, "unit"));
}

bool attr_unsigned(const char *value, uint64_t *number)
{
    if (!value)
        return false;
    size_t quotes = value[0] == '"';

    return text_to_u64((struct text){value + quotes, strlen(value) - 2 * quotes}, number);
}

/* Whether a scalar's source is its canonical form already. */
static bool is_canonical(struct text source)
{
    if (source.at[0] != '"')
        return source.len < 16;
    for (size_t i = 0; i < source.len; i++)
        if (source.at[i] == '\\' || (signed char)source.at[i] < 0 || source.at[i] == 0x7f)
            return false;
    return true;
}

/* Short lists and quantities recur in every node of a cluster, so each is made canonical once. */
static const char *read_short_value(struct store *store, struct json *json)
{
    enum { SHORT_VALUE = 64 };
    static const char values_by_source;
    struct text source = {json->at, LESSER((size_t)(json->end - json->at), SHORT_VALUE)};

    source.len = frame_scan(&(struct frame){0}, source);
    if (!source.len || json->depth + source.len >= LIMIT_NESTING)
        return NULL;
    const char *value = store_recall(store, &values_by_source, source.at, source.len);
    size_t faults = json->faults;

    if (value) {
        json->at += source.len;
        return value;
    }
    value = as_json(store, value_read(json));
    if (json_clean(json, faults))
        store_remember(store, &values_by_source, source.at, source.len, value);
    return value;
}

const char *attr_value_read(struct store *store, struct json *json)
{
    if (json_peek(json) < JSON_ARRAY) {
        const char *start = json->at;
        struct text source = json_skip(json);

        if (json->failed || is_canonical(source))
            return atom(store, source);
        json->at = start;
    } else {
        const char *value = read_short_value(store, json);

        if (value)
            return value;
    }
    const struct value *value = value_read(json);

    if (value_is_deeper(value, LIMIT_VALUE_DEPTH))
        json_fault(json, value->offset, "a value is nested deeper than the limit of %d",
                   LIMIT_VALUE_DEPTH);
    return as_json(store, value);
}

struct attr attr_read(struct store *store, struct json *json, struct text key)
{
    const char *name = atom(store, json_name(json, key));

    return (struct attr){name, attr_value_read(store, json)};
}

const struct attrs *attrs_read(struct store *store, struct json *json)
{
    SCOPED struct attr_list list = {0};

    JSON_MEMBERS (member, json)
        PUSH(list, attr_read(store, json, member.key));
    return attrs_take(store, &list);
}

void put_attr_members(struct buffer *out, const struct attrs *attrs)
{
    for (size_t i = 0; i < attrs_count(attrs); i++) {
        if (i)
            put_char(out, ',');
        else
            put_comma(out);
        put_quoted(out, atom_text(attrs->at[i].key));
        put_char(out, ':');
        put_text(out, atom_text(attrs->at[i].value));
    }
}

void put_attrs(struct buffer *out, const struct attrs *attrs)
{
    put_char(out, '{');
    put_attr_members(out, attrs);
    put_char(out, '}');
}

const struct attrs *names_with(struct store *store, const struct attrs *names, const char *name)
{
    return attrs_with(store, names, name, atom_of(store, "true"));
}

void put_names(struct buffer *out, const struct attrs *names)
{
    put_char(out, '[');
    for (size_t i = 0; i < attrs_count(names); i++) {
        put_comma(out);
        put_quoted(out, atom_text(names->at[i].key));
    }
    put_char(out, ']');
}
