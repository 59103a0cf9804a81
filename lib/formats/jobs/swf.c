#include "formats/format.h"

const struct format format_swf = {
    .name = "swf",
    .summary = "the Standard Workload Format",
    .input = INPUT_LINES,
};
