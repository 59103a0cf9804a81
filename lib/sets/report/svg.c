#include "sets/report/svg.h"

#include "io/xml.h"
#include "sets/graph/fabric.h"
#include "sets/report/outline.h"

enum { MOST_CHARS = 60, LEAF_CHARS = 22, MOST_LINK_PICTURES = 8 };

static void open_document(struct buffer *out, size_t width, size_t height)
{
    put_format(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
               "viewBox=\"0 0 %zu %zu\" font-family=\"monospace\" font-size=\"13\">\n",
               width, height, width, height);
    svg_rect(out, 0, 0, width, height, "#fff");
}

void svg_document(struct buffer *out, size_t width, size_t height, struct text body)
{
    open_document(out, width, height);
    put_text(out, body);
    put_string(out, "</svg>\n");
}

void svg_rect(struct buffer *out, size_t x, size_t y, size_t width, size_t height, const char *fill)
{
    put_format(out, "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\" fill=\"%s\"/>\n", x, y,
               width, height, fill);
}

void svg_box(struct buffer *out, size_t x, size_t y, struct svg_extent size, const char *fill)
{
    put_format(out,
               "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\" rx=\"3\" fill=\"%s\" "
               "stroke=\"#777\"/>\n",
               x, y, size.width, size.height, fill);
}

void svg_text(struct buffer *out, size_t x, size_t y, struct text text)
{
    put_format(out, "<text x=\"%zu\" y=\"%zu\">", x, y + 12);
    put_xml(out, text);
    put_string(out, "</text>\n");
}

const char *svg_fill_of(const char *type)
{
    static const char *const fills[][2] = {
        {"socket die group", "#e2e2e2"},
        {"numa", "#d9ead3"},
        {"memory", "#f8d7da"},
        {"core", "#bcd7f0"},
        {"gpu accelerator", "#fbd09a"},
        {"nic", "#ddd0f0"},
        {"disk", "#f5eeb8"},
        {"node", "#f5f5f5"},
    };

    for (size_t i = 0; i < COUNT_OF(fills); i++)
        if (text_among(text_of(type), fills[i][0]))
            return fills[i][1];
    return "#fff";
}

void svg_add_line(struct buffer *out, struct text line, struct svg_extent *size)
{
    SCOPED struct buffer shown = {0};
    size_t len = LESSER(line.len, MOST_CHARS);

    while (len && len < line.len && (line.at[len] & 0xc0) == 0x80)
        len--;
    put_bytes(&shown, line.at, len);
    put_string(&shown, len < line.len ? "..." : "");
    if (!shown.len)
        return;
    svg_text(out, SVG_GAP, size->height, buffer_text(&shown));
    size->width = GREATER(size->width, shown.len * SVG_CHAR + 2 * (size_t)SVG_GAP);
    size->height += SVG_LINE;
}

static bool is_cache(const struct box *box)
{
    return box->type[0] == 'l' && is_digit(box->type[1]);
}

/* A cache's size follows its name; other notes are wrapped beneath it. */
static void add_heading(struct buffer *out, const struct box *box, struct svg_extent *size)
{
    SCOPED struct buffer line = {0};
    struct text rest = text_of(box->note), word;

    if (box->count > 1)
        put_format(&line, "%llu × ", (unsigned long long)box->count);
    put_format(&line, "%s %s", box->type, box->which);
    if (is_cache(box) && rest.len) {
        put_format(&line, " (%s)", box->note);
        rest.len = 0;
    }
    svg_add_line(out, buffer_text(&line), size);
    for (line.len = 0; text_word(&rest, &word); put_text(&line, word)) {
        if (line.len + word.len >= (box->child_count ? MOST_CHARS : LEAF_CHARS)) {
            svg_add_line(out, buffer_text(&line), size);
            line.len = 0;
        }
        put_string(&line, line.len ? " " : "");
    }
    svg_add_line(out, buffer_text(&line), size);
}

/* A tree is walked twice, to measure it and to draw it, so that the drawing need not be held. */
struct drawing {
    VECTOR(struct svg_extent) sizes; /* of the boxes, each before its children */
    size_t drawn;
    struct buffer unwanted;
    struct output *output;
};

/* Returns the box whose children come next, since a chain of caches above each core shares one. */
static const struct box *add_headings(struct buffer *out, const struct box *box,
                                      struct svg_extent *size)
{
    *size = (struct svg_extent){SVG_GAP, SVG_GAP};
    if (!box->type)
        return box;
    add_heading(out, box, size);
    while (is_cache(box) && box->child_count == 1 && is_cache(box->children)) {
        box = box->children;
        add_heading(out, box, size);
    }
    size->height += SVG_GAP;
    return box;
}

struct corner {
    size_t x, y;
};

/* Children stand in rows. Gives this one's place, moves next beyond it, and makes size grow. */
static struct corner place_child(struct svg_extent child, struct corner *next,
                                 struct svg_extent *size)
{
    if (next->x > SVG_GAP && next->x + child.width > SVG_ROW_WIDTH)
        *next = (struct corner){SVG_GAP, size->height};
    const struct corner place = *next;

    next->x += child.width + SVG_GAP;
    size->width = GREATER(size->width, next->x);
    size->height = GREATER(size->height, place.y + child.height + SVG_GAP);
    return place;
}

static struct svg_extent measure_box(struct drawing *drawing, const struct box *box)
{
    const size_t number = drawing->sizes.len;
    struct svg_extent size;

    drawing->unwanted.len = 0;
    box = add_headings(&drawing->unwanted, box, &size);
    struct corner next = {SVG_GAP, size.height};

    PUSH(drawing->sizes, size);
    for (size_t i = 0; i < box->child_count; i++)
        place_child(measure_box(drawing, &box->children[i]), &next, &size);
    return drawing->sizes.at[number] = size;
}

/* Draws at the origin, which the parent has moved. */
static bool draw_box(struct drawing *drawing, const struct box *box, struct error *err)
{
    struct buffer *out = output_buffer(drawing->output);
    struct svg_extent size = drawing->sizes.at[drawing->drawn++];

    if (box->type) {
        const char *fill = box->unavailable ? SVG_UNAVAILABLE : svg_fill_of(box->type);

        put_format(out,
                   "<rect width=\"%zu\" height=\"%zu\" rx=\"3\" fill=\"%s\" stroke=\"#777\"/>\n",
                   size.width, size.height, fill);
    }
    box = add_headings(out, box, &size);
    struct corner next = {SVG_GAP, size.height};

    for (size_t i = 0; i < box->child_count; i++) {
        const struct corner place = place_child(drawing->sizes.at[drawing->drawn], &next, &size);

        put_format(out, "<g transform=\"translate(%zu %zu)\">\n", place.x, place.y);
        if (!draw_box(drawing, &box->children[i], err))
            return false;
        put_string(out, "</g>\n");
    }
    return output_drain_part(drawing->output, err);
}

/* Like nodes have like links, so the first of them stands for all. */
static bool add_links(struct store *store, struct buffer *out, const struct rset *set,
                      struct svg_extent *size, struct error *err)
{
    SCOPED_MAP struct map seen = {0};
    SCOPED struct buffer title = {0};

    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        const struct shape *shape = run->node.profile->shape;
        const uintptr_t key[] = {(uintptr_t)shape,
                                 (uintptr_t)holds_ids(run->node.holds, "gpu", HOLD_IDS)};
        SCOPED_VIEW struct view view = {0};

        if (!shape || !key[1] || seen.len == MOST_LINK_PICTURES || !map_add(&seen, BYTES_OF(key)))
            continue;
        if (!view_open(store, run->node, &view, err))
            return false;
        title.len = 0;
        put_string(&title, "links of node ");
        put_run_name(&title, run);
        svg_add_links(store, out, &view, buffer_text(&title), NULL, size);
    }
    return true;
}

/* The tree would show each switch and adapter of a learned fabric a second time. */
static bool is_learned(const struct fabric *fabric)
{
    ARRAY_EACH (const struct fabric_switch, one, fabric->switches, fabric->switch_count)
        if (one->guid)
            return true;
    return false;
}

static bool draw_set(struct store *store, struct drawing *drawing, const struct rset *set,
                     bool unfold, struct error *err)
{
    const struct fabric *fabric = fabric_of(store, set);
    struct buffer *out = output_buffer(drawing->output);
    SCOPED struct buffer beneath = {0};
    struct svg_extent size = {0};
    const struct box *top = NULL;

    if (!is_learned(fabric)) {
        top = outline_make(store, set, unfold, err);
        if (!top)
            return false;
        size = measure_box(drawing, top);
        if (!add_links(store, &beneath, set, &size, err))
            return false;
    }
    if (fabric->switch_count)
        svg_add_fabric(store, &beneath, set, unfold, &size);
    open_document(out, size.width, size.height);
    if (top && !draw_box(drawing, top, err))
        return false;
    put_text(out, buffer_text(&beneath));
    put_string(out, "</svg>\n");
    return true;
}

bool put_svg(struct store *store, struct output *output, const struct rset *set, bool unfold,
             struct error *err)
{
    struct drawing drawing = {.output = output};
    const bool ok = draw_set(store, &drawing, set, unfold, err);

    memory_release(&drawing.sizes);
    memory_release(&drawing.unwanted);
    return ok;
}
