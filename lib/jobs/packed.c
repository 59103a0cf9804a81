/* A header says which fields are known, and those follow. */
#include "jobs/packed.h"

enum {
    FIRST_NUMBER = offsetof(struct job, submit),
    TEXTS = FIRST_NUMBER / sizeof(struct text),
    NUMBERS = (offsetof(struct job, state) - FIRST_NUMBER) / sizeof(double),
    MORE_BYTES = 0x80, /* a length takes seven bits a byte */
    LONGEST_LENGTH = 10,
};

/* A bit for each field, in the order of struct job. */
struct header {
    uint32_t texts;
    uint32_t small; /* numbers that a uint32_t holds */
    uint32_t large;
    enum job_state state;
};

_Static_assert(TEXTS <= 32 && NUMBERS <= 32, "each field of a job has a bit");

static inline size_t first_of(uint32_t bits)
{
    return (size_t)__builtin_ctz(bits);
}

static void pack_text(struct buffer *out, struct text text)
{
    RESERVE(*out, LONGEST_LENGTH + text.len + 1);
    char *at = out->at + out->len;
    size_t len = text.len;

    for (; len >= MORE_BYTES; len /= MORE_BYTES)
        *at++ = (char)(len | MORE_BYTES);
    *at++ = (char)len;
    memcpy(at, text.at, text.len);
    at[text.len] = '\0';
    out->len = (size_t)(at - out->at) + text.len + 1;
}

static const char *unpack_text(const char *at, struct text *text)
{
    size_t len = 0, scale = 1;

    for (; *at & MORE_BYTES; scale *= MORE_BYTES)
        len += scale * ((unsigned char)*at++ - MORE_BYTES);
    len += scale * (unsigned char)*at++;
    *text = (struct text){at, len};
    return at + len + 1;
}

void job_pack(struct buffer *out, const struct job *job)
{
    const struct text *texts = (const void *)job;
    const double *numbers = (const void *)((const char *)job + FIRST_NUMBER);
    struct header header = {.state = job->state};

    RESERVE(*out, sizeof header + NUMBERS * sizeof *numbers);
    const size_t start = out->len;
    char *at = out->at + start + sizeof header;

    for (size_t i = 0; i < NUMBERS; i++) {
        const double number = numbers[i];

        if (!is_known(number))
            continue;
        if (signbit(number) || number > UINT32_MAX || (uint32_t)number != number) {
            header.large |= UINT32_C(1) << i;
            at = mempcpy(at, &number, sizeof number);
        } else {
            header.small |= UINT32_C(1) << i;
            at = mempcpy(at, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
        }
    }
    out->len = (size_t)(at - out->at);
    for (size_t i = 0; i < TEXTS; i++) {
        if (!texts[i].len)
            continue;
        header.texts |= UINT32_C(1) << i;
        pack_text(out, texts[i]);
    }
    memcpy(out->at + start, &header, sizeof header);
}

void job_unpack(const char *packed, struct job *job)
{
    struct text *texts = (void *)job;
    double *numbers = (void *)((char *)job + FIRST_NUMBER);
    struct header header;

    memcpy(&header, packed, sizeof header);
    packed += sizeof header;
    *job = job_blank;
    job->state = header.state;
    for (uint32_t left = header.small | header.large; left; left &= left - 1) {
        const size_t i = first_of(left);
        uint32_t small;

        if (header.large >> i & 1) {
            memcpy(&numbers[i], packed, sizeof *numbers);
            packed += sizeof *numbers;
        } else {
            memcpy(&small, packed, sizeof small);
            numbers[i] = small;
            packed += sizeof small;
        }
    }
    for (uint32_t left = header.texts; left; left &= left - 1)
        packed = unpack_text(packed, &texts[first_of(left)]);
}
