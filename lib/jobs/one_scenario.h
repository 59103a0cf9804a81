/* The scenarios and repeats of a replay are the same jobs over again, so whatever sums jobs up or
 * learns from them takes only one. */
#ifndef RSETS_JOBS_ONE_SCENARIO_H
#define RSETS_JOBS_ONE_SCENARIO_H

#include "base/map.h"
#include "jobs/trace.h"

/* The values of replay_index that have come. Starts zeroed. */
struct replay_indices {
    struct map words; /* from index / 64 to a place in bits */
    VECTOR(uint64_t) bits;
    double last_submit;
};

/* Whether the job is of a second run, whose time overlaps that of the jobs so far. Two runs that
 * differ only in what their files hold have the same scenario. */
bool is_second_replay(struct replay_indices *seen, const struct job *job);

/* Leaves it zeroed. */
void replay_indices_free(struct replay_indices *seen);

/* What the first job was of. Starts zeroed. */
struct one_scenario {
    bool has_job, is_replay, has_warned;
    uint64_t hash;
    double repeat;
    struct replay_indices seen;
};

/* Fails on a job of another scenario or repeat than the first. A key "scenario" that no replay
 * wrote may mean anything, so that gets a warning. */
bool one_scenario_check(struct one_scenario *first, const char *file, const struct job *job,
                        struct error *err);
void one_scenario_free(struct one_scenario *first);

#endif
