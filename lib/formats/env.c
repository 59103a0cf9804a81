#include "formats/format.h"

const struct format format_env = {
    .name = "env",
    .summary = "the variables that rbind would set, for eval",
    .input = INPUT_TEXT,
};
