#include "jobs/usage/usage.h"

#include "base/units.h"
#include "jobs/runs/identity.h"
#include "jobs/usage/usage_state.h"

#include <ctype.h>
#include <stdlib.h>

#define TYPED_GPU "gres/gpu:"

/* Within these, a sum holds 250 million of the largest jobs. */
#define MOST_UNITS 1e9
#define LATEST_TIME 1e10

/* Each is a column. */
enum { MOST_GPU_TYPES = 1000 };

const char *const usage_key_names[USAGE_KEY_COUNT] = {"cluster", "partition", "qos",      "account",
                                                      "group",   "user",      "job",      "name",
                                                      "state",   "gpu_type",  "namespace"};

void usage_add_key(struct usage *usage, enum usage_key key)
{
    for (size_t i = 0; i < usage->key_count; i++)
        if (usage->keys[i] == key)
            return;
    usage->keys[usage->key_count++] = key;
}

const char *usage_value(const struct usage *usage, const struct usage_line *line,
                        enum usage_key key)
{
    for (size_t i = 0; i < usage->key_count; i++)
        if (usage->keys[i] == key)
            return line->values[i];
    return "";
}

static struct text value_of(const struct job *job, enum usage_key key)
{
    static const size_t offsets[USAGE_KEY_COUNT] = {
        [USAGE_CLUSTER] = offsetof(struct job, cluster),
        [USAGE_PARTITION] = offsetof(struct job, partition),
        [USAGE_QOS] = offsetof(struct job, qos),
        [USAGE_ACCOUNT] = offsetof(struct job, account),
        [USAGE_GROUP] = offsetof(struct job, group),
        [USAGE_USER] = offsetof(struct job, user),
        [USAGE_JOB] = offsetof(struct job, id),
        [USAGE_NAME] = offsetof(struct job, name),
        [USAGE_GPU_TYPE] = offsetof(struct job, gpu_type),
        [USAGE_NAMESPACE] = offsetof(struct job, account)};

    if (key == USAGE_STATE)
        return text_of(job_state_names[job->state]);
    return job_text(job, &(struct job_field){.offset = offsets[key]});
}

struct usage_line *usage_line_of(struct usage *usage, const struct job *job, size_t file)
{
    struct usage_state *state = usage->state;

    state->key.len = 0;
    put_bytes(&state->key, &file, sizeof file);
    for (size_t i = 0; i < usage->key_count; i++) {
        put_text(&state->key, value_of(job, usage->keys[i]));
        put_char(&state->key, '\0');
    }
    const size_t number =
        map_index(&state->line_numbers, buffer_text(&state->key), usage->lines.len);

    if (number < usage->lines.len)
        return &usage->lines.at[number];
    const char **values = (const char **)memory_array(usage->key_count + 1, sizeof *values);

    for (size_t i = 0; i < usage->key_count; i++) {
        const struct text value = value_of(job, usage->keys[i]);

        values[i] = value.len ? atom(state->store, value) : "";
    }
    PUSH(usage->lines, (struct usage_line){.values = values, .file = file});
    return &LAST(usage->lines);
}

static uint64_t whole_ms(double seconds)
{
    return (uint64_t)(GREATER(seconds, 0) * MS_PER_SECOND + 0.5);
}

/* Each end is rounded by itself, so that adjacent periods share no millisecond and lose none. */
static uint64_t ms_within(struct period period, double start, double end)
{
    const double from = GREATER(start, period.from), to = LESSER(end, period.to);

    return to > from ? whole_ms(to) - whole_ms(from) : 0;
}

static part_ms use_of(double units, uint64_t ms)
{
    return wide_product((uint64_t)(GREATER(units, 0) * PARTS_PER_UNIT + 0.5), ms);
}

static bool add_typed_gpus(struct usage *usage, struct usage_tally *tally, struct text type,
                           part_ms used, struct error *err)
{
    struct usage_state *state = usage->state;

    state->key.len = 0;
    for (size_t i = 0; i < type.len; i++)
        put_char(&state->key, (char)tolower((unsigned char)type.at[i]));
    const size_t number =
        map_index(&state->type_numbers, buffer_text(&state->key), usage->gpu_types.len);

    if (number >= MOST_GPU_TYPES)
        return FAIL(err, "the jobs have more than %d types of GPU", MOST_GPU_TYPES);
    if (number == usage->gpu_types.len)
        PUSH(usage->gpu_types, atom(state->store, buffer_text(&state->key)));
    tally_add_gpus(tally, number, used);
    return true;
}

static bool add_gpus_by_type(struct usage *usage, struct usage_tally *tally, const struct job *job,
                             uint64_t ms, struct error *err)
{
    struct text rest = job->tres, item, name;
    double untyped = job->gpus, count;

    if (job->gpu_type.len && !memchr(job->gpu_type.at, ',', job->gpu_type.len))
        return add_typed_gpus(usage, tally, job->gpu_type, use_of(job->gpus, ms), err);
    while (rest.len && text_split(&rest, ',', &item)) {
        text_split(&item, '=', &name);
        if (!text_starts(name, TYPED_GPU) || !item.at || !text_to_double(item, &count))
            continue;
        if (count < 0 || count > untyped)
            return INVALID(err, "job %.*s has more GPUs by type than in all", SHOWN(job->id));
        untyped -= count;
        if (!add_typed_gpus(usage, tally, text_from(name, strlen(TYPED_GPU)), use_of(count, ms),
                            err))
            return false;
    }
    return true;
}

static uint64_t ms_of_parts(const struct period_list *parts, struct period period, double until)
{
    uint64_t ms = 0;

    VECTOR_EACH (const struct period, part, *parts)
        ms += ms_within(period, part->from, LESSER(part->to, until));
    return ms;
}

size_t usage_source_of(const struct usage *usage, const struct job *job, size_t file)
{
    const struct usage_file *origin = &usage->state->files.at[file];
    const struct trace trace = {.may_repeat = origin->may_repeat,
                                .is_foreign_table = origin->is_foreign_table};

    if (!may_share_id(&trace, job))
        return 0;
    return origin->is_foreign_table ? 1 : file + 2;
}

/* A suspended job gives up its cores and keeps the rest. No record says when it was suspended, so
 * it is taken to have run first: then no later dump moves hours into a period that is closed. */
bool usage_count_run(struct usage *usage, const struct job *job, size_t file, struct period held,
                     struct error *err)
{
    const struct period period = usage->period;
    const double ran_until = LESSER(held.from + job->runtime, held.to);
    struct period_list *fresh = &usage->state->fresh;
    const struct usage_file *origin = &usage->state->files.at[file];

    if (!counted_runs_add(&usage->state->counted, job, usage_source_of(usage, job, file), held,
                          fresh, err))
        return FAIL_IN(err, "%s: ", origin->name);
    const uint64_t held_ms = ms_of_parts(fresh, period, held.to);
    const uint64_t ran_ms = ms_of_parts(fresh, period, ran_until);
    const double units[BILLED_COUNT] = {job->cores, job->gpus, job->memory / BYTES_PER_GIB,
                                        job->nodes, job->billing};

    if (!fresh->len)
        return true;
    if (!held_ms && !(held.from >= period.from && held.from < period.to))
        return true;
    struct usage_line *line = usage_line_of(usage, job, file);
    struct usage_tally *tally = &line->tally;

    if (held_ms == ms_within(period, held.from, held.to)) {
        tally->jobs++;
        tally->running_jobs += is_under_way(job);
        usage->still_growing += is_under_way(job) && held.to < period.to;
        usage->split_suspensions += ran_until + SECONDS_PER_MINUTE < held.to &&
                                    (held.from < period.from || held.to > period.to);
    }
    if (!held_ms)
        return true;
    for (size_t i = 0; i < BILLED_COUNT; i++) {
        if (units[i] > MOST_UNITS)
            return INVALID(err, "job %.*s holds more than %g units of %s", SHOWN(job->id),
                           MOST_UNITS, billed_names[i]);
        if (is_known(units[i]))
            wide_add(&tally->used[i], use_of(units[i], i == BILLED_CPU ? ran_ms : held_ms));
        else if (i == BILLED_BILLING && is_known(job->gpus))
            line->lacks_billing = true;
        else
            tally->is_unknown[i] = true;
    }
    return !(job->gpus > 0) || add_gpus_by_type(usage, tally, job, held_ms, err);
}

/* How many of the things that a bill rests on the record leaves unsaid. */
static size_t count_gaps(const struct usage *usage, const struct job *job, size_t file)
{
    const double amounts[] = {job->cores, job->gpus, job->memory, job->nodes, job->billing};
    size_t gaps = 0;

    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        gaps += !is_known(amounts[i]);
    gaps += !is_known(job->billing) && !usage->state->files.at[file].has_billing;
    if (job->gpus != 0 && !job->gpu_type.len)
        gaps += job->tres.len ? 1 : 2;
    for (size_t i = 0; i < usage->key_count; i++)
        gaps += !value_of(job, usage->keys[i]).len;
    return gaps;
}

static bool count_ended(void *usage, const struct job *job, size_t file, struct error *err)
{
    if (!is_known(job->start))
        return usage_count_run(usage, job, file, (struct period){0, job->runtime}, err);
    return usage_count_run(usage, job, file, (struct period){job->start, job->end}, err);
}

static bool add_ended(struct usage *usage, const struct job *job, size_t file, struct error *err)
{
    const size_t gaps = usage->has_several_files ? count_gaps(usage, job, file) : 0;

    if (gaps)
        return sparse_jobs_add(&usage->state->sparse, job, file, gaps, err);
    return count_ended(usage, job, file, err);
}

/* The latest moment that the record shows to have passed. */
static double last_time_in(const struct job *job)
{
    if (job->state == JOB_PENDING)
        return job->submit;
    const double ran_until = job->start + known_or(job->runtime, 0);

    if (is_under_way(job))
        return ran_until + known_or(job->suspended, 0);
    return known_or(job->end, ran_until);
}

static size_t note_file(struct usage *usage, const struct trace *trace, const struct job *job)
{
    if (!usage->state) {
        usage->state = memory_array(1, sizeof *usage->state);
        usage->state->store = store_create();
    }
    struct usage_state *state = usage->state;

    if (!state->files.len || LAST(state->files).name != trace->name)
        PUSH(state->files, (struct usage_file){.name = trace->name,
                                               .may_repeat = trace->may_repeat,
                                               .is_foreign_table = trace->is_foreign_table});
    struct usage_file *file = &LAST(state->files);
    const double time = last_time_in(job);

    if (time > file->latest)
        file->latest = time;
    /* One that never started has the billing that it asked for, even where no run has any. */
    if (is_known(job->billing) && is_known(job->runtime))
        file->has_billing = true;
    return state->files.len - 1;
}

static bool add_undated(struct usage *usage, const struct trace *trace, const struct job *job,
                        size_t file, struct error *err)
{
    if (!is_known(job->runtime))
        return true;
    if (isinf(usage->period.from) && isinf(usage->period.to))
        return add_ended(usage, job, file, err);
    if (!trace_has(trace, NEED_START, err))
        return false;
    return FAIL(err, "%s: job %.*s has no start and no end, so it may be in any period",
                trace->name, SHOWN(job->id));
}

bool usage_add(void *context, const struct trace *trace, const struct job *job, struct error *err)
{
    struct usage *usage = context;
    const size_t file = note_file(usage, trace, job);

    usage->replicas.ends_empty = false;
    if (job->state == JOB_PENDING)
        return true;
    if (last_time_in(job) > LATEST_TIME || job->runtime > LATEST_TIME || job->start < 0)
        return INVALID(err, "%s: job %.*s is not within %g seconds after 1970", trace->name,
                       SHOWN(job->id), LATEST_TIME);
    if (!is_known(job->start))
        return add_undated(usage, trace, job, file, err);
    if (job->start >= usage->period.to)
        return true;
    if (is_in_doubt(job) && job->runtime != 0) {
        refuse_shared_id(job, err);
        return FAIL_IN(err, "%s: ", trace->name);
    }
    if (job_finished(job) && !(job_is_pod(job) && job->gpus > 0))
        return add_ended(usage, job, file, err);
    struct open_job open = {.job = *job, .file = file, .gaps = count_gaps(usage, job, file)};

    job_abridge(&open.job);
    open.job = job_keep(usage->state->store, &open.job);
    if (job_finished(job))
        PUSH(usage->state->gpu_pods, open);
    else
        PUSH(usage->state->open, open);
    return true;
}

static int by_values(const void *left, const void *right)
{
    const struct usage_line *a = left, *b = right;

    for (size_t i = 0; a->values[i]; i++)
        if (a->values[i] != b->values[i])
            return natural_compare(a->values[i], b->values[i]);
    return ORDER(a->file, b->file);
}

bool usage_finish(struct usage *usage, struct error *err)
{
    if (!usage->state)
        return true;
    /* An empty list is a dump too, and the time of the last dump is then its own. */
    if (usage->replicas.ends_empty)
        PUSH(usage->state->files, (struct usage_file){0});
    if (!sparse_jobs_each(&usage->state->sparse, count_ended, usage, err))
        return false;
    if (!usage_count_held_back(usage, err))
        return false;
    /* Slurm leaves a billing of 0 out of the list, as for a partition that is free. */
    VECTOR_EACH (struct usage_line, line, usage->lines)
        if (line->lacks_billing && !usage->state->files.at[line->file].has_billing)
            line->tally.is_unknown[BILLED_BILLING] = true;
    SORT(usage->lines, by_values);
    return true;
}

void usage_free(struct usage *usage)
{
    struct usage_state *state = usage->state;

    gpu_replicas_free(&usage->replicas);
    if (!state)
        return;
    VECTOR_EACH (struct usage_line, line, usage->lines) {
        tally_free(&line->tally);
        free((void *)line->values);
    }
    memory_release(&usage->lines);
    memory_release((void *)&usage->gpu_types);
    store_destroy(state->store);
    counted_runs_free(&state->counted);
    sparse_jobs_free(&state->sparse);
    map_free(&state->line_numbers);
    map_free(&state->type_numbers);
    memory_release(&state->key);
    memory_release(&state->fresh);
    memory_release(&state->files);
    memory_release(&state->open);
    memory_release(&state->gpu_pods);
    free(state);
}
