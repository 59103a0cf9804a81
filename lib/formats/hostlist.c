/* Host names: folded in any dialect, or one a line. A whole input is one set of bare hosts. */
#include "formats/format.h"
#include "io/labels.h"

static struct text without_comment(struct text line)
{
    struct text content = {0};

    text_split(&line, '#', &content);
    return text_trim(content);
}

static bool is_mark(char c, bool inside)
{
    return c == ',' || c == '-' || c == ']' ||
           (inside ? c == '/' : c == '_' || c == '.' || c == '[');
}

/* A producer's error message is made of words too, and must not pass for a list of hosts. */
static bool looks_like_hosts(struct text line)
{
    struct text word;
    size_t words = 0, plain_words = 0;

    while (text_word(&line, &word)) {
        bool numbered = false, inside = false;

        for (size_t i = 0; i < word.len; i++) {
            char c = word.at[i];

            if (!is_letter(c) && !is_digit(c) && !is_mark(c, inside))
                return false;
            inside = c == '[' || (inside && c != ']');
            numbered = numbered || is_digit(c) || c == ',';
        }
        words++;
        plain_words += !numbered;
    }
    return words < 2 || !plain_words;
}

static bool recognises(const struct document *document)
{
    struct text name = text_of(document->name), line;
    bool any = false;

    if (text_ends(name, ".zst"))
        name.len -= strlen(".zst");
    if (text_ends(name, ".json") || text_ends(name, ".R") || text_ends(name, ".yaml") ||
        text_ends(name, ".xml"))
        return false;
    for (struct text rest = document->text; text_line(&rest, &line);) {
        line = without_comment(line);
        if (!looks_like_hosts(line) || is_last_word(line) ||
            text_among(line, "null true false [] ---"))
            return false;
        any = any || line.len;
    }
    return any;
}

static bool read_hostlist(struct reading *reading, const struct document *document,
                          struct error *err)
{
    SCOPED struct hostlist hosts = {0};
    struct rset_draft draft = {0};
    struct text line;

    for (struct text rest = document->text; text_line(&rest, &line);)
        if (!hostlist_parse(reading->store, without_comment(line), &hosts, err))
            return error_place(err, (size_t)(line.at - document->text.at));
    hostlist_sort(&hosts);
    RESERVE(draft.runs, hosts.len);
    runs_add_group(&draft.runs, &hosts, NULL, (struct run){.node = node_bare(reading->store)});
    return reading_add(reading, rset_assemble(reading->store, &draft, err));
}

static bool write_hostlist(const struct writing *writing, const struct rset *set,
                           struct buffer *out, struct error *err)
{
    SCOPED struct hostlist hosts = {0};
    size_t start = out->len;

    if (!rset_hosts(set, &hosts, err) || !hostlist_check(&hosts, writing->dialect, err))
        return false;
    put_hostlist(out, &hosts, writing->dialect);
    if (text_contains(text_from(buffer_text(out), start), "#"))
        return FAIL(err, "a host name has a '#', which starts a comment in a list of hosts");
    put_char(out, '\n');
    return true;
}

const struct format format_hostlist = {
    .name = "hostlist",
    .summary = "host names, as Flux, Slurm, pdsh and ClusterShell fold them",
    .input = INPUT_TEXT,
    .recognises = recognises,
    .read = read_hostlist,
    .write = write_hostlist,
    .loses = "everything but the host names",
};
