/* The scenarios and repeats of a replay are the same jobs over again, so whatever sums jobs up or
 * learns from them takes only one. */
#ifndef RSETS_JOBS_ONE_SCENARIO_H
#define RSETS_JOBS_ONE_SCENARIO_H

#include "base/datetime.h"
#include "base/map.h"
#include "jobs/trace.h"

/* The runs of one scenario that have come. Starts zeroed. */
struct replay_indices {
    struct map words; /* of the present run: from replay_index / 64 to a place in bits */
    VECTOR(uint64_t) bits;
    struct period submits; /* its first and last */
    struct period gap;     /* between earlier runs; its submits must lie within */
    VECTOR(struct period) earlier;
};

/* Whether the job is of a second run, whose time overlaps that of an earlier one. Two runs that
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
