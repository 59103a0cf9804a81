#include "io/input.h"

#include "io/frame.h"
#include "io/labels.h"
#include "io/source.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_PART = 1 << 16 };

struct input {
    const char *name, *encoding;
    struct table_options *table;
    enum input_kind kind;
    uint64_t size_limit;
    struct source *source;
    struct labels *labels;
    struct buffer bytes;
    size_t used;
    size_t line, column; /* of the first unused byte */
    bool started, ended, gave_part;
    size_t lists;      /* of JSON, that are open around the next object */
    char last_in_list; /* '[', ',', or '}' for any item */
    bool (*wanted_in_parts)(const struct document *head);
    bool (*flush)(void *context, struct error *err);
    void *context;
};

const char *input_name(const char *path)
{
    return string_is(path, "-") ? "stdin" : path;
}

struct input *input_open(const char *path, enum input_kind kind, uint64_t size_limit,
                         const char *encoding, struct error *err)
{
    struct source *source = source_open(path, err);

    if (!source) {
        error_prefix(err, "%s: ", path);
        return NULL;
    }
    struct input *input = memory_array(1, sizeof *input);

    *input = (struct input){.name = input_name(path),
                            .encoding = encoding,
                            .kind = kind,
                            .size_limit = size_limit,
                            .source = source,
                            .line = 1,
                            .column = 1};
    return input;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    source_close(input->source);
    labels_destroy(input->labels);
    free(input->bytes.at);
    free(input);
}

void input_before_waiting(struct input *input, bool (*flush)(void *context, struct error *err),
                          void *context)
{
    input->flush = flush;
    input->context = context;
}

void input_in_parts_if(struct input *input, bool (*wanted)(const struct document *head))
{
    input->wanted_in_parts = wanted;
}

void input_set_table_options(struct input *input, struct table_options *options)
{
    input->table = options;
}

static struct text unused(const struct input *input)
{
    return text_from(buffer_text(&input->bytes), input->used);
}

static void use(struct input *input, size_t len)
{
    position_advance(&input->line, &input->column, (struct text){unused(input).at, len});
    input->used += len;
}

static bool within_limit(const struct input *input, size_t len, struct error *err)
{
    return len <= input->size_limit ||
           FAIL(err, "%s:%zu: above the limit of %" PRIu64 " bytes for one set; see --max-size",
                input->name, input->line, input->size_limit);
}

static bool fill(struct input *input, struct error *err)
{
    struct text rest = unused(input);

    if (!within_limit(input, rest.len, err) || (input->flush && !input->flush(input->context, err)))
        return false;
    if (input->used)
        memmove(input->bytes.at, rest.at, rest.len);
    input->bytes.len = rest.len;
    input->used = 0;
    if (!source_read(input->source, &input->bytes, err))
        return FAIL_IN(err, "%s: ", input->name);
    input->ended = input->bytes.len == rest.len;
    return true;
}

/* Reads until the unused bytes hold a line end past offset from, or the input ends. */
static bool fill_line(struct input *input, size_t from, struct error *err)
{
    while (!input->ended && !memchr(unused(input).at + from, '\n', unused(input).len - from)) {
        from = unused(input).len;
        if (!fill(input, err))
            return false;
    }
    return true;
}

/* Reads until there is something but white space at or after the offset, and moves it there. */
static bool find_content(struct input *input, size_t *offset, struct error *err)
{
    for (;;) {
        struct text rest = unused(input);

        while (*offset < rest.len && is_space(rest.at[*offset]))
            ++*offset;
        if (*offset < rest.len || input->ended)
            return true;
        if (!fill(input, err))
            return false;
    }
}

static enum step give(struct input *input, size_t len, bool is_json, struct document *document,
                      struct error *err)
{
    *document = (struct document){.text = {unused(input).at, len},
                                  .name = input->name,
                                  .encoding = input->encoding,
                                  .table = input->table,
                                  .line = input->line,
                                  .column = input->column,
                                  .is_json = is_json};
    if (!within_limit(input, len, err))
        return STEP_FAILED;
    use(input, len);
    return STEP_MORE;
}

static bool looks_like_fragment(struct text line)
{
    return text_contains(line, "\":") || text_ends(line, "}");
}

/* Whether c may come next, given the lists that are open. */
static bool fits_lists(const struct input *input, char c)
{
    if (c == '{' || c == '[')
        return !input->lists || input->last_in_list != '}';
    return input->lists &&
           (c == ',' ? input->last_in_list == '}' : c == ']' && input->last_in_list != ',');
}

static bool list_is_faulty(const struct input *input, struct error *err)
{
    if (!unused(input).len)
        return FAIL(err, "%s:%zu:%zu: the JSON list is cut off", input->name, input->line,
                    input->column);
    return INVALID(err, "%s:%zu:%zu: expected %s in this JSON list", input->name, input->line,
                   input->column, input->last_in_list == '}' ? "',' or ']'" : "an object");
}

/* Steps past white space, the marks of lists, byte order marks and what a launcher said. */
static bool skip_to_json(struct input *input, struct error *err)
{
    for (;;) {
        size_t len = 0;

        if (!find_content(input, &len, err))
            return false;
        use(input, len);
        if (unused(input).len && fits_lists(input, unused(input).at[0])) {
            const char c = unused(input).at[0];

            input->last_in_list = (char)(c == '{' || c == ']' ? '}' : c);
            if (c == '{')
                return true;
            input->lists = input->lists + (c == '[') - (c == ']');
            use(input, 1);
            continue;
        }
        if (input->lists)
            return list_is_faulty(input, err);
        if (!unused(input).len)
            return true;
        /* Files that each have a byte order mark and no last line end get joined with cat. */
        if (text_starts(unused(input), "\xef\xbb\xbf")) {
            use(input, 3);
            continue;
        }
        if (!fill_line(input, 0, err))
            return false;
        struct text rest = unused(input), line = {0};

        text_line(&rest, &line);
        if (!is_launcher_message(line) || text_contains(line, "{"))
            return FAIL(err, "%s:%zu:%zu: expected a JSON object, found \"%.*s\"%s", input->name,
                        input->line, input->column, (int)LESSER(line.len, 60), line.at,
                        looks_like_fragment(line) ? "; if srun mixed its tasks' output, add -l"
                                                  : "");
        warn_of_line(input->name, input->line, line, err);
        use(input, unused(input).len - rest.len);
    }
}

static enum step next_json(struct input *input, struct document *document, struct error *err)
{
    struct frame frame = {0};
    size_t len;

    if (!skip_to_json(input, err))
        return STEP_FAILED;
    if (!unused(input).len)
        return STEP_END;
    while (!(len = frame_scan(&frame, unused(input))) && !input->ended)
        if (!fill(input, err))
            return STEP_FAILED;
    return give(input, len ? len : unused(input).len, true, document, err);
}

static enum step next_text(struct input *input, struct document *document, struct error *err)
{
    while (!input->ended)
        if (!fill(input, err))
            return STEP_FAILED;
    return unused(input).len ? give(input, unused(input).len, false, document, err) : STEP_END;
}

/* Reads on, and gives the length of the whole lines at hand. The first part is long enough to tell
 * the format by, however slowly it arrives. */
static bool fill_part(struct input *input, size_t *len, struct error *err)
{
    while (!input->gave_part && !input->ended && unused(input).len < FIRST_PART)
        if (!fill(input, err))
            return false;
    if (!fill_line(input, 0, err))
        return false;
    struct text rest = unused(input);

    *len = input->ended ? rest.len
                        : (size_t)((const char *)memrchr(rest.at, '\n', rest.len) - rest.at) + 1;
    return true;
}

static enum step next_part(struct input *input, struct document *document, struct error *err)
{
    size_t len;

    if (!fill_part(input, &len, err))
        return STEP_FAILED;
    if (!len)
        return STEP_END;
    enum step step = give(input, len, false, document, err);

    document->continues = input->gave_part;
    input->gave_part = true;
    return step;
}

static enum step next_labelled(struct input *input, struct document *document, struct error *err)
{
    for (;;) {
        bool ended = input->ended && !unused(input).len;
        enum step step = labels_next(input->labels, ended, document, err);

        if (step != STEP_END || ended)
            return step;
        if (!fill_line(input, 0, err))
            return STEP_FAILED;
        struct text rest = unused(input), line;

        /* srun says that a job is queued even where it labels nothing. */
        if (labels_unused(input->labels) && text_starts(rest, "{")) {
            labels_destroy(input->labels);
            input->labels = NULL;
            input->kind = INPUT_JSON;
            return next_json(input, document, err);
        }
        if (text_line(&rest, &line) && !labels_add(input->labels, line, input->line, err))
            return STEP_FAILED;
        use(input, unused(input).len - rest.len);
    }
}

/* An object or a list of them, and not a host list such as [1-4]n. */
static bool starts_json(struct input *input, size_t offset, bool *is_json, struct error *err)
{
    while (offset < unused(input).len && unused(input).at[offset] == '[') {
        offset++;
        if (!find_content(input, &offset, err))
            return false;
    }
    *is_json = offset < unused(input).len && unused(input).at[offset] == '{';
    return true;
}

/* YAML can have the same look, but names its format. The answer must not depend on how much a
 * read gave, so that name is sought in a fixed length. */
static bool starts_labelled(struct input *input, bool *is_labelled, struct error *err)
{
    const enum look look = look_of_start(unused(input));
    size_t len;

    *is_labelled = look == LOOK_LABELLED;
    if (look != LOOK_LABELLED_OR_YAML)
        return true;
    if (!fill_part(input, &len, err))
        return false;
    len = LESSER(unused(input).len, FIRST_PART);
    *is_labelled = !text_contains((struct text){unused(input).at, len}, "\nrset:");
    return true;
}

static bool start(struct input *input, struct error *err)
{
    size_t offset = 0;
    bool is_json, is_labelled;

    input->started = true;
    if (!find_content(input, &offset, err) || !starts_json(input, offset, &is_json, err))
        return false;
    if (is_json || offset == unused(input).len) {
        const bool is_list = text_starts(text_from(unused(input), offset), "[");

        if (input->kind == INPUT_ANY || (input->kind == INPUT_VALUES && !is_list))
            input->kind = INPUT_JSON;
        return true;
    }
    if (!fill_line(input, offset, err) || !starts_labelled(input, &is_labelled, err))
        return false;
    if (is_labelled) {
        input->labels = labels_create(input->name, input->size_limit);
    } else if (input->kind == INPUT_ANY && input->wanted_in_parts) {
        struct document head = {.name = input->name, .line = 1, .column = 1, .table = input->table};

        if (!fill_part(input, &head.text.len, err))
            return false;
        head.text.at = unused(input).at;
        if (input->wanted_in_parts(&head))
            input->kind = INPUT_LINES;
    }
    return true;
}

enum step input_next(struct input *input, struct document *document, struct error *err)
{
    if (!input->started && !start(input, err))
        return STEP_FAILED;
    if (input->labels)
        return next_labelled(input, document, err);
    if (input->kind == INPUT_LINES)
        return next_part(input, document, err);
    return input->kind == INPUT_JSON ? next_json(input, document, err)
                                     : next_text(input, document, err);
}

bool input_slurp(const char *path, uint64_t size_limit, const char *encoding, struct buffer *text,
                 struct document *document, struct error *err)
{
    struct input *input = input_open(path, INPUT_TEXT, size_limit, encoding, err);

    if (!input)
        return false;
    enum step step = next_text(input, document, err);

    if (step == STEP_END)
        error_set(err, ERROR_UNKNOWN, "%s: no input", input->name);
    *text = input->bytes;
    input->bytes = (struct buffer){0};
    input_close(input);
    return step == STEP_MORE;
}
