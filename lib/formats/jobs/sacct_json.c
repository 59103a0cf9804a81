#include "formats/format.h"

const struct format format_sacct_json = {
    .name = "sacct-json",
    .summary = "sacct --json",
    .input = INPUT_JSON,
};
