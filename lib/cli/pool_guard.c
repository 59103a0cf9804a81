#include "cli/pool_guard.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const struct stat *file, const char *path)
{
    struct stat named;

    return stat(path, &named) == 0 && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

static bool belongs_to_pool(const struct stat *file, const struct pool *pool)
{
    return is_file(file, pool->path) || is_file(file, pool->lock.name.at);
}

static bool stream_belongs_to_pool(int fd, const struct pool *pool)
{
    struct stat file;

    return fstat(fd, &file) == 0 && belongs_to_pool(&file, pool);
}

static bool path_belongs_to_pool(const char *path, const struct pool *pool)
{
    char resolved[PATH_MAX];
    struct stat file;

    /* Another ralloc may replace the pool between two looks, so its inode alone would not do. */
    if (realpath(path, resolved) && string_is(resolved, pool->path))
        return true;
    return stat(path, &file) == 0 && belongs_to_pool(&file, pool);
}

static bool names_file(const char *path)
{
    return path && !string_is(path, "-");
}

bool pool_guard_own(const struct pool *pool, struct error *err)
{
    const char *path = pool->cli->output_path;

    /* Even the complaint would damage the pool. */
    if (stream_belongs_to_pool(STDERR_FILENO, pool))
        return FAIL(err, "%s", "");
    if (stream_belongs_to_pool(STDOUT_FILENO, pool))
        return FAIL(err, "standard output is the pool or its lock file; write to another file");
    if (names_file(path) && path_belongs_to_pool(path, pool))
        return FAIL(err, "-o %s: is the pool or its lock file; write to another file", path);
    return true;
}

/* A pool in use is one set, so a history with a lock file of its own is not read to its end. */
static bool keep_first(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    const struct rset **first = context;

    (void)cli, (void)err;
    *first = set;
    return false;
}

static bool has_users(const struct ledger *ledger, const struct pool_lock *lock)
{
    for (size_t i = 0; i < ledger->leases.len; i++)
        if (pool_lease_lasts(lock, &ledger->leases.at[i]))
            return true;
    for (size_t i = 0; i < ledger->queue.len; i++)
        if (pool_lock_is_held(lock, byte_of_waiter(ledger->queue.at[i])))
            return true;
    return false;
}

static bool lists_users(const struct cli *cli, const char *path, const struct pool_lock *lock)
{
    struct cli reader = {
        .command = cli->command, .store = store_create(), .size_limit = cli->size_limit};
    const struct rset *set = NULL;
    struct ledger ledger = {0};
    struct error ignored = {0};
    bool used = false;

    cli_each_set(&reader, &path, 1, true, keep_first, (void *)&set, &ignored);
    if (set && ledger_of_set(reader.store, set, lock->inode, &ledger, &ignored))
        used = has_users(&ledger, lock);
    ledger_free(&ledger);
    store_destroy(reader.store);
    return used;
}

static bool is_pool_in_use(const struct cli *cli, const char *path)
{
    struct pool_lock lock;
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const bool used = pool_lock_inspect(&lock, path) && lists_users(cli, path, &lock);

    pool_lock_close(&lock);
    return used;
}

static bool check_unused(const struct cli *cli, const char *path, struct error *err)
{
    char resolved[PATH_MAX];

    if (!names_file(path) || !realpath(path, resolved))
        return true;
    if (is_pool_in_use(cli, resolved))
        return FAIL(err,
                    "%s: is a pool with leases or waiters; release them, or remove the file to "
                    "start anew",
                    path);
    if (!text_ends(text_of(resolved), POOL_LOCK_SUFFIX))
        return true;
    resolved[strlen(resolved) - strlen(POOL_LOCK_SUFFIX)] = '\0';
    if (is_pool_in_use(cli, resolved))
        return FAIL(err, "%s: is the lock file of a pool with leases or waiters", path);
    return true;
}

struct output *pool_guard_open(const struct cli *cli, const char *path, bool append, bool compress,
                               struct error *err)
{
    if (!check_unused(cli, path, err))
        return NULL;
    return output_open(path, append, compress, err);
}
