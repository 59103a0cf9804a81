#include "formats/format.h"

#include "base/hint.h"
#include "formats/advice.h"
#include "formats/hosts/host_evidence.h"
#include "io/abridge.h"
#include "io/schema.h"
#include "io/secrets.h"
#include "io/table.h"

#define ADDRESS_OF_FORMAT(name) &format_##name,

const struct format *const formats[] = {EACH_FORMAT(ADDRESS_OF_FORMAT) NULL};

const char *const record_kind_names[RECORD_KIND_COUNT] = {"nothing", "sets", "jobs", "samples"};

enum record_kind format_reads(const struct format *format)
{
    if (format->read)
        return RECORDS_SETS;
    if (format->jobs && format->jobs->read)
        return RECORDS_JOBS;
    if (format->samples && format->samples->read)
        return RECORDS_SAMPLES;
    return RECORDS_NONE;
}

bool format_writes(const struct format *format, enum record_kind kind)
{
    const bool writes[RECORD_KIND_COUNT] = {
        [RECORDS_SETS] = format->write != NULL,
        [RECORDS_JOBS] = format->jobs && format->jobs->write,
        [RECORDS_SAMPLES] = format->samples && format->samples->write,
    };

    if (kind != RECORDS_NONE)
        return writes[kind];
    return writes[RECORDS_SETS] || writes[RECORDS_JOBS] || writes[RECORDS_SAMPLES];
}

bool format_in_parts(const struct document *head)
{
    for (const struct format *const *format = formats; *format; format++)
        if ((*format)->input == INPUT_LINES && (*format)->recognises && (*format)->recognises(head))
            return true;
    return false;
}

const struct format *format_named(const char *name, bool to_write, struct error *err)
{
    for (const struct format *const *format = formats; *format; format++) {
        if (!string_is(name, (*format)->name))
            continue;
        if (to_write ? format_writes(*format, RECORDS_NONE) : format_reads(*format) != RECORDS_NONE)
            return *format;
        error_set(err, ERROR_UNKNOWN, "the %s format can only be %s", name,
                  to_write ? "read" : "written");
        return NULL;
    }
    error_set(err, ERROR_UNKNOWN, "unknown format \"%s\"%s", name, hint(HINT_FORMAT_NAMES));
    return NULL;
}

static const struct format *first_to_recognise(struct document document)
{
    SCOPED struct buffer room = {0};

    /* Each recogniser would walk all of it. Those of a set and an R look only at the first keys. */
    if (document.is_json && !text_starts(document.text, "{\"rset\":") &&
        !text_starts(document.text, "{\"version\":"))
        document.text = json_abridge(document.text, &room);
    for (const struct format *const *format = formats; *format; format++)
        if ((*format)->recognises && ((*format)->input == INPUT_JSON) == document.is_json &&
            (*format)->recognises(&document))
            return *format;
    if (!document.is_json && format_host_column.recognises(&document))
        return &format_host_column;
    return NULL;
}

static const char *advice_on_options(struct text text)
{
    if (may_be_host_list(text))
        return hint(HINT_FROM_HOSTS_OR_MAP);
    if (looks_delimited(text))
        return hint(HINT_FROM_OR_MAP);
    return hint(HINT_FROM);
}

/* Nearly any word passes for a host's name, so formats of those alone prove nothing. */
static bool starts_listing(struct document document)
{
    if (text_starts(document.text, "{\"") || text_starts(document.text, "{\n"))
        return true;
    const struct format *format = first_to_recognise(document);

    return format && format != &format_hostlist && format != &format_hostfile &&
           format != &format_host_column;
}

/* A program's output below a title. The lines above it may as well be the end of a record whose
 * start is lost, so they are not passed over. */
static bool refuse_title(const struct document *document, struct error *err)
{
    enum { MOST_TITLE_LINES = 4 };
    struct document below = *document;
    struct text line;

    for (size_t i = 1; i <= MOST_TITLE_LINES && text_line(&below.text, &line); i++) {
        if (text_starts(line, " ") || text_contains(line, "="))
            return false;
        if (!below.text.len || is_space(below.text.at[0]) || !starts_listing(below))
            continue;
        error_set(err, ERROR_UNKNOWN,
                  "this starts no known format, but line %zu does; remove what is above it",
                  document->line + i);
        error_place(err, 0);
        return true;
    }
    return false;
}

/* Such a text is not faulty, for nothing is known of it. */
static void refuse_text(const struct document *document, struct error *err)
{
    const char *advice = advice_on_command(document->text);
    struct text start = text_trim(document->text), line = text_of("");

    if (!advice && refuse_title(document, err))
        return;
    /* Its first line may be a part of a job's variables. */
    if (text_contains(start, "    Variable_List = ") || text_starts(start, "Variable_List = ")) {
        error_set(err, ERROR_UNKNOWN, "this has lines of qstat -f, which starts with \"Job Id:\"");
        if (advice)
            error_append(err, "; %s", advice);
        error_place(err, 0);
        return;
    }
    if (may_hold_secrets(document->text)) {
        if (!advice)
            advice = advice_on_copy(document->text);
        error_set(err, ERROR_UNKNOWN,
                  "this starts no known format, and may hold secrets, so it is not quoted; %s",
                  advice ? advice
                         : "if it is a piece of what kubectl or qstat -f printed, give the whole");
        error_place(err, 0);
        return;
    }
    if (looks_delimited(document->text) && !table_map_fits(document, err))
        return;
    const struct text word = unlikely_host(document->text);

    if (!advice)
        advice = advice_on_copy(document->text);
    if (!advice && word.len) {
        error_set(err, ERROR_UNKNOWN,
                  "\"%.*s\" starts no known format, and is unlike a host's name%s",
                  (int)LESSER(word.len, 40), word.at, hint(HINT_FROM_HOSTLIST));
        error_place(err, (size_t)(word.at - document->text.at));
        return;
    }

    text_line(&start, &line);
    error_set(err, ERROR_UNKNOWN, "\"%.*s\" starts no known format", (int)LESSER(line.len, 40),
              line.at);
    if (advice)
        error_append(err, "; %s", advice);
    else
        error_append(err, "%s", advice_on_options(document->text));
    error_place(err, 0);
}

const struct format *format_of(const struct document *document, struct error *err)
{
    const struct format *format = first_to_recognise(*document);

    if (format)
        return format;
    if (document->is_json) {
        struct json json = json_open(document->text, err);
        const char *advice = advice_on_json(document->text);

        json_skip(&json);
        if (advice)
            json_fault(&json, 0, "JSON, but in no known format; %s", advice);
        else
            json_fault(&json, 0, "JSON, but in no known format: a set has an \"rset\" key%s",
                       hint(HINT_FORMATS));
        json_close(&json);
        return NULL;
    }
    refuse_text(document, err);
    return NULL;
}

bool reading_add(struct reading *reading, const struct rset *set)
{
    if (set)
        PUSH(reading->sets, set);
    return set;
}

bool shipped_schema_check(const char *name, struct text json, struct error *err)
{
    SCOPED_ARENA struct arena arena = {0};
    struct schema *schema = schema_from_text(name, shipped_schema(name), err);
    const struct value *value = schema ? value_parse(&arena, json, err) : NULL;
    bool ok = value && schema_check(schema, value, err);

    schema_destroy(schema);
    return ok;
}
