/* Dates, periods and durations, read and printed. A time is seconds since 1970. The calendar and
 * the time zones are the C library's. */
#ifndef RSETS_BASE_DATETIME_H
#define RSETS_BASE_DATETIME_H

#include "base/error.h"
#include "base/text.h"

#include <time.h>

enum {
    SECONDS_PER_MINUTE = 60,
    SECONDS_PER_HOUR = 60 * SECONDS_PER_MINUTE,
    SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR,
    SECONDS_PER_WEEK = 7 * SECONDS_PER_DAY,
};

#define YEAR_1980 315532800.0
#define YEAR_9000 221845392000.0

/* Whether a time is a date, as opposed to one counted from a trace's own zero. */
static inline bool is_date(double time)
{
    return time >= YEAR_1980 && time < YEAR_9000;
}

/* Reads one of the system's clocks. */
double clock_seconds(clockid_t clock);

enum time_zone { ZONE_UTC, ZONE_LOCAL };

/* The second in which time lies, in a format of strftime's. False, with nothing written, if the
 * calendar does not reach that far. */
__attribute__((format(strftime, 4, 0))) bool put_date(struct buffer *out, double time,
                                                      enum time_zone zone, const char *format);

/* An instant has from equal to to; a day or a month ends just before to. */
struct period {
    double from, to;
};

/* A time as people give it in a query: seconds, YYYY-MM, or
 * YYYY-MM-DD[Thh:mm[:ss[.f]]][Z|+hh[[:]mm]]. Without a zone it is local time. */
bool period_parse(struct text text, struct period *period, struct error *err);

enum date_order { ORDER_NOT_SEEN, DAY_FIRST, MONTH_FIRST };

enum { WALL_CLOCK_COLUMNS = 4 };

/* What the times in one file have in common. Starts zeroed. */
struct wall_clock {
    bool is_utc; /* for times that name no zone; otherwise they are local */

    /* Of 19/03/2026 and its like, in the columns of submission, eligibility, start and end. */
    enum date_order orders[WALL_CLOCK_COLUMNS];
    bool order_is_given; /* by the user */

    /* Recent dates, since asking the C library is slow. */
    struct known_day {
        int date;           /* 0 if unused */
        int64_t midnight;   /* as if the date were in UTC */
        long before, after; /* the local zone's offsets around it */
    } days[64];
};

/* The two differ for a local time in the hour that the clocks repeat or skip. */
struct wall_time {
    double early, late;
};

enum time_reading {
    TIME_READ,
    TIME_ABSENT,  /* the text is no time, which is for the caller to say */
    TIME_REFUSED, /* it could be several; err says why, and has no place */
};

/* A time as logs and spreadsheets have it: seconds, or a date with a time of day, which may have a
 * fraction and a zone. It may teach the clock the column's order of day and month. */
enum time_reading wall_time_read(struct wall_clock *clock, size_t column, struct text text,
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
struct wall_time wall_time_of_days(double days);

/* In each convention the seconds may have a fraction. */
enum duration_convention {
    /* M:S, H:M:S, D-H, D-H:M, D-H:M:S or "D days H:M:S". No bare number, since its unit depends on
     * the field. */
    DURATION_SLURM,
    DURATION_PBS,   /* S, M:S, H:M:S, or Moab's D:H:M:S */
    DURATION_TYPED, /* seconds, one of Slurm's forms, or a sum of units such as 1h30m */
};

/* Gives seconds, which are not negative. */
bool duration_parse(struct text text, enum duration_convention convention, double *seconds);

/* [D-]HH:MM:SS, as Slurm takes it. */
void put_clock_duration(struct buffer *out, uint64_t seconds);

/* For the eye, in the two largest units: "2.5 s", "4 h 16 min". */
void put_duration(struct buffer *out, double seconds);

struct time_unit {
    double seconds;
    const char *symbol, *plural; /* "min", "minutes" */
};

/* The largest of day, hour and minute that fits in so many seconds, or else the second. */
const struct time_unit *time_unit_of(double seconds);

#endif
