#include "samples/annotate.h"

#include "base/spelling.h"
#include "samples/locate_parts.h"
#include "samples/series/rollup.h"
#include "samples/sources/port_counters.h"
#include "sets/compare/drift.h"

#include <stdlib.h>

/* What describes a machine, or decides how it is scheduled, is never replaced by a metric. */
static const char described_keys[] =
    "name size unit kind vendor model pci pci_id pci_speed rate rdma serial uuid guid address "
    "firmware bios board driver driver_version memory device partition features state job "
    "pci_path pci_width pci_own_speed pci_trained_speed link_layer port_states read_only automount "
    "automount_points second_mounts console_video port_guids discovery starttime "
    "expiration " SAMPLED_TIME " " SAMPLED_KEYS;

/* A value, and the index in the shape of the resource that it is of. */
struct placed {
    uint32_t index;
    size_t order;
    struct measurement measurement;
};

struct annotating {
    struct store *store;
    const struct latest *latest;
    const struct attrs *keys;
    struct locator *locator;
    struct map numbers;            /* for a host of the set, its place in histories */
    VECTOR(size_t) histories;      /* numbers in latest */
    struct hostlist sampled, bare; /* the hosts with samples, sorted, and those without */
    bool any_nameless;
    const struct attrs *met; /* with keys, the metrics that some host has */
    const char *refused;     /* a metric that has one of the described keys */
    const char *partitioned; /* a card whose figures went to several GPUs */
    const char *yes;         /* the value of each in a set of names */
    struct sample state;

    /* What the node at hand is given. */
    struct attr_list attrs, given;
    struct fact_list own;
    VECTOR(struct placed) placed;
    struct series parts;
};

/* NULL for a missing value, which removes its key. */
static const char *as_measured(struct store *store, long double value, const char *unit)
{
    SCOPED struct buffer json = {0};

    if (!isfinite(value) || fabsl(value) > 1e300L)
        return NULL;
    if (*unit) {
        put_char(&json, '{');
        put_member(&json, "unit", unit);
        put_key(&json, "value");
    }
    if (value >= 0 && value < 0x1p64L && value == floorl(value))
        put_string(&json, as_unsigned(store, (uint64_t)value));
    else if (fabsl(value) >= 0.001L && fabsl(value) < 1e9L)
        put_measured(&json, value);
    else
        put_real(&json, (double)value);
    put_string(&json, *unit ? "}" : "");
    return atom(store, buffer_text(&json));
}

static void forget_earlier(struct annotating *a, const struct profile *profile)
{
    const char *json = attrs_get(profile->attrs, SAMPLED_KEYS);
    SCOPED_ARENA struct arena arena = {0};
    struct error ignored = {0};
    const struct value *keys = json ? value_parse(&arena, atom_text(json), &ignored) : NULL;

    for (size_t i = 0; keys && keys->kind == JSON_ARRAY && i < keys->count; i++)
        if (keys->items[i].kind == JSON_STRING && !text_among(keys->items[i].text, described_keys))
            PUSH(a->attrs, (struct attr){atom(a->store, keys->items[i].text), NULL});
    PUSH(a->attrs, (struct attr){atom_of(a->store, SAMPLED_KEYS), NULL});
    PUSH(a->attrs, (struct attr){atom_of(a->store, SAMPLED_TIME), NULL});
}

/* link_errors is a least number, so the ports that can be read give one too. */
static long double least_errors(const struct series *series)
{
    long double total = 0;

    for (size_t i = 0; i < series->values.len; i++)
        if (!isnan(series->values.at[i].value))
            total += series->values.at[i].value;
    return total > 0 && string_is(series->metric.name, LINK_ERRORS) ? total : UNKNOWN;
}

static long double total_of(const struct series *series, bool covered)
{
    const long double total = covered ? series_total(series) : UNKNOWN;

    return isnan(total) ? least_errors(series) : total;
}

long double sample_node_value(const struct sample *sample, const struct series *series)
{
    bool covered = !sample->partial;

    for (size_t i = 0; !covered && i < series->values.len; i++)
        covered = string_is(series->values.at[i].resource, "node");
    return total_of(series, covered);
}

static void place(struct annotating *a, struct node node, struct measurement measurement)
{
    const struct spot spot = locate_spot(a->locator, node, measurement.resource);

    if (spot.index == NO_ID || spot.kind == SPOT_NODE)
        return;
    PUSH(a->placed, (struct placed){spot.index, a->placed.len, measurement});
    if (!spot.several)
        return;
    if (string_is(spot.type, "gpu"))
        a->partitioned = measurement.resource;
    const struct shape_type *type = shape_type(node.profile->shape, spot.type);

    for (uint32_t i = 0; i < type->count; i++)
        if (type->by_id[i] != spot.index &&
            locate_matches(a->locator, node.profile, type->by_id[i],
                           resource_name_parse(measurement.resource).id))
            PUSH(a->placed, (struct placed){type->by_id[i], a->placed.len, measurement});
}

ORDER_BY_2(by_index, struct placed, index, order)

static bool counts_errors(const struct series *series)
{
    return text_contains(atom_text(series->metric.name), "_errors");
}

/* In a query the nearest resource with the key decides. If a sound adapter said 0, it would keep
 * its faulty node in the result of "not link_errors>0", so it takes the node's word. */
static void give_to_parts(struct annotating *a, struct node node, const struct series *series)
{
    a->placed.len = a->parts.values.len = 0;
    a->parts.metric = series->metric;
    for (size_t i = 0; i < series->values.len; i++)
        place(a, node, series->values.at[i]);
    SORT(a->placed, by_index);
    for (size_t i = 0; i < a->placed.len; i++) {
        const struct placed *placed = &a->placed.at[i];
        const struct resource *resource = &node.profile->shape->resources[placed->index];

        PUSH(a->parts.values, placed->measurement);
        if (i + 1 < a->placed.len && placed[1].index == placed->index)
            continue;
        const long double value = total_of(&a->parts, true);

        if (!isnan(value) && (value > 0 || !counts_errors(series)))
            fact_add_one(&a->own, resource->type, idset_run(a->store, resource->id, 1),
                         (struct attr){series->metric.name,
                                       as_measured(a->store, value, series->metric.unit)});
        a->parts.values.len = 0;
    }
}

static void give(struct annotating *a, struct node node, const struct series *series)
{
    const char *key = series->metric.name;
    const size_t facts = a->own.len;

    if (a->keys && !attrs_get(a->met, key))
        a->met = names_with(a->store, a->met, key);
    if (a->keys && !attrs_get(a->keys, key))
        return;
    if (text_among(atom_text(key), described_keys)) {
        a->refused = key;
        return;
    }
    const char *value =
        as_measured(a->store, sample_node_value(&a->state, series), series->metric.unit);

    /* Without the key, "not link_errors>0" would choose the node. See is_unread in filter.c. */
    if (!value && counts_errors(series) && series->values.len)
        value = atom_of(a->store, "null");
    PUSH(a->attrs, (struct attr){key, value});
    if (node.profile->shape)
        give_to_parts(a, node, series);
    if (value || a->own.len > facts)
        PUSH(a->given, (struct attr){key, a->yes});
}

static bool has_infiniband(const struct annotating *a, const struct profile *profile)
{
    const struct shape_type *nics = shape_type(profile->shape, "nic");

    for (uint32_t i = 0; nics && i < nics->count; i++) {
        const char *layer = resource_attr(profile, profile->shape, nics->by_id[i], "link_layer");

        if (string_is(attr_text(a->store, layer), "infiniband"))
            return true;
    }
    return false;
}

/* An adapter whose driver has failed shows no port at all. */
static void expect_link_errors(struct annotating *a, const struct profile *profile)
{
    static const struct sample_metric metric = {LINK_ERRORS, ""};

    if (!sample_find(&a->state, LINK_ERRORS) && has_infiniband(a, profile))
        sample_put(&a->state, sample_add_series(&a->state, &metric), atom_of(a->store, "node"),
                   UNKNOWN);
}

static void give_state(struct annotating *a, struct node node)
{
    SCOPED struct buffer keys = {0};

    expect_link_errors(a, node.profile);
    for (size_t i = 0; i < a->state.series.len; i++)
        give(a, node, &a->state.series.at[i]);
    put_names(&keys, attrs_take(a->store, &a->given));
    attr_add(a->store, &a->attrs, SAMPLED_KEYS, atom(a->store, buffer_text(&keys)));
    attr_add(a->store, &a->attrs, SAMPLED_TIME, as_real(a->store, a->state.time));
}

/* Adds what the host says of its resources, but for the keys that the node is given or loses. */
static void keep_other_facts(struct annotating *a, const struct facts *own)
{
    for (size_t i = 0; own && i < a->attrs.len; i++)
        PUSH(a->given, (struct attr){a->attrs.at[i].key, a->yes});
    const struct attrs *renewed = attrs_take(a->store, &a->given);

    for (size_t i = 0; i < facts_count(own); i++)
        for (size_t j = 0; j < attrs_count(own->at[i].attrs); j++)
            if (!attrs_get(renewed, own->at[i].attrs->at[j].key))
                fact_add_one(&a->own, own->at[i].type, own->at[i].ids, own->at[i].attrs->at[j]);
}

/* What is added first wins: the new values, then the removal of the old, then all else. */
static const struct profile *renew(struct annotating *a, struct node node, bool sampled)
{
    struct profile profile = *node.profile;

    if (!sampled && !attrs_get(profile.attrs, SAMPLED_KEYS))
        return node.profile;
    if (sampled)
        give_state(a, node);
    forget_earlier(a, &profile);
    keep_other_facts(a, profile.own);
    attr_add_all(&a->attrs, profile.attrs);
    profile.attrs = attrs_take(a->store, &a->attrs);
    profile.own = facts_take(a->store, &a->own);
    return profile_make(a->store, profile);
}

static size_t host_number(struct annotating *a, const struct run *run)
{
    const struct span host = {run->family, run->first, 1};

    return map_index(&a->numbers, BYTES_OF(host), a->histories.len);
}

static int by_number(const void *a, const void *b)
{
    return ORDER(*(const size_t *)a, *(const size_t *)b);
}

/* The sampled hosts that may be the set's, in the order in which they came. A stream of small sets
 * must not ask after the whole fleet for each. */
static void list_candidates(const struct latest *latest, const struct rset *set,
                            struct latest_numbers *found)
{
    const size_t count = latest_count(latest);
    const bool is_small = rset_node_count(set) < count;
    SCOPED struct buffer name = {0};

    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        for (uint32_t n = 0; is_small && run->family && n < run->count && found->len < count; n++) {
            name.len = 0;
            put_host(&name, run->family, run->first + n);
            latest_namesakes(latest, buffer_text(&name), found);
        }
    }
    if (is_small && found->len < count) {
        SORT(*found, by_number);
        return;
    }
    found->len = 0;
    for (size_t i = 0; i < count; i++)
        PUSH(*found, i);
}

/* A host may have been sampled under its short name and its full one. */
static void meet_hosts(struct annotating *a, const struct rset *set)
{
    const struct host_index hosts = host_index_of(a->store, set);
    SCOPED struct latest_numbers candidates = {0};
    struct run run;

    list_candidates(a->latest, set, &candidates);
    for (size_t k = 0; k < candidates.len; k++) {
        const size_t i = candidates.at[k];
        const struct latest_host host = latest_host(a->latest, i);

        if (!host_index_find(&hosts, host.name, &run))
            continue;
        const size_t number = host_number(a, &run);

        if (number >= a->histories.len)
            PUSH(a->histories, i);
        const struct latest_host other = latest_host(a->latest, a->histories.at[number]);

        if (host.partial != other.partial ? other.partial : host.time > other.time)
            a->histories.at[number] = i;
        hostlist_add(&a->sampled, run_span(&run));
    }
    hostlist_sort(&a->sampled);
}

/* Lowers run->count to the nodes that get the same. */
static void annotate_run(struct annotating *a, struct run *run)
{
    struct span span = run_span(run);
    const bool sampled = run->family && hostlist_probe(&a->sampled, &span);

    run->count = sampled ? 1 : (uint32_t)span.count;
    if (sampled)
        latest_state(a->latest, a->histories.at[host_number(a, run)], &a->state);
    else if (run->family)
        hostlist_add(&a->bare, span);
    else
        a->any_nameless = true;
    run->node.profile = renew(a, run->node, sampled);
}

static void warn_of_key(const struct annotating *a, const char *key, struct error *err)
{
    struct guess guess = {.word = text_of(key)};

    for (size_t i = 0; i < attrs_count(a->met); i++)
        guess_consider(&guess, a->met->at[i].key);
    if (guess.best)
        error_warn(err, "no sample gives %.80s; did you mean %.80s?", key, guess.best);
    else
        error_warn(err, "no sample gives %.80s", key);
}

static void warn_of_gaps(struct annotating *a, struct error *err)
{
    warn_of_hosts("no sample: ", &a->bare, a->any_nameless ? "nodes that have only a rank" : NULL,
                  err);
    if (a->partitioned)
        error_warn(err, "%s is partitioned, and each partition is given the whole card's figures",
                   a->partitioned);
    if (a->refused)
        error_warn(err, "the metric %s is left out, since that key describes the resource",
                   a->refused);
    for (size_t i = 0; a->histories.len && i < attrs_count(a->keys); i++)
        if (!attrs_get(a->met, a->keys->at[i].key))
            warn_of_key(a, a->keys->at[i].key, err);
}

static void annotating_release(struct annotating *a)
{
    locator_destroy(a->locator);
    map_free(&a->numbers);
    sample_release(&a->state);
    free(a->histories.at);
    free(a->sampled.at);
    free(a->bare.at);
    free(a->attrs.at);
    free(a->given.at);
    free(a->own.at);
    free(a->placed.at);
    free(a->parts.values.at);
}

const struct rset *annotate_samples(const struct targets *targets, const struct latest *latest,
                                    const struct attrs *keys, struct error *err)
{
    const struct rset *set = targets->set;
    struct store *store = targets->store;
    struct annotating a = {store,
                           latest,
                           keys,
                           locator_create(store),

                           .yes = atom_of(store, "true"),
                           .state = sample_blank(store)};
    struct rset_draft draft = rset_draft_around(set);
    SCOPED struct runs selected = {0};

    meet_hosts(&a, set);
    for (const struct run *whole = set->runs; whole < set->runs + set->run_count; whole++) {
        for (uint32_t done = 0; done < whole->count;) {
            struct run run = run_slice(*whole, done, whole->count - done);

            partners_find(&targets->partners, MATCH_AUTO, &run, &selected);
            if (selected.len)
                annotate_run(&a, &run);
            runs_add(&draft.runs, run);
            done += run.count;
        }
    }
    warn_of_gaps(&a, err);
    annotating_release(&a);
    return rset_assemble(store, &draft, err);
}
