/* The figures that only a comparison gives. */
#include "base/datetime.h"
#include "jobs/score/parts.h"
#include "jobs/score/replays.h"

struct added_sums {
    double gpu_seconds, underpredicted;
};

/* After the last arrival the machine only empties, and a job without GPUs may draw that out. Where
 * the jobs all come at the start, as a campaign's do, there is nothing else to measure. */
static double gpu_window_end(const struct score *score, const struct score_group *group)
{
    const double last = score->scorer->coverage.last_arrival;

    if (is_known(score->scoring.until) || !(last - score->from > (score->to - score->from) / 10))
        return group->to;
    return fmax(fmin(group->to, last), group->from);
}

static void add_gpu_time(const struct score *score, struct added_sums *sums, uint32_t number,
                         const struct gpu_span *held)
{
    const struct score_group *group = &score->scorer->groups.at[number];
    const struct job_span *span = &score->spans.at[held->span];
    const double to = gpu_window_end(score, group);
    const double seconds = fmin(span_release(span), to) - fmax(span->start, group->from);

    if (is_known(span->start) && seconds > 0)
        sums[number].gpu_seconds += held->gpus * seconds;
}

/* A day counts what ran in it, whenever that arrived. */
static void add_to_days(const struct score *score, struct added_sums *sums,
                        const struct gpu_span *held)
{
    const struct scorer *scorer = score->scorer;
    const struct job_span *span = &score->spans.at[held->span];
    /* A day is not always 24 hours long, so the search starts one early. */
    const double early = fmax((span->start - score->from) / SECONDS_PER_DAY - 1, 0);

    for (size_t i = (size_t)fmin(early, (double)scorer->days.len); i < scorer->days.len; i++) {
        if (scorer->groups.at[scorer->days.at[i]].from >= span_release(span))
            break;
        add_gpu_time(score, sums, scorer->days.at[i], held);
    }
}

static void sum_up(const struct scored_replay *replay, struct added_sums *sums)
{
    const struct score *score = &replay->score;

    VECTOR_EACH (const struct gpu_span, held, replay->gpu_spans) {
        add_gpu_time(score, sums, WHOLE_GROUP, held);
        if (score->scoring.by == BY_DAY)
            add_to_days(score, sums, held);
        else if (score->scoring.by != BY_NOTHING)
            add_gpu_time(score, sums, score->spans.at[held->span].group, held);
    }
    for (size_t i = 0; i < replay->underpredicted.len; i++) {
        const struct job_span *span = &score->spans.at[replay->underpredicted.at[i]];

        sums[WHOLE_GROUP].underpredicted += span->scored;
        if (span->group != WHOLE_GROUP)
            sums[span->group].underpredicted += span->scored;
    }
}

static void extend(const struct scored_replay *replay, struct figures *figures,
                   const struct added_sums *sums, size_t number)
{
    const struct score *score = &replay->score;
    const struct score_group *group = &score->scorer->groups.at[number];
    double *of = store_array(score->scorer->store, score->metric_count + ADDED_COUNT, sizeof *of);
    const double window = gpu_window_end(score, group) - group->from;
    double *added = of + score->metric_count;

    memcpy(of, figures->of, score->metric_count * sizeof *of);
    figures->of = of;
    added[ADDED_REJECTED] = (double)figures->states[JOB_REJECTED];
    added[ADDED_GPU_UTILISATION] = added[ADDED_UNDERPREDICTED] = UNKNOWN;
    if (replay->has_gpus && is_known(of[METRIC_PEAK_BUSY]))
        added[ADDED_GPU_UTILISATION] = ratio_of(sums[number].gpu_seconds, replay->gpus * window);
    if (replay->has_predictions)
        added[ADDED_UNDERPREDICTED] = sums[number].underpredicted;
}

void replay_add_figures(struct scored_replay *replay)
{
    struct score *score = &replay->score;
    SCOPED struct added_sums *sums = memory_array(score->scorer->groups.len, sizeof *sums);

    sum_up(replay, sums);
    extend(replay, &score->whole, sums, WHOLE_GROUP);
    ARRAY_EACH (struct figures, group, score->groups, score->group_count) {
        size_t number = NAMELESS_GROUP;

        if (group->value)
            number = map_find(&score->scorer->numbers, atom_text(group->value));
        extend(replay, group, sums, number);
    }
}
