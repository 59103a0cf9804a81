#include "io/labels.h"

#include "base/store.h"
#include "io/frame.h"

#include <stdlib.h>

/* srun cuts lines at this length, so a label's pieces are rejoined. */
enum { SRUN_FRAGMENT = 1024 };

struct task {
    const char *label;
    struct buffer json, text;
    struct frame frame;
    size_t json_line, text_line;
    size_t given; /* the length of the document handed out last */
};

struct labels {
    const char *file_name;
    uint64_t size_limit;
    struct store *names;
    VECTOR(struct task) tasks;
    size_t current; /* the task of the last line */
    size_t drained;
    bool any_json;
};

static bool split_label(struct text line, struct text *label, struct text *rest)
{
    size_t start = 0;

    while (start < line.len && line.at[start] == ' ')
        start++;
    size_t end = start;

    while (end < line.len &&
           (is_letter(line.at[end]) || is_digit(line.at[end]) || is_one_of(line.at[end], "._-@+")))
        end++;
    if (end == start || end == line.len || line.at[end] != ':' ||
        (end + 1 < line.len && line.at[end + 1] != ' '))
        return false;
    *label = (struct text){line.at + start, end - start};
    *rest = text_from(line, LESSER(end + 2, line.len));
    return true;
}

static bool is_launcher(struct text label)
{
    return text_among(label,
                      "srun salloc sbatch slurmstepd clush flux-exec flux-job ssh Warning") ||
           text_starts(label, "pdsh@") || text_starts(label, "slurmstepd-");
}

bool looks_labelled(struct text head)
{
    struct text rest = head, line = {0}, label, payload;

    while (text_line(&rest, &line) && !text_trim(line).len)
        continue;
    /* YAML has the same look, but names its format. */
    return split_label(line, &label, &payload) && payload.len &&
           !text_among(label, "rset version") && !text_contains(head, "\nrset:") &&
           !text_among(label, "job starttime expiration attrs shapes nodes resources edges");
}

struct labels *labels_create(const char *file_name, uint64_t size_limit)
{
    struct labels *labels = memory_array(1, sizeof *labels);

    labels->file_name = file_name;
    labels->size_limit = size_limit;
    labels->names = store_create();
    return labels;
}

void labels_destroy(struct labels *labels)
{
    if (!labels)
        return;
    for (size_t i = 0; i < labels->tasks.len; i++) {
        free(labels->tasks.at[i].json.at);
        free(labels->tasks.at[i].text.at);
    }
    free(labels->tasks.at);
    store_destroy(labels->names);
    free(labels);
}

static struct task *find_task(struct labels *labels, struct text label)
{
    labels->current = store_number(labels->names, label, labels->tasks.len);
    if (labels->current == labels->tasks.len)
        PUSH(labels->tasks, (struct task){.label = atom(labels->names, label)});
    return &labels->tasks.at[labels->current];
}

bool labels_add(struct labels *labels, struct text line, size_t number, struct error *err)
{
    struct text label, payload;

    if (!text_trim(line).len)
        return true;
    bool labelled = split_label(line, &label, &payload);

    if (!labelled && (text_contains(line, "\":") || text_contains(line, "{")))
        return FAIL(err, "%s:%zu: a line without a label among labelled ones", labels->file_name,
                    number);
    if (!labelled || is_launcher(label)) {
        error_warn(err, "%s:%zu: %.*s", labels->file_name, number, (int)LESSER(line.len, 400),
                   line.at);
        return true;
    }
    struct task *task = find_task(labels, label);

    if (task->json.len || text_starts(payload, "{")) {
        if (!task->json.len)
            task->json_line = number;
        /* JSON needs no line ends, so its fragments join wherever they were cut. */
        put_text(&task->json, payload);
        labels->any_json = true;
    } else {
        if (!task->text.len)
            task->text_line = number;
        put_text(&task->text, payload);
        if (payload.len != SRUN_FRAGMENT)
            put_char(&task->text, '\n');
    }
    if (task->json.len + task->text.len > labels->size_limit)
        return FAIL(err, "%s:%zu: the output of %s is above the size limit; see --max-size",
                    labels->file_name, number, task->label);
    return true;
}

static enum step give(const struct labels *labels, const struct task *task, struct text text,
                      bool is_json, struct document *document)
{
    *document = (struct document){.text = text,
                                  .name = labels->file_name,
                                  .label = task->label,
                                  .line = is_json ? task->json_line : task->text_line,
                                  .column = 1,
                                  .is_json = is_json};
    return STEP_MORE;
}

static enum step next_json(struct labels *labels, struct document *document)
{
    struct task *task = &labels->tasks.at[labels->current];

    if (task->given) {
        struct buffer rest = {0};

        put_text(&rest, text_trim(text_from(buffer_text(&task->json), task->given)));
        free(task->json.at);
        task->json = rest;
    }
    task->given = frame_scan(&task->frame, buffer_text(&task->json));
    if (!task->given)
        return STEP_END;
    return give(labels, task, (struct text){task->json.at, task->given}, true, document);
}

enum step labels_next(struct labels *labels, bool ended, struct document *document,
                      struct error *err)
{
    if (labels->tasks.len && next_json(labels, document) == STEP_MORE)
        return STEP_MORE;
    while (ended && labels->drained < labels->tasks.len) {
        const struct task *task = &labels->tasks.at[labels->drained++];
        struct text text = buffer_text(&task->text), line;

        /* The reader of an unfinished document says where it is cut off. */
        if (task->json.len)
            return give(labels, task, buffer_text(&task->json), true, document);
        if (!labels->any_json && text_to_u64(text_trim(text), &(uint64_t){0})) {
            error_set(
                err, ERROR_UNKNOWN,
                "%s:%zu: a number after \"%s: \" is no host name; a count goes without the space",
                labels->file_name, task->text_line, task->label);
            return STEP_FAILED;
        }
        if (!labels->any_json && text_trim(text).len)
            return give(labels, task, text, false, document);
        while (text_line(&text, &line))
            if (line.len)
                error_warn(err, "%s:%zu: %s said: %.*s", labels->file_name, task->text_line,
                           task->label, (int)LESSER(line.len, 400), line.at);
    }
    return STEP_END;
}
