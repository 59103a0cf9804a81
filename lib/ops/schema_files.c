#include "ops/schema_files.h"

#include "base/limits.h"
#include "io/input.h"

#include <stdlib.h>

/* The keywords that we know, by what their value is. */
static const char one_schema[] =
    "items additionalProperties propertyNames not if then else contains";
static const char schema_lists[] = "allOf anyOf oneOf";
static const char schema_maps[] = "properties patternProperties $defs definitions";
static const char numbers[] = "minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems "
                              "minLength maxLength minProperties maxProperties";
static const char lists[] = "enum required";
static const char strings[] = "$ref pattern";
static const char others[] =
    "type const uniqueItems dependencies dependentRequired $schema $id $comment title "
    "description default examples deprecated readOnly writeOnly format";

/* Rewrites an ECMAScript pattern as a POSIX one. False for what POSIX cannot say. */
static bool translate_pattern(struct text pattern, struct buffer *out)
{
    static const char classes[] = "dws", controls[] = "nrt";
    static const char *const members[] = {"0-9", "A-Za-z0-9_", "[:space:]"};
    bool in_class = false, dash = false;

    for (size_t i = 0; i < pattern.len; i++) {
        char c = pattern.at[i], next = i + 1 < pattern.len ? pattern.at[i + 1] : (char)'\0';

        if (c == '\\' && is_letter(next) && is_one_of((char)(next | 0x20), classes) &&
            (!in_class || next >= 'a')) {
            put_format(out, "%s%s%s",
                       in_class      ? ""
                       : next >= 'a' ? "["
                                     : "[^",
                       members[strchr(classes, next | 0x20) - classes], in_class ? "" : "]");
        } else if (c == '\\' && is_one_of(next, controls)) {
            put_char(out, "\n\r\t"[strchr(controls, next) - controls]);
        } else if (c == '\\' && (is_letter(next) || is_digit(next) || !next)) {
            return false;
        } else if (c == '\\') {
            dash = dash || (in_class && next == '-');
            if (!in_class || next != '-')
                put_format(out, "%s%c%s",
                           in_class                             ? "[."
                           : is_one_of(next, ".[]()*+?{}|^$\\") ? "\\"
                                                                : "",
                           next, in_class ? ".]" : "");
        } else if (!in_class && c == '(' && next == '?') {
            if (!text_starts(text_from(pattern, i), "(?:"))
                return false;
            put_char(out, c);
            i += 2;
        } else {
            put_string(out, in_class && c == ']' && dash ? "-" : "");
            put_char(out, c);
            in_class = c == '[' || (in_class && c != ']');
            dash = dash && in_class;
        }
        i += c == '\\';
    }
    return true;
}

static bool add_pattern(struct schema *schema, struct text pattern, size_t offset,
                        struct error *err)
{
    SCOPED struct buffer posix = {0};
    regex_t *regex = arena_take(&schema->arena, sizeof *regex);

    if (store_number(schema->numbers, pattern, schema->patterns.len) < schema->patterns.len)
        return true;
    if (!translate_pattern(pattern, &posix) ||
        regcomp(regex, buffer_string(&posix), REG_EXTENDED | REG_NOSUB))
        return INVALID_AT(err, offset, "unsupported pattern \"%.*s\"", SHOWN(pattern));
    PUSH(schema->patterns, regex);
    return true;
}

bool schema_matches(struct schema *schema, struct text pattern, struct text text)
{
    SCOPED struct buffer string = {0};
    size_t number = store_number(schema->numbers, pattern, SIZE_MAX);

    put_text(&string, text);
    return number < schema->patterns.len &&
           regexec(schema->patterns.at[number], buffer_string(&string), 0, NULL, 0) == 0;
}

static bool vet(struct schema *schema, const struct value *value, struct error *err);

static bool vet_keyword(struct schema *schema, const struct value *keyword, struct error *err)
{
    struct text key = keyword->key;
    enum json_kind kind = text_among(key, schema_maps) || text_starts(key, "depend") ? JSON_OBJECT
                          : text_among(key, schema_lists) || text_among(key, lists)  ? JSON_ARRAY
                          : text_among(key, numbers)                                 ? JSON_NUMBER
                          : text_among(key, strings)                                 ? JSON_STRING
                                                                                     : JSON_NONE;
    bool has_schemas = text_among(key, schema_maps) || text_among(key, schema_lists);

    if (text_among(key, one_schema))
        return vet(schema, keyword, err);
    if ((!kind || text_starts(key, "depend")) && !text_among(key, others))
        return INVALID_AT(err, keyword->offset, "unsupported schema keyword \"%.*s\"", SHOWN(key));
    if (kind && keyword->kind != kind)
        return INVALID_AT(err, keyword->offset, "schema keyword \"%.*s\" takes %s", SHOWN(key),
                          json_kind_name(kind));
    for (const struct value *item = keyword->items; item && item < keyword->items + keyword->count;
         item++) {
        if (text_is(key, "patternProperties") && !add_pattern(schema, item->key, item->offset, err))
            return false;
        if ((has_schemas || (text_starts(key, "depend") && item->kind != JSON_ARRAY)) &&
            !vet(schema, item, err))
            return false;
    }
    return !text_is(key, "pattern") || add_pattern(schema, keyword->text, keyword->offset, err);
}

static bool vet(struct schema *schema, const struct value *value, struct error *err)
{
    if (value->kind != JSON_OBJECT && value->kind != JSON_BOOL)
        return INVALID_AT(err, value->offset, "%.*s%sa schema is an object, or true or false",
                          SHOWN(value->key), value->key.len ? ": " : "");
    for (size_t i = 0; i < value->count; i++)
        if (!vet_keyword(schema, &value->items[i], err))
            return false;
    return true;
}

static bool blame(const struct schema_file *file, struct error *err)
{
    err->kind = ERROR_UNKNOWN;
    return document_blame(&file->document, err);
}

static const struct schema_file *add_file(struct schema *schema, struct document document,
                                          struct error *err)
{
    struct schema_file *file = arena_take(&schema->arena, sizeof *file);
    struct error plain = {0};

    *file =
        (struct schema_file){document, value_parse(&schema->arena, document.text, &plain), false};
    if (!file->root || !vet(schema, file->root, &plain)) {
        blame(file, &plain);
        error_set(err, ERROR_UNKNOWN, "%s", plain.message);
        return NULL;
    }
    file->ref_hides_siblings =
        text_contains(value_text(value_get(file->root, "$schema")), "draft-0");
    PUSH(schema->files, file);
    return file;
}

static const struct schema_file *load_file(struct schema *schema, const char *path,
                                           struct error *err)
{
    SCOPED struct buffer text = {0};
    struct document document;

    for (size_t i = 0; i < schema->files.len; i++)
        if (string_is(schema->files.at[i]->document.name, path))
            return schema->files.at[i];
    if (!input_slurp(path, LIMIT_DOCUMENT, &text, &document, err))
        return NULL;
    document.name = arena_copy(&schema->arena, path, strlen(path));
    document.text.at = arena_copy(&schema->arena, document.text.at, document.text.len);
    return add_file(schema, document, err);
}

static struct schema *create(void)
{
    struct schema *schema = memory_array(1, sizeof *schema);

    schema->numbers = store_create();
    return schema;
}

static struct schema *kept_if(struct schema *schema, const struct schema_file *file)
{
    if (!file)
        schema_destroy(schema);
    return file ? schema : NULL;
}

struct schema *schema_load(const char *path, struct error *err)
{
    struct schema *schema = create();

    return kept_if(schema, load_file(schema, path, err));
}

struct schema *schema_from_text(const char *name, struct text text, struct error *err)
{
    struct schema *schema = create();

    return kept_if(schema, add_file(schema, (struct document){text, name, NULL, 1, 1, true}, err));
}

void schema_destroy(struct schema *schema)
{
    if (!schema)
        return;
    for (size_t i = 0; i < schema->patterns.len; i++)
        regfree(schema->patterns.at[i]);
    free(schema->patterns.at);
    free(schema->files.at);
    store_destroy(schema->numbers);
    arena_free(&schema->arena);
    free(schema);
}

static struct text base_name(struct text path)
{
    const char *slash = path.len ? memrchr(path.at, '/', path.len) : NULL;

    return slash ? text_between(slash + 1, path.at + path.len) : path;
}

/* A reference to another file means the file of that name beside this one. If this one's name is
 * its "$id" with something before it, such as "v2-cluster.schema.json", the other's may be too. */
static const struct schema_file *load_beside(struct schema *schema, const struct schema_file *file,
                                             struct text address, struct error *err)
{
    struct text path = text_of(file->document.name), name = base_name(path);
    struct text id = base_name(value_text(value_get(file->root, "$id")));
    bool renamed =
        id.len && id.len < name.len && text_equal(text_from(name, name.len - id.len), id);
    const struct schema_file *found = NULL;

    if (text_starts(address, "file:") || text_contains(address, "://"))
        address = base_name(address);
    for (int plain = !renamed; !found && plain <= 1; plain++) {
        SCOPED struct buffer other = {0};

        put_bytes(&other, path.at, path.len - (plain ? name.len : id.len));
        put_text(&other, address);
        found = load_file(schema, buffer_string(&other), err);
    }
    return found;
}

static const struct value *step_into(const struct value *value, struct text token)
{
    SCOPED struct buffer key = {0};
    uint64_t index;

    if (value_is(value, JSON_ARRAY))
        return text_to_u64(token, &index) && index < value->count ? &value->items[index] : NULL;
    for (size_t i = 0; i < token.len; i++)
        put_char(&key, token.at[i] == '~' && i + 1 < token.len ? "~/"[token.at[++i] == '1']
                                                               : token.at[i]);
    return value_find(value, buffer_text(&key));
}

const struct value *schema_follow(struct schema *schema, const struct schema_file **file,
                                  const struct value *reference, struct error *err)
{
    const struct schema_file *from = *file;
    struct text pointer = reference->text, address = {0}, token = {0};

    text_split(&pointer, '#', &address);
    if (address.len && !(*file = load_beside(schema, from, address, err)))
        return NULL;
    const struct value *target = (*file)->root;

    if (text_split(&pointer, '/', &token) && token.len)
        target = NULL;
    while (text_split(&pointer, '/', &token))
        target = step_into(target, token);
    if (value_is(target, JSON_OBJECT) || value_is(target, JSON_BOOL))
        return target;
    INVALID_AT(err, reference->offset, "\"%.*s\" refers to no schema", SHOWN(reference->text));
    blame(from, err);
    return NULL;
}
