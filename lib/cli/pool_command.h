/* Runs a command on a set, as if it ran in our place. */
#ifndef RSETS_CLI_POOL_COMMAND_H
#define RSETS_CLI_POOL_COMMAND_H

#include "cli/cli.h"

/* Runs argv with the set in RSET, or in the file that RSET_FILE names, and passes signals on to it.
 * It inherits a copy of keep, unless that is -1. *ending is its wait status. The signals stay
 * blocked, so that the caller can tidy up. */
bool command_run(const struct cli *cli, const char *const *argv, const struct rset *set, int keep,
                 int *ending, struct error *err);

/* Dies of the signal that the command died of; else returns its exit status. */
int command_follow(int ending);

#endif
