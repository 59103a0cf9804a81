/* Reads the nodes of the native form. */
#include "sets/model/set_reader.h"

#include "base/limits.h"
#include "sets/model/own_read.h"
#include "sets/model/sealed.h"

#include <inttypes.h>

/* An entry of "nodes". */
struct group {
    struct profile profile;
    struct slot_list slots;
    struct attr_list extra;
    const struct idset *ranks;
    bool named, ranked, multirank, says_holds, bad_shape;
    bool own_fits; /* its resources are known to be in the shape */
    size_t offset, holds_offset;
    const char *body; /* what follows "shape", unless the names of the nodes are among it */
    struct text own;  /* if it was left unread */
};

void set_reader_shapes(struct set_reader *reader, struct json *json)
{
    reader->shapes_read = true;
    JSON_ITEMS (item, json)
        PUSH(reader->shapes, shape_read(reader->store, json));
}

/* Tools that sort keys put "nodes" before "shapes". */
static void read_shapes_ahead(struct set_reader *reader)
{
    struct json *json = &reader->json;
    struct text key;
    size_t offset;

    if (reader->shapes_read ||
        !json_find(text_between(json->start, json->end), "shapes", &key, &offset))
        return;
    struct json ahead = json_open_at(json, offset);

    set_reader_shapes(reader, &ahead);
    json->failed = json->broken = ahead.failed;
    json->faults += ahead.faults;
    json_close(&ahead);
}

static void read_group_shape(struct set_reader *reader, struct group *group)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json);

    if (reader->unsealing) {
        json_skip(json);
        group->profile.shape = reader->unsealing;
    } else if (json_peek(json) == JSON_OBJECT) {
        group->profile.shape = shape_read(reader->store, json);
    } else {
        uint64_t index = json_unsigned(json, LIMIT_ID);

        if (!json->failed)
            read_shapes_ahead(reader);
        if (index < reader->shapes.len)
            group->profile.shape = reader->shapes.at[index];
        else
            json_fault(json, offset, "there is no shape %" PRIu64, index);
    }
    group->bad_shape = !group->profile.shape;
    group->body = json->at;
}

static void read_host_string(struct set_reader *reader)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json);
    struct text list = json_word(json);

    if (json->failed)
        return;
    if (!hostlist_parse(reader->store, list, &reader->hosts, json->err)) {
        error_prefix(json->err, "hosts ");
        json_blame(json, offset);
    } else if (reader->hosts.len + reader->draft.runs.len > LIMIT_HOSTS) {
        json_fault(json, offset, "more than the limit of %" PRIu64 " hosts", LIMIT_HOSTS);
    }
}

static void read_one_within(struct set_reader *reader, struct attr_list *names)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json);
    struct text key = json_name(json, json_string(json));
    struct shared shared;

    if (json->failed)
        return;
    if (shared_parse(reader->store, key, &shared, json->err))
        attr_add(reader->store, names, shared.key, atom_of(reader->store, "true"));
    else
        json_blame(json, offset);
}

const struct attrs *set_reader_within(struct set_reader *reader)
{
    SCOPED struct attr_list names = {0};

    if (json_peek(&reader->json) == JSON_ARRAY) {
        JSON_ITEMS (item, &reader->json)
            read_one_within(reader, &names);
    } else {
        read_one_within(reader, &names);
    }
    return attrs_take(reader->store, &names);
}

const struct idset *set_reader_idset(struct set_reader *reader, const char *what, uint64_t largest)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json);
    struct text list = json_word(json);
    const struct idset *ids = NULL;

    if (!json->failed && !idset_parse(reader->store, list, largest, &ids, json->err)) {
        error_prefix(json->err, "%s ", what);
        json_blame(json, offset);
    }
    return ids;
}

static void read_group_member(struct set_reader *reader, struct text key, struct group *group)
{
    struct json *json = &reader->json;
    struct store *store = reader->store;
    size_t offset = json_offset(json);

    if (group->body && reader->sealing && text_among(key, "hosts ranks multirank"))
        group->body = NULL;
    if (text_is(key, "hosts")) {
        group->named = true;
        if (json_peek(json) != JSON_ARRAY)
            read_host_string(reader);
        else
            JSON_ITEMS (item, json)
                read_host_string(reader);
    } else if (text_is(key, "ranks")) {
        group->ranked = true;
        group->ranks = set_reader_idset(reader, "ranks", LIMIT_ID);
    } else if (holds_read(store, json, key, &reader->holds)) {
        group->says_holds = true;
        group->holds_offset = offset;
    } else if (text_is(key, "shape")) {
        read_group_shape(reader, group);
    } else if (text_is(key, "attrs")) {
        group->profile.attrs = attrs_read(store, json);
    } else if (text_is(key, "own") && reader->sealing && group->body) {
        group->own = json_skim(json);
    } else if (text_is(key, "own")) {
        group->profile.own = own_read_like_example(store, group->profile.shape, json);
        group->own_fits = group->profile.own;
        if (!group->own_fits)
            group->profile.own = facts_read(store, json);
    } else if (text_is(key, "os")) {
        JSON_MEMBERS (member, json)
            group->profile.os = attrs_with(store, group->profile.os, atom(store, member.key),
                                           as_string(store, json_word(json)));
    } else if (text_is(key, "in")) {
        group->profile.within = set_reader_within(reader);
    } else if (text_is(key, "slots")) {
        slots_read(store, json, &group->slots);
    } else if (text_is(key, "multirank")) {
        group->multirank = json_bool(json);
    } else {
        PUSH(group->extra, attr_read(store, json, key));
    }
}

static bool check_own(struct store *store, const struct profile *profile, struct error *err)
{
    LIST_EACH (struct fact, fact, profile->own) {
        const struct shape_type *type = shape_type(profile->shape, fact->type);

        if (!type || idset_combine(store, SET_SUBTRACT, fact->ids, type->ids))
            return INVALID(err, "\"own\" names a %s that the shape does not have", fact->type);
    }
    if (profile->own)
        own_note_example(store, profile->shape, profile->own);
    return true;
}

static bool check_os(struct store *store, const struct profile *profile, struct error *err)
{
    static const char sound_lists;
    const void *const key[] = {profile->shape, profile->os};

    if (!profile->os || store_recall(store, &sound_lists, key, sizeof key))
        return true;
    LIST_EACH (struct attr, list, profile->os) {
        SCOPED struct ranges numbers = {0};
        uint64_t count = 0;

        if (!ranges_parse(atom_text(attr_text(store, list->value)), NO_ID - 1, &numbers, err))
            return FAIL_IN(err, "os ");
        for (size_t j = 0; j < numbers.len; j++)
            count += numbers.at[j].last - numbers.at[j].first + 1;
        if (!count || count != shape_total(profile->shape, list->key))
            return INVALID(err, "\"os\" must list one number for each %s of the shape", list->key);
    }
    store_remember(store, &sound_lists, key, sizeof key, profile->os);
    return true;
}

static bool settle_slots(struct store *store, struct group *group, const struct holds *holds,
                         struct error *err)
{
    for (struct slot *slot = group->slots.at; slot < group->slots.at + group->slots.len; slot++) {
        if (!holds_finish(store, &group->profile, &slot->holds, err))
            return FAIL_IN(err, "slot %" PRIu64 " ", slot->id);
        if (!holds_any(slot->holds, HOLD_COUNT) && !holds_any(slot->holds, HOLD_SHARE) &&
            holds_settle(store, &group->profile,
                         holds_combine(store, SET_UNION, holds, slot->holds), NULL) != holds)
            return INVALID(err, "slot %" PRIu64 " has resources that the node does not hold",
                           slot->id);
    }
    group->profile.slots = slots_take(store, &group->slots);
    return true;
}

/* As holds_finish. For ids only the shape matters, and in a busy pool many nodes hold the same. */
static bool finish_ids(struct store *store, const struct profile *profile,
                       const struct holds **holds, struct error *err)
{
    static const char topic;
    const void *const key[] = {profile->shape, *holds};
    const struct holds *known = store_recall(store, &topic, key, sizeof key);

    if (known) {
        *holds = known;
        return true;
    }
    if (!holds_finish(store, profile, holds, err))
        return false;
    if (*holds)
        store_remember(store, &topic, key, sizeof key, *holds);
    return true;
}

/* The units of pools cannot be settled, since their sizes may be among the node's own values. */
static bool seal_group(struct set_reader *reader, struct group *group, const struct holds **holds,
                       struct error *err)
{
    struct store *store = reader->store;
    const char *end = reader->json.at;
    SCOPED struct hold_list ids = {0};
    SCOPED struct hold_list others = {0};

    if (!group->body)
        return INVALID(err, "a group names its nodes after its shape");
    const struct sealed sealed = {.group = text_between(reader->json.start + group->offset, end),
                                  .body = text_between(group->body, end - 1),
                                  .own = group->own};

    group->profile.sealed = store_copy(store, &sealed, 1, sizeof sealed);
    if (!group->says_holds)
        return true;
    LIST_EACH (struct hold, hold, *holds)
        hold_add(hold->kind == HOLD_IDS ? &ids : &others, *hold);
    *holds = holds_take(store, &ids);
    if (!finish_ids(store, &group->profile, holds, err))
        return false;
    hold_add_all(&others, *holds);
    *holds = holds_take(store, &others);
    return true;
}

static bool settle_group(struct store *store, struct group *group, const struct holds **holds,
                         struct error *err)
{
    if (!group->own_fits && !check_own(store, &group->profile, err))
        return false;
    if (!check_os(store, &group->profile, err))
        return false;
    if (!holds_finish(store, &group->profile, holds, err))
        return error_place(err, group->holds_offset);
    return !group->slots.len || settle_slots(store, group, *holds, err);
}

static bool add_group(struct set_reader *reader, struct group *group, struct error *err)
{
    struct store *store = reader->store;
    const struct shape *shape = group->profile.shape;
    uint64_t hosts = hostlist_count(&reader->hosts), ranks = idset_count(group->ranks);
    const struct holds *holds;

    if (group->says_holds)
        holds = holds_take(store, &reader->holds);
    else
        holds = shape ? shape->all : holds_whole_host(store);

    if (!group->named && !group->ranked)
        return INVALID(err, "a group of nodes needs \"hosts\" or \"ranks\"");
    if (group->named && group->ranked && hosts != ranks)
        return INVALID(err, "%" PRIu64 " hosts but %" PRIu64 " ranks", hosts, ranks);
    if (group->multirank && !(group->named && group->ranked))
        return INVALID(err, "\"multirank\" needs both \"hosts\" and \"ranks\"");
    if (group->own.len && !seal_group(reader, group, &holds, err))
        return false;
    if (!group->own.len && !settle_group(store, group, &holds, err))
        return false;
    group->profile.extra = attrs_take(store, &group->extra);
    runs_add_group(&reader->draft.runs, group->named ? &reader->hosts : NULL, group->ranks,
                   (struct run){.node = {profile_make(store, group->profile), holds},
                                .order = (uint32_t)group->offset,
                                .multirank = group->multirank});
    return true;
}

void set_reader_group(struct set_reader *reader)
{
    struct json *json = &reader->json;
    struct group group = {.offset = json_offset(json)};
    size_t faults = json->faults;

    reader->hosts.len = reader->holds.len = 0;
    JSON_MEMBERS (member, json)
        read_group_member(reader, member.key, &group);
    if (json_clean(json, faults) && !group.bad_shape && !add_group(reader, &group, json->err))
        json_blame(json, group.offset);
    memory_release(&group.slots);
    memory_release(&group.extra);
}
