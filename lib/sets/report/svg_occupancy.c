#include "io/xml.h"
#include "sets/algebra/algebra.h"
#include "sets/place/available.h"
#include "sets/report/svg.h"

enum { KINDS = 2, WIDTH = 960, MOST_NAMED = 128, MOST_NODES = 100000 };

static const struct kind {
    const char *type, *plural, *held, *free;
} kinds[KINDS] = {{"core", "cores", "#2166ac", "#d5e3f0"}, {"gpu", "GPUs", "#d9730d", "#fbe3c6"}};

struct drawn_node {
    struct run run;
    struct node held, free; /* either may have no holds */
    bool unavailable;
    const char *group;
    size_t order;
    uint64_t has[KINDS], holds[KINDS], frees[KINDS];
};

NAMED_VECTOR(drawn_nodes, struct drawn_node);

static int by_group(const void *left, const void *right)
{
    const struct drawn_node *a = left, *b = right;

    return a->group != b->group ? natural_compare(a->group, b->group) : ORDER(a->order, b->order);
}

static const char *group_of(struct store *store, const struct attrs *within)
{
    for (size_t i = 0; i < attrs_count(within); i++)
        if (text_starts(text_of(within->at[i].key), "rack:"))
            return within->at[i].key;
    return within ? within->at[0].key : atom_of(store, "");
}

struct node_key {
    uint64_t family, number, rank;
};

static struct node_key key_of(struct run one)
{
    return (struct node_key){(uintptr_t)one.family, one.family ? one.first : 0, one.rank};
}

/* Maps each node to its run. */
static struct map index_of(const struct rset *part)
{
    struct map index = {0};

    for (size_t i = 0; i < part->run_count; i++) {
        for (uint32_t n = 0; n < part->runs[i].count; n++) {
            const struct node_key key = key_of(run_slice(part->runs[i], n, 1));

            map_index(&index, BYTES_OF(key), i);
        }
    }
    return index;
}

static struct node node_in(const struct rset *part, const struct map *index, struct run one)
{
    const struct node_key key = key_of(one);
    const size_t found = map_find(index, BYTES_OF(key));

    return found == MAP_ABSENT ? (struct node){0} : part->runs[found].node;
}

/* held and free are parts of cluster, with the same names and ranks. */
static void add_nodes(struct store *store, struct drawn_nodes *nodes, const struct rset *cluster,
                      const struct rset *held, const struct rset *free)
{
    SCOPED_MAP struct map held_index = index_of(held);
    SCOPED_MAP struct map free_index = index_of(free);

    for (size_t i = 0; i < cluster->run_count; i++) {
        for (uint32_t n = 0; n < cluster->runs[i].count; n++) {
            struct drawn_node drawn = {.run = run_slice(cluster->runs[i], n, 1),
                                       .order = nodes->len};

            drawn.group = group_of(store, drawn.run.node.profile->within);
            drawn.held = node_in(held, &held_index, drawn.run);
            drawn.free = node_in(free, &free_index, drawn.run);
            drawn.unavailable = node_is_unavailable(cluster, drawn.run.node);
            PUSH(*nodes, drawn);
        }
    }
}

static bool measure(struct store *store, struct drawn_node *drawn, struct error *err)
{
    for (size_t k = 0; k < KINDS; k++) {
        const char *type = atom_of(store, kinds[k].type);

        if (!node_amount(store, drawn->run.node, type, &drawn->has[k], err))
            return run_blame(&drawn->run, err);
        if (drawn->held.holds && !node_amount(store, drawn->held, type, &drawn->holds[k], err))
            return run_blame(&drawn->run, err);
        if (drawn->free.holds && !node_amount(store, drawn->free, type, &drawn->frees[k], err))
            return run_blame(&drawn->run, err);
    }
    return true;
}

/* How many are neither held nor free. */
static uint64_t count_unavailable(const struct drawn_node *drawn, size_t kind)
{
    return drawn->has[kind] - LESSER(drawn->has[kind], drawn->holds[kind] + drawn->frees[kind]);
}

/* Returns the bottom. */
static size_t draw_legend(struct buffer *out, const struct drawn_nodes *nodes)
{
    SCOPED struct buffer label = {0};
    size_t unavailable = 0, partly = 0, bottom = 40;

    for (size_t k = 0; k < KINDS; k++) {
        unsigned long long has = 0, holds = 0;
        size_t x = SVG_GAP + k * WIDTH / KINDS;

        for (size_t i = 0; i < nodes->len; i++) {
            has += nodes->at[i].has[k];
            holds += nodes->at[i].holds[k];
        }
        if (!has)
            continue;
        label.len = 0;
        put_format(&label, "%llu of %llu %s held", holds, has, kinds[k].plural);
        svg_rect(out, x, SVG_GAP, 14, 14, kinds[k].free);
        svg_text(out, x + 20, SVG_GAP, text_of("free"));
        svg_rect(out, x + 68, SVG_GAP, 14, 14, kinds[k].held);
        svg_text(out, x + 88, SVG_GAP, buffer_text(&label));
    }
    for (const struct drawn_node *drawn = nodes->at; drawn < nodes->at + nodes->len; drawn++) {
        unavailable += drawn->unavailable;
        partly +=
            !drawn->unavailable && (count_unavailable(drawn, 0) || count_unavailable(drawn, 1));
    }
    if (!unavailable && !partly)
        return bottom;
    label.len = 0;
    put_format(&label, "%zu of %zu nodes unavailable", unavailable, nodes->len);
    if (partly)
        put_format(&label, ", and parts of %zu", partly);
    svg_rect(out, SVG_GAP, SVG_GAP + SVG_LINE + 2, 14, 14, SVG_UNAVAILABLE);
    svg_text(out, SVG_GAP + 20, SVG_GAP + SVG_LINE + 2, buffer_text(&label));
    return bottom + SVG_LINE;
}

static void draw_node(struct buffer *out, const struct drawn_node *drawn, size_t x, size_t y,
                      size_t width, size_t height, bool named)
{
    SCOPED struct buffer name = {0};
    size_t bars = drawn->has[1] ? 2 : 1;

    put_run_name(&name, &drawn->run);
    put_string(out, "<g><title>");
    put_xml(out, buffer_text(&name));
    for (size_t k = 0; k < bars; k++)
        put_format(out, ", %llu of %llu %s", (unsigned long long)drawn->holds[k],
                   (unsigned long long)drawn->has[k], kinds[k].plural);
    if (drawn->unavailable)
        put_string(out, ", unavailable");
    for (size_t k = 0; !drawn->unavailable && k < bars; k++)
        if (count_unavailable(drawn, k))
            put_format(out, ", %llu %s unavailable",
                       (unsigned long long)count_unavailable(drawn, k), kinds[k].plural);
    put_string(out, "</title>\n");
    if (named) {
        svg_text(out, x, y, buffer_text(&name));
        y += SVG_LINE;
        height -= SVG_LINE;
    }
    height /= bars;
    for (size_t k = 0; k < bars; k++, y += height) {
        /* Only a full node looks full, and only a free one free. */
        size_t filled = drawn->holds[k] * width / GREATER(drawn->has[k], 1);
        size_t grey = count_unavailable(drawn, k) * width / GREATER(drawn->has[k], 1);
        const bool only_grey = drawn->unavailable || (grey && !drawn->frees[k]);

        svg_rect(out, x, y, width, height, only_grey ? SVG_UNAVAILABLE : kinds[k].free);
        if (!only_grey && count_unavailable(drawn, k))
            svg_rect(out, x, y, GREATER(filled + grey, 1), height, SVG_UNAVAILABLE);
        if (drawn->holds[k])
            svg_rect(out, x, y, GREATER(filled, 1), height, kinds[k].held);
    }
    put_string(out, "</g>\n");
}

/* Groups are blocks that flow like words. Returns the bottom. */
static size_t draw_nodes(struct buffer *out, const struct drawn_nodes *nodes, size_t top)
{
    SCOPED struct buffer name = {0};
    bool named = nodes->len <= MOST_NAMED;
    size_t width = 72, height = 44, gap = SVG_GAP, left = SVG_GAP, bottom = top;

    if (!named) {
        width = height = nodes->len <= 2500 ? 16 : 6;
        gap = width / 6;
    }
    for (size_t i = 0; named && i < nodes->len; i++) {
        name.len = 0;
        put_run_name(&name, &nodes->at[i].run);
        width = GREATER(width, name.len * SVG_CHAR);
    }
    for (size_t start = 0, end = 0; start < nodes->len; start = end) {
        struct text group = atom_text(nodes->at[start].group);

        while (end < nodes->len && nodes->at[end].group == group.at)
            end++;
        size_t columns = LESSER(end - start, GREATER((WIDTH - SVG_GAP) / (width + gap), 1));

        if (!named && (end - start) * 8 <= nodes->len)
            columns = LESSER(columns, 140 / (width + gap));
        size_t block = GREATER(columns * (width + gap), group.len * SVG_CHAR);

        if (left > SVG_GAP && left + block > WIDTH) {
            left = SVG_GAP;
            top = bottom;
        }
        svg_text(out, left, top, group);
        for (size_t i = 0; i < end - start; i++) {
            size_t y = top + (group.len ? SVG_LINE + gap / 2 : 0) + i / columns * (height + gap);

            draw_node(out, &nodes->at[start + i], left + i % columns * (width + gap), y, width,
                      height, named);
            bottom = GREATER(bottom, y + height + SVG_LINE);
        }
        left += block + SVG_LINE;
    }
    return bottom;
}

/* A square for each core and GPU, unless their ids are not known. Returns the bottom. */
static size_t draw_ids(struct store *store, struct buffer *out, const struct drawn_node *drawn,
                       size_t y)
{
    enum { STEP = 38, COLUMNS = 24 };

    for (size_t k = 0; k < KINDS; k++) {
        const char *type = atom_of(store, kinds[k].type);
        const struct idset *all, *held = NULL, *free = NULL;
        struct error ignored = {0};
        size_t i = 0;

        if (drawn->has[k] > MOST_NODES || !node_ids(store, drawn->run.node, type, &all, &ignored))
            continue;
        if (drawn->held.holds && !node_ids(store, drawn->held, type, &held, &ignored))
            continue;
        if (drawn->free.holds && !node_ids(store, drawn->free, type, &free, &ignored))
            continue;
        IDSET_EACH (walk, all) {
            size_t left = SVG_GAP + i % COLUMNS * STEP, top = y + i / COLUMNS * STEP;
            bool taken = idset_has(held, walk.id);
            const char *idle = idset_has(free, walk.id) ? kinds[k].free : SVG_UNAVAILABLE;

            svg_rect(out, left, top, STEP - 3, STEP - 3, taken ? kinds[k].held : idle);
            put_format(out, "<text x=\"%zu\" y=\"%zu\" text-anchor=\"middle\"%s>%u</text>\n",
                       left + 17, top + 22, taken ? " fill=\"#fff\"" : "", (unsigned)walk.id);
            i++;
        }
        y += (i + COLUMNS - 1) / COLUMNS * STEP + SVG_GAP;
    }
    return y;
}

bool put_occupancy(struct store *store, struct buffer *out, const struct rset *const *sets,
                   size_t count, const struct rset *cluster, struct error *err)
{
    SCOPED struct drawn_nodes nodes = {0};
    SCOPED struct buffer body = {0};
    struct operand taken;

    if (rset_node_count(cluster) > MOST_NODES)
        return FAIL(err, "cannot draw more than %d nodes; choose some with rfilter", MOST_NODES);
    if (!operand_make(store, sets, count, (struct matching){0}, &taken, err))
        return false;
    const struct rset *held = rset_combine(store, SET_INTERSECT, cluster, &taken,
                                           (struct matching){.warn_of_excess = true}, err);

    if (!held)
        return false;
    const struct rset *rest =
        rset_combine(store, SET_SUBTRACT, cluster, &taken, (struct matching){0}, err);
    const struct rset *free = rest ? rset_available(store, rest, NULL, err) : NULL;

    if (!free)
        return false;
    add_nodes(store, &nodes, cluster, held, free);
    for (size_t i = 0; i < nodes.len; i++)
        if (!measure(store, &nodes.at[i], err))
            return false;
    SORT(nodes, by_group);
    const size_t top = draw_legend(&body, &nodes);
    size_t bottom = draw_nodes(&body, &nodes, top);

    if (nodes.len == 1)
        bottom = draw_ids(store, &body, nodes.at, bottom);
    svg_document(out, WIDTH, bottom, buffer_text(&body));
    return true;
}
