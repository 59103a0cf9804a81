#include "formats/format.h"

const struct format format_slurm_conf = {
    .name = "slurm.conf",
    .summary = "the nodes of Slurm's configuration",
    .input = INPUT_TEXT,
};

const struct format format_gres_conf = {
    .name = "gres.conf",
    .summary = "Slurm's GPU configuration",
    .input = INPUT_TEXT,
};

const struct format format_topology_conf = {
    .name = "topology.conf",
    .summary = "Slurm's switches and blocks",
    .input = INPUT_TEXT,
};
