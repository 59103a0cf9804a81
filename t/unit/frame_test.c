#include "io/abridge.h"
#include "io/frame.h"
#include "unit.h"

enum { ROUNDS = 3000, LONGEST = 700, LONG_LIST = 20000 };

static size_t naive_length(struct text text)
{
    size_t depth = 0;

    for (size_t i = 0; i < text.len; i++) {
        if (text.at[i] == '"')
            for (i++; i < text.len && text.at[i] != '"'; i++)
                i += text.at[i] == '\\';
        else if (is_one_of(text.at[i], "{["))
            depth++;
        else if (is_one_of(text.at[i], "]}") && !--depth)
            return i + 1;
    }
    return 0;
}

static void the_end_is_found_however_the_text_arrives(void **state)
{
    static const char marks[] = "\"\"\\\\{}[]\xfb;";
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t rarity = 1 + draw(&seed, 12), step = 1 + draw(&seed, LONGEST);
        char bytes[LONGEST] = "{[{";
        struct frame frame = {0};
        size_t found = 0;

        for (size_t i = strlen(bytes); i < LONGEST; i++)
            bytes[i] = draw(&seed, rarity) ? (char)'x' : marks[draw(&seed, sizeof marks)];
        for (size_t len = 0; !found && len < LONGEST;) {
            len = LESSER(len + step, LONGEST);
            found = frame_scan(&frame, (struct text){bytes, len});
        }
        assert_int_equal(found, naive_length((struct text){bytes, LONGEST}));
    }
}

/* In pattern, each '*' stands for a great many more items. */
static void assert_abridged(const char *pattern, const char *expected)
{
    SCOPED struct buffer whole = {0};
    SCOPED struct buffer room = {0};

    for (; *pattern; pattern++)
        for (int i = 0; i < (*pattern == '*' ? LONG_LIST : 1); i++)
            put_text(&whole, *pattern == '*' ? text_of(",0") : (struct text){pattern, 1});
    const struct text abridged = json_abridge(buffer_text(&whole), &room);

    assert_true(text_equal(abridged, expected ? text_of(expected) : buffer_text(&whole)));
}

static void long_values_are_cut_and_short_ones_kept(void **state)
{
    (void)state;
    assert_abridged("{\"a\":[1,2], \"b\": [ {\"c\":\"]\"}* ],\"d\":[3*]}",
                    "{\"a\":[1,2], \"b\": [ {\"c\":\"]\"}],\"d\":[3]}");
    assert_abridged("{\"a\":{\"b\":{\"c\":{\"d\":[1*]},\"e\":{\"f\":1}}}}",
                    "{\"a\":{\"b\":{\"c\":{},\"e\":{\"f\":1}}}}");
}

static void a_faulty_object_is_left_whole(void **state)
{
    (void)state;
    assert_abridged("{\"a\":[1*", NULL);
    assert_abridged("{\"a\":[1*],\"a\":2}", NULL);
    assert_abridged("{\"a\":[1*],", NULL);
    assert_abridged("{\"a\":[*]}", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_is_found_however_the_text_arrives),
        cmocka_unit_test(long_values_are_cut_and_short_ones_kept),
        cmocka_unit_test(a_faulty_object_is_left_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
