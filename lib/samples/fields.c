#include "samples/fields.h"

/* So many digits cannot overflow. */
enum { SAFE_DIGITS = 19 };

void fields_parse(struct fields *fields, struct text row, size_t count)
{
    size_t at = 0;

    fields->present = fields->known = 0;
    for (size_t i = 0; i < count; i++) {
        while (at < row.len && is_space(row.at[at]))
            at++;
        if (at == row.len)
            return;
        const size_t start = at;
        uint64_t number = 0;

        for (; at < row.len && is_digit(row.at[at]); at++)
            number = number * 10 + (uint64_t)(row.at[at] - '0');
        const size_t digits = at - start;

        while (at < row.len && !is_space(row.at[at]))
            at++;
        fields->present |= FIELD(i);
        if (digits == at - start &&
            (digits <= SAFE_DIGITS || text_to_u64((struct text){row.at + start, digits}, &number)))
            fields_set(fields, i, number);
    }
}

void fields_copy(struct fields *to, size_t index, const struct fields *from, size_t from_index)
{
    to->present |= FIELD(index);
    to->known &= ~FIELD(index);
    if (from->known & FIELD(from_index))
        fields_set(to, index, from->at[from_index]);
}

void fields_by_key(struct fields *fields, struct text file, size_t skipped, const char *const *keys,
                   size_t count)
{
    struct text row, key;
    struct fields value;

    fields->present = fields->known = 0;
    while (fields->present != FIELD(count) - 1 && text_split(&file, '\n', &row)) {
        for (size_t i = 0; i < skipped; i++)
            text_word(&row, &key);
        if (!text_word(&row, &key))
            continue;
        for (size_t i = 0; i < count; i++)
            if (!(fields->present & FIELD(i)) && keys[i][0] == key.at[0] && text_is(key, keys[i])) {
                fields_parse(&value, row, 1);
                fields_copy(fields, i, &value, 0);
            }
    }
}

void fields_assume_zero(struct fields *fields, unsigned which)
{
    for (which &= ~fields->present; which; which &= which - 1)
        fields_set(fields, (size_t)__builtin_ctz(which), 0);
}

void fields_add(struct fields *sum, const struct fields *part)
{
    sum->known &= part->known;
    for (size_t i = 0; i < MOST_FIELDS; i++)
        if (sum->known & FIELD(i) && __builtin_add_overflow(sum->at[i], part->at[i], &sum->at[i]))
            sum->known &= ~FIELD(i);
}

static long double value_of(const struct field_metric *metric, const struct fields *fields)
{
    uint64_t sum = 0;

    if (metric->fields & ~fields->known)
        return UNKNOWN;
    for (unsigned left = metric->fields; left; left &= left - 1)
        if (__builtin_add_overflow(sum, fields->at[__builtin_ctz(left)], &sum))
            return UNKNOWN;
    const long double value = metric->times ? (long double)sum * metric->times : (long double)sum;

    return metric->over ? value / metric->over : value;
}

void fields_put(struct field_writer *writer, const char *resource, const struct fields *fields)
{
    if (!writer->added)
        writer->first = writer->sample->series.len;
    for (; writer->added < writer->count; writer->added++)
        sample_add_series(writer->sample, &writer->metrics[writer->added].metric);
    for (size_t i = 0; i < writer->count; i++)
        sample_put(writer->sample, writer->first + i, resource,
                   value_of(&writer->metrics[i], fields));
}
