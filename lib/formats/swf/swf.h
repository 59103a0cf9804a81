/* The Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job. */
#ifndef RSETS_FORMATS_SWF_SWF_H
#define RSETS_FORMATS_SWF_SWF_H

#include "formats/format.h"

enum swf_field {
    SWF_JOB,
    SWF_SUBMIT,
    SWF_WAIT,
    SWF_RUN,
    SWF_PROCESSORS,
    SWF_CPU_TIME, /* of one processor, as are both amounts of memory */
    SWF_MEMORY_USED,
    SWF_REQUESTED_PROCESSORS,
    SWF_LIMIT,
    SWF_MEMORY,
    SWF_STATUS,
    SWF_USER,
    SWF_GROUP,
    SWF_EXECUTABLE,
    SWF_QUEUE,
    SWF_PARTITION,
    SWF_PRECEDING_JOB,
    SWF_THINK_TIME,
    SWF_FIELDS
};

enum swf_status {
    SWF_NO_STATUS = -1,
    SWF_FAILED,
    SWF_COMPLETED,
    SWF_PART,
    SWF_LAST_PART_COMPLETED,
    SWF_LAST_PART_FAILED,
    SWF_CANCELLED
};

enum { SWF_MEMORY_UNIT = 1024 };

/* A job's extra member if it never ran, and its run time was given as 0 and not as -1. */
#define SWF_ZERO_RUN "\"swf_run\":0"

/* A negative number is UNKNOWN, and its text is empty. Only ids have texts, and they may be words.
 */
struct swf_row {
    double numbers[SWF_FIELDS];
    struct text texts[SWF_FIELDS];
};

static inline bool swf_is_comment(struct text line)
{
    return text_starts(line, ";") || text_starts(line, "#");
}

/* Takes a row of plain numbers and returns the start of the next line; NULL for any other line.
 * A newline must follow somewhere. */
const char *swf_scan_row(const char *at, struct swf_row *row);

/* Takes any row. A fault is placed by its distance from origin. */
bool swf_parse_row(struct text line, const char *origin, struct swf_row *row, struct error *err);

struct swf_writer {
    struct swf_output *output;
};

bool swf_write(void *state, const struct trace *trace, const struct job *job, struct buffer *out,
               struct error *err);
bool swf_write_held(void *state, const struct writing *writing, struct buffer *out,
                    struct error *err);

#endif
