/* What it means for the nodes when one of Slurm's configuration files may be cut off. */
#ifndef RSETS_FORMATS_SLURM_CONF_CUT_H
#define RSETS_FORMATS_SLURM_CONF_CUT_H

#include "formats/slurm/conf_lines.h"

/* People may leave out the last line end, and a switch or block may be empty, but the two together
 * are a cut. Each takes the text of one file; last is the statement of its last line. Errors have
 * no place. */
bool conf_check_end(struct text text, const struct statement *last, struct error *err);
bool conf_check_yaml_end(struct text text, struct error *err);

/* Whether the statement with that number is the last of a file that may be cut off. */
bool conf_is_open(const struct open_files *open, size_t number);

void conf_note_cut(struct reading *reading, const struct statements *list,
                   const struct open_file *file);

#endif
