#include "formats/format.h"
#include "io/yaml_json.h"

static bool recognises(const struct document *document)
{
    struct text line;

    if (!text_contains(document->text, "rset"))
        return false;
    for (struct text rest = document->text; text_line(&rest, &line);) {
        line = text_trim(line);
        if (text_starts(line, "rset:") || text_starts(line, "\"rset\":") ||
            text_starts(line, "--- {rset:"))
            return true;
    }
    return false;
}

static bool read_one(void *reading, struct text json, struct error *err)
{
    return read_native(reading, json, err);
}

static bool read_yaml(struct reading *reading, const struct document *document, struct error *err)
{
    return yaml_each(document->text, read_one, reading, err);
}

static bool write_yaml(const struct writing *writing, const struct rset *set, struct buffer *out,
                       struct error *err)
{
    SCOPED struct buffer json = {0};
    struct arena arena = {0};

    put_rset(writing->store, &json, set);
    const struct value *value = value_parse(&arena, buffer_text(&json), err);

    if (value)
        put_yaml(out, value);
    arena_free(&arena);
    return value;
}

const struct format format_yaml = {
    .name = "yaml",
    .summary = "the native form as YAML, to read and write by hand",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_yaml,
    .write = write_yaml,
};
