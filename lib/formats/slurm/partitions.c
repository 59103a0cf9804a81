/* scontrol show partition, as text or JSON. Each partition is a set of bare hosts, whose attributes
 * are its state and limits. What is unlimited, or open to all, has no attribute. */
#include "base/datetime.h"
#include "base/limits.h"
#include "base/units.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/jobs.h"
#include "formats/slurm/json.h"
#include "formats/slurm/listing.h"
#include "formats/slurm/record.h"

#define OPENER "PartitionName="
#define NO_PARTITIONS "No partitions in the system"

enum setting_kind { COUNT, DURATION, MEBIBYTES, NAMES, FLAG };

static const struct setting {
    const char *attr, *field;
    const char *group, *member; /* in the JSON; a flag is an item of "flags" */
    enum setting_kind kind;
} settings[] = {
    {"default", "Default", NULL, "DEFAULT", FLAG},
    {"root_only", "RootOnly", NULL, "ROOT_ONLY", FLAG},
    {"needs_reservation", "ReqResv", NULL, "REQ_RESV", FLAG},
    {"max_time", "MaxTime", "maximums", "time", DURATION},
    {"default_time", "DefaultTime", "defaults", "time", DURATION},
    {"min_nodes", "MinNodes", "minimums", "nodes", COUNT},
    {"max_nodes", "MaxNodes", "maximums", "nodes", COUNT},
    {"max_cpus_per_node", "MaxCPUsPerNode", "maximums", "cpus_per_node", COUNT},
    {"max_cpus_per_socket", "MaxCPUsPerSocket", "maximums", "cpus_per_socket", COUNT},
    {"default_memory_per_cpu", "DefMemPerCPU", "defaults", "partition_memory_per_cpu", MEBIBYTES},
    {"default_memory_per_node", "DefMemPerNode", "defaults", "partition_memory_per_node",
     MEBIBYTES},
    {"max_memory_per_cpu", "MaxMemPerCPU", "maximums", "partition_memory_per_cpu", MEBIBYTES},
    {"max_memory_per_node", "MaxMemPerNode", "maximums", "partition_memory_per_node", MEBIBYTES},
    {"allow_accounts", "AllowAccounts", "accounts", "allowed", NAMES},
    {"deny_accounts", "DenyAccounts", "accounts", "deny", NAMES},
    {"allow_groups", "AllowGroups", "groups", "allowed", NAMES},
    {"allow_qos", "AllowQos", "qos", "allowed", NAMES},
    {"deny_qos", "DenyQos", "qos", "deny", NAMES},
};

struct partition {
    struct text name, nodes, state;
    struct text values[COUNT_OF(settings)];
    const char *oversubscribe; /* NULL where jobs share nodes, but no cores */
    bool is_exclusive_user;
};

static bool parse_amount(enum setting_kind kind, struct text text, uint64_t *amount)
{
    double seconds;

    if (kind != DURATION) {
        if (!text_to_u64(text, amount) || *amount > LIMIT_SIZE / BYTES_PER_MIB)
            return false;
        if (kind == MEBIBYTES)
            *amount *= BYTES_PER_MIB;
        return true;
    }
    /* The JSON has minutes. */
    if (text_to_u64(text, amount))
        seconds = (double)*amount * 60;
    else if (!duration_parse(text, DURATION_SLURM, &seconds))
        return false;
    if (seconds > (double)LIMIT_SIZE)
        return false;
    *amount = (uint64_t)seconds;
    return true;
}

static bool add_setting(struct store *store, const struct setting *setting, struct text text,
                        struct attr_list *attrs, struct error *err)
{
    uint64_t amount;

    if (field_is_unset(text) || text_among(text, "UNLIMITED NONE ALL NO"))
        return true;
    if (setting->kind == FLAG)
        attr_add(store, attrs, setting->attr, atom_of(store, "true"));
    else if (setting->kind == NAMES)
        attr_add(store, attrs, setting->attr, record_list(store, text));
    else if (!parse_amount(setting->kind, text, &amount))
        return INVALID(err, "%s cannot be \"%.*s\"", setting->field, SHOWN(text));
    else if (amount)
        attr_add(store, attrs, setting->attr, as_unsigned(store, amount));
    return true;
}

static const char *state_of(struct store *store, struct text word)
{
    static const char *const states[] = {"up", "down", "drain", "inactive"};

    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (text_is_nocase(word, states[i]))
            return as_string(store, text_of(states[i]));
    return NULL;
}

static bool add_partition(struct reading *reading, const struct partition *partition,
                          struct error *err)
{
    struct store *store = reading->store;
    const char *state = state_of(store, partition->state);
    SCOPED_DRAFT struct rset_draft draft = {0};
    SCOPED struct attr_list attrs = {0};
    SCOPED struct hostlist hosts = {0};

    if (!partition->name.len || !partition->nodes.at || !partition->state.len)
        return INVALID(err, "expected a name, nodes and a state");
    if (!state)
        return FAIL(err, "the state \"%.*s\" is unknown", SHOWN(partition->state));
    attr_add(store, &attrs, "partition", as_string(store, partition->name));
    attr_add(store, &attrs, "partition_state", state);
    if (partition->oversubscribe)
        attr_add(store, &attrs, "oversubscribe",
                 as_string(store, text_of(partition->oversubscribe)));
    if (partition->is_exclusive_user)
        attr_add(store, &attrs, "exclusive_user", atom_of(store, "true"));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (!add_setting(store, &settings[i], partition->values[i], &attrs, err))
            return false;
    if (!field_is_unset(partition->nodes) && !hostlist_parse(store, partition->nodes, &hosts, err))
        return false;
    draft.heading.attrs = attrs_take(store, &attrs);
    runs_add_group(&draft.runs, &hosts, NULL, (struct run){.node = node_bare(store)});
    return reading_add(reading, rset_build(store, &draft, false, err));
}

static bool blame(const struct partition *partition, size_t offset, struct error *err)
{
    error_prefix(err, "partition %.*s: ", SHOWN(partition->name));
    return error_place(err, offset);
}

/* slurm.conf has the same opener, but never a TotalCPUs. */
static bool recognises_text(const struct document *document)
{
    const struct text text = text_trim(document->text);

    return text_is(text, NO_PARTITIONS) ||
           (text_starts(text, OPENER) && text_contains(text, " TotalCPUs="));
}

/* From OverSubscribe=FORCE:4 and Exclusive=NODE. */
static const char *sharing_of(struct text mode, struct text exclusive)
{
    if (text_is(mode, "EXCLUSIVE") || text_among(exclusive, "NODE TOPO"))
        return "exclusive";
    if (!text_contains(mode, ":") || text_ends(mode, ":1"))
        return NULL;
    return text_starts(mode, "FORCE") ? "force" : "yes";
}

static bool read_text(struct reading *reading, const struct document *document, struct error *err)
{
    struct text rest = document->text, record;
    const size_t before = reading->sets.len;
    SCOPED struct fields fields = {0};

    while (!text_is(text_trim(document->text), NO_PARTITIONS) &&
           fields_next_record(&rest, OPENER, &record)) {
        fields_parse(record, NULL, &fields);
        struct partition partition = {
            .name = fields_get(&fields, "PartitionName"),
            .nodes = fields_get(&fields, "Nodes"),
            .state = fields_get(&fields, "State"),
            .oversubscribe =
                sharing_of(fields_get(&fields, "OverSubscribe"), fields_get(&fields, "Exclusive")),
            .is_exclusive_user = text_is(fields_get(&fields, "ExclusiveUser"), "YES") ||
                                 text_is(fields_get(&fields, "Exclusive"), "USER")};

        /* Before 26.05, Exclusive=TOPO is a field of its own. */
        if (text_is(fields_get(&fields, "ExclusiveTopo"), "YES"))
            partition.oversubscribe = "exclusive";
        for (size_t i = 0; i < COUNT_OF(settings); i++)
            partition.values[i] = fields_get(&fields, settings[i].field);
        if (!add_partition(reading, &partition, err))
            return blame(&partition, (size_t)(record.at - document->text.at), err);
        if (!rest.len)
            slurm_note_cut(reading, document, record, err);
    }
    return slurm_jobs_end(reading, before, err);
}

/* A string, or the first of an array of them. */
static struct text word_at(const struct value *source, const char *group, const char *member)
{
    const struct value *value = value_get(value_get(source, group), member);

    if (item_count(value))
        value = value->items;
    return slurm_number_text(value);
}

static struct text setting_in_json(const struct value *source, const struct setting *setting)
{
    const struct value *flags = value_get(source, "flags");

    if (setting->kind != FLAG)
        return word_at(source, setting->group, setting->member);
    for (size_t i = 0; i < item_count(flags); i++)
        if (text_is(value_text(&flags->items[i]), setting->member))
            return text_of("YES");
    return text_of("NO");
}

static const char *sharing_in_json(const struct value *source)
{
    const struct value *sharing = value_get(value_get(source, "maximums"), "oversubscribe");
    const struct text jobs = value_text(value_get(sharing, "jobs"));
    const struct text mode = word_at(source, "partition", "oversubscribe");

    /* From 26.05 on it is as in the text, and the older members are filled with 0. */
    if (mode.len)
        return sharing_of(mode, word_at(source, "partition", "exclusive"));
    if (text_is(jobs, "0"))
        return "exclusive";
    if (!jobs.len || text_is(jobs, "1"))
        return NULL;
    return item_count(value_get(sharing, "flags")) ? "force" : "yes";
}

static bool read_object(struct reading *reading, const struct value *source, struct error *err)
{
    struct partition partition = {.name = value_text(value_get(source, "name")),
                                  .nodes = word_at(source, "nodes", "configured"),
                                  .state = word_at(source, "partition", "state"),
                                  .oversubscribe = sharing_in_json(source),
                                  .is_exclusive_user =
                                      text_is(word_at(source, "partition", "exclusive"), "USER")};

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        partition.values[i] = setting_in_json(source, &settings[i]);
    return add_partition(reading, &partition, err) || blame(&partition, source->offset, err);
}

static bool recognises_json(const struct document *document)
{
    return listing_recognise(document, "partitions");
}

static bool read_json(struct reading *reading, const struct document *document, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    const size_t before = reading->sets.len;
    const struct value *root = value_parse(&arena, document->text, err);

    if (!root)
        return false;
    const struct value *list = listing_items(root, "partitions", err);

    if (!list)
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!read_object(reading, &list->items[i], err))
            return false;
    return slurm_jobs_end(reading, before, err);
}

const struct format format_slurm_partitions = {
    .name = "slurm-partitions",
    .summary = "scontrol show partition: a set of hosts for each",
    .input = INPUT_TEXT,
    .recognises = recognises_text,
    .read = read_text,
};

const struct format format_slurm_partitions_json = {
    .name = "slurm-partitions-json",
    .summary = "partitions, from scontrol --json or slurmrestd",
    .input = INPUT_JSON,
    .recognises = recognises_json,
    .read = read_json,
};
