/* Keeps the output of commands out of pools. */
#ifndef RSETS_CLI_POOL_GUARD_H
#define RSETS_CLI_POOL_GUARD_H

#include "cli/pool.h"

/* Fails if the -o file or a standard stream is this pool or its lock file, by any name. */
bool pool_guard_own(const struct pool *pool, struct error *err);

/* output_open, but it refuses a pool that has leases or waiters, and the lock file of one. */
struct output *pool_guard_open(const struct cli *cli, const char *path, bool append, bool compress,
                               struct error *err);

#endif
