/* Writes the native form. doc/man/rset.5.scd describes it. */
#include "base/hash.h"
#include "sets/model/own_read.h"
#include "sets/model/rset.h"
#include "sets/model/sealed.h"

enum { SHORT_GROUP = 32 }; /* in bytes */
enum { OWN_STEPS = 4 };    /* profile, facts, attributes, values */

struct set_writer {
    struct store *store;
    struct buffer *out;
    struct map shapes; /* their numbers, by address */
    struct buffer scratch;
};

/* The kind under whose key a hold is written. */
static enum hold_kind written_kind(const struct hold *hold)
{
    return hold->kind == HOLD_PART ? HOLD_IDS : hold->kind;
}

static void put_hold(struct buffer *out, const struct hold *hold)
{
    put_char(out, '"');
    put_text(out, atom_text(hold->type));
    if (hold->kind == HOLD_PART || (hold->kind == HOLD_SHARE && hold->pool != NO_ID)) {
        put_char(out, ':');
        put_u64(out, hold->pool);
    }
    if (hold->kind == HOLD_COUNT) {
        put_string(out, "\":");
        put_exact(out, hold->count);
        return;
    }
    put_string(out, "\":\"");
    if (hold->kind == HOLD_SHARE)
        put_share(out, hold->share);
    else
        put_idset(out, hold->ids);
    put_char(out, '"');
}

static inline void put_hold_entries(struct buffer *out, const struct holds *holds, struct text key,
                                    enum hold_kind kind)
{
    char lead = '{';

    put_comma(out);
    put_text(out, key);
    LIST_EACH (struct hold, hold, holds) {
        if (written_kind(hold) != kind)
            continue;
        put_char(out, lead);
        put_hold(out, hold);
        lead = ',';
    }
    put_char(out, '}');
}

void put_holds(struct store *store, struct buffer *out, const struct shape *shape,
               const struct holds *holds)
{
    bool has[HOLD_SHARE + 1] = {0};

    holds = holds_by_core(store, shape, holds);
    LIST_EACH (struct hold, hold, holds)
        has[written_kind(hold)] = true;
    if (has[HOLD_IDS])
        put_hold_entries(out, holds, text_of("\"holds\":"), HOLD_IDS);
    if (has[HOLD_ALONE])
        put_hold_entries(out, holds, text_of("\"alone\":"), HOLD_ALONE);
    if (has[HOLD_COUNT])
        put_hold_entries(out, holds, text_of("\"counts\":"), HOLD_COUNT);
    if (has[HOLD_SHARE])
        put_hold_entries(out, holds, text_of("\"shares\":"), HOLD_SHARE);
}

static void put_optional_attrs(struct buffer *out, const char *key, const struct attrs *attrs)
{
    if (attrs) {
        put_key(out, key);
        put_attrs(out, attrs);
    }
}

static void put_within(struct buffer *out, const struct attrs *within)
{
    if (within) {
        put_key(out, "in");
        put_names(out, within);
    }
}

static void put_node(struct set_writer *writer, struct node node)
{
    const struct profile *profile = node.profile;
    struct buffer *out = writer->out;

    if (profile->shape) {
        const uintptr_t address = (uintptr_t)profile->shape;

        put_key(out, "shape");
        put_u64(out, map_find(&writer->shapes, BYTES_OF(address)));
    }
    if (profile->sealed) {
        put_text(out, profile->sealed->body);
        return;
    }
    if (profile->shape ? node.holds != profile->shape->all : !node_is_bare(node))
        put_holds(writer->store, out, profile->shape, node.holds);
    for (size_t i = 0; i < slots_count(profile->slots); i++) {
        put_string(out, i ? ",\"" : ",\"slots\":{\"");
        put_u64(out, profile->slots->at[i].id);
        put_string(out, "\":{");
        put_holds(writer->store, out, profile->shape, profile->slots->at[i].holds);
        put_string(out, i + 1 < profile->slots->count ? "}" : "}}");
    }
    put_within(out, profile->within);
    put_optional_attrs(out, "attrs", profile->attrs);
    put_optional_attrs(out, "os", profile->os);
    if (profile->own) {
        put_key(out, "own");
        put_own(writer->store, out, profile->shape, profile->own);
    }
    put_attr_members(out, profile->extra);
}

static bool are_one_group(const struct run *a, const struct run *b)
{
    return node_equal(a->node, b->node) && !a->family == !b->family &&
           (a->rank == NO_RANK) == (b->rank == NO_RANK) && a->multirank == b->multirank;
}

/* As runs_group. The runs are their own keys, so a fragmented set needs no copies of them, and the
 * place of each can be fetched ahead. */
static struct groups group_like_nodes(const struct run *runs, size_t count)
{
    enum { AHEAD = 8 };
    struct groups groups = {.next = memory_array(count, sizeof *groups.next)};
    size_t size = 1;

    while (size <= 2 * count)
        size *= 2;
    const size_t mask = size - 1;
    SCOPED struct group_slot {
        uint32_t hash;
        uint32_t last; /* the group's latest run, from 1 */
    } *slots = hash_table_room(size * sizeof *slots);

    for (size_t i = 0; i < count; i++) {
        const uint32_t hash = hash_key(&runs[i].node, sizeof runs->node);
        size_t at = hash & mask;

        if (i + AHEAD < count)
            __builtin_prefetch(&slots[hash_key(&runs[i + AHEAD].node, sizeof runs->node) & mask]);
        while (slots[at].last &&
               (slots[at].hash != hash || !are_one_group(&runs[slots[at].last - 1], &runs[i])))
            at = (at + 1) & mask;
        if (slots[at].last)
            groups.next[slots[at].last - 1] = i;
        else
            PUSH(groups.first, i);
        slots[at] = (struct group_slot){hash, (uint32_t)i + 1};
    }
    return groups;
}

/* In a fleet, a node's own values have long left the cache when they are written. Each step from
 * a profile to them is a miss, so the nodes that come next are each fetched one step further. */
static inline __attribute__((always_inline)) void prefetch_own(const struct run *runs,
                                                               const size_t *firsts)
{
    enum { CACHE_LINE = 64, USUAL_FACTS = 8 * CACHE_LINE };
    const char *own = (const char *)runs[firsts[3]].node.profile->own;

    __builtin_prefetch(&runs[firsts[OWN_STEPS]].node.profile->own);
    for (size_t at = 0; own && at < USUAL_FACTS; at += CACHE_LINE)
        __builtin_prefetch(own + at);
    LIST_EACH (struct fact, fact, runs[firsts[2]].node.profile->own)
        __builtin_prefetch(fact->attrs);
    LIST_EACH (struct fact, fact, runs[firsts[1]].node.profile->own)
        LIST_EACH (struct attr, attr, fact->attrs)
            __builtin_prefetch(attr->value);
}

static void put_nodes(struct set_writer *writer, const struct rset *set)
{
    struct buffer *out = writer->out;
    SCOPED struct hostlist hosts = {0};
    SCOPED struct ranges ranks = {0};
    struct groups groups = group_like_nodes(set->runs, set->run_count);

    RESERVE(*out, groups.first.len * SHORT_GROUP);
    put_string(out, ",\"nodes\":[");
    for (size_t i = 0; i < groups.first.len; i++) {
        const struct run *run = &set->runs[groups.first.at[i]];

        if (i + OWN_STEPS < groups.first.len)
            prefetch_own(set->runs, &groups.first.at[i]);
        group_members(set->runs, &groups, groups.first.at[i], &hosts, &ranks);
        put_string(out, i ? ",{" : "{");
        if (hosts.len) {
            writer->scratch.len = 0;
            put_hostlist(&writer->scratch, &hosts, DIALECT_CLUSTERSHELL);
            put_string(out, "\"hosts\":");
            put_quoted(out, buffer_text(&writer->scratch));
        }
        if (ranks.len) {
            put_comma(out);
            put_string(out, "\"ranks\":\"");
            put_ranges(out, &ranks);
            put_string(out, run->multirank ? "\",\"multirank\":true" : "\"");
        }
        put_node(writer, run->node);
        put_char(out, '}');
    }
    put_char(out, ']');
    groups_free(&groups);
}

static void put_shapes(struct set_writer *writer, const struct rset *set)
{
    for (size_t i = 0; i < set->run_count; i++) {
        const struct shape *shape = set->runs[i].node.profile->shape;
        const uintptr_t address = (uintptr_t)shape;
        const size_t known = writer->shapes.len;

        if (!shape || map_index(&writer->shapes, BYTES_OF(address), known) < known)
            continue;
        put_string(writer->out, known ? "," : ",\"shapes\":[");
        put_shape(writer->store, writer->out, shape);
    }
    put_string(writer->out, writer->shapes.len ? "]" : "");
}

static void put_shared(struct store *store, struct buffer *out, const struct shared *shared)
{
    put_char(out, '{');
    put_member(out, "type", shared->type);
    put_member(out, "name", shared->name);
    if (shared->id != NO_ID)
        put_format(out, ",\"id\":%u", shared->id);
    put_within(out, shared->within);
    if (shared->held == shared_whole(store, shared)) {
        put_string(out, ",\"held\":true");
    } else if (shared->held) {
        put_string(out, ",\"held\":\"");
        put_idset(out, shared->held);
        put_char(out, '"');
    } else if (shared_is_pool(shared)) {
        put_string(out, ",\"held\":false");
    }
    put_optional_attrs(out, "attrs", shared->attrs);
    put_char(out, '}');
}

static void put_time(struct buffer *out, const char *key, double time)
{
    if (time > 0) {
        put_key(out, key);
        put_real(out, time);
    }
}

void put_rset(struct store *store, struct buffer *out, const struct rset *set)
{
    struct set_writer writer = {.store = store, .out = out};
    const struct heading *heading = &set->heading;

    put_string(out, "{\"rset\":1");
    if (heading->job)
        put_member(out, "job", heading->job);
    put_time(out, "starttime", heading->starttime);
    put_time(out, "expiration", heading->expiration);
    put_optional_attrs(out, "attrs", heading->attrs);
    put_shapes(&writer, set);
    put_nodes(&writer, set);
    for (size_t i = 0; i < set->shared_count; i++) {
        put_string(out, i ? "," : ",\"resources\":[");
        put_shared(store, out, &set->shared[i]);
    }
    put_string(out, set->shared_count ? "]" : "");
    if (set->edges) {
        put_key(out, "edges");
        put_edges(out, set->edges);
    }
    put_optional_attrs(out, "flux", heading->flux);
    put_attr_members(out, heading->extra);
    put_char(out, '}');
    map_free(&writer.shapes);
    memory_release(&writer.scratch);
}
