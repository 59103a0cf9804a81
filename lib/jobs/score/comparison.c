#include "jobs/score/comparison.h"

#include "jobs/score/interval.h"
#include "jobs/score/parts.h"

#include <stdlib.h>

enum { MOST_SCENARIOS = 1000 };

static const struct metric_kind added_kinds[ADDED_COUNT] = {
    [ADDED_REJECTED] = {"rejected", "jobs rejected", UNIT_COUNT},
    [ADDED_GPU_UTILISATION] = {"gpu_utilisation", "GPU utilisation", UNIT_SHARE},
    [ADDED_UNDERPREDICTED] = {"underpredicted", "jobs underpredicted", UNIT_COUNT},
};

static struct scenario *scenario_of(struct scoreboard *board, const struct scored_replay *replay)
{
    VECTOR_EACH (struct scenario, scenario, board->scenarios) {
        const struct scored_replay *first = scenario->replays.at[0];

        if (first->file == replay->file && first->scenario == replay->scenario)
            return scenario;
    }
    PUSH(board->scenarios,
         (struct scenario){.text = replay->scenario ? replay->scenario : "recorded"});
    return &LAST(board->scenarios);
}

static int by_repeat(const void *left, const void *right)
{
    const struct scored_replay *a = *(struct scored_replay *const *)left,
                               *b = *(struct scored_replay *const *)right;

    return ORDER(a->repeat, b->repeat);
}

static bool add_replay(struct scoreboard *board, struct scored_replay *replay, struct error *err)
{
    struct scenario *scenario = scenario_of(board, replay);

    PUSH(scenario->replays, replay);
    const struct scored_replay *first = scenario->replays.at[0];

    if (board->scenarios.len > MOST_SCENARIOS)
        return FAIL(err, "at most %d scenarios can be compared", MOST_SCENARIOS);
    if (is_known(first->repeat) != is_known(replay->repeat))
        return FAIL(err, "%s: the scenario \"%.*s\" has jobs with a repeat and jobs without one",
                    replay->trace.name, SHOWN(text_of(scenario->text)));
    if (!same_number(first->score.machine, replay->score.machine))
        return FAIL(err, "%s: the repeats of the scenario \"%.*s\" have different machines",
                    replay->trace.name, SHOWN(text_of(scenario->text)));
    board->has_repeats |= scenario->replays.len > 1;
    return true;
}

bool scoreboard_begin(struct scoreboard *board, const struct replays *replays, struct error *err)
{
    const struct score *score = &replays->all.at[0]->score;

    for (size_t i = 0; i < replays->all.len; i++)
        if (!add_replay(board, replays->all.at[i], err))
            return false;
    VECTOR_EACH (struct scenario, scenario, board->scenarios)
        sort_items(scenario->replays.at, scenario->replays.len, sizeof(struct scored_replay *),
                   by_repeat);
    board->figure_count = score->metric_count + ADDED_COUNT;
    board->figures = store_array(replays->store, board->figure_count, sizeof *board->figures);
    memcpy(board->figures, score->metrics, score->metric_count * sizeof *score->metrics);
    memcpy(board->figures + score->metric_count, added_kinds, sizeof added_kinds);
    board->baseline = board->scenarios.at;
    scoreboard_label(board, replays->store);
    return true;
}

static enum repeat_pairing pairing_of(const struct scenario *a, const struct scenario *b)
{
    const bool is_repeated = is_known(a->replays.at[0]->repeat);
    const struct text seed = text_of("seed");

    if (is_repeated != is_known(b->replays.at[0]->repeat))
        return PAIRING_ONE_SIDED;
    if (!is_repeated)
        return PAIRING_NO_REPEATS;
    if (!text_equal(scenario_setting(a, seed), scenario_setting(b, seed)))
        return PAIRING_OTHER_SEED;
    if (a->replays.len != b->replays.len)
        return PAIRING_OTHER_COUNT;
    for (size_t i = 0; i < a->replays.len; i++) {
        if (a->replays.at[i]->repeat != b->replays.at[i]->repeat)
            return PAIRING_OTHER_COUNT;
        if (a->replays.at[i]->all_jobs != b->replays.at[i]->all_jobs)
            return PAIRING_OTHER_JOBS;
    }
    return PAIRING_PAIRED;
}

static bool goes_pair_by_pair(const struct scenario *scenario)
{
    return scenario->pairing == PAIRING_NO_REPEATS || scenario->pairing == PAIRING_PAIRED;
}

static bool ran_other_jobs(const struct scenario *scenario, const struct scenario *baseline)
{
    /* Different resamplings have different jobs anyway, so there only a rejection tells. */
    if (!goes_pair_by_pair(scenario))
        return scenario->score.whole.states[JOB_REJECTED] ||
               baseline->score.whole.states[JOB_REJECTED];
    for (size_t i = 0; i < scenario->replays.len; i++)
        if (scenario->replays.at[i]->jobs_run != baseline->replays.at[i]->jobs_run)
            return true;
    return false;
}

NAMED_VECTOR(group_list, struct figures);

/* Each group that any replay has, with only its value. */
static struct group_list list_groups(const struct scoreboard *board)
{
    struct group_list groups = {0};
    SCOPED_MAP struct map seen = {0};

    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        for (size_t i = 0; i < scenario->replays.len; i++) {
            const struct score *score = &scenario->replays.at[i]->score;

            ARRAY_EACH (const struct figures, group, score->groups, score->group_count)
                if (map_add(&seen, BYTES_OF(group->value)))
                    PUSH(groups, (struct figures){.value = group->value});
        }
    }
    SORT(groups, groups_order);
    return groups;
}

/* What a row's figures are in one replay; NULL if it lacks the group. */
static const struct figures *find_row(const struct scored_replay *replay,
                                      const struct score *layout, size_t row)
{
    const struct score *score = &replay->score;

    if (!row)
        return &score->whole;
    if (!score->group_count)
        return NULL;
    return bsearch(&layout->groups[row - 1], score->groups, score->group_count,
                   sizeof *score->groups, groups_order);
}

/* A group without jobs has none of what is counted, and no mean of anything. */
static double figure_of(const struct scored_replay *replay, const struct figures *figures,
                        size_t figure)
{
    static const bool counted[METRIC_COUNT] = {
        [METRIC_JOBS] = true,       [METRIC_CPU_SECONDS] = true, [METRIC_AREA] = true,
        [METRIC_THROUGHPUT] = true, [METRIC_UTILISATION] = true, [METRIC_PEAK_BUSY] = true,
        [METRIC_WASTED] = true};
    const struct score *score = &replay->score;

    if (figures)
        return figures->of[figure];
    const bool is_counted =
        figure >= score->metric_count || (figure < METRIC_COUNT && counted[figure]);

    return is_counted && is_known(score->whole.of[figure]) ? 0 : UNKNOWN;
}

/* One row of one scenario, in each of its replays. */
struct repeated_row {
    const struct scenario *scenario;
    VECTOR(const struct figures *) rows;
};

static void find_rows(struct repeated_row *repeats, const struct score *layout, size_t row)
{
    repeats->rows.len = 0;
    for (size_t i = 0; i < repeats->scenario->replays.len; i++)
        PUSH(repeats->rows, find_row(repeats->scenario->replays.at[i], layout, row));
}

static double value_in(const struct repeated_row *repeats, size_t repeat, size_t figure)
{
    if (repeat >= repeats->rows.len)
        return UNKNOWN;
    return figure_of(repeats->scenario->replays.at[repeat], repeats->rows.at[repeat], figure);
}

static struct moments moments_of(const struct repeated_row *repeats, size_t figure)
{
    struct moments moments = {0};

    for (size_t i = 0; i < repeats->rows.len; i++)
        moments_add(&moments, value_in(repeats, i, figure));
    return moments;
}

/* The baseline's mean is uncertain too. So the interval of the ratio R of two means is that of the
 * mean of own - R * base, over the baseline's mean: the delta method. */
static double change_interval(struct t_table *table, const struct repeated_row *own,
                              const struct repeated_row *base, size_t figure,
                              const struct compared *compared)
{
    if (!(compared->baseline > 0))
        return UNKNOWN;
    const double ratio = 1 + compared->difference / compared->baseline;

    if (!goes_pair_by_pair(own->scenario)) {
        const struct moments values = moments_of(own, figure);
        struct moments scaled = moments_of(base, figure);

        scaled.squares *= ratio * ratio;
        return interval_of_difference(table, &values, &scaled) / compared->baseline;
    }
    struct moments residuals = {0};

    for (size_t i = 0; i < own->rows.len; i++)
        moments_add(&residuals, value_in(own, i, figure) - ratio * value_in(base, i, figure));
    return interval_of_mean(table, &residuals) / compared->baseline;
}

static struct compared compare(struct t_table *table, const struct repeated_row *own,
                               const struct repeated_row *base, size_t figure)
{
    const struct moments values = moments_of(own, figure);
    struct moments baseline = {0}, differences = {0};
    struct compared result = {moments_mean(&values),
                              interval_of_mean(table, &values),
                              UNKNOWN,
                              UNKNOWN,
                              UNKNOWN,
                              UNKNOWN};

    if (own->scenario == base->scenario)
        return result;
    if (!goes_pair_by_pair(own->scenario)) {
        baseline = moments_of(base, figure);
        result.baseline = moments_mean(&baseline);
        result.difference = result.mean - result.baseline;
        result.difference_interval = interval_of_difference(table, &values, &baseline);
        result.change_interval = change_interval(table, own, base, figure, &result);
        return result;
    }
    for (size_t i = 0; i < own->rows.len; i++) {
        const double from = value_in(base, i, figure), to = value_in(own, i, figure);

        moments_add(&differences, to - from);
        if (is_known(to))
            moments_add(&baseline, from);
    }
    result.baseline = moments_mean(&baseline);
    result.difference = moments_mean(&differences);
    result.difference_interval = interval_of_mean(table, &differences);
    result.change_interval = change_interval(table, own, base, figure, &result);
    return result;
}

static void add_counts(struct figures *total, const struct figures *figures)
{
    for (size_t i = 0; i < JOB_STATE_COUNT; i++)
        total->states[i] += figures->states[i];
    for (size_t i = 0; i < GAP_COUNT; i++)
        total->gaps[i] += figures->gaps[i];
}

static void begin_score(struct scenario *scenario, const struct group_list *groups,
                        struct store *store)
{
    const struct score *first = &scenario->replays.at[0]->score;
    struct score *score = &scenario->score;

    *score = *first;
    score->whole = (struct figures){0};
    score->groups = store_copy(store, groups->at, groups->len, sizeof *groups->at);
    score->group_count = groups->len;
    for (size_t i = 1; i < scenario->replays.len; i++) {
        score->from = score->to = UNKNOWN;
        score->is_narrowed = false;
        for (size_t why = 0; why < EXCLUSION_COUNT; why++)
            score->excluded[why] += scenario->replays.at[i]->score.excluded[why];
    }
}

static void work_out(const struct scoreboard *board, struct scenario *scenario, struct store *store,
                     struct t_table *table)
{
    struct repeated_row own = {scenario}, base = {board->baseline};
    struct score *score = &scenario->score;
    const size_t count = board->figure_count;

    scenario->compared =
        store_array(store, (score->group_count + 1) * count, sizeof *scenario->compared);
    for (size_t row = 0; row <= score->group_count; row++) {
        struct figures *figures = row ? &score->groups[row - 1] : &score->whole;
        struct compared *compared = compared_in(board, scenario, row);

        find_rows(&own, score, row);
        find_rows(&base, score, row);
        figures->of = store_array(store, count, sizeof *figures->of);
        for (size_t i = 0; i < count; i++) {
            compared[i] = compare(table, &own, &base, i);
            figures->of[i] = compared[i].mean;
        }
        for (size_t i = 0; i < own.rows.len; i++)
            if (own.rows.at[i])
                add_counts(figures, own.rows.at[i]);
    }
    free(own.rows.at);
    free(base.rows.at);
}

void scoreboard_work_out(struct scoreboard *board, struct store *store)
{
    SCOPED struct group_list groups = list_groups(board);
    SCOPED struct t_table table = {0};

    VECTOR_EACH (struct scenario, scenario, board->scenarios) {
        scenario->pairing = pairing_of(scenario, board->baseline);
        begin_score(scenario, &groups, store);
        work_out(board, scenario, store, &table);
    }
    VECTOR_EACH (struct scenario, scenario, board->scenarios)
        scenario->ran_other_jobs = ran_other_jobs(scenario, board->baseline);
}

void scoreboard_free(struct scoreboard *board)
{
    VECTOR_EACH (struct scenario, scenario, board->scenarios)
        free(scenario->replays.at);
    free(board->scenarios.at);
}
