#include "samples/locate.h"
#include "unit.h"

/* 2 sockets of 2 cores of 2 threads, each with a GPU, and a domain that has only memory. */
#define TREE                                                                                       \
    "\"children\":[{\"type\":\"socket\",\"count\":2,\"children\":[{\"type\":\"core\",\"count\":2," \
    "\"children\":[{\"type\":\"pu\",\"count\":2}]},{\"type\":\"gpu\"}]},{\"type\":\"nic\"},"       \
    "{\"type\":\"numa\",\"children\":[{\"type\":\"memory\",\"size\":100}]}]"

#define RECORD "\"shape\":{" TREE "},"
#define MACHINE                                                                                    \
    "\"shape\":{" TREE ",\"os\":{\"pu\":\"0,4,1,5,2,6,3,7\",\"socket\":\"1,0\",\"numa\":\"2\"},"   \
    "\"attrs\":{\"gpu:0\":{\"pci\":\"0000:3b:00.0\"},\"gpu:1\":{\"pci\":\"0000:af:00.0\"}}},"

struct example {
    const char *group, *resource;
    double share;
};

/* One locator serves all, so that an answer that is remembered for the wrong node shows. */
static void check(struct store *store, const struct example *examples, size_t count)
{
    struct locator *locator = locator_create(store);

    for (const struct example *e = examples; e < examples + count; e++) {
        SCOPED struct buffer json = {0};
        struct error err = {0};

        put_format(&json, "{\"rset\":1,\"nodes\":[{%s\"hosts\":\"n1\"}]}", e->group);
        const struct rset *set = rset_read(store, buffer_text(&json), &err);

        assert_string_equal(err.message, "");
        const double share = locate_share(locator, set->runs->node, atom_of(store, e->resource));

        if (is_known(e->share) ? !(fabs(share - e->share) < 1e-9) : is_known(share))
            fail_msg("%s of %s: %g, expected %g", e->resource, e->group, share, e->share);
    }
    locator_destroy(locator);
}

static void a_share_is_the_fraction_of_threads(void **state)
{
#define JOB MACHINE "\"holds\":{\"core\":\"0\",\"gpu\":\"1\",\"memory:0\":\"0-24\"},"
    const struct example examples[] = {
        {JOB, "node", 0.25},
        {JOB, "socket@1", 0.5},
        {JOB, "socket@0", 0},
        {JOB, "socket:0", 0.5},
        {JOB, "pu@4", 1},
        {JOB, "pu@1", 0},
        {JOB, "pu@99", 0},
        {JOB, "numa@2", 0.25},
        {JOB, "gpu@00000000:AF:00.0", 1},
        {JOB, "gpu@af:00.0", 1},
        {JOB, "gpu@0000:3b:00.0", 0},
        {JOB, "gpu@0001:af:00.0", 0},
        {JOB, "nic@eth0", 0.25},
        {MACHINE "\"holds\":{\"pu\":\"1\"},", "core:0", 0.5},
    };

    check(*state, examples, COUNT_OF(examples));
}

static void without_os_indexes_only_what_all_have_in_common_is_known(void **state)
{
    const struct example examples[] = {
        {RECORD "\"holds\":{\"core\":\"0\"},", "node", 0.25},
        {RECORD "\"holds\":{\"core\":\"0\"},", "pu@0", UNKNOWN},
        {RECORD "\"holds\":{\"core\":\"0\"},", "socket@0", UNKNOWN},
        {RECORD "\"holds\":{\"core\":\"0\"},", "gpu@0000:3b:00.0", 0},
        {RECORD "\"holds\":{\"core\":\"0,2\"},", "socket@0", 0.5},
        {RECORD "\"holds\":{\"core\":\"0-3\"},", "pu@0", 1},
        {RECORD "\"holds\":{\"gpu\":\"0\"},", "gpu@0000:3b:00.0", UNKNOWN},
        {RECORD "\"holds\":{\"gpu\":\"0-1\"},", "gpu@0000:3b:00.0", 1},
        {"\"holds\":{\"core\":\"0\"},", "node", UNKNOWN},
        {"\"holds\":{\"core\":\"0\"},", "core:0", 1},
        {"", "socket@1", 1},
    };

    check(*state, examples, COUNT_OF(examples));
}

static void counts_tell_how_many_but_not_which(void **state)
{
    const struct example examples[] = {
        {MACHINE "\"counts\":{\"pu\":2},", "node", 0.25},
        {MACHINE "\"counts\":{\"core\":2},", "node", 0.5},
        {MACHINE "\"counts\":{\"pu\":2},", "pu@0", UNKNOWN},
        {MACHINE "\"counts\":{\"pu\":2},", "socket@0", UNKNOWN},
        {MACHINE "\"counts\":{\"pu\":8},", "socket@0", 1},
        {MACHINE "\"counts\":{\"gpu\":1},", "gpu@0000:3b:00.0", UNKNOWN},
        {"\"counts\":{\"pu\":2},", "node", UNKNOWN},
    };

    check(*state, examples, COUNT_OF(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_is_the_fraction_of_threads),
        cmocka_unit_test(without_os_indexes_only_what_all_have_in_common_is_known),
        cmocka_unit_test(counts_tell_how_many_but_not_which),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
