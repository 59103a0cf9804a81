/* What a comparison adds to the rows that programs read. */
#include "jobs/report/comparison.h"

static const struct column scenario_columns[] = {
    {"scenario", .label = "scenario"},
    {"label"},
    {"baseline", .metric = "baseline", .help = "1 for the scenario that differences are from"},
    {"repeats", .metric = "repeats", .help = "replays that the figures are the mean of"},
    {"paired", .metric = "paired", .help = "1 if the repeats pair with the baseline's"},
    {"same_jobs", .metric = "same_jobs", .help = "1 if it ran the jobs that the baseline ran"},
    {"machine_gpus", .metric = "machine_gpus", .help = "GPUs of the machine"},
};

enum derived { INTERVAL, DIFFERENCE, DIFFERENCE_INTERVAL, CHANGE, DERIVED_COUNT };

static const struct {
    const char *name, *help;
} derived_kinds[DERIVED_COUNT] = {
    [INTERVAL] = {"interval", "half the width of a figure's 95% interval"},
    [DIFFERENCE] = {"difference", "a figure less the baseline's"},
    [DIFFERENCE_INTERVAL] = {"difference_interval",
                             "half the width of the difference's 95% interval"},
    [CHANGE] = {"change", "the difference as a share of the baseline's figure"},
};

void declare_compared(struct sink *sink, const struct scoreboard *board)
{
    SINK_COLUMNS(sink, scenario_columns);
    for (enum added_figure which = ADDED_REJECTED; which < ADDED_COUNT; which++) {
        const struct metric_kind *kind = &board->figures[added_figure(board, which)];
        const char *suffix = kind->unit == UNIT_SHARE ? "_ratio" : "";

        SINK_COLUMN(sink, kind->key, .metric = sink_say(sink, "%s%s", kind->key, suffix),
                    .help = kind->label);
    }
    for (size_t i = 0; i < DERIVED_COUNT; i++)
        ARRAY_EACH (const struct metric_kind, kind, board->figures, board->figure_count)
            SINK_COLUMN(sink, kind->key, .object = derived_kinds[i].name,
                        .metric = derived_kinds[i].name, .help = derived_kinds[i].help,
                        .label = "figure");
}

static struct cell derived_cell(const struct compared *compared, enum derived which)
{
    const double values[DERIVED_COUNT] = {[INTERVAL] = compared->interval,
                                          [DIFFERENCE] = compared->difference,
                                          [DIFFERENCE_INTERVAL] = compared->difference_interval,
                                          [CHANGE] =
                                              share_of_baseline(compared, compared->difference)};

    return is_known(values[which]) ? cell_number(values[which]) : ABSENT_CELL;
}

void add_compared(struct sink *sink, const struct scoreboard *board,
                  const struct scenario *scenario, size_t row)
{
    const struct compared *compared = compared_in(board, scenario, row);
    const bool is_paired = scenario->pairing == PAIRING_PAIRED;
    const bool has_repeats = scenario->pairing != PAIRING_NO_REPEATS;
    const bool same_jobs = (is_paired || !has_repeats) && !scenario->ran_other_jobs;

    SINK_ADD(sink, cell_string(scenario->text), cell_string(scenario->label),
             cell_flag(scenario == board->baseline), cell_count(scenario->replays.len),
             has_repeats ? cell_flag(is_paired) : NONE_CELL, cell_flag(same_jobs),
             cell_number(scenario->replays.at[0]->gpus));
    for (enum added_figure which = ADDED_REJECTED; which < ADDED_COUNT; which++)
        SINK_ADD(sink, cell_number(compared[added_figure(board, which)].mean));
    for (enum derived which = INTERVAL; which < DERIVED_COUNT; which++)
        for (size_t i = 0; i < board->figure_count; i++)
            SINK_ADD(sink, derived_cell(&compared[i], which));
}
