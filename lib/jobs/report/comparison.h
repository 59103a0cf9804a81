/* What rmetrics prints for scenarios. */
#ifndef RSETS_JOBS_REPORT_COMPARISON_H
#define RSETS_JOBS_REPORT_COMPARISON_H

#include "jobs/score/comparison.h"
#include "render/sink.h"

/* For a page, the replays must have been sketched by comparison_sketch. */
void put_comparison(struct buffer *out, enum report_form form, const struct scoreboard *board);
struct sketch *comparison_sketch(const struct score *score);

/* The rest is shared by the forms. */

void put_comparison_page(struct buffer *out, const struct scoreboard *board);
void put_comparison_rows(struct buffer *out, enum report_form form, const struct scoreboard *board);

/* Of the whole, and of the groups if there are any. The form is a table or a page. */
void put_compared_whole(struct buffer *out, enum report_form form, const struct scoreboard *board);
void put_compared_groups(struct buffer *out, enum report_form form, const struct scoreboard *board);

/* Appends lines that say how to read the tables. */
void put_comparison_key(struct buffer *out, const struct scoreboard *board);

/* Appends a line for each reason to doubt the differences of these scenarios. */
void put_comparison_doubts(struct buffer *out, const struct scenario *scenarios, size_t count);

/* Appends lines on the scenarios' windows, and on what their jobs lack. */
void put_comparison_gaps(struct buffer *out, const struct scoreboard *board);

/* The columns that follow a score's own, in the forms for programs. Row 0 is the whole. */
void declare_compared(struct sink *sink, const struct scoreboard *board);
void add_compared(struct sink *sink, const struct scoreboard *board,
                  const struct scenario *scenario, size_t row);

/* An amount as a share of the baseline's figure. */
static inline double share_of_baseline(const struct compared *compared, double amount)
{
    return ratio_of(amount, compared->baseline);
}

#endif
