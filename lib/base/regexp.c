#include "base/regexp.h"

#include "base/limits.h"
#include "base/text.h"

#include <stdlib.h>

/* at is on a [ that opens a set; returns the place of its ], or of the last character. */
static const char *end_of_set(const char *at)
{
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && *++at != ']') {
        /* [:alpha:], [.].] and [=a=] are single members. */
        const bool opens = *at == '[' && at[1] && is_one_of(at[1], ":.=");
        const char *close = opens ? strstr(at + 2, (const char[]){at[1], ']', '\0'}) : NULL;

        at = close ? close + 1 : at;
    }
    return at;
}

/* How many copies a + or a {MIN,MAX} makes of what is before it. */
static uint64_t copies_of(const char *repeat)
{
    char *end;

    if (*repeat == '+')
        return 2;
    const uint64_t least = strtoull(repeat + 1, &end, 10);
    const uint64_t most = *end == ',' ? strtoull(end + 1, NULL, 10) : 0;

    return LESSER(GREATER(least, most), LIMIT_REGEXP_COPIES) + 1;
}

/* regcomp recurses for each group, and copies what is repeated, so repeats of repeats multiply. */
static bool within_limits(const char *pattern, struct error *err)
{
    uint64_t starts[LIMIT_NESTING], size = 0, last = 0, copied = 0;
    size_t groups = 0, depth = 0;

    for (const char *at = pattern; *at; at++) {
        if (*at == '(') {
            if (++groups > LIMIT_NESTING)
                return FAIL(err, "more than the limit of %d groups", LIMIT_NESTING);
            starts[depth++] = size;
        } else if (*at == ')' && depth) {
            last = size - starts[--depth];
        } else if (*at == '+' || *at == '{') {
            const uint64_t more = last * (copies_of(at) - 1);
            const char *close = *at == '{' ? strchr(at, '}') : NULL;

            size += more;
            last += more;
            copied += more;
            if (copied > LIMIT_REGEXP_COPIES)
                return FAIL(err, "its repeats come to more than the limit of %d characters",
                            LIMIT_REGEXP_COPIES);
            at = close ? close : at;
        } else if (!is_one_of(*at, "*?")) {
            at = *at == '[' ? end_of_set(at) : at + (*at == '\\' && at[1]);
            size++;
            last = 1;
        }
    }
    return true;
}

bool regexp_compile(regex_t *regex, const char *pattern, struct error *err)
{
    char reason[128];

    if (!within_limits(pattern, err))
        return false;
    const int fault = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);

    if (fault)
        regerror(fault, regex, reason, sizeof reason);
    return !fault || FAIL(err, "%s", reason);
}
