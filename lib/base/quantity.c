#include "base/quantity.h"

#include <math.h>

/* 0 if it is no prefix. */
static long double scale_of(struct text prefix)
{
    static const struct {
        const char *names;
        long double scale;
    } prefixes[] = {{"n", 1e-9L},   {"u", 1e-6L},    {"m", 1e-3L},    {"k K", 1e3L},
                    {"M", 1e6L},    {"G", 1e9L},     {"T", 1e12L},    {"P", 1e15L},
                    {"E", 1e18L},   {"Ki", 0x1p10L}, {"Mi", 0x1p20L}, {"Gi", 0x1p30L},
                    {"Ti", 0x1p40L}};

    for (size_t i = 0; prefix.len && i < COUNT_OF(prefixes); i++)
        if (text_among(prefix, prefixes[i].names))
            return prefixes[i].scale;
    return prefix.len ? 0 : 1;
}

bool quantity_from(long double number, struct text unit, struct quantity_value *quantity)
{
    static const char *const bases[] = {"Hz", "W", "J", "V", "B/s", "b/s", "F/s", "s"};

    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        if (!text_ends(unit, bases[i]))
            continue;
        const long double scale = scale_of((struct text){unit.at, unit.len - strlen(bases[i])});

        if (scale > 0)
            *quantity = (struct quantity_value){number * scale, bases[i]};
        return scale > 0;
    }
    return false;
}

bool quantity_parse(struct text text, struct quantity_value *quantity)
{
    size_t digits = text.len;
    long double number;

    while (digits && (is_letter(text.at[digits - 1]) || text.at[digits - 1] == '/'))
        digits--;
    return text_to_real(text_trim((struct text){text.at, digits}), &number) &&
           quantity_from(number, text_from(text, digits), quantity);
}

int quantity_order(long double a, long double b)
{
    return fabsl(a - b) <= fabsl(b) * 1e-15L ? 0 : ORDER(a, b);
}
