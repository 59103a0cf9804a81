#include "sets/report/listing.h"
#include "sets/report/outline.h"

enum { MOST_CHARS = 100 };

/* A list that would fill lines is cut after a comma. */
static void put_which(struct buffer *out, const struct box *box, bool unfold)
{
    size_t len = strlen(box->which), cut = !unfold && len > MOST_CHARS ? MOST_CHARS / 2 : 0;

    while (cut && box->which[cut - 1] != ',')
        cut--;
    put_bytes(out, box->which, cut ? cut : len);
    if (cut)
        put_format(out, "... %llu in all", (unsigned long long)box->count);
}

static bool list_box(struct output *output, const struct box *box, size_t depth, bool unfold,
                     struct error *err)
{
    struct buffer *out = output_buffer(output);

    put_format(out, "%*s", (int)(2 * depth), "");
    for (;; box = box->children) {
        put_format(out, "%s%s", box->type, box->which[0] ? " " : "");
        put_which(out, box, unfold);
        if (box->note[0])
            put_format(out, " (%s)", box->note);
        /* A chain of caches above each core fits on one line. */
        if (box->child_count != 1 || box->children->count != box->count ||
            !type_is_structure(box->type))
            break;
        put_string(out, " + ");
    }
    put_char(out, '\n');
    for (size_t i = 0; i < box->child_count; i++)
        if (!list_box(output, &box->children[i], depth + 1, unfold, err))
            return false;
    return output_drain_part(output, err);
}

bool list_tree(struct store *store, struct output *output, const struct rset *set, bool unfold,
               struct error *err)
{
    const struct box *top = outline_make(store, set, unfold, err);

    for (size_t i = 0; top && i < top->child_count; i++)
        if (!list_box(output, &top->children[i], 0, unfold, err))
            return false;
    return top;
}
