/* A frame's content is held back until its checksum has been checked, so that a flipped bit yields
 * no wrong record. A torn frame swallows the start of those after it before the decoder notices,
 * so its bytes are kept too, and the search for the next frame starts from its first. */
#include "io/unpack.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_HELD = 8 << 20,        /* a longer frame is passed on as it comes */
    LOOK_BACK = 2 * READ_CHUNK, /* in such a frame, more than a torn block can swallow */
    FEWEST_ZEROS = 4,           /* fewer at the end of a frame may be a part of its checksum */
};

enum place { BETWEEN_FRAMES, IN_FRAME, IN_LONG_FRAME, IN_DAMAGE };

struct unpacker {
    const struct codec *codec;
    void *state;
    struct raw_file *file;
    enum place place;

    struct buffer packed;
    size_t kept, used;      /* of packed: where a search would start, and what is decoded */
    uint64_t dropped;       /* the bytes of the file before packed */
    uint64_t frame_offset;  /* in the file */
    bool output_is_pending; /* in the decoder */

    struct buffer plain;
    size_t given, sound; /* of plain */

    bool gap_is_due, after_gap;
    struct error gap;
};

struct unpacker *unpacker_create(const struct codec *codec, struct raw_file *file, struct text head)
{
    struct unpacker *unpacker = memory_array(1, sizeof *unpacker);

    unpacker->codec = codec;
    unpacker->state = codec->create();
    unpacker->file = file;
    put_text(&unpacker->packed, head);
    return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    unpacker->codec->destroy(unpacker->state);
    free(unpacker->packed.at);
    free(unpacker->plain.at);
    free(unpacker);
}

static struct text packed_from(const struct unpacker *unpacker, size_t offset)
{
    return text_from(buffer_text(&unpacker->packed), offset);
}

static const char *find_frame(const struct unpacker *unpacker, size_t from)
{
    const struct text rest = packed_from(unpacker, from);

    return memmem(rest.at, rest.len, unpacker->codec->magic, strlen(unpacker->codec->magic));
}

/* What a power cut leaves where a file's new length reached the disk and its data did not. */
static struct text without_zeroed_end(struct text bytes)
{
    size_t len = bytes.len;

    while (len && !bytes.at[len - 1])
        len--;
    if (bytes.len - len >= FEWEST_ZEROS)
        bytes.len = len;
    return bytes;
}

/* Decodes a faulty frame again without what follows it. If it is only cut off, what it holds up to
 * the cut is sound. */
static bool salvage(struct unpacker *unpacker, struct text frame)
{
    struct error ignored = {0};
    enum decoded decoded = DECODED_SOME;

    unpacker->plain.len = unpacker->sound;
    unpacker->codec->reset(unpacker->state);
    frame = without_zeroed_end(frame);
    while (decoded == DECODED_SOME)
        decoded = unpacker->codec->decode(unpacker->state, &frame, &unpacker->plain, &ignored);
    if (decoded == DECODED_FAULT)
        unpacker->plain.len = unpacker->sound;
    return decoded != DECODED_FAULT;
}

/* unpacker->gap holds the cause. */
static void give_up_frame(struct unpacker *unpacker)
{
    const size_t after_start = LESSER(unpacker->kept + 1, unpacker->packed.len);
    const char *next = find_frame(unpacker, after_start);
    struct text frame = packed_from(unpacker, unpacker->kept);

    if (next)
        frame = text_between(frame.at, next);
    if (unpacker->place == IN_FRAME && salvage(unpacker, frame))
        error_set(&unpacker->gap, ERROR_UNKNOWN, "%s data is cut off", unpacker->codec->name);
    error_append(&unpacker->gap, " (the frame at byte %" PRIu64 ")", unpacker->frame_offset);
    unpacker->gap_is_due = !unpacker->after_gap || unpacker->plain.len > unpacker->sound;
    unpacker->after_gap = true;
    unpacker->sound = unpacker->plain.len;
    unpacker->kept = unpacker->used = after_start;
    unpacker->output_is_pending = false;
    unpacker->place = IN_DAMAGE;
}

/* False if that takes more of the file. */
static bool leave_damage(struct unpacker *unpacker)
{
    const char *next = find_frame(unpacker, unpacker->used);
    const size_t rest = unpacker->packed.len - unpacker->used;

    if (next) {
        unpacker->used = (size_t)(next - unpacker->packed.at);
        unpacker->place = BETWEEN_FRAMES;
    } else {
        unpacker->used += rest - LESSER(rest, strlen(unpacker->codec->magic) - 1);
    }
    unpacker->kept = unpacker->used;
    return next;
}

static void decode(struct unpacker *unpacker)
{
    struct text rest = packed_from(unpacker, unpacker->used);

    if (unpacker->place == BETWEEN_FRAMES) {
        unpacker->codec->reset(unpacker->state);
        unpacker->frame_offset = unpacker->dropped + unpacker->used;
        unpacker->place = IN_FRAME;
    }
    const enum decoded decoded =
        unpacker->codec->decode(unpacker->state, &rest, &unpacker->plain, &unpacker->gap);

    if (decoded == DECODED_FAULT) {
        give_up_frame(unpacker);
        return;
    }
    unpacker->used = unpacker->packed.len - rest.len;
    unpacker->output_is_pending = decoded == DECODED_SOME;
    if (decoded == DECODED_FRAME) {
        unpacker->place = BETWEEN_FRAMES;
        unpacker->kept = unpacker->used;
    } else if (unpacker->plain.len - unpacker->sound > MOST_HELD ||
               unpacker->used - unpacker->kept > MOST_HELD) {
        unpacker->place = IN_LONG_FRAME;
    }
    if (unpacker->place == IN_FRAME)
        return;
    if (unpacker->used - unpacker->kept > LOOK_BACK)
        unpacker->kept = unpacker->used - LOOK_BACK;
    unpacker->sound = unpacker->plain.len;
    unpacker->after_gap = false;
}

/* Works on the bytes at hand. False if that takes more of the file. */
static bool advance(struct unpacker *unpacker)
{
    if (unpacker->place == IN_DAMAGE)
        return leave_damage(unpacker);
    if (unpacker->used == unpacker->packed.len && !unpacker->output_is_pending)
        return false;
    decode(unpacker);
    return true;
}

static enum flow read_more(struct unpacker *unpacker, struct error *err)
{
    buffer_drop(&unpacker->packed, unpacker->kept);
    unpacker->dropped += unpacker->kept;
    unpacker->used -= unpacker->kept;
    unpacker->kept = 0;
    const enum flow flow = raw_read(unpacker->file, &unpacker->packed, err);

    if (flow != FLOW_END || unpacker->place == BETWEEN_FRAMES || unpacker->place == IN_DAMAGE)
        return flow;
    error_set(&unpacker->gap, ERROR_UNKNOWN, "%s data is cut off", unpacker->codec->name);
    give_up_frame(unpacker);
    return FLOW_MORE;
}

static void give(struct unpacker *unpacker, struct buffer *out)
{
    const size_t len = LESSER(unpacker->sound - unpacker->given, READ_CHUNK);

    put_bytes(out, unpacker->plain.at + unpacker->given, len);
    unpacker->given += len;
    if (unpacker->given < unpacker->sound)
        return;
    buffer_drop(&unpacker->plain, unpacker->sound);
    unpacker->given = unpacker->sound = 0;
}

enum flow unpacker_read(struct unpacker *unpacker, struct buffer *out, struct error *err)
{
    for (enum flow flow = FLOW_MORE;; flow = read_more(unpacker, err)) {
        if (flow != FLOW_MORE)
            return flow;
        while (unpacker->sound < READ_CHUNK && !unpacker->gap_is_due && advance(unpacker))
            continue;
        if (unpacker->sound) {
            give(unpacker, out);
            return FLOW_MORE;
        }
        if (unpacker->gap_is_due) {
            unpacker->gap_is_due = false;
            error_set(err, ERROR_UNKNOWN, "%s", unpacker->gap.message);
            return FLOW_GAP;
        }
    }
}
