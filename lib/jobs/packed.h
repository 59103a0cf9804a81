/* A job as few bytes, for this process to read back. It is no format: nothing is checked. */
#ifndef RSETS_JOBS_PACKED_H
#define RSETS_JOBS_PACKED_H

#include "jobs/job.h"

void job_pack(struct buffer *out, const struct job *job);

/* The job's texts lie in packed, each with a NUL after it. */
void job_unpack(const char *packed, struct job *job);

#endif
