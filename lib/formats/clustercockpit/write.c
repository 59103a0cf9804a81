#include "formats/clustercockpit/clustercockpit.h"

#include "base/hint.h"
#include "base/limits.h"
#include "io/input.h"
#include "io/yaml_json.h"

/* An item of the template's "subClusters". */
struct rule {
    const struct value *source;
    struct hostlist hosts; /* sorted */
};

/* Like nodes. */
struct group {
    const char *name, *members; /* atoms; members is JSON, all but the name and the nodes */
    struct hostlist hosts;
    uint32_t cores;
    bool written;
};

struct writer {
    struct store *store;
    struct map index, names;
    const struct rset *set;
    struct arena arena;
    const struct value *template;
    VECTOR(struct rule) rules;
    VECTOR(struct group) groups;
    bool lacks_rates;
    struct error *err;
};

static bool add_rule(struct writer *w, const struct value *source, struct error *err)
{
    PUSH(w->rules, (struct rule){.source = source});
    if (value_get(source, "nodes") &&
        !hostlist_parse(w->store, member_text(source, "nodes"), &LAST(w->rules).hosts, err))
        return error_place(err, source->offset);
    hostlist_sort(&LAST(w->rules).hosts);
    return true;
}

static bool check_keys(const struct value *object, const char *keys, struct error *err)
{
    if (object->kind != JSON_OBJECT)
        return INVALID_AT(err, object->offset, "expected a mapping with keys among: %s", keys);
    for (size_t i = 0; i < object->count; i++)
        if (!text_among(object->items[i].key, keys))
            return INVALID_AT(err, object->items[i].offset, "unknown key \"%.*s\"; use: %s",
                              SHOWN(object->items[i].key), keys);
    return true;
}

static bool take_template(void *context, struct text json, struct error *err)
{
    struct writer *w = context;

    if (w->template)
        return INVALID_AT(err, 0, "a template is one document");
    w->template = value_parse(&w->arena, atom_text(atom(w->store, json)), err);
    if (!w->template || !check_keys(w->template, "name metricConfig subClusters", err))
        return false;
    const struct value *rules = value_get(w->template, "subClusters");

    if (rules && rules->kind != JSON_ARRAY)
        return INVALID_AT(err, rules->offset, "subClusters must be a list");
    EACH_ITEM (source, rules)
        if (!check_keys(source,
                        "name nodes processorType flopRateScalar flopRateSimd memoryBandwidth "
                        "metricConfig footprint energyFootprint",
                        err) ||
            !add_rule(w, source, err))
            return false;
    return true;
}

static bool load_template(struct writer *w, const char *path)
{
    SCOPED struct buffer text = {0};
    struct document document;

    if (!input_slurp(path, LIMIT_DOCUMENT, NULL, &text, &document, w->err))
        return false;
    return yaml_each(document.text, take_template, w, w->err) || document_blame(&document, w->err);
}

/* What the template says, else the attribute. */
static const struct value *setting(struct writer *w, const struct value *template, const char *key,
                                   const char *attr)
{
    const struct value *value = value_get(template, key);

    return value || !attr ? value : value_of(&w->arena, attr);
}

/* The first rule for the span's first host. Cuts the span to the hosts that share it. */
static const struct value *rule_for(const struct writer *w, const struct run *run,
                                    struct span *span)
{
    const char *name = attr_text(w->store, node_attr(run->node.profile, "subcluster"));

    for (const struct rule *rule = w->rules.at; rule != w->rules.at + w->rules.len; rule++) {
        struct text wanted = member_text(rule->source, "name");

        if (rule->hosts.len && hostlist_probe(&rule->hosts, span))
            return rule->source;
        if (!rule->hosts.len && (!name || !wanted.len || text_is(wanted, name)))
            return rule->source;
    }
    return NULL;
}

/* The schema asks for the key, but not for a figure in it. */
static bool put_rate(struct writer *w, struct buffer *out, enum node_rate rate,
                     const struct value *value)
{
    const char *unit;
    double number;

    put_key(out, rate_kinds[rate].key);
    if (!value) {
        put_string(out, "{}");
        w->lacks_rates = true;
        return true;
    }
    if (!rate_read(w->store, rate, value, &number, &unit))
        return FAIL(w->err, "%s needs a positive value and a unit, such as \"400 G%s\"",
                    rate_kinds[rate].key, rate_kinds[rate].unit);
    SCOPED struct buffer spelling = {0};

    /* The schema has decimal prefixes alone, and one spelling of each unit. */
    if (!put_cockpit_unit(&spelling, atom_text(unit))) {
        number = number * rate_scale(rate, atom_text(unit)) / 1e9;
        spelling.len = 0;
        put_format(&spelling, "{\"base\":\"%s\",\"prefix\":\"G\"}", rate_kinds[rate].unit);
    }
    put_string(out, "{\"unit\":");
    put_text(out, buffer_text(&spelling));
    put_key(out, "value");
    put_real(out, number);
    put_char(out, '}');
    return true;
}

static bool put_members(struct writer *w, struct buffer *out, const struct profile *profile,
                        const struct value *rule)
{
    SCOPED struct buffer shape = {0};

    if (!put_cockpit_shape(w->store, &shape, profile, w->err))
        return false;
    uint32_t socket = shape_type(profile->shape, "socket")->by_id[0];
    const char *model = node_attr(profile, "processorType");

    model = model ? model : resource_attr(profile, profile->shape, socket, "model");
    put_string(out, "\"processorType\":");
    put_quoted(out, value_text(setting(w, rule, "processorType", model ? model : "\"\"")));
    for (enum node_rate rate = 0; rate < RATE_COUNT; rate++) {
        const char *key = rate_kinds[rate].key;

        if (!put_rate(w, out, rate, setting(w, rule, key, node_attr(profile, key))))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(cockpit_kept); i++) {
        const char *key = cockpit_kept[i];
        const struct value *value = setting(w, rule, key, node_attr(profile, key));

        if (value) {
            put_key(out, key);
            put_value(out, value, VALUE_AS_READ);
        }
    }
    put_text(out, buffer_text(&shape));
    return true;
}

/* Nodes that share a name but differ get NAME, NAME-2 and so on. */
static const char *unique_name(struct writer *w, const char *wanted)
{
    SCOPED struct buffer name = {0};

    put_string(&name, wanted);
    for (size_t n = 2; !map_add(&w->names, buffer_text(&name)); n++) {
        name.len = 0;
        put_format(&name, "%s-%zu", wanted, n);
    }
    return atom(w->store, buffer_text(&name));
}

static bool add_span(struct writer *w, const struct profile *profile, struct span span,
                     const struct value *rule)
{
    const struct value *name = setting(w, rule, "name", node_attr(profile, "subcluster"));
    SCOPED struct buffer members = {0};

    if (!put_members(w, &members, profile, rule))
        return false;
    const char *key[] = {atom(w->store, value_text(name).len ? name->text : text_of("main")),
                         atom(w->store, buffer_text(&members))};
    size_t place = map_index(&w->index, BYTES_OF(key), w->groups.len);

    if (place == w->groups.len) {
        struct group group = {.name = unique_name(w, key[0]),
                              .members = key[1],
                              .cores = shape_total(profile->shape, "core")};

        PUSH(w->groups, group);
    }
    hostlist_add(&w->groups.at[place].hosts, span);
    return true;
}

static bool group_nodes(struct writer *w)
{
    SCOPED struct hostlist hosts = {0};

    if (!w->set->run_count)
        return FAIL(w->err, "a cluster.json needs at least one node");
    if (!rset_hosts(w->set, &hosts, w->err) ||
        !hostlist_check(&hosts, DIALECT_CLUSTERCOCKPIT, w->err))
        return false;
    for (const struct run *run = w->set->runs; run < w->set->runs + w->set->run_count; run++)
        for (uint64_t done = 0; done < run->count;) {
            struct span span = {run->family, run->first + done, run->count - done};
            const struct value *rule = rule_for(w, run, &span);

            if (!add_span(w, run->node.profile, span, rule))
                return run_blame(run, w->err);
            done += span.count;
        }
    return true;
}

static void put_group(struct buffer *out, struct group *group)
{
    SCOPED struct buffer hosts = {0};

    if (group->written)
        return;
    group->written = true;
    put_sorted_hosts(&hosts, &group->hosts, DIALECT_CLUSTERCOCKPIT);
    put_comma(out);
    put_char(out, '{');
    put_member(out, "name", group->name);
    put_member(out, "nodes", buffer_string(&hosts));
    put_format(out, ",%s}", group->members);
}

/* Those that were read from a cluster.json come first, in its order. */
static void put_subclusters(struct writer *w, struct buffer *out)
{
    const struct value *order =
        setting(w, NULL, "subClusters", attrs_get(w->set->heading.attrs, "subClusters"));

    put_string(out, ",\"subClusters\":[");
    EACH_ITEM (item, order) {
        if (item->kind == JSON_OBJECT) {
            put_comma(out);
            put_value(out, item, VALUE_AS_READ);
            map_add(&w->names, member_text(item, "name"));
        }
        for (size_t i = 0; i < w->groups.len; i++)
            if (text_is(value_text(item), w->groups.at[i].name))
                put_group(out, &w->groups.at[i]);
    }
    for (size_t i = 0; i < w->groups.len; i++)
        put_group(out, &w->groups.at[i]);
    put_char(out, ']');
}

/* A full node is normal; half of that calls for caution, and a quarter for an alert. */
static void put_thresholds(struct buffer *out, double full)
{
    put_format(out, ",\"peak\":%g,\"normal\":%g,\"caution\":%g,\"alert\":%g", full, full, full / 2,
               full / 4);
}

/* The two metrics whose scale follows from the topology alone. */
static void put_starting_metrics(const struct writer *w, struct buffer *out)
{
    static const char common[] = "\"unit\":{\"base\":\"\"},\"aggregation\":\"avg\",\"timestep\":60";

    put_format(out, "{\"name\":\"cpu_load\",\"scope\":\"node\",%s", common);
    put_thresholds(out, w->groups.at[0].cores);
    put_string(out, ",\"subClusters\":[");
    for (size_t i = 1; i < w->groups.len; i++) {
        put_comma(out);
        put_char(out, '{');
        put_member(out, "name", w->groups.at[i].name);
        put_thresholds(out, w->groups.at[i].cores);
        put_char(out, '}');
    }
    put_format(out, "]},{\"name\":\"cpu_user\",\"scope\":\"hwthread\",%s", common);
    put_thresholds(out, 100);
    put_char(out, '}');
}

static void put_overrides(struct writer *w, struct buffer *out, const struct value *overrides)
{
    put_char(out, '[');
    EACH_ITEM (override, overrides)
        if (map_has(&w->names, member_text(override, "name"))) {
            put_comma(out);
            put_value(out, override, VALUE_AS_READ);
        }
    put_char(out, ']');
}

static void put_metric(struct writer *w, struct buffer *out, const struct value *metric)
{
    put_comma(out);
    put_char(out, '{');
    for (size_t i = 0; metric->kind == JSON_OBJECT && i < metric->count; i++) {
        const struct value *member = &metric->items[i];

        put_comma(out);
        put_quoted(out, member->key);
        put_char(out, ':');
        if (text_is(member->key, "subClusters"))
            put_overrides(w, out, member);
        else if (!text_is(member->key, "unit"))
            put_value(out, member, VALUE_AS_READ);
        else if (!put_cockpit_unit(out, atom_text(cockpit_unit(w->store, member))))
            error_warn(w->err, "metric %.*s: the schema has no unit \"%s\"; written without one",
                       SHOWN(member_text(metric, "name")), cockpit_unit(w->store, member));
    }
    put_char(out, '}');
}

static void put_cluster(struct writer *w, struct buffer *out)
{
    const struct attrs *attrs = w->set->heading.attrs;
    struct text name = value_text(setting(w, w->template, "name", attrs_get(attrs, "cluster")));
    const struct value *metrics =
        setting(w, w->template, "metricConfig", attrs_get(attrs, "metricConfig"));

    for (size_t i = 0; !name.len && i < w->set->shared_count; i++)
        if (string_is(w->set->shared[i].type, "cluster"))
            name = text_of(w->set->shared[i].name);
    put_string(out, "{\"name\":");
    put_quoted(out, name.len ? name : text_of("cluster"));
    put_subclusters(w, out);
    put_string(out, ",\"metricConfig\":[");
    if (!metrics)
        put_starting_metrics(w, out);
    EACH_ITEM (metric, metrics)
        put_metric(w, out, metric);
    put_string(out, "]}");
}

static void note_first(void *context, struct error *fault)
{
    struct buffer *first = context;

    if (!first->len)
        put_string(first, fault->message);
}

/* Templates and attributes can say anything, so the result is held to the schema. */
static bool put_checked(struct writer *w, struct buffer *out)
{
    SCOPED struct buffer json = {0};
    SCOPED struct buffer fault = {0};
    struct error faults = {.collect = note_first, .context = &fault};

    put_cluster(w, &json);
    if (!shipped_schema_check(COCKPIT_SCHEMA, buffer_text(&json), &faults) || fault.len)
        return FAIL(w->err, "the cluster.json would be invalid: %s",
                    fault.len ? buffer_string(&fault) : faults.message);
    put_value_indented(out, value_of(&w->arena, buffer_string(&json)), 0);
    put_char(out, '\n');
    if (w->lacks_rates)
        error_warn(w->err, "unknown peak rates are left empty%s", hint(HINT_TEMPLATE));
    return true;
}

bool cockpit_write(const struct writing *writing, const struct rset *set, struct buffer *out,
                   struct error *err)
{
    struct writer w = {.store = writing->store,

                       .set = set,
                       .err = err};
    bool ok = (!writing->template_path || load_template(&w, writing->template_path)) &&
              group_nodes(&w) && put_checked(&w, out);

    for (size_t i = 0; i < w.rules.len; i++)
        memory_release(&w.rules.at[i].hosts);
    for (size_t i = 0; i < w.groups.len; i++)
        memory_release(&w.groups.at[i].hosts);
    memory_release(&w.rules);
    memory_release(&w.groups);
    arena_free(&w.arena);
    map_free(&w.index);
    map_free(&w.names);
    return ok;
}
