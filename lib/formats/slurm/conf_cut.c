#include "formats/slurm/conf_cut.h"

/* The last line with content, if the text has no line end and no comment shows that line whole. */
static struct text open_line(struct text text)
{
    if (!lacks_line_end(text))
        return text_of("");
    const struct text content = text_trim(text);
    const char *feed = memrchr(content.at, '\n', content.len);
    const struct text line = feed ? text_between(feed, content.at + content.len) : content;

    if (text_contains(line, "#"))
        return text_of("");
    return text_trim(line);
}

static bool fail_half(struct text line, struct error *err)
{
    return FAIL(err, "cut off after \"%.*s\"; if the file is whole, end its last line",
                SHOWN(line));
}

bool conf_check_end(struct text text, const struct statement *last, struct error *err)
{
    const struct text line = open_line(text);

    if (!line.len || !statement_is_container(last))
        return true;
    if (text_ends(line, "=") || text_ends(line, ","))
        return fail_half(line, err);
    if (!statement_get(last, "Nodes").len && !statement_get(last, "Switches").len)
        return fail_half(line, err);
    return true;
}

bool conf_check_yaml_end(struct text text, struct error *err)
{
    const struct text line = open_line(text);

    if (text_ends(line, ":") || text_ends(line, ","))
        return fail_half(line, err);
    if (text_starts(line, "- switch:") || text_starts(line, "- block:"))
        return fail_half(line, err);
    return true;
}

bool conf_is_open(const struct open_files *open, size_t number)
{
    VECTOR_EACH (const struct open_file, file, *open)
        if (file->has_statement && file->end == number + 1)
            return true;
    return false;
}

/* The hosts whose hardware the statement describes. A GPU's line that is cut before its Name looks
 * like a node's. */
static struct text described_hosts(const struct statement *statement)
{
    if (statement->kind == STATEMENT_NODE || statement->kind == STATEMENT_GRES)
        return statement_get(statement, "NodeName");
    return (struct text){0};
}

/* How many of the last lines that describe hosts the cut bears on. */
static size_t count_open(const struct statements *list, const struct open_file *file)
{
    const struct statement *last = file->has_statement ? list->at[file->end - 1] : NULL;
    const size_t before = file->end - file->has_statement;
    const size_t own = last && described_hosts(last).len;

    if (!before || !described_hosts(list->at[before - 1]).len)
        return own;
    /* The line before is not the last word on its hosts if it is the first of a record that
     * scontrol printed, or one of several for their GPUs. */
    if (file->is_indented && !own)
        return 1;
    if (list->at[before - 1]->kind == STATEMENT_GRES && !(last && last->kind == STATEMENT_GRES))
        return own + 1;
    return own;
}

static void note_last_statement(struct reading *reading, const struct statement *last,
                                const char *file_name)
{
    SCOPED struct hostlist members = {0};
    struct error ignored = {0};
    const struct text nodes = statement_get(last, "Nodes");

    /* A GPU's line without NodeName is about every node. */
    if (last->kind == STATEMENT_GRES && !described_hosts(last).len)
        cut_note(reading->cut, file_name, NO_LINE_END, NULL, HARM_GARBLED, HARM_GARBLED);
    if (last->kind != STATEMENT_SWITCH && last->kind != STATEMENT_BLOCK)
        return;
    if (nodes.len && hostlist_parse(reading->store, nodes, &members, &ignored))
        cut_note(reading->cut, file_name, NO_LINE_END, &members, HARM_GARBLED, HARM_NONE);
}

void conf_note_cut(struct reading *reading, const struct statements *list,
                   const struct open_file *file)
{
    SCOPED struct host_lines lines = {0};

    for (size_t i = 0; i < file->end; i++)
        if (described_hosts(list->at[i]).len)
            PUSH(lines, described_hosts(list->at[i]));
    cut_note_lines(reading->cut, reading->store, file->name, &lines, count_open(list, file));
    /* Partitions and states are listed after the nodes. */
    cut_note(reading->cut, file->name, NO_LINE_END, NULL, HARM_NONE, HARM_STATE);
    if (file->end)
        note_last_statement(reading, list->at[file->end - 1], file->name);
}
