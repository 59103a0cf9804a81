#include "formats/format.h"

const struct format format_pbs_log = {
    .name = "pbs-log",
    .summary = "PBS and Torque accounting logs",
    .input = INPUT_LINES,
};
