/* Reads a table of jobs whose header has the job stream's keys. */
#ifndef RSETS_FORMATS_JOBS_CSV_READ_H
#define RSETS_FORMATS_JOBS_CSV_READ_H

#include "formats/format.h"
#include "formats/slurm/times.h"

/* The reader's state. A column is SIZE_MAX where there is none. */
struct job_table {
    size_t texts[JOB_TEXTS], numbers[JOB_NUMBERS], state;
    size_t width; /* 0 before the header */
    char separator, point;
    struct wall_clock clock;
    struct buffer open_row; /* one whose quoted cell goes on in the next part of the file */
};

bool job_table_recognises(const struct document *document);
bool job_table_read(void *state, struct job_reading *reading, const struct document *document,
                    struct error *err);
bool job_table_finish(void *state, struct job_reading *reading, struct error *err);
void job_table_release(void *state);

#endif
