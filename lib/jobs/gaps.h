/* In a file without columns, only its end shows what no job of it has. */
#ifndef RSETS_JOBS_GAPS_H
#define RSETS_JOBS_GAPS_H

#include "jobs/trace.h"

/* Starts zeroed. */
struct gaps {
    bool any_job;
    bool given[NEED_COUNT];
};

void gaps_note(struct gaps *gaps, const struct job *job);

/* Makes the trace lack each need that has a sentence, and that no job met. */
void gaps_report(const struct gaps *gaps, const char *const sentences[NEED_COUNT],
                 struct trace *trace);

#endif
