#include "formats/slurm/conf_lines.h"
#include "formats/slurm/topology_yaml.h"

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

    return kind == STATEMENT_SWITCH || kind == STATEMENT_BLOCK || kind == STATEMENT_BLOCK_SIZES ||
           kind == STATEMENT_RING_OR_TORUS;
}

static bool is_topology_yaml(const struct document *document)
{
    return topology_yaml_starts(document->text);
}

static bool is_shown_topology(const struct document *document)
{
    struct text rest = document->text, name, next;

    if (!text_word(&rest, &name) || !text_word(&rest, &next))
        return false;
    if (text_starts(name, "SwitchName="))
        return text_starts(next, "Level=");
    return text_starts(name, "BlockName=") && text_starts(next, "BlockIndex=");
}

/* People write the other files, and may leave out the last line end. scontrol never does. */
static bool read_shown_topology(struct reading *reading, const struct document *document,
                                struct error *err)
{
    struct document trimmed = *document;

    if (!conf_read(reading, document, err))
        return false;
    /* A cut between two fields leaves a space. */
    while (text_ends(trimmed.text, " "))
        trimmed.text.len--;
    if (!reading->cut)
        document_warn_if_open(&trimmed, err);
    return true;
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

const struct format format_topology_yaml = {
    .name = "topology.yaml",
    .summary = "Slurm's topologies, from 25.05",
    .input = INPUT_TEXT,
    .recognises = is_topology_yaml,
    .read = conf_read,
    .gpu_ids = GPU_IDS_SLURM,
    .write = conf_write_topology_yaml,
    .stands_alone = true,
    .loses = "anything but switches and blocks, and the names of their hosts",
};

const struct format format_slurm_topology = {
    .name = "slurm-topology",
    .summary = "scontrol show topology",
    .input = INPUT_TEXT,
    .recognises = is_shown_topology,
    .read = read_shown_topology,
    .gpu_ids = GPU_IDS_SLURM,
};
