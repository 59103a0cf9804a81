#include "formats/format.h"

const struct format format_machinefile = {
    .name = "machinefile",
    .summary = "a line for each slot, for MPICH and its kin",
    .input = INPUT_TEXT,
};

const struct format format_sshloginfile = {
    .name = "sshloginfile",
    .summary = "hosts with job slots, for GNU parallel",
    .input = INPUT_TEXT,
};

const struct format format_taskmap = {
    .name = "taskmap",
    .summary = "Flux's task map (RFC 34)",
    .input = INPUT_TEXT,
};
