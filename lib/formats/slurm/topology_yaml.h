/* topology.yaml, as the statements that topology.conf would have for it. */
#ifndef RSETS_FORMATS_SLURM_TOPOLOGY_YAML_H
#define RSETS_FORMATS_SLURM_TOPOLOGY_YAML_H

#include "formats/slurm/conf_lines.h"

bool topology_yaml_starts(struct text text);

/* Appends a STATEMENT_TOPOLOGY for each topology, with the keys Type, Default, BlockSizes and
 * AlphaStepRank, and behind it its switches or blocks. place has the file and the offset that
 * led to it, or neither for the document itself. Errors are placed. */
bool topology_yaml_load(struct store *store, struct text text, struct statement place,
                        struct statements *list, struct error *err);

#endif
