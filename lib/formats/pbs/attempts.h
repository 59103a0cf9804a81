/* Follows each job through the records of an accounting log. An E or R record tells the whole of
 * one attempt. Any other job is known from its latest Q or S record, when the log has ended. */
#ifndef RSETS_FORMATS_PBS_ATTEMPTS_H
#define RSETS_FORMATS_PBS_ATTEMPTS_H

#include "formats/format.h"
#include "formats/pbs/record.h"

/* Starts zeroed. */
struct pbs_attempts {
    struct store *store;
    struct map ids, ended;
    VECTOR(struct history) histories;
    double zone, first_zone; /* what turns a stamp into seconds since 1970 */
    struct buffer hosts, key;
};

/* Takes the record of a job that was split from line, and hands over any attempt that it ends.
 * Errors are not placed. */
bool pbs_attempts_add(struct pbs_attempts *reader, struct job_reading *reading,
                      const struct pbs_record *record, struct text line, struct error *err);

/* These two are a job_format's, whose state is a struct pbs_attempts. */
bool pbs_attempts_finish(void *state, struct job_reading *reading, struct error *err);
void pbs_attempts_release(void *state);

#endif
