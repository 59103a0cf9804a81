#include "samples/figures.h"

/* So many digits cannot overflow. */
enum { SAFE_DIGITS = 19 };

void figures_parse(struct figures *figures, struct text row, size_t count)
{
    size_t at = 0;

    figures->present = figures->known = 0;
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
        figures->present |= FIGURE(i);
        if (digits == at - start &&
            (digits <= SAFE_DIGITS || text_to_u64((struct text){row.at + start, digits}, &number)))
            figures_set(figures, i, number);
    }
}

void figures_copy(struct figures *to, size_t index, const struct figures *from, size_t from_index)
{
    to->present |= FIGURE(index);
    to->known &= ~FIGURE(index);
    if (from->known & FIGURE(from_index))
        figures_set(to, index, from->at[from_index]);
}

void figures_by_key(struct figures *figures, struct text file, size_t skipped,
                    const char *const *keys, size_t count)
{
    struct text row, key;
    struct figures value;

    figures->present = figures->known = 0;
    while (figures->present != FIGURE(count) - 1 && text_split(&file, '\n', &row)) {
        for (size_t i = 0; i < skipped; i++)
            text_word(&row, &key);
        if (!text_word(&row, &key))
            continue;
        for (size_t i = 0; i < count; i++)
            if (!(figures->present & FIGURE(i)) && keys[i][0] == key.at[0] &&
                text_is(key, keys[i])) {
                figures_parse(&value, row, 1);
                figures_copy(figures, i, &value, 0);
            }
    }
}

void figures_assume_zero(struct figures *figures, unsigned which)
{
    for (which &= ~figures->present; which; which &= which - 1)
        figures_set(figures, (size_t)__builtin_ctz(which), 0);
}

void figures_add(struct figures *sum, const struct figures *part)
{
    sum->known &= part->known;
    for (size_t i = 0; i < MOST_FIGURES; i++)
        if (sum->known & FIGURE(i) && __builtin_add_overflow(sum->at[i], part->at[i], &sum->at[i]))
            sum->known &= ~FIGURE(i);
}

static long double value_of(const struct figure_metric *metric, const struct figures *figures)
{
    uint64_t sum = 0;

    if (metric->figures & ~figures->known)
        return UNKNOWN;
    for (unsigned left = metric->figures; left; left &= left - 1)
        if (__builtin_add_overflow(sum, figures->at[__builtin_ctz(left)], &sum))
            return UNKNOWN;
    const long double value = metric->times ? (long double)sum * metric->times : (long double)sum;

    return metric->over ? value / metric->over : value;
}

void figures_put(struct figure_writer *writer, const char *resource, const struct figures *figures)
{
    if (!writer->added)
        writer->first = writer->sample->series.len;
    for (; writer->added < writer->count; writer->added++)
        sample_add_series(writer->sample, &writer->metrics[writer->added].metric);
    for (size_t i = 0; i < writer->count; i++)
        sample_put(writer->sample, writer->first + i, resource,
                   value_of(&writer->metrics[i], figures));
}
