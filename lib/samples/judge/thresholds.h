/* The limits that a cluster's metricConfig sets for each host. rmetrics(1) gives the rules.
 */
#ifndef RSETS_SAMPLES_JUDGE_THRESHOLDS_H
#define RSETS_SAMPLES_JUDGE_THRESHOLDS_H

#include "base/units.h"
#include "samples/cockpit_names.h"
#include "sets/model/rset.h"

struct limits {
    double peak, normal, caution, alert;
    bool lower_is_better;
};

struct limits limits_scaled(struct limits limits, double factor);

enum rule_scope {
    RULE_NODE,
    RULE_SOCKET,
    RULE_DOMAIN,
    RULE_CORE,
    RULE_THREAD,
    RULE_GPU,
    RULE_SCOPES
};

/* Our type for each scope: "node", "socket", "numa" and so on. */
extern const char *const rule_scope_types[RULE_SCOPES];

enum rule_aggregation { AGGREGATE_UNSAID, AGGREGATE_SUM, AGGREGATE_AVG };
enum rule_statistic { RULE_AVG, RULE_MIN, RULE_MAX, RULE_STATISTICS };

extern const char *const rule_statistic_names[RULE_STATISTICS];

/* One metric of one subcluster, after overrides. */
struct threshold {
    const char *name, *unit_name; /* atoms */
    struct unit unit;
    const struct cockpit_name *ours; /* NULL unless it is ClusterCockpit's name for one of ours */
    enum rule_scope scope;
    enum rule_aggregation aggregation;
    enum rule_statistic statistic;
    struct limits limits; /* for a whole node, in the rule's unit */
    const char *fault;    /* NULL, or why the limits cannot be used */
    bool turned;          /* lower is better because its limits rise, though it does not say so */
    bool per_device;      /* the judge has found that its limits are those of one GPU */
};

/* Hosts with the same rules and the same hardware share one. */
struct ruleset {
    const char *subcluster;    /* an atom, or NULL */
    double parts[RULE_SCOPES]; /* that a node has; may be UNKNOWN */
    struct threshold *rules;
    size_t count;
};

/* Lives in the store, which must not be trimmed meanwhile. */
struct thresholds;

/* NULL if cluster is NULL, or configures no metric. others stands for the hosts that it does not
 * name, unless its profile is NULL. */
struct thresholds *thresholds_create(struct store *store, const struct rset *cluster,
                                     struct node others);

/* NULL if the host is in no subcluster. */
struct ruleset *thresholds_of(struct thresholds *thresholds, const char *host);

/* Whether the rule is about this metric (from rater_step): by its very name, or through the table,
 * in which case it may be one of two that are added. */
bool rule_names(const struct threshold *rule, const struct sample_metric *metric);

/* Turns a value of such a metric into the rule's unit. 0 if the units do not fit. */
double rule_factor(const struct threshold *rule, const struct sample_metric *metric);

/* Whether the rule takes the mean of the metric's values on a node, and not their sum. */
bool rule_averages(const struct threshold *rule, const struct sample_metric *metric);

/* The limits, in the metric's unit, for a whole host's value as series_total gives it. parts is
 * the number of values that it is made of, or 0 to go by the cluster. False if there are none that
 * can be used, or thresholds is NULL. */
bool thresholds_limits(struct thresholds *thresholds, const char *host,
                       const struct sample_metric *metric, size_t parts, struct limits *limits);

#endif
