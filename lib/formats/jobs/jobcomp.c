#include "formats/format.h"

const struct format format_jobcomp = {
    .name = "jobcomp",
    .summary = "Slurm's job completion log",
    .input = INPUT_LINES,
};
