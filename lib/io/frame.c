#include "io/frame.h"

static bool is_escaped(const char *start, const char *quote)
{
    const char *at = quote;

    while (at > start && at[-1] == '\\')
        at--;
    return (quote - at) % 2;
}

#define ONES UINT64_C(0x0101010101010101)

/* Flags, in its top bit, each byte that is c. */
static inline uint64_t bytes_of(uint64_t word, unsigned char c)
{
    word ^= ONES * c;
    return ~(((word & ONES * 0x7f) + ONES * 0x7f) | word) & ONES * 0x80;
}

/* Up to the next bracket or backslash only the number of quotes matters, so eight bytes are taken
 * at a time. A bracket and a backslash differ from a brace and a bar in one bit. */
static const char *skip_plain(const char *at, const char *end, bool *in_string)
{
    uint64_t quotes = 0, stops = 0;

    for (uint64_t word; !stops && end - at >= 8; at += stops ? __builtin_ctzll(stops) / 8 : 8) {
        memcpy(&word, at, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        const uint64_t folded = word | ONES * 0x20;

        stops = bytes_of(folded, '{') | bytes_of(folded, '|') | bytes_of(folded, '}');
        quotes ^= bytes_of(word, '"') & (stops - 1) & ~stops;
    }
    *in_string ^= __builtin_parityll(quotes);
    return at;
}

size_t frame_scan(struct frame *frame, struct text text)
{
    const char *at = text.at + frame->scanned, *end = text.at + text.len;
    size_t depth = frame->depth;
    bool in_string = frame->in_string;

    while (at < end) {
        if (!in_string && (at = skip_plain(at, end, &in_string)) == end)
            break;
        if (in_string) {
            const char *quote = memchr(at, '"', (size_t)(end - at));

            if (!quote)
                break;
            in_string = is_escaped(text.at, quote);
            at = quote + 1;
            continue;
        }
        char c = *at++;

        if (c == '"') {
            in_string = true;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if ((c == '}' || c == ']') && --depth == 0) {
            *frame = (struct frame){0};
            return (size_t)(at - text.at);
        }
    }
    *frame = (struct frame){text.len, depth, in_string};
    return 0;
}
