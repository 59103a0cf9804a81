/* sacct --json, and slurmrestd's replies from slurmdbd. From 23.02 on a number may be
 * {"set":true,"infinite":false,"number":N}, and from 23.11 on a state is a list. */
#include "base/units.h"
#include "formats/json_jobs.h"
#include "formats/slurm/accounting_log.h"
#include "formats/slurm/json.h"
#include "formats/slurm/tres.h"
#include "formats/slurm/values.h"

/* Slurm's marks for "none" and "unlimited" in 32 bits start here. */
#define SLURM_NO_VALUE 4294967294.0

enum { SLURM_EMPTY_RESULT = 9003 };

/* In 64 bits those marks are printed as -2 and -1, or as the largest numbers. */
static double wide_number(struct json_jobs *jobs, const struct value *value)
{
    if (value_is(value, JSON_OBJECT)) {
        if (!slurm_number_is_set(value))
            return UNKNOWN;
        value = value_get(value, "number");
    }
    double number;

    if (value_text(value).len && text_to_double(value_text(value), &number) && number >= 0x1p63)
        return UNKNOWN;
    number = json_jobs_number(jobs, value);
    return number >= 0 ? number : UNKNOWN;
}

static double number_at(struct json_jobs *jobs, const struct value *object, const char *path)
{
    double number = wide_number(jobs, value_at(object, path));

    return number < SLURM_NO_VALUE ? number : UNKNOWN;
}

static struct text text_at(const struct value *object, const char *path)
{
    return value_text(value_at(object, path));
}

/* The database keeps the tasks of an array that have not started as a mask, such as 0x3C. */
static void put_tasks(struct buffer *out, struct text tasks)
{
    SCOPED struct ranges ids = {0};
    bool is_mask = text_starts(tasks, "0x");

    for (size_t i = 0; is_mask && i < tasks.len - 2; i++) {
        char c = tasks.at[tasks.len - 1 - i];
        unsigned digit = is_digit(c) ? (unsigned)(c - '0') : (unsigned)((c | 0x20) - 'a' + 10);

        is_mask = digit < 16;
        for (unsigned bit = 0; bit < 4; bit++)
            if (digit >> bit & 1)
                ranges_add(&ids, 4 * i + bit, 4 * i + bit);
    }
    if (is_mask)
        put_ranges(out, &ids);
    else
        put_text(out, tasks);
}

static void read_id(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    double array = number_at(jobs, record, "array.job_id");
    double task = number_at(jobs, record, "array.task_id");
    double leader = number_at(jobs, record, "het.job_id");
    double offset = number_at(jobs, record, "het.job_offset");
    struct text waiting = text_at(record, "array.task");
    SCOPED struct buffer id = {0};

    if (array > 0 && is_known(task)) {
        put_format(&id, "%.0f_%.0f", array, task);
    } else if (array > 0 && waiting.len) {
        put_format(&id, "%.0f_[", array);
        put_tasks(&id, waiting);
        put_char(&id, ']');
    } else if (leader > 0 && is_known(offset)) {
        put_format(&id, "%.0f+%.0f", leader, offset);
    } else {
        return;
    }
    job->raw_id = job->id;
    job->id = atom_text(atom(jobs->scratch, buffer_text(&id)));
}

/* An attempt that was cut short has only a flag, which a list shows after the base PENDING. */
static enum job_state read_state(struct json_jobs *jobs, const struct value *states)
{
    struct text state = value_text(states);

    for (size_t i = 0; states && i < states->count; i++)
        if (!i || text_among(value_text(&states->items[i]), "REQUEUED RESIZING REVOKED"))
            state = value_text(&states->items[i]);
    const enum job_state known = job_state_parse(state);

    /* Nothing else in the record tells whether its figures are final. */
    if (states && !known && state.len)
        json_fault(jobs->json, states->offset, "\"%.*s\" is no job state that rsets knows",
                   SHOWN(state));
    return known;
}

static void read_times(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    const struct value *time = value_get(record, "time");

    job->submit = if_positive(number_at(jobs, time, "submission"));
    job->eligible = if_positive(number_at(jobs, time, "eligible"));
    job->start = if_positive(number_at(jobs, time, "start"));
    job->end = if_positive(number_at(jobs, time, "end"));
    job->limit = 60 * if_positive(number_at(jobs, time, "limit"));
    if (slurm_has_no_hosts(job->hosts))
        job->hosts.len = 0;
    /* A job that is cancelled while it waits may get its end as its start. */
    if (job->state == JOB_PENDING ||
        (!job->hosts.len && value_get(record, "nodes") && job->start == job->end))
        job->start = UNKNOWN;
    if (!is_known(job->start)) {
        job->hosts.len = 0;
        return;
    }
    const double suspended = number_at(jobs, time, "suspended");

    if (suspended > 0 && (job->state == JOB_RUNNING || job->state == JOB_SUSPENDED))
        job->suspended = suspended;
    job->runtime = number_at(jobs, time, "elapsed");
    if (!is_known(job->runtime) && job->end >= job->start)
        job->runtime = fmax(job->end - job->start - fmax(suspended, 0), 0);
}

static double tres_count(struct json_jobs *jobs, const struct value *list, const char *type)
{
    for (size_t i = 0; list && i < list->count; i++)
        if (text_is(text_at(&list->items[i], "type"), type))
            return wide_number(jobs, value_get(&list->items[i], "count"));
    return UNKNOWN;
}

/* Typed GPUs repeat the untyped total, where there is one. */
static double tres_gpus(struct json_jobs *jobs, const struct value *list)
{
    double typed = 0;

    if (!list || !list->count)
        return UNKNOWN;
    for (const struct value *item = list->items; item < list->items + list->count; item++) {
        struct text name = text_at(item, "name");

        if (!text_is(text_at(item, "type"), "gres"))
            continue;
        if (text_is(name, "gpu"))
            return wide_number(jobs, value_get(item, "count"));
        if (text_starts(name, "gpu:"))
            typed += wide_number(jobs, value_get(item, "count"));
    }
    return typed;
}

static void put_tres(struct json_jobs *jobs, struct buffer *text, const struct value *list)
{
    for (size_t i = 0; list && i < list->count; i++) {
        const struct value *item = &list->items[i];
        const struct text name = text_at(item, "name");
        const double count = wide_number(jobs, value_get(item, "count"));

        if (!is_known(count))
            continue;
        put_separator(text, ",");
        put_text(text, text_at(item, "type"));
        if (name.len)
            put_char(text, '/');
        put_text(text, name);
        put_char(text, '=');
        put_real(text, count);
    }
}

static void read_other_tres(struct json_jobs *jobs, const struct value *list,
                            const struct value *asked, struct job *job)
{
    SCOPED struct buffer text = {0};

    put_tres(jobs, &text, list);
    job_take_tres(job, jobs->scratch, buffer_text(&text));
    if (!job->gpu_type.len)
        return;
    text.len = 0;
    put_tres(jobs, &text, asked);
    job_take_requested_tres(job, jobs->scratch, buffer_text(&text));
}

static void read_resources(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    const struct value *asked = value_at(record, "tres.requested");
    const struct value *tres = value_at(record, "tres.allocated");

    job->energy = if_positive(tres_count(jobs, tres, "energy"));
    if (!is_known(job->start) || !is_known(tres_count(jobs, tres, "cpu")))
        tres = asked;
    job->cores = if_positive(tres_count(jobs, tres, "cpu"));
    job->nodes = if_positive(tres_count(jobs, tres, "node"));
    job->gpus = tres_gpus(jobs, tres);
    read_other_tres(jobs, tres, asked, job);
    if (tres == asked && is_known(job->start))
        job->billing = UNKNOWN;
    job->memory = BYTES_PER_MIB * if_positive(tres_count(jobs, tres, "mem"));
    job->requested_cores = if_positive(number_at(jobs, record, "required.CPUs"));
    if (!is_known(job->nodes))
        job->nodes = if_positive(number_at(jobs, record, "allocation_nodes"));
}

static double seconds_of(struct json_jobs *jobs, const struct value *time)
{
    return number_at(jobs, time, "seconds") + fmax(number_at(jobs, time, "microseconds"), 0) / 1e6;
}

static double cpu_time_of(struct json_jobs *jobs, const struct value *record)
{
    double total = seconds_of(jobs, value_at(record, "time.total"));

    if (total > 0)
        return total;
    return fmax(total, seconds_of(jobs, value_at(record, "time.user")) +
                           seconds_of(jobs, value_at(record, "time.system")));
}

/* What a step used is filed under "requested". Its "max" is that of one task. */
static double memory_of(struct json_jobs *jobs, const struct value *step)
{
    double total = tres_count(jobs, value_at(step, "tres.requested.total"), "mem");

    if (total > 0)
        return total;
    return if_positive(tres_count(jobs, value_at(step, "tres.requested.max"), "mem") *
                       fmax(number_at(jobs, step, "tasks.count"), 1));
}

/* As a shell would give it. */
static double exit_code_of(struct json_jobs *jobs, const struct value *record)
{
    const struct value *code = value_get(record, "exit_code");
    double signal =
        fmax(number_at(jobs, code, "signal.id"), number_at(jobs, code, "signal.signal_id"));

    return signal > 0 ? 128 + signal : number_at(jobs, code, "return_code");
}

static void read_usage(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    const struct value *steps = value_get(record, "steps");
    double cpu_time = UNKNOWN, script_code = UNKNOWN;

    for (size_t i = 0; steps && i < steps->count; i++) {
        const struct value *step = &steps->items[i];
        double used = cpu_time_of(jobs, step);

        if (is_known(used))
            cpu_time = fmax(cpu_time, 0) + used;
        job->memory_used = fmax(job->memory_used, memory_of(jobs, step));
        if (text_is(text_at(step, "step.name"), "batch"))
            script_code = exit_code_of(jobs, step);
        jobs->reading->trace.omitted[OMITTED_STEP]++;
    }
    /* Steps are accounted when they end. The job's own total is 0, or repeats their sum. */
    if (!job_finished(job))
        return;
    job->cpu_time = round(1e6 * fmax(cpu_time, if_positive(cpu_time_of(jobs, record)))) / 1e6;
    job->exit_code = exit_code_of(jobs, record);
    /* Up to 22.05 a job's own code is printed as 0, whatever it was. */
    if (job->state == JOB_FAILED && job->exit_code == 0)
        job->exit_code = if_positive(script_code);
}

static void convert(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    job->cluster = text_at(record, "cluster");
    job->user = text_at(record, "user");
    if (!job->user.len)
        job->user = text_at(record, "association.user");
    job->group = text_at(record, "group");
    job->account = text_at(record, "account");
    job->partition = text_at(record, "partition");
    job->qos = text_at(record, "qos");
    job->name = text_at(record, "name");
    job->constraints = text_at(record, "constraints");
    /* Slurm 22.05 prints the name's address, as a number. */
    if (value_is(value_at(record, "reservation.name"), JSON_STRING))
        job->reservation = text_at(record, "reservation.name");
    job->hosts = text_at(record, "nodes");
    job->state = read_state(jobs, value_at(record, "state.current"));
    if (!value_is(value_get(record, "time"), JSON_OBJECT))
        json_fault(jobs->json, record->offset, "job %.*s has no \"time\", so it is not sacct's",
                   SHOWN(job->id));
    read_id(jobs, record, job);
    read_times(jobs, record, job);
    read_resources(jobs, record, job);
    read_usage(jobs, record, job);
}

/* A failed query must not pass for a quiet month. Old versions call an empty result an error. */
static void check_errors(struct json *json, const struct value *errors)
{
    for (size_t i = 0; errors && i < errors->count; i++) {
        const struct value *error = &errors->items[i];
        struct text reason = slurm_error_reason(error);
        long double number;

        if (value_number(value_get(error, "error_number"), &number) && number == SLURM_EMPTY_RESULT)
            continue;
        error_set(json->err, ERROR_UNKNOWN, "Slurm reports an error: \"%.*s\"; run the query again",
                  SHOWN(reason));
        json_blame(json, error->offset);
        return;
    }
}

struct reader {
    struct json_jobs jobs; /* first, so that each points to the other */
    struct slurm_log log;
};

static bool add(struct json_jobs *jobs, struct job *job, struct error *err)
{
    return slurm_log_add_job(&((struct reader *)jobs)->log, jobs->reading, job, err);
}

static const struct json_source source = {
    .id_key = "job_id",
    .telling_keys = "time association allocation_nodes",
    .convert = convert,
    .add = add,
    .check_errors = check_errors,
    .lacks = {[NEED_CPU_TIME] = "no job has steps, which give CPU time; run sacct without -X"},
};

static bool recognises(const struct document *document)
{
    return json_jobs_recognise(&source, "meta errors", document->text);
}

static bool read_jobs(void *state, struct job_reading *reading, const struct document *document,
                      struct error *err)
{
    return json_jobs_read(state, &source, reading, document, err);
}

static bool finish(void *state, struct job_reading *reading, struct error *err)
{
    struct reader *reader = state;

    return slurm_log_finish(&reader->log, reading, err) &&
           json_jobs_finish(&reader->jobs, reading, err);
}

static void release(void *state)
{
    struct reader *reader = state;

    json_jobs_release(&reader->jobs);
    slurm_log_release(&reader->log);
}

const struct format format_sacct_json = {
    .name = "sacct-json",
    .summary = "sacct --json, and slurmrestd's accounting",
    .input = INPUT_JSON,
    .has_free_text = true,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct reader),
                                       .read = read_jobs,
                                       .finish = finish,
                                       .release = release},
};
