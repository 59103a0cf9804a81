#include "base/units.h"

#include "base/limits.h"

static const char prefixes[] = "KMGTPE";

uint64_t unit_bytes(struct text spelling)
{
    const struct unit unit = unit_parse(spelling, UNITS_USUAL);

    return unit.base == UNIT_BYTES || unit.base == UNIT_NONE ? (uint64_t)unit.scale : 0;
}

bool amount_parse(struct text text, enum unit_convention convention, long double *amount)
{
    struct unit unit;

    if (!quantity_parse(text, convention, amount, &unit))
        return false;
    *amount *= unit.scale;
    return unit.base == UNIT_BYTES || unit.base == UNIT_NONE;
}

bool size_parse(struct text text, uint64_t *size, struct error *err)
{
    long double amount;

    if (text_to_u64(text, size) && *size <= LIMIT_SIZE)
        return true;
    if (!amount_parse(text, UNITS_USUAL, &amount) || amount < 0)
        return INVALID(err, "\"%.*s\" is not a size, such as 4096, 512M or 1.5G", SHOWN(text));
    if (amount >= 0x1p63L)
        return INVALID(err, "size \"%.*s\" is above the limit of 2^63-1", SHOWN(text));
    text = text_trim(text);
    /* 4.35 kB is a hair under 4350 in binary. */
    *size = (uint64_t)(amount < 0x1p53L ? amount * (1 + 0x1p-60L) : amount);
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
