#include "io/frame.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK = 64 };

/* A bit for each byte of a block. */
struct marks {
    uint64_t quotes, backslashes, openers, closers;
};

static inline bool is_bracket(char c)
{
    return (c | 0x20) == '{' || (c | 0x20) == '}';
}

#ifdef __SSE2__
static inline uint64_t bytes_equal(__m128i bytes, char c)
{
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)));
}

static inline struct marks marks_of(const char *block)
{
    struct marks marks = {0};

#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK; i += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const void *)(block + i));
        const __m128i curly = _mm_or_si128(bytes, _mm_set1_epi8(0x20));

        marks.quotes |= bytes_equal(bytes, '"') << i;
        marks.backslashes |= bytes_equal(bytes, '\\') << i;
        marks.openers |= bytes_equal(curly, '{') << i;
        marks.closers |= bytes_equal(curly, '}') << i;
    }
    return marks;
}
#else
static inline struct marks marks_of(const char *block)
{
    struct marks marks = {0};

    for (size_t i = 0; i < BLOCK; i++) {
        marks.quotes |= (uint64_t)(block[i] == '"') << i;
        marks.backslashes |= (uint64_t)(block[i] == '\\') << i;
        marks.openers |= (uint64_t)((block[i] | 0x20) == '{') << i;
        marks.closers |= (uint64_t)((block[i] | 0x20) == '}') << i;
    }
    return marks;
}
#endif

/* Sets the bits that have an odd number of set bits at or below them. */
static inline uint64_t running_parity(uint64_t bits)
{
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* The compiler's own is a call, unless every processor of the target has the instruction. */
static inline size_t count_bits(uint64_t bits)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);

    bits -= bits >> 1 & ones * 0x55;
    bits = (bits & ones * 0x33) + (bits >> 2 & ones * 0x33);
    bits = (bits + (bits >> 4)) & ones * 0x0f;
    return (size_t)(bits * ones >> 56);
}

/* True at the bracket that ends the value. */
static inline bool closes(struct frame *frame, char bracket)
{
    frame->depth += (bracket | 0x20) == '{' ? 1 : SIZE_MAX;
    return !frame->depth;
}

/* This and scan_block stop just past the value's end, and then give true. */
static inline bool scan_bytes(struct frame *frame, const char *text, size_t end)
{
    while (frame->scanned < end) {
        const char c = text[frame->scanned++];

        if (frame->escaped)
            frame->escaped = false;
        else if (c == '"')
            frame->in_string = !frame->in_string;
        else if (frame->in_string)
            frame->escaped = c == '\\';
        else if (is_bracket(c) && closes(frame, c))
            return true;
    }
    return false;
}

static inline bool scan_block(struct frame *frame, const char *text)
{
    const char *block = text + frame->scanned;
    const struct marks marks = marks_of(block);

    /* Slurm escapes every slash, which is harmless unless a quote or the next block follows. */
    if (frame->escaped || marks.backslashes & (marks.quotes >> 1 | UINT64_C(1) << (BLOCK - 1)))
        return scan_bytes(frame, text, frame->scanned + BLOCK);
    const uint64_t quoted = running_parity(marks.quotes ^ frame->in_string);
    const size_t closers = count_bits(marks.closers & ~quoted);
    uint64_t brackets = (marks.openers | marks.closers) & ~quoted;

    /* With so few, the value cannot end in this block, and their order does not matter. */
    if (closers < frame->depth) {
        frame->depth += count_bits(marks.openers & ~quoted) - closers;
        brackets = 0;
    }
    for (; brackets; brackets &= brackets - 1) {
        const size_t at = (size_t)__builtin_ctzll(brackets);

        if (closes(frame, block[at])) {
            frame->scanned += at + 1;
            return true;
        }
    }
    frame->in_string = quoted >> (BLOCK - 1);
    frame->scanned += BLOCK;
    return false;
}

size_t frame_scan(struct frame *frame, struct text text)
{
    struct frame now = *frame;
    bool ended = false;

    while (!ended && text.len - now.scanned >= BLOCK)
        ended = scan_block(&now, text.at);
    ended = ended || scan_bytes(&now, text.at, text.len);
    *frame = ended ? (struct frame){0} : now;
    return ended ? now.scanned : 0;
}

bool starts_native_record(struct text text)
{
    return text_starts(text, "{\"rset\":") || text_starts(text, "{\"rsample\":") ||
           text_starts(text, "{\"rjob\":");
}

size_t find_native_record(struct text text, size_t from)
{
    const char *const end = text.at + text.len;

    for (const char *at = text.at + from; (at = memmem(at, (size_t)(end - at), "{\"r", 3)); at++) {
        const struct text rest = text_between(at, end);
        const struct text before = text_trim(text_between(text.at, at));
        const bool is_value = text_ends(before, "\"set\":") || text_ends(before, "\"lent\":");
        const bool is_inner = is_value && text_starts(rest, "{\"rset\":");

        if (starts_native_record(rest) && !is_inner)
            return (size_t)(at - text.at);
    }
    return text.len;
}

size_t frame_record(struct frame *frame, struct text text)
{
    /* The start of a record may straddle what was at hand last time. */
    const size_t from = frame->scanned - LESSER(frame->scanned, strlen("\n{\"rsample\":"));
    const size_t len = frame_scan(frame, text);

    if (len || !memchr(text.at + from, '\n', text.len - from))
        return len;
    size_t next = find_native_record(text, GREATER(from, 1));

    while (next < text.len && text.at[next - 1] != '\n')
        next = find_native_record(text, next + 1);
    return next < text.len ? next - 1 : 0;
}
