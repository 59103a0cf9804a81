/* Reads shapes in the native form: the tree, and then the tables by type. */
#include "base/limits.h"
#include "io/frame.h"
#include "sets/model/facts.h"
#include "sets/model/shape.h"

#include <stdlib.h>

const char *const shape_detail_names[] = {"part", "record", "topology"};
static const char shapes_by_source;

struct shape_reader {
    struct store *store;
    struct json *json;
    struct shape_draft draft;
    uint32_t *by_type; /* the draft's indexes by type; then by id, or as they come */
};

/* Ids, or OS indexes, for the resources of a type. */
struct numbering {
    const char *type;
    const struct idset *ids; /* of those meant; NULL for all */
    struct text numbers;
    size_t offset;
};

NAMED_VECTOR(numberings, struct numbering);

static void read_children(struct shape_reader *reader, uint32_t parent, unsigned depth);

/* Makes count copies of the subtree that ends the draft. Copies number on from the original. */
static void repeat(struct shape_reader *reader, uint32_t first, uint64_t count, size_t offset)
{
    struct shape_draft *draft = &reader->draft;
    uint32_t size = (uint32_t)draft->resources.len - first;

    if (first + count * size > LIMIT_RESOURCES) {
        json_fault(reader->json, offset, "more than the limit of %u resources in a node",
                   LIMIT_RESOURCES);
        return;
    }
    if (!count)
        draft->resources.len = first;
    for (uint32_t copy = 1; copy < count; copy++) {
        for (uint32_t i = 0; i < size; i++) {
            const struct resource *original = &draft->resources.at[first + i];

            draft_add(draft, original->parent + (i ? copy * size : 0), original->type, NO_ID,
                      original->attrs);
        }
    }
}

static void read_entry(struct shape_reader *reader, uint32_t parent, unsigned depth)
{
    struct json *json = reader->json;
    size_t offset = json_offset(json), faults = json->faults;
    uint32_t index = draft_add(&reader->draft, parent, NULL, NO_ID, NULL), id = NO_ID;
    SCOPED struct attr_list attrs = {0};
    const char *type = NULL;
    uint64_t count = 1;

    JSON_MEMBERS (member, json) {
        size_t at = json_offset(json);

        if (text_is(member.key, "type")) {
            struct text name = json_string(json);

            if (!json->failed && !type_parse(reader->store, name, &type, json->err))
                json_blame(json, at);
        } else if (text_is(member.key, "count")) {
            count = json_unsigned(json, LIMIT_RESOURCES);
        } else if (text_is(member.key, "id")) {
            id = (uint32_t)json_unsigned(json, LIMIT_ID);
        } else if (text_is(member.key, "children")) {
            read_children(reader, index, depth + 1);
        } else if (text_is(member.key, "attrs")) {
            JSON_MEMBERS (attr, json)
                PUSH(attrs, (struct attr){atom(reader->store, attr.key),
                                          resource_attr_read(reader->store, json, attr.key)});
        } else {
            PUSH(attrs, (struct attr){atom(reader->store, member.key),
                                      resource_attr_read(reader->store, json, member.key)});
        }
    }
    if (json_clean(json, faults) && !type)
        json_fault(json, offset, "a resource needs a \"type\"");
    if (!json_clean(json, faults))
        return;
    if (string_is(type, "memory"))
        attr_add(reader->store, &attrs, "unit", atom_of(reader->store, "\"B\""));
    reader->draft.resources.at[index].type = type;
    reader->draft.resources.at[index].id = id;
    reader->draft.resources.at[index].attrs = attrs_take(reader->store, &attrs);
    repeat(reader, index, count, offset);
}

static void read_children(struct shape_reader *reader, uint32_t parent, unsigned depth)
{
    if (depth > LIMIT_TREE_DEPTH)
        json_fault(reader->json, json_offset(reader->json),
                   "resources lie deeper than the limit of %d", LIMIT_TREE_DEPTH);
    JSON_ITEMS (item, reader->json)
        read_entry(reader, parent, depth);
}

static void read_numberings(struct shape_reader *reader, struct numberings *list)
{
    struct json *json = reader->json;

    JSON_MEMBERS (member, json) {
        struct numbering numbering = {.offset = json_offset(json)};

        bool ok;

        if (text_contains(member.key, ":"))
            ok = type_ids_parse(reader->store, member.key, &numbering.type, &numbering.ids,
                                json->err);
        else
            ok = type_parse(reader->store, member.key, &numbering.type, json->err);
        if (!ok)
            json_blame(json, numbering.offset);
        numbering.numbers = json_word(json);
        if (!json->failed)
            PUSH(*list, numbering);
    }
}

static int by_type_and_id(const void *left, const void *right, void *context)
{
    const struct resource *resources = context;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    int order = ORDER((uintptr_t)resources[i].type, (uintptr_t)resources[j].type);

    order = order ? order : ORDER(resources[i].id, resources[j].id);
    return order ? order : ORDER(i, j);
}

/* The first place in by_type at or after this type and id. */
static size_t seek(const struct shape_reader *reader, const char *type, uint64_t id)
{
    size_t low = 0, high = reader->draft.resources.len;

    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct resource *found = &reader->draft.resources.at[reader->by_type[middle]];

        if (found->type != type ? (uintptr_t)found->type < (uintptr_t)type : found->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void sort_by_type(struct shape_reader *reader)
{
    qsort_r(reader->by_type, reader->draft.resources.len, sizeof *reader->by_type, by_type_and_id,
            reader->draft.resources.at);
}

/* Gives the new numbers to the resources meant, in the order of their present ids. */
static bool renumber(struct shape_reader *reader, const struct numbering *numbering, bool os)
{
    struct error *err = reader->json->err;
    SCOPED struct ranges numbers = {0};
    size_t at = seek(reader, numbering->type, 0), end = seek(reader, numbering->type, NO_ID);
    size_t range = 0;

    if (!ranges_parse(numbering->numbers, os ? NO_ID - 1 : LIMIT_ID, &numbers, err))
        return FAIL_IN(err, "%s ", numbering->type);
    for (; at < end; at++) {
        struct resource *resource = &reader->draft.resources.at[reader->by_type[at]];

        if (numbering->ids && !idset_has(numbering->ids, resource->id))
            continue;
        if (range == numbers.len)
            break;
        if (os)
            resource->os = (uint32_t)numbers.at[range].first;
        else
            resource->id = (uint32_t)numbers.at[range].first;
        range += numbers.at[range].first++ == numbers.at[range].last;
    }
    if (at == end && range == numbers.len)
        return true;
    return INVALID(err, "\"%s\" must list one number for each %s", os ? "os" : "ids",
                   numbering->type);
}

static bool apply_fact(struct shape_reader *reader, const struct fact *fact)
{
    IDSET_RANGES (walk, fact->ids) {
        size_t at = seek(reader, fact->type, walk.first),
               end = seek(reader, fact->type, walk.last + 1);
        const struct attrs *before = NULL, *after = fact->attrs;

        if (end - at < walk.last - walk.first + 1)
            return INVALID(reader->json->err, "\"attrs\" names a %s that the shape does not have",
                           fact->type);
        for (; at < end; at++) {
            struct resource *resource = &reader->draft.resources.at[reader->by_type[at]];

            if (resource->attrs != before) {
                before = resource->attrs;
                after = attrs_merge(reader->store, fact->attrs, before);
            }
            resource->attrs = after;
        }
    }
    return true;
}

static void apply_tables(struct shape_reader *reader, const struct numberings *ids,
                         const struct numberings *os, const struct facts *facts,
                         size_t facts_offset)
{
    struct json *json = reader->json;
    SCOPED uint32_t *by_type = memory_array(reader->draft.resources.len, sizeof *by_type);

    reader->by_type = by_type;
    for (uint32_t i = 0; i < reader->draft.resources.len; i++)
        by_type[i] = i;
    draft_number(&reader->draft);
    sort_by_type(reader);
    for (size_t i = 0; !json->failed && i < ids->len; i++)
        if (!renumber(reader, &ids->at[i], false))
            json_blame(json, ids->at[i].offset);
    if (ids->len)
        sort_by_type(reader);
    for (size_t i = 0; !json->failed && i < os->len; i++)
        if (!renumber(reader, &os->at[i], true))
            json_blame(json, os->at[i].offset);
    for (size_t i = 0; !json->failed && i < facts_count(facts); i++)
        if (!apply_fact(reader, &facts->at[i]))
            json_blame(json, facts_offset);
    reader->by_type = NULL;
}

static size_t read_detail(struct json *json)
{
    size_t offset = json_offset(json);
    struct text name = json_string(json);

    for (size_t i = 0; i < COUNT_OF(shape_detail_names); i++)
        if (text_is(name, shape_detail_names[i]))
            return i;
    json_fault(json, offset, "\"detail\" is one of part, record and topology");
    return DETAIL_PART;
}

static const struct shape *read_shape(struct store *store, struct json *json)
{
    struct shape_reader reader = {store, json, draft_create(store, DETAIL_TOPOLOGY), NULL};
    struct shape_notes *notes = &reader.draft.notes;
    size_t offset = json_offset(json), facts_offset = 0, faults = json->faults;
    SCOPED struct numberings ids = {0};
    SCOPED struct numberings os = {0};
    SCOPED struct attr_list extra = {0};
    const struct facts *facts = NULL;
    const struct shape *shape = NULL;

    JSON_MEMBERS (member, json) {
        if (text_is(member.key, "children")) {
            read_children(&reader, 0, 1);
        } else if (text_is(member.key, "ids") || text_is(member.key, "os")) {
            read_numberings(&reader, text_is(member.key, "os") ? &os : &ids);
        } else if (text_is(member.key, "attrs")) {
            facts_offset = json_offset(json);
            facts = facts_read(store, json);
        } else if (text_is(member.key, "edges")) {
            edge_add_all(&reader.draft.edges, edges_read(store, json, true));
        } else if (text_is(member.key, "detail")) {
            notes->detail = read_detail(json);
        } else if (text_is(member.key, "unseen")) {
            JSON_ITEMS (item, json)
                notes->unseen = names_with(store, notes->unseen, atom(store, json_string(json)));
        } else {
            PUSH(extra, attr_read(store, json, member.key));
        }
    }
    notes->extra = attrs_take(store, &extra);
    if (json_clean(json, faults))
        apply_tables(&reader, &ids, &os, facts, facts_offset);
    if (json_clean(json, faults) && !(shape = shape_build(store, &reader.draft, json->err)))
        json_blame(json, offset);
    draft_free(&reader.draft);
    if (shape && !shape->all)
        json_fault(json, offset, "a shape needs at least one resource in \"children\"");
    return json->failed ? NULL : shape;
}

/* A shape with the text that it was read from. */
struct known_shape {
    struct text source;
    const struct shape *shape;
};

/* Thousands of gathered nodes send the same few shapes, which need be read only once. The first
 * are known by one comparison, and any others by a look-up, for which their end must be found. */
const struct shape *shape_read(struct store *store, struct json *json)
{
    enum { FEW_SHAPES = 16 };
    static const char shapes_by_number;
    const struct known_shape *known;
    size_t number = 0;

    if (json_peek(json) != JSON_OBJECT)
        return read_shape(store, json);
    struct text source = text_between(json->at, json->end);

    for (; (known = store_recall(store, &shapes_by_number, &number, sizeof number)); number++) {
        if (text_equal(known->source,
                       (struct text){source.at, LESSER(source.len, known->source.len)})) {
            json->at += known->source.len;
            return known->shape;
        }
    }
    source.len = frame_scan(&(struct frame){0}, source);
    const struct shape *shape = store_recall(store, &shapes_by_source, source.at, source.len);

    if (shape) {
        json->at += source.len;
        return shape;
    }
    shape = read_shape(store, json);
    if (shape && number < FEW_SHAPES) {
        const struct known_shape fresh = {atom_text(atom(store, source)), shape};

        store_remember(store, &shapes_by_number, &number, sizeof number,
                       store_copy(store, &fresh, 1, sizeof fresh));
    } else if (shape) {
        store_remember(store, &shapes_by_source, source.at, source.len, shape);
    }
    return shape;
}
