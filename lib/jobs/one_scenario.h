/* The scenarios and repeats of a replay are the same jobs over again, so whatever sums jobs up or
 * learns from them takes only one. */
#ifndef RSETS_JOBS_ONE_SCENARIO_H
#define RSETS_JOBS_ONE_SCENARIO_H

#include "jobs/trace.h"

/* What the first job was of. Starts zeroed. */
struct one_scenario {
    bool has_job, is_replay, has_warned;
    uint64_t hash;
    double repeat;
};

/* Fails on a job of another scenario or repeat than the first. A key "scenario" that no replay
 * wrote may mean anything, so that gets a warning. */
bool one_scenario_check(struct one_scenario *first, const char *file, const struct job *job,
                        struct error *err);

#endif
