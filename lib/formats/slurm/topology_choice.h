/* Which of Slurm's topologies a set holds.
 *
 * The set's attribute "topologies" lists them, the cluster's default first. A switch or block
 * belongs to the first of its type, unless its attribute "topology" names another. */
#ifndef RSETS_FORMATS_SLURM_TOPOLOGY_CHOICE_H
#define RSETS_FORMATS_SLURM_TOPOLOGY_CHOICE_H

#include "formats/slurm/conf_lines.h"

/* Slurm's name for the one topology of topology.conf. */
#define DEFAULT_TOPOLOGY "default"

/* Leaves in the list, each in its place, the switches and blocks that the set is to hold, as
 * topology.conf has them. Those of topology.yaml get the key Topology, and Tagged if they are to
 * say it. attrs gets the set's attributes. Errors are placed. */
bool topology_choose(struct store *store, struct statements *list, const struct attrs **attrs,
                     struct error *err);

/* The statement of topology.yaml's topology for partitions that name none; NULL without that file.
 */
const struct statement *topology_default(const struct statements *list);

#endif
