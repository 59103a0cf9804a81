/* The nodes of switches, blocks, partitions and node sets, where Slurm's files give them by rule:
 * with a node's Topology, or with a function such as feature{ib} in a list. */
#ifndef RSETS_FORMATS_SLURM_CONF_MEMBERS_H
#define RSETS_FORMATS_SLURM_CONF_MEMBERS_H

#include "formats/slurm/conf_lines.h"

/* Rewrites each Nodes as a plain list, and appends the switches that nodes call for. It follows
 * topology_choose. Errors are placed. */
bool conf_resolve_members(struct store *store, struct statements *list, struct error *err);

/* Appends the nodes that slurm.conf defines; with a feature, only those that have it. */
bool conf_add_defined(struct store *store, const struct statements *list, struct text feature,
                      struct hostlist *hosts, struct error *err);

/* Whether name is one of the items between commas. */
bool conf_list_has(struct text list, struct text name);

#endif
