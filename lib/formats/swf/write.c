/* Writes the Standard Workload Format. Its jobs are in order of submission, and a name can only be
 * numbered when all numbers are known, so the jobs wait in a spool until the end. */
#include "formats/swf/numbering.h"
#include "formats/swf/swf.h"
#include "jobs/one_scenario.h"

#include <stdlib.h>

enum { LABELS = SWF_PARTITION - SWF_USER + 1 };

/* A trace without an epoch whose times are later than this, 1990, has dates. */
#define EARLIEST_DATE 631152000.0

struct line {
    double numbers[SWF_STATUS + 1 - SWF_SUBMIT];
};

#define NUMBER(line, field) ((line)->numbers[(field)-SWF_SUBMIT])

/* A job in the spool has its submit time as the key. It is this, and then the text of the fields
 * from its wait to its status. */
struct ids {
    int64_t job, labels[LABELS];
};

struct swf_output {
    struct spool_batch held;
    size_t count;
    double first_submit;
    struct job_numbers numbers;
    struct labelling labellings[LABELS];
    double cores, nodes, epoch;
    struct buffer zone;
    bool starts_stand_in; /* for submit times */
    struct one_scenario scenario;
};

static enum swf_status status_of(enum job_state state)
{
    if (state <= JOB_SUSPENDED)
        return SWF_NO_STATUS;
    if (state == JOB_CANCELLED || state == JOB_REJECTED)
        return SWF_CANCELLED;
    return state == JOB_COMPLETED ? SWF_COMPLETED : SWF_FAILED;
}

static void set_numbers(struct line *line, const struct job *job)
{
    bool ran = is_known(job->start) || is_known(job->runtime);
    enum swf_status status = status_of(job->state);
    double cores = job->cores >= 0.5 ? job->cores : UNKNOWN; /* less is written as none */

    NUMBER(line, SWF_SUBMIT) = is_known(job->submit) ? job->submit : job->start;
    NUMBER(line, SWF_WAIT) = job->start - job->submit;
    if (!ran && status == SWF_CANCELLED)
        NUMBER(line, SWF_WAIT) = job->end - job->submit;
    /* Clocks that disagree can put a start before its submission, and below 0 means unknown. */
    if (NUMBER(line, SWF_WAIT) < 0)
        NUMBER(line, SWF_WAIT) = 0;
    NUMBER(line, SWF_RUN) = job_finished(job) ? job->runtime : UNKNOWN;
    if (!ran && job->extra.len && text_contains(job->extra, SWF_ZERO_RUN))
        NUMBER(line, SWF_RUN) = 0;
    NUMBER(line, SWF_PROCESSORS) = ran ? job->cores : UNKNOWN;
    NUMBER(line, SWF_CPU_TIME) = job->cpu_time / cores;
    NUMBER(line, SWF_MEMORY_USED) = job->memory_used / SWF_MEMORY_UNIT / cores;
    NUMBER(line, SWF_REQUESTED_PROCESSORS) =
        is_known(job->requested_cores) ? job->requested_cores : job->cores;
    NUMBER(line, SWF_LIMIT) = job->limit;
    NUMBER(line, SWF_MEMORY) = job->memory / SWF_MEMORY_UNIT / cores;
    NUMBER(line, SWF_STATUS) = status;
}

/* The jobs may come from several files. */
static void note_machine(struct swf_output *output, const struct trace *trace)
{
    output->cores = fmax(output->cores, trace->cores);
    output->nodes = fmax(output->nodes, trace->nodes);
    output->epoch = fmin(output->epoch, trace->epoch);
    if (trace->zone && !output->zone.len)
        put_visible(&output->zone, text_of(trace->zone));
}

/* No time may be negative, and an epoch of -1 would read as unknown. */
static double choose_epoch(double epoch, double first)
{
    bool fits = is_known(epoch) ? first >= epoch : first >= 0 && first < EARLIEST_DATE;

    if (!fits && isfinite(first))
        epoch = floor(first);
    return epoch == -1 ? -2 : epoch;
}

/* Room for a line whose numbers all have 19 digits, a point and 6 decimals. */
enum { LINE_ROOM = SWF_FIELDS * 28, MICRO = 1000000 };

/* These write backwards, and return where their text starts. */
static inline char *prepend_digits(char *at, uint64_t number)
{
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    return at;
}

static inline char *prepend_id(char *at, int64_t id)
{
    *--at = ' ';
    at = prepend_digits(at, id < 0 ? 1 : (uint64_t)id);
    if (id < 0)
        *--at = '-';
    return at;
}

/* To the microsecond, which hides the rounding that adding the epoch caused. */
static inline char *prepend_number(char *at, double number)
{
    if (!(number >= 0 && number <= JOB_NUMBER_LIMIT))
        return prepend_id(at, UNNUMBERED);
    int64_t whole = (int64_t)number;

    if ((double)whole == number)
        return prepend_id(at, whole);
    uint64_t fraction = (uint64_t)llround((number - (double)whole) * MICRO);

    if (fraction % MICRO == 0)
        return prepend_id(at, whole + (fraction == MICRO));
    /* A leading 1 keeps the zeros after the point, and then becomes the point. */
    for (fraction += MICRO; fraction % 10 == 0;)
        fraction /= 10;
    *--at = ' ';
    at = prepend_digits(at, fraction);
    *at = '.';
    return prepend_digits(at, (uint64_t)whole);
}

static bool hold(struct swf_output *output, const struct job *job, const struct line *line,
                 struct error *err)
{
    const struct text labels[LABELS] = {job->user, job->account.len ? job->account : job->group,
                                        job->name, job->qos, job->partition};
    const double submit = NUMBER(line, SWF_SUBMIT);
    const struct spool_key key = {is_known(submit) ? submit : HUGE_VAL, output->count};
    struct ids ids = {plain_number(job->id)};
    char room[LINE_ROOM], *end = room + sizeof room, *at = end;

    if (ids.job == UNNUMBERED)
        ids.job = plain_number(job->raw_id);
    ids.job = job_number_take(&output->numbers, ids.job);
    for (size_t i = 0; i < LABELS; i++)
        if (!label_id(&output->labellings[i], labels[i], &ids.labels[i], err))
            return false;
    for (size_t field = SWF_STATUS; field > SWF_SUBMIT; field--)
        at = prepend_number(at, NUMBER(line, field));
    output->count++;
    output->first_submit = fmin(output->first_submit, key.time);
    output->starts_stand_in |= !is_known(job->submit) && is_known(job->start);
    put_text(&output->held.bytes, BYTES_OF(ids));
    put_text(&output->held.bytes, text_between(at, end));
    return spool_batch_add(&output->held, key, err);
}

struct ending {
    struct swf_output *output;
    const struct writing *writing;
    struct buffer *out;
    double epoch;
};

static bool put_line(void *context, struct spool_key key, struct text record, struct error *err)
{
    const struct ending *ending = context;
    const struct text middle = text_from(record, sizeof(struct ids));
    char room[LINE_ROOM], *end = room + sizeof room;
    char *at = prepend_id(prepend_id(end, UNNUMBERED), UNNUMBERED);
    struct ids ids;

    memcpy(&ids, record.at, sizeof ids);
    if (ids.job == UNNUMBERED)
        ids.job = ++ending->output->numbers.largest;
    end[-1] = '\n';
    for (size_t i = LABELS; i--;)
        at = prepend_id(at, label_number(&ending->output->labellings[i], ids.labels[i]));
    at = memcpy(at - middle.len, middle.at, middle.len);
    at = prepend_number(at, is_known(ending->epoch) ? key.time - ending->epoch : key.time);
    put_text(ending->out, text_between(prepend_id(at, ids.job), end));
    return writing_drain(ending->writing, ending->out, err);
}

static void put_header_number(struct buffer *out, const char *key, double number)
{
    if (!is_known(number))
        return;
    put_format(out, "; %s: ", key);
    put_real(out, number);
    put_char(out, '\n');
}

/* The format has a header for these names. It leaves those of people out on purpose. */
static void put_legend(struct buffer *out, const char *key, const struct labelling *labelling)
{
    for (size_t i = 0; i < labelling->names.len; i++) {
        put_format(out, "; %s: ", key);
        put_u64(out, (uint64_t)labelling->largest + 1 + i);
        put_char(out, ' ');
        put_visible(out, labelling->names.at[i]);
        put_char(out, '\n');
    }
}

static void put_header(struct buffer *out, const struct swf_output *output, double epoch)
{
    put_string(out, "; Version: 2.2\n");
    put_header_number(out, "MaxJobs", (double)output->count);
    put_header_number(out, "MaxRecords", (double)output->count);
    put_string(out, "; Preemption: No\n");
    put_header_number(out, "UnixStartTime", epoch);
    if (output->zone.len)
        put_format(out, "; TimeZoneString: %.*s\n", SHOWN(buffer_text(&output->zone)));
    /* Alone, MaxNodes would be taken for the number of processors. */
    if (is_known(output->cores))
        put_header_number(out, "MaxNodes", output->nodes);
    put_header_number(out, "MaxProcs", output->cores);
    put_legend(out, "Queue", &output->labellings[SWF_QUEUE - SWF_USER]);
    put_legend(out, "Partition", &output->labellings[SWF_PARTITION - SWF_USER]);
    if (output->starts_stand_in)
        put_string(out,
                   "; Note: a job whose submit time is unknown has its start there, and wait -1\n");
}

bool swf_write_held(void *state, const struct writing *writing, struct buffer *out,
                    struct error *err)
{
    struct swf_output *output = ((struct swf_writer *)state)->output;

    if (!output)
        return true;
    struct ending ending = {output, writing, out,
                            choose_epoch(output->epoch, output->first_submit)};

    for (size_t i = 0; i < LABELS; i++)
        if (!labelling_end(&output->labellings[i], err))
            return false;
    put_header(out, output, ending.epoch);
    return spool_batch_each(&output->held, put_line, &ending, err);
}

static struct swf_output *create(void)
{
    struct swf_output *output = memory_array(1, sizeof *output);

    output->cores = output->nodes = output->epoch = UNKNOWN;
    output->first_submit = HUGE_VAL;
    output->labellings[SWF_QUEUE - SWF_USER].keeps_names = true;
    output->labellings[SWF_PARTITION - SWF_USER].keeps_names = true;
    return output;
}

static void destroy(struct swf_output *output)
{
    if (!output)
        return;
    for (size_t i = 0; i < LABELS; i++)
        labelling_free(&output->labellings[i]);
    job_numbers_free(&output->numbers);
    spool_batch_free(&output->held);
    memory_release(&output->zone);
    one_scenario_free(&output->scenario);
    free(output);
}

/* A reader adds the times up, and multiplies by the processors. */
static bool is_too_large(const struct line *line, const struct job *job)
{
    return fmax(NUMBER(line, SWF_SUBMIT), 0) + fmax(NUMBER(line, SWF_WAIT), 0) +
                   fmax(NUMBER(line, SWF_RUN), 0) >=
               JOB_NUMBER_LIMIT ||
           fmax(job->cpu_time, fmax(job->memory, job->memory_used)) >= JOB_NUMBER_LIMIT;
}

bool swf_write(void *state, const struct trace *trace, const struct job *job, struct buffer *out,
               struct error *err)
{
    struct swf_writer *writer = state;
    struct line line = {0};

    (void)out;
    if (!job) {
        destroy(writer->output);
        return true;
    }
    set_numbers(&line, job);
    if (is_too_large(&line, job))
        return FAIL(err, "job %.*s: its times or memory come to 1e18 or more", SHOWN(job->id));
    if (!writer->output)
        writer->output = create();
    if (!one_scenario_check(&writer->output->scenario, trace->name, job, err))
        return false;
    note_machine(writer->output, trace);
    return hold(writer->output, job, &line, err);
}
