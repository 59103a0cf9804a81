/* Most changes of bytes only break the syntax. These keep it, and so reach what is behind it. */
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "7",
                                      "64",
                                      "-1",
                                      "-0",
                                      "0.5",
                                      "007",
                                      "1e-9",
                                      "1e-320",
                                      "1e18",
                                      "1e19",
                                      "1e308",
                                      "1e400",
                                      "65536",
                                      "1048577",
                                      "2147483647",
                                      "2147483648",
                                      "4294967294",
                                      "4294967295",
                                      "4294967296",
                                      "9007199254740993",
                                      "999999999999999999",
                                      "9223372036854775807",
                                      "9223372036854775808",
                                      "18446744073709551615",
                                      "18446744073709551616"};

static const char *const words[] = {
    "",     "null", "true", "nan",     "inf", "node", "socket",   "numa", "l3",
    "core", "pu",   "gpu",  "memory",  "nic", "rack", "switch",   "slot", "size",
    "unit", "name", "a b",  "\\u0000", "\\n", "\\\"", "\xc3\xbc", "\xff"};

static size_t below(uint64_t *state, size_t limit)
{
    *state = hash_bytes(state, sizeof *state) + 1;
    return (size_t)(*state % limit);
}

static bool in_word(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool in_line(char c)
{
    return c != '\n';
}

/* The first run of such characters from a random place on. May be empty. */
static struct text pick(uint64_t *state, struct text text, bool (*belongs)(char))
{
    const char *start = text.at + below(state, text.len), *const stop = text.at + text.len;

    while (start < stop && !belongs(*start))
        start++;
    const char *end = start;

    while (start > text.at && belongs(start[-1]))
        start--;
    while (end < stop && belongs(*end))
        end++;
    return text_between(start, end);
}

/* A JSON member or item, or a part of any list with commas. */
static struct text pick_item(uint64_t *state, struct text text)
{
    const char *start = text.at + below(state, text.len), *const stop = text.at + text.len;
    size_t depth = 0;

    while (start > text.at && !is_one_of(start[-1], ",[{"))
        start--;
    const char *end = start;

    for (; end < stop && (depth || !is_one_of(*end, ",]}")); end++)
        depth = depth + is_one_of(*end, "[{") - is_one_of(*end, "]}");
    return text_between(start, end);
}

/* Returns what is to be replaced, and puts its replacement in out. */
static struct text choose_edit(uint64_t *state, struct text text, struct buffer *out)
{
    const size_t kind = below(state, 8);
    struct text old = kind < 2   ? pick(state, text, is_digit)
                      : kind < 4 ? pick(state, text, in_word)
                      : kind < 7 ? pick_item(state, text)
                                 : pick(state, text, in_line);
    const char separator = kind < 7 ? ',' : '\n';

    if (kind < 2) {
        put_string(out, numbers[below(state, COUNT_OF(numbers))]);
    } else if (kind == 2) {
        put_string(out, words[below(state, COUNT_OF(words))]);
    } else if (kind == 3) {
        put_text(out, pick(state, text, in_word));
    } else if (below(state, 2)) {
        put_text(out, below(state, 2) ? old : pick_item(state, text));
        put_char(out, separator);
        old.len = 0;
    } else if (old.at + old.len < text.at + text.len && old.at[old.len] == separator) {
        old.len++;
    } else if (old.at > text.at && old.at[-1] == separator) {
        old = (struct text){old.at - 1, old.len + 1};
    }
    return old;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    SCOPED struct buffer replacement = {0};
    uint64_t state = seed;

    if (!size || below(&state, 3) == 0)
        return LLVMFuzzerMutate(data, size, most);
    const struct text text = {(const char *)data, size};
    const struct text old = choose_edit(&state, text, &replacement);
    const size_t at = (size_t)(old.at - text.at), result = size - old.len + replacement.len;

    if (!result || result > most)
        return LLVMFuzzerMutate(data, size, most);
    memmove(data + at + replacement.len, data + at + old.len, size - at - old.len);
    memcpy(data + at, buffer_text(&replacement).at, replacement.len);
    return result;
}
