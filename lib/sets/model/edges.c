#include "sets/model/edges.h"

#include "base/hostlist.h"
#include "base/limits.h"

struct numbered_edge {
    const struct edge *edge;
    size_t order;
};

static int compare_names(const char *a, const char *b)
{
    return a && b ? natural_compare(a, b) : ORDER(a != NULL, b != NULL);
}

int end_compare(const struct end *a, const struct end *b)
{
    int order = compare_names(a->host, b->host);

    order = order ? order : compare_names(a->type, b->type);
    order = order ? order : compare_names(a->name, b->name);
    return order ? order : ORDER(a->id, b->id);
}

static int compare_ends(const void *a, const void *b)
{
    return end_compare(a, b);
}

static const struct edge *edge_make(struct store *store, struct edge_kind kind,
                                    const struct end *ends, size_t count)
{
    size_t size = sizeof(struct edge) + count * sizeof *ends;
    SCOPED struct edge *edge = memory_array(1, size);

    *edge = (struct edge){kind.type, kind.name, kind.attrs, kind.directed, (uint32_t)count};
    memcpy(edge->ends, ends, count * sizeof *ends);
    if (!kind.directed)
        sort_items(edge->ends, count, sizeof *ends, compare_ends);
    return store_intern(store, edge, size);
}

void edge_add(struct store *store, struct edge_list *list, struct edge_kind kind,
              const struct end *ends, size_t count)
{
    PUSH(*list, edge_make(store, kind, ends, count));
}

void edge_add_all(struct edge_list *list, const struct edges *edges)
{
    for (size_t i = 0; i < edges_count(edges); i++)
        PUSH(*list, edges->at[i]);
}

static int compare_identity(const struct edge *a, const struct edge *b)
{
    int order = compare_names(a->type, b->type);

    order = order ? order : compare_names(a->name, b->name);
    order = order ? order : ORDER(a->directed, b->directed);
    order = order ? order : ORDER(a->end_count, b->end_count);
    for (size_t i = 0; !order && i < a->end_count; i++)
        order = end_compare(&a->ends[i], &b->ends[i]);
    return order;
}

static int compare_edges(const void *left, const void *right)
{
    const struct numbered_edge *a = left, *b = right;
    int order = compare_identity(a->edge, b->edge);

    return order ? order : ORDER(a->order, b->order);
}

const struct edges *edges_take(struct store *store, struct edge_list *list)
{
    size_t count = list->len, size = sizeof(const struct edge *);

    if (!count)
        return NULL;
    SCOPED struct numbered_edge *sorted = memory_array(count, sizeof *sorted);
    SCOPED struct edges *edges = memory_array(count + 1, size);

    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct numbered_edge){list->at[i], i};
    sort_items(sorted, count, sizeof *sorted, compare_edges);
    for (size_t i = 0; i < count; i++) {
        const struct edge *edge = sorted[i].edge;

        if (i && sorted[i - 1].edge == edge)
            continue;
        if (i && !compare_identity(sorted[i - 1].edge, edge)) {
            struct edge_kind kind = edge_kind_of(edges->at[--edges->count]);

            kind.attrs = attrs_merge(store, kind.attrs, edge->attrs);
            edge = edge_make(store, kind, edge->ends, edge->end_count);
        }
        edges->at[edges->count++] = edge;
    }
    list->len = 0;
    return store_intern(store, edges, sizeof *edges + edges->count * size);
}

bool end_parse(struct store *store, struct text text, struct end *end, struct error *err)
{
    struct text name = text, type = {0};
    struct span host;

    *end = (struct end){0};
    text_split(&name, ':', &type);
    if (!name.len)
        return INVALID(err, "\"%.*s\": expected TYPE:NAME, node:HOST or node:HOST/TYPE:ID",
                       SHOWN(text));
    if (!type_parse(store, type, &end->type, err))
        return false;
    if (!string_is(end->type, "node")) {
        end->name = atom(store, name);
        return true;
    }
    const char *slash = memrchr(name.at, '/', name.len);
    struct text inner = slash ? text_between(slash + 1, name.at + name.len) : text_of("");

    if (text_split(&inner, ':', &type) && text_to_u64(inner, &end->id)) {
        if (!type_parse(store, type, &end->type, err))
            return false;
        if (end->id > LIMIT_ID)
            return INVALID(err, "\"%.*s\": id is too large", SHOWN(text));
        name = text_between(name.at, slash);
    }
    end->host = atom(store, name);
    return host_parse(store, name, &host, err);
}

void put_end(struct buffer *out, const struct end *end)
{
    if (end->host) {
        put_string(out, "node:");
        put_string(out, end->host);
        if (string_is(end->type, "node"))
            return;
        put_char(out, '/');
    }
    put_string(out, end->type);
    put_char(out, ':');
    if (end->name)
        put_string(out, end->name);
    else
        put_u64(out, end->id);
}
