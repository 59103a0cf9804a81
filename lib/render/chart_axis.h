/* Numbers for the eye, and the round values that mark an axis. */
#ifndef RSETS_RENDER_CHART_AXIS_H
#define RSETS_RENDER_CHART_AXIS_H

#include "base/datetime.h"

enum quantity {
    QUANTITY_NUMBER,
    QUANTITY_COUNT, /* its ticks are whole numbers */
    QUANTITY_SHARE, /* 1 is 100% */
    QUANTITY_SECONDS,
    QUANTITY_DATE, /* seconds since 1970, shown in UTC; see is_date */
    QUANTITY_BYTES,
    QUANTITY_BYTES_PER_SECOND,
    QUANTITY_WATTS,
    QUANTITY_JOULES,
};

/* "28,481", "68.6%", "4 h 16 min", "1.5 GB/s", "1996-09-23 12:00:31"; "unknown" for NaN. */
void put_quantity(struct buffer *out, double value, enum quantity quantity);

struct axis {
    enum quantity quantity;
    double low, high;
    const char *title; /* or NULL */

    /* If set, the axis runs from 0 to high, and name i stands between i and i + 1. What follows a
     * newline in a name goes on a second line. */
    const char *const *names;
};

/* An axis with round ends that covers zero and both values. NaN counts as zero. */
struct axis axis_around(enum quantity quantity, double low, double high, const char *title);

enum { AXIS_TICKS = 8 };

/* Appends a line to labels for each tick, with a tab between its upper and lower text. Returns how
 * many there are. Not for an axis with names. */
size_t axis_ticks(const struct axis *axis, double ticks[AXIS_TICKS], struct buffer *labels);

#endif
