#include "formats/format.h"

const struct format format_rjob = {
    .name = "rjob",
    .summary = "the native job stream, one JSON line each",
    .input = INPUT_JSON,
};
