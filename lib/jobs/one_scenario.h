/* The scenarios and repeats of a replay are the same jobs over again, so whatever sums jobs up or
 * learns from them takes only one. */
#ifndef RSETS_JOBS_ONE_SCENARIO_H
#define RSETS_JOBS_ONE_SCENARIO_H

#include "jobs/trace.h"

/* The first job of a replay. Starts zeroed. */
struct replay_start {
    uint64_t hash;
    double submit;
    bool has_job, is_past; /* a job of another submit time has come since */
};

/* Whether this is the replay's first job once more. Two runs that differ only in what their files
 * hold have the same scenario, and nothing else tells where the second begins. */
bool replay_starts_again(struct replay_start *start, const struct job *job);

/* What the first job was of. Starts zeroed. */
struct one_scenario {
    bool has_job, is_replay, has_warned;
    uint64_t hash;
    double repeat;
    struct replay_start start;
};

/* Fails on a job of another scenario or repeat than the first. A key "scenario" that no replay
 * wrote may mean anything, so that gets a warning. */
bool one_scenario_check(struct one_scenario *first, const char *file, const struct job *job,
                        struct error *err);

#endif
