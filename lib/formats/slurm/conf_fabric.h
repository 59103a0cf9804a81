/* The switches and blocks of Slurm's configuration, as shared resources. */
#ifndef RSETS_FORMATS_SLURM_CONF_FABRIC_H
#define RSETS_FORMATS_SLURM_CONF_FABRIC_H

#include "formats/slurm/conf_lines.h"

/* The draft has the heading that topology_choose gave, and no shared resources yet. Errors are
 * placed. */
bool conf_add_fabric(struct store *store, const struct statements *list, bool may_be_cut,
                     struct rset_draft *draft, struct error *err);

#endif
