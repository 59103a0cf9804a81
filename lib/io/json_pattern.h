/* Recognises JSON that differs from a sound example only in some plain strings and whole numbers.
 * Such text is sound too, and has the example's structure, so it need not be parsed. */
#ifndef RSETS_IO_JSON_PATTERN_H
#define RSETS_IO_JSON_PATTERN_H

#include "base/text.h"

/* Where the text may differ: the inside of a string, or the digits of a number. */
struct json_blank {
    size_t start, end;
    size_t tag; /* the caller's */
};

NAMED_VECTOR(json_blanks, struct json_blank);

struct json_pattern {
    struct text example; /* an object or an array, without white space */
    const struct json_blank *blanks;
    size_t blank_count;
};

/* A blank that is filled in otherwise than in the example, and its place in the matched text. */
struct json_change {
    const struct json_blank *blank;
    size_t start, end;
};

/* Adds the blanks of the value that lies from start to end of the example. Keys are none. */
void json_blanks_add(struct json_blanks *blanks, const char *example, size_t start, size_t end,
                     size_t tag);

/* The length of the match at the start of text, or 0. A string may hold printable ASCII without
 * escapes, and a number up to 15 digits. changes needs room for one change for each blank. */
size_t json_pattern_match(const struct json_pattern *pattern, struct text text,
                          struct json_change *changes, size_t *change_count);

#endif
