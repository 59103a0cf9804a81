/* What tells whether two records are of one run; see RUNS THAT ARE LISTED TWICE in
 * rsets-formats(7). A scheduler gives each job an id of its own. In a table, and so in a stream,
 * the tasks of an array may share one. */
#ifndef RSETS_JOBS_RUNS_IDENTITY_H
#define RSETS_JOBS_RUNS_IDENTITY_H

#include "jobs/runs/seen.h"

/* Without -P, sacct ends a value that it cuts short with '+'. */
static inline bool is_whole_name(struct text name)
{
    return name.len && name.at[name.len - 1] != '+';
}

/* Without a date, like records may be of different jobs, as the first ones of two traces are. And
 * scenarios replay the same jobs. */
bool names_one_run(const struct job *job);

/* Whether a window of sacct -T may have ended the run, or have ended before it. */
bool may_be_cut_off(double start, double end);

/* Marks what the records of one run agree on, though one of them may stop short. Each node's
 * history has its own part of a job, so a single host counts too. */
uint32_t holder_mark(const struct job *job);

/* Marks all that the record says. */
uint32_t record_mark(const struct job *job);

/* Notes a dated run, and tells whether one with the same id, times and holder has come before. */
bool repeats_a_run(struct seen_runs *runs, const struct job *job);

/* Counts like records among those of one id that stand together. Starts zeroed. */
struct id_block {
    struct buffer id;
    uint64_t first; /* most blocks have one record, which needs no map */
    struct map places;
    VECTOR(uint32_t) counts;
};

/* How many records with that mark the block had. Another id starts a new block. */
uint32_t id_block_add(struct id_block *block, struct text id, uint64_t mark);

/* Sets job->sibling for the next record of a table or a stream. */
void id_block_number(struct id_block *block, struct job *job);

/* Leaves it ready for a new file. */
void id_block_free(struct id_block *block);

/* Says what is made of the job, if it is the first sibling. */
void warn_of_siblings(const struct job *job, const char *file, bool *warned, struct error *err);

#endif
