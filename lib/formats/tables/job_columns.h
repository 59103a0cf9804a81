/* The header of a table of jobs: whether a row is one, and which column holds what. */
#ifndef RSETS_FORMATS_TABLES_JOB_COLUMNS_H
#define RSETS_FORMATS_TABLES_JOB_COLUMNS_H

#include "io/table_fields.h"
#include "jobs/trace.h"

/* The texts and the numbers are in the order of job_texts and job_numbers. */
enum job_column {
    COLUMN_ID,
    COLUMN_RAW_ID,
    COLUMN_CLUSTER,
    COLUMN_USER,
    COLUMN_GROUP,
    COLUMN_ACCOUNT,
    COLUMN_PARTITION,
    COLUMN_QOS,
    COLUMN_NAME,
    COLUMN_HOSTS,
    COLUMN_CONSTRAINTS,
    COLUMN_GPU_TYPE,
    COLUMN_TRES,
    COLUMN_REASON,
    COLUMN_RESERVATION,
    COLUMN_SCENARIO,
    COLUMN_REQUESTED_GPU_TYPE,
    COLUMN_SUBMIT,
    COLUMN_ELIGIBLE,
    COLUMN_START,
    COLUMN_END,
    COLUMN_RUNTIME,
    COLUMN_LIMIT,
    COLUMN_CORES,
    COLUMN_NODES,
    COLUMN_GPUS,
    COLUMN_MEMORY,
    COLUMN_REQUESTED_CORES,
    COLUMN_CPU_TIME,
    COLUMN_MEMORY_USED,
    COLUMN_ENERGY,
    COLUMN_EXIT_CODE,
    COLUMN_PREDICTED,
    COLUMN_BILLING,
    COLUMN_REPEAT,
    COLUMN_REPLAY_INDEX,
    COLUMN_WAIT,
    COLUMN_STATE,
    COLUMN_TASK,
    JOB_COLUMNS
};

extern const struct table_field job_table_fields[JOB_COLUMNS];

/* The first takes any table of jobs; the second leaves sacct's and Batsim's to their readers. */
extern const struct table_kind any_job_table, plain_job_table;

struct job_columns {
    struct table_binding at[JOB_COLUMNS];
    bool is_ours; /* the header is the one that --to csv writes, so times are in seconds */
};

static inline bool job_columns_have(const struct job_columns *columns, enum job_column column)
{
    return columns->at[column].column != NO_COLUMN;
}

/* Binds the table's header, and says in trace->lacks what it does not give. Fails, with a place,
 * if it has no times or the map is faulty. Warns of a column that seems to hold what is lacking. */
bool job_columns_take(struct job_columns *columns, struct table *table, struct trace *trace,
                      struct error *err);

#endif
