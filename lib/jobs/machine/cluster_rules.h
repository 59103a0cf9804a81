/* A cluster under a site's rules: what each job asks of it, and which nodes the plan may choose
 * from. Private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_RULES_H
#define RSETS_JOBS_MACHINE_CLUSTER_RULES_H

#include "jobs/machine/cluster_ledger.h"
#include "jobs/machine/cluster_switches.h"
#include "jobs/machine/machine.h"

/* So many nodes of one size. */
struct node_kind {
    struct amounts size;
    uint64_t count;
};

struct cluster_rules {
    struct store *store;
    struct stock *stock;
    const struct site *site;   /* NULL unless it has a configuration */
    struct calendar *calendar; /* may be NULL */
    struct ledger *ledger;
    struct switches *switches;

    const struct amounts *sizes;
    size_t count, words;
    VECTOR(struct node_kind) kinds;
    const uint64_t *all;                     /* a bit for each node */
    const uint32_t *grains[SELECT_NODE + 1]; /* NULL where it is one CPU on every node */
    size_t without_memory;                   /* how many nodes do not tell theirs */
    uint64_t gpus, most_cpus;                /* of the cluster, and of its largest node */
    uint64_t most_shares;                    /* of a GPU */
    bool lists_gpus, knows_types;
    bool limits_partitions; /* some partition may have only some of a node's CPUs */

    /* Only the calendar keeps a job from a node that its demand allows, and then from all of it. */
    bool plain;
    bool has_preferences; /* some job may prefer some nodes */

    uint64_t *open, *light, *grouped; /* scratch: nodes that are tried */
    struct stretches partial;
};

/* site may be NULL. It and the stock must outlive the rules. Warns of what they cannot honour. */
struct cluster_rules *cluster_rules_create(struct stock *stock, const struct site *site,
                                           const struct workload_survey *survey, struct error *err);
void cluster_rules_destroy(struct cluster_rules *rules);

/* Whether a job gets just the CPUs that it asks for, anywhere. */
bool rules_only_count(const struct cluster_rules *rules);

struct partition_nodes {
    const uint64_t *nodes; /* a bit for each */
    size_t count;
    struct amounts size;
};

/* The job's partitions; all nodes if the set does not have them. */
const struct partition_nodes *rules_partition(struct cluster_rules *rules, const struct job *job);

/* Adds to closed the nodes that a job could get of its partition, or of its reservation. */
void rules_close(struct cluster_rules *rules, const struct job_request *request,
                 const struct job *job, uint64_t *closed);

/* From cluster_request.c. */

/* eligible are the nodes that the job's partition and features allow, or NULL for all. */
struct asked rules_ask(struct cluster_rules *rules, const struct job *job, double cores,
                       const uint64_t *eligible);
struct job_request rules_request(struct cluster_rules *rules, const struct asked *asked);

/* Whether the demand fits these nodes, or NULL for all, while they are idle. */
bool rules_fit_idle(const struct cluster_rules *rules, const struct demand *demand,
                    const uint64_t *nodes);

/* The same within one fabric or block. */
bool rules_fit_together(struct cluster_rules *rules, const struct job_request *request,
                        const uint64_t *nodes);

/* Puts in err which of the rules keeps a job from ever running. False if it is too large anyway. */
bool rules_explain(struct cluster_rules *rules, const struct job_request *request,
                   const struct job *job, struct error *err);

/* From cluster_choice.c. */

enum start_prospect rules_prospect(struct cluster_rules *rules, const struct job_request *request,
                                   double now);

enum choice { CHOOSE_ANY, CHOOSE_BEST };

/* As cluster_plan_now, without the nodes in closed unless that is NULL. */
struct booking *rules_choose_now(struct cluster_rules *rules, struct cluster_plan *plan,
                                 const struct job_request *request, double now, double until,
                                 const uint64_t *closed, enum choice choice);

/* Whether that may choose better nodes than the next function does. */
bool rules_prefer(const struct cluster_rules *rules, const struct job_request *request);

/* As cluster_plan_earliest. NULL if there is no such time, as far as can be known now. */
struct booking *rules_choose_earliest(struct cluster_rules *rules, struct cluster_plan *plan,
                                      const struct job_request *request, double from,
                                      double duration);

/* As cluster_plan_hold. False, with no hold, where it is not enough to count nodes. nodes has room
 * for a bit each, and is the same for all holds in one plan. */
bool rules_hold(struct cluster_rules *rules, struct cluster_plan *plan,
                const struct job_request *request, double now, double duration, uint64_t *nodes,
                double *start);

#endif
