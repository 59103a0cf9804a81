/* Reads the command's files into a workload, and says what was left out or changed. */
#ifndef RSETS_SIMULATE_LOAD_H
#define RSETS_SIMULATE_LOAD_H

#include "cli/records.h"
#include "jobs/workload/workload.h"

/* NULL also if there is no job to replay. */
struct workload *load_workload(struct cli *cli, const struct record_rules *rules,
                               struct trace *trace, struct error *err);

#endif
