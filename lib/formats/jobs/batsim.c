#include "formats/format.h"

const struct format format_batsim = {
    .name = "batsim",
    .summary = "Batsim's jobs.csv",
    .input = INPUT_LINES,
};
