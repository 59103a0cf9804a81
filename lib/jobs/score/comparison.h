/* Scenarios side by side: each figure's mean over the repeats, and its difference from the
 * baseline's. rmetrics(1) says what the intervals mean. */
#ifndef RSETS_JOBS_SCORE_COMPARISON_H
#define RSETS_JOBS_SCORE_COMPARISON_H

#include "jobs/score/replays.h"

/* Any may be UNKNOWN. An interval is given as half its width. */
struct compared {
    double mean, interval;
    double difference, difference_interval;
    double baseline;        /* the mean that the difference is from */
    double change_interval; /* of the difference as a share of the baseline */
};

/* How a scenario's repeats stand to the baseline's. */
enum repeat_pairing {
    PAIRING_NO_REPEATS,
    PAIRING_PAIRED,
    PAIRING_ONE_SIDED, /* only one of the two has repeats */
    PAIRING_OTHER_SEED,
    PAIRING_OTHER_COUNT,
    PAIRING_OTHER_JOBS,
    PAIRING_COUNT
};

struct scenario {
    const char *text;                       /* "recorded" for jobs that have none */
    const char *label;                      /* what tells it from the others */
    VECTOR(struct scored_replay *) replays; /* by their repeat */
    enum repeat_pairing pairing;
    bool ran_other_jobs; /* than the baseline */

    /* The figures are means, and the counts are totals over the replays. It has every group that
     * any scenario has, and no jobs. */
    struct score score;
    struct compared *compared; /* see compared_in */
};

struct scoreboard {
    VECTOR(struct scenario) scenarios;
    const struct scenario *baseline;
    struct metric_kind *figures; /* a score's, and then the added ones */
    size_t figure_count;
    const char *shared; /* the settings that every replayed scenario has; may be empty */
    bool has_repeats;
};

/* Row 0 is the whole, and the groups follow. */
static inline struct compared *compared_in(const struct scoreboard *board,
                                           const struct scenario *scenario, size_t row)
{
    return scenario->compared + row * board->figure_count;
}

static inline size_t added_figure(const struct scoreboard *board, enum added_figure which)
{
    return board->figure_count - ADDED_COUNT + which;
}

/* The replays differ and have ended. They must outlive the board, which starts zeroed. */
bool scoreboard_begin(struct scoreboard *board, const struct replays *replays, struct error *err);

/* The name is a label, a scenario's text, some of its settings, or a file. Without this call the
 * baseline is the first scenario. */
bool scoreboard_choose_baseline(struct scoreboard *board, const char *name, struct error *err);

void scoreboard_work_out(struct scoreboard *board, struct store *store);
void scoreboard_free(struct scoreboard *board);

/* For scoreboard_begin: sets the labels, and what the scenarios share. */
void scoreboard_label(struct scoreboard *board, struct store *store);

/* The scenario's KEY=VALUE, or an empty text. */
struct text scenario_setting(const struct scenario *scenario, struct text key);

#endif
