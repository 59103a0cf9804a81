/* Adds the nodes up by partition, rack, GPU model and so on. */
#include "sets/report/status_parts.h"

const char *const status_key_names[STATUS_BY_COUNT] = {"partition", "node", "rack",   "switch",
                                                       "block",     "gpu",  "cluster"};

/* The group of the nodes that are in no other. */
static const char no_group[] = "(none)";

struct status_group *status_group_for(struct status_groups *groups, struct map *keys,
                                      struct text key, const char *name)
{
    const size_t index = map_index(keys, key, groups->len);

    if (index == groups->len)
        PUSH(*groups, (struct status_group){.name = name, .load = UNKNOWN});
    return &groups->at[index];
}

static void add_figure(double *sum, double *gaps, double figure)
{
    if (is_known(figure))
        *sum += figure;
    else
        ++*gaps;
}

/* One node as a member of one group. */
struct member {
    const char *group;
    const struct status_node *node;
    struct status_amount gpus;
    bool is_closed;
};

static void add_member(struct status_groups *groups, struct map *keys, struct member member)
{
    const struct status_node *node = member.node;
    const char *name = member.group ? member.group : no_group;
    struct status_group *group = status_group_for(groups, keys, text_of(name), name);

    PUSH(group->nodes, node);
    if (member.is_closed)
        group->unavailable++;
    else if (status_is_busy(node))
        group->busy++;
    else if (node->knows_jobs)
        group->idle++;
    else
        group->untold++;
    for (size_t i = 0; i < STATUS_RESOURCES; i++) {
        const struct status_amount amount = i == STATUS_GPUS ? member.gpus : node->amounts[i];

        add_figure(&group->sums[i].total, &group->gaps[i].total, amount.total);
        add_figure(&group->sums[i].used, &group->gaps[i].used, amount.used);
        add_figure(&group->sums[i].free, &group->gaps[i].free, member.is_closed ? 0 : amount.free);
    }
    group->cpus += node->amounts[STATUS_CORES].total * node->cpus_per_core;
    group->cpus_used += node->amounts[STATUS_CORES].used * node->cpus_per_core;
    if (is_known(node->load))
        group->load = known_or(group->load, 0) + node->load;
    group->nodes_without_jobs += !node->knows_jobs;
    for (size_t flag = 0; flag < FLAG_COUNT; flag++)
        group->flagged[flag] += node->flags[flag] != GRAVITY_NONE;
}

static const char *only_group(const struct status_node *node, enum status_key by)
{
    if (by == STATUS_BY_NODE)
        return node->name;
    if (by == STATUS_BY_CLUSTER)
        return "total";
    return by == STATUS_BY_PARTITION ? NULL : node->places[by - STATUS_BY_RACK];
}

static void add_node(struct status_groups *groups, struct map *keys, const struct status_node *node,
                     enum status_key by)
{
    struct member member = {NULL, node, node->amounts[STATUS_GPUS], node->is_closed};

    if (by == STATUS_BY_GPU) {
        VECTOR_EACH (const struct status_gpus, gpus, node->models) {
            member.group = gpus->model ? gpus->model : "(unknown)";
            member.gpus = gpus->amount;
            add_member(groups, keys, member);
        }
    } else if (by == STATUS_BY_PARTITION && node->partitions.len) {
        VECTOR_EACH (const struct status_partition, partition, node->partitions) {
            member.group = partition->name;
            member.is_closed = node->is_closed || partition->is_closed;
            add_member(groups, keys, member);
        }
    } else {
        member.group = only_group(node, by);
        add_member(groups, keys, member);
    }
}

bool status_has(const struct cluster_status *status, enum status_key by)
{
    VECTOR_EACH (const struct status_node, node, status->nodes) {
        if (by == STATUS_BY_GPU && node->models.len)
            return true;
        if (by == STATUS_BY_PARTITION && node->partitions.len)
            return true;
        if (by != STATUS_BY_GPU && only_group(node, by))
            return true;
    }
    return false;
}

static bool ends_later(const struct status_job *job, const struct status_job *last)
{
    if (!last)
        return true;
    return is_known(last->end) && !(job->end <= last->end);
}

static void count_jobs(const struct cluster_status *status, struct status_group *group)
{
    SCOPED_MAP struct map seen = {0};

    for (size_t i = 0; i < group->nodes.len; i++)
        for (size_t j = 0; j < group->nodes.at[i]->jobs.len; j++) {
            const struct status_job *job = group->nodes.at[i]->jobs.at[j];

            if (!map_add(&seen, BYTES_OF(job)))
                continue;
            group->jobs++;
            group->jobs_without_user += !job->user;
            group->overdue += status_is_overdue(status, job);
            if (job->user && map_add(&seen, BYTES_OF(job->user)))
                PUSH(group->users, job->user);
            if (ends_later(job, group->last))
                group->last = job;
        }
    SORT(group->users, by_natural_order);
}

static int by_name(const void *left, const void *right)
{
    const struct status_group *a = left, *b = right;

    if (a->name == no_group || b->name == no_group)
        return ORDER(a->name == no_group, b->name == no_group);
    return natural_compare(a->name, b->name);
}

void status_group_by(const struct cluster_status *status, enum status_key by,
                     struct status_groups *groups)
{
    SCOPED_MAP struct map keys = {0};

    VECTOR_EACH (const struct status_node, node, status->nodes)
        add_node(groups, &keys, node, by);
    VECTOR_EACH (struct status_group, group, *groups)
        count_jobs(status, group);
    SORT(*groups, by_name);
}

void status_groups_free(struct status_groups *groups)
{
    VECTOR_EACH (struct status_group, group, *groups) {
        memory_release(&group->nodes);
        memory_release(&group->users);
    }
    memory_release(groups);
}

static double if_complete(double sum, double gaps)
{
    return gaps > 0 ? UNKNOWN : sum;
}

struct status_amount status_group_amount(const struct status_group *group,
                                         enum status_resource resource)
{
    const struct status_amount sum = group->sums[resource], gaps = group->gaps[resource];

    return (struct status_amount){if_complete(sum.total, gaps.total),
                                  if_complete(sum.used, gaps.used),
                                  if_complete(sum.free, gaps.free)};
}

double status_group_free_at(const struct cluster_status *status, const struct status_group *group)
{
    if (group->nodes_without_jobs)
        return UNKNOWN;
    return group->last ? group->last->end : status->time;
}

void put_group_hosts(struct buffer *out, const struct status_group *group)
{
    SCOPED struct hostlist hosts = {0};

    for (size_t i = 0; i < group->nodes.len; i++)
        hostlist_add(&hosts, group->nodes.at[i]->host);
    put_sorted_hosts(out, &hosts, DIALECT_SLURM);
}

void put_group_users(struct buffer *out, const struct status_group *group)
{
    for (size_t i = 0; i < group->users.len; i++) {
        put_separator(out, ",");
        put_string(out, group->users.at[i]);
    }
}

void put_group_flags(struct buffer *out, const struct status_group *group)
{
    for (size_t flag = 0; flag < FLAG_COUNT; flag++)
        if (group->flagged[flag]) {
            put_separator(out, ",");
            put_string(out, status_flag_names[flag]);
        }
}
