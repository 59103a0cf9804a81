#include "formats/format.h"

const struct format format_hostfile = {
    .name = "hostfile",
    .summary = "hosts with numbers of slots, as PBS, LSF and MPI launchers list them",
    .input = INPUT_TEXT,
};
