#include "formats/format.h"

const struct format format_pbsnodes = {
    .name = "pbsnodes",
    .summary = "pbsnodes -a, of PBS or Torque",
    .input = INPUT_TEXT,
};
