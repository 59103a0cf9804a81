/* The scenarios and repeats of a replay are the same jobs over again, so whatever sums jobs up or
 * learns from them takes only one. */
#ifndef RSETS_JOBS_ONE_SCENARIO_H
#define RSETS_JOBS_ONE_SCENARIO_H

#include "base/datetime.h"
#include "base/map.h"
#include "jobs/trace.h"

struct index_word {
    uint64_t word; /* replay_index / 64 */
    uint64_t bits;
};

/* The runs of one scenario that have come. Starts zeroed. */
struct replay_indices {
    /* The jobs since the index last fell. They may yet prove to be the start of the next run. */
    VECTOR(struct index_word) rising;
    struct period rising_submits;
    uint64_t last; /* index */

    /* The present run's other jobs, which are settled. */
    struct map words; /* to places in bits */
    VECTOR(uint64_t) bits;
    struct period submits;

    VECTOR(struct period) earlier;
    struct period gap; /* between those runs, in which the present one lies */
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
