/* Nothing is done for an association until it is asked about. Its usage is then brought up to date
 * in one step, however many periods have passed, and only the accounts above it are ranked. */
#include "jobs/simulate/fair_share.h"

#include <stdlib.h>
#include <time.h>

struct member {
    struct share *share;
    double level; /* sshare's LevelFS */
    bool is_account;
};

/* An association. Periods are counted from the zero of time. */
struct share {
    const struct site_association *association;
    struct share *parent; /* the nearest that has shares of its own, or the root */
    VECTOR(struct member) members;
    double member_shares;
    double users; /* in it, or 1 */

    double usage, usage_period;
    double rate;      /* of the jobs that run */
    double remainder; /* corrects rate, for the jobs that started or ended in usage_period */
    size_t running;

    /* Fair Tree: the users that precede it, and the rank of its first. */
    double ahead, rank, ranked_period;

    /* The classic formula: sshare's NormShares and EffectvUsage. */
    double part, effective, effective_period;

    double factor, factor_period;
};

struct fair_share {
    const struct site_priority *rules;
    struct share *shares;
    size_t count;
    double decay, period_decay; /* what a second, and a period, leave of usage */
    double period, next_reset;
};

/* Usage */

static double next_reset(enum usage_reset reset, double after)
{
    time_t seconds = (time_t)after;
    struct tm date;

    if (reset == RESET_NEVER || !localtime_r(&seconds, &date))
        return INFINITY;
    struct tm next = {.tm_year = date.tm_year, .tm_mon = date.tm_mon, .tm_mday = 1, .tm_isdst = -1};

    if (reset == RESET_DAILY)
        next.tm_mday = date.tm_mday + 1;
    else if (reset == RESET_WEEKLY)
        next.tm_mday = date.tm_mday + 7 - date.tm_wday;
    else if (reset == RESET_MONTHLY)
        next.tm_mon++;
    else if (reset == RESET_QUARTERLY)
        next.tm_mon += 3 - date.tm_mon % 3;
    else
        next.tm_mon = 12;
    double time = (double)mktime(&next);

    return time > after ? time : INFINITY;
}

/* Slurm decays a stretch of running as if it all lay at its beginning. */
static double decayed(const struct fair_share *tree, double seconds)
{
    return seconds * pow(tree->decay, seconds);
}

static double usage_of(const struct fair_share *tree, struct share *share)
{
    double periods = tree->period - share->usage_period;
    double decay = tree->period_decay;

    if (periods == 0)
        return share->usage;
    double added = share->rate * tree->rules->calc_period * decay;

    share->usage = GREATER(share->usage * decay + added + share->remainder, 0);
    if (decay == 1) {
        share->usage += added * (periods - 1);
    } else if (periods > 1) {
        double left = pow(decay, periods - 1);

        share->usage = share->usage * left + added * (1 - left) / (1 - decay);
    }
    share->remainder = 0;
    share->usage_period = tree->period;
    return share->usage;
}

static void advance(struct fair_share *tree, double now)
{
    double length = tree->rules->calc_period;
    double period = floor(now / length);

    if (period * length >= tree->next_reset) {
        double last;

        /* Only the last reset matters, and that is at most a year ago. */
        tree->next_reset = fmax(tree->next_reset, period * length - 2 * 366 * 86400.0);
        do {
            last = tree->next_reset;
            tree->next_reset = next_reset(tree->rules->reset, last);
        } while (tree->next_reset <= period * length);
        ARRAY_EACH (struct share, share, tree->shares, tree->count) {
            share->usage = share->remainder = 0;
            share->usage_period = ceil(last / length);
        }
    }
    tree->period = period;
}

/* What a job that runs on adds at the end of this period, beyond a whole period's worth. */
static double first_stretch(const struct fair_share *tree, const struct charge *charge)
{
    double length = tree->rules->calc_period;
    double seconds = fmin((tree->period + 1) * length - charge->start, length);

    return charge->rate * (decayed(tree, seconds) - decayed(tree, length));
}

void fair_share_start(struct fair_share *tree, const struct charge *charge)
{
    advance(tree, charge->start);
    double remainder = first_stretch(tree, charge);

    for (struct share *share = &tree->shares[charge->association]; share; share = share->parent) {
        usage_of(tree, share);
        share->rate += charge->rate;
        share->remainder += remainder;
        share->running++;
    }
}

void fair_share_end(struct fair_share *tree, const struct charge *charge, double now)
{
    advance(tree, now);
    double seconds = now - fmax(charge->start, tree->period * tree->rules->calc_period);
    double remainder = charge->rate * decayed(tree, seconds) * tree->period_decay;

    remainder -= first_stretch(tree, charge);
    for (struct share *share = &tree->shares[charge->association]; share; share = share->parent) {
        usage_of(tree, share);
        share->rate -= charge->rate;
        share->remainder += remainder;
        if (!--share->running)
            share->rate = 0; /* and no error of rounding */
    }
}

/* Fair Tree */

static int member_compare(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    if (a->level != b->level)
        return ORDER(b->level, a->level);
    if (a->is_account != b->is_account)
        return ORDER(a->is_account, b->is_account);
    return ORDER(a->share, b->share);
}

/* Shares over usage. What would make them fractions is the same for all in an account. */
static double level_of(const struct fair_share *tree, struct share *share)
{
    if (share->association->shares_of_parent)
        return INFINITY;
    if (share->association->shares == 0)
        return 0;
    double usage = usage_of(tree, share);

    return usage > 0 ? share->association->shares / usage : INFINITY;
}

static void rank_members(struct fair_share *tree, struct share *account);

static double last_rank(struct fair_share *tree, struct share *share)
{
    while (share->members.len && usage_of(tree, share) > 0) {
        rank_members(tree, share);
        share = LAST(share->members).share;
    }
    return share->rank;
}

/* The account has its own rank. The first user of a member that ties with the one before it has
 * the rank of that one's last user. */
static void rank_members(struct fair_share *tree, struct share *account)
{
    if (account->ranked_period == tree->period)
        return;
    account->ranked_period = tree->period;
    VECTOR_EACH (struct member, member, account->members)
        member->level = level_of(tree, member->share);
    SORT(account->members, member_compare);
    double ahead = account->ahead;

    VECTOR_EACH (struct member, member, account->members) {
        struct share *share = member->share;

        if (member == account->members.at)
            share->rank = account->rank;
        else if (member->level == member[-1].level)
            share->rank = last_rank(tree, member[-1].share);
        else
            share->rank = tree->shares->users - ahead;
        share->ahead = ahead;
        ahead += share->users;
    }
}

static void rank_from_root(struct fair_share *tree, struct share *account)
{
    if (account->parent && account->ranked_period != tree->period)
        rank_from_root(tree, account->parent);
    rank_members(tree, account);
}

/* The classic formula */

static double used_part(const struct fair_share *tree, struct share *share)
{
    double all = usage_of(tree, tree->shares);

    return all > 0 ? fmin(usage_of(tree, share) / all, 1) : 0;
}

static double among_members(const struct share *share)
{
    double all = share->parent->member_shares;

    return all > 0 ? share->association->shares / all : 0;
}

/* An association's own excess counts for less, the more its parent errs the other way. */
static double depth_oblivious(const struct fair_share *tree, struct share *share, double above)
{
    const struct share *parent = share->parent;
    double used = used_part(tree, share), siblings = 0;

    if (share->part == 0 || above == 0 || used == 0)
        return used;
    VECTOR_EACH (const struct member, member, parent->members)
        if (!member->share->association->shares_of_parent)
            siblings += used_part(tree, member->share);
    double inherited = above / parent->part;
    double own = (used / share->part) / (siblings / parent->part);

    if (log(inherited) * log(own) < 0)
        own = pow(own, 1 / (1 + pow(5 * log(inherited), 2)));
    return inherited * own * share->part;
}

static double effective_usage(struct fair_share *tree, struct share *share)
{
    if (!share->parent)
        return 1;
    if (share->effective_period == tree->period)
        return share->effective;
    double used = used_part(tree, share);
    double above = effective_usage(tree, share->parent);

    if (share->parent == tree->shares)
        share->effective = used;
    else if (tree->rules->flags & PRIORITY_DEPTH_OBLIVIOUS)
        share->effective = depth_oblivious(tree, share, above);
    else
        share->effective = used + (above - used) * among_members(share);
    share->effective_period = tree->period;
    return share->effective;
}

static double classic_factor(struct fair_share *tree, struct share *user)
{
    struct share *share = user->association->shares_of_parent ? user->parent : user;

    if (share->part == 0)
        return 0;
    return exp2(-effective_usage(tree, share) / share->part / tree->rules->dampening);
}

double fair_share_factor(struct fair_share *tree, size_t association, double now)
{
    struct share *user = &tree->shares[association];

    advance(tree, now);
    if (user->factor_period == tree->period)
        return user->factor;
    if (tree->rules->flags & PRIORITY_NO_FAIR_TREE) {
        user->factor = classic_factor(tree, user);
    } else {
        rank_from_root(tree, user->parent);
        user->factor = user->rank / tree->shares->users;
    }
    user->factor_period = tree->period;
    return user->factor;
}

/* The tree */

/* An account that has its parent's shares is left out, and its members are its parent's. */
static struct share *parent_of(const struct fair_share *tree, const struct site_association *own)
{
    if (own->parent == SITE_NONE)
        return NULL;
    struct share *parent = &tree->shares[own->parent];

    if (parent->parent && parent->association->shares_of_parent)
        return parent->parent;
    return parent;
}

/* All that is below it has joined it already. */
static void join_parent(struct share *share)
{
    const struct site_association *own = share->association;
    struct share *parent = share->parent;

    if (!own->user && own->shares_of_parent)
        return;
    parent->users += share->users;
    if (!own->shares_of_parent)
        parent->member_shares += own->shares;
    if (share->users > 0)
        PUSH(parent->members, (struct member){.share = share, .is_account = !own->user});
}

struct fair_share *fair_share_create(const struct site *site, double now)
{
    struct fair_share *tree = memory_array(1, sizeof *tree);

    tree->rules = &site->priority;
    tree->count = site->associations.len;
    tree->shares = memory_array(tree->count, sizeof *tree->shares);
    tree->decay = tree->rules->half_life > 0 ? 1 - 0.693 / tree->rules->half_life : 1;
    tree->period_decay = pow(tree->decay, tree->rules->calc_period);
    tree->period = floor(now / tree->rules->calc_period);
    tree->next_reset = next_reset(tree->rules->reset, now);
    for (size_t i = 0; i < tree->count; i++) {
        const struct site_association *own = &site->associations.at[i];

        tree->shares[i] = (struct share){
            .association = own,
            .parent = parent_of(tree, own),
            .users = own->user != NULL,
            .usage_period = tree->period,
            .ranked_period = UNKNOWN,
            .effective_period = UNKNOWN,
            .factor_period = UNKNOWN,
        };
    }
    for (size_t i = tree->count - 1; i > 0; i--)
        join_parent(&tree->shares[i]);
    struct share *root = tree->shares;

    root->rank = root->users;
    root->part = 1;
    ARRAY_EACH (struct share, share, root + 1, tree->count - 1)
        share->part = share->parent->part * among_members(share);
    return tree;
}

void fair_share_destroy(struct fair_share *tree)
{
    if (!tree)
        return;
    ARRAY_EACH (struct share, share, tree->shares, tree->count)
        free(share->members.at);
    free(tree->shares);
    free(tree);
}
