/* Jobs as a table, with the job stream's keys for a header. What is unknown is an empty cell. */
#include "io/csv.h"

#include "formats/tables/job_read.h"

/* Scripts take columns by their place, so the optional texts come after this many numbers. */
enum { LEADING_NUMBERS = 17 };

static void put_header(struct buffer *out)
{
    for (size_t i = 0; i < JOB_BASIC_TEXTS; i++)
        put_format(out, "%s,", job_texts[i].name);
    put_string(out, "state");
    for (size_t i = 0; i < LEADING_NUMBERS; i++)
        put_format(out, ",%s", job_numbers[i].name);
    for (size_t i = JOB_BASIC_TEXTS; i < JOB_TEXTS; i++)
        put_format(out, ",%s", job_texts[i].name);
    for (size_t i = LEADING_NUMBERS; i < JOB_NUMBERS; i++)
        put_format(out, ",%s", job_numbers[i].name);
    put_char(out, '\n');
}

static void put_numbers(struct buffer *out, const struct job *job, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        put_char(out, ',');
        if (is_known(job_number(job, &job_numbers[i])))
            put_real(out, job_number(job, &job_numbers[i]));
    }
}

static bool write_job(void *state, const struct trace *trace, const struct job *job,
                      struct buffer *out, struct error *err)
{
    bool *has_header = state;

    (void)trace, (void)err;
    if (!*has_header)
        put_header(out);
    *has_header = true;
    if (!job)
        return true;
    for (size_t i = 0; i < JOB_BASIC_TEXTS; i++) {
        put_csv_text(out, job_text(job, &job_texts[i]));
        put_char(out, ',');
    }
    put_string(out, job->state ? job_state_names[job->state] : "");
    put_numbers(out, job, 0, LEADING_NUMBERS);
    for (size_t i = JOB_BASIC_TEXTS; i < JOB_TEXTS; i++) {
        put_char(out, ',');
        put_csv_text(out, job_text(job, &job_texts[i]));
    }
    put_numbers(out, job, LEADING_NUMBERS, JOB_NUMBERS);
    put_char(out, '\n');
    return true;
}

const struct job_format jobs_as_csv = {.reader_size = sizeof(struct job_table),
                                       .read = job_table_read,
                                       .finish = job_table_finish,
                                       .release = job_table_release,
                                       .writer_size = sizeof(bool),
                                       .write = write_job};
