#include "io/json_pattern.h"

#include "io/json_parts.h"

/* A longer number may be past 2^53, and is then kept as a string. */
enum { MOST_DIGITS = 15 };

static inline uint64_t word_at(const char *at)
{
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return word;
}

/* The place in memory of the first byte of word that is not zero. */
static inline size_t first_set_byte(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return (size_t)__builtin_clzll(word) / 8;
#else
    return (size_t)__builtin_ctzll(word) / 8;
#endif
}

static inline size_t common_length(struct text a, struct text b)
{
    const size_t most = LESSER(a.len, b.len);
    size_t len = 0;

    for (; most - len >= sizeof(uint64_t); len += sizeof(uint64_t)) {
        const uint64_t difference = word_at(a.at + len) ^ word_at(b.at + len);

        if (difference)
            return len + first_set_byte(difference);
    }
    while (len < most && a.at[len] == b.at[len])
        len++;
    return len;
}

static inline size_t end_of_plain(struct text text, size_t at)
{
    while (text.len - at >= sizeof(uint64_t) && json_are_plain(word_at(text.at + at)))
        at += sizeof(uint64_t);
    while (at < text.len && json_is_plain(text.at[at]))
        at++;
    return at;
}

static inline size_t end_of_digits(struct text text, size_t at)
{
    while (at < text.len && is_digit(text.at[at]))
        at++;
    return at;
}

static size_t closing_quote(const char *text, size_t at)
{
    while (text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
    return at;
}

void json_blanks_add(struct json_blanks *blanks, const char *example, size_t start, size_t end,
                     size_t tag)
{
    const struct text text = {example, end};

    for (size_t at = start; at < end; at++) {
        if (example[at] == '"') {
            const size_t first = at + 1;

            at = closing_quote(example, first);
            if (end_of_plain(text, first) == at && example[at + 1] != ':')
                PUSH(*blanks, (struct json_blank){first, at, tag});
        } else if (is_digit(example[at]) && is_one_of(example[at - 1], ":,[")) {
            const size_t past = end_of_digits(text, at);

            if (is_one_of(example[past], ",]}"))
                PUSH(*blanks, (struct json_blank){at, past, tag});
        }
    }
}

static inline bool is_short_number(struct text digits)
{
    return digits.len == 1 || (digits.len && digits.len <= MOST_DIGITS && digits.at[0] != '0');
}

size_t json_pattern_match(const struct json_pattern *pattern, struct text text,
                          struct json_change *changes, size_t *change_count)
{
    const struct text example = pattern->example;
    size_t known = 0, at = 0, next = 0; /* places in the example, in text and among the blanks */

    for (*change_count = 0;;) {
        const size_t same = common_length(text_from(example, known), text_from(text, at));

        known += same;
        at += same;
        if (known == example.len)
            return at;
        while (next < pattern->blank_count && pattern->blanks[next].end < known)
            next++;
        if (next == pattern->blank_count || pattern->blanks[next].start > known)
            return 0;
        const struct json_blank *blank = &pattern->blanks[next++];
        const size_t start = at - (known - blank->start);

        if (example.at[blank->end] == '"') {
            at = end_of_plain(text, start);
        } else {
            at = end_of_digits(text, at);
            if (!is_short_number((struct text){text.at + start, at - start}))
                return 0;
        }
        changes[(*change_count)++] = (struct json_change){blank, start, at};
        known = blank->end;
    }
}
