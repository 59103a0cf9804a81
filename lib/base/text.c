#include "base/text.h"

#include "base/visible.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

bool text_starts(struct text text, const char *prefix)
{
    size_t len = strlen(prefix);

    return text.len >= len && text_is((struct text){text.at, len}, prefix);
}

bool text_ends(struct text text, const char *suffix)
{
    size_t len = strlen(suffix);

    return text.len >= len && text_is(text_from(text, text.len - len), suffix);
}

bool text_contains(struct text text, const char *part)
{
    /* memchr is many times faster, and a guess at a format mostly asks for what is not there. */
    const char *first = text.len && *part ? memchr(text.at, *part, text.len) : text.at;

    return text.len && first &&
           memmem(first, (size_t)(text.at + text.len - first), part, strlen(part));
}

bool text_is_nocase(struct text text, const char *string)
{
    return text.len == strlen(string) && (!text.len || strncasecmp(text.at, string, text.len) == 0);
}

bool text_among(struct text text, const char *words)
{
    if (!text.len || !text.at[0])
        return false;
    for (const char *at = words; (at = strchr(at, text.at[0])); at++) {
        size_t len = 0;

        while (len < text.len && (unsigned char)at[len] > ' ' && at[len] == text.at[len])
            len++;
        if (len == text.len && (at == words || at[-1] == ' ') && (!at[len] || at[len] == ' '))
            return true;
    }
    return false;
}

struct text text_trim(struct text text)
{
    while (text.len && is_space(text.at[0]))
        text = text_from(text, 1);
    while (text.len && is_space(text.at[text.len - 1]))
        text.len--;
    return text;
}

bool text_split(struct text *rest, char separator, struct text *piece)
{
    if (!rest->at)
        return false;
    const char *end = memchr(rest->at, separator, rest->len);

    *piece = end ? text_between(rest->at, end) : *rest;
    *rest = end ? text_from(*rest, piece->len + 1) : (struct text){0};
    return true;
}

/* Whether none of the eight bytes from at on is a space or below one. */
static inline bool are_above_space(const char *at)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t bytes;

    memcpy(&bytes, at, sizeof bytes);
    return !((bytes - ones * '!') & ~bytes & ones * 0x80);
}

bool text_word(struct text *rest, struct text *word)
{
    size_t start = 0;

    while (start < rest->len && is_space(rest->at[start]))
        start++;
    size_t end = start;

    while (rest->len - end >= 8 && are_above_space(rest->at + end))
        end += 8;
    while (end < rest->len && !is_space(rest->at[end]))
        end++;
    if (!end)
        return false;
    const struct text found = {rest->at + start, end - start};

    *rest = text_from(*rest, end);
    if (found.len)
        *word = found;
    return found.len;
}

bool text_to_u64(struct text text, uint64_t *number)
{
    uint64_t value = 0;

    for (size_t i = 0; i < text.len; i++) {
        const uint64_t digit = (unsigned char)(text.at[i] - '0');

        if (digit > 9 || (value >= UINT64_MAX / 10 && value > (UINT64_MAX - digit) / 10))
            return false;
        value = value * 10 + digit;
    }
    *number = value;
    return text.len > 0;
}

/* Below 2^53 the digits and the power of ten are exact, so one division rounds rightly. */
static bool is_short_decimal(struct text text, double *numerator, double *denominator)
{
    const bool negative = text.len && text.at[0] == '-';
    uint64_t digits = 0, scale = 0;
    size_t count = 0;

    if (text.len > 18)
        return false;
    for (size_t i = negative; i < text.len; i++) {
        if (is_digit(text.at[i])) {
            digits = digits * 10 + (uint64_t)(text.at[i] - '0');
            scale *= 10;
            count++;
        } else if (text.at[i] == '.' && !scale) {
            scale = 1;
        } else {
            return false;
        }
    }
    *numerator = negative ? -(double)digits : (double)digits;
    *denominator = (double)GREATER(scale, 1);
    return count && digits >> 53 == 0;
}

bool text_to_real(struct text text, long double *number)
{
    double numerator, denominator;
    uint64_t whole;

    if (text_to_u64(text, &whole)) {
        *number = (long double)whole;
        return true;
    }
    if (is_short_decimal(text, &numerator, &denominator)) {
        *number = (long double)numerator / denominator;
        return true;
    }
    for (size_t i = 0; i < text.len; i++)
        if (!is_digit(text.at[i]) && !is_one_of(text.at[i], "+-.eE"))
            return false;
    SCOPED struct buffer copy = {0};
    char *end;

    put_text(&copy, text);
    *number = strtold(buffer_string(&copy), &end);
    return text.len && !*end && isfinite(*number);
}

bool text_to_double(struct text text, double *number)
{
    double numerator, denominator;
    long double checked;

    if (is_short_decimal(text, &numerator, &denominator)) {
        *number = numerator / denominator;
        return true;
    }
    if (!text_to_real(text, &checked))
        return false;
    SCOPED struct buffer copy = {0};

    put_text(&copy, text);
    *number = strtod(buffer_string(&copy), NULL);
    return isfinite(*number);
}

int text_compare(struct text a, struct text b)
{
    int order = a.len && b.len ? memcmp(a.at, b.at, LESSER(a.len, b.len)) : 0;

    return order ? order : ORDER(a.len, b.len);
}

int natural_compare(const char *a, const char *b)
{
    const char *x = a, *y = b;

    if (a == b)
        return 0;
    while (*x == *y && *x > '9')
        x++, y++;
    while (*x || *y) {
        if (!is_digit(*x) || !is_digit(*y)) {
            if (*x != *y)
                return ORDER((unsigned char)*x, (unsigned char)*y);
            x++, y++;
            continue;
        }
        size_t m = 0, n = 0;

        while (*x == '0')
            x++;
        while (*y == '0')
            y++;
        while (is_digit(x[m]))
            m++;
        while (is_digit(y[n]))
            n++;
        int order = m == n ? memcmp(x, y, n) : ORDER(m, n);

        if (order)
            return order;
        x += m, y += n;
    }
    return strcmp(a, b);
}

enum { ASCII_BLOCK = 32 };

int by_natural_order(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

size_t utf8_length(struct text text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)text.at;

    if (at[0] < 0x80)
        return 1;
    size_t len = 2U + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    uint32_t code = at[0] & (0x7fU >> len);

    if (at[0] < 0xc0 || at[0] > 0xf4 || len > text.len)
        return 0;
    for (size_t i = 1; i < len; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code < least[len] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : len;
}

static bool starts_with_ascii_block(struct text text)
{
    uint64_t words[ASCII_BLOCK / sizeof(uint64_t)], bits = 0;

    if (text.len < ASCII_BLOCK)
        return false;
    memcpy(words, text.at, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        bits |= words[i];
    return !(bits & UINT64_C(0x8080808080808080));
}

size_t utf8_prefix(struct text text)
{
    struct text rest = text;

    while (rest.len) {
        const size_t len = starts_with_ascii_block(rest) ? ASCII_BLOCK : utf8_length(rest);

        if (!len)
            break;
        rest = text_from(rest, len);
    }
    return text.len - rest.len;
}

void buffer_drop(struct buffer *buffer, size_t len)
{
    buffer->len -= len;
    if (len && buffer->len)
        memmove(buffer->at, buffer->at + len, buffer->len);
}

void put_padded(struct buffer *out, uint64_t number, size_t width)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t len = 1;

    for (uint64_t power = 10; len < 20 && number >= power; power *= 10)
        len++;
    len = GREATER(len, width);
    if (!out->at || out->len + len > out->cap)
        out->at = memory_grow(out->at, &out->cap, GREATER(out->len + len, 128), 1);
    char *digits = out->at + out->len;

    out->len += len;
    for (; len >= 2; len -= 2, number /= 100)
        memcpy(digits + len - 2, pairs + number % 100 * 2, 2);
    if (len)
        *digits = (char)('0' + number);
}

void put_u64(struct buffer *out, uint64_t number)
{
    put_padded(out, number, 0);
}

void put_real(struct buffer *out, double number)
{
    char digits[32];

    if (number > -1e15 && number < 1e15 && number == (double)(int64_t)number) {
        if (number < 0)
            put_char(out, '-');
        put_u64(out, (uint64_t)(number < 0 ? -number : number));
        return;
    }
    for (int precision = 15; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    put_string(out, digits);
}

void put_utf8(struct buffer *out, uint32_t code)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));

    put_char(out, (char)(lead[more] | code >> (6 * more)));
    while (more--)
        put_char(out, (char)(0x80 | (code >> (6 * more) & 0x3f)));
}

void put_format_list(struct buffer *out, const char *format, va_list arguments)
{
    char *made;
    const int len = vasprintf(&made, format, arguments);

    if (len < 0)
        memory_exhausted();
    put_bytes(out, made, (size_t)len);
    free(made);
}

void put_format(struct buffer *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    put_format_list(out, format, arguments);
    va_end(arguments);
}

void put_visible(struct buffer *out, struct text text)
{
    while (text.len) {
        unsigned char lead = (unsigned char)text.at[0];
        size_t len = utf8_length(text);

        if (!len || starts_with_control(text)) {
            put_format(out, "\\x%02x", lead);
            len = 1;
        } else {
            put_bytes(out, text.at, len);
        }
        text = text_from(text, len);
    }
}

const char *buffer_string(struct buffer *buffer)
{
    put_char(buffer, '\0');
    buffer->len--;
    return buffer->at;
}

struct text text_base_name(struct text path)
{
    size_t start = path.len;

    while (start && path.at[start - 1] != '/')
        start--;
    return text_from(path, start);
}
