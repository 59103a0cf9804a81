/* What the forms of the report on job scores share. */
#ifndef RSETS_JOBS_REPORT_METRICS_PARTS_H
#define RSETS_JOBS_REPORT_METRICS_PARTS_H

#include "base/datetime.h"
#include "base/hint.h"
#include "jobs/score/score.h"
#include "render/sink.h"

void put_job_table(struct buffer *out, const struct score *scores, size_t count);
void put_job_page(struct buffer *out, const struct score *scores, size_t count);

/* WAIT-MEAN for wait_mean. It lasts as long as the sink. */
const char *heading_of(struct sink *sink, const char *key);

/* Appends a line if the window is only what a dump covers. */
void put_window_note(struct buffer *out, const struct score *score);

/* Appends a line for each reason why figures are unknown, or rest on only some of the jobs. */
void put_score_notes(struct buffer *out, const struct score *score);

/* Why a record is left out: the exclusions, and then the omissions. */
enum { LEFT_OUT_REASONS = (int)EXCLUSION_COUNT + OMISSION_COUNT };

const char *left_out_name(size_t reason);

typedef uint64_t score_counter(const struct score *score, size_t which);
uint64_t count_left_out(const struct score *score, size_t reason);
uint64_t count_in_state(const struct score *score, size_t state);

/* Tables have no row for a count that is 0 in every file. */
bool any_counted(const struct score *scores, size_t count, score_counter *counter, size_t which);

/* The cell for what a group's jobs share. */
static inline struct cell cell_group(const struct figures *group)
{
    return group->value ? cell_text(atom_text(group->value)) : NONE_CELL;
}

#endif
