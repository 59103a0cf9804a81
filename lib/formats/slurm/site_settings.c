/* The settings of slurm.conf that hold for the whole cluster. The defaults are Slurm 26.05's. */
#include "formats/slurm/site_parts.h"

static const struct site_omission omissions[] = {
    {"JobSubmitPlugins", "", "plugins that change jobs"},
    {"PrioritySiteFactorPlugin", "none site_factor/none", "the site's own priority factor"},
    {"BurstBufferType", "burst_buffer/none", "burst buffers"},
    {"NodeFeaturesPlugins", "", "reboots that change features"},
    {"MCSPlugin", "mcs/none", "nodes kept to one security label"},
    {"CompleteWait", "0", "the wait for completing jobs"},
    {"ResvOverRun", "0", "jobs that outlast their reservation"},
    {"TopologyParam", "RoutePart RouteTree", "options of the topology"},
    {"Epilog", "", "the time between jobs"},
};

/* They tune the controller's own speed, or have no bearing on when a job starts. */
#define HARMLESS_PARAMETERS                                                                        \
    "allow_zero_lic batch_sched_delay bf_continue bf_max_time bf_running_job_reserve "             \
    "bf_yield_interval bf_yield_rpc_cnt bf_yield_rpc_count bf_yield_sleep build_queue_timeout "    \
    "correspond_after_task_cnt disable_job_shrink enable_job_state_cache kill_invalid_depend "     \
    "max_array_tasks max_depend_depth max_rpc_cnt max_rpc_count max_sched_time max_script_size "   \
    "max_submit_line_size no_env_cache nohold_on_prolog_fail permit_job_expansion "                \
    "requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes sched_min_interval "               \
    "step_retry_count step_retry_time"

static bool has_word(struct text list, const char *words)
{
    struct text word;

    while (list.len && text_split(&list, ',', &word))
        if (conf_key_among(text_trim(word), words))
            return true;
    return false;
}

static void omit_settings(struct site *site, const struct statement *settings)
{
    const struct text type = statement_get(settings, "PreemptType");
    const struct text idle = statement_get(settings, "SuspendTime");

    if (!field_is_unset(type) && !conf_key_among(type, "preempt/none none"))
        site_omit(site, "preemption");
    if (has_word(statement_get(settings, "PreemptMode"), "GANG"))
        site_omit(site, "gang scheduling");
    if (!field_is_unset(statement_get(settings, "Licenses")))
        site_omit(site, "licences");
    if (!field_is_unset(statement_get(settings, "SuspendProgram")) ||
        (idle.len && is_digit(idle.at[0]) && idle.at[0] != '0'))
        site_omit(site, "power saving");
    if (text_is_nocase(statement_get(settings, "TopologyPlugin"), "topology/block"))
        site_omit(site, "how few of the smaller blocks a job spans");
    site_omit_settings(site, settings, omissions, COUNT_OF(omissions));
}

static unsigned priority_flags(struct site *site, struct text list)
{
    static const struct flag_name names[] = {
        {"ACCRUE_ALWAYS", PRIORITY_ACCRUE_ALWAYS},
        {"SMALL_RELATIVE_TO_TIME", PRIORITY_SMALL_RELATIVE_TO_TIME},
        {"DEPTH_OBLIVIOUS", PRIORITY_DEPTH_OBLIVIOUS | PRIORITY_NO_FAIR_TREE},
        {"NO_FAIR_TREE", PRIORITY_NO_FAIR_TREE},
        {"INCR_ONLY", PRIORITY_INCR_ONLY},
        {"MAX_TRES", PRIORITY_MAX_TRES},
        {"MAX_TRES_GRES", PRIORITY_MAX_TRES_GRES},
        {"NO_NORMAL_ASSOC", PRIORITY_NO_NORMAL_ASSOC},
        {"NO_NORMAL_PART", PRIORITY_NO_NORMAL_PART},
        {"NO_NORMAL_QOS", PRIORITY_NO_NORMAL_QOS},
        {"NO_NORMAL_TRES", PRIORITY_NO_NORMAL_TRES},
        {"NO_NORMAL_ALL", PRIORITY_NO_NORMAL_ASSOC | PRIORITY_NO_NORMAL_PART |
                              PRIORITY_NO_NORMAL_QOS | PRIORITY_NO_NORMAL_TRES},
        {"FAIR_TREE CALCULATE_RUNNING", 0},
    };

    return site_parse_flags(site, "PriorityFlags", list, names, COUNT_OF(names));
}

static bool take_reset(struct site *site, struct text text, struct error *err)
{
    static const char *const names[] = {
        [RESET_NEVER] = "NONE NOW",  [RESET_DAILY] = "DAILY",         [RESET_WEEKLY] = "WEEKLY",
        [RESET_MONTHLY] = "MONTHLY", [RESET_QUARTERLY] = "QUARTERLY", [RESET_YEARLY] = "YEARLY"};

    for (enum usage_reset reset = 0; reset < COUNT_OF(names); reset++) {
        if (!text.len || conf_key_among(text, names[reset])) {
            site->priority.reset = reset;
            return true;
        }
    }
    return INVALID(err, "PriorityUsageResetPeriod \"%.*s\" is not a period such as MONTHLY",
                   SHOWN(text));
}

/* Slurm ignores these two weights without a database. A file that names no storage is taken to be
 * an excerpt, since the jobs' record came from somewhere. */
static void check_database(struct site *site, struct text storage)
{
    struct site_priority *priority = &site->priority;

    if (!storage.len || text_ends(storage, "slurmdbd"))
        return;
    if (priority->weight_age > 0 || priority->weight_fairshare > 0)
        site_omit(site, "age and fair share, which Slurm too ignores without slurmdbd");
    priority->weight_age = priority->weight_fairshare = 0;
}

static bool check_priority(const struct site_priority *priority, struct error *err)
{
    const double weights = priority->weight_age + priority->weight_assoc +
                           priority->weight_fairshare + priority->weight_size +
                           priority->weight_partition + priority->weight_qos;

    if (isinf(weights))
        return INVALID(err, "a PriorityWeight is unlimited");
    if (priority->calc_period == 0 || isinf(priority->calc_period))
        return INVALID(err, "PriorityCalcPeriod must be a time of a minute or more");
    if (priority->dampening < 1 || isinf(priority->dampening))
        return INVALID(err, "FairShareDampeningFactor must be a number of 1 or more");
    return true;
}

static bool take_priority(struct site *site, const struct statement *settings, struct error *err)
{
    struct site_priority *priority = &site->priority;
    const struct text type = statement_get(settings, "PriorityType");
    const struct site_setting values[] = {
        {"PriorityWeightAge", .number = &priority->weight_age},
        {"PriorityWeightAssoc", .number = &priority->weight_assoc},
        {"PriorityWeightFairshare", .number = &priority->weight_fairshare},
        {"PriorityWeightJobSize", .number = &priority->weight_size},
        {"PriorityWeightPartition", .number = &priority->weight_partition},
        {"PriorityWeightQOS", .number = &priority->weight_qos},
        {"FairShareDampeningFactor", .number = &priority->dampening},
        {"PriorityMaxAge", .minutes = &priority->max_age},
        {"PriorityCalcPeriod", .minutes = &priority->calc_period},
        {"PriorityDecayHalfLife", .minutes = &priority->half_life},
        {"PriorityFavorSmall", .is_on = &priority->favor_small},
    };

    priority->multifactor = !type.len || conf_key_among(type, "priority/multifactor multifactor");
    if (!priority->multifactor) {
        if (!conf_key_among(type, "priority/basic basic"))
            site_omit(site, "PriorityType=%.*s", SHOWN(type));
        return true;
    }
    if (!site_parse_settings(settings, values, COUNT_OF(values), err))
        return false;
    if (!site_parse_tres(site, statement_get(settings, "PriorityWeightTRES"), TRES_PRIORITY_WEIGHTS,
                         &priority->weight_tres, err))
        return FAIL_IN(err, "PriorityWeightTRES ");
    if (!take_reset(site, statement_get(settings, "PriorityUsageResetPeriod"), err))
        return false;
    if (isinf(priority->half_life))
        priority->half_life = 0;
    priority->flags = priority_flags(site, statement_get(settings, "PriorityFlags"));
    check_database(site, statement_get(settings, "AccountingStorageType"));
    return check_priority(priority, err);
}

struct parameter {
    const char *name;
    double *value;
    double least, most; /* Slurm keeps its default in place of a value outside these */
    double unit;
    bool can_be_off; /* by -1 */
};

static bool take_parameter(struct site *site, const struct parameter *parameter, struct text text,
                           struct error *err)
{
    double number;

    if (!text_to_double(text, &number))
        return INVALID(err, "SchedulerParameters %s \"%.*s\" is not a number", parameter->name,
                       SHOWN(text));
    if (number == -1 && parameter->can_be_off)
        *parameter->value = INFINITY;
    else if (number >= parameter->least && number <= parameter->most)
        *parameter->value = trunc(number) * parameter->unit;
    else if (number != 0 || isfinite(*parameter->value))
        site_omit(site, "%s=%.*s, which is out of range", parameter->name, SHOWN(text));
    return true;
}

static bool take_scheduler_word(struct site *site, struct text word, struct error *err)
{
    struct site_scheduler *to = &site->scheduler;
    const struct parameter parameters[] = {
        {"sched_interval", &to->sched_interval, 1, INT32_MAX, 1, true},
        {"default_queue_depth", &to->default_queue_depth, 0, INT32_MAX, 1, false},
        {"partition_job_depth", &to->partition_job_depth, 1, INT32_MAX, 1, false},
        {"bf_interval", &to->bf_interval, 1, 10800, 1, true},
        {"bf_window", &to->bf_window, 1, 43200, SECONDS_PER_MINUTE, false},
        {"bf_resolution", &to->bf_resolution, 1, 3600, 1, false},
        {"bf_max_job_test", &to->bf_max_job_test, 1, 1000000, 1, false},
        {"bf_max_job_start", &to->bf_max_job_start, 1, 10000, 1, false},
        {"bf_max_job_part", &to->bf_max_job_part, 1, INT32_MAX, 1, false},
        {"bf_max_job_user", &to->bf_max_job_user, 1, INT32_MAX, 1, false},
        {"bf_max_job_user_part", &to->bf_max_job_user_part, 1, INT32_MAX, 1, false},
        {"bf_max_job_assoc", &to->bf_max_job_assoc, 1, INT32_MAX, 1, false},
        {"bf_job_part_count_reserve", &to->bf_job_part_count_reserve, 1, 100000, 1, false},
        {"bf_min_age_reserve", &to->bf_min_age_reserve, 0, 30 * SECONDS_PER_DAY, 1, false},
    };
    struct text value = word, name;

    text_split(&value, '=', &name);
    ARRAY_EACH (const struct parameter, parameter, parameters, COUNT_OF(parameters))
        if (value.at && text_is_nocase(name, parameter->name))
            return take_parameter(site, parameter, value, err);
    if (!field_is_unset(name) && !conf_key_among(name, HARMLESS_PARAMETERS))
        site_omit(site, "SchedulerParameters=%.*s", SHOWN(name));
    return true;
}

static bool take_scheduler(struct site *site, const struct statement *settings, struct error *err)
{
    const struct text type = statement_get(settings, "SchedulerType");
    struct text rest = statement_get(settings, "SchedulerParameters"), word;

    if (conf_key_among(type, "sched/builtin builtin"))
        site->scheduler.backfill = false;
    else if (type.len && !conf_key_among(type, "sched/backfill backfill"))
        site_omit(site, "SchedulerType=%.*s", SHOWN(type));
    while (rest.len && text_split(&rest, ',', &word))
        if (!take_scheduler_word(site, text_trim(word), err))
            return false;
    /* Slurm takes only one of the two. */
    if (isfinite(site->scheduler.bf_max_job_assoc))
        site->scheduler.bf_max_job_user = INFINITY;
    return true;
}

void site_take_select(struct site *site, struct text parameters, struct site_select *select)
{
    enum { CPU = 1, CORE = 2, SOCKET = 4, MEMORY = 8 };
    static const struct flag_name names[] = {
        {"CR_CPU", CPU},
        {"CR_CPU_Memory", CPU | MEMORY},
        {"CR_Core", CORE},
        {"CR_Core_Memory", CORE | MEMORY},
        {"CR_Socket", SOCKET},
        {"CR_Socket_Memory", SOCKET | MEMORY},
        {"CR_Memory", MEMORY},
        /* These lay out tasks, or change a job's CPUs, which its record shows. */
        {"CR_ONE_TASK_PER_CORE CR_CORE_DEFAULT_DIST_BLOCK CR_Pack_Nodes CR_NO_DIST_TOPO_BLOCK "
         "ONE_TASK_PER_SHARING_GRES",
         0},
    };
    const unsigned flags =
        site_parse_flags(site, "SelectTypeParameters", parameters, names, COUNT_OF(names));

    if (flags)
        select->memory = flags & MEMORY;
    if (select->unit == SELECT_NODE)
        return;
    if (flags & SOCKET)
        select->unit = SELECT_SOCKET;
    else if (flags & CORE)
        select->unit = SELECT_CORE;
    else if (flags & CPU)
        select->unit = SELECT_CPU;
}

static void take_select(struct site *site, const struct statement *settings)
{
    const struct text type = statement_get(settings, "SelectType");

    site->select = (struct site_select){.unit = SELECT_CORE, .memory = true};
    if (conf_key_among(type, "select/linear linear"))
        site->select = (struct site_select){.unit = SELECT_NODE};
    else if (type.len && !conf_key_among(type, "select/cons_tres select/cons_res cons_tres"))
        site_omit(site, "SelectType=%.*s", SHOWN(type));
    site_take_select(site, statement_get(settings, "SelectTypeParameters"), &site->select);
}

static void take_enforce(struct site *site, const struct statement *settings)
{
    struct site_enforce *enforce = &site->enforce;

    enforce->limits =
        has_word(statement_get(settings, "AccountingStorageEnforce"), "limits 2 safe all");
    enforce->all_partitions = text_is_nocase(statement_get(settings, "EnforcePartLimits"), "ALL");
}

bool site_take_settings(struct site *site, const struct statement *settings, struct error *err)
{
    const struct text cluster = statement_get(settings, "ClusterName");

    site->has_configuration = true;
    if (cluster.len)
        site->cluster = atom(site->store, cluster);
    omit_settings(site, settings);
    take_select(site, settings);
    take_enforce(site, settings);
    return take_priority(site, settings, err) && take_scheduler(site, settings, err);
}
