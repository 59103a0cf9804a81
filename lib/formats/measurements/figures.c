#include "formats/measurements/measured.h"

#include <inttypes.h>

/* Beyond any measurement, and low enough that sums stay finite. */
static const long double largest_figure = 1e18L;

bool figure_parse(struct text text, struct text what, size_t offset, double *figure,
                  struct error *err)
{
    long double number;

    if (!text_to_real(text, &number) || number < 0 || number > largest_figure)
        return INVALID_AT(err, offset, "%.*s \"%.*s\": expected a number from 0 to 1e18",
                          SHOWN(what), SHOWN(text));
    *figure = (double)number;
    return true;
}

bool whole_parse(struct text text, struct text what, size_t offset, uint32_t least, uint32_t most,
                 uint32_t *whole, struct error *err)
{
    uint64_t number;

    if (!text_to_u64(text, &number) || number < least || number > most)
        return INVALID_AT(err, offset,
                          "%.*s \"%.*s\": expected a whole number from %" PRIu32 " to %" PRIu32,
                          SHOWN(what), SHOWN(text), least, most);
    *whole = (uint32_t)number;
    return true;
}
