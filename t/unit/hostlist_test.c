#include "base/hostlist.h"
#include "unit.h"

static int by_host(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return a->family != b->family ? family_compare(a->family, b->family)
                                  : ORDER(a->first, b->first);
}

static void a_long_list_sorts_as_a_short_one_does(void **state)
{
    static const char *const prefixes[] = {"n", "n0", "r10n", "r9n", "gpu"};
    SCOPED struct hostlist list = {0};
    SCOPED struct hostlist expected = {0};
    SCOPED struct buffer name = {0};
    struct error err = {0};
    uint64_t seed = 1;

    for (int i = 0; i < 5000; i++) {
        name.len = 0;
        put_string(&name, prefixes[draw(&seed, COUNT_OF(prefixes))]);
        const uint64_t number = draw(&seed, 300);

        put_u64(&name, number << 24 * draw(&seed, 3));
        assert_true(hostlist_parse(*state, buffer_text(&name), &list, &err));
    }
    for (size_t i = 0; i < list.len; i++)
        PUSH(expected, list.at[i]);
    SORT(expected, by_host);
    hostlist_sort(&expected);
    hostlist_sort(&list);
    assert_int_equal(list.len, expected.len);
    assert_memory_equal(list.at, expected.at, list.len * sizeof *list.at);
}

static void a_group_gives_the_hosts_that_its_names_give(void **state)
{
    static const char *const pairs[][2] = {
        {"n[1,3,8-11,007,99-100,05]x", "n1x n3x n8x n9x n10x n11x n007x n99x n100x n05x"},
        {"n1[5,22,7]", "n15 n122 n17"},
        {"r[1,3]n[2,4]", "r1n2 r1n4 r3n2 r3n4"},
        {"n[1,3]-ib0", "n1-ib0 n3-ib0"},
        {"n[1,3-7/2,9]", "n1 n3 n5 n7 n9"},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        SCOPED struct hostlist folded = {0};
        SCOPED struct hostlist named = {0};
        struct error err = {0};

        assert_true(hostlist_parse(*state, text_of(pairs[i][0]), &folded, &err));
        assert_true(hostlist_parse(*state, text_of(pairs[i][1]), &named, &err));
        assert_int_equal(folded.len, named.len);
        assert_memory_equal(folded.at, named.at, named.len * sizeof *named.at);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_list_sorts_as_a_short_one_does),
        cmocka_unit_test(a_group_gives_the_hosts_that_its_names_give),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
