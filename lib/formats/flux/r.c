#include "formats/flux/r.h"

#include "base/hint.h"

struct property_range {
    const char *name;
    struct range ranks;
};

static bool recognises(const struct document *document)
{
    return json_has(document->text, "execution");
}

/* A child of R_lite such as an FPGA lies, with nothing known of it, directly under the node in the
 * partial shape that a scheduling key gives. Adds those that the node holds. */
static const struct holds *with_other_children(struct store *store, struct node node,
                                               const struct holds *holds)
{
    const struct shape *shape = node.profile->shape;
    SCOPED struct hold_list list = {0};

    if (!shape || shape->notes.detail != DETAIL_PART)
        return holds;
    hold_add_all(&list, holds);
    LIST_EACH (struct hold, hold, node.holds) {
        const struct shape_type *type = shape_type(shape, hold->type);
        const struct resource *first = type ? &shape->resources[type->by_id[0]] : NULL;

        if (hold->kind == HOLD_IDS && first && first->parent == 0 && !first->attrs &&
            !type_is_structure(hold->type))
            hold_add(&list, *hold);
    }
    return holds_take(store, &list);
}

bool flux_convert_runs(const struct writing *writing, const struct rset *set, struct runs *runs,
                       struct error *err)
{
    uint32_t next_rank = 0;

    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++) {
        struct run converted = *run;

        if (!node_as_ids(writing->store, run->node, writing->partial_cores, &converted.node.holds,
                         err))
            return run_blame(run, err);
        converted.node.holds = with_other_children(writing->store, run->node, converted.node.holds);
        if (!converted.node.holds)
            continue;
        if (run->rank == NO_RANK && set->runs[0].rank != NO_RANK)
            return FAIL(err, "has no rank, and other nodes do%s", hint(HINT_RERANK_ALL)) ||
                   run_blame(run, err);
        if (runs->len && !run->family != !runs->at[0].family)
            return FAIL(err, "an R names all of its hosts or none, and only some have names");
        converted.rank = run->rank == NO_RANK ? next_rank : run->rank;
        next_rank += run->count;
        PUSH(*runs, converted);
    }
    return true;
}

static void key_by_holds(void *context, const struct run *run, struct buffer *key)
{
    uintptr_t holds = (uintptr_t)run->node.holds;

    (void)context;
    put_text(key, BYTES_OF(holds));
}

static void put_entries(struct buffer *out, const struct runs *runs)
{
    SCOPED struct hostlist hosts = {0};
    SCOPED struct ranges ranks = {0};
    struct groups groups;

    runs_group(runs->at, runs->len, key_by_holds, NULL, &groups);
    put_string(out, "\"R_lite\":[");
    for (size_t i = 0; runs->at && i < groups.first.len; i++) {
        const struct holds *holds = runs->at[groups.first.at[i]].node.holds;

        group_members(runs->at, &groups, groups.first.at[i], &hosts, &ranks);
        put_string(out, i ? ",{\"rank\":\"" : "{\"rank\":\"");
        put_ranges(out, &ranks);
        put_string(out, holds_type(holds, "core") ? "\",\"children\":{"
                                                  : "\",\"children\":{\"core\":\"\"");
        for (size_t j = 0; j < holds->count; j++) {
            put_key(out, holds->at[j].type);
            put_char(out, '"');
            put_idset(out, holds->at[j].ids);
            put_char(out, '"');
        }
        put_string(out, "}}");
    }
    put_char(out, ']');
    groups_free(&groups);
}

static void put_nodelist(struct buffer *out, const struct runs *runs)
{
    SCOPED struct hostlist hosts = {0};
    SCOPED struct buffer list = {0};

    if (runs->len && !runs->at[0].family)
        return;
    for (size_t i = 0; i < runs->len; i++)
        hostlist_add(&hosts, run_span(&runs->at[i]));
    put_hostlist(&list, &hosts, DIALECT_FLUX);
    put_string(out, ",\"nodelist\":[");
    put_quoted(out, buffer_text(&list));
    put_char(out, ']');
}

static int compare_properties(const void *left, const void *right)
{
    const struct property_range *a = left, *b = right;

    return a->name != b->name ? strcmp(a->name, b->name) : ORDER(a->ranks.first, b->ranks.first);
}

static bool is_property(const struct attr *attr, bool for_job)
{
    /* A leading "+" marks a property of the instance, which RFC 20 keeps out of a job's R. */
    if (for_job && attr->key[0] == '+')
        return false;
    return string_is(attr->value, "true") && flux_is_property(atom_text(attr->key));
}

/* A property is an attribute of the node whose value is true. */
static void put_properties(struct buffer *out, const struct runs *runs, bool for_job)
{
    SCOPED VECTOR(struct property_range) all = {0};
    SCOPED struct ranges ranks = {0};

    VECTOR_EACH (const struct run, run, *runs) {
        const struct attrs *attrs = run->node.profile->attrs;

        for (size_t j = 0; j < attrs_count(attrs); j++)
            if (is_property(&attrs->at[j], for_job))
                PUSH(all, (struct property_range){
                              attrs->at[j].key, {run->rank, (uint64_t)run->rank + run->count - 1}});
    }
    SORT(all, compare_properties);
    put_string(out, all.len ? ",\"properties\":{" : "");
    for (size_t i = 0; i < all.len; i++) {
        ranges_add(&ranks, all.at[i].ranks.first, all.at[i].ranks.last);
        if (i + 1 < all.len && all.at[i + 1].name == all.at[i].name)
            continue;
        put_key(out, all.at[i].name);
        put_char(out, '"');
        put_ranges(out, &ranks);
        put_char(out, '"');
        ranks.len = 0;
    }
    put_string(out, all.len ? "}" : "");
}

/* A slot that spans nodes has one id on all of them. */
static uint64_t count_slots(struct store *store, const struct runs *runs)
{
    SCOPED struct ranges ids = {0};

    for (size_t i = 0; i < runs->len; i++) {
        const struct slots *slots = runs->at[i].node.profile->slots;

        for (size_t j = 0; j < slots_count(slots); j++)
            ranges_add(&ids, slots->at[j].id, slots->at[j].id);
    }
    return idset_count(idset_take(store, &ids));
}

static void put_nslots(struct buffer *out, const struct rset *set, uint64_t slots)
{
    const char *kept = attrs_get(set->heading.flux, "nslots");

    if (!kept && !slots)
        return;
    put_key(out, "nslots");
    if (kept)
        put_string(out, kept);
    else
        put_u64(out, slots);
}

bool flux_open_r(const struct writing *writing, const struct rset *set, struct buffer *out,
                 struct error *err)
{
    SCOPED struct runs runs = {0};

    if (!flux_convert_runs(writing, set, &runs, err))
        return false;
    put_string(out, "{\"version\":1,\"execution\":{");
    put_entries(out, &runs);
    put_nodelist(out, &runs);
    const uint64_t slots = count_slots(writing->store, &runs);

    put_properties(out, &runs, slots || set->heading.job);
    put_nslots(out, set, slots);
    put_key(out, "starttime");
    put_real(out, set->heading.starttime);
    put_key(out, "expiration");
    put_real(out, set->heading.expiration);
    put_char(out, '}');
    return true;
}

bool flux_write_with(const struct writing *writing, const struct rset *set, struct text scheduling,
                     struct buffer *out, struct error *err)
{
    if (!flux_open_r(writing, set, out, err))
        return false;
    if (scheduling.len) {
        put_key(out, "scheduling");
        put_text(out, scheduling);
    }
    put_string(out, "}\n");
    return true;
}

static bool write_flux(const struct writing *writing, const struct rset *set, struct buffer *out,
                       struct error *err)
{
    const char *kept = attrs_get(set->heading.flux, "scheduling");

    return flux_write_with(writing, set, kept ? atom_text(kept) : (struct text){0}, out, err);
}

const struct format format_flux = {
    .name = "flux",
    .summary = "Flux's R, version 1 (RFC 20)",
    .input = INPUT_JSON,
    .recognises = recognises,
    .read = flux_read,
    .gpu_ids = GPU_IDS_RUNTIME,
    .write = write_flux,
    .loses = "topology, memory, devices other than GPUs, nodes without cores or GPUs, edges, what "
             "each slot holds, "
             "the job, and attributes other than true ones",
};
