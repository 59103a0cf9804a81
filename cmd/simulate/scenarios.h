/* The options of rsimulate, and the scenarios that they combine to. */
#ifndef RSETS_SIMULATE_SCENARIOS_H
#define RSETS_SIMULATE_SCENARIOS_H

#include "cli/prediction.h"
#include "jobs/simulate/simulate.h"

/* Of all the scenarios and their repeats. */
enum { MOST_REPLAYS = 10000 };

struct settings {
    struct strings policies, orders, loads; /* each argument is a list */
    struct strings site, add, remove;
    const char *cluster, *label;
    uint64_t depth, procs, repeats; /* 0 unless they are given */
    uint64_t seed;
    enum cpus_are cpus_are;
    enum correction correction;
    bool keep_overruns, keep_over_limit;
    bool agreement;
    const char *agreement_file;
    struct prediction_options prediction;
};

extern const char *const correction_names[3];

struct scenario {
    struct simulation_rules rules;
    const char *order_key, *order_jq; /* atoms; one of them if the order is the user's own */
    double load;
    const char *text;       /* what its jobs say; an atom */
    const char *rules_text; /* its policy, order and predictor alone */
};

NAMED_VECTOR(scenarios, struct scenario);

/* Each combination of policy, order, predictor and load, of which the last varies fastest. */
bool scenarios_list(const struct cli *cli, const struct settings *settings, const struct site *site,
                    struct scenarios *scenarios, struct error *err);

/* Fails if the jobs lack what a scenario's predictor or order goes by. */
bool scenarios_check_jobs(const struct scenarios *scenarios, const struct workload *workload,
                          const char *file, struct error *err);

/* Sets *ordering, which the caller destroys, only if the order is the user's own. */
bool scenario_make_ordering(const struct scenario *scenario, struct ordering **ordering,
                            struct error *err);

/* The space-separated names that the user's own orders read, and that are none of a job's keys. */
const char *scenarios_own_keys(struct store *store, const struct scenarios *scenarios);

#endif
