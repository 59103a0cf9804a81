#include "sets/model/run_order.h"

#include "base/host_number.h"

struct keyed_run {
    struct span key; /* its first host, by the last digits */
    struct run run;
};

NAMED_VECTOR(keyed_runs, struct keyed_run);

static int compare_keys(struct span a, struct span b)
{
    const int order = family_compare(a.family, b.family);

    return order ? order : ORDER(a.first, b.first);
}

static int by_key(const void *left, const void *right)
{
    const struct keyed_run *a = left, *b = right;

    return compare_keys(a->key, b->key);
}

static void add_keyed(struct store *store, struct keyed_runs *keyed, struct run run)
{
    PUSH(*keyed, (struct keyed_run){host_by_last_digits(store, run.family, run.first), run});
}

static bool reaches(struct store *store, const struct run *run, struct span key)
{
    const struct span last = host_by_last_digits(store, run->family, run->first + run->count - 1);

    return compare_keys(last, key) > 0;
}

/* n[1-2]-ib0 and n[1-2]-ib1 take turns, so a run that reaches into the next is cut up. */
static void order_by_last_digits(struct store *store, struct runs *runs, size_t first)
{
    SCOPED struct keyed_runs keyed = {0};

    for (size_t i = first; i < runs->len; i++)
        add_keyed(store, &keyed, runs->at[i]);
    SORT(keyed, by_key);
    const size_t count = keyed.len;
    struct span reach = {0}; /* the last host of the runs that were cut */

    for (size_t i = 0; i < count; i++) {
        const struct run run = keyed.at[i].run;
        const bool is_reached = reach.family && compare_keys(keyed.at[i].key, reach) < 0;

        if (run.count == 1 || !family_has_later_digits(run.family))
            continue;
        if (!is_reached && (i + 1 == count || !reaches(store, &run, keyed.at[i + 1].key)))
            continue;
        keyed.at[i].run.count = 1;
        for (uint32_t n = 1; n < run.count; n++)
            add_keyed(store, &keyed, run_slice(run, n, 1));
        if (!reach.family || compare_keys(LAST(keyed).key, reach) > 0)
            reach = LAST(keyed).key;
    }
    SORT(keyed, by_key);
    runs->len = first;
    VECTOR_EACH (const struct keyed_run, next, keyed)
        runs_add(runs, next->run);
}

void runs_order(struct store *store, struct runs *runs)
{
    const size_t count = runs->len;
    size_t ranked = 0;
    bool has_later_digits = false;

    SORT(*runs, runs_by_rank);
    runs->len = 0;
    for (size_t i = 0; i < count; i++)
        runs_add(runs, runs->at[i]);
    VECTOR_EACH (const struct run, run, *runs) {
        if (run->rank != NO_RANK)
            ranked++;
        else if (run == runs->at + ranked || run->family != run[-1].family)
            has_later_digits =
                has_later_digits || (run->family && family_has_later_digits(run->family));
    }
    if (has_later_digits && runs->at[ranked].family != LAST(*runs).family && LAST(*runs).family)
        order_by_last_digits(store, runs, ranked);
}
