#include "base/units.h"

#include "base/limits.h"

static const char prefixes[] = "KMGTPE";

uint64_t unit_bytes(struct text unit)
{
    if (!unit.len || text_is_nocase(unit, "B"))
        return 1;
    const char *prefix = is_letter(unit.at[0]) ? strchr(prefixes, unit.at[0] & ~0x20) : NULL;
    struct text rest = text_from(unit, 1);
    uint64_t base = 1024, bytes = 1;

    /* An all lower-case "gb" is PBS's spelling, and binary there. */
    if (text_is(rest, "B"))
        base = 1000;
    else if (rest.len && !text_is(rest, "b") && !text_is(rest, "i") && !text_is_nocase(rest, "iB"))
        return 0;
    if (!prefix)
        return 0;
    for (const char *step = prefixes; step <= prefix; step++)
        bytes *= base;
    return bytes;
}

uint64_t unit_scale(const char *unit)
{
    const uint64_t bytes = unit ? unit_bytes(text_of(unit)) : 0;

    return bytes ? bytes : 1;
}

bool amount_parse(struct text text, long double *amount)
{
    size_t digits = text.len;

    while (digits && is_letter(text.at[digits - 1]))
        digits--;
    uint64_t scale = unit_bytes(text_from(text, digits));

    if (!scale || !text_to_real(text_trim((struct text){text.at, digits}), amount))
        return false;
    *amount *= (long double)scale;
    return true;
}

bool size_parse(struct text text, uint64_t *size, struct error *err)
{
    long double amount;

    if (text_to_u64(text, size) && *size <= LIMIT_SIZE)
        return true;
    if (!amount_parse(text, &amount) || amount < 0)
        return INVALID(err, "\"%.*s\" is not a size, such as 4096, 512M or 1.5G", SHOWN(text));
    if (amount >= 0x1p63L)
        return INVALID(err, "size \"%.*s\" is above the limit of 2^63-1", SHOWN(text));
    *size = (uint64_t)amount;
    if (!is_letter(text.at[text.len - 1]) && (long double)*size != amount)
        return INVALID(err, "\"%.*s\" is not a whole number", SHOWN(text));
    return true;
}

void put_size(struct buffer *out, uint64_t bytes)
{
    unsigned step = 0;

    while (step < sizeof prefixes - 1 && bytes >> (10 * (step + 1)))
        step++;
    uint64_t unit = UINT64_C(1) << (10 * step);

    if (bytes % unit)
        put_format(out, "%.1f", (double)bytes / (double)unit);
    else
        put_u64(out, bytes / unit);
    put_char(out, step ? prefixes[step - 1] : (char)'B');
}

void put_amount(struct buffer *out, uint64_t amount, const char *unit)
{
    if (string_is(unit, "B")) {
        put_size(out, amount);
        return;
    }
    put_u64(out, amount);
    if (unit && unit[0]) {
        put_char(out, ' ');
        put_visible(out, text_of(unit));
    }
}

bool total_add(uint64_t *total, uint64_t count, uint64_t each, struct error *err)
{
    uint64_t product;

    if (__builtin_mul_overflow(count, each, &product) ||
        __builtin_add_overflow(*total, product, total))
        return FAIL(err, "the total does not fit in 64 bits");
    return true;
}
