/* The state, a bit for each field that is known, and those fields. Lengths and whole numbers take
 * seven bits a byte. */
#include "jobs/packed.h"

enum {
    TEXTS = offsetof(struct job, submit) / sizeof(struct text),
    NUMBERS = (offsetof(struct job, state) - offsetof(struct job, submit)) / sizeof(double),
    LONGEST_NUMBER = 10,
    MORE_BYTES = 0x80,
    NOT_WHOLE = 0, /* the double follows; any other value is one more than the number */
};

_Static_assert(TEXTS + NUMBERS <= 64, "each field of a job has a bit");

static size_t number_offset(size_t index)
{
    return offsetof(struct job, submit) + index * sizeof(double);
}

static char *pack_whole(char *at, uint64_t number)
{
    for (; number >= MORE_BYTES; number >>= 7)
        *at++ = (char)(number | MORE_BYTES);
    *at++ = (char)number;
    return at;
}

static uint64_t unpack_whole(const char **at)
{
    uint64_t number = 0;

    for (unsigned shift = 0;; shift += 7) {
        const unsigned char byte = (unsigned char)*(*at)++;

        number |= (uint64_t)(byte % MORE_BYTES) << shift;
        if (byte < MORE_BYTES)
            return number;
    }
}

static char *pack_number(char *at, double number)
{
    if (!signbit(number) && number <= JOB_NUMBER_LIMIT && (double)(int64_t)number == number)
        return pack_whole(at, (uint64_t)number + 1);
    *at++ = NOT_WHOLE;
    memcpy(at, &number, sizeof number);
    return at + sizeof number;
}

static double unpack_number(const char **at)
{
    const uint64_t whole = unpack_whole(at);
    double number;

    if (whole != NOT_WHOLE)
        return (double)(int64_t)(whole - 1);
    memcpy(&number, *at, sizeof number);
    *at += sizeof number;
    return number;
}

void job_pack(struct buffer *out, const struct job *job)
{
    struct text texts[TEXTS];
    double numbers[NUMBERS];
    size_t most = (size_t)(2 + TEXTS + NUMBERS) * LONGEST_NUMBER;
    uint64_t known = 0;

    memcpy(texts, job, sizeof texts);
    memcpy(numbers, (const char *)job + number_offset(0), sizeof numbers);
    for (size_t i = 0; i < TEXTS; i++) {
        known |= (uint64_t)(texts[i].len > 0) << i;
        most += texts[i].len;
    }
    for (size_t i = 0; i < NUMBERS; i++)
        known |= (uint64_t)is_known(numbers[i]) << (TEXTS + i);
    RESERVE(*out, most);
    char *at = pack_whole(out->at + out->len, job->state);

    at = pack_whole(at, known);
    for (; known; known &= known - 1) {
        const size_t field = (size_t)__builtin_ctzll(known);

        if (field >= TEXTS) {
            at = pack_number(at, numbers[field - TEXTS]);
            continue;
        }
        at = pack_whole(at, texts[field].len);
        at = mempcpy(at, texts[field].at, texts[field].len);
        *at++ = '\0';
    }
    out->len = (size_t)(at - out->at);
}

void job_unpack(const char *packed, struct job *job)
{
    *job = job_blank;
    job->state = (enum job_state)unpack_whole(&packed);
    for (uint64_t known = unpack_whole(&packed); known; known &= known - 1) {
        const size_t field = (size_t)__builtin_ctzll(known);

        if (field >= TEXTS) {
            const double number = unpack_number(&packed);

            memcpy((char *)job + number_offset(field - TEXTS), &number, sizeof number);
            continue;
        }
        const size_t len = unpack_whole(&packed);
        const struct text text = {packed, len};

        memcpy((char *)job + field * sizeof text, &text, sizeof text);
        packed += len + 1;
    }
}
