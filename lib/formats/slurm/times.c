#include "formats/slurm/times.h"

#include "ops/period.h"

#include <time.h>

enum { DAY = 86400, LAST_YEAR = 9999 };

/* The numbers of a date and a time, in the order written. */
struct parts {
    int at[6];
    size_t len;
    size_t month_name; /* which of them was a word, from 1; 0 if none */
    char mark;         /* after the first */
    char half;         /* 'a' or 'p' on a twelve-hour clock */
};

static bool take_word(struct text word, struct parts *parts)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};

    if (word.len == 1)
        return word.at[0] == 'T' && parts->len == 3;
    if (text_is_nocase(word, "am") || text_is_nocase(word, "pm")) {
        parts->half = (char)(word.at[0] | 0x20);
        return parts->len >= 5;
    }
    for (size_t i = 0; i < COUNT_OF(months) && parts->len < 2 && word.len >= 3; i++) {
        if (text_is_nocase((struct text){word.at, 3}, months[i])) {
            parts->at[parts->len++] = (int)i + 1;
            parts->month_name = parts->len;
            return true;
        }
    }
    return false;
}

static bool split_parts(struct text text, struct parts *parts)
{
    for (const char *at = text.at, *end = at + text.len; at < end;) {
        const char *start = at;
        int number = 0;

        if (is_digit(*at)) {
            for (; at < end && is_digit(*at) && number <= LAST_YEAR; at++)
                number = number * 10 + (*at - '0');
            if (number > LAST_YEAR || parts->len == COUNT_OF(parts->at) ||
                (parts->len > 3 && start[-1] != ':'))
                return false;
            parts->at[parts->len++] = number;
        } else if (is_letter(*at)) {
            while (at < end && is_letter(*at))
                at++;
            if (!take_word(text_between(start, at), parts))
                return false;
        } else if (*at == '-' || *at == ':' || is_one_of(*at, "/., ")) {
            if (parts->len == 1)
                parts->mark = *at;
            at++;
        } else {
            return false;
        }
    }
    return parts->len >= 5;
}

static enum date_order order_shown(int first, int second)
{
    return first > 12 ? DAY_FIRST : second > 12 ? MONTH_FIRST : ORDER_NOT_SEEN;
}

void wall_clock_survey(struct wall_clock *clock, struct text text)
{
    for (size_t i = 1; i < text.len && !clock->order; i++) {
        struct parts parts = {0};
        size_t start = i;

        if (!is_one_of(text.at[i], "/-"))
            continue;
        while (start && i - start < 5 && is_digit(text.at[start - 1]))
            start--;
        if (start == i || i - start > 2 || (start && is_one_of(text.at[start - 1], "/-")))
            continue;
        /* Whatever follows the time of day fails the split, and leaves the parts. */
        split_parts((struct text){text.at + start, LESSER(text.len - start, 16)}, &parts);
        if (parts.len >= 5 && parts.at[2] >= 1970 && !parts.month_name)
            clock->order = order_shown(parts.at[0], parts.at[1]);
    }
}

/* Leaves year, month and day in that order. False if the order cannot be told. */
static bool put_year_first(struct wall_clock *clock, struct parts *parts)
{
    int first = parts->at[0], second = parts->at[1], year = parts->at[2];
    enum date_order order = parts->month_name == 1 ? MONTH_FIRST : DAY_FIRST;

    if (first > 31)
        return true;
    if (!parts->month_name && parts->mark != '.' && first != second) {
        if (!clock->order)
            clock->order = order_shown(first, second);
        order = clock->order;
    }
    parts->at[0] = year;
    parts->at[1] = order == DAY_FIRST ? second : first;
    parts->at[2] = order == DAY_FIRST ? first : second;
    return order != ORDER_NOT_SEEN;
}

static int leap_years_before(int year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

/* As if the time were in UTC. */
static bool civil_seconds(const struct parts *parts, int64_t *seconds)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int year = parts->at[0], month = parts->at[1], day = parts->at[2], hour = parts->at[3];
    int leap = leap_years_before(year + 1) - leap_years_before(year);

    if (year < 1969 || month < 1 || month > 12 || day < 1 ||
        day > before[month] - before[month - 1] + (month == 2 ? leap : 0) ||
        hour > (parts->half ? 12 : 23) || parts->at[4] > 59 || parts->at[5] > 59)
        return false;
    if (parts->half)
        hour = hour % 12 + (parts->half == 'p' ? 12 : 0);
    int64_t days = (year - 1970) * 365 + leap_years_before(year) - leap_years_before(1970) +
                   before[month - 1] + (month > 2 ? leap : 0) + day - 1;

    *seconds = ((days * 24 + hour) * 60 + parts->at[4]) * 60 + parts->at[5];
    return true;
}

static long offset_at(int64_t seconds)
{
    struct tm local;

    return localtime_r(&(time_t){(time_t)seconds}, &local) ? local.tm_gmtoff : 0;
}

static struct wall_time local_time(struct wall_clock *clock, int64_t civil)
{
    int64_t day = civil / DAY;
    struct day_offsets *known = &clock->days[(uint64_t)day % COUNT_OF(clock->days)];

    if (!known->filled || known->day != day)
        *known =
            (struct day_offsets){day, offset_at((day - 1) * DAY), offset_at((day + 2) * DAY), true};
    int64_t old = civil - known->before, new = civil - known->after;

    if (old != new) {
        bool old_fits = offset_at(old) == known->before, new_fits = offset_at(new) == known->after;

        if (old_fits != new_fits)
            old = new = old_fits ? old : new;
    }
    return (struct wall_time){(double)LESSER(old, new), (double)GREATER(old, new)};
}

/* Seconds since 1970, or ISO 8601 with a fraction or a zone. */
static bool parse_exact(struct text text, struct wall_time *time)
{
    struct error ignored;
    struct period period;

    if (!text_to_double(text, &period.from) &&
        (!period_parse(text, &period, &ignored) || period.from != period.to))
        return false;
    *time = (struct wall_time){period.from, period.from};
    /* A small number with a fraction is a spreadsheet's count of days. */
    return period.from >= 0 && period.from < 1e11 &&
           (period.from > 1e6 || period.from == (double)(int64_t)period.from);
}

bool wall_time_parse(struct wall_clock *clock, struct text text, struct wall_time *time,
                     struct error *err)
{
    struct parts parts = {0};
    int64_t civil;

    if (split_parts(text, &parts)) {
        if (!put_year_first(clock, &parts))
            return INVALID(err,
                           "\"%.*s\" may have the day or the month first; write times as "
                           "2026-03-17T14:30:00",
                           SHOWN(text));
        if (civil_seconds(&parts, &civil)) {
            *time = clock->is_utc ? (struct wall_time){(double)civil, (double)civil}
                                  : local_time(clock, civil);
            return true;
        }
    } else if (parse_exact(text, time)) {
        return true;
    }
    return INVALID(err,
                   "\"%.*s\" is not a full date and time; unset SLURM_TIME_FORMAT, or write "
                   "2026-03-17T14:30:00",
                   SHOWN(text));
}
