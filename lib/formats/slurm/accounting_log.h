/* Turns a file's accounting records into jobs: steps join their job, a group of array tasks is
 * taken apart, and what overlapping dumps repeat counts once. */
#ifndef RSETS_FORMATS_SLURM_ACCOUNTING_LOG_H
#define RSETS_FORMATS_SLURM_ACCOUNTING_LOG_H

#include "formats/slurm/accounting_record.h"
#include "jobs/runs/log.h"

/* Starts zeroed. */
struct slurm_log {
    struct wall_clock clock;
    bool keeps_priority; /* as a further member of each job */
    bool warned_of_order, warned_of_state;

    /* The last job waits for its steps. Its texts are in one buffer, with the name last. */
    bool holding, last_was_step;
    struct job job;
    struct buffer texts, extra;
    struct slurm_usage own, steps;

    struct run_log runs;
    uint64_t tasks_from_groups;
};

/* line is for warnings. A fault of the record has no place, and sets record->fault. */
bool slurm_log_add(struct slurm_log *log, struct job_reading *reading, struct slurm_record *record,
                   size_t line, struct error *err);

/* The same for a job that is complete with its steps. Not to be mixed with slurm_log_add. */
bool slurm_log_add_job(struct slurm_log *log, struct job_reading *reading, struct job *job,
                       struct error *err);

/* Adds a line to the name in the last record. */
void slurm_log_extend_name(struct slurm_log *log, struct text line);

bool slurm_log_finish(struct slurm_log *log, struct job_reading *reading, struct error *err);
void slurm_log_release(struct slurm_log *log);

#endif
