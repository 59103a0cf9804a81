#include "sets/model/facts.h"

#include "base/units.h"

void fact_add_one(struct fact_list *list, const char *type, const struct idset *ids,
                  struct attr attr)
{
    if (ids)
        PUSH(*list, (struct fact_item){type, ids, attr, list->len});
}

void fact_add(struct fact_list *list, const char *type, const struct idset *ids,
              const struct attrs *attrs)
{
    for (size_t i = 0; i < attrs_count(attrs); i++)
        fact_add_one(list, type, ids, attrs->at[i]);
}

void fact_add_all(struct fact_list *list, const struct facts *facts)
{
    for (size_t i = 0; i < facts_count(facts); i++)
        fact_add(list, facts->at[i].type, facts->at[i].ids, facts->at[i].attrs);
}

static int order_addresses(const void *a, const void *b)
{
    return ORDER((uintptr_t)a, (uintptr_t)b);
}

static int by_key(const void *left, const void *right)
{
    const struct fact_item *a = left, *b = right;
    int order = order_addresses(a->type, b->type);

    order = order ? order : order_addresses(a->attr.key, b->attr.key);
    return order ? order : order_addresses(a->attr.value, b->attr.value);
}

ORDER_BY(by_order, struct fact_item, order)

/* Wider statements precede the narrower ones that start at the same id. */
static int compare_idsets(const struct idset *a, const struct idset *b)
{
    struct idset_walk x = {.set = a}, y = {.set = b};

    while (a != b) {
        bool more_x = idset_next_range(&x), more_y = idset_next_range(&y);

        if (!more_x || !more_y)
            return ORDER(more_y, more_x);
        if (x.first != y.first || x.last != y.last)
            return x.first != y.first ? ORDER(x.first, y.first) : ORDER(y.last, x.last);
    }
    return 0;
}

static int by_ids(const void *left, const void *right)
{
    const struct fact_item *a = left, *b = right;

    return a->type != b->type ? strcmp(a->type, b->type) : compare_idsets(a->ids, b->ids);
}

/* Gives each id of one type and key to the first item that names it. */
static void settle_conflicts(struct store *store, struct fact_item *items, size_t count,
                             struct ranges *room)
{
    const struct idset *seen = NULL;
    uint64_t named = 0;

    for (size_t i = 0; i < count; i++) {
        named += idset_count(items[i].ids);
        ranges_add_set(room, items[i].ids);
    }
    if (idset_count(idset_take(store, room)) == named)
        return;
    sort_items(items, count, sizeof *items, by_order);
    for (size_t i = 0; i < count; i++) {
        items[i].ids = idset_combine(store, SET_SUBTRACT, items[i].ids, seen);
        seen = idset_combine(store, SET_UNION, seen, items[i].ids);
    }
    sort_items(items, count, sizeof *items, by_key);
}

/* Leaves one item for each type, key and value. */
static void join_items(struct store *store, struct fact_list *list)
{
    SCOPED struct ranges room = {0};
    struct fact_item *items = list->at;
    size_t count = list->len;

    SORT(*list, by_key);
    list->len = 0;
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && items[end].type == items[start].type &&
                              items[end].attr.key == items[start].attr.key;)
            end++;
        if (end - start > 1)
            settle_conflicts(store, items + start, end - start, &room);
        for (size_t i = start, next; i < end; i = next) {
            struct fact_item item = items[i];

            for (next = i + 1; next < end && items[next].attr.value == item.attr.value; next++)
                ranges_add_set(&room, items[next].ids);
            if (room.len) {
                ranges_add_set(&room, item.ids);
                item.ids = idset_take(store, &room);
            }
            if (item.ids && item.attr.value)
                items[list->len++] = item;
        }
    }
}

/* Whether it is plain that join_items would change nothing, as in what put_facts wrote. For one
 * machine's few items, trying every pair is quicker than sorting them. */
static bool is_joined(const struct fact_list *list)
{
    enum { FEW_ITEMS = 192 };
    uint64_t last[FEW_ITEMS];

    if (list->len > FEW_ITEMS)
        return false;
    for (size_t i = 0; i < list->len; i++) {
        const struct fact_item *item = &list->at[i];
        uint64_t first = idset_first(item->ids);

        if (!item->attr.value)
            return false;
        last[i] = idset_last(item->ids);
        for (size_t j = 0; j < i; j++)
            if (list->at[j].attr.key == item->attr.key && list->at[j].type == item->type &&
                (list->at[j].attr.value == item->attr.value || last[j] >= first))
                return false;
    }
    return true;
}

const struct facts *facts_take(struct store *store, struct fact_list *list)
{
    if (!is_joined(list))
        join_items(store, list);
    if (!list->len)
        return NULL;
    SCOPED struct facts *facts = memory_array(list->len + 1, sizeof(struct fact));
    SCOPED struct attr_list attrs = {0};

    SORT(*list, by_ids);
    for (size_t i = 0; i < list->len; i++) {
        const struct fact_item *item = &list->at[i];

        PUSH(attrs, item->attr);
        if (i + 1 == list->len || item[1].type != item->type || item[1].ids != item->ids)
            facts->at[facts->count++] =
                (struct fact){item->type, item->ids, attrs_take(store, &attrs)};
    }
    list->len = 0;
    return store_intern(store, facts, sizeof *facts + facts->count * sizeof(struct fact));
}

const char *facts_get(const struct facts *facts, const char *type, uint32_t id, const char *key)
{
    const char *value = NULL;

    for (size_t i = 0; !value && i < facts_count(facts); i++)
        if (facts->at[i].type == type && idset_has(facts->at[i].ids, id))
            value = attrs_get(facts->at[i].attrs, key);
    return value;
}

void facts_collect(const struct facts *facts, const char *type, uint32_t id, struct attr_list *list)
{
    for (size_t i = 0; i < facts_count(facts); i++)
        if (facts->at[i].type == type && idset_has(facts->at[i].ids, id))
            attr_add_all(list, facts->at[i].attrs);
}

const char *resource_attr_read(struct store *store, struct json *json, struct text key)
{
    size_t offset = json_offset(json);
    uint64_t size = 0;

    json_name(json, key);
    if (text_is(key, "name") || text_is(key, "unit"))
        return as_string(store, json_word(json));
    if (!text_is(key, "size"))
        return attr_value_read(store, json);
    struct text word = json_word(json);

    if (!json->failed && !size_parse(word, &size, json->err))
        json_blame(json, offset);
    return as_unsigned(store, size);
}

bool unit_check(const char *type, const char *unit, struct error *err)
{
    return !unit || !string_is(type, "memory") || string_is(unit, "\"B\"") ||
           INVALID(err,
                   "memory is counted in bytes, not in %s; give a size such as 64G, and no unit",
                   unit);
}

bool unit_agrees(const char *type, const char **first, const char *unit, struct error *err)
{
    *first = *first ? *first : unit;
    return !unit || unit == *first ||
           INVALID(err, "%s is in both %s and %s, which do not add up; give it one unit", type,
                   *first, unit);
}

const struct facts *facts_read(struct store *store, struct json *json)
{
    SCOPED struct fact_list list = {0};

    JSON_MEMBERS (subject, json) {
        const char *type = NULL;
        const struct idset *ids = NULL;

        if (!type_ids_parse(store, subject.key, &type, &ids, json->err))
            json_blame(json, json_offset(json));
        JSON_MEMBERS (member, json) {
            const size_t offset = json_offset(json);
            const struct attr attr = {atom(store, member.key),
                                      resource_attr_read(store, json, member.key)};

            if (!json->failed && string_is(attr.key, "unit") &&
                !unit_check(type, attr.value, json->err))
                json_blame(json, offset);
            fact_add_one(&list, type, ids, attr);
        }
    }
    return facts_take(store, &list);
}

void put_facts(struct buffer *out, const struct facts *facts)
{
    put_char(out, '{');
    for (size_t i = 0; i < facts_count(facts); i++) {
        if (i)
            put_char(out, ',');
        put_char(out, '"');
        put_string(out, facts->at[i].type);
        put_char(out, ':');
        put_idset(out, facts->at[i].ids);
        put_string(out, "\":");
        put_attrs(out, facts->at[i].attrs);
    }
    put_char(out, '}');
}
