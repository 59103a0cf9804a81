#include "jobs/workload/constraints.h"

#include "sets/model/above.h"
#include "sets/model/attr_items.h"

enum { MOST_DEPTH = 16 };

struct reader {
    struct text rest, features;
    bool failed;
};

struct text node_list_of(struct store *store, const struct rset *set, struct node node,
                         const char *key)
{
    SCOPED struct ancestors ancestors = {0};
    SCOPED struct attr_items items = {0};
    SCOPED struct buffer list = {0};
    const char *value = node_attr(node.profile, key);

    if (!value) {
        ancestors_find(set, node.profile->within, &ancestors);
        value = inherited_attr(store, set, &ancestors, key);
    }
    attr_items_of(store, value, &items);
    for (size_t i = 0; i < items.len; i++) {
        put_string(&list, i ? "," : "");
        put_string(&list, attr_text(store, items.at[i]));
    }
    return atom_text(atom_of(store, buffer_string(&list)));
}

bool lists_meet(struct text one, struct text other)
{
    struct text wanted, item;

    while (text_split(&one, ',', &wanted))
        for (struct text rest = other; wanted.len && text_split(&rest, ',', &item);)
            if (text_equal(wanted, item))
                return true;
    return false;
}

static bool skip(struct reader *reader, char sign)
{
    reader->rest = text_trim(reader->rest);
    if (!reader->rest.len || *reader->rest.at != sign)
        return false;
    reader->rest = text_from(reader->rest, 1);
    return true;
}

static bool read_feature(struct reader *reader)
{
    struct text name = {reader->rest.at, 0};

    while (name.len < reader->rest.len && !strchr("&,|()[]*", name.at[name.len]))
        name.len++;
    reader->rest = text_from(reader->rest, name.len);
    reader->failed |= !name.len;
    return lists_meet(text_trim(name), reader->features);
}

static bool read_terms(struct reader *reader, unsigned depth);

static bool read_term(struct reader *reader, unsigned depth)
{
    char closing;

    if (depth < MOST_DEPTH && skip(reader, '('))
        closing = ')';
    else if (depth < MOST_DEPTH && skip(reader, '['))
        closing = ']';
    else
        return read_feature(reader);
    const bool met = read_terms(reader, depth + 1);

    reader->failed |= !skip(reader, closing);
    return met;
}

static bool read_terms(struct reader *reader, unsigned depth)
{
    bool met = read_term(reader, depth);

    while (!reader->failed) {
        if (skip(reader, '|'))
            met |= read_term(reader, depth);
        else if (skip(reader, '&') || skip(reader, ','))
            met &= read_term(reader, depth);
        else
            break;
    }
    return met;
}

enum constraint_verdict constraints_judge(struct text constraints, struct text features)
{
    struct reader reader = {.rest = constraints, .features = features};
    const bool met = read_terms(&reader, 0);

    if (reader.failed || reader.rest.len)
        return CONSTRAINT_UNREADABLE;
    return met ? CONSTRAINT_MET : CONSTRAINT_UNMET;
}
