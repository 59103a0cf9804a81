#include "jobs/score/replays.h"

#include "jobs/score/parts.h"

#include <stdlib.h>

enum { MOST_REPLAYS = 100000 };

void replays_open_file(struct replays *replays)
{
    PUSH(replays->files, (struct replay_file){0});
}

static struct scored_replay *begin_replay(struct replays *replays, size_t file,
                                          const struct trace *trace, const struct job *job)
{
    struct scored_replay *replay = memory_array(1, sizeof *replay);

    *replay = (struct scored_replay){
        .file = file, .number = replays->all.len, .repeat = UNKNOWN, .trace = *trace};
    if (job->scenario.len) {
        replay->scenario = atom(replays->store, job->scenario);
        replay->repeat = job->repeat;
    }
    PUSH(replays->all, replay);
    replays->files.at[file].count++;
    const struct scored_replay *first = replays->all.at[0];

    /* Two runs of one scenario may differ in what their inputs held. */
    if (replay != first && (replay->scenario || first->scenario)) {
        replays->differ = true;
        replays->scoring.keep_names = false;
    }
    score_begin(&replay->score, replays->store, &replays->scoring);
    return replay;
}

static bool score_replay(const struct replays *replays, struct scored_replay *replay,
                         struct error *err)
{
    const struct trace *trace = &replay->trace;
    const double sizes[SCORE_RESOURCE_COUNT] = {trace->cores, trace->nodes, trace->gpus};
    struct scoring *scoring = &replay->score.scoring;

    replay->gpus = known_or(replays->gpus, trace->gpus);
    /* The machine may be the very thing in which the scenarios differ. */
    if (replays->differ && replay->scenario) {
        scoring->machine = known_or(sizes[scoring->resource], scoring->machine);
        replay->gpus = known_or(trace->gpus, replays->gpus);
    }
    replay->stage = REPLAY_SCORED;
    struct replay_file *file = &replays->files.at[replay->file];
    struct error quiet = {0};

    /* Each repeat would have the same warning, with another number. */
    if (replay->scenario && replay->scenario == file->overfull)
        return score_end(&replay->score, trace, &quiet) || FAIL(err, "%s", quiet.message);
    if (!score_end(&replay->score, trace, err))
        return false;
    if (replay->score.whole.of[METRIC_PEAK_BUSY] > replay->score.machine)
        file->overfull = replay->scenario;
    return true;
}

static void condense(const struct replays *replays, struct scored_replay *replay)
{
    struct score *score = &replay->score;

    replay_add_figures(replay);
    if (replays->sketch)
        replay->sketch = replays->sketch(score);
    free(replay->gpu_spans.at);
    free(replay->underpredicted.at);
    replay->gpu_spans.at = NULL;
    replay->underpredicted.at = NULL;
    score_drop_jobs(score);
    replay->stage = REPLAY_CONDENSED;
}

/* Which machine a scenario is scored on is known only once there is another, or the input ends. */
static bool settle(const struct replays *replays, struct scored_replay *replay, bool at_end,
                   struct error *err)
{
    const bool may_score = at_end || replays->differ || !replay->scenario;

    if (replay->stage == REPLAY_READ && may_score && !score_replay(replays, replay, err))
        return false;
    if (replay->stage == REPLAY_SCORED && replays->differ)
        condense(replays, replay);
    return true;
}

static bool settle_all(const struct replays *replays, bool at_end, struct error *err)
{
    for (size_t i = 0; i < replays->all.len; i++)
        if (!settle(replays, replays->all.at[i], at_end, err))
            return false;
    return true;
}

static bool fail_in_replay(const struct scored_replay *replay, struct error *err)
{
    if (is_known(replay->repeat))
        return FAIL_IN(err, "repeat %.15g of the scenario \"%.240s\" ", replay->repeat,
                       replay->scenario);
    return FAIL_IN(err, "the scenario \"%.240s\" ", replay->scenario);
}

static bool is_new(struct replays *replays, const struct scored_replay *replay)
{
    SCOPED struct buffer key = {0};

    put_format(&key, "%zu %.17g %s", replay->file, replay->repeat, replay->scenario);
    return map_add(&replays->begun, buffer_text(&key));
}

static bool belongs_to(const struct scored_replay *replay, const struct job *job)
{
    if (!replay || !same_number(replay->repeat, job->repeat))
        return false;
    return text_equal(atom_text(replay->scenario), job->scenario);
}

/* A history hands over some jobs late, so a file's recorded ones are open until it ends. */
static struct scored_replay *replay_of(struct replays *replays, size_t index,
                                       const struct trace *trace, const struct job *job,
                                       struct error *err)
{
    struct replay_file *file = &replays->files.at[index];

    if (!job->scenario.len) {
        if (!file->recorded)
            file->recorded = begin_replay(replays, index, trace, job);
        return file->recorded;
    }
    if (belongs_to(file->current, job))
        return file->current;
    if (replays->all.len >= MOST_REPLAYS) {
        error_set(err, ERROR_UNKNOWN, "at most %d scenarios times repeats can be compared",
                  MOST_REPLAYS);
        return NULL;
    }
    struct scored_replay *previous = file->current;
    const bool differed = replays->differ;

    replay_indices_free(&file->seen);
    file->current = begin_replay(replays, index, trace, job);
    if (!is_new(replays, file->current)) {
        error_set(err, ERROR_UNKNOWN,
                  "comes again after another; give each run its own file, or sort one run's jobs "
                  "by scenario and repeat");
        fail_in_replay(file->current, err);
        return NULL;
    }
    if (previous) {
        previous->stage = REPLAY_READ;
        if (!settle(replays, previous, false, err))
            return NULL;
    }
    if (!differed && !settle_all(replays, false, err))
        return NULL;
    return file->current;
}

static bool is_other_size(double a, double b)
{
    return a < b || a > b;
}

static bool check_machine(const struct scored_replay *replay, const struct trace *trace,
                          struct error *err)
{
    const struct trace *own = &replay->trace;

    if (!is_other_size(own->cores, trace->cores) && !is_other_size(own->nodes, trace->nodes) &&
        !is_other_size(own->gpus, trace->gpus))
        return true;
    error_set(err, ERROR_UNKNOWN, "has two different machines; give each run its own file");
    return fail_in_replay(replay, err);
}

static void note_span(struct scored_replay *replay, const struct job *job, uint64_t hash)
{
    const size_t span = replay->score.spans.len - 1;

    if (replay->score.spans.at[span].scored)
        replay->jobs_run += hash;
    replay->has_gpus |= is_known(job->gpus);
    if (job->gpus > 0)
        PUSH(replay->gpu_spans, (struct gpu_span){span, job->gpus});
    replay->has_predictions |= is_known(job->predicted);
    if (job->runtime > job->predicted)
        PUSH(replay->underpredicted, span);
}

bool replays_add(struct replays *replays, size_t file, const struct trace *trace,
                 const struct job *job, struct error *err)
{
    struct scored_replay *replay = replay_of(replays, file, trace, job, err);

    if (!replay)
        return false;
    if (replay->scenario && !check_machine(replay, trace, err))
        return false;
    if (replay->scenario && is_second_replay(&replays->files.at[file].seen, job)) {
        error_set(err, ERROR_UNKNOWN,
                  "has two runs over the same time, at replay_index %.15g; give each run its own "
                  "file or label",
                  job->replay_index);
        return fail_in_replay(replay, err);
    }
    const size_t spans = replay->score.spans.len;
    const uint64_t hash =
        (hash_bytes(job->id.at, job->id.len) | 1) * (hash_bytes(job->user.at, job->user.len) | 1);

    replay->all_jobs += hash;
    if (!score_add(&replay->score, trace, job, err))
        return false;
    if (replay->score.spans.len > spans)
        note_span(replay, job, hash);
    return true;
}

bool replays_close_file(struct replays *replays, size_t index, const struct trace *trace,
                        struct error *err)
{
    struct replay_file *file = &replays->files.at[index];

    if (!file->count)
        file->recorded = begin_replay(replays, index, trace, &job_blank);
    struct scored_replay *const open[] = {file->recorded, file->current};

    for (size_t i = 0; i < COUNT_OF(open); i++) {
        if (!open[i])
            continue;
        open[i]->stage = REPLAY_READ;
        if (file->count == 1)
            open[i]->trace = *trace;
    }
    return settle_all(replays, false, err);
}

static int by_file(const void *left, const void *right)
{
    const struct scored_replay *a = *(struct scored_replay *const *)left,
                               *b = *(struct scored_replay *const *)right;

    if (a->file != b->file)
        return ORDER(a->file, b->file);
    return ORDER(a->number, b->number);
}

bool replays_end(struct replays *replays, struct error *err)
{
    sort_items(replays->all.at, replays->all.len, sizeof(struct scored_replay *), by_file);
    return settle_all(replays, true, err);
}

void replays_free(struct replays *replays)
{
    for (size_t i = 0; i < replays->all.len; i++) {
        struct scored_replay *replay = replays->all.at[i];

        score_free(&replay->score);
        free(replay->gpu_spans.at);
        free(replay->underpredicted.at);
        free(replay->sketch);
        free(replay);
    }
    VECTOR_EACH (struct replay_file, file, replays->files)
        replay_indices_free(&file->seen);
    free(replays->all.at);
    free(replays->files.at);
    map_free(&replays->begun);
}
