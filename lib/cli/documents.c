#include "cli/documents.h"

#include "io/encoding.h"

enum {
    MOST_NAMED = 10,     /* places of damage; a gather names each of its hosts */
    MOST_IN_A_ROW = 1000 /* beyond that the input is no damaged history, but something else */
};

struct walk {
    struct cli *cli;
    struct input *input;
    const struct format *format; /* if it has been looked up */
    document_fn *each;
    void *context;
    const bool *unreadable; /* NULL if damage ends the reading */
    bool any;
    size_t faults_in_a_row;
};

static bool flush_output(void *context, struct error *err)
{
    const struct cli *cli = context;

    return !cli->output || output_flush(cli->output, err);
}

static bool check_text(struct walk *walk, const struct document *document, struct error *err)
{
    struct error ignored = {0};

    /* Only the first part of a text shows its format, and a later one may need it. */
    if (!document->continues && (document->is_mended || input_is_in_parts(walk->input)))
        walk->format = walk->cli->from ? walk->cli->from : format_of(document, &ignored);
    if (!document->is_mended || (walk->format && walk->format->has_free_text))
        return true;
    return document_refuse_mended(document, err);
}

static void note_damage(struct damage *damage, const char *label, const char *message)
{
    if (label || damage->places - damage->labels.len < MOST_NAMED)
        cli_say(message);
    else
        damage->unnamed++;
    if (label)
        PUSH(damage->labels, arena_copy(&damage->names, label, strlen(label)));
    damage->places++;
}

static bool pass_damage(struct walk *walk, const char *label, struct error *err)
{
    struct damage *damage = &walk->cli->damage;

    if (!walk->unreadable || !input_resume(walk->input))
        return false;
    if (++walk->faults_in_a_row > MOST_IN_A_ROW && !label)
        return false;
    /* Faults with no sound record between them are one place. */
    if (label || walk->faults_in_a_row == 1)
        note_damage(damage, label, err->message);
    *err = (struct error){.warn = err->warn, .collect = err->collect, .context = err->context};
    return true;
}

/* STEP_MORE also after damage that has been stepped over. */
static enum step take_next(struct walk *walk, struct error *err)
{
    struct document document;
    const enum step step = input_next(walk->input, &document, err);

    if (step == STEP_END)
        return step;
    if (step == STEP_MORE && check_text(walk, &document, err)) {
        if (walk->each(walk->cli, walk->context, &document, err)) {
            walk->any = true;
            walk->faults_in_a_row = 0;
            return STEP_MORE;
        }
        if (!walk->unreadable || !*walk->unreadable)
            return STEP_FAILED;
    }
    const char *label = step == STEP_MORE ? document.label : NULL;

    return pass_damage(walk, label, err) ? STEP_MORE : STEP_FAILED;
}

static bool walk_file(struct walk *walk, const char *path, enum input_kind kind, struct error *err)
{
    struct cli *cli = walk->cli;
    enum step step;

    walk->input = input_open(path, kind, cli->size_limit, cli->encoding, err);
    if (!walk->input)
        return false;
    input_before_waiting(walk->input, flush_output, cli);
    input_set_table_options(walk->input, &cli->table);
    input_in_parts_if(walk->input, format_in_parts);
    while ((step = take_next(walk, err)) == STEP_MORE)
        continue;
    input_close(walk->input);
    return step == STEP_END;
}

bool cli_each_document(struct cli *cli, const char *path, enum input_kind kind, document_fn *each,
                       void *context, bool *any, struct error *err)
{
    struct walk walk = {.cli = cli, .each = each, .context = context};
    const bool ok = walk_file(&walk, path, kind, err);

    *any = walk.any;
    return ok;
}

bool cli_each_sound_document(struct cli *cli, const char *path, enum input_kind kind,
                             document_fn *each, void *context, const bool *unreadable, bool *any,
                             struct error *err)
{
    struct walk walk = {.cli = cli, .each = each, .context = context, .unreadable = unreadable};
    const bool ok = walk_file(&walk, path, kind, err);

    *any = walk.any;
    return ok;
}

bool cli_end_damage(struct cli *cli, bool ok, struct error *err)
{
    struct damage *damage = &cli->damage;

    memory_release(&damage->labels);
    arena_free(&damage->names);
    if (!damage->places)
        return ok;
    if (!ok && err->message[0])
        cli_say(err->message);
    if (damage->unnamed)
        return FAIL(err, "%zu more places are damaged", damage->unnamed);
    return FAIL(err, "%s", "");
}
