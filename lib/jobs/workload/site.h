/* A site's rules for scheduling, as plain data that knows no format. The words are Slurm's.
 *
 * Times are seconds, and memory is bytes. A limit that is not set is INFINITY, and a least amount
 * that is not set is 0. Names are atoms of the site's store. Lists of names are texts with commas,
 * for names_have. Nothing changes once the site has been read, but its list of omissions. */
#ifndef RSETS_JOBS_WORKLOAD_SITE_H
#define RSETS_JOBS_WORKLOAD_SITE_H

#include "base/hostlist.h"
#include "jobs/job.h"

/* The index of a partition, QOS, association or reservation that the site does not have. */
#define SITE_NONE MAP_ABSENT

/* A trackable resource is an index into site.tres, which has these and then any others. */
enum { TRES_CPU, TRES_MEMORY, TRES_NODE, TRES_BILLING, TRES_GPU, TRES_BUILT_IN };

struct tres_amount {
    size_t tres;
    double amount;
};

/* Has only the resources that are named. A billing weight of memory is for one byte. */
struct tres_amounts {
    const struct tres_amount *at;
    size_t len;
};

enum usage_reset {
    RESET_NEVER,
    RESET_DAILY,
    RESET_WEEKLY,
    RESET_MONTHLY,
    RESET_QUARTERLY,
    RESET_YEARLY
};

enum priority_flag {
    PRIORITY_ACCRUE_ALWAYS = 1 << 0,
    PRIORITY_SMALL_RELATIVE_TO_TIME = 1 << 1,
    PRIORITY_DEPTH_OBLIVIOUS = 1 << 2,
    PRIORITY_NO_FAIR_TREE = 1 << 3, /* DEPTH_OBLIVIOUS sets it too */
    PRIORITY_INCR_ONLY = 1 << 4,
    PRIORITY_MAX_TRES = 1 << 5,
    PRIORITY_MAX_TRES_GRES = 1 << 6,
    PRIORITY_NO_NORMAL_ASSOC = 1 << 7,
    PRIORITY_NO_NORMAL_PART = 1 << 8,
    PRIORITY_NO_NORMAL_QOS = 1 << 9,
    PRIORITY_NO_NORMAL_TRES = 1 << 10,
};

struct site_priority {
    bool multifactor; /* or else first in, first out */
    double weight_age, weight_assoc, weight_fairshare, weight_size, weight_partition, weight_qos;
    struct tres_amounts weight_tres; /* as they are written: that of memory is for a MiB */
    double max_age, calc_period;
    double half_life; /* 0 if usage does not decay */
    double dampening;
    enum usage_reset reset;
    bool favor_small;
    unsigned flags;
};

/* SchedulerType and SchedulerParameters, with Slurm's defaults. */
struct site_scheduler {
    bool backfill;
    double sched_interval, bf_interval; /* INFINITY if that scheduler is turned off */
    double default_queue_depth, partition_job_depth;
    double bf_window, bf_resolution;
    double bf_max_job_test, bf_max_job_start;
    double bf_max_job_part, bf_max_job_user, bf_max_job_user_part, bf_max_job_assoc;
    double bf_job_part_count_reserve;
    double bf_min_age_reserve; /* 0 if not set */
};

/* SelectType and SelectTypeParameters: the least that a job is given. */
enum select_unit { SELECT_CPU, SELECT_CORE, SELECT_SOCKET, SELECT_NODE };

struct site_select {
    enum select_unit unit;
    bool memory; /* is a resource that jobs wait for */
};

/* What of AccountingStorageEnforce and EnforcePartLimits bears on jobs that did run. */
struct site_enforce {
    bool limits;
    bool all_partitions; /* EnforcePartLimits=ALL: a job must suit each one that it lists */
};

/* Of each pair, at most one is set. */
struct site_memory {
    double default_per_cpu, default_per_node, default_per_gpu; /* 0 if not set */
    double max_per_cpu, max_per_node;
};

/* Each has the cluster's settings where it has none of its own. Its nodes are in the set. */
struct site_partition {
    const char *name;
    bool is_up;
    bool has_all_nodes;   /* Nodes=ALL, so also those that are added */
    struct text features; /* it has each node with one of these, so also those that are added */
    double max_time, default_time, over_time;
    double min_nodes, max_nodes, max_cpus_per_node;
    struct site_memory memory;
    struct site_select select; /* the unit is SELECT_NODE under OverSubscribe=EXCLUSIVE */
    double tier, job_factor;
    size_t qos;
    struct text allow_accounts, deny_accounts, allow_qos, deny_qos; /* empty if not set */
    struct tres_amounts billing_weights;
};

/* What all the jobs of an association, a QOS, or one user or account in a QOS may have at once. */
struct site_usage_limits {
    double jobs;
    struct tres_amounts tres;
};

/* What one job may ask for. */
struct site_job_limits {
    double wall;
    struct tres_amounts tres, tres_per_node, tres_minutes, min_tres;
};

enum qos_flag {
    QOS_OVER_PART_QOS = 1 << 0,
    QOS_PARTITION_TIME_LIMIT = 1 << 1,
    QOS_PARTITION_MAX_NODES = 1 << 2,
    QOS_PARTITION_MIN_NODES = 1 << 3,
    QOS_NO_RESERVE = 1 << 4,
};

struct site_qos {
    const char *name;
    double priority, usage_factor;
    unsigned flags;
    struct site_usage_limits group, per_user, per_account;
    struct site_job_limits per_job;
};

/* An account, or a user in an account. The root is the first, and a parent precedes its children.
 */
struct site_association {
    const char *account;
    const char *user, *partition; /* NULL for an account, and for any partition */
    size_t parent;                /* SITE_NONE for the root */
    double shares;
    bool shares_of_parent; /* Fairshare=parent */
    double priority;
    size_t default_qos;

    /* The Grp limits hold for it and all below it. The others are the Max limits, which hold for a
     * user's association alone, and have been inherited already. */
    struct site_usage_limits group, own;
    struct site_job_limits per_job;
};

/* No job starts on the hosts from `from` until `to`, which may be INFINITY. They may overlap, and
 * may name hosts that the machine lacks. */
struct site_outage {
    struct hostlist hosts;
    double from, to;
};

/* One that recurs, or that was changed, is there once for each stretch, under one name. */
struct site_reservation {
    const char *name;
    struct hostlist hosts;
    double from, to;
    double cpus; /* over all its hosts, if it may have only some of theirs; otherwise UNKNOWN */
    bool has_all_nodes; /* whatever hosts says; site_settle_reservations gives it the cluster's */
    bool is_maintenance;
    bool is_flexible;   /* FLEX: its jobs may also run outside its nodes and its time */
    bool has_any_nodes; /* ANY_NODES: its jobs may run outside its nodes, but only in its time */
};

struct site {
    struct store *store;
    bool has_configuration; /* otherwise the settings are Slurm's defaults, and not the site's */
    const char *cluster;    /* NULL if it is not known */

    struct site_priority priority;
    struct site_scheduler scheduler;
    struct site_select select;
    struct site_enforce enforce;

    VECTOR(const char *) tres; /* "cpu", "gres/gpu:a100" */
    VECTOR(struct site_partition) partitions;
    size_t default_partition;
    VECTOR(struct site_qos) qos;
    VECTOR(struct site_association) associations;
    bool knows_parents; /* otherwise some accounts are only taken to lie below the root */
    VECTOR(struct site_outage) outages;           /* by from */
    VECTOR(struct site_reservation) reservations; /* by from */

    VECTOR(const char *) omissions;
    struct map places; /* of all that is found by name */
};

/* A site without rules. Its atoms are in store, which must outlive it. */
struct site *site_create(struct store *store);
void site_destroy(struct site *site);

/* Adds to the list of what a replay does not honour, unless it is there. The words are a few, such
 * as "preemption (PreemptType=preempt/qos)". site may be NULL. */
PRINTF_LIKE(2) void site_omit(struct site *site, const char *format, ...);

/* Each gives an index, or SITE_NONE. Of a list of partitions, the first counts. */
size_t site_find_partition(const struct site *site, struct text name);
size_t site_find_qos(const struct site *site, struct text name);

/* user and partition are empty for an account's own association, and for any partition. */
size_t site_find_association(const struct site *site, struct text account, struct text user,
                             struct text partition);

/* The user's in the job's account: for its partition if there is one, or else for any. */
size_t site_association_of(const struct site *site, const struct job *job);

/* Each makes the item known by its name, which must be new, and returns its index. */
size_t site_add_partition(struct site *site, const struct site_partition *partition);
size_t site_add_qos(struct site *site, const struct site_qos *qos);
size_t site_add_association(struct site *site, const struct site_association *association);

/* The index of a resource, which is added if it is new. */
size_t site_tres(struct site *site, struct text name);

/* How much of a resource the job's record has. 0 if it does not say. */
double site_job_tres(const struct site *site, const struct job *job, size_t tres);

/* The amount of a resource, or otherwise if the list does not name it. */
double tres_amount_of(struct tres_amounts list, size_t tres, double otherwise);

/* Whether name is one of the items between commas, in any letter case. */
bool names_have(struct text list, struct text name);

#endif
