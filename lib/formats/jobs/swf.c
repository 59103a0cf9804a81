/* Reads the Standard Workload Format. Traces have millions of lines, so each is scanned once. */
#include "formats/jobs/swf.h"

static const char *const field_names[SWF_FIELDS] = {
    "job number",     "submit time",      "wait",        "run time",
    "processors",     "CPU time",         "used memory", "requested processors",
    "requested time", "requested memory", "status",      "user",
    "group",          "executable",       "queue",       "partition",
    "preceding job",  "think time"};

/* A negative number is UNKNOWN, and its text is empty. */
struct row {
    double numbers[SWF_FIELDS];
    struct text texts[SWF_FIELDS];
};

/* A preempted job, as far as its parts tell. */
struct pieced {
    struct job job;
    uint64_t parts;
    bool summarised; /* a line for the whole job came as well */
};

struct reader {
    bool doubled;      /* Preemption: Double */
    double last_whole; /* the number of the latest job that had one line */
    struct store *ids; /* numbers the pieced jobs */
    VECTOR(struct pieced) pieced;
};

static bool is_comment(struct text line)
{
    return line.len && (line.at[0] == ';' || line.at[0] == '#');
}

static bool recognises(const struct document *document)
{
    struct text rest = document->text, line, word;
    bool headed = false;

    while (text_line(&rest, &line)) {
        size_t numbers = 0;
        double number;

        line = text_trim(line);
        headed = headed || text_starts(line, ";");
        if (!line.len || is_comment(line))
            continue;
        while (text_word(&line, &word) && text_to_double(word, &number))
            numbers++;
        return numbers >= (headed ? 1 : SWF_FIELDS);
    }
    return headed;
}

static bool read_amount(struct text key, struct text value, double *amount, struct error *err)
{
    struct text word = {value.at, 0};
    double number;

    /* The sizes of the partitions may follow. */
    while (word.len < value.len && !is_one_of(value.at[word.len], " \t([;"))
        word.len++;
    if (!word.len)
        return true;
    if (!text_to_double(word, &number) || fabs(number) > JOB_NUMBER_LIMIT)
        return INVALID(err, "%.*s is \"%.*s\"; give a number, or remove the line", SHOWN(key),
                       SHOWN(value));
    *amount = number < 0 ? UNKNOWN : number;
    return true;
}

static bool read_size(struct text key, struct text value, double *size, struct error *err)
{
    double said = UNKNOWN;
    bool ok = read_amount(key, value, &said, err);

    if (said > 0)
        *size = fmax(*size, said);
    return ok;
}

static bool read_header(struct reader *reader, struct job_reading *reading, struct text line,
                        struct error *err)
{
    struct trace *trace = &reading->trace;
    struct text key, value;

    while (line.len && line.at[0] == ';')
        line = text_from(line, 1);
    if (!text_split(&line, ':', &key) || !line.at)
        return true;
    key = text_trim(key);
    value = text_trim(line);
    if (text_is_nocase(key, "MaxProcs"))
        return read_size(key, value, &trace->cores, err);
    if (text_is_nocase(key, "MaxNodes"))
        return read_size(key, value, &trace->nodes, err);
    if (text_is_nocase(key, "UnixStartTime"))
        return read_amount(key, value, &trace->epoch, err);
    if (text_is_nocase(key, "TimeZoneString") && text_word(&line, &value))
        trace->zone = atom(reading->store, value);
    if (text_is_nocase(key, "Preemption") && text_word(&line, &value))
        reader->doubled = text_is_nocase(value, "Double");
    return true;
}

static inline const char *skip_blanks(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* Takes a row of short whole numbers between spaces, as nearly all are, and returns the start of
 * the next line; else NULL. A newline must follow somewhere. */
static inline const char *scan_row(const char *at, struct row *row)
{
    for (size_t i = 0; i < SWF_FIELDS; i++) {
        const char *start = at = skip_blanks(at);
        uint64_t number = 0;

        if (at[0] == '-' && at[1] == '1') {
            row->numbers[i] = UNKNOWN;
            row->texts[i] = (struct text){0};
            at += 2;
        } else {
            for (unsigned digit; (digit = (unsigned)(unsigned char)*at - '0') < 10; at++)
                number = number * 10 + digit;
            if ((size_t)(at - start) - 1 >= 15)
                return NULL;
            row->numbers[i] = (double)(int64_t)number;
            row->texts[i] = text_between(start, at);
        }
        if (*at != ' ' && *at != '\t')
            return i == SWF_FIELDS - 1 && at[*at == '\r'] == '\n' ? at + 1 + (*at == '\r') : NULL;
        at++;
    }
    return NULL;
}

static bool is_label(size_t field)
{
    return field == SWF_JOB || (field >= SWF_USER && field <= SWF_PARTITION);
}

/* Takes any row, and says what is wrong with a faulty one. */
static bool parse_row(struct text line, const char *origin, struct row *row, struct error *err)
{
    struct text rest = line, word;
    size_t count = 0;

    for (; text_word(&rest, &word) && !is_comment(word); count++) {
        double number = UNKNOWN;

        if (count >= SWF_FIELDS)
            continue;
        if ((!text_to_double(word, &number) || fabs(number) > JOB_NUMBER_LIMIT) && !is_label(count))
            return INVALID_AT(err, (size_t)(word.at - origin),
                              "field %zu, the %s, is \"%.*s\"; SWF has a number of at most 1e18 "
                              "there, or -1",
                              count + 1, field_names[count], SHOWN(word));
        row->numbers[count] = number < 0 ? UNKNOWN : number;
        row->texts[count] = number < 0 ? (struct text){0} : word;
    }
    return count == SWF_FIELDS ||
           INVALID_AT(
               err, (size_t)(line.at - origin),
               "an SWF job has 18 fields, and this line has %zu; mend it, or put ; before it",
               count);
}

static inline double if_positive(double number)
{
    return number > 0 ? number : UNKNOWN;
}

static inline enum job_state state_of(double status)
{
    if (status == SWF_COMPLETED || status == SWF_LAST_PART_COMPLETED)
        return JOB_COMPLETED;
    if (status == SWF_FAILED || status == SWF_LAST_PART_FAILED)
        return JOB_FAILED;
    if (status == SWF_CANCELLED)
        return JOB_CANCELLED;
    return status == SWF_PART ? JOB_PREEMPTED : JOB_STATE_UNKNOWN;
}

/* Sets every member that SWF has, so that one job serves for all rows. */
static inline void fill_job(struct job *job, const struct row *row, double epoch)
{
    const double *n = row->numbers;
    double held = if_positive(n[SWF_PROCESSORS]);

    job->id = row->texts[SWF_JOB];
    job->user = row->texts[SWF_USER];
    job->account = job->group = row->texts[SWF_GROUP];
    job->name = row->texts[SWF_EXECUTABLE];
    job->qos = row->texts[SWF_QUEUE];
    job->partition = row->texts[SWF_PARTITION];
    job->state = state_of(n[SWF_STATUS]);
    job->submit = n[SWF_SUBMIT] + (is_known(epoch) ? epoch : 0);
    job->start = job->submit + n[SWF_WAIT];
    job->runtime = n[SWF_RUN];
    job->end = job->start + job->runtime;
    job->limit = if_positive(n[SWF_LIMIT]);
    job->requested_cores = if_positive(n[SWF_REQUESTED_PROCESSORS]);
    job->cores = is_known(held) ? held : job->requested_cores;
    job->cpu_time = n[SWF_CPU_TIME] * job->cores;
    job->memory_used = n[SWF_MEMORY_USED] * SWF_MEMORY_UNIT * job->cores;
    job->memory = if_positive(n[SWF_MEMORY]) * SWF_MEMORY_UNIT * job->cores;
    if (job->state == JOB_CANCELLED &&
        (!is_known(job->runtime) || (job->runtime == 0 && !is_known(held)))) {
        /* It never ran, and its wait lasted until it was cancelled. */
        job->end = job->start;
        job->start = job->runtime = UNKNOWN;
    }
}

static inline bool is_too_large(const struct job *job)
{
    return job->submit > JOB_NUMBER_LIMIT || job->start > JOB_NUMBER_LIMIT ||
           job->end > JOB_NUMBER_LIMIT || job->runtime > JOB_NUMBER_LIMIT ||
           job->cpu_time > JOB_NUMBER_LIMIT || job->memory > JOB_NUMBER_LIMIT ||
           job->memory_used > JOB_NUMBER_LIMIT;
}

/* A later part has no submit time, and its wait counts from the end of the part before. */
static void join_part(struct job *whole, const struct job *part, double wait)
{
    bool follows = !is_known(part->submit) || part->start < whole->end;

    whole->end = follows ? whole->end + wait + part->runtime : part->end;
    whole->runtime += part->runtime;
    whole->cpu_time += part->cpu_time;
    whole->memory_used = fmax(whole->memory_used, part->memory_used);
    whole->state = part->state;
}

static struct pieced *add_part(struct reader *reader, const struct job *part, double wait)
{
    if (!reader->ids)
        reader->ids = store_create();
    size_t index = store_number(reader->ids, part->id, reader->pieced.len);

    if (index == reader->pieced.len)
        PUSH(reader->pieced, (struct pieced){.job = job_keep(reader->ids, part)});
    else
        join_part(&reader->pieced.at[index].job, part, wait);
    reader->pieced.at[index].parts++;
    return &reader->pieced.at[index];
}

static void note_whole(struct reader *reader, const struct job *job)
{
    size_t index = store_number(reader->ids, job->id, reader->pieced.len);

    if (index == reader->pieced.len)
        PUSH(reader->pieced, (struct pieced){.job = job_blank});
    reader->pieced.at[index].summarised = true;
}

static inline bool take_row(struct reader *reader, struct job_reading *reading,
                            const struct row *row, struct job *job, struct error *err)
{
    double status = row->numbers[SWF_STATUS];

    fill_job(job, row, reading->trace.epoch);
    if (status >= SWF_PART && status <= SWF_LAST_PART_FAILED) {
        if (reader->doubled || row->numbers[SWF_JOB] + 1 == reader->last_whole) {
            reading->trace.omitted[OMITTED_PART]++;
            return true;
        }
        job = &add_part(reader, job, row->numbers[SWF_WAIT])->job;
        return !is_too_large(job) || INVALID(err, "the parts of this job add up to more than 1e18");
    }
    if (is_too_large(job))
        return INVALID(err, "this job's times or memory come to more than 1e18; mend the line");
    reader->last_whole = row->numbers[SWF_JOB] + 1;
    if (reader->ids)
        note_whole(reader, job);
    return job_reading_add(reading, job, err);
}

static void say_what_is_lacking(struct trace *trace)
{
    trace->lacks[NEED_NODES] = "SWF counts processors, and has no field for a job's nodes";
    trace->lacks[NEED_GPUS] = "SWF counts processors, and has no field for GPUs";
    trace->lacks[NEED_HOSTS] = "SWF has no field for a job's hosts";
}

static bool read_lines(void *state, struct job_reading *reading, const struct document *document,
                       struct error *err)
{
    const char *origin = document->text.at, *end = origin + document->text.len;
    const char *last_newline =
        document->text.len ? memrchr(origin, '\n', document->text.len) : NULL;
    struct job job = job_blank;
    struct row row;

    say_what_is_lacking(&reading->trace);
    for (const char *at = origin, *next; at < end; at = next) {
        next = last_newline && at <= last_newline ? scan_row(at, &row) : NULL;
        if (!next) {
            struct text rest = text_between(at, end), line;

            text_line(&rest, &line);
            next = rest.at ? rest.at : end;
            line = text_trim(line);
            if (text_starts(line, ";") && !read_header(state, reading, line, err))
                return error_place(err, (size_t)(at - origin));
            if (!line.len || is_comment(line))
                continue;
            if (!parse_row(line, origin, &row, err))
                return false;
        }
        if (!take_row(state, reading, &row, &job, err))
            return !reading->refused && error_place(err, (size_t)(at - origin));
    }
    return true;
}

static bool finish(void *state, struct job_reading *reading, struct error *err)
{
    struct reader *reader = state;

    for (size_t i = 0; i < reader->pieced.len; i++) {
        struct pieced *pieced = &reader->pieced.at[i];

        reading->trace.omitted[OMITTED_PART] += pieced->parts - !pieced->summarised;
        if (!pieced->summarised && !job_reading_add(reading, &pieced->job, err))
            return false;
    }
    return true;
}

static void release(void *state)
{
    struct reader *reader = state;

    if (reader->ids)
        store_destroy(reader->ids);
    memory_release(&reader->pieced);
}

const struct format format_swf = {
    .name = "swf",
    .summary = "the Standard Workload Format",
    .input = INPUT_LINES,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct reader),
                                       .read = read_lines,
                                       .finish = finish,
                                       .release = release},
};
