/* The views of rls that need all of the input before they can write. */
#ifndef RSETS_CMD_LS_WHOLE_STREAM_H
#define RSETS_CMD_LS_WHOLE_STREAM_H

#include "cli/cli.h"
#include "render/form.h"

/* In a table, hosts with the same matrix share it. */
bool list_matrices(struct cli *cli, enum report_form form, struct error *err);

/* One picture of the ranks if the sets are ranks, and else one of each set. */
bool draw_stream(struct cli *cli, struct error *err);

/* One picture of what all the sets hold of the cluster. */
bool draw_occupancy(struct cli *cli, const char *cluster_path, struct error *err);

#endif
