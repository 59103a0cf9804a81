/* One node, from the statements of Slurm's configuration that name it. */
#ifndef RSETS_FORMATS_SLURM_CONF_NODE_H
#define RSETS_FORMATS_SLURM_CONF_NODE_H

#include "formats/slurm/conf_lines.h"

/* The statements are in the order of the files. Without a NodeName line of slurm.conf the node
 * holds only the GPUs that gres.conf lists, or is held alone, so that a union with its record adds
 * nothing to what that holds. With order_only it is a bare host with the order of its GPUs. Errors
 * are placed. */
bool conf_node_build(struct store *store, const struct statements *about, bool order_only,
                     struct node *node, struct error *err);

/* The switch or block that the statement defines, within nothing. */
struct shared conf_container(struct store *store, const struct statement *line);

#endif
