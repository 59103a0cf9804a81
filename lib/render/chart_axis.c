#include "render/chart_axis.h"

#include "base/datetime.h"
#include "base/units.h"

#include <math.h>

enum { MINUTE = SECONDS_PER_MINUTE, HOUR = SECONDS_PER_HOUR, DAY = SECONDS_PER_DAY };
enum { WEEK = SECONDS_PER_WEEK, MONTH = 2629746 /* on average */ };

static double within_calendar(double time)
{
    return fmin(fmax(time, 0), YEAR_9000);
}

static void put_digits(struct buffer *out, double value, enum quantity quantity, int digits)
{
    switch (quantity) {
    case QUANTITY_SHARE:
        /* Only all of it reads as 100%. */
        if (value < 1 && value > 0.999)
            value = 0.999;
        put_rounded(out, value * 100, digits);
        put_char(out, '%');
        break;
    case QUANTITY_SECONDS:
        put_duration(out, value);
        break;
    case QUANTITY_DATE:
        put_date(out, within_calendar(value), ZONE_UTC, "%F %T");
        break;
    case QUANTITY_BYTES:
        put_prefixed(out, value, digits, PREFIX_IEC, "B");
        break;
    case QUANTITY_BYTES_PER_SECOND:
        put_prefixed(out, value, digits, PREFIX_SI, "B/s");
        break;
    case QUANTITY_WATTS:
        put_prefixed(out, value, digits, PREFIX_SI, "W");
        break;
    case QUANTITY_JOULES:
        put_prefixed(out, value, digits, PREFIX_SI, "J");
        break;
    default:
        put_rounded(out, value, digits);
    }
}

void put_quantity(struct buffer *out, double value, enum quantity quantity)
{
    if (isfinite(value))
        put_digits(out, value, quantity, 3);
    else
        put_string(out, "unknown");
}

/* The smallest round step that is no less than least. */
static double round_step(enum quantity quantity, double least)
{
    static const int clock_steps[] = {1,           2,           5,          10,         15,
                                      30,          MINUTE,      2 * MINUTE, 5 * MINUTE, 10 * MINUTE,
                                      15 * MINUTE, 30 * MINUTE, HOUR,       2 * HOUR,   3 * HOUR,
                                      6 * HOUR,    12 * HOUR,   DAY,        2 * DAY};
    static const int calendar_steps[] = {4 * DAY,   WEEK,      2 * WEEK, MONTH,
                                         2 * MONTH, 3 * MONTH, 6 * MONTH};
    bool date = quantity == QUANTITY_DATE,
         time = date || (quantity == QUANTITY_SECONDS && least > 1);

    for (size_t i = 0; time && i < COUNT_OF(clock_steps); i++)
        if (clock_steps[i] >= least)
            return clock_steps[i];
    for (size_t i = 0; date && i < COUNT_OF(calendar_steps); i++)
        if (calendar_steps[i] >= least)
            return calendar_steps[i];
    if (time) {
        double unit = date ? 12.0 * MONTH : DAY;

        return unit * round_step(QUANTITY_COUNT, least / unit);
    }
    if (quantity == QUANTITY_COUNT || quantity == QUANTITY_BYTES)
        least = fmax(least, 1);
    if (quantity == QUANTITY_BYTES)
        return exp2(ceil(log2(least)));
    double power = pow(10, floor(log10(least))), leading = least / power - 1e-9;

    if (leading <= 1)
        return power;
    if (leading <= 2)
        return power * 2;
    return power * (leading <= 5 ? 5 : 10);
}

static double axis_step(const struct axis *axis)
{
    return round_step(axis->quantity, (axis->high - axis->low) / (AXIS_TICKS - 1));
}

struct axis axis_around(enum quantity quantity, double low, double high, const char *title)
{
    struct axis axis = {quantity, fmax(fmin(low, 0), -1e300), fmin(fmax(high, 0), 1e300), title};

    if (axis.high - axis.low < 1e-300)
        axis.high = 1;
    double step = axis_step(&axis);

    axis.low = floor(axis.low / step + 1e-9) * step;
    axis.high = ceil(axis.high / step - 1e-9) * step;
    return axis;
}

static void put_clock(struct buffer *out, double time, double step)
{
    put_date(out, within_calendar(fmod(time, DAY)), ZONE_UTC, step < MINUTE ? "%T\t" : "%R\t");
}

static int day_of_month(double date)
{
    struct tm civil = {0};

    gmtime_r(&(time_t){(time_t)date}, &civil);
    return civil.tm_mday;
}

static void put_date_label(struct buffer *out, double time, double step)
{
    const double date = within_calendar(time);

    if (step < DAY)
        put_clock(out, time, step);
    if (step < MONTH)
        put_format(out, "%d ", day_of_month(date));
    if (step < 12.0 * MONTH)
        put_date(out, date, ZONE_UTC, step < DAY ? "%b" : "%b\t");
    if (step >= DAY)
        put_date(out, date, ZONE_UTC, "%Y");
}

static void put_label(struct buffer *out, const struct axis *axis, double value, double step)
{
    enum { DIGITS = 9 };

    if (axis->quantity == QUANTITY_DATE) {
        put_date_label(out, value, step);
    } else if (axis->quantity == QUANTITY_SECONDS && step >= 1 && step < DAY && axis->low > 0 &&
               axis->high > 50 * step) {
        put_clock(out, value, step);
        put_format(out, "day %.0f", floor(value / DAY));
    } else if (axis->quantity == QUANTITY_SECONDS) {
        put_rounded(out, value / time_unit_of(step)->seconds, DIGITS);
        put_format(out, " %s", time_unit_of(step)->symbol);
    } else if (axis->quantity <= QUANTITY_COUNT && axis->high >= 1e5) {
        put_prefixed(out, value, DIGITS, PREFIX_SI, "");
    } else {
        put_digits(out, value, axis->quantity, DIGITS);
    }
    put_char(out, '\n');
}

/* Months differ in length, and weeks begin on a Monday. */
static double tick_numbered(const struct axis *axis, double number, double step)
{
    if (axis->quantity != QUANTITY_DATE || step < WEEK)
        return number * step;
    if (step < MONTH)
        return number * step + 4 * DAY;
    struct tm civil = {.tm_year = 70, .tm_mon = (int)round(number * step / MONTH), .tm_mday = 1};

    return (double)timegm(&civil);
}

size_t axis_ticks(const struct axis *axis, double ticks[AXIS_TICKS], struct buffer *labels)
{
    size_t count = 0;

    if (!(axis->high > axis->low))
        return 0;
    double step = axis_step(axis), first = floor(axis->low / step) - 1, slack = step * 1e-9;

    for (int i = 0; i < AXIS_TICKS + 3 && count < AXIS_TICKS; i++) {
        double value = tick_numbered(axis, first + i, step);

        if (value < axis->low - slack || value > axis->high + slack ||
            (count && value <= ticks[count - 1]))
            continue;
        ticks[count++] = value;
        put_label(labels, axis, value, step);
    }
    return count;
}
