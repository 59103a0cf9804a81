/* The native job stream: one line of JSON for each job. What is unknown has no key. */
#include "formats/format.h"
#include "formats/native/record_json.h"
#include "jobs/runs/identity.h"

#include <stdio.h>

enum { RJOB_VERSION = 1 };

static bool recognises(const struct document *document)
{
    return is_native_record(document, "rjob");
}

static double read_number(struct json *json, struct text key, bool may_be_negative)
{
    size_t offset = json_offset(json);
    double number = UNKNOWN;

    if (json_peek(json) == JSON_NULL)
        json_skip(json);
    else if (!text_to_double(json_word(json), &number) || fabs(number) > JOB_NUMBER_LIMIT)
        json_fault(json, offset, "\"%.*s\" must be a number, and at most 1e18", SHOWN(key));
    else if (number < 0 && !may_be_negative)
        json_fault(json, offset, "\"%.*s\" is negative; leave out what is unknown", SHOWN(key));
    return json->failed ? UNKNOWN : number;
}

static struct text read_text(struct json *json)
{
    if (json_peek(json) != JSON_NULL)
        return json_word(json);
    json_skip(json);
    return (struct text){0};
}

static struct trace read_machine(struct json *json, struct job_reading *reading)
{
    struct trace said = trace_blank(NULL);

    JSON_MEMBERS (member, json) {
        if (text_is(member.key, "cores"))
            said.cores = read_number(json, member.key, false);
        else if (text_is(member.key, "nodes"))
            said.nodes = read_number(json, member.key, false);
        else if (text_is(member.key, "gpus"))
            said.gpus = read_number(json, member.key, false);
        else if (text_is(member.key, "epoch"))
            said.epoch = read_number(json, member.key, true);
        else if (text_is(member.key, "zone"))
            said.zone = atom(reading->store, json_string(json));
        else
            json_skip(json);
    }
    trace_join(&reading->trace, &said);
    return said;
}

static void read_state(struct json *json, struct job *job)
{
    size_t offset = json_offset(json);
    struct text state = read_text(json);

    job->state = job_state_parse(state);
    if (!job->state && state.len && !text_is(state, "unknown"))
        json_fault(json, offset, "\"%.*s\" is no state of a job; rset(5) lists them", SHOWN(state));
}

static const struct job_field *find_field(const struct job_field *fields, size_t count,
                                          struct text key)
{
    for (size_t i = 0; i < count; i++)
        if (key.len && fields[i].name[0] == key.at[0] && text_is(key, fields[i].name))
            return &fields[i];
    return NULL;
}

/* Times may be before a trace's zero, and PBS has negative exit codes. */
static bool is_signed(const struct job_field *field)
{
    return field->offset <= offsetof(struct job, end) ||
           field->offset == offsetof(struct job, exit_code);
}

/* A stream may have a value of its own under an optional key, which then passes through. */
static bool is_foreign_text(struct json *json, const struct job_field *field)
{
    return field >= job_texts + JOB_BASIC_TEXTS && json_peek(json) != JSON_STRING;
}

static bool is_amount(struct json *json)
{
    return json_peek(json) == JSON_NUMBER && *json->at != '-';
}

static bool is_foreign_number(struct json *json, const struct job_field *field)
{
    return field >= job_numbers + JOB_BASIC_NUMBERS && !is_amount(json);
}

struct reader {
    struct buffer set, extra;
    double cores, nodes, gpus; /* of the machine on this line */
    struct id_block block;
    bool has_scenarios;
};

static void read_member(struct reader *reader, struct job_reading *reading, struct json *json,
                        struct text key, struct job *job)
{
    const struct job_field *field;

    if ((field = find_field(job_numbers, JOB_NUMBERS, key)) && !is_foreign_number(json, field)) {
        *(double *)((char *)job + field->offset) = read_number(json, key, is_signed(field));
    } else if ((field = find_field(job_texts, JOB_TEXTS, key)) && !is_foreign_text(json, field)) {
        *(struct text *)((char *)job + field->offset) = read_text(json);
    } else if (text_is(key, "rjob")) {
        read_stream_version(json, "job", RJOB_VERSION);
    } else if (text_is(key, "state")) {
        read_state(json, job);
    } else if (text_is(key, "suspended") && is_amount(json)) {
        job->suspended = read_number(json, key, false);
    } else if (text_is(key, "machine")) {
        const struct trace said = read_machine(json, reading);

        reader->cores = said.cores;
        reader->nodes = said.nodes;
        reader->gpus = said.gpus;
    } else if (text_is(key, "set")) {
        if (json_peek(json) != JSON_OBJECT)
            json_fault(json, json_offset(json), "\"set\" must be a set in the native form");
        copy_value(json, &reader->set);
    } else {
        copy_member(json, key, &reader->extra);
    }
}

/* A file's machine is the largest that it names, but each scenario has a machine of its own. */
static bool add_with_own_machine(const struct reader *reader, struct job_reading *reading,
                                 struct job *job, struct error *err)
{
    const struct trace of_file = reading->trace;

    reading->trace.cores = reader->cores;
    reading->trace.nodes = reader->nodes;
    reading->trace.gpus = reader->gpus;
    const bool ok = job_reading_add(reading, job, err);

    reading->trace = of_file;
    return ok;
}

static bool read_job(void *state, struct job_reading *reading, const struct document *document,
                     struct error *err)
{
    struct reader *reader = state;
    struct json json = json_open(document->text, err);
    struct job job = job_blank;
    bool versioned = false;

    reading->trace.may_repeat = true;
    reader->set.len = reader->extra.len = 0;
    reader->cores = reader->nodes = reader->gpus = UNKNOWN;
    JSON_MEMBERS (member, &json) {
        versioned = versioned || text_is(member.key, "rjob");
        read_member(reader, reading, &json, member.key, &job);
    }
    if (!versioned)
        json_fault(&json, 0, "a job has an \"rjob\" key, and this has none");
    job.set = buffer_text(&reader->set);
    job.extra = buffer_text(&reader->extra);
    bool ok = json_finish(&json);

    id_block_add(&reader->block, &reading->trace, &job);
    reader->has_scenarios |= job.scenario.len > 0;
    if (ok && !json.faults && reader->has_scenarios)
        ok = add_with_own_machine(reader, reading, &job, err);
    else if (ok && !json.faults)
        ok = job_reading_add(reading, &job, err);
    json_close(&json);
    return ok;
}

static void release(void *state)
{
    struct reader *reader = state;

    memory_release(&reader->set);
    memory_release(&reader->extra);
    id_block_free(&reader->block);
}

static void put_known(struct buffer *out, const char *key, double number)
{
    if (!is_known(number))
        return;
    put_key(out, key);
    put_real(out, number);
}

/* On every line, so that it survives grep and head. */
static void put_machine(struct buffer *out, const struct trace *trace)
{
    if (!is_known(trace->cores) && !is_known(trace->nodes) && !is_known(trace->gpus) &&
        !is_known(trace->epoch) && !trace->zone)
        return;
    put_string(out, ",\"machine\":{");
    put_known(out, "cores", trace->cores);
    put_known(out, "nodes", trace->nodes);
    put_known(out, "gpus", trace->gpus);
    put_known(out, "epoch", trace->epoch);
    if (trace->zone)
        put_member(out, "zone", trace->zone);
    put_char(out, '}');
}

/* ,"name": in room of one size, which is copied without a call. */
struct spelled_key {
    char text[32];
    size_t len;
};

/* The machine is the same on most lines, so it is spelled only when it changes. */
struct writer {
    struct spelled_key texts[JOB_TEXTS], numbers[JOB_NUMBERS];
    struct trace spelled;
    struct buffer machine;
};

static inline void put_field_key(struct buffer *out, struct spelled_key *key,
                                 const struct job_field *field)
{
    if (!key->len)
        key->len = (size_t)snprintf(key->text, sizeof key->text, ",\"%s\":", field->name);
    RESERVE(*out, sizeof key->text);
    memcpy(out->at + out->len, key->text, sizeof key->text);
    out->len += key->len;
}

static struct text machine_text(struct writer *writer, const struct trace *trace)
{
    if (!writer->machine.len || !same_number(trace->cores, writer->spelled.cores) ||
        !same_number(trace->nodes, writer->spelled.nodes) ||
        !same_number(trace->gpus, writer->spelled.gpus) ||
        !same_number(trace->epoch, writer->spelled.epoch) || trace->zone != writer->spelled.zone) {
        writer->spelled = *trace;
        writer->machine.len = 0;
        put_machine(&writer->machine, trace);
    }
    return buffer_text(&writer->machine);
}

static bool write_job(void *state, const struct trace *trace, const struct job *job,
                      struct buffer *out, struct error *err)
{
    struct writer *writer = state;

    (void)err;
    if (!job) {
        memory_release(&writer->machine);
        return true;
    }
    put_string(out, "{\"rjob\":1");
    for (size_t i = 0; i < JOB_TEXTS; i++) {
        if (job_text(job, &job_texts[i]).len) {
            put_field_key(out, &writer->texts[i], &job_texts[i]);
            put_quoted(out, job_text(job, &job_texts[i]));
        }
    }
    if (job->state) {
        put_string(out, ",\"state\":\"");
        put_string(out, job_state_names[job->state]);
        put_char(out, '"');
    }
    for (size_t i = 0; i < JOB_NUMBERS; i++) {
        if (is_known(job_number(job, &job_numbers[i]))) {
            put_field_key(out, &writer->numbers[i], &job_numbers[i]);
            put_real(out, job_number(job, &job_numbers[i]));
        }
    }
    if (is_known(job->suspended)) {
        put_string(out, ",\"suspended\":");
        put_real(out, job->suspended);
    }
    put_text(out, machine_text(writer, trace));
    if (job->set.len) {
        put_string(out, ",\"set\":");
        put_text(out, job->set);
    }
    if (job->extra.len) {
        put_char(out, ',');
        put_text(out, job->extra);
    }
    put_string(out, "}\n");
    return true;
}

const struct format format_rjob = {
    .name = "rjob",
    .summary = "the native job stream: one line of JSON for each job",
    .input = INPUT_JSON,
    .recognises = recognises,
    .schema = "rjob.schema.json",
    .jobs = &(const struct job_format){.reader_size = sizeof(struct reader),
                                       .read = read_job,
                                       .release = release,
                                       .writer_size = sizeof(struct writer),
                                       .write = write_job},
};
