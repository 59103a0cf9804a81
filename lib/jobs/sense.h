/* What no schema can say of a job. */
#ifndef RSETS_JOBS_SENSE_H
#define RSETS_JOBS_SENSE_H

#include "jobs/trace.h"

/* Fails with ERROR_INVALID, naming the job, if its figures contradict each other or the machine. */
bool job_makes_sense(const struct trace *trace, const struct job *job, struct error *err);

#endif
