#include "formats/nvidia/smi.h"

#include "io/document.h"

static const struct xml *follow(const struct xml *node, struct text path)
{
    struct text name;

    while (node && text_split(&path, '/', &name)) {
        node = node->child;
        while (node && !text_is(name, node->name))
            node = node->next;
    }
    return node;
}

const struct xml *smi_find(const struct xml *node, const char *paths)
{
    const struct xml *found = NULL;
    struct text rest = text_of(paths), path;

    while (!found && text_split(&rest, '|', &path))
        found = follow(node, path);
    return found;
}

struct text smi_value(const struct xml *node, const char *paths)
{
    const struct xml *found = smi_find(node, paths);

    return text_trim(text_of(found ? found->text : ""));
}

bool smi_number(const struct xml *node, const char *paths, uint64_t *number)
{
    const struct text value = smi_value(node, paths);
    size_t digits = 0;

    while (digits < value.len && is_digit(value.at[digits]))
        digits++;
    return text_to_u64((struct text){value.at, digits}, number) && *number <= UINT32_MAX;
}

/* What precedes the first mark, or all of the text. */
static struct text before(struct text text, const char *mark)
{
    const char *end = memmem(text.at, text.len, mark, strlen(mark));

    return end ? text_between(text.at, end) : text;
}

static bool is_message(struct text value)
{
    static const char *const starts[] = {
        "N/A",       "Unknown", "Not ", "GPU is", "GPU requires", "Requested", "Insufficient",
        "Corrupted", "ERR!",    "[",    "??"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(value, starts[i]))
            return true;
    return !value.len;
}

const char *smi_string(struct store *store, const struct xml *node, const char *paths)
{
    /* A note may follow: "610.57.04 [Deprecated; ...]". */
    const struct text value = before(smi_value(node, paths), " [");

    return is_message(value) ? NULL : as_string(store, value);
}

/* An element whose children are still being read. */
struct level {
    struct xml *element;
    struct xml **end; /* where its next child goes */
    size_t indent;
};

static struct level level_open(struct arena *arena, struct text name, struct text value)
{
    struct xml *element = arena_take(arena, sizeof *element);

    *element = (struct xml){.name = arena_copy(arena, name.at, name.len),
                            .text = arena_copy(arena, value.at, value.len)};
    return (struct level){.element = element, .end = &element->child};
}

static struct level level_add(struct arena *arena, struct level *parent, struct text name,
                              struct text value)
{
    const struct level level = level_open(arena, name, value);

    *parent->end = level.element;
    parent->end = &level.element->next;
    return level;
}

struct xml *smi_parse_text(struct arena *arena, struct text text)
{
    SCOPED VECTOR(struct level) open = {0};
    struct text line;

    PUSH(open, level_open(arena, text_of(""), text_of("")));
    for (struct text rest = text; text_line(&rest, &line);) {
        const struct text content = text_trim(line), name = before(content, ": ");

        if (!content.len)
            continue;
        const size_t indent = (size_t)(content.at - line.at);
        const struct text value = text_from(content, LESSER(name.len + 1, content.len));

        /* A message in the margin must not end the record that it interrupts. */
        if (!indent && open.len > 1 && !text_starts(content, "GPU ") &&
            text_starts(text_of(open.at[1].element->name), "GPU "))
            continue;
        while (open.len > 1 && LAST(open).indent >= indent)
            open.len--;
        struct level level = level_add(arena, &LAST(open), text_trim(name), value);

        level.indent = indent;
        level.element->offset = (size_t)(line.at - text.at);
        PUSH(open, level);
    }
    return open.at[0].element;
}

bool smi_is_listed_gpu(struct text line, uint64_t *index)
{
    line = text_trim(line);
    if (!text_starts(line, "GPU "))
        return false;
    return text_to_u64(before(text_from(line, strlen("GPU ")), ": "), index);
}

/* Whether the text stops within the words by which a line of -L is known. */
static bool stops_in_opener(struct text text)
{
    static const char *const openers[] = {"GPU ", "  MIG ", NO_HANDLE};
    const char *feed = memrchr(text.at, '\n', text.len);
    const struct text line = feed ? text_between(feed + 1, text.at + text.len) : text;

    for (size_t i = 0; line.len && i < COUNT_OF(openers); i++)
        if (line.len <= strlen(openers[i]) && memcmp(line.at, openers[i], line.len) == 0)
            return true;
    return false;
}

static struct xml *fail_cut(size_t offset, struct error *err)
{
    error_set(err, ERROR_UNKNOWN, "cut off: the line lacks its UUID");
    error_place(err, offset);
    return NULL;
}

/* The lines are "GPU 0: NAME (UUID: GPU-...)" and "MIG 3g.40gb Device 0: (UUID: MIG-...)". */
struct xml *smi_parse_list(struct arena *arena, struct text text, struct error *err)
{
    static const char mark[] = " (UUID: ";
    const struct text none = text_of("");
    struct level root = level_open(arena, none, none), gpu = {0};
    struct text line, name;
    uint64_t index;

    if (stops_in_opener(text))
        return fail_cut(text.len, err);
    for (struct text rest = text; text_line(&rest, &line);) {
        const bool is_gpu = smi_is_listed_gpu(line, &index);

        line = text_trim(line);
        if (text_starts(line, NO_HANDLE)) {
            gpu = level_add(arena, &root, text_of("gpu"), none);
            level_add(arena, &gpu, text_of("message"), line);
        }
        if (!is_gpu && !(gpu.element && text_starts(line, "MIG ")))
            continue;
        struct text head = before(line, mark);

        if (head.len == line.len || !text_ends(line, ")"))
            return fail_cut((size_t)(line.at - text.at), err);
        const struct text uuid =
            text_between(line.at + head.len + strlen(mark), &line.at[line.len - 1]);
        struct level slice;

        if (is_gpu) {
            text_split(&head, ':', &name);
            gpu = level_add(arena, &root, text_of("gpu"), none);
            level_add(arena, &gpu, text_of("product_name"), head.at ? head : none);
            level_add(arena, &gpu, text_of("uuid"), uuid);
            continue;
        }
        slice = level_add(arena, &gpu, text_of("mig_device"), none);
        level_add(arena, &slice, text_of("profile"), before(text_from(line, strlen("MIG ")), " "));
        level_add(arena, &slice, text_of("uuid"), uuid);
    }
    return root.element;
}
