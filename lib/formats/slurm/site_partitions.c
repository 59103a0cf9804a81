/* The limits and weights of a PartitionName line. */
#include "formats/slurm/site_parts.h"

static const struct site_omission omissions[] = {
    {"OverSubscribe", "NO EXCLUSIVE FORCE:1 YES:1", "jobs that share CPUs"},
    {"Shared", "NO EXCLUSIVE FORCE:1 YES:1", "jobs that share CPUs"},
    {"ExclusiveUser", "NO", "nodes kept to one user"},
    {"ExclusiveTopo", "NO", "switches kept to one job"},
    {"Exclusive", "NO NONE NODE", "nodes kept to one user, or switches to one job"},
    {"AllowGroups", "ALL", "partitions kept to some groups"},
    {"RootOnly", "NO", "partitions kept to root"},
    {"ReqResv", "NO", "partitions kept to reservations"},
    {"LLN", "NO", "the choice of the least loaded nodes"},
    {"MaxCPUsPerSocket", "UNLIMITED INFINITE", "a limit on each socket"},
    {"Topology", "", "a partition's own topology"},
};

/* Of a pair, the one for a node wins. It replaces both of the cluster's. 0 is not set, but a
 * limit of UNLIMITED lifts the cluster's, except that scontrol prints that for one that is not set.
 */
static bool take_memory_pair(const struct statement *statement, const char *cpu_key,
                             const char *node_key, double unset, double *per_cpu, double *per_node,
                             struct error *err)
{
    double cpu = 0, node = 0;
    const struct site_setting values[] = {{cpu_key, .number = &cpu}, {node_key, .number = &node}};

    if (!site_parse_settings(statement, values, COUNT_OF(values), err))
        return false;
    const bool may_lift = isinf(unset) && !statement_get(statement, "TotalCPUs").len;

    if (may_lift && (isinf(node) || (isinf(cpu) && !(node > 0)))) {
        *per_cpu = *per_node = INFINITY;
    } else if (node > 0 && isfinite(node)) {
        *per_cpu = unset;
        *per_node = node * BYTES_PER_MIB;
    } else if (cpu > 0 && isfinite(cpu)) {
        *per_cpu = cpu * BYTES_PER_MIB;
        *per_node = unset;
    }
    return true;
}

/* What both the cluster and a partition may set. */
static bool take_common(const struct statement *statement, struct site_partition *partition,
                        struct error *err)
{
    struct site_memory *memory = &partition->memory;
    double per_gpu = 0;
    const struct site_setting values[] = {{"OverTimeLimit", .minutes = &partition->over_time},
                                          {"DefMemPerGPU", .number = &per_gpu}};

    if (!site_parse_settings(statement, values, COUNT_OF(values), err))
        return false;
    if (per_gpu > 0 && isfinite(per_gpu))
        memory->default_per_gpu = per_gpu * BYTES_PER_MIB;
    if (!take_memory_pair(statement, "DefMemPerCPU", "DefMemPerNode", 0, &memory->default_per_cpu,
                          &memory->default_per_node, err))
        return false;
    return take_memory_pair(statement, "MaxMemPerCPU", "MaxMemPerNode", INFINITY,
                            &memory->max_per_cpu, &memory->max_per_node, err);
}

/* Slurm ignores a list of those denied beside a list of those allowed. */
static void take_access(const struct statement *line, const char *allow_key, const char *deny_key,
                        struct text *allowed, struct text *denied)
{
    const struct text list = statement_get(line, allow_key);

    if (list.len && !text_is_nocase(list, "ALL"))
        *allowed = list;
    else
        *denied = statement_get(line, deny_key);
}

static void take_words(struct site *site, const struct statement *line,
                       struct site_partition *partition)
{
    const struct text state = statement_get(line, "State"), qos = statement_get(line, "QOS");

    partition->is_up = !state.len || text_is_nocase(state, "UP");
    partition->qos = site_find_qos(site, qos);
    if (!field_is_unset(qos) && partition->qos == SITE_NONE && site->qos.len)
        site_omit(site, "the QOS %.*s, which the list of QOS lacks", SHOWN(qos));
    else if (!field_is_unset(qos) && !site->qos.len)
        site_omit(site, WITHOUT_QOS);
    take_access(line, "AllowAccounts", "DenyAccounts", &partition->allow_accounts,
                &partition->deny_accounts);
    take_access(line, "AllowQos", "DenyQos", &partition->allow_qos, &partition->deny_qos);
    site_take_select(site, statement_get(line, "SelectTypeParameters"), &partition->select);
    if (text_is_nocase(statement_get(line, "OverSubscribe Shared"), "EXCLUSIVE") ||
        conf_key_among(statement_get(line, "Exclusive"), "NODE TOPO"))
        partition->select.unit = SELECT_NODE;
    site_omit_settings(site, line, omissions, COUNT_OF(omissions));
}

static bool take_values(struct site *site, const struct statement *line,
                        struct site_partition *partition, bool *is_default, struct error *err)
{
    const struct site_setting values[] = {
        {"Default", .is_on = is_default},
        {"MaxTime", .minutes = &partition->max_time},
        {"DefaultTime", .minutes = &partition->default_time},
        {"MinNodes", .number = &partition->min_nodes},
        {"MaxNodes", .number = &partition->max_nodes},
        {"MaxCPUsPerNode", .number = &partition->max_cpus_per_node},
        {"PriorityTier", .number = &partition->tier},
        {"PriorityJobFactor", .number = &partition->job_factor},
        {"Priority", .number = &partition->tier},
        {"Priority", .number = &partition->job_factor},
    };

    if (!site_parse_settings(line, values, COUNT_OF(values), err))
        return false;
    partition->tier = fmin(partition->tier, UINT16_MAX);
    partition->job_factor = fmin(partition->job_factor, UINT16_MAX);
    if (!site_parse_tres(site, statement_get(line, "TRESBillingWeights"), TRES_BILLING_WEIGHTS,
                         &partition->billing_weights, err))
        return FAIL_IN(err, "TRESBillingWeights ");
    return take_common(line, partition, err);
}

bool site_take_partition(struct site *site, const struct statement *settings,
                         const struct statements *list, const struct statement *line,
                         struct error *err)
{
    const struct text name = statement_name(line);
    struct site_partition partition = {
        .name = atom(site->store, name),
        .max_time = INFINITY,
        .default_time = INFINITY,
        .max_nodes = INFINITY,
        .max_cpus_per_node = INFINITY,
        .memory = {.max_per_cpu = INFINITY, .max_per_node = INFINITY},
        .select = site->select,
        .tier = 1,
        .job_factor = 1,
    };
    bool is_default = false;

    if (!take_common(settings, &partition, err))
        return false;
    if (!take_values(site, line, &partition, &is_default, err))
        return FAIL_IN(err, "partition %.*s: ", SHOWN(name));
    take_words(site, line, &partition);
    site_take_membership(site, list, line, &partition);
    size_t index = site_find_partition(site, name);

    if (index == SITE_NONE)
        index = site_add_partition(site, &partition);
    else
        site->partitions.at[index] = partition;
    if (is_default)
        site->default_partition = index;
    return true;
}
