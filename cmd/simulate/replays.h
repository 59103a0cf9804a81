/* Replays the scenarios and their repeats, and writes the jobs. */
#ifndef RSETS_SIMULATE_REPLAYS_H
#define RSETS_SIMULATE_REPLAYS_H

#include "jobs/simulate/agreement.h"
#include "jobs/simulate/replay.h"
#include "jobs/workload/arrivals.h"
#include "simulate/scenarios.h"

/* What all scenarios start from. */
struct replay_input {
    const struct workload *workload;
    struct trace trace;
    struct machine_spec machine;
    const struct rset *unchanged_cluster; /* before nodes were added or removed */
    struct site *site;
    struct agreement *agreement; /* if set, it hears of each job of the only replay */
};

/* One replay runs in this process, and several in children. A load changes the site's times. */
bool scenarios_replay(struct cli *cli, const struct settings *settings,
                      const struct scenarios *scenarios, const struct replay_input *input,
                      struct error *err);

#endif
