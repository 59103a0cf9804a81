/* The Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job. */
#ifndef RSETS_FORMATS_JOBS_SWF_H
#define RSETS_FORMATS_JOBS_SWF_H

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

#endif
