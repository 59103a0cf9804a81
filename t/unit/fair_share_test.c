/* The figures are those that SchedMD publishes for its two algorithms. */
#include "jobs/simulate/fair_share.h"
#include "unit.h"

#include <stdlib.h>
#include <time.h>

enum { USE_PARENT = -1, DAY = 86400 };

struct row {
    size_t parent;
    bool is_user;
    double shares, usage, factor;
};

/* The root is association 0, and the rows follow it. */
static struct site *site_of(struct store *store, const struct row *rows, size_t count)
{
    struct site *site = site_create(store);

    PUSH(site->associations, (struct site_association){.account = "root", .parent = SITE_NONE});
    ARRAY_EACH (const struct row, row, rows, count)
        PUSH(site->associations, (struct site_association){
                                     .account = "account",
                                     .user = row->is_user ? "user" : NULL,
                                     .parent = row->parent,
                                     .shares = row->shares,
                                     .shares_of_parent = row->shares == USE_PARENT,
                                 });
    return site;
}

/* A job of the first second uses this much. It counts from the end of the first period. */
static void use(struct fair_share *tree, size_t association, double usage)
{
    const struct charge charge = {association, usage, 0};

    fair_share_start(tree, &charge);
    fair_share_end(tree, &charge, 1);
}

static void assert_factors(struct store *store, const struct row *rows, size_t count,
                           unsigned flags, double usage_of_others)
{
    struct site *site = site_of(store, rows, count);

    site->priority.flags = flags;
    struct fair_share *tree = fair_share_create(site, 0);
    const double now = site->priority.calc_period;

    use(tree, 0, usage_of_others);
    for (size_t i = 0; i < count; i++)
        use(tree, i + 1, rows[i].usage);
    for (size_t i = 0; i < count; i++)
        if (rows[i].is_user)
            assert_float_equal(fair_share_factor(tree, i + 1, now), rows[i].factor, 1e-6);
    fair_share_destroy(tree);
    site_destroy(site);
}

static void fair_tree_ranks_all_of_an_account_before_the_next(void **state)
{
    static const struct row rows[] = {
        {0, false, 500},        {1, true, 25, 301, 0.2}, {1, true, 25, 102, 0.6},
        {1, true, 25, 37, 0.8}, {1, true, 25, 236, 0.4}, {0, false, 500},
        {6, true, 1, 554, 1},
    };

    assert_factors(*state, rows, COUNT_OF(rows), 0, 0);
}

static void an_account_with_its_parents_shares_is_no_level(void **state)
{
    static const struct row rows[] = {
        {0, false, 1},         {1, false, USE_PARENT}, {2, true, 1, 10, 0.8},
        {2, true, 1, 30, 0.4}, {1, true, 1, 20, 0.6},  {1, true, USE_PARENT, 99, 1},
        {1, true, 0, 0, 0.2},
    };

    assert_factors(*state, rows, COUNT_OF(rows), 0, 0);
}

static void the_classic_formula_counts_the_usage_of_siblings(void **state)
{
    static const struct row rows[] = {
        {0, false, 40},
        {1, false, 30},
        {1, false, 10},
        {0, false, 60},
        {4, false, 25},
        {4, false, 35},
        {2, true, 1, 20, 0.408479},
        {3, true, 1, 25, 0.022097},
        {3, true, 1, 0, 0.125},
        {5, true, 1, 25, 0.5},
        {6, true, 1, 0, 0.749154},
    };

    assert_factors(*state, rows, COUNT_OF(rows), PRIORITY_NO_FAIR_TREE, 30);
}

/* One user has old usage, and the other runs a job for 100 seconds after so many days. */
static double factor_of_old_user(struct site *site, double days)
{
    struct fair_share *tree = fair_share_create(site, 0);
    const struct charge charge = {2, 1, days * DAY};

    use(tree, 1, 400);
    fair_share_start(tree, &charge);
    fair_share_end(tree, &charge, charge.start + 100);
    double factor = fair_share_factor(tree, 1, charge.start + 600);

    fair_share_destroy(tree);
    return factor;
}

static void usage_halves_in_a_half_life_and_ends_at_a_reset(void **state)
{
    static const struct row rows[] = {{0, true, 1}, {0, true, 1}};
    static const double first_day[] = {[RESET_DAILY] = 1,
                                       [RESET_WEEKLY] = 3,
                                       [RESET_MONTHLY] = 31,
                                       [RESET_QUARTERLY] = 90,
                                       [RESET_YEARLY] = 365};
    struct site *site = site_of(*state, rows, COUNT_OF(rows));

    setenv("TZ", "UTC0", 1);
    tzset();
    assert_true(factor_of_old_user(site, 13.9) == 0.5);
    assert_true(factor_of_old_user(site, 14.1) == 1);
    site->priority.half_life = 0;
    assert_true(factor_of_old_user(site, 1000) == 0.5);
    for (enum usage_reset reset = RESET_DAILY; reset <= RESET_YEARLY; reset++) {
        site->priority.reset = reset;
        assert_true(factor_of_old_user(site, first_day[reset] - 0.1) == 0.5);
        assert_true(factor_of_old_user(site, first_day[reset] + 0.1) == 1);
    }
    site_destroy(site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fair_tree_ranks_all_of_an_account_before_the_next),
        cmocka_unit_test(an_account_with_its_parents_shares_is_no_level),
        cmocka_unit_test(the_classic_formula_counts_the_usage_of_siblings),
        cmocka_unit_test(usage_halves_in_a_half_life_and_ends_at_a_reset),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
