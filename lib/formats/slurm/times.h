/* Slurm's times, which are local and name no zone, and what spreadsheets make of them. */
#ifndef RSETS_FORMATS_SLURM_TIMES_H
#define RSETS_FORMATS_SLURM_TIMES_H

#include "io/table_options.h"

enum { WALL_CLOCK_COLUMNS = 4 };

/* What one file's times have in common. Starts zeroed. */
struct wall_clock {
    bool is_utc;

    /* Of 19/03/2026 and its like, in the columns of submission, eligibility, start and end. */
    enum date_order orders[WALL_CLOCK_COLUMNS];
    bool order_is_given; /* by the user */

    /* The zone's offset around recent days, since asking the C library is slow. */
    struct day_offsets {
        int64_t day;
        long before, after;
        bool filled;
    } days[64];
};

/* Seconds since 1970. The two differ for a time in the hour that the clocks repeat or skip. */
struct wall_time {
    double early, late;
};

/* Takes seconds since 1970, or a date with a time of day, which may have a fraction and a zone.
 * Errors have no place. */
bool wall_time_parse(struct wall_clock *clock, struct text text, struct wall_time *time,
                     struct error *err);

/* The same for a cell of one of those columns, whose order it may teach the clock. */
bool wall_time_parse_in(struct wall_clock *clock, size_t column, struct text text,
                        struct wall_time *time, struct error *err);

/* Learns the column's order of day and month from one of its cells, if that shows it. */
void wall_clock_learn(struct wall_clock *clock, size_t column, struct text cell);

/* Makes that the order of every column. */
void wall_clock_set_order(struct wall_clock *clock, enum date_order order);

/* Whether text is a date that needs to be told whether the day or the month comes first. */
bool date_is_ambiguous(struct text text);

/* A spreadsheet saves a date that has no format as days since 30 December 1899. This says whether
 * the number would be a day from 1995 to 2050. */
static inline bool may_count_days(double number)
{
    return number >= 34700 && number < 54790;
}

/* Such a count as a local time, to the nearest second. */
struct wall_time wall_time_of_days(struct wall_clock *clock, double days);

#endif
