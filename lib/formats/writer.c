#include "formats/writer.h"

#include "base/hint.h"
#include "io/output.h"

#include <stdlib.h>

bool writing_fits(const struct writing *writing, uint64_t bytes, struct error *err)
{
    if (writing->size_limit && bytes > writing->size_limit)
        return FAIL(err, "the result would be too large to read back%s", hint(HINT_RAISE_SIZE));
    return true;
}

uint64_t writing_position(const struct writing *writing, const struct buffer *out)
{
    return out->len + (writing->output ? output_drained(writing->output) : 0);
}

bool writing_drain(const struct writing *writing, struct buffer *out, struct error *err)
{
    if (!writing_fits(writing, writing_position(writing, out) - writing->start, err))
        return false;
    return !writing->output || output_drain_part(writing->output, err);
}

static struct writing begin_record(const struct record_writer *writer, const struct buffer *out)
{
    struct writing writing = *writer->writing;

    writing.output = writer->output;
    writing.start = writing_position(&writing, out);
    return writing;
}

static void take_back_record(const struct writing *writing, struct buffer *out)
{
    const uint64_t length = writing_position(writing, out) - writing->start;

    out->len -= (size_t)LESSER(length, out->len);
}

static const struct format *format_or(const struct record_writer *writer,
                                      const struct format *native)
{
    return writer->format ? writer->format : native;
}

bool writer_put_set(struct record_writer *writer, const struct rset *set, struct buffer *out,
                    struct error *err)
{
    const struct format *format = format_or(writer, &format_rset);
    const struct writing writing = begin_record(writer, out);

    if (!format->write)
        return FAIL(err, "the %s format cannot hold sets%s", format->name, hint(HINT_FORMATS));
    if (writer->wrote_set && format->stands_alone)
        return FAIL(err, "the %s format holds one set, but there are more%s", format->name,
                    hint(HINT_UNITE));
    if (format->gpu_ids == GPU_IDS_RUNTIME)
        set = gpu_numbering_for_runtime(writing.store, set, err);
    if (!set)
        return false;
    if (!format->write(&writing, set, out, err) ||
        !writing_fits(&writing, writing_position(&writing, out) - writing.start, err)) {
        take_back_record(&writing, out);
        return false;
    }
    writer->wrote_set = true;
    return true;
}

bool writer_begin_jobs(struct record_writer *writer, const struct trace *trace, struct error *err)
{
    const struct format *format = format_or(writer, &format_rjob);

    if (!writer->job_state) {
        if (!format_writes(format, RECORDS_JOBS))
            return FAIL(err, "%s holds jobs, and the %s format cannot%s", trace->name, format->name,
                        hint(HINT_FORMATS));
        writer->job_state = memory_array(1, GREATER(format->jobs->writer_size, 1));
    }
    writer->trace = *trace;
    return true;
}

bool writer_put_job(struct record_writer *writer, const struct trace *trace, const struct job *job,
                    struct buffer *out, struct error *err)
{
    const struct format *format = format_or(writer, &format_rjob);

    return writer_begin_jobs(writer, trace, err) &&
           format->jobs->write(writer->job_state, trace, job, out, err);
}

bool writer_put_sample(struct record_writer *writer, const struct sample *sample,
                       struct buffer *out, struct error *err)
{
    const struct format *format = format_or(writer, &format_rsample);
    const struct sample_format *samples = format->samples;

    if (!writer->sample_state) {
        if (!format_writes(format, RECORDS_SAMPLES))
            return FAIL(err, "the %s format cannot hold samples%s", format->name,
                        hint(HINT_FORMATS));
        writer->sample_state = memory_array(1, GREATER(samples->writer_size, 1));
        if (samples->start && !samples->start(writer->sample_state, writer->writing, err))
            return false;
    }
    return samples->write(writer->sample_state, sample, out, err);
}

static bool write_held_jobs(const struct record_writer *writer, const struct job_format *jobs,
                            struct buffer *out, struct error *err)
{
    if (!jobs->write_held)
        return true;
    struct writing writing = begin_record(writer, out);

    writing.size_limit = 0; /* jobs are read back one by one */
    return jobs->write_held(writer->job_state, &writing, out, err);
}

bool writer_end(struct record_writer *writer, struct buffer *out, struct error *err)
{
    SCOPED struct buffer unwanted = {0};
    struct error ignored = {0};
    bool jobs_ended = true, samples_ended = true;

    /* A format frees what it holds only as it writes its end. */
    if (!out) {
        out = &unwanted;
        err = &ignored;
    }
    if (writer->job_state) {
        const struct job_format *jobs = format_or(writer, &format_rjob)->jobs;

        jobs_ended = out == &unwanted || write_held_jobs(writer, jobs, out, err);
        jobs_ended = jobs->write(writer->job_state, &writer->trace, NULL, out, err) && jobs_ended;
    }
    if (writer->sample_state) {
        const struct sample_format *samples = format_or(writer, &format_rsample)->samples;

        samples_ended = samples->write(writer->sample_state, NULL, out, err);
    }
    free(writer->job_state);
    free(writer->sample_state);
    *writer = (struct record_writer){
        .format = writer->format, .writing = writer->writing, .output = writer->output};
    return out == &unwanted || (jobs_ended && samples_ended);
}
