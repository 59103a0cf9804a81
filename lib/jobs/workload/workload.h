/* The jobs of a trace as they were submitted. They are filled in once, in any order, and can then
 * be read any number of times in submit order, also by forked children at once. A large workload
 * lies in a temporary file. */
#ifndef RSETS_JOBS_WORKLOAD_WORKLOAD_H
#define RSETS_JOBS_WORKLOAD_WORKLOAD_H

#include "jobs/job.h"

/* Further from the zero of time, a double cannot count seconds, and a set cannot hold the time. */
#define LATEST_REPLAY_TIME 0x1p53

/* Why a job cannot be replayed. */
enum unusable {
    UNUSABLE_UNFINISHED,
    UNUSABLE_NOT_RUN,
    UNUSABLE_NO_CORES,
    UNUSABLE_NO_TIME,
    UNUSABLE_COUNT
};

/* What is known of all the jobs without reading them. */
struct workload_survey {
    size_t jobs;
    size_t with_nodes, with_gpus, with_memory, with_start, with_prediction;
    size_t with_gpu_types, with_shards, with_gpu_fractions;
    size_t replayed; /* they come from another replay, which made their predictions */
    double first_submit, last_submit;

    /* What workload_add_record did. */
    struct {
        size_t left_out[UNUSABLE_COUNT];
        size_t taken; /* the duplicates too */
        size_t cut;   /* of those, the jobs that end at their limit */
    } records;
};

struct submission;

struct record_rules {
    struct submission *submission; /* applies the site's limits; may be NULL */
    bool keep_overruns;
    double node_cores; /* of each node of a job that tells only its nodes; 0 if unknown */
};

struct workload;

struct workload *workload_create(void);
void workload_destroy(struct workload *workload);

/* Turns a record into what was submitted: leaves it out if it cannot be replayed, makes cores its
 * demand, and forgets where it ran. start, end and predicted stay as they were recorded. One that
 * the site does not let in becomes JOB_REJECTED. */
bool workload_add_record(struct workload *workload, const struct job *record,
                         const struct record_rules *rules, struct error *err);

/* Adds a job as it is, such as one of another workload. Equal submit times keep this order.
 * Fails if it cannot end by LATEST_REPLAY_TIME. */
bool workload_add(struct workload *workload, const struct job *job, struct error *err);

/* Comes after the last job, and before any reading. Of the records of one run, the longest stays.
 */
bool workload_finish(struct workload *workload, struct error *err);

const struct workload_survey *workload_survey(const struct workload *workload);

/* The job's texts last only for the call. */
typedef bool workload_fn(void *context, const struct job *job, struct error *err);

bool workload_each(const struct workload *workload, workload_fn *each, void *context,
                   struct error *err);

/* For a caller that takes the jobs one by one. Keys have the submit time, and records are packed
 * (jobs/packed.h). */
struct spool_reader *workload_open(const struct workload *workload);

#endif
