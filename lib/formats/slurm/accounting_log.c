#include "formats/slurm/accounting_log.h"

#include "jobs/runs/identity.h"

#include <inttypes.h>
#include <stdlib.h>

/* A few bytes can name any number of tasks, so a file's groups yield no more than this. */
enum { MOST_TASKS_FROM_GROUPS = 500000 };

struct task_range {
    uint64_t first, last, step;
};

/* "4", "4-9" or "4-9:2" */
static bool parse_tasks(struct text text, struct task_range *range)
{
    struct text span = text, first = text;

    text_split(&text, ':', &span);
    text_split(&span, '-', &first);
    range->step = 1;
    return text_to_u64(first, &range->first) && text_to_u64(span.at ? span : first, &range->last) &&
           (!text.at || text_to_u64(text, &range->step)) && range->step &&
           range->step <= UINT32_MAX && range->first <= range->last && range->last <= UINT32_MAX;
}

/* The list in 123_[4-9,12%2], and how many tasks it has: 0 if id is no group, or is cut short. */
static uint64_t group_tasks(struct text id, struct text *array, struct text *list)
{
    struct task_range range;
    struct text item;
    uint64_t count = 0;

    if (!text_ends(id, "]") || !text_split(&id, '[', array) || !id.at)
        return 0;
    id.len--;
    text_split(&id, '%', list);
    for (struct text rest = *list; text_split(&rest, ',', &item);) {
        if (!parse_tasks(item, &range))
            return 0;
        count += (range.last - range.first) / range.step + 1;
    }
    return count;
}

bool slurm_log_add_job(struct slurm_log *log, struct job_reading *reading, struct job *job,
                       struct error *err)
{
    SCOPED struct buffer id = {0};
    struct text array = {0}, list = {0}, item;
    struct task_range range;
    uint64_t count = is_known(job->runtime) ? 0 : group_tasks(job->id, &array, &list);

    if (count > MOST_TASKS_FROM_GROUPS - log->tasks_from_groups) {
        error_warn(err, "%s: too many array tasks that never started; %.*s counts as one job",
                   reading->trace.name, SHOWN(job->id));
        count = 0;
    }
    if (!count)
        return run_log_add(&log->runs, reading, job, err);
    log->tasks_from_groups += count;
    while (text_split(&list, ',', &item) && parse_tasks(item, &range)) {
        for (uint64_t number = range.first; number <= range.last; number += range.step) {
            struct job task = *job;

            id.len = 0;
            put_text(&id, array);
            put_u64(&id, number);
            task.id = buffer_text(&id);
            task.raw_id = (struct text){0};
            if (!run_log_add(&log->runs, reading, &task, err))
                return false;
        }
    }
    return true;
}

static struct text *text_in(struct job *job, size_t index)
{
    return (struct text *)((char *)job + job_texts[index].offset);
}

/* The id comes first, so that a step can be compared with it. */
static void hold(struct slurm_log *log)
{
    log->texts.len = 0;
    for (size_t i = 0; i < JOB_TEXTS; i++)
        if (text_in(&log->job, i) != &log->job.name)
            put_text(&log->texts, *text_in(&log->job, i));
    put_text(&log->texts, log->job.name);
    log->steps = (struct slurm_usage){UNKNOWN, UNKNOWN, UNKNOWN, false};
    log->holding = true;
}

static void restore_texts(struct slurm_log *log)
{
    struct text rest = buffer_text(&log->texts);

    for (size_t i = 0; i < JOB_TEXTS; i++) {
        struct text *text = text_in(&log->job, i);

        if (text != &log->job.name) {
            text->at = rest.at;
            rest = text_from(rest, text->len);
        }
    }
    log->job.name = rest;
}

static bool release_job(struct slurm_log *log, struct job_reading *reading, struct error *err)
{
    struct job *job = &log->job;

    if (!log->holding)
        return true;
    log->holding = false;
    restore_texts(log);
    /* Slurm prints no CPU time as 0: under -X, and until a step is over. */
    job->cpu_time = log->own.cpu_time > 0 ? log->own.cpu_time : log->steps.cpu_time;
    if (job->cpu_time == 0 && !job_finished(job))
        job->cpu_time = UNKNOWN;
    job->memory_used =
        fmax(log->own.memory, log->steps.memory_in_doubt ? UNKNOWN : log->steps.memory);
    if (is_known(log->own.energy) || !is_known(job->energy))
        job->energy = is_known(log->own.energy) ? log->own.energy : log->steps.energy;
    return slurm_log_add_job(log, reading, job, err);
}

static struct text held_id(const struct slurm_log *log)
{
    return (struct text){log->texts.at, log->holding ? log->job.id.len : 0};
}

/* Whether the columns that sacct leaves empty for steps are there, and all empty. */
static bool lacks_what_jobs_have(const struct slurm_record *record)
{
    static const enum sacct_column columns[] = {SACCT_USER, SACCT_PARTITION, SACCT_TIMELIMIT,
                                                SACCT_TIMELIMIT_RAW};
    bool any = false;

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (record->cells[columns[i]].len)
            return false;
        any = any || record->cells[columns[i]].at;
    }
    return any;
}

/* A step may have a time limit, but has none of these, though its job has them. */
static bool lacks_what_held_job_has(const struct slurm_log *log, const struct slurm_record *record)
{
    const struct {
        struct text of_job, cell;
    } columns[] = {{log->job.user, record->cells[SACCT_USER]},
                   {log->job.group, record->cells[SACCT_GROUP]},
                   {log->job.partition, record->cells[SACCT_PARTITION]},
                   {log->job.qos, record->cells[SACCT_QOS]}};
    bool any = false;

    for (size_t i = 0; log->holding && i < COUNT_OF(columns); i++) {
        if (columns[i].cell.len)
            return false;
        any = any || (columns[i].cell.at && columns[i].of_job.len);
    }
    return any;
}

/* The id may be missing or cut short, and a spreadsheet turns step 123.0 into 123. */
static bool is_step(const struct slurm_log *log, const struct slurm_record *record, bool *of_held)
{
    struct text id = slurm_record_id(record), rest = id, job = id;

    text_split(&rest, '.', &job);
    *of_held = log->holding && (!is_whole_name(job) || text_equal(job, held_id(log)));
    /* A list of array tasks that is cut short ends in dots. */
    if (rest.at && !text_contains(job, "["))
        return true;
    if (*of_held && lacks_what_held_job_has(log, record))
        return true;
    if (!is_whole_name(id))
        return lacks_what_jobs_have(record) ||
               text_among(record->cells[SACCT_JOB_NAME], "batch extern");
    return *of_held && lacks_what_jobs_have(record) &&
           (log->job.user.len || log->job.partition.len || is_known(log->job.limit));
}

static void add_step(struct slurm_usage *total, const struct slurm_usage *step)
{
    if (is_known(step->cpu_time))
        total->cpu_time = fmin(fmax(total->cpu_time, 0) + step->cpu_time, JOB_NUMBER_LIMIT);
    total->memory = fmax(total->memory, step->memory);
    total->memory_in_doubt = total->memory_in_doubt || step->memory_in_doubt;
    /* Each step measures whole nodes, so steps that overlap count the same joules. */
    total->energy = fmax(total->energy, step->energy);
}

static void keep_priority(struct slurm_log *log, struct text cell)
{
    uint64_t priority;

    log->extra.len = 0;
    if (text_to_u64(cell, &priority))
        put_format(&log->extra, "\"priority\":%" PRIu64, priority);
    log->job.extra = buffer_text(&log->extra);
}

bool slurm_log_add(struct slurm_log *log, struct job_reading *reading, struct slurm_record *record,
                   size_t line, struct error *err)
{
    struct slurm_usage usage;
    bool of_held, reordered = false;

    if (!slurm_record_usage(record, &usage, err))
        return false;
    log->last_was_step = is_step(log, record, &of_held);
    if (log->last_was_step) {
        reading->trace.omitted[OMITTED_STEP]++;
        if (of_held)
            add_step(&log->steps, &usage);
        return true;
    }
    if (!release_job(log, reading, err) ||
        !slurm_record_job(record, &log->clock, reading->store, &log->job, &reordered, err))
        return false;
    log->own = usage;
    hold(log);
    if (log->keeps_priority)
        keep_priority(log, record->cells[SACCT_PRIORITY]);
    if (record->cells[SACCT_STATE].len && !log->job.state && !log->warned_of_state) {
        error_warn(err, "%s:%zu: \"%.*s\" is no state of Slurm's; such jobs have an unknown state",
                   reading->trace.name, line, SHOWN(record->cells[SACCT_STATE]));
        log->warned_of_state = true;
    }
    if (reordered && !log->warned_of_order) {
        error_warn(err,
                   "%s:%zu: times that run backwards were put in order; if the clocks changed, set "
                   "TZ to the cluster's zone",
                   reading->trace.name, line);
        log->warned_of_order = true;
    }
    return true;
}

void slurm_log_extend_name(struct slurm_log *log, struct text line)
{
    if (log->last_was_step)
        return;
    put_char(&log->texts, '\n');
    put_text(&log->texts, line);
}

bool slurm_log_finish(struct slurm_log *log, struct job_reading *reading, struct error *err)
{
    return release_job(log, reading, err) && run_log_finish(&log->runs, reading, err);
}

void slurm_log_release(struct slurm_log *log)
{
    free(log->texts.at);
    free(log->extra.at);
    run_log_free(&log->runs);
}
