/* What tells whether two records are of one run; see RUNS THAT ARE LISTED TWICE in
 * rsets-formats(7). A scheduler gives each job an id of its own. In a table, and so in a stream,
 * the tasks of an array may share one. */
#ifndef RSETS_JOBS_RUNS_IDENTITY_H
#define RSETS_JOBS_RUNS_IDENTITY_H

#include "jobs/runs/seen.h"
#include "jobs/trace.h"

/* Without -P, sacct ends a value that it cuts short with '+'. */
static inline bool is_whole_name(struct text name)
{
    return name.len && name.at[name.len - 1] != '+';
}

/* Without a date, like records may be of different jobs, as the first ones of two traces are. And
 * scenarios replay the same jobs. */
bool names_one_run(const struct job *job);

/* False if the format, or something that only schedulers record, shows that the id is one job's. */
bool may_share_id(const struct trace *trace, const struct job *job);

/* Empty unless the job had just one. */
struct text single_host(const struct job *job);

/* Marks what the records of one run agree on, though one of them may stop short. Each node's
 * history has its own part of a job, so a single host counts too. */
uint64_t holder_mark(const struct job *job);

/* Marks all that the record says. */
uint64_t record_mark(const struct job *job);

/* Starts zeroed. */
struct ended_runs {
    struct seen_runs exact, by_columns;
    uint64_t kinds; /* a bit for each choice of columns that has come */
};

/* Notes a run that is over, and tells whether it has come before. */
bool ended_runs_repeat(struct ended_runs *ended, const struct job *job);
void ended_runs_free(struct ended_runs *ended);

/* The records of one id that follow each other. Starts zeroed. */
struct id_block {
    struct buffer id;
    uint64_t first; /* its mark: most blocks have one record, which needs no map */
    struct map places;
    VECTOR(uint32_t) counts;
};

/* Sets job->sibling for the next record of a table or a stream. */
void id_block_add(struct id_block *block, const struct trace *trace, struct job *job);

/* Leaves it ready for a new file. */
void id_block_free(struct id_block *block);

/* For a row that only a column which is not read tells from an earlier one. The id carries the
 * doubt through any format. */
void put_doubtful_id(struct buffer *out, struct text id, uint64_t mark);
struct text id_without_doubt(struct text id);

/* Whether the record may be a task as well as a repeat. */
bool is_in_doubt(const struct job *job);

/* Says, of the first record that is in doubt, that it counts. */
void warn_of_doubt(const struct job *job, const char *file, bool *warned, struct error *err);

#endif
