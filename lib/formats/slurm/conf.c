#include "formats/slurm/conf_lines.h"

static bool is_slurm_conf(const struct document *document)
{
    enum statement_kind kind = conf_first_kind(document->text);

    return kind == STATEMENT_NODE || kind == STATEMENT_DOWN || kind == STATEMENT_PARTITION ||
           kind == STATEMENT_NODE_SET;
}

static bool is_gres_conf(const struct document *document)
{
    return conf_first_kind(document->text) == STATEMENT_GRES;
}

static bool is_topology_conf(const struct document *document)
{
    enum statement_kind kind = conf_first_kind(document->text);

    return kind == STATEMENT_SWITCH || kind == STATEMENT_BLOCK || kind == STATEMENT_BLOCK_SIZES;
}

const struct format format_slurm_conf = {
    .name = "slurm.conf",
    .summary = "the nodes of Slurm's configuration",
    .input = INPUT_TEXT,
    .recognises = is_slurm_conf,
    .read = conf_read,
    .gpu_ids = GPU_IDS_SLURM,
    .write = conf_write_nodes,
    .loses = "domains, caches, devices but GPUs, switches, partitions, state, and the exact memory",
};

const struct format format_gres_conf = {
    .name = "gres.conf",
    .summary = "Slurm's GPU configuration",
    .input = INPUT_TEXT,
    .recognises = is_gres_conf,
    .read = conf_read,
    .gpu_ids = GPU_IDS_SLURM,
    .write = conf_write_gres,
    .loses = "anything but each GPU's type, device file and nearest sockets",
};

const struct format format_topology_conf = {
    .name = "topology.conf",
    .summary = "Slurm's switches and blocks",
    .input = INPUT_TEXT,
    .recognises = is_topology_conf,
    .read = conf_read,
    .gpu_ids = GPU_IDS_SLURM,
    .write = conf_write_topology,
    .loses = "anything but switches or blocks, and the names of their hosts",
};
