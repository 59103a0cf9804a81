#include "io/json.h"
#include "unit.h"

/* Short texts are checked a word at a time, so each byte is tried at each place. */
static void a_byte_is_written_alike_wherever_it_stands(void **state)
{
    static const char filler[] = "aaaaaaaaaaaaaaaaaa";

    (void)state;
    for (int byte = 0; byte < 256; byte++) {
        SCOPED struct buffer alone = {0};
        const char c = (char)byte;

        put_quoted(&alone, (struct text){&c, 1});
        for (size_t len = 1; len < sizeof filler; len++) {
            for (size_t at = 0; at < len; at++) {
                SCOPED struct buffer out = {0};
                SCOPED struct buffer expected = {0};
                char text[sizeof filler];

                memcpy(text, filler, sizeof text);
                text[at] = c;
                put_char(&out, '[');
                put_quoted(&out, (struct text){text, len});
                put_format(&expected, "[\"%.*s%.*s%.*s\"", (int)at, filler, (int)alone.len - 2,
                           alone.at + 1, (int)(len - at - 1), filler);
                assert_string_equal(buffer_string(&out), buffer_string(&expected));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_is_written_alike_wherever_it_stands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
