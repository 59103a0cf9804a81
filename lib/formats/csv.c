#include "formats/format.h"

const struct format format_csv = {
    .name = "csv",
    .summary = "a row for each resource",
    .input = INPUT_TEXT,
};
