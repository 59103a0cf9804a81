#include "ops/path_figure.h"

#include "base/units.h"

#include <float.h>

static long double nanoseconds_in(struct text unit)
{
    static const char *const names[] = {"ps", "ns", "us \u00b5s \u03bcs", "ms", "s"};
    long double scale = 1;

    if (text_is(unit, names[0]))
        return 0.001L;
    for (size_t i = 1; i < COUNT_OF(names); i++, scale *= 1000)
        if (text_among(unit, names[i]))
            return scale;
    return 0;
}

/* In a rate, "b" is a bit and a prefix is decimal unless it has an "i". */
static long double bytes_a_second_in(struct text unit)
{
    SCOPED struct buffer size = {0};

    if (!text_ends(unit, "/s") && !text_ends(unit, "ps"))
        return 0;
    unit.len -= 2;
    bool bits = text_ends(unit, "b") || text_ends(unit, "bit");

    if (!bits && !text_ends(unit, "B"))
        return 0;
    unit.len -= text_ends(unit, "bit") ? 3 : 1;
    put_text(&size, unit);
    put_char(&size, 'B');
    return (long double)unit_bytes(buffer_text(&size)) / (bits ? 8 : 1);
}

static bool split_string(struct text text, long double *number, struct text *unit)
{
    size_t digits = 0;

    while (digits < text.len && (is_digit(text.at[digits]) || text.at[digits] == '.'))
        digits++;
    *unit = text_trim(text_from(text, digits));
    return text_to_real((struct text){text.at, digits}, number);
}

struct figure figure_read(struct store *store, const char *value)
{
    struct figure figure = {.scale = 1};
    struct arena arena = {0};

    if (!value)
        return figure;
    const struct value *parsed = value_of(&arena, value);
    struct text unit = value_text(value_get(parsed, "unit"));

    figure.known =
        value_number(parsed, &figure.value) ||
        (value_is(parsed, JSON_STRING) && split_string(parsed->text, &figure.value, &unit));
    figure.known = figure.known && figure.value >= 0 && figure.value <= FLT_MAX;
    if (figure.known && unit.len) {
        long double time = nanoseconds_in(unit), rate = bytes_a_second_in(unit);

        figure.base = figure.unit = atom(store, unit);
        if (time > 0 || rate > 0) {
            figure.base = atom_of(store, time > 0 ? "ns" : "B/s");
            figure.scale = time > 0 ? time : rate;
        }
    }
    arena_free(&arena);
    return figure;
}

struct figure figure_add(struct figure a, struct figure b)
{
    if (a.unit != b.unit)
        return (struct figure){true, figure_in_base(a) + figure_in_base(b), a.base, 1, a.base};
    a.value += b.value;
    return a;
}

void put_figure(struct buffer *out, struct figure figure)
{
    put_real(out, (double)figure.value);
    if (figure.unit) {
        put_char(out, ' ');
        put_visible(out, atom_text(figure.unit));
    }
}
