#include "base/limits.h"
#include "formats/flux/jgf.h"
#include "formats/flux/r.h"
#include "formats/flux/treepool.h"

#include <inttypes.h>

/* A long document may be a graph, with few entries. */
enum { MOST_EXPECTED = 1 << 17 };

struct r_reader {
    struct reading *reading;
    struct store *store;
    struct text document;
    struct json json;
    struct rset_draft draft; /* its runs have ranks only, until the names are known */
    struct hostlist hosts;
    struct hold_list holds;
    struct ranges ranks;
    const char *last_type; /* of a child */
    const char *core, *gpu;
    const struct profile *plain;
    const struct holds
        *nothing; /* stands in for a rank without resources, which still takes a name */
    bool has_version, has_entries, has_nodelist;
    size_t nodelist_offset, graph_offset;
    enum scheduling_kind scheduling;
    const struct rset *described; /* by the scheduling key; may be NULL */
};

bool flux_is_property(struct text name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!name.at[i] || is_one_of(name.at[i], "!&'\"^`|()"))
            return false;
    return name.len;
}

static const struct idset *parse_ids(struct store *store, struct json *json, struct text what,
                                     struct text list, size_t offset)
{
    const struct idset *ids = NULL;

    if (!json->failed && !idset_parse(store, list, LIMIT_ID, &ids, json->err)) {
        error_prefix(json->err, "%.*s ", SHOWN(what));
        json_blame(json, offset);
    }
    return ids;
}

const struct idset *flux_read_ids(struct store *store, struct json *json, struct text what)
{
    size_t offset = json_offset(json);

    return parse_ids(store, json, what, json_string(json), offset);
}

static bool is_one_rank(struct text list, uint64_t *rank)
{
    return text_to_u64(list, rank) && list.at[0] != '0' && *rank <= LIMIT_ID;
}

/* A fragmented R has an entry for each rank, and those are not worth interning. */
static void read_ranks(struct r_reader *reader, struct text what)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json);
    struct text list = json_string(json);
    uint64_t rank;

    if (is_one_rank(list, &rank))
        ranges_add(&reader->ranks, rank, rank);
    else
        ranges_add_set(&reader->ranks, parse_ids(reader->store, json, what, list, offset));
}

/* Gives the node to the ranks that were just read. */
static void add_ranks(struct r_reader *reader, struct node node, size_t offset)
{
    VECTOR_EACH (const struct range, ranks, reader->ranks)
        PUSH(reader->draft.runs, (struct run){.node = node,
                                              .count = (uint32_t)(ranks->last - ranks->first + 1),
                                              .rank = (uint32_t)ranks->first,
                                              .order = (uint32_t)offset});
    reader->ranks.len = 0;
}

static void read_children(struct r_reader *reader)
{
    struct json *json = &reader->json;

    JSON_MEMBERS (child, json) {
        size_t offset = json_offset(json);
        const struct idset *ids = flux_read_ids(reader->store, json, child.key);
        const char *type = reader->last_type;

        if (json->failed)
            continue;
        if (type && text_equal(child.key, atom_text(type)))
            hold_add_ids(&reader->holds, type, ids);
        else if (!type_parse(reader->store, child.key, &type, json->err))
            json_blame(json, offset);
        else if (type_is_inside(type) || string_is(type, "node"))
            json_fault(json, offset, "%s cannot be a child of a rank", type);
        else
            hold_add_ids(&reader->holds, reader->last_type = type, ids);
    }
}

/* Takes lead from rest, and then what precedes the next quotation mark. */
static inline bool take_field(struct text *rest, const char *lead, struct text *field)
{
    const size_t len = strlen(lead);

    if (rest->len < len || memcmp(rest->at, lead, len) != 0)
        return false;
    const char *end = memchr(rest->at + len, '"', rest->len - len);

    if (!end)
        return false;
    *field = text_between(rest->at + len, end);
    *rest = text_from(*rest, len + field->len);
    return true;
}

/* Reads an entry for one rank that is spelled as Flux spells it, which a fragmented R has many of.
 * For any other, faulty or not, it is false and has read nothing. No id list has an escape. */
static bool read_usual_entry(struct r_reader *reader)
{
    static const char end[] = "\"}}";
    struct json *json = &reader->json;
    const size_t offset = json_offset(json);
    struct text rest = text_between(json->at, json->end), rank_text, core_list, gpu_list = {0};
    const struct idset *cores, *gpus = NULL;
    struct error ignored;
    uint64_t rank;

    if (!take_field(&rest, "{\"rank\":\"", &rank_text) ||
        !take_field(&rest, "\",\"children\":{\"core\":\"", &core_list))
        return false;
    const bool has_gpus = take_field(&rest, "\",\"gpu\":\"", &gpu_list);

    if (rest.len < strlen(end) || memcmp(rest.at, end, strlen(end)) != 0)
        return false;
    if (!is_one_rank(rank_text, &rank) ||
        !idset_parse(reader->store, core_list, LIMIT_ID, &cores, &ignored) || !cores)
        return false;
    if (has_gpus && !idset_parse(reader->store, gpu_list, LIMIT_ID, &gpus, &ignored))
        return false;
    json->at = rest.at + strlen(end);
    hold_add_ids(&reader->holds, reader->core, cores);
    hold_add_ids(&reader->holds, reader->gpu, gpus);
    ranges_add(&reader->ranks, rank, rank);
    add_ranks(reader, (struct node){reader->plain, holds_take(reader->store, &reader->holds)},
              offset);
    return true;
}

static void read_entry(struct r_reader *reader)
{
    struct json *json = &reader->json;
    size_t offset = json_offset(json), faults = json->faults;
    bool has_rank = false, has_children = false;

    JSON_MEMBERS (member, json) {
        if (text_is(member.key, "rank")) {
            has_rank = true;
            read_ranks(reader, member.key);
        } else if (text_is(member.key, "children")) {
            has_children = true;
            read_children(reader);
        } else {
            json_skip(json);
        }
    }
    const struct holds *holds = holds_take(reader->store, &reader->holds);

    if (json_clean(json, faults) && (!has_rank || !has_children))
        json_fault(json, offset, "an entry of R_lite needs \"rank\" and \"children\"");
    add_ranks(reader, (struct node){reader->plain, holds ? holds : reader->nothing}, offset);
}

/* A property is a run that holds nothing, which the overlay folds into the ranks that it names. */
static void read_properties(struct r_reader *reader)
{
    struct json *json = &reader->json;

    JSON_MEMBERS (property, json) {
        size_t offset = json_offset(json);
        const char *name = atom(reader->store, json_name(json, property.key));
        struct profile profile = {.attrs = names_with(reader->store, NULL, name)};

        if (reader->reading->strict && !flux_is_property(property.key))
            json_fault(json, offset, "\"%.*s\" is not allowed as a property's name",
                       SHOWN(property.key));
        read_ranks(reader, property.key);
        add_ranks(reader, (struct node){profile_make(reader->store, profile), NULL}, offset);
    }
}

static void read_nodelist(struct r_reader *reader)
{
    struct json *json = &reader->json;

    reader->has_nodelist = true;
    reader->nodelist_offset = json_offset(json);
    JSON_ITEMS (item, json) {
        size_t offset = json_offset(json);
        struct text list = json_string(json);

        if (!json->failed && !hostlist_parse(reader->store, list, &reader->hosts, json->err)) {
            error_prefix(json->err, "nodelist ");
            json_blame(json, offset);
        }
    }
}

/* Flux takes a negative time for an unset one. */
static double read_time(struct r_reader *reader)
{
    struct json *json = &reader->json;

    if (reader->reading->strict || json_peek(json) != JSON_NUMBER || *json->at != '-')
        return time_read(json);
    json_skip(json);
    return 0;
}

static void keep_for_flux(struct r_reader *reader, const char *key, const char *value)
{
    reader->draft.heading.flux = attrs_with(reader->store, reader->draft.heading.flux, key, value);
}

static void read_execution(struct r_reader *reader)
{
    struct json *json = &reader->json;

    JSON_MEMBERS (member, json) {
        if (text_is(member.key, "R_lite")) {
            reader->has_entries = true;
            JSON_ITEMS (item, json)
                if (!read_usual_entry(reader))
                    read_entry(reader);
        } else if (text_is(member.key, "nodelist")) {
            read_nodelist(reader);
        } else if (text_is(member.key, "properties")) {
            read_properties(reader);
        } else if (text_is(member.key, "starttime")) {
            reader->draft.heading.starttime = read_time(reader);
        } else if (text_is(member.key, "expiration")) {
            reader->draft.heading.expiration = read_time(reader);
        } else if (text_is(member.key, "nslots")) {
            uint64_t slots = json_unsigned(json, LIMIT_ID);

            keep_for_flux(reader, "nslots", slots ? as_unsigned(reader->store, slots) : NULL);
        } else {
            json_skip(json);
        }
    }
}

static void read_scheduling(struct r_reader *reader)
{
    struct json *json = &reader->json;

    reader->scheduling =
        flux_scheduling_kind(reader->document, json_offset(json), &reader->graph_offset);
    if (reader->scheduling == SCHEDULING_TREEPOOL) {
        /* An instance may own part of a machine, so an R never vouches for the whole. */
        reader->described = treepool_read_value(reader->store, json, DETAIL_PART);
    } else if (reader->scheduling == SCHEDULING_JGF) {
        json_skip(json);
    } else {
        keep_for_flux(reader, "scheduling", attr_value_read(reader->store, json));
    }
}

static bool merge_entries(void *context, struct run *stack, size_t count, struct runs *out,
                          struct error *err)
{
    const struct r_reader *reader = context;
    struct store *store = reader->store;
    SCOPED struct attr_list properties = {0};
    struct run merged = stack[0];

    merged.node.holds = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct holds *holds = stack[i].node.holds;
        const struct holds *both = holds_combine(store, SET_INTERSECT, merged.node.holds, holds);

        if (both && both != reader->nothing)
            return INVALID_AT(err, stack[i].order, "rank %" PRIu32 " is given %s %" PRIu64 " twice",
                              merged.rank, both->at[0].type, idset_first(both->at[0].ids));
        merged.node.holds = holds_combine(store, SET_UNION, merged.node.holds, holds);
        attr_add_all(&properties, stack[i].node.profile->attrs);
    }
    merged.node.profile =
        profile_make(store, (struct profile){.attrs = attrs_take(store, &properties)});
    merged.node.holds = holds_settle(store, merged.node.profile, merged.node.holds, NULL);
    PUSH(*out, merged);
    return true;
}

/* The i-th name belongs to the i-th smallest rank, whatever the order of the entries. */
static void give_names(struct r_reader *reader)
{
    struct runs *runs = &reader->draft.runs;
    struct span span = {0};

    /* Where a run's names do not follow on, its later parts go to the end of the list. */
    for (size_t i = 0, count = runs->len, next = 0; i < count; i++) {
        struct run whole = runs->at[i];

        if (whole.node.holds == reader->nothing)
            whole.node.holds = runs->at[i].node.holds = NULL;
        for (uint32_t done = 0; reader->hosts.len && done < whole.count;) {
            span = span.count ? span : reader->hosts.at[next++];
            struct run run = run_slice(whole, done, LESSER(span.count, whole.count - done));

            run.family = span.family;
            run.first = span.first;
            span.first += run.count;
            span.count -= run.count;
            if (done)
                PUSH(*runs, run);
            else
                runs->at[i] = run;
            done += run.count;
        }
    }
}

static bool finish(struct r_reader *reader, struct error *err)
{
    struct runs *runs = &reader->draft.runs;
    uint64_t ranks = 0, hosts = hostlist_count(&reader->hosts);

    if (!reader->has_version || !reader->has_entries)
        return INVALID(err, "an R needs \"%s\"",
                       reader->has_version ? "execution.R_lite" : "version");
    if (reader->reading->strict && !reader->has_nodelist)
        return INVALID(err, "RFC 20 requires \"execution.nodelist\"");
    if (!runs_overlay(runs, KEY_RANK, merge_entries, reader, err))
        return false;
    for (size_t i = 0; i < runs->len; i++) {
        if (!runs->at[i].node.holds)
            return INVALID_AT(err, runs->at[i].order,
                              "a property names rank %" PRIu32 ", which R_lite does not have",
                              runs->at[i].rank);
        ranks += runs->at[i].count;
    }
    if (reader->has_nodelist && hosts != ranks)
        return INVALID_AT(err, reader->nodelist_offset,
                          "nodelist has %" PRIu64 " hosts for %" PRIu64 " ranks", hosts, ranks);
    give_names(reader);
    if (!check_times(reader->reading, &reader->draft.heading, err))
        return false;
    if (reader->scheduling == SCHEDULING_JGF &&
        !(reader->described =
              jgf_read_graph(reader->store, reader->document, reader->graph_offset, err)))
        return false;
    const struct rset *set = rset_build(reader->store, &reader->draft, true, err);

    if (set && reader->described)
        set = flux_describe(reader->store, set, reader->scheduling, reader->described, err);
    return reading_add(reader->reading, set);
}

bool flux_read(struct reading *reading, const struct document *document, struct error *err)
{
    struct store *store = reading->store;
    struct r_reader reader = {.reading = reading,
                              .store = store,
                              .document = document->text,
                              .json = json_open(document->text, err),
                              .core = atom_of(store, "core"),
                              .gpu = atom_of(store, "gpu"),
                              .plain = profile_make(store, (struct profile){0})};
    struct json *json = &reader.json;

    /* In a fragmented R each entry, of about this size, brings a new id set; so will a result. */
    const size_t entries = LESSER(document->text.len / 128, MOST_EXPECTED);

    store_expect(store, 2 * entries);
    RESERVE(reader.draft.runs, entries);
    hold_add(&reader.holds, (struct hold){.type = atom_of(store, "node"),
                                          .kind = HOLD_ALONE,
                                          .ids = idset_run(store, 0, 1)});
    reader.nothing = holds_take(store, &reader.holds);
    JSON_MEMBERS (member, json) {
        size_t offset = json_offset(json);

        if (text_is(member.key, "version")) {
            struct text version = json_number(json);

            reader.has_version = true;
            if (!text_is(version, "1"))
                json_fault(json, offset, "R version %.*s is not supported; only version 1 is",
                           SHOWN(version));
        } else if (text_is(member.key, "execution")) {
            read_execution(&reader);
        } else if (text_is(member.key, "scheduling")) {
            read_scheduling(&reader);
        } else {
            json_skip(json);
        }
    }
    /* After collected faults the ranks are incomplete, and further checks would mislead. */
    bool ok = json_finish(json);

    if (ok && !json->faults)
        ok = finish(&reader, err);
    rset_draft_free(&reader.draft);
    json_close(json);
    memory_release(&reader.hosts);
    memory_release(&reader.holds);
    memory_release(&reader.ranks);
    return ok;
}
