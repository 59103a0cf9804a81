#include "cli/pool.h"

#include "ops/slips.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A result ends no later than the set that it is from, unless that is a record of the past. */
static void stamp(struct heading *heading, double duration)
{
    double now = (double)time(NULL), limit = heading->expiration > now ? heading->expiration : 0;

    heading->starttime = now;
    heading->expiration =
        duration > 0 && (limit <= 0 || now + duration < limit) ? now + duration : limit;
}

static struct rset *choose(struct store *store, const struct order *order, const struct rset *set,
                           struct error *err)
{
    const struct rset *part =
        rset_allocate(store, rset_unpooled(store, set), &order->request, order->policy, err);

    if (!part)
        return NULL;
    struct rset *labelled = store_copy(store, part, 1, sizeof *part);

    labelled->heading.job = order->job ? order->job : part->heading.job;
    return labelled;
}

/* Fails with "never: " and the reason, unless the order fits most. most may be the NULL of a
 * failed operation. */
static bool could_fit(struct store *store, const struct order *order, const struct rset *most,
                      struct error *err)
{
    if (most && choose(store, order, most, err))
        return true;
    if (err->kind == ERROR_NO && (!most || slips_in_request(most, &order->request, err)))
        error_prefix(err, "never: ");
    return false;
}

const struct rset *order_fill(struct store *store, const struct order *order,
                              const struct rset *set, struct error *err)
{
    struct rset *part = choose(store, order, set, err);

    if (part && order->request.duration > 0)
        stamp(&part->heading, order->request.duration);
    if (part || err->kind != ERROR_NO)
        return part;
    const char *reason = atom_of(store, err->message);

    if (could_fit(store, order, rset_idle(store, set, err), err))
        error_set(err, ERROR_NO, "not now: %s", reason);
    return NULL;
}

bool pool_open(struct pool *pool, struct cli *cli, const char *path, struct error *err)
{
    struct stat status;

    *pool =
        (struct pool){.cli = cli, .path = realpath(path, NULL), .lock = {.fd = -1, .watch = -1}};
    if (!pool->path || stat(pool->path, &status) != 0 || access(pool->path, W_OK) != 0)
        return FAIL(err, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(err, "%s: a pool must be a regular file", path);
    return pool_lock_open(&pool->lock, pool->path, err);
}

void pool_close(struct pool *pool)
{
    pool_lock_close(&pool->lock);
    free(pool->path);
}

/* The time for which a process has the pool to itself. */
struct visit {
    struct pool *pool;
    struct ledger ledger;
};

/* Ends the leases of dead commands, and takes the dead out of the queue. */
static bool sweep(struct visit *visit, struct error *err)
{
    struct ledger *ledger = &visit->ledger;
    const struct pool_lock *lock = &visit->pool->lock;
    size_t kept = 0;

    for (size_t i = 0; i < ledger->queue.len; i++) {
        uint64_t ticket = ledger->queue.at[i];

        if (ticket == visit->pool->ticket || pool_lock_is_held(lock, byte_of_waiter(ticket)))
            ledger->queue.at[kept++] = ticket;
    }
    ledger->changed = ledger->changed || kept < ledger->queue.len;
    ledger->queue.len = kept;
    for (size_t i = ledger->leases.len; i-- > 0;) {
        const struct lease *lease = &ledger->leases.at[i];

        if (lease->for_command && lease->ticket != visit->pool->ticket &&
            !pool_lock_is_held(lock, byte_of_lease(lease->ticket)) &&
            !ledger_end_lease(visit->pool->cli->store, ledger, i, err))
            return false;
    }
    return true;
}

/* leave must follow, also after a failure. */
static bool enter(struct visit *visit, struct error *err)
{
    struct pool *pool = visit->pool;

    visit->ledger = (struct ledger){0};
    return pool_lock_take(&pool->lock, BYTE_OF_POOL, err) &&
           ledger_read(pool->cli, pool->path, pool->lock.inode, &visit->ledger, err) &&
           sweep(visit, err);
}

/* Commits the changes if ok, and passes ok on. */
static bool leave(struct visit *visit, bool ok, struct error *err)
{
    struct pool *pool = visit->pool;

    if (ok && visit->ledger.changed)
        ok = ledger_write(pool->cli, pool->path, pool->lock.inode, &visit->ledger, err);
    pool_lock_drop(&pool->lock, BYTE_OF_POOL);
    ledger_free(&visit->ledger);
    return ok;
}

/* What one look at the pool gave. */
struct turn {
    const struct rset *lent; /* NULL for "not now", with the reason in err */
    uint64_t ahead;          /* the ticket just before ours in the queue; 0 for none */
};

static bool lend(struct visit *visit, const struct order *order, struct rset *part,
                 bool for_command, struct turn *turn, struct error *err)
{
    struct store *store = visit->pool->cli->store;
    struct ledger *ledger = &visit->ledger;

    if (!order->job)
        part->heading.job = as_unsigned(store, visit->pool->ticket);
    stamp(&part->heading, order->request.duration);
    /* Only the head of the queue gets here, if there is a queue. */
    if (ledger->queue.len)
        memmove(ledger->queue.at, ledger->queue.at + 1,
                --ledger->queue.len * sizeof *ledger->queue.at);
    turn->lent = ledger_lend(store, ledger, part, visit->pool->ticket, for_command, err);
    return turn->lent != NULL;
}

static bool take_turn(struct visit *visit, const struct order *order, struct taking how,
                      struct turn *turn, struct error *err)
{
    struct store *store = visit->pool->cli->store;
    struct ledger *ledger = &visit->ledger;
    const char *reason = "earlier requests are waiting";
    size_t place = 0;

    while (place < ledger->queue.len && ledger->queue.at[place] != visit->pool->ticket)
        place++;
    *turn = (struct turn){.ahead = place ? ledger->queue.at[place - 1] : 0};
    if (!place) {
        struct rset *part = choose(store, order, ledger->free, err);

        if (part)
            return lend(visit, order, part, how.for_command, turn, err);
        if (err->kind != ERROR_NO)
            return false;
        reason = atom_of(store, err->message);
    }
    if (!could_fit(store, order, ledger_total(store, ledger, err), err))
        return false;
    if (how.wait && place == ledger->queue.len) {
        PUSH(ledger->queue, visit->pool->ticket);
        ledger->changed = true;
    }
    error_set(err, ERROR_NO, "not now: %s", reason);
    return true;
}

/* Tickets are random, so that no other pool, nor this one made anew, honours a lease. */
static bool draw_ticket(uint64_t *ticket, struct error *err)
{
    if (getrandom(ticket, sizeof *ticket, 0) != (ssize_t)sizeof *ticket)
        return FAIL(err, "no random number for the lease: %s", strerror(errno));
    *ticket = *ticket % LAST_TICKET + 1;
    return true;
}

const struct rset *pool_take(struct pool *pool, const struct order *order, struct taking how,
                             struct error *err)
{
    struct store_mark mark = store_mark(pool->cli->store);
    struct visit visit = {.pool = pool};
    struct turn turn = {0};
    bool ok = draw_ticket(&pool->ticket, err) &&
              pool_lock_take(&pool->lock, byte_of_lease(pool->ticket), err) &&
              pool_lock_take(&pool->lock, byte_of_waiter(pool->ticket), err);

    while (ok) {
        ok = leave(&visit, enter(&visit, err) && take_turn(&visit, order, how, &turn, err), err);
        if (!ok || turn.lent || !how.wait)
            break;
        store_trim(pool->cli->store, mark);
        /* Each sleeps on the one before it, so a release wakes only the head. */
        if (turn.ahead)
            ok = pool_lock_outlast(&pool->lock, byte_of_waiter(turn.ahead), err);
        else
            pool_lock_await_change(&pool->lock);
    }
    pool_lock_drop(&pool->lock, byte_of_waiter(pool->ticket));
    pool_lock_stop_watching(&pool->lock);
    return ok ? turn.lent : NULL;
}

bool pool_release(struct pool *pool, const struct rset *const *sets, size_t count, bool for_command,
                  struct error *err)
{
    struct visit visit = {.pool = pool};
    bool ok = enter(&visit, err);

    for (size_t i = 0; ok && i < count; i++)
        ok = (rset_is_empty(sets[i]) && !attrs_get(sets[i]->heading.extra, "lease")) ||
             ledger_take_back(pool->cli->store, &visit.ledger, sets[i], for_command, err);
    return leave(&visit, ok, err);
}
