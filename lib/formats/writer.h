/* The one way out: sets, jobs and samples, in any format, as whole lines at the end of a buffer. */
#ifndef RSETS_FORMATS_WRITER_H
#define RSETS_FORMATS_WRITER_H

#include "formats/format.h"

/* One output. The caller sets the first three members, zeroes the rest, and calls writer_end. */
struct record_writer {
    const struct format *format; /* NULL for the native form of each kind */
    const struct writing *writing;
    struct output *output; /* if out is its buffer, which a long record then drains; else NULL */

    bool wrote_set;
    void *job_state, *sample_state;
    struct trace trace; /* of the last job */
};

/* Each fails if the format cannot hold that kind. Nothing of a set that fails stays in out, but the
 * start of a long one may have been drained. Jobs and samples may be held back until writer_end. */
bool writer_put_set(struct record_writer *writer, const struct rset *set, struct buffer *out,
                    struct error *err);
bool writer_put_job(struct record_writer *writer, const struct trace *trace, const struct job *job,
                    struct buffer *out, struct error *err);
bool writer_put_sample(struct record_writer *writer, const struct sample *sample,
                       struct buffer *out, struct error *err);

/* Has the format's header and end written even if no job follows. */
bool writer_begin_jobs(struct record_writer *writer, const struct trace *trace, struct error *err);

/* Writes what the format held back, or with out NULL drops it, and frees the writer's state. A
 * record after that starts the format afresh. */
bool writer_end(struct record_writer *writer, struct buffer *out, struct error *err);

#endif
