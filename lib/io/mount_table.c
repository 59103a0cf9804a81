#include "io/mount_table.h"

bool mount_row_parse(struct text line, bool info, struct mount_row *row)
{
    struct text word;

    *row = (struct mount_row){.root = text_of("/")};
    if (!info)
        return text_word(&line, &row->source) && text_word(&line, &row->point) &&
               text_word(&line, &row->type) && text_word(&line, &row->options);
    for (int i = 0; i < 3; i++)
        if (!text_word(&line, &row->device))
            return false;
    if (!text_word(&line, &row->root) || !text_word(&line, &row->point))
        return false;
    while (text_word(&line, &word) && !text_is(word, "-"))
        if (!row->mount_options.len)
            row->mount_options = word;
    return text_word(&line, &row->type) && text_word(&line, &row->source) &&
           text_word(&line, &row->options);
}

const char *mount_unescape(struct store *store, struct text text)
{
    SCOPED struct buffer out = {0};

    for (size_t i = 0; i < text.len; i++) {
        const char *at = text.at + i;
        bool octal = at[0] == '\\' && i + 3 < text.len && is_one_of(at[1], "01");

        put_char(&out, (char)(octal ? (at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7) : at[0]));
        i += octal ? 3 : 0;
    }
    return atom(store, buffer_text(&out));
}
