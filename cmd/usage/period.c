/* The C library has one zone at a time. So TZ is the period's while that is worked out, and then
 * the user's again, for the times in the files. */
#include "period.h"

#include "cli/first_of_month.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TIME_FORMAT "%Y-%m-%d %H:%M:%S %Z"

/* The C library takes a name that it does not know for UTC, and says nothing. */
static bool check_zone(const char *zone, struct error *err)
{
    const char *folder = getenv("TZDIR");
    SCOPED struct buffer path = {0};
    char magic[4] = {0};

    if (string_is(zone, "UTC"))
        return true;
    put_format(&path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", zone);
    FILE *file = zone[0] == '/' ? NULL : fopen(buffer_string(&path), "re");
    const size_t length = file ? fread(magic, 1, sizeof magic, file) : 0;

    if (file)
        fclose(file);
    return text_is((struct text){magic, length}, "TZif") ||
           FAIL(err,
                "--zone: \"%.80s\" is no time zone of this system; write one like Europe/Berlin",
                zone);
}

static void set_zone(const char *zone)
{
    if (!zone)
        unsetenv("TZ");
    else if (setenv("TZ", zone, 1) != 0)
        memory_exhausted();
    tzset();
}

static bool parse_month(const char *month, struct period *period, struct error *err)
{
    SCOPED struct buffer date = {0};

    if (string_is(month, "this") || string_is(month, "last")) {
        put_date(&date, clock_seconds(CLOCK_REALTIME), ZONE_LOCAL, "%Y-%m");
        if (string_is(month, "last") && period_parse(buffer_text(&date), period, err)) {
            date.len = 0;
            put_date(&date, period->from - 1, ZONE_LOCAL, "%Y-%m");
        }
    } else {
        put_string(&date, month);
    }
    if (date.len == strlen("2026-11") && date.at[4] == '-' &&
        period_parse(buffer_text(&date), period, err))
        return true;
    return FAIL(err, "--month: \"%.80s\" is no month; write 2026-11, this or last", month);
}

static bool parse_period(const struct period_options *options, struct period *period,
                         struct error *err)
{
    struct period since = {-INFINITY, -INFINITY}, until = {INFINITY, INFINITY};

    if (options->month)
        return parse_month(options->month, period, err);
    if (options->since && !period_parse(text_of(options->since), &since, err))
        return FAIL_IN(err, "--since: ");
    if (options->until && !period_parse(text_of(options->until), &until, err))
        return FAIL_IN(err, "--until: ");
    if (options->until && is_first_of_month(text_of(options->until)) && since.from < until.from)
        return FAIL(err,
                    "--until %s would include that day, unlike sreport; write %sT00:00 to stop "
                    "before it, or %.8s02T00:00 to include it",
                    options->until, options->until, options->until);
    *period = (struct period){since.from, until.to};
    return period->from < period->to || FAIL(err, "--since is not before --until");
}

static void put_time(struct buffer *words, const char *before, double time)
{
    put_string(words, before);
    if (!put_date(words, time, ZONE_LOCAL, TIME_FORMAT))
        put_real(words, time);
}

static void put_period(struct buffer *words, struct period period)
{
    put_string(words, "Usage");
    if (isfinite(period.from))
        put_time(words, " from ", period.from);
    if (isfinite(period.to))
        put_time(words, " up to ", period.to);
    if (isinf(period.from) && isinf(period.to))
        put_string(words, " of all the jobs");
}

bool period_choose(const struct period_options *options, struct period *period,
                   struct buffer *words, struct error *err)
{
    const char *own = getenv("TZ");
    SCOPED struct buffer kept = {0};

    if (own)
        put_string(&kept, own);
    if (options->zone) {
        if (!check_zone(options->zone, err))
            return false;
        set_zone(options->zone);
    }
    const bool ok = parse_period(options, period, err);

    if (ok)
        put_period(words, *period);
    if (options->zone)
        set_zone(own ? buffer_string(&kept) : NULL);
    return ok;
}
