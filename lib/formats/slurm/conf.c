#include "formats/slurm/conf.h"

const struct format format_slurm_conf = {
    .name = "slurm.conf",
    .summary = "the nodes of Slurm's configuration",
    .input = INPUT_TEXT,
    .write = conf_write_nodes,
    .loses = "domains, caches, devices but GPUs, switches, partitions, state, and the exact memory",
};

const struct format format_gres_conf = {
    .name = "gres.conf",
    .summary = "Slurm's GPU configuration",
    .input = INPUT_TEXT,
    .write = conf_write_gres,
    .loses = "anything but each GPU's type, device file and nearest sockets",
};

const struct format format_topology_conf = {
    .name = "topology.conf",
    .summary = "Slurm's switches and blocks",
    .input = INPUT_TEXT,
    .write = conf_write_topology,
    .loses = "anything but switches or blocks, and the names of their hosts",
};
