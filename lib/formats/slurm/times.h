/* Slurm's times, which are local and name no zone, and what spreadsheets make of them. */
#ifndef RSETS_FORMATS_SLURM_TIMES_H
#define RSETS_FORMATS_SLURM_TIMES_H

#include "base/error.h"
#include "base/text.h"
#include "io/table_options.h"

/* What one file's times have in common. Starts zeroed. */
struct wall_clock {
    bool is_utc;
    enum date_order order; /* of 19/03/2026 and its like */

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

/* Takes seconds since 1970, or a date with a time of day. Errors have no place. */
bool wall_time_parse(struct wall_clock *clock, struct text text, struct wall_time *time,
                     struct error *err);

/* Learns the order of day and month from any date in text that shows it. */
void wall_clock_survey(struct wall_clock *clock, struct text text);

#endif
