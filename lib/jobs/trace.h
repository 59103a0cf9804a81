/* What a file of jobs says beside the jobs, and how a reader hands both over. */
#ifndef RSETS_JOBS_TRACE_H
#define RSETS_JOBS_TRACE_H

#include "base/hint.h"
#include "jobs/job.h"

/* Why a record of the file became no job. */
enum omission { OMITTED_STEP, OMITTED_REPEAT, OMITTED_PART, OMISSION_COUNT };

/* "steps", "repeats", "parts" */
extern const char *const omission_names[OMISSION_COUNT];

/* What a figure may need of every job. */
enum job_need {
    NEED_SUBMIT,
    NEED_START,
    NEED_RUNTIME,
    NEED_CORES,
    NEED_NODES,
    NEED_GPUS,
    NEED_LIMIT,
    NEED_CPU_TIME,
    NEED_STATE,
    NEED_USER,
    NEED_ACCOUNT,
    NEED_PARTITION,
    NEED_HOSTS,
    NEED_COUNT
};

/* A reader sets what it can before the first job. */
struct trace {
    const char *name;          /* of the file */
    double cores, nodes, gpus; /* of the machine */
    double epoch;              /* the trace's own zero, which its jobs' times already include */
    const char *zone;          /* the machine's, such as Europe/Stockholm; an atom or NULL */
    bool is_queue;             /* a listing of the jobs of one moment, which it does not name */
    bool may_repeat;           /* its reader hands over a run as often as the file lists it */
    bool is_foreign_table;     /* one that rsets did not write */
    uint64_t omitted[OMISSION_COUNT];

    /* Set where the file has no such column: a sentence that names it and says how to get it. */
    const char *lacks[NEED_COUNT];
    enum hint hints[NEED_COUNT]; /* go on from those sentences, with the column as their subject */
};

struct trace trace_blank(const char *name);

/* Makes trace speak of both files. The machine is the larger one. */
void trace_join(struct trace *trace, const struct trace *other);

/* Appends the reader's sentence, and its hint, for something that the file lacks. */
void put_lack(struct buffer *out, const struct trace *trace, enum job_need need);

/* Fails with the reader's sentence if the file lacks that. */
bool trace_has(const struct trace *trace, enum job_need need, struct error *err);

/* The job's texts last only for the call. */
typedef bool job_fn(void *context, const struct trace *trace, const struct job *job,
                    struct error *err);

struct job_reading {
    struct store *store;           /* not trimmed while the file is read */
    const char *fields;            /* the columns of a table without a header, or NULL */
    struct gpu_replicas *replicas; /* takes what Nodes say of theirs; may be NULL */
    struct trace trace;
    job_fn *take;
    void *context;
    bool is_mended; /* the file has had bytes that are not UTF-8 */
    bool refused;   /* take failed, so the error is none of the reader's */
};

/* Fails if anything but the job's name had a byte that is not UTF-8: two users could become one. */
bool job_check_unmended(const struct job *job, struct error *err);

/* Hands a job over, after job_infer. */
static inline bool job_reading_add(struct job_reading *reading, struct job *job, struct error *err)
{
    job_infer(job);
    if (job->end > JOB_NUMBER_LIMIT)
        return INVALID(err, "job %.*s ends more than 1e18 seconds after 1970", SHOWN(job->id));
    if (reading->is_mended && !job_check_unmended(job, err))
        return false;
    reading->refused = !reading->take(reading->context, &reading->trace, job, err);
    return !reading->refused;
}

#endif
