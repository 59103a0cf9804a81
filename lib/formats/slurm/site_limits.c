/* The limits of QOS and associations, which sacctmgr prints under the same headings. */
#include "formats/slurm/site_parts.h"

const struct site_usage_limits no_usage_limits = {.jobs = INFINITY};
const struct site_job_limits no_job_limits = {.wall = INFINITY};

/* Exactly one of the pointers is set. */
struct limit_column {
    const char *names;
    double *number, *minutes;
    struct tres_amounts *tres;
    const char *only; /* the one resource of a column such as MaxNodes */
};

NAMED_VECTOR(limit_columns, struct limit_column);

static bool take_limit(struct site *site, const struct site_table *table,
                       const struct limit_column *column, struct error *err)
{
    SCOPED struct buffer item = {0};
    struct text text;
    bool ok;

    if (!site_whole_cell(table, column->names, &text, err))
        return false;
    if (column->only && text.len) {
        put_format(&item, "%s=%.*s", column->only, SHOWN(text));
        text = buffer_text(&item);
    }
    if (column->number)
        ok = site_parse_number(text, column->number, err);
    else if (column->minutes)
        ok = site_parse_minutes(text, column->minutes, err);
    else
        ok = site_parse_tres(site, text, TRES_AMOUNTS, column->tres, err);
    return ok || FAIL_IN(err, "%.*s ", (int)strcspn(column->names, " "), column->names);
}

static bool is_limit(struct text heading)
{
    const struct text start = {heading.at, LESSER(heading.len, strlen("Max"))};

    return conf_key_among(start, "Grp Max Min") ||
           conf_key_among(heading, "LimitFactor UsageThres");
}

bool site_has_limit_column(const struct site_table *table)
{
    VECTOR_EACH (const struct site_cell, heading, table->headings)
        if (is_limit(heading->text))
            return true;
    return false;
}

static void omit_other_limits(struct site *site, const struct site_table *table,
                              const struct limit_columns *columns)
{
    for (size_t i = 0; i < table->cells.len; i++) {
        const struct text heading = table->headings.at[i].text;
        bool is_taken = false;

        if (!table->cells.at[i].text.len || !is_limit(heading))
            continue;
        VECTOR_EACH (const struct limit_column, column, *columns)
            is_taken = is_taken || conf_key_among(heading, column->names);
        if (!is_taken)
            site_omit(site, "the limit %.*s", SHOWN(heading));
    }
}

static bool has_limit(const struct site_table *table)
{
    for (size_t i = 0; i < table->cells.len; i++)
        if (table->cells.at[i].text.len && is_limit(table->headings.at[i].text))
            return true;
    return false;
}

static void omit_shared_nodes(struct site *site, const struct site_usage_limits *limits)
{
    if (site->select.unit != SELECT_NODE &&
        is_known(tres_amount_of(limits->tres, TRES_NODE, UNKNOWN)))
        site_omit(site, "that a shared node counts once towards a limit on nodes");
}

/* own has the columns that only a QOS has, or only an association. */
static bool take_limits(struct site *site, const struct site_table *table,
                        struct site_usage_limits *group, struct site_job_limits *job,
                        const struct limit_column *own, size_t count, struct error *err)
{
    const struct limit_column common[] = {
        {"GrpJobs", .number = &group->jobs},
        {"GrpTRES", .tres = &group->tres},
        {"GrpCPUs", .tres = &group->tres, .only = "cpu"},
        {"GrpNodes", .tres = &group->tres, .only = "node"},
        {"GrpMem", .tres = &group->tres, .only = "mem"},
        {"MaxWall", .minutes = &job->wall},
        {"MaxTRES", .tres = &job->tres},
        {"MaxCPUs", .tres = &job->tres, .only = "cpu"},
        {"MaxNodes", .tres = &job->tres, .only = "node"},
        {"MaxTRESPerNode", .tres = &job->tres_per_node},
        {"MaxTRESMins", .tres = &job->tres_minutes},
        {"MinTRES", .tres = &job->min_tres},
    };
    SCOPED struct limit_columns columns = {0};

    if (!has_limit(table))
        return true;
    if (!site->enforce.limits) {
        site_omit(site, "the limits of QOS and associations, without "
                        "AccountingStorageEnforce=limits");
        return true;
    }
    PUSH_ALL(columns, common, COUNT_OF(common));
    PUSH_ALL(columns, own, count);
    VECTOR_EACH (const struct limit_column, column, columns)
        if (!take_limit(site, table, column, err))
            return false;
    omit_other_limits(site, table, &columns);
    omit_shared_nodes(site, group);
    return true;
}

bool site_take_association_limits(struct site *site, const struct site_table *table,
                                  struct site_association *association, struct error *err)
{
    const struct limit_column jobs = {"MaxJobs", .number = &association->own.jobs};

    return take_limits(site, table, &association->group, &association->per_job, &jobs, 1, err);
}

static bool take_qos_limits(struct site *site, const struct site_table *table, struct site_qos *qos,
                            struct error *err)
{
    struct site_usage_limits *user = &qos->per_user, *account = &qos->per_account;
    const struct limit_column columns[] = {
        {"MaxJobsPU MaxJobs", .number = &user->jobs},
        {"MaxTRESPU", .tres = &user->tres},
        {"MaxCPUsPU", .tres = &user->tres, .only = "cpu"},
        {"MaxNodesPU", .tres = &user->tres, .only = "node"},
        {"MaxJobsPA", .number = &account->jobs},
        {"MaxTRESPA", .tres = &account->tres},
    };

    if (!take_limits(site, table, &qos->group, &qos->per_job, columns, COUNT_OF(columns), err))
        return false;
    omit_shared_nodes(site, user);
    omit_shared_nodes(site, account);
    return true;
}

static bool take_qos_values(struct site *site, const struct site_table *table, struct site_qos *qos,
                            struct error *err)
{
    static const struct flag_name names[] = {
        {"OverPartQOS", QOS_OVER_PART_QOS},
        {"PartitionTimeLimit", QOS_PARTITION_TIME_LIMIT},
        {"PartitionMaxNodes", QOS_PARTITION_MAX_NODES},
        {"PartitionMinNodes", QOS_PARTITION_MIN_NODES},
        {"NoReserve", QOS_NO_RESERVE},
        {"DenyOnLimit PartQOS Deleted", 0},
    };
    const struct limit_column priority = {"Priority", .number = &qos->priority};
    const struct limit_column factor = {"UsageFactor", .number = &qos->usage_factor};
    struct text flags;

    if (site->priority.weight_qos > 0 && !site_need_column(table, "Priority", err))
        return false;
    if (!take_limit(site, table, &priority, err) || !take_limit(site, table, &factor, err))
        return false;
    if (isinf(qos->priority + qos->usage_factor))
        return INVALID(err, "Priority or UsageFactor is unlimited");
    if (!site_whole_cell(table, "Flags", &flags, err))
        return false;
    qos->flags |= site_parse_flags(site, "the QOS's Flags", flags, names, COUNT_OF(names));
    if (site->enforce.limits && !site_has_limit_column(table))
        site_omit(site, "the limits of QOS, whose table has no column of limits");
    /* Such limits are percentages of the cluster. */
    if (names_have(flags, text_of("Relative")))
        return true;
    return take_qos_limits(site, table, qos, err);
}

bool site_take_qos(struct site_reader *reader, const struct site_table *table, struct error *err)
{
    struct site *site = reader->site;
    struct text name;

    if (!site_whole_cell(table, "Name", &name, err))
        return false;
    if (!name.len)
        return INVALID(err, "a QOS has no name");
    const struct site_qos blank = {.name = atom(site->store, name),
                                   .usage_factor = 1,
                                   .group = no_usage_limits,
                                   .per_user = no_usage_limits,
                                   .per_account = no_usage_limits,
                                   .per_job = no_job_limits};
    size_t index = site_find_qos(site, name);

    if (index == SITE_NONE)
        index = site_add_qos(site, &blank);
    return take_qos_values(site, table, &site->qos.at[index], err);
}
