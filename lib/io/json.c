#include "io/json.h"

#include "base/limits.h"
#include "io/json_parts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Up to this many keys are compared one by one; more are sorted when the object ends. */
enum { FEW_KEYS = 16 };

struct json json_open(struct text text, struct error *err)
{
    return (struct json){.start = text.at, .at = text.at, .end = text.at + text.len, .err = err};
}

struct json json_open_at(const struct json *json, size_t offset)
{
    struct json other = json_open(text_between(json->start, json->end), json->err);

    other.at += offset;
    return other;
}

void json_close(struct json *json)
{
    free(json->keys.at);
    arena_free(&json->arena);
}

const char *json_kind_name(enum json_kind kind)
{
    static const char *const names[] = {"nothing",  "null",     "true or false", "a number",
                                        "a string", "an array", "an object"};

    return names[kind];
}

bool json_blame(struct json *json, size_t offset)
{
    json->failed = true;
    return error_place(json->err, offset);
}

bool json_fault(struct json *json, size_t offset, const char *format, ...)
{
    char message[sizeof json->err->message];
    va_list arguments;

    if (json->failed)
        return false;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(json->err, ERROR_INVALID, "%s", message);
    return json_blame(json, offset);
}

bool json_bad_syntax(struct json *json, const char *at, const char *message)
{
    if (json->failed)
        return false;
    if (at < json->end)
        error_set(json->err, ERROR_INVALID, "%s", message);
    else
        error_set(json->err, ERROR_UNKNOWN, "JSON is cut off");
    json->broken = true;
    return json_blame(json, (size_t)(at - json->start));
}

/* The next byte that is not white space; NUL at the end. */
static inline char next_byte(struct json *json)
{
    while (json->at < json->end && (unsigned char)*json->at <= ' ' && is_space(*json->at))
        json->at++;
    return json->at < json->end ? *json->at : (char)'\0';
}

size_t json_offset(struct json *json)
{
    next_byte(json);
    return (size_t)(json->at - json->start);
}

enum json_kind json_peek(struct json *json)
{
    char c = next_byte(json);

    if (json->failed)
        return JSON_NONE;
    switch (c) {
    case '"':
        return JSON_STRING;
    case '{':
        return JSON_OBJECT;
    case '[':
        return JSON_ARRAY;
    case 't':
    case 'f':
        return JSON_BOOL;
    case 'n':
        return JSON_NULL;
    default:
        if (c == '-' || is_digit(c))
            return JSON_NUMBER;
        json_bad_syntax(json, json->at, "expected a JSON value");
        return JSON_NONE;
    }
}

static bool expect(struct json *json, enum json_kind kind)
{
    enum json_kind found = json_peek(json);

    if (found == kind)
        return true;
    struct text key = json->keys.len ? LAST(json->keys) : text_of("");

    return json_fault(json, json_offset(json), "%.*s%sexpected %s, found %s", SHOWN(key),
                      key.len ? ": " : "", json_kind_name(kind), json_kind_name(found));
}

/* Flags, in the top bit of each byte, at least the first that is a quote, a backslash, a control
 * character or not ASCII. */
static inline uint64_t special_bytes(uint64_t word)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);

    return (((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ') |
            word) &
           ones * 0x80;
}

static inline struct text scan_string(struct json *json)
{
    const char *start = json->at + 1, *at = start;

    for (uint64_t word; json->end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        if ((word = special_bytes(word))) {
            at += __builtin_ctzll(word) / 8;
            break;
        }
    }
    while (at < json->end && *at != '"' && *at != '\\' && (signed char)*at >= ' ')
        at++;
    if (at == json->end || *at != '"')
        return json_hard_string(json, start);
    json->at = at + 1;
    return text_between(start, at);
}

struct text json_string(struct json *json)
{
    return expect(json, JSON_STRING) ? scan_string(json) : text_of("");
}

static inline bool accept(struct json *json, char one, char other)
{
    if (json->at == json->end || (*json->at != one && *json->at != other))
        return false;
    json->at++;
    return true;
}

static bool scan_digits(struct json *json)
{
    const char *start = json->at, *at = start;

    while (at < json->end && is_digit(*at))
        at++;
    json->at = at;
    return at > start || json_bad_syntax(json, start, "expected a digit");
}

struct text json_number(struct json *json)
{
    if (!expect(json, JSON_NUMBER))
        return text_of("0");
    const char *start = json->at;

    json->at += *start == '-';
    const char *digits = json->at;

    if (scan_digits(json) && *digits == '0' && json->at - digits > 1)
        json_bad_syntax(json, digits, "a number has no leading zero");
    if (accept(json, '.', '.'))
        scan_digits(json);
    if (accept(json, 'e', 'E')) {
        accept(json, '+', '-');
        scan_digits(json);
    }
    return json->failed ? text_of("0") : text_between(start, json->at);
}

static void scan_literal(struct json *json, const char *word)
{
    for (; *word && json->at < json->end && *json->at == *word; word++)
        json->at++;
    if (*word)
        json_bad_syntax(json, json->at, "expected true, false or null");
}

bool json_bool(struct json *json)
{
    if (!expect(json, JSON_BOOL))
        return false;
    bool value = *json->at == 't';

    scan_literal(json, value ? "true" : "false");
    return value;
}

struct text json_name(struct json *json, struct text name)
{
    if (name.len && memchr(name.at, 0, name.len))
        json_fault(json, json_offset(json), "a name holds a NUL");
    return name;
}

struct text json_word(struct json *json)
{
    return json_peek(json) == JSON_NUMBER ? json_number(json) : json_string(json);
}

uint64_t json_unsigned(struct json *json, uint64_t largest)
{
    size_t offset = json_offset(json);
    struct text word = json_peek(json) == JSON_STRING ? json_string(json) : json_number(json);
    uint64_t number;

    if (text_to_u64(word, &number) && number <= largest)
        return number;
    json_fault(json, offset, "\"%.*s\" is not a whole number from 0 to %" PRIu64, SHOWN(word),
               largest);
    return 0;
}

struct json_scope json_enter(struct json *json, enum json_kind kind)
{
    if (!expect(json, kind))
        return (struct json_scope){0};
    if (json->depth >= LIMIT_NESTING) {
        json_bad_syntax(json, json->at, "nested deeper than the limit of 512");
        return (struct json_scope){0};
    }
    json->at++;
    return (struct json_scope){.depth = ++json->depth, .first_key = json->keys.len, .open = true};
}

/* Hands over the fault in the scope's current value and steps past it, if the caller wants that. */
static bool recover(struct json *json, struct json_scope *scope, size_t keys)
{
    if (json->broken || !json->err->collect || json->err->kind == ERROR_UNKNOWN || !scope->value)
        return false;
    json->err->collect(json->err->context, json->err);
    json->faults++;
    json->failed = false;
    json->at = scope->value;
    json->depth = scope->depth;
    json->keys.len = keys;
    json_skip(json);
    return !json->failed;
}

/* Moves to the next element of the scope. False at its closing bracket. */
static inline bool advance(struct json *json, struct json_scope *scope, char closer, size_t keys)
{
    if (!scope->open || (json->failed && !recover(json, scope, keys)))
        return false;
    char c = next_byte(json);

    if (c == closer) {
        json->at++;
        json->depth--;
        return false;
    }
    if (scope->count++) {
        if (c != ',' && closer == '}')
            return json_bad_syntax(json, json->at, "expected ',' or '}'");
        if (c != ',')
            return json_bad_syntax(json, json->at, "expected ',' or ']'");
        json->at++;
    }
    return true;
}

static bool duplicate_key(struct json *json, struct text key, const char *at)
{
    json_fault(json, (size_t)(at - json->start), "duplicate key \"%.*s\"", SHOWN(key));
    json->broken = true;
    return false;
}

static int compare_keys(const void *a, const void *b)
{
    return text_compare(*(const struct text *)a, *(const struct text *)b);
}

static void close_object(struct json *json, const struct json_scope *scope)
{
    if (!scope->open || json->failed)
        return;
    if (scope->count > FEW_KEYS && scope->foreseen < scope->count) {
        struct text *keys = json->keys.at + scope->first_key;

        sort_items(keys, scope->count, sizeof *keys, compare_keys);
        for (size_t i = 1; i < scope->count; i++)
            if (text_equal(keys[i - 1], keys[i]))
                duplicate_key(json, keys[i], json->at - 1);
    }
    json->keys.len = scope->first_key;
}

static inline bool next_member(struct json *json, struct json_scope *scope,
                               const struct text *likely)
{
    if (!advance(json, scope, '}', scope->first_key + scope->count)) {
        close_object(json, scope);
        return false;
    }
    if (next_byte(json) != '"')
        return json_bad_syntax(json, json->at, "expected a key in double quotes");
    const char *start = json->at;

    scope->key = scan_string(json);
    if (json->failed || next_byte(json) != ':')
        return json_bad_syntax(json, json->at, "expected ':' after the key");
    const bool foreseen =
        likely && scope->foreseen + 1 == scope->count && text_equal(*likely, scope->key);

    scope->foreseen += foreseen;
    for (size_t i = scope->first_key; !foreseen && scope->count <= FEW_KEYS && i < json->keys.len;
         i++)
        if (text_equal(json->keys.at[i], scope->key))
            return duplicate_key(json, scope->key, start);
    PUSH(json->keys, scope->key);
    scope->value = ++json->at;
    return true;
}

bool json_member(struct json *json, struct json_scope *scope)
{
    return next_member(json, scope, NULL);
}

bool json_member_as(struct json *json, struct json_scope *scope, struct text likely)
{
    return next_member(json, scope, &likely);
}

bool json_item(struct json *json, struct json_scope *scope)
{
    if (!advance(json, scope, ']', scope->first_key))
        return false;
    scope->value = json->at;
    return true;
}

struct text json_skip(struct json *json)
{
    enum json_kind kind = json_peek(json);
    const char *start = json->at;

    if (kind == JSON_OBJECT) {
        JSON_MEMBERS (member, json)
            json_skip(json);
    } else if (kind == JSON_ARRAY) {
        JSON_ITEMS (item, json)
            json_skip(json);
    } else if (kind == JSON_BOOL) {
        json_bool(json);
    } else if (kind == JSON_NULL) {
        scan_literal(json, "null");
    } else {
        json_word(json);
    }
    return json->failed ? text_of("null") : text_between(start, json->at);
}

bool json_finish(struct json *json)
{
    next_byte(json);
    return !json->failed &&
           (json->at == json->end || json_bad_syntax(json, json->at, "text after the JSON value"));
}
