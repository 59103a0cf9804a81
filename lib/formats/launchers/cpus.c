#include "formats/format.h"

const struct format format_rankfile = {
    .name = "rankfile",
    .summary = "each slot's host and cores, for Open MPI",
    .input = INPUT_TEXT,
};

const struct format format_mask_cpu = {
    .name = "mask_cpu",
    .summary = "each slot's CPU mask, for srun --cpu-bind",
    .input = INPUT_TEXT,
};

const struct format format_taskset = {
    .name = "taskset",
    .summary = "one node's CPUs, for taskset -c",
    .input = INPUT_TEXT,
};
