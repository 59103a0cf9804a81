/* Reading by an example must give what the full reader gives, or leave the text to it. Writing by
 * one must give what the full writer gives. */
#include "sets/model/own_read.h"
#include "sets/model/rset.h"
#include "unit.h"

#define OWN(serial, port, memory)                                                                  \
    "{\"gpu:0-1\":{\"note\":\"a\\\"1\",\"speed\":{\"unit\":\"MB/s\",\"value\":250},\"t\":-1.5e3}," \
    "\"gpu:0\":{\"name\":\"7\",\"ports\":[\"" port "\",\"\",10],\"serial\":\"" serial "\"},"       \
    "\"gpu:1\":{\"serial\":\"A1\",\"size\":\"9007199254740993\"},"                                 \
    "\"memory:0-1\":{\"unit\":\"B\"},\"memory:0\":{\"size\":" memory "},"                          \
    "\"memory:1\":{\"size\":900719925474099}}"

#define SET(gpus, own)                                                                             \
    "{\"rset\":1,\"nodes\":[{\"hosts\":\"n1\",\"shape\":{\"children\":[{\"type\":\"gpu\","         \
    "\"count\":" gpus "},{\"type\":\"memory\",\"count\":2}]},\"own\":" own "}]}"

static const struct shape *shape_with_example(struct store *store)
{
    struct error err = {0};
    const struct rset *set = rset_read(store, text_of(SET("2", OWN("A0", "p", "64"))), &err);

    assert_non_null(set);
    return set->runs[0].node.profile->shape;
}

/* Whether the example served. The copy has no spare byte, so a sanitizer sees a read past it. */
static bool check_agreement(struct store *store, const struct shape *shape, struct text text)
{
    SCOPED char *copy = memory_array(text.len, 1);
    struct error err = {0};

    memcpy(copy, text.at, text.len);
    struct json quick = json_open((struct text){copy, text.len}, &err), full = quick;
    const struct facts *own = own_read_like_example(store, shape, &quick);

    if (own) {
        assert_ptr_equal(own, facts_read(store, &full));
        assert_false(full.failed);
        assert_ptr_equal(quick.at, full.at);
    }
    json_close(&quick);
    json_close(&full);
    return own;
}

static void other_serials_and_sizes_are_read_by_the_example(void **state)
{
    const struct shape *shape = shape_with_example(*state);

    assert_true(check_agreement(*state, shape, text_of(OWN("A0", "p", "64"))));
    assert_true(check_agreement(*state, shape, text_of(OWN("", "longer", "0"))));
    assert_true(check_agreement(*state, shape, text_of(OWN("A0}]", "", "640"))));
}

static void values_that_come_to_agree_are_left_to_be_joined(void **state)
{
    const struct shape *shape = shape_with_example(*state);

    assert_false(check_agreement(*state, shape, text_of(OWN("A1", "p", "64"))));
    assert_false(check_agreement(*state, shape, text_of(OWN("A0", "p", "900719925474099"))));
}

static void every_changed_byte_is_read_alike_or_left(void **state)
{
    static const char bytes[] = "\"\\{}[],: 013-.eG\n\x7f\xc3";
    const struct shape *shape = shape_with_example(*state);
    const struct text text = text_of(OWN("A2", "q:0002:c903:00a1:7f10", "900719925474090"));
    SCOPED struct buffer changed = {0};
    size_t served = 0;

    for (size_t at = 0; at < text.len; at++) {
        assert_false(check_agreement(*state, shape, (struct text){text.at, at}));
        /* No byte or one, in place of no byte or one. */
        for (size_t edit = 0; edit < 4 * sizeof bytes; edit++) {
            changed.len = 0;
            put_bytes(&changed, text.at, at);
            put_bytes(&changed, &bytes[edit / 4], edit & 1);
            put_text(&changed, text_from(text, at + (edit >> 1 & 1)));
            served += check_agreement(*state, shape, buffer_text(&changed));
        }
    }
    assert_true(served > text.len * sizeof bytes);
}

static void an_example_serves_only_its_own_shape(void **state)
{
    struct error err = {0};

    shape_with_example(*state);
    for (int time = 0; time < 2; time++) {
        assert_null(rset_read(*state, text_of(SET("1", OWN("A0", "p", "64"))), &err));
        assert_string_equal(err.message, "\"own\" names a gpu that the shape does not have");
    }
}

static void too_many_values_are_left_to_the_full_reader(void **state)
{
    SCOPED struct buffer own = {0}, set = {0};
    struct error err = {0};

    for (unsigned id = 0; id < 300; id++)
        put_format(&own, "%c\"gpu:%u\":{\"mhz\":%u}", id ? ',' : '{', id, id);
    put_char(&own, '}');
    put_format(&set, SET("300", "%s"), buffer_string(&own));
    const struct rset *read = rset_read(*state, buffer_text(&set), &err);

    assert_non_null(read);
    const struct profile *profile = read->runs[0].node.profile;

    assert_int_equal(profile->own->count, 300);
    assert_false(check_agreement(*state, profile->shape, buffer_text(&own)));
    assert_non_null(rset_read(*state, text_of(SET("300", OWN("A0", "p", "64"))), &err));
    assert_true(check_agreement(*state, profile->shape, text_of(OWN("A2", "q", "32"))));
}

static void values_are_written_alike_whether_or_not_the_example_fits(void **state)
{
    static const char *const replacements[][2] = {
        {"A0", "A0"},       {"A0", "a\\u0001\\\\"}, {"-1.5e3", "[{}]"}, {"900719925474099", "1"},
        {"\"t\"", "\"u\""}, {",\"t\":-1.5e3", ""},  {"gpu:1", "gpu:2"}, {"memory:1", "nic:1"},
        {"A0", "A1"},
    };
    const struct shape *shape = shape_with_example(*state);
    const char *text = OWN("A0", "p", "64");

    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        SCOPED struct buffer changed = {0}, quick = {0}, full = {0};
        const char *at = strstr(text, replacements[i][0]);
        struct error err = {0};

        put_format(&changed, "%.*s%s%s", (int)(at - text), text, replacements[i][1],
                   at + strlen(replacements[i][0]));
        struct json json = json_open(buffer_text(&changed), &err);
        const struct facts *own = facts_read(*state, &json);

        assert_false(json.failed);
        json_close(&json);
        put_own(*state, &quick, shape, own);
        put_facts(&full, own);
        assert_string_equal(buffer_string(&quick), buffer_string(&full));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_serials_and_sizes_are_read_by_the_example),
        cmocka_unit_test(values_that_come_to_agree_are_left_to_be_joined),
        cmocka_unit_test(every_changed_byte_is_read_alike_or_left),
        cmocka_unit_test(an_example_serves_only_its_own_shape),
        cmocka_unit_test(too_many_values_are_left_to_the_full_reader),
        cmocka_unit_test(values_are_written_alike_whether_or_not_the_example_fits),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
