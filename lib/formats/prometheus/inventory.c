/* A set as Prometheus text: how much of each type each host has, and what it is. */
#include "formats/prometheus/samples.h"

#include "io/prometheus.h"
#include "sets/model/view.h"
#include "sets/query/describe.h"

/* Attributes that have few values, and keep them for long. Each value is a series. */
static const char described[] = "arch available driver features firmware model partition queue "
                                "state vendor";

static const struct prometheus_family
    counts = {"rsets_inventory_resources", "how many resources of a type the host has in the set"},
    sizes = {"rsets_inventory_bytes", "the size of the host's pools of a type in the set"},
    amounts = {"rsets_inventory_amount", "the same for pools of another unit"},
    shared_amounts = {"rsets_inventory_shared", "a resource outside the hosts: 1, or its units"},
    descriptions = {"rsets_inventory_info", "some resource of the type has this attribute"};

/* A series, but for the labels that name its host. */
struct entry {
    const struct prometheus_family *family;
    const char *labels;
    uint64_t value;
};

struct inventory {
    struct store *store;
    struct prometheus page;
    VECTOR(struct entry) entries; /* of the node at hand */
    struct buffer labels, value;
};

static void start_labels(struct inventory *inventory, const char *type)
{
    inventory->labels.len = 0;
    put_prometheus_label(&inventory->labels, "type", text_of(type));
}

static void add_entry(struct inventory *inventory, const struct prometheus_family *family,
                      uint64_t value)
{
    const struct entry entry = {family, atom(inventory->store, buffer_text(&inventory->labels)),
                                value};

    /* Like resources come in a row. The page drops the other repeats. */
    if (!inventory->entries.len || LAST(inventory->entries).labels != entry.labels)
        PUSH(inventory->entries, entry);
}

static void add_description(struct inventory *inventory, const char *type, struct text key,
                            struct text value)
{
    if (!value.len)
        return;
    start_labels(inventory, type);
    put_prometheus_label(&inventory->labels, "attribute", key);
    put_prometheus_label(&inventory->labels, "value", value);
    add_entry(inventory, &descriptions, 1);
}

static void describe(struct inventory *inventory, const char *type, const struct attrs *attrs)
{
    SCOPED_ARENA struct arena arena = {0};

    for (size_t i = 0; i < attrs_count(attrs); i++) {
        const struct text key = atom_text(attrs->at[i].key);
        const bool is_property = string_is(type, "node") && string_is(attrs->at[i].value, "true");

        if (!is_property && !text_among(key, described))
            continue;
        const struct value *value = value_of(&arena, attrs->at[i].value);

        if (value_is(value, JSON_ARRAY))
            for (size_t item = 0; item < value->count; item++)
                add_description(inventory, type, key, value_text(&value->items[item]));
        else if (value_is(value, JSON_BOOL))
            add_description(inventory, type, key, value->text);
        else
            add_description(inventory, type, key, value_text(value));
    }
}

static void add_amounts(struct inventory *inventory, struct node node)
{
    SCOPED struct type_list types = {0};
    struct error unknown;
    uint64_t amount;

    start_labels(inventory, "node");
    add_entry(inventory, &counts, 1);
    node_add_types(node, &types);
    for (size_t i = 0; i < types.len; i++) {
        const char *type = types.at[i], *unit = node_unit(inventory->store, node, type);

        if (!node_amount(inventory->store, node, type, &amount, &unknown))
            continue;
        start_labels(inventory, type);
        if (unit && !string_is(unit, "B"))
            put_prometheus_label(&inventory->labels, "unit", atom_text(unit));
        if (!unit)
            add_entry(inventory, &counts, amount);
        else
            add_entry(inventory, string_is(unit, "B") ? &sizes : &amounts, amount);
    }
}

static bool list_entries(struct inventory *inventory, struct node node, struct error *err)
{
    const struct attrs *within = node.profile->within;
    SCOPED_VIEW struct view view = {0};

    inventory->entries.len = 0;
    add_amounts(inventory, node);
    for (size_t i = 0; i < attrs_count(within); i++)
        add_description(inventory, "node", text_of("within"), atom_text(within->at[i].key));
    if (!view_open(inventory->store, node, &view, err))
        return false;
    for (uint32_t i = 0; i < view.shape->count; i++)
        if (view_has(&view, i))
            describe(inventory, view.shape->resources[i].type,
                     resource_attrs(inventory->store, node.profile, view.shape, i));
    return true;
}

static void add_series(struct inventory *inventory, const struct prometheus_family *family,
                       uint64_t value)
{
    inventory->value.len = 0;
    put_u64(&inventory->value, value);
    prometheus_add_once(&inventory->page, *family, buffer_text(&inventory->labels),
                        buffer_text(&inventory->value));
}

static void add_host(struct inventory *inventory, struct run one, const char *job)
{
    struct buffer *labels = &inventory->labels;
    SCOPED struct buffer host = {0};

    labels->len = 0;
    if (one.family) {
        put_host(&host, one.family, one.first);
        put_prometheus_label(labels, "host", buffer_text(&host));
    }
    if (one.rank != NO_RANK && (!one.family || one.multirank))
        put_format(labels, "%srank=\"%u\"", labels->len ? "," : "", one.rank);
    if (job)
        put_prometheus_label(labels, "jobid", text_of(job));
    const size_t common = labels->len;

    for (size_t i = 0; i < inventory->entries.len; i++) {
        const struct entry *entry = &inventory->entries.at[i];

        labels->len = common;
        put_string(labels, common ? "," : "");
        put_text(labels, atom_text(entry->labels));
        add_series(inventory, entry->family, entry->value);
    }
    /* No other host has these labels. */
    map_free(&inventory->page.seen);
}

static void add_shared(struct inventory *inventory, const struct shared *shared, const char *job)
{
    const char *unit = attrs_unit(inventory->store, shared->attrs);

    start_labels(inventory, shared->type);
    put_prometheus_label(&inventory->labels, "name", text_of(shared->name));
    if (shared_is_pool(shared) && unit)
        put_prometheus_label(&inventory->labels, "unit", atom_text(unit));
    if (job)
        put_prometheus_label(&inventory->labels, "jobid", text_of(job));
    add_series(inventory, &shared_amounts, shared_amount(shared));
}

bool prometheus_write_inventory(const struct writing *writing, const struct rset *set,
                                struct buffer *out, struct error *err)
{
    enum { LEAST_LINE_BYTES = 40 };
    struct inventory inventory = {.store = writing->store};
    uint64_t lines = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < set->run_count; i++) {
        const struct run *run = &set->runs[i];

        if (!i || !node_equal(run->node, run[-1].node))
            ok = list_entries(&inventory, run->node, err) || run_blame(run, err);
        lines += (uint64_t)run->count * inventory.entries.len;
        ok = ok && writing_fits(writing, lines * LEAST_LINE_BYTES, err);
        for (uint32_t n = 0; ok && n < run->count; n++)
            add_host(&inventory, run_slice(*run, n, 1), set->heading.job);
    }
    for (size_t i = 0; i < set->shared_count; i++)
        add_shared(&inventory, &set->shared[i], set->heading.job);
    put_prometheus(out, &inventory.page);
    prometheus_free(&inventory.page);
    memory_release(&inventory.entries);
    memory_release(&inventory.labels);
    memory_release(&inventory.value);
    return ok;
}
