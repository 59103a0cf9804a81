#include "base/quantity.h"

#include <math.h>

/* Which prefixes a unit takes. */
enum prefixes {
    PREFIXES_SI,       /* p to E, by case */
    PREFIXES_ANY_CASE, /* k to E in either case, since nobody means millibytes */
    PREFIXES_BINARY,   /* the same, but powers of 1024 even without an "i" */
};

struct base_unit {
    const char *spellings;
    enum unit_base base;
    enum prefixes prefixes;
    double scale;
};

static const struct base_unit usual_units[] = {
    {"B byte bytes Byte Bytes", UNIT_BYTES, PREFIXES_ANY_CASE, 1},
    {"b", UNIT_BYTES, PREFIXES_BINARY, 1},
    {"B/s Bps byte/s bytes/s Byte/s Bytes/s B/sec", UNIT_BANDWIDTH, PREFIXES_ANY_CASE, 1},
    {"b/s bps bit/s bits/s bitps b/sec", UNIT_BANDWIDTH, PREFIXES_ANY_CASE, 0.125},
    {"Hz Hertz", UNIT_HERTZ, PREFIXES_SI, 1},
    {"hz", UNIT_HERTZ, PREFIXES_ANY_CASE, 1},
    {"W Watt Watts watt watts", UNIT_WATTS, PREFIXES_SI, 1},
    {"J Joule Joules joule joules", UNIT_JOULES, PREFIXES_SI, 1},
    {"Wh", UNIT_JOULES, PREFIXES_SI, 3600},
    {"V", UNIT_VOLTS, PREFIXES_SI, 1},
    {"s", UNIT_TIME, PREFIXES_SI, 1},
    {"F Flop FLOP flop", UNIT_FLOPS, PREFIXES_ANY_CASE, 1},
    {"F/s Flops/s Flop/s FLOP/s FLOPS/s flop/s flops/s FLOPS Flops flops", UNIT_FLOP_RATE,
     PREFIXES_ANY_CASE, 1},
    {"degC \u00b0C C", UNIT_CELSIUS, PREFIXES_SI, 1},
    {"% percent Percent", UNIT_PERCENT, PREFIXES_SI, 1},
    {"s/s", UNIT_BUSY, PREFIXES_SI, 1},
    {"1/s /s packets/s Packets/s pkts/s requests/s ops/s events/s", UNIT_EVENTS, PREFIXES_SI, 1},
    {0},
};

static const struct base_unit pbs_units[] = {
    {"b B", UNIT_BYTES, PREFIXES_BINARY, 1},
    {"w W", UNIT_BYTES, PREFIXES_BINARY, 8},
    {0},
};

static const struct base_unit bare_size = {"", UNIT_BYTES, PREFIXES_BINARY, 1};
static const struct base_unit bare_number = {"", UNIT_NONE, PREFIXES_ANY_CASE, 1};

struct prefix {
    size_t len;
    unsigned power;  /* 1 for k to 6 for E, in either case; else 0 */
    bool binary;     /* it has an "i" */
    double fraction; /* for m, u, n and p; else 0 */
};

static struct prefix prefix_of(struct text word)
{
    static const char multiples[] = "KMGTPE", fractions[] = "munp";
    static const double scales[] = {1e-3, 1e-6, 1e-9, 1e-12};
    struct prefix prefix = {.len = 1};

    if (text_starts(word, "\u00b5") || text_starts(word, "\u03bc"))
        return (struct prefix){.len = 2, .fraction = 1e-6};
    if (!is_letter(word.at[0]))
        return prefix;
    const char *multiple = strchr(multiples, word.at[0] & ~0x20);
    const char *fraction = strchr(fractions, word.at[0]);

    if (multiple)
        prefix.power = (unsigned)(multiple - multiples) + 1;
    if (multiple && word.len > 1 && is_one_of(word.at[1], "iI")) {
        prefix.binary = true;
        prefix.len++;
    } else if (fraction) {
        prefix.fraction = scales[fraction - fractions];
    }
    return prefix;
}

/* 0 if the unit takes no such prefix. */
static double prefix_scale(struct prefix prefix, enum prefixes allowed)
{
    const bool binary = prefix.binary || allowed == PREFIXES_BINARY;
    double scale = 1;

    if (allowed == PREFIXES_SI && prefix.fraction > 0)
        return prefix.fraction;
    if (!prefix.power)
        return 0;
    for (unsigned i = 0; i < prefix.power; i++)
        scale *= binary ? 1024 : 1000;
    return scale;
}

static const struct base_unit *base_find(struct text word, enum unit_convention convention)
{
    const struct base_unit *unit = convention == UNITS_PBS ? pbs_units : usual_units;

    if (!word.len)
        return convention == UNITS_DECIMAL ? &bare_number : &bare_size;
    for (; unit->spellings; unit++)
        if (text_among(word, unit->spellings))
            return unit;
    return NULL;
}

struct unit unit_parse(struct text spelling, enum unit_convention convention)
{
    const struct text word = text_trim(spelling);

    if (!word.len)
        return (struct unit){UNIT_NONE, 1, word};
    const struct prefix prefix = prefix_of(word);
    const struct base_unit *base = NULL;

    if (prefix.power || prefix.fraction > 0)
        base = base_find(text_trim(text_from(word, prefix.len)), convention);
    const double scale = base ? prefix_scale(prefix, base->prefixes) : 0;

    if (base && scale > 0)
        return (struct unit){base->base, scale * base->scale, word};
    base = base_find(word, convention);
    if (base)
        return (struct unit){base->base, base->scale, word};
    return (struct unit){UNIT_LABEL, 1, word};
}

struct unit unit_named(const char *name)
{
    return unit_parse(text_of(name ? name : ""), UNITS_USUAL);
}

long double unit_factor(struct unit from, struct unit to)
{
    if (from.base != to.base)
        return 0;
    if (from.base == UNIT_LABEL && !text_equal(from.spelling, to.spelling))
        return 0;
    const long double factor = (long double)from.scale / to.scale;

    /* Neither a millisecond nor a nanosecond is exact in binary, but their ratio is. */
    return quantity_order(roundl(factor), factor) == 0 ? roundl(factor) : factor;
}

bool unit_suits(struct unit given, struct unit pool)
{
    const bool counted = pool.base == UNIT_NONE || pool.base == UNIT_LABEL;

    if (given.base == UNIT_NONE || (counted && given.base == UNIT_BYTES))
        return true;
    return unit_factor(given, pool) > 0;
}

bool unit_is_same(const char *a, const char *b)
{
    return a == b || quantity_order(unit_factor(unit_named(a), unit_named(b)), 1) == 0;
}

static size_t skip_sign(struct text text, size_t at)
{
    return at + (at < text.len && is_one_of(text.at[at], "+-"));
}

/* An E is an exponent before digits, and otherwise the prefix. */
static size_t number_length(struct text text)
{
    size_t len = skip_sign(text, 0);

    while (len < text.len && (is_digit(text.at[len]) || text.at[len] == '.'))
        len++;
    if (len == text.len || !is_one_of(text.at[len], "eE"))
        return len;
    size_t end = skip_sign(text, len + 1);

    while (end < text.len && is_digit(text.at[end]))
        len = ++end;
    return len;
}

/* So that a date, a version or "1,5G" is no number with an odd unit. */
static bool starts_as_unit(struct text text)
{
    return is_letter(text.at[0]) || unit_parse(text, UNITS_USUAL).base != UNIT_LABEL;
}

bool quantity_split(struct text text, long double *number, struct text *unit)
{
    text = text_trim(text);
    const size_t len = number_length(text);

    *unit = text_trim(text_from(text, len));
    if (unit->len && !starts_as_unit(*unit))
        return false;
    return text_to_real((struct text){text.at, len}, number);
}

bool quantity_parse(struct text text, enum unit_convention convention, long double *number,
                    struct unit *unit)
{
    struct text spelling;

    if (!quantity_split(text, number, &spelling))
        return false;
    *unit = unit_parse(spelling, convention);
    return unit->base != UNIT_LABEL;
}

int quantity_order(long double a, long double b)
{
    return fabsl(a - b) <= fabsl(b) * 1e-15L ? 0 : ORDER(a, b);
}
