#include "io/frame.h"

static bool is_escaped(const char *start, const char *quote)
{
    const char *at = quote;

    while (at > start && at[-1] == '\\')
        at--;
    return (quote - at) % 2;
}

size_t frame_scan(struct frame *frame, struct text text)
{
    const char *at = text.at + frame->scanned, *end = text.at + text.len;
    size_t depth = frame->depth;
    bool in_string = frame->in_string;

    while (at < end) {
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
