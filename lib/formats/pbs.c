/* pbsnodes -a: a name in column 1, then indented "key = value" lines. Torque says np, gpus and
 * status; PBS Pro says resources_available.*, and may list a host as several vnodes. */
#include "base/limits.h"
#include "base/quantity.h"
#include "base/units.h"
#include "formats/format.h"
#include "formats/slurm/record.h"

#include <inttypes.h>

struct vnode {
    struct text name, host, state, properties, queue, reason;
    uint64_t slots, cpus, gpus, memory;
    bool has_slots;
    /* Of what is read here, Torque prints "status" and then "gpus" last. */
    bool has_status, has_gpus;
    size_t offset;
    size_t host_number; /* hosts are numbered as they first appear */
};

struct vnodes {
    struct vnode *at;
    size_t len, cap;
};

static bool split_pair(struct text pair, struct text *key, struct text *value)
{
    if (!text_split(&pair, '=', key) || !pair.at)
        return false;
    *key = text_trim(*key);
    *value = text_trim(pair);
    return true;
}

static bool is_name(struct text line)
{
    struct text word;

    return line.len && !is_space(line.at[0]) && text_word(&line, &word) && !text_trim(line).len;
}

static bool recognises(const struct document *document)
{
    struct text rest = text_trim(document->text), line, key, value;

    return text_line(&rest, &line) && is_name(line) && text_line(&rest, &line) && line.len &&
           is_space(line.at[0]) && split_pair(line, &key, &value) &&
           text_among(key, "state Mom Host ntype");
}

/* PBS Pro's words for a resource that is another vnode's, or differs between a host's vnodes. */
static bool is_elsewhere(struct text value)
{
    return text_starts(value, "@") || text_is(value, "<various>");
}

static bool parse_count(struct text key, struct text value, uint64_t *count, struct error *err)
{
    return text_starts(value, "@") || (text_to_u64(value, count) && *count <= LIMIT_RESOURCES) ||
           INVALID(err, "%.*s \"%.*s\" is not a whole number up to %" PRIu32, SHOWN(key),
                   SHOWN(value), LIMIT_RESOURCES);
}

/* PBS always prints a unit, so a size without one was cut off. */
static bool parse_memory(struct text key, struct text value, uint64_t *bytes, struct error *err)
{
    long double number;
    struct unit unit;

    if (is_elsewhere(value))
        return true;
    if (quantity_parse(value, UNITS_PBS, &number, &unit) &&
        is_one_of(value.at[value.len - 1], "bBwW") && number >= 0 &&
        number * unit.scale <= LIMIT_SIZE) {
        *bytes = (uint64_t)(number * unit.scale);
        return true;
    }
    return INVALID(err, "%.*s \"%.*s\" is not a size such as 4096kb", SHOWN(key), SHOWN(value));
}

/* The "state" in here is the node's own opinion, which the server's overrides. */
static bool read_status(struct text status, struct vnode *vnode, struct error *err)
{
    struct text item, key, value;

    while (text_split(&status, ',', &item)) {
        if (!split_pair(item, &key, &value) || !value.len || text_starts(value, "?"))
            continue;
        if ((text_is(key, "physmem") && !parse_memory(key, value, &vnode->memory, err)) ||
            (text_is(key, "ncpus") && !parse_count(key, value, &vnode->cpus, err)))
            return false;
    }
    return true;
}

static bool read_field(struct text line, struct vnode *vnode, struct error *err)
{
    struct text key, value;

    if (!split_pair(line, &key, &value))
        return INVALID(err, "expected \"key = value\", found \"%.*s\"", SHOWN(text_trim(line)));
    vnode->has_status = vnode->has_status || text_is(key, "status");
    vnode->has_gpus = vnode->has_gpus || text_is(key, "gpus");
    if (text_among(key, "np resources_available.ncpus")) {
        vnode->has_slots = true;
        return parse_count(key, value, &vnode->slots, err);
    }
    if (text_among(key, "gpus resources_available.ngpus"))
        return parse_count(key, value, &vnode->gpus, err);
    if (text_is(key, "resources_available.mem"))
        return parse_memory(key, value, &vnode->memory, err);
    if (text_is(key, "status"))
        return read_status(value, vnode, err);
    if (text_is(key, "resources_available.host") && !is_elsewhere(value))
        vnode->host = value;
    else if (text_is(key, "state"))
        vnode->state = value;
    else if (text_is(key, "properties"))
        vnode->properties = value;
    else if (text_is(key, "queue") && !is_elsewhere(value))
        vnode->queue = value;
    else if (text_among(key, "note comment") && !is_elsewhere(value))
        vnode->reason = value;
    return true;
}

static bool read_vnodes(struct text text, struct vnodes *vnodes, struct error *err)
{
    struct text line;

    for (struct text rest = text; text_line(&rest, &line);) {
        size_t offset = (size_t)(line.at - text.at);

        if (!text_trim(line).len)
            continue;
        if (is_name(line)) {
            struct vnode vnode = {.name = text_trim(line), .offset = offset};

            line = vnode.name;
            text_split(&line, '[', &vnode.host);
            PUSH(*vnodes, vnode);
        } else if (!vnodes->len || !is_space(line.at[0])) {
            return INVALID_AT(err, offset, "expected a node's name, found \"%.*s\"", SHOWN(line));
        } else if (!read_field(line, &LAST(*vnodes), err)) {
            error_prefix(err, "%.*s: ", SHOWN(LAST(*vnodes).name));
            return error_place(err, offset);
        }
    }
    return vnodes->len || FAIL(err, "no nodes are listed");
}

static bool number_hosts(struct vnodes *vnodes, struct error *err)
{
    struct store *names = store_create(), *hosts = store_create();
    bool ok = true;

    for (size_t i = 0; ok && i < vnodes->len; i++) {
        struct vnode *vnode = &vnodes->at[i];

        vnode->host_number = store_number(hosts, vnode->host, i);
        if (store_number(names, vnode->name, i) != i)
            ok = INVALID_AT(err, vnode->offset, "%.*s is listed twice", SHOWN(vnode->name));
    }
    store_destroy(names);
    store_destroy(hosts);
    return ok;
}

static int by_host(const void *left, const void *right)
{
    const struct vnode *a = left, *b = right;
    int order = ORDER(a->host_number, b->host_number);

    return order ? order : ORDER(a->offset, b->offset);
}

/* Adds the words of a comma-separated state that the space-separated words lack. */
static void add_states(struct buffer *words, struct text state)
{
    struct text word;

    while (text_split(&state, ',', &word)) {
        word = text_trim(word);
        if (!is_elsewhere(word) && !text_among(word, buffer_string(words))) {
            put_text(words, word);
            put_char(words, ' ');
        }
    }
}

/* A host has the sum of its vnodes' resources, all their states, and the first of the rest. */
static bool sum_vnodes(struct store *store, const struct vnode *vnodes, size_t count,
                       struct record *record, uint64_t *gpus, struct error *err)
{
    SCOPED struct attr_list attrs = {0};
    SCOPED struct buffer states = {0};

    for (const struct vnode *vnode = vnodes; vnode < vnodes + count; vnode++) {
        if (!vnode->state.len)
            return FAIL(err, "its record has no state; is the input cut off?");
        /* PBS Pro knows nothing of a node that has never answered. */
        if (!vnode->has_slots && !text_contains(vnode->state, "down") &&
            !text_contains(vnode->state, "unknown") && !text_contains(vnode->state, "unresolvable"))
            return FAIL(err, "its record has no np or ncpus; is the input cut off?");
        if (vnode->memory > LIMIT_SIZE - record->memory)
            return INVALID(err, "its memory is above the limit of 2^63 bytes");
        record->memory += vnode->memory;
        record->cores += vnode->slots;
        *gpus += vnode->gpus;
        add_states(&states, vnode->state);
        if (vnode->properties.len)
            attr_add(store, &attrs, "features", record_list(store, vnode->properties));
        if (vnode->queue.len)
            attr_add(store, &attrs, "partition", record_list(store, vnode->queue));
        if (vnode->reason.len)
            attr_add(store, &attrs, "reason", as_string(store, vnode->reason));
        if (vnode->cpus)
            attr_add(store, &attrs, "ncpus", as_unsigned(store, vnode->cpus));
    }
    record_add_state(store, buffer_text(&states), &attrs);
    record->attrs = attrs_take(store, &attrs);
    return true;
}

/* A slot becomes a core of one thread: PBS says nothing of sockets or threads. */
static bool add_host(struct store *store, const struct vnode *vnodes, size_t count,
                     struct runs *runs, struct error *err)
{
    struct gres gpus = {.name = text_of("gpu")};
    struct gres_list gres = {.at = &gpus, .len = 1};
    struct record record = {.threads = 1, .gres = &gres};
    struct span host;
    struct node node;

    if (!host_parse(store, vnodes->host, &host, err) ||
        !sum_vnodes(store, vnodes, count, &record, &gpus.count, err) ||
        !record_build(store, &record, &node, err)) {
        error_prefix(err, "%.*s: ", SHOWN(vnodes->name));
        return error_place(err, vnodes->offset);
    }
    runs_add(runs, (struct run){host.family, host.first, node, .count = 1, .rank = NO_RANK});
    return true;
}

/* What the lines that may have followed could say. */
static enum cut_harm harm_to_rest(const struct vnode *vnode)
{
    if (vnode->has_gpus)
        return HARM_NONE;
    return vnode->has_status ? HARM_GPUS : HARM_PARTS;
}

/* pbsnodes ends each record with a blank line. */
static void note_cut(struct reading *reading, const struct document *document,
                     const struct vnode *last, struct error *err)
{
    if (!reading->cut)
        document_warn_if_open(document, err);
    else if (lacks_line_end(document->text))
        cut_note_host(reading->cut, reading->store, document->name, NO_LINE_END, last->host,
                      HARM_GARBLED);
    else if (!ends_in_blank_line(document->text))
        cut_note_host(reading->cut, reading->store, document->name, NO_BLANK_LINE, last->host,
                      harm_to_rest(last));
}

static bool read_pbsnodes(struct reading *reading, const struct document *document,
                          struct error *err)
{
    SCOPED struct vnodes vnodes = {0};
    struct rset_draft draft = {0};

    if (!read_vnodes(document->text, &vnodes, err) || !number_hosts(&vnodes, err))
        return false;
    const struct vnode last = LAST(vnodes);

    SORT(vnodes, by_host);
    for (size_t start = 0, end; start < vnodes.len; start = end) {
        for (end = start + 1;
             end < vnodes.len && vnodes.at[end].host_number == vnodes.at[start].host_number;)
            end++;
        if (!add_host(reading->store, vnodes.at + start, end - start, &draft.runs, err)) {
            rset_draft_free(&draft);
            return false;
        }
    }
    note_cut(reading, document, &last, err);
    return reading_add(reading, rset_assemble(reading->store, &draft, err));
}

const struct format format_pbsnodes = {
    .name = "pbsnodes",
    .summary = "pbsnodes -a, of PBS or Torque",
    .input = INPUT_TEXT,
    .has_free_text = true,
    .recognises = recognises,
    .read = read_pbsnodes,
};
