#include "formats/slurm/values.h"

#include "base/units.h"

static bool take_whole(struct text *rest, double *number)
{
    size_t len = 0;

    for (*number = 0; len < rest->len && is_digit(rest->at[len]); len++)
        *number = *number * 10 + (rest->at[len] - '0');
    *rest = text_from(*rest, len);
    return len && len <= 12;
}

static bool take_after(struct text *rest, char mark, double *number)
{
    if (!rest->len || rest->at[0] != mark)
        return false;
    struct text after = text_from(*rest, 1);

    if (!take_whole(&after, number))
        return false;
    *rest = after;
    return true;
}

/* Python and pandas write "1 day, 2:30:00" and "1 days 02:30:00". */
static bool take_days(struct text *rest)
{
    struct text ahead = *rest, word;

    if (!text_starts(ahead, " d") || !text_word(&ahead, &word) ||
        !text_among(word, "day day, days days,") || (ahead.len && !text_contains(ahead, ":")))
        return false;
    *rest = text_trim(ahead);
    return true;
}

bool slurm_duration(struct text text, double *seconds)
{
    double first, second = 0, third = 0, fourth = 0, fraction, scale = 1;

    if (!text.len || !take_whole(&text, &first))
        return false;
    if (take_days(&text) ? !text.len || take_whole(&text, &second)
                         : take_after(&text, '-', &second)) {
        if (take_after(&text, ':', &third))
            take_after(&text, ':', &fourth);
        *seconds = ((first * 24 + second) * 60 + third) * 60 + fourth;
    } else if (take_after(&text, ':', &second)) {
        *seconds = first * 60 + second;
        if (take_after(&text, ':', &third))
            *seconds = *seconds * 60 + third;
    } else {
        return false;
    }
    size_t len = text.len;

    if (take_after(&text, '.', &fraction) || take_after(&text, ',', &fraction)) {
        while (--len > text.len)
            scale *= 10;
        *seconds = (*seconds * scale + fraction) / scale;
    }
    return !text.len;
}

bool slurm_amount(struct text text, double base, double *amount)
{
    const enum unit_convention convention = base < 1024 ? UNITS_DECIMAL : UNITS_USUAL;
    long double exact;

    if (!text.len || !is_digit(text.at[0]) || !amount_parse(text, convention, &exact))
        return false;
    *amount = round((double)exact);
    return isfinite(*amount);
}

static double *tres_slot(struct tres *tres, struct text name)
{
    return text_is(name, "cpu")        ? &tres->cpus
           : text_is(name, "mem")      ? &tres->memory
           : text_is(name, "node")     ? &tres->nodes
           : text_is(name, "gres/gpu") ? &tres->gpus
           : text_is(name, "energy")   ? &tres->energy
                                       : NULL;
}

bool tres_parse(struct text text, double memory_unit, struct tres *tres)
{
    struct text value, name = {0};
    double typed_gpus = 0;

    *tres = (struct tres){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (!text.len)
        return true;
    while (text_split(&text, ',', &value)) {
        value = text_trim(value);
        if (!text_split(&value, '=', &name) || !value.at)
            return false;
        double *slot = tres_slot(tres, name), amount;

        /* In a list of what was used, "cpu" is a time. */
        if (slot ? slot == &tres->cpus && slurm_duration(value, &amount)
                 : !text_starts(name, "gres/gpu:"))
            continue;
        if (!slurm_amount(value, 1024, &amount) || (slot && is_known(*slot)))
            return false;
        if (slot == &tres->memory && is_digit(value.at[value.len - 1]))
            amount *= memory_unit;
        /* Slurm's own "no value" is close to 2^64. */
        if (amount > JOB_NUMBER_LIMIT)
            continue;
        if (slot)
            *slot = amount;
        else
            typed_gpus = fmin(typed_gpus + amount, JOB_NUMBER_LIMIT);
    }
    /* Typed GPUs repeat the total, where a site tracks both. */
    if (!is_known(tres->gpus))
        tres->gpus = typed_gpus;
    return true;
}
