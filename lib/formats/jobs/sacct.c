#include "formats/format.h"

const struct format format_sacct = {
    .name = "sacct",
    .summary = "sacct -P, with any columns",
    .input = INPUT_LINES,
};
