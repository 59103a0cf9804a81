/* Steps over values without checking them. */
#include "io/frame.h"
#include "io/json.h"

struct text json_skim(struct json *json)
{
    if (json_peek(json) < JSON_ARRAY)
        return json_skip(json);
    struct text value = text_between(json->at, json->end);

    value.len = frame_scan(&(struct frame){0}, value);
    if (!value.len)
        return json_skip(json);
    json->at += value.len;
    return value;
}

bool json_find(struct text object, const char *keys, struct text *key, size_t *offset)
{
    struct error ignored;
    struct json json = json_open(object, &ignored);
    bool found = false;

    ignored.collect = NULL;
    JSON_MEMBERS (member, &json) {
        *offset = json_offset(&json);
        for (struct text rest = text_of(keys); !found && text_word(&rest, key);)
            found = text_equal(*key, member.key);
        if (found)
            break;
        if (json_peek(&json) < JSON_ARRAY)
            json_skip(&json);
        else
            json.at += frame_scan(&(struct frame){0}, text_between(json.at, json.end));
    }
    json_close(&json);
    return found;
}
