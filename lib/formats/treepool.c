#include "formats/format.h"

const struct format format_treepool = {
    .name = "treepool",
    .summary = "an R with a TreePool scheduling key (RFC 49)",
    .input = INPUT_JSON,
};
