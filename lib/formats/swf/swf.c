/* Reads the Standard Workload Format: its header, and what each row means. */
#include "formats/swf/swf.h"

#include "formats/line_check.h"

/* A preempted job, as far as its parts tell. */
struct pieced {
    struct job job;
    uint64_t parts;
    bool summarised; /* a line for the whole job came as well */
};

struct reader {
    double epoch;        /* of the latest header, since traces may be joined with cat */
    bool doubled;        /* Preemption: Double */
    bool predictsim;     /* its output has other things in the last three fields */
    bool nodes_only;     /* MaxNodes stands in for MaxProcs */
    double last_whole;   /* one more than the number of the latest job that had a single line */
    struct store *store; /* holds the pieced jobs, and finds them by id */
    VECTOR(struct pieced *) pieced;
};

static bool recognises(const struct document *document)
{
    struct text rest = document->text, line, word;
    bool headed = false;

    while (text_line(&rest, &line)) {
        size_t numbers = 0;
        double number;

        line = text_trim(line);
        headed = headed || text_starts(line, ";");
        if (!line.len || swf_is_comment(line))
            continue;
        while (text_word(&line, &word) && text_to_double(word, &number))
            numbers++;
        /* A first row that is a little short gets the reader's message. */
        return numbers >= (headed ? 1 : SWF_USER);
    }
    /* Other texts have such comments too, so a trace without jobs needs a key of the format. */
    for (rest = text_of("MaxJobs: MaxNodes: MaxProcs: MaxRecords: UnixStartTime:");
         headed && text_word(&rest, &word);)
        if (memmem(document->text.at, document->text.len, word.at, word.len))
            return true;
    return false;
}

/* A header is a comment, so one that makes no sense is only warned of. */
static double header_number(const struct trace *trace, struct text key, struct text value,
                            struct error *err)
{
    struct text word = {value.at, 0};
    double number;

    /* The sizes of the partitions may follow. */
    while (word.len < value.len && !is_one_of(value.at[word.len], " \t([;"))
        word.len++;
    if (text_to_double(word, &number) && fabs(number) <= JOB_NUMBER_LIMIT)
        return number == -1 ? UNKNOWN : number;
    if (value.len)
        error_warn(err, "%s: %.*s is \"%.*s\", which is not a number, so it is taken as unknown",
                   trace->name, SHOWN(key), SHOWN(value));
    return UNKNOWN;
}

static void read_size(struct reader *reader, struct trace *trace, bool is_nodes, double size)
{
    if (!(size > 0))
        return;
    if (is_nodes)
        trace->nodes = fmax(trace->nodes, size);
    if (is_nodes && is_known(trace->cores) && !reader->nodes_only)
        return;
    trace->cores = reader->nodes_only && !is_nodes ? size : fmax(trace->cores, size);
    reader->nodes_only = is_nodes;
}

static void read_header(struct reader *reader, struct job_reading *reading, struct text line,
                        struct error *err)
{
    struct trace *trace = &reading->trace;
    struct text key, value;

    while (text_starts(line, ";"))
        line = text_from(line, 1);
    if (!text_split(&line, ':', &key) || !line.at)
        return;
    key = text_trim(key);
    value = text_trim(line);
    if (text_is_nocase(key, "MaxProcs") || text_is_nocase(key, "MaxNodes")) {
        read_size(reader, trace, text_is_nocase(key, "MaxNodes"),
                  header_number(trace, key, value, err));
    } else if (text_is_nocase(key, "UnixStartTime")) {
        double epoch = header_number(trace, key, value, err);

        reader->epoch = is_known(epoch) ? epoch : 0;
        trace->epoch = fmin(trace->epoch, epoch);
    } else if (text_is_nocase(key, "Computer")) {
        reader->predictsim = text_starts(value, "Pyss Simulator");
    } else if (text_is_nocase(key, "TimeZoneString") && text_word(&line, &value)) {
        trace->zone = atom(reading->store, value);
    } else if (text_is_nocase(key, "Preemption") && text_word(&line, &value)) {
        reader->doubled = text_is_nocase(value, "Double");
    }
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
static inline void fill_job(struct job *job, const struct swf_row *row, const struct reader *reader)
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
    job->submit = n[SWF_SUBMIT] + reader->epoch;
    job->start = job->submit + n[SWF_WAIT];
    job->runtime = n[SWF_RUN];
    job->end = job->start + job->runtime;
    job->limit = if_positive(n[SWF_LIMIT]);
    job->requested_cores = if_positive(n[SWF_REQUESTED_PROCESSORS]);
    job->cores = is_known(held) ? held : job->requested_cores;
    job->cpu_time = n[SWF_CPU_TIME] * job->cores;
    job->memory_used = n[SWF_MEMORY_USED] * SWF_MEMORY_UNIT * job->cores;
    job->memory = if_positive(n[SWF_MEMORY]) * SWF_MEMORY_UNIT * job->cores;
    job->extra = (struct text){0};
    job->predicted = reader->predictsim ? n[SWF_THINK_TIME] : UNKNOWN;
    if (reader->predictsim)
        job->partition = (struct text){0};
    if (job->state == JOB_CANCELLED &&
        (!is_known(job->runtime) || (job->runtime == 0 && !is_known(held)))) {
        /* It never ran, and its wait lasted until it was cancelled. */
        if (job->runtime == 0)
            job->extra = text_of(SWF_ZERO_RUN);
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

static struct pieced *find_pieced(struct reader *reader, struct text id)
{
    const size_t *index =
        reader->store && id.len ? store_recall(reader->store, reader, id.at, id.len) : NULL;

    return index ? reader->pieced.at[*index] : NULL;
}

static bool add_part(struct reader *reader, const struct job *part, double wait, struct error *err)
{
    struct pieced *pieced = find_pieced(reader, part->id);

    if (!reader->store)
        reader->store = store_create();
    if (pieced) {
        join_part(&pieced->job, part, wait);
    } else {
        pieced = store_array(reader->store, 1, sizeof *pieced);
        pieced->job = job_keep(reader->store, part);
        if (part->id.len)
            store_remember(reader->store, reader, part->id.at, part->id.len,
                           store_copy(reader->store, &reader->pieced.len, 1, sizeof(size_t)));
        PUSH(reader->pieced, pieced);
    }
    pieced->parts++;
    return !is_too_large(&pieced->job) ||
           INVALID(err, "the parts of this job add up to more than 1e18; mend the line");
}

static inline bool take_row(struct reader *reader, struct job_reading *reading,
                            const struct swf_row *row, struct job *job, struct error *err)
{
    double status = row->numbers[SWF_STATUS];
    struct pieced *pieced;

    fill_job(job, row, reader);
    if (is_too_large(job))
        return INVALID(err, "this job's times or memory come to more than 1e18; mend the line");
    if (reader->nodes_only && job->cores > reading->trace.cores && is_known(job->runtime))
        reading->trace.cores = UNKNOWN; /* so a node has several processors */
    if (status >= SWF_PART && status <= SWF_LAST_PART_FAILED) {
        if (!reader->doubled && row->numbers[SWF_JOB] + 1 != reader->last_whole)
            return add_part(reader, job, row->numbers[SWF_WAIT], err);
        reading->trace.omitted[OMITTED_PART]++;
        return true;
    }
    reader->last_whole = row->numbers[SWF_JOB] + 1;
    if (reader->store && (pieced = find_pieced(reader, job->id)))
        pieced->summarised = true;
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
    struct swf_row row;

    say_what_is_lacking(&reading->trace);
    for (const char *at = origin, *next; at < end; at = next) {
        next = last_newline && at <= last_newline ? swf_scan_row(at, &row) : NULL;
        if (!next) {
            struct text rest = text_between(at, end), line;

            text_line(&rest, &line);
            next = rest.at ? rest.at : end;
            line = text_trim(line);
            if (!job_line_check(line, err))
                return error_place(err, (size_t)(at - origin));
            if (text_starts(line, ";"))
                read_header(state, reading, line, err);
            if (!line.len || swf_is_comment(line))
                continue;
            if (!swf_parse_row(line, origin, &row, err))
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
        struct pieced *pieced = reader->pieced.at[i];

        reading->trace.omitted[OMITTED_PART] += pieced->parts - !pieced->summarised;
        if (!pieced->summarised && !job_reading_add(reading, &pieced->job, err))
            return false;
    }
    return true;
}

static void release(void *state)
{
    struct reader *reader = state;

    store_destroy(reader->store);
    memory_release(&reader->pieced);
}

const struct format format_swf = {
    .name = "swf",
    .summary = "the Standard Workload Format",
    .input = INPUT_LINES,
    .has_free_text = true,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct reader),
                                       .read = read_lines,
                                       .finish = finish,
                                       .release = release,
                                       .writer_size = sizeof(struct swf_writer),
                                       .write = swf_write,
                                       .write_held = swf_write_held},
};
