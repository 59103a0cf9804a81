#include "formats/format.h"

const struct format format_slurm_nodes_json = {
    .name = "slurm-nodes-json",
    .summary = "nodes, from sinfo --json or slurmrestd",
    .input = INPUT_JSON,
};

const struct format format_slurm_nodes = {
    .name = "slurm-nodes",
    .summary = "scontrol show node",
    .input = INPUT_TEXT,
};
