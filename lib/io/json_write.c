#include "base/hash.h"
#include "io/encoding.h"
#include "io/json_parts.h"

/* Copies a text of 4 to 16 bytes, as most keys are, by two loads. False unless it is all plain. */
static bool copy_short(char *to, const unsigned char *from, size_t len)
{
    if (len < 4 || len > 16)
        return false;
    if (len < 8) {
        memcpy(to, from, 4);
        memcpy(to + len - 4, from + len - 4, 4);
        return json_are_plain(load_4(from) << 32 | load_4(from + len - 4));
    }
    memcpy(to, from, 8);
    memcpy(to + len - 8, from + len - 8, 8);
    return json_are_plain(load_8(from)) && json_are_plain(load_8(from + len - 8));
}

__attribute__((noinline)) static void put_escaped(struct buffer *out, struct text text)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";

    put_char(out, '"');
    while (text.len) {
        size_t len = 0;

        while (len < text.len && json_is_plain(text.at[len]))
            len++;
        unsigned char c = (unsigned char)text.at[0];

        if (!len && c >= 0x80)
            len = utf8_length(text);
        /* The C1 controls are escaped too: a terminal may act on them. */
        if (c == 0xc2 && len == 2 && (unsigned char)text.at[1] < 0xa0)
            put_format(out, "\\u%04x", (unsigned char)text.at[1]);
        else if (len)
            put_bytes(out, text.at, len);
        else if (is_one_of(text.at[0], special))
            put_format(out, "\\%c", letters[strchr(special, c) - special]);
        else if (c < 0x80)
            put_format(out, "\\u%04x", c);
        else
            put_string(out, REPLACEMENT_CHARACTER);
        text = text_from(text, len ? len : 1);
    }
    put_char(out, '"');
}

void put_quoted(struct buffer *out, struct text text)
{
    enum { ROOM = 18 };

    if (out->cap - out->len < ROOM ||
        !copy_short(out->at + out->len + 1, (const unsigned char *)text.at, text.len)) {
        put_escaped(out, text);
        return;
    }
    out->at[out->len] = out->at[out->len + text.len + 1] = '"';
    out->len += text.len + 2;
}

void put_comma(struct buffer *out)
{
    if (!out->len)
        return;
    char last = LAST(*out);

    if (last != '{' && last != '[' && last != ':')
        put_char(out, ',');
}

void put_key(struct buffer *out, const char *key)
{
    size_t len = 0;

    put_comma(out);
    while (json_is_plain(key[len]))
        len++;
    if (key[len]) {
        put_quoted(out, text_of(key));
        put_char(out, ':');
        return;
    }
    RESERVE(*out, len + 3);
    char *at = out->at + out->len;

    at[0] = at[len + 1] = '"';
    memcpy(at + 1, key, len);
    at[len + 2] = ':';
    out->len += len + 3;
}

void put_member(struct buffer *out, const char *key, const char *string)
{
    put_key(out, key);
    if (string)
        put_quoted(out, text_of(string));
    else
        put_string(out, "null");
}

void put_exact(struct buffer *out, uint64_t number)
{
    bool quoted = number > UINT64_C(1) << 53;

    put_string(out, quoted ? "\"" : "");
    put_u64(out, number);
    put_string(out, quoted ? "\"" : "");
}
