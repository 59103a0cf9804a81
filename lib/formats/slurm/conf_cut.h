/* What it means for the nodes when one of Slurm's configuration files may be cut off. */
#ifndef RSETS_FORMATS_SLURM_CONF_CUT_H
#define RSETS_FORMATS_SLURM_CONF_CUT_H

#include "formats/slurm/conf_lines.h"

void conf_note_cut(struct reading *reading, const struct statements *list,
                   const struct open_file *file);

#endif
