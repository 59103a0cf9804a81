/* Sorts the jobs of files into replays, and scores each apart. A replay is a file's jobs of one
 * scenario and repeat; the jobs without a scenario count as one too. As soon as there are two to
 * compare, only the figures of a finished replay are kept, so memory follows the largest. */
#ifndef RSETS_JOBS_SCORE_REPLAYS_H
#define RSETS_JOBS_SCORE_REPLAYS_H

#include "jobs/one_scenario.h"
#include "jobs/score/score.h"

/* In a comparison, these follow the score's own figures. */
enum added_figure { ADDED_REJECTED, ADDED_GPU_UTILISATION, ADDED_UNDERPREDICTED, ADDED_COUNT };

struct gpu_span {
    size_t span;
    double gpus;
};

struct scored_replay {
    size_t file, number;  /* number counts the replays as they began */
    const char *scenario; /* an atom, or NULL */
    double repeat;        /* or UNKNOWN */
    struct trace trace;
    struct score score;
    double gpus;           /* the machine's, or UNKNOWN */
    struct sketch *sketch; /* see replays.sketch */

    /* Equal for the same jobs in any order: all of them, and those that ran. */
    uint64_t all_jobs, jobs_run;

    enum replay_stage { REPLAY_READING, REPLAY_READ, REPLAY_SCORED, REPLAY_CONDENSED } stage;
    VECTOR(struct gpu_span) gpu_spans;
    VECTOR(size_t) underpredicted; /* spans */
    bool has_gpus, has_predictions;
};

struct replay_file {
    struct scored_replay *recorded, *current; /* either may be NULL */
    struct replay_indices seen;               /* of the current one */
    size_t count;
    const char *overfull; /* the last scenario that was said not to fit its machine */
};

/* Starts zeroed, but for the first four. */
struct replays {
    struct store *store;
    struct scoring scoring; /* in a comparison, its machine is only for jobs that name none */
    double gpus;            /* of that machine, or UNKNOWN */

    /* Optional. Keeps, on the heap, what a page draws of a replay's jobs. */
    struct sketch *(*sketch)(const struct score *score);

    VECTOR(struct scored_replay *) all;
    VECTOR(struct replay_file) files;
    struct map begun;
    bool differ; /* in scenario or repeat, so that they are compared */
};

/* Files are numbered from 0 as they are opened. */
void replays_open_file(struct replays *replays);

/* Fails if the jobs of a replay do not stand together. */
bool replays_add(struct replays *replays, size_t file, const struct trace *trace,
                 const struct job *job, struct error *err);
bool replays_close_file(struct replays *replays, size_t file, const struct trace *trace,
                        struct error *err);

/* Scores the rest, and puts them in the order of the files. Unless they differ, each file has one
 * replay, whose score is whole. */
bool replays_end(struct replays *replays, struct error *err);
void replays_free(struct replays *replays);

/* Gives the figures of the whole and of each group those of enum added_figure. */
void replay_add_figures(struct scored_replay *replay);

#endif
