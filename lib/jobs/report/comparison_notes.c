#include "io/document.h"
#include "jobs/report/comparison.h"
#include "jobs/report/metrics_parts.h"

static void put_label(struct buffer *out, const struct scenario *scenario)
{
    put_char(out, '"');
    put_visible(out, atom_text(scenario->label));
    put_char(out, '"');
}

void put_comparison_key(struct buffer *out, const struct scoreboard *board)
{
    const bool has_changes = board->scenarios.len > 1;

    if (board->shared[0]) {
        put_string(out, "Every replay has ");
        put_visible(out, atom_text(board->shared));
        put_string(out, ".\n");
    }
    if (has_changes) {
        put_string(out, "Changes are from ");
        put_label(out, board->baseline);
        put_string(out, ". Times are in seconds, and pt is percentage points.\n");
    }
    if (board->has_repeats)
        put_string(out, "Each figure is the mean of the repeats, ± its 95% interval.\n");
    if (board->has_repeats && has_changes)
        put_string(out, "A change with ~ cannot be told from zero.\n");
}

static void put_other_jobs(struct buffer *out, const struct scenario *scenarios, size_t count)
{
    SCOPED struct buffer labels = {0};

    ARRAY_EACH (const struct scenario, scenario, scenarios, count) {
        const double rejected = (double)scenario->score.whole.states[JOB_REJECTED];

        if (!scenario->ran_other_jobs)
            continue;
        put_separator(&labels, ", ");
        put_label(&labels, scenario);
        if (rejected > 0)
            put_format(&labels, " (%.7g rejected)", rejected / (double)scenario->replays.len);
    }
    if (labels.len)
        put_format(out,
                   "These did not run the same jobs as the baseline: %s. Only jobs that ran have "
                   "a wait, so a machine that rejects jobs looks faster.\n",
                   buffer_string(&labels));
}

static void put_unpaired(struct buffer *out, const struct scenario *scenarios, size_t count,
                         enum repeat_pairing pairing)
{
    static const char *const causes[PAIRING_COUNT] = {[PAIRING_OTHER_SEED] = "another seed",
                                                      [PAIRING_OTHER_COUNT] = "other repeats",
                                                      [PAIRING_OTHER_JOBS] =
                                                          "other jobs in their repeats"};
    SCOPED struct buffer labels = {0};

    ARRAY_EACH (const struct scenario, scenario, scenarios, count) {
        if (scenario->pairing != pairing)
            continue;
        put_separator(&labels, ", ");
        put_label(&labels, scenario);
    }
    if (!labels.len)
        return;
    if (pairing == PAIRING_ONE_SIDED)
        put_format(out,
                   "These have no interval for their changes, which compare resampled jobs with "
                   "the trace as it was: %s.\n",
                   buffer_string(&labels));
    else
        put_format(out,
                   "These have %s than the baseline, so they are not paired with it, and the "
                   "intervals of their changes are wider: %s.\n",
                   causes[pairing], buffer_string(&labels));
}

static void put_missing_repeats(struct buffer *out, const struct scenario *scenarios, size_t count)
{
    SCOPED struct buffer labels = {0};

    ARRAY_EACH (const struct scenario, scenario, scenarios, count) {
        if (scenario->replays.len < 2 ||
            LAST(scenario->replays)->repeat <= (double)scenario->replays.len)
            continue;
        put_separator(&labels, ", ");
        put_label(&labels, scenario);
    }
    if (labels.len)
        put_format(out,
                   "These lack some repeats, as after a filter, and their means are over the "
                   "others: %s.\n",
                   buffer_string(&labels));
}

void put_comparison_doubts(struct buffer *out, const struct scenario *scenarios, size_t count)
{
    put_missing_repeats(out, scenarios, count);
    put_other_jobs(out, scenarios, count);
    for (enum repeat_pairing pairing = PAIRING_ONE_SIDED; pairing < PAIRING_COUNT; pairing++)
        put_unpaired(out, scenarios, count, pairing);
}

static void put_window_doubts(struct buffer *out, const struct scoreboard *board)
{
    const struct score *baseline = &board->baseline->score;
    bool other_count = false, other_window = false, other_end = false;

    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        const struct score *score = &scenario->score;

        other_count |= score->whole.of[METRIC_JOBS] != baseline->whole.of[METRIC_JOBS];
        other_window |= score->is_narrowed != baseline->is_narrowed;
        other_end |=
            fabs(score->whole.of[METRIC_MAKESPAN] / baseline->whole.of[METRIC_MAKESPAN] - 1) > 0.01;
    }
    if (baseline->scoring.trim && other_count)
        put_string(out, "Trimming goes by when jobs end, so it leaves each scenario other jobs.\n");
    if (other_window)
        put_string(out, "The scenarios' windows differ, which by itself changes utilisation and "
                        "loss of capacity.\n");
    else if (other_end && !is_known(baseline->scoring.until) && !baseline->scoring.trim)
        put_string(out, "Utilisation is taken up to each scenario's last end, so a longer makespan "
                        "lowers it.\n");
}

void put_comparison_gaps(struct buffer *out, const struct scoreboard *board)
{
    struct text line;

    put_window_doubts(out, board);
    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        struct score score = scenario->replays.at[0]->score;
        SCOPED struct buffer notes = {0};

        /* No figure in the tables needs these. */
        score.whole.gaps[GAP_LIMIT] = score.whole.gaps[GAP_CPU_TIME] = 0;
        put_window_note(&notes, &scenario->score);
        put_score_notes(&notes, &score);
        for (struct text rest = buffer_text(&notes); text_line(&rest, &line);) {
            put_visible(out, atom_text(scenario->label));
            put_string(out, ": ");
            put_text(out, line);
            put_char(out, '\n');
        }
    }
}
