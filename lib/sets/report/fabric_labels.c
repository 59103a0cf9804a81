#include "sets/report/fabric_labels.h"

#include <math.h>

enum { BOX_CHARS = 100, NAME_CHARS = 64, MOST_LINES = 3 };

/* How much of the text fits: up to a space or a comma between names if it can, and whole
 * characters. */
static size_t fitting(struct text text, size_t width)
{
    size_t len = width;

    if (text.len <= width)
        return text.len;
    for (size_t end = width; end > width / 2; end--)
        if (text.at[end - 1] == ' ' || (text.at[end - 1] == ',' && !is_digit(text.at[end])))
            return end;
    while ((text.at[len] & 0xc0) == 0x80)
        len--;
    return len;
}

static void add_lines(struct store *store, struct text text, size_t width, size_t most,
                      struct label *lines)
{
    SCOPED struct buffer visible = {0};

    put_visible(&visible, text);
    for (struct text rest = buffer_text(&visible); rest.len && most; most--) {
        SCOPED struct buffer line = {0};

        put_bytes(&line, rest.at, fitting(rest, width));
        rest = text_from(rest, line.len);
        if (rest.len && most == 1)
            put_string(&line, "...");
        PUSH(*lines, atom(store, buffer_text(&line)));
    }
}

void wrap_label(struct store *store, struct text text, size_t width, struct label *lines)
{
    add_lines(store, text, width, MOST_LINES, lines);
}

static void put_counted(struct buffer *out, size_t count, const char *one, const char *several)
{
    put_separator(out, ", ");
    put_format(out, "%zu %s", count, count == 1 ? one : several);
}

/* Appends the name to the list, or to out if it cannot be folded as a host's can. */
static void add_name(struct store *store, const char *name, struct hostlist *list,
                     struct buffer *out)
{
    struct error ignored = {0};
    struct span span;

    if (host_parse(store, text_of(name), &span, &ignored)) {
        hostlist_add(list, span);
        return;
    }
    put_separator(out, ",");
    put_string(out, name);
}

static void put_folded(struct buffer *out, struct hostlist *list)
{
    if (list->len)
        put_separator(out, ",");
    put_sorted_hosts(out, list, DIALECT_FLUX);
}

static void add_heading(const struct spread_index *index, const struct switch_box *box,
                        struct label *lines)
{
    SCOPED struct hostlist names = {0};
    SCOPED struct buffer line = {0};

    ARRAY_EACH (const struct laid_switch, laid, box->first, box->count)
        add_name(index->store, laid->is->shared->name, &names, &line);
    put_folded(&line, &names);
    add_lines(index->store, buffer_text(&line), NAME_CHARS, 1, lines);
}

static void put_load(struct buffer *out, const struct spread_index *index,
                     const struct switch_box *box)
{
    size_t hosts = 0, up = 0, down = 0, across = 0;
    double worst = NAN;

    ARRAY_EACH (const struct laid_switch, laid, box->first, box->count) {
        hosts += laid->is->host_links;
        worst = fmax(worst, leaf_load_of(index, laid->is).oversubscription);
        ARRAY_EACH (const struct fabric_link, link, laid->is->links, laid->is->link_count) {
            up += link_is_uplink(laid->is, link);
            down += link->peer && link->peer->tier < laid->is->tier;
            across += link->peer && link->peer->tier == laid->is->tier;
        }
    }
    if (box->count > 1)
        put_counted(out, box->count, "switch", "switches");
    if (up)
        put_counted(out, up, "up", "up");
    if (across)
        put_counted(out, across, "across", "across");
    if (down + hosts)
        put_counted(out, down + hosts, "down", "down");
    if (!isnan(worst))
        put_format(out, ", %s%.2f:1", box->count > 1 ? "at worst " : "", worst);
}

static void put_hosts(struct buffer *out, struct store *store, const struct switch_box *box)
{
    SCOPED struct hostlist hosts = {0};
    size_t adapters = 0;

    ARRAY_EACH (const struct laid_switch, laid, box->first, box->count) {
        ARRAY_EACH (const struct fabric_link, link, laid->is->links, laid->is->link_count) {
            adapters += link->kind == PEER_ADAPTER;
            if (link->kind == PEER_NODE)
                add_name(store, link->far->host, &hosts, out);
        }
    }
    put_folded(out, &hosts);
    if (adapters)
        put_counted(out, adapters, "unknown host", "unknown hosts");
}

void box_label(const struct spread_index *index, const struct switch_box *box, struct label *lines)
{
    SCOPED struct buffer line = {0};

    add_heading(index, box, lines);
    put_load(&line, index, box);
    PUSH(*lines, atom(index->store, buffer_text(&line)));
    line.len = 0;
    put_hosts(&line, index->store, box);
    wrap_label(index->store, buffer_text(&line), BOX_CHARS, lines);
}

void put_column_heading(struct buffer *out, const struct fabric *fabric, size_t column,
                        size_t switches)
{
    if (fabric->tier_count == 1)
        put_counted(out, switches, "switch", "switches");
    else if (!column)
        put_counted(out, switches, "leaf", "leaves");
    else if (column == FABRIC_COLUMNS - 1)
        put_format(out, "%zu in tier %zu or above", switches, column);
    else if (fabric->tier_count == 2)
        put_counted(out, switches, "spine", "spines");
    else
        put_format(out, "%zu in tier %zu", switches, column);
}

void put_fabric_summary(struct buffer *out, const struct spread_index *index, size_t faults)
{
    const struct fabric *fabric = index->fabric;
    size_t ends = 0, host_links = 0;

    ARRAY_EACH (const struct fabric_switch, one, fabric->switches, fabric->switch_count) {
        host_links += one->host_links;
        ARRAY_EACH (const struct fabric_link, link, one->links, one->link_count)
            ends += link->kind == PEER_SWITCH;
    }
    put_counted(out, fabric->switch_count, "switch", "switches");
    if (fabric->part_count > 1)
        put_format(out, " in %zu separate parts", fabric->part_count);
    put_counted(out, index->groups.len, "named host", "named hosts");
    put_counted(out, host_links, "cable to hosts", "cables to hosts");
    put_counted(out, ends / 2, "between switches", "between switches");
    if (index->partial)
        put_string(out, "; this is only a piece of the fabric");
    if (faults)
        put_counted(out, faults, "fault (listed below)", "faults (listed below)");
    put_char(out, '.');
}
