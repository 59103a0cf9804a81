#include "io/abridge.h"

#include "io/frame.h"
#include "io/json.h"

enum { LONG_VALUE = 16 << 10, LEVELS = 3 };

struct abridger {
    struct json json;
    struct buffer *out;
    const char *copied; /* the source is dealt with up to here */
};

/* Steps past a value without judging what is in it. */
static void leap(struct json *json)
{
    if (json_peek(json) < JSON_ARRAY) {
        json_skip(json);
        return;
    }
    const size_t len = frame_scan(&(struct frame){0}, text_between(json->at, json->end));

    json->at += len;
    json->failed = !len;
}

static void abridge_value(struct abridger *abridger)
{
    struct json *json = &abridger->json;
    const enum json_kind kind = json_peek(json);
    const char *start = json->at;

    if (kind == JSON_OBJECT && json->depth < LEVELS) {
        JSON_MEMBERS (member, json)
            abridge_value(abridger);
        return;
    }
    leap(json);
    if (json->failed || kind < JSON_ARRAY || json->at - start < LONG_VALUE)
        return;
    const char *closer = json->at - 1;

    json->at = start + 1;
    if (kind == JSON_ARRAY)
        leap(json);
    put_text(abridger->out, text_between(abridger->copied, json->at));
    abridger->copied = closer;
    json->at = closer + 1;
}

struct text json_abridge(struct text object, struct buffer *room)
{
    if (object.len < LONG_VALUE)
        return object;
    struct error ignored = {0};
    struct abridger abridger = {json_open(object, &ignored), room, object.at};

    abridge_value(&abridger);
    json_close(&abridger.json);
    if (abridger.json.failed || !room->len)
        return object;
    put_text(room, text_between(abridger.copied, object.at + object.len));
    return buffer_text(room);
}
