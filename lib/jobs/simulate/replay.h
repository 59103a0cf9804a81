/* Replays one scenario: a workload, on a machine, under rules. */
#ifndef RSETS_JOBS_SIMULATE_REPLAY_H
#define RSETS_JOBS_SIMULATE_REPLAY_H

#include "jobs/simulate/simulate.h"
#include "jobs/trace.h"

/* The nodes of cluster, or if that is NULL a pool of the trace's size. */
struct machine_spec {
    struct store *store;
    const struct rset *cluster;
    const char *cluster_name; /* for messages */
    enum cpus_are cpus_are;
};

/* trace is given the machine's size before the first job goes to take, which gets them all, in
 * submit order. After a failure it may have had some. */
bool replay_workload(const struct workload *workload, const struct machine_spec *spec,
                     const struct simulation_rules *rules, struct trace *trace, replayed_fn *take,
                     void *context, struct error *err);

#endif
