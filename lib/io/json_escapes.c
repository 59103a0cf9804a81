/* Reads the strings that have escapes, characters beyond ASCII, or faults. */
#include "io/json_parts.h"

static bool scan_hex(struct json *json, const char **at, uint32_t *code)
{
    *code = 0;
    for (int i = 0; i < 4; i++, ++*at) {
        int c = *at < json->end ? **at : 0, lower = c | 0x20;

        if (!is_digit((char)c) && (lower < 'a' || lower > 'f'))
            return json_bad_syntax(json, *at, "\\u needs four hexadecimal digits");
        *code = *code << 4 | (uint32_t)(is_digit((char)c) ? c - '0' : lower - 'a' + 10);
    }
    return true;
}

/* at is just past the backslash. */
static bool scan_escape(struct json *json, const char **at, struct buffer *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t code, low = 0;

    if (*at < json->end && is_one_of(**at, letters)) {
        put_char(out, meanings[strchr(letters, *(*at)++) - letters]);
        return true;
    }
    if (*at == json->end || **at != 'u')
        return json_bad_syntax(json, *at, "unknown escape in a string");
    ++*at;
    if (!scan_hex(json, at, &code))
        return false;
    if (code >> 11 == 0x1b) {
        if (json->end - *at < 2)
            return json_bad_syntax(json, json->end, "");
        if (text_starts(text_between(*at, json->end), "\\u")) {
            *at += 2;
            if (!scan_hex(json, at, &low))
                return false;
        }
        if (code >> 10 != 0x36 || low >> 10 != 0x37)
            return json_bad_syntax(json, *at - 1, "half of a surrogate pair in a string");
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    put_utf8(out, code);
    return true;
}

struct text json_hard_string(struct json *json, const char *at)
{
    SCOPED struct buffer out = {0};

    while (!json->failed && (at == json->end || *at != '"')) {
        size_t len = at < json->end ? utf8_length(text_between(at, json->end)) : 0;

        if (!len) {
            bool cut = json->end - at < 4 && !memchr(at, '"', (size_t)(json->end - at));

            json_bad_syntax(json, cut ? json->end : at,
                            "a string is not UTF-8, as our JSON must be under any encoding");
        } else if (*at == '\n' || *at == '\r') {
            json_bad_syntax(json, text_trim(text_between(at, json->end)).len ? at : json->end,
                            "the line ends inside a string");
        } else if ((unsigned char)*at < ' ') {
            json_bad_syntax(json, at, "a control character in a string");
        } else if (*at == '\\') {
            at++;
            scan_escape(json, &at, &out);
        } else {
            put_bytes(&out, at, len);
            at += len;
        }
    }
    if (json->failed)
        return text_of("");
    json->at = at + 1;
    return (struct text){arena_copy(&json->arena, out.at, out.len), out.len};
}
