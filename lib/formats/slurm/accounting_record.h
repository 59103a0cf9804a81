/* One record of Slurm's accounting, by sacct's columns, and the job that it describes. */
#ifndef RSETS_FORMATS_SLURM_ACCOUNTING_RECORD_H
#define RSETS_FORMATS_SLURM_ACCOUNTING_RECORD_H

#include "base/datetime.h"
#include "jobs/trace.h"

/* Where an abbreviation fits several, it means the first. */
enum sacct_column {
    SACCT_JOB_ID,
    SACCT_JOB_ID_RAW,
    SACCT_JOB_NAME,
    SACCT_CLUSTER,
    SACCT_USER,
    SACCT_UID,
    SACCT_GROUP,
    SACCT_GID,
    SACCT_ACCOUNT,
    SACCT_PARTITION,
    SACCT_QOS,
    SACCT_SUBMIT,
    SACCT_ELIGIBLE,
    SACCT_START,
    SACCT_END,
    SACCT_STATE,
    SACCT_EXIT_CODE,
    SACCT_ELAPSED,
    SACCT_ELAPSED_RAW,
    SACCT_SUSPENDED,
    SACCT_TIMELIMIT,
    SACCT_TIMELIMIT_RAW,
    SACCT_NCPUS,
    SACCT_ALLOC_CPUS,
    SACCT_REQ_CPUS,
    SACCT_CPU_TIME,
    SACCT_CPU_TIME_RAW,
    SACCT_NNODES,
    SACCT_ALLOC_NODES,
    SACCT_REQ_NODES,
    SACCT_NTASKS,
    SACCT_NODE_LIST,
    SACCT_ALLOC_TRES,
    SACCT_REQ_TRES,
    SACCT_ALLOC_GRES,
    SACCT_REQ_MEM,
    SACCT_TOTAL_CPU,
    SACCT_USER_CPU,
    SACCT_SYSTEM_CPU,
    SACCT_MAX_RSS,
    SACCT_USAGE_TOTAL,
    SACCT_ENERGY,
    SACCT_ENERGY_RAW,
    SACCT_CONSTRAINTS,
    SACCT_RESERVATION,
    SACCT_PRIORITY,
    SACCT_COLUMNS,

    /* Columns that are not read. */
    SACCT_OTHER = SACCT_COLUMNS,
    SACCT_PROSE,  /* people write it, so it may hold anything */
    SACCT_UNNAMED /* as after the last delimiter of sacct -p */
};

/* "JobID", "Submit" */
const char *sacct_column_name(enum sacct_column column);

/* Whether text can be a value of the column. This tells where a name that holds the delimiter
 * ends, so it is stricter than reading is. */
bool sacct_value_fits(enum sacct_column column, struct text text);

enum sacct_ending { ENDING_WHOLE, ENDING_IN_DOUBT, ENDING_CUT };

/* Whether text is all of a value, as sacct spells those of the column. */
enum sacct_ending sacct_value_ending(enum sacct_column column, struct text text);

/* A cell's `at` is NULL where there is no such column. */
struct slurm_record {
    struct text cells[SACCT_COLUMNS];
    struct text reason; /* why it waits; only the queue says */
    struct text fault;  /* the cell that could not be read */
};

/* What a job or a step used. */
struct slurm_usage {
    double cpu_time, memory, energy;
    bool memory_in_doubt; /* one task's memory is given, and not the number of tasks */
};

/* Each of these leaves errors without a place. */
bool slurm_record_usage(struct slurm_record *record, struct slurm_usage *usage, struct error *err);

/* Fills in all but what the job used. Sets *reordered if times that ran backwards were changed by
 * a guess. */
bool slurm_record_job(struct slurm_record *record, struct wall_clock *clock, struct store *store,
                      struct job *job, bool *reordered, struct error *err);

/* JobID, or else JobIDRaw. */
struct text slurm_record_id(const struct slurm_record *record);

#endif
