/* Writes the Standard Workload Format. Its jobs are in order of submission, and a name can only be
 * numbered when all numbers are known, so nothing is written before the end. */
#include "formats/swf/swf.h"
#include "jobs/one_scenario.h"

#include <stdlib.h>

enum { LABELS = SWF_PARTITION - SWF_USER + 1, ID_DIGITS = 15, UNNUMBERED = -1, FIRST_NAME = -2 };

/* A trace without an epoch whose times are later than this, 1990, has dates. */
#define EARLIEST_DATE 631152000.0

/* An id is a number, UNNUMBERED, or for names FIRST_NAME and down. */
struct line {
    double numbers[SWF_STATUS + 1 - SWF_SUBMIT];
    int64_t job, labels[LABELS];
};

#define NUMBER(line, field) ((line)->numbers[(field)-SWF_SUBMIT])

struct labelling {
    struct map numbers; /* of the names */
    struct arena texts;
    VECTOR(struct text) names;
    int64_t largest;
};

struct swf_output {
    VECTOR(struct line) lines;
    struct labelling labellings[LABELS];
    double cores, nodes, epoch;
    struct buffer zone;
    bool starts_stand_in; /* for submit times */
    struct one_scenario scenario;
};

/* Only the one spelling of a number counts, or 007 and 7 would become one user. */
static int64_t plain_number(struct text text)
{
    uint64_t number;

    if (!text.len || text.len > ID_DIGITS || (text.len > 1 && text.at[0] == '0'))
        return UNNUMBERED;
    return text_to_u64(text, &number) ? (int64_t)number : UNNUMBERED;
}

static int64_t label_id(struct labelling *labelling, struct text text)
{
    int64_t number = plain_number(text);

    labelling->largest = GREATER(labelling->largest, number);
    if (number != UNNUMBERED || !text.len)
        return number;

    size_t index = map_index(&labelling->numbers, text, labelling->names.len);

    if (index == labelling->names.len)
        PUSH(labelling->names,
             (struct text){arena_copy(&labelling->texts, text.at, text.len), text.len});
    return FIRST_NAME - (int64_t)index;
}

static int64_t label_number(const struct labelling *labelling, int64_t id)
{
    return id > FIRST_NAME ? id : labelling->largest + 1 + (FIRST_NAME - id);
}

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

/* numbered is what set_numbers made of the job. */
static void hold(struct swf_output *output, const struct job *job, const struct line *numbered)
{
    const struct text labels[LABELS] = {job->user, job->account.len ? job->account : job->group,
                                        job->name, job->qos, job->partition};

    PUSH(output->lines, *numbered);
    struct line *line = &LAST(output->lines);

    line->job = plain_number(job->id);
    if (line->job == UNNUMBERED)
        line->job = plain_number(job->raw_id);
    for (size_t i = 0; i < LABELS; i++)
        line->labels[i] = label_id(&output->labellings[i], labels[i]);
    output->starts_stand_in |= !is_known(job->submit) && is_known(job->start);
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

/* A line, and what it is sorted by. Equal keys keep the order in which the jobs came. */
struct entry {
    double key;
    struct line *line;
};

ORDER_BY_2(compare_entries, struct entry, key, line)

/* Takes the number from each job that repeats one, as a requeued job does. Returns the largest. */
static int64_t drop_repeated_numbers(struct line *lines, size_t count, struct entry *entries)
{
    int64_t largest = 0;

    for (size_t i = 0; i < count; i++) {
        entries[i] = (struct entry){(double)lines[i].job, &lines[i]};
        largest = GREATER(largest, lines[i].job);
    }
    sort_items(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < count; i++)
        if (entries[i].key == entries[i - 1].key)
            entries[i].line->job = UNNUMBERED;
    return largest;
}

static void sort_by_submit(struct line *lines, size_t count, struct entry *entries)
{
    for (size_t i = 0; i < count; i++) {
        double submit = NUMBER(&lines[i], SWF_SUBMIT);

        entries[i] = (struct entry){is_known(submit) ? submit : HUGE_VAL, &lines[i]};
    }
    sort_items(entries, count, sizeof *entries, compare_entries);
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

static void put_line(struct buffer *out, const struct swf_output *output, const struct line *line)
{
    char room[LINE_ROOM], *end = room + sizeof room;
    char *at = prepend_id(prepend_id(end, UNNUMBERED), UNNUMBERED);

    end[-1] = '\n';
    for (size_t i = LABELS; i--;)
        at = prepend_id(at, label_number(&output->labellings[i], line->labels[i]));
    for (size_t i = COUNT_OF(line->numbers); i--;)
        at = prepend_number(at, line->numbers[i]);
    put_text(out, text_between(prepend_id(at, line->job), end));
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
        put_u64(out, (uint64_t)label_number(labelling, FIRST_NAME - (int64_t)i));
        put_char(out, ' ');
        put_visible(out, labelling->names.at[i]);
        put_char(out, '\n');
    }
}

static void put_header(struct buffer *out, const struct swf_output *output, double epoch)
{
    put_string(out, "; Version: 2.2\n");
    put_header_number(out, "MaxJobs", (double)output->lines.len);
    put_header_number(out, "MaxRecords", (double)output->lines.len);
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

static void put_trace(struct buffer *out, struct swf_output *output)
{
    const size_t count = output->lines.len;
    SCOPED struct entry *entries = memory_array(count, sizeof *entries);
    int64_t largest = drop_repeated_numbers(output->lines.at, count, entries);

    sort_by_submit(output->lines.at, count, entries);
    double epoch = choose_epoch(output->epoch, entries[0].key);

    put_header(out, output, epoch);
    for (size_t i = 0; i < count; i++) {
        struct line *line = entries[i].line;

        if (line->job == UNNUMBERED)
            line->job = ++largest;
        if (is_known(epoch))
            NUMBER(line, SWF_SUBMIT) -= epoch;
        put_line(out, output, line);
    }
}

static void destroy(struct swf_output *output)
{
    for (size_t i = 0; i < LABELS; i++) {
        map_free(&output->labellings[i].numbers);
        arena_free(&output->labellings[i].texts);
        memory_release(&output->labellings[i].names);
    }
    memory_release(&output->lines);
    memory_release(&output->zone);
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

    if (job)
        set_numbers(&line, job);
    if (job && is_too_large(&line, job))
        return FAIL(err, "job %.*s: its times or memory come to 1e18 or more", SHOWN(job->id));
    if (job && !writer->output) {
        writer->output = memory_array(1, sizeof *writer->output);
        writer->output->cores = writer->output->nodes = writer->output->epoch = UNKNOWN;
    }
    if (job && !one_scenario_check(&writer->output->scenario, trace->name, job, err))
        return false;
    if (job) {
        note_machine(writer->output, trace);
        hold(writer->output, job, &line);
    } else if (writer->output) {
        put_trace(out, writer->output);
        destroy(writer->output);
    }
    return true;
}
