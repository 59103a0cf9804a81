#include "io/document.h"

void position_advance(size_t *line, size_t *column, struct text text)
{
    struct text piece = {0};

    while (text_split(&text, '\n', &piece) && text.at) {
        ++*line;
        *column = 1;
    }
    *column += piece.len;
}

/* Only an object counts as a JSON document, but a schema may be asked about any value. */
static bool is_other_json(struct text text)
{
    double number;

    text = text_trim(text);
    if (text_starts(text, "["))
        return text_ends(text, "]");
    if (text_starts(text, "\""))
        return text.len > 1 && text_ends(text, "\"");
    return text_among(text, "true false null") || text_to_double(text, &number);
}

static bool is_in_open_line(const struct document *document, size_t offset)
{
    const struct text rest = text_from(document->text, LESSER(offset, document->text.len));

    if (document->is_json || text_ends(document->text, "\n") || text_contains(rest, "\n"))
        return false;
    return !is_other_json(document->text);
}

/* It looks like a space, so nobody sees the cause. YAML may notice it only a line later. A line of
 * JSON may have one in any string. */
static bool has_no_break_space(const struct document *document, size_t offset)
{
    const size_t place = LESSER(offset, document->text.len);
    struct text rest = text_from(document->text, place), line = rest;
    size_t start = place;

    if (document->is_json)
        return text_starts(rest, "\xc2\xa0");
    for (int line_ends = 0; start; start--)
        if (document->text.at[start - 1] == '\n' && ++line_ends == 2)
            break;
    text_line(&rest, &line);
    return text_contains(text_between(document->text.at + start, line.at + line.len), "\xc2\xa0");
}

bool document_blame(const struct document *document, struct error *err)
{
    size_t line = document->line, column = document->column;

    /* What a cut leaves of a line is no proof that the whole was faulty. */
    if (err->kind == ERROR_INVALID && err->placed && is_in_open_line(document, err->offset)) {
        err->kind = ERROR_UNKNOWN;
        error_append(err, "; is the input cut off?");
    }
    if (err->placed && !strstr(err->message, "no-break") &&
        has_no_break_space(document, err->offset))
        error_append(err, "; there is a no-break space here, or a line above");
    if (err->placed)
        position_advance(&line, &column,
                         (struct text){document->text.at, LESSER(err->offset, document->text.len)});
    if (document->label)
        error_prefix(err, "%s:%zu: output of %s: ", document->name, line, document->label);
    else
        error_prefix(err, "%s:%zu:%zu: ", document->name, line, column);
    err->placed = false;
    return false;
}

void warn_of_open_line(const char *name, size_t line, struct error *err)
{
    error_warn(
        err,
        "%s:%zu: the last line has no line end; if the file is cut off, its last value is short",
        name, line);
}

void document_warn_if_open(const struct document *document, struct error *err)
{
    size_t line = document->line, column = document->column;

    if (!document->text.len || is_space(document->text.at[document->text.len - 1]))
        return;
    position_advance(&line, &column, document->text);
    warn_of_open_line(document->name, line, err);
}

bool text_line(struct text *rest, struct text *line)
{
    if (!rest->len || !text_split(rest, '\n', line))
        return false;
    while (line->len && line->at[line->len - 1] == '\r')
        line->len--;
    return true;
}
