/* What the files of the JSON reader and writer share. */
#ifndef RSETS_IO_JSON_PARTS_H
#define RSETS_IO_JSON_PARTS_H

#include "io/json.h"

/* Raises a fault after which reading cannot go on. At the end of the text, it is a cut. False. */
bool json_bad_syntax(struct json *json, const char *at, const char *message);

/* Reads a string of any kind. at is just past its opening quote. */
struct text json_hard_string(struct json *json, const char *at);

/* Whether a string holds the byte as it is: printable ASCII, but no quote and no backslash. */
static inline bool json_is_plain(char c)
{
    return (unsigned char)(c - ' ') < 0x7f - ' ' && c != '"' && c != '\\';
}

/* The same for eight bytes. */
static inline bool json_are_plain(uint64_t bytes)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t outside = bytes | (bytes + ones) | (bytes - ones * ' ');
    const uint64_t special = ((bytes ^ ones * '"') - ones) | ((bytes ^ ones * '\\') - ones);

    return !((outside | special) & ones << 7);
}

#endif
