#include "formats/tables/job_read.h"
#include "io/csv.h"
#include "sets/model/view.h"

struct writer {
    struct store *store;
    struct map seen;
    VECTOR(const char *) keys; /* of the attributes that have a column */
    struct buffer *out;        /* NULL while the keys are gathered */
};

struct row {
    const struct run *node; /* NULL above nodes */
    const char *type, *name, *parent;
    uint32_t id, os;
    const uint64_t *held; /* of a pool or a count */
    const struct attrs *attrs;
};

static void put_cell(struct buffer *out, const char *text)
{
    put_char(out, ',');
    if (text)
        put_csv_text(out, atom_text(text));
}

static void put_id(struct buffer *out, uint32_t id)
{
    put_char(out, ',');
    if (id != NO_ID)
        put_u64(out, id);
}

static void put_attr_cell(struct writer *t, const struct attrs *attrs, const char *key)
{
    const char *value = attrs_get(attrs, key);

    /* A negative number is no formula. */
    if (value && value[0] == '-')
        put_format(t->out, ",%s", value);
    else
        put_cell(t->out, attr_text(t->store, value));
}

static void add_row(struct writer *t, struct row row)
{
    SCOPED struct buffer host = {0};

    if (!t->out) {
        for (size_t i = 0; i < attrs_count(row.attrs); i++) {
            const char *key = row.attrs->at[i].key;

            if (!text_among(atom_text(key), "name size unit") && map_add(&t->seen, atom_text(key)))
                PUSH(t->keys, key);
        }
        return;
    }
    if (row.node && row.node->family)
        put_host(&host, row.node->family, row.node->first);
    put_csv_text(t->out, buffer_text(&host));
    put_id(t->out, row.node ? row.node->rank : NO_ID);
    put_cell(t->out, row.type);
    put_id(t->out, row.id);
    put_id(t->out, row.os);
    put_cell(t->out, row.name ? row.name : attr_text(t->store, attrs_get(row.attrs, "name")));
    if (row.held)
        put_format(t->out, ",%llu", (unsigned long long)*row.held);
    else
        put_attr_cell(t, row.attrs, "size");
    put_attr_cell(t, row.attrs, "unit");
    put_cell(t->out, row.parent);
    for (size_t i = 0; i < t->keys.len; i++)
        put_attr_cell(t, row.attrs, t->keys.at[i]);
    put_char(t->out, '\n');
}

static const char *parents_of(struct store *store, const struct attrs *within)
{
    SCOPED struct buffer names = {0};

    for (size_t i = 0; i < attrs_count(within); i++)
        put_format(&names, "%s%s", i ? " " : "", within->at[i].key);
    return atom(store, buffer_text(&names));
}

static void add_node(struct writer *t, const struct run *one, const struct view *view)
{
    const struct profile *profile = one->node.profile;
    SCOPED struct buffer parent = {0};

    for (uint32_t i = 0; i < view->shape->count; i++) {
        const struct resource *resource = &view->shape->resources[i];

        if (!view_has(view, i))
            continue;
        struct row row = {one, resource->type, .id = resource->id,
                          .os = resource_os(t->store, profile, view->shape, i),
                          .attrs = resource_attrs(t->store, profile, view->shape, i)};
        uint64_t held;

        if (resource->flags == (RESOURCE_LEAF | RESOURCE_POOL)) {
            held = idset_count(pool_held(t->store, one->node, i));
            row.held = &held;
        }
        if (i) {
            const struct resource *above = &view->shape->resources[resource->parent];

            parent.len = 0;
            put_format(&parent, "%s:%u", above->type, above->id);
            row.parent = atom(t->store, buffer_text(&parent));
        } else {
            row.parent = parents_of(t->store, profile->within);
        }
        add_row(t, row);
    }
    LIST_EACH (struct hold, hold, one->node.holds) {
        if (hold->kind != HOLD_COUNT)
            continue;
        const char *unit = node_unit(t->store, one->node, hold->type);
        struct row row = {one,   hold->type, NULL,        atom_of(t->store, "node:0"),
                          NO_ID, NO_ID,      &hold->count};

        if (unit)
            row.attrs = attrs_with(t->store, NULL, "unit", as_string(t->store, text_of(unit)));
        add_row(t, row);
    }
}

static bool add_rows(struct writer *t, const struct writing *writing, const struct rset *set,
                     struct error *err)
{
    ARRAY_EACH (const struct shared, shared, set->shared, set->shared_count) {
        uint64_t amount = shared_amount(shared);
        const uint64_t *held = shared_is_pool(shared) ? &amount : NULL;

        add_row(t,
                (struct row){NULL, shared->type, shared->name, parents_of(t->store, shared->within),
                             shared->id, NO_ID, held, shared->attrs});
    }
    for (size_t i = 0; i < set->run_count; i++) {
        SCOPED_VIEW struct view view = {0};

        if (!view_open(t->store, set->runs[i].node, &view, err))
            return run_blame(&set->runs[i], err);
        for (uint32_t n = 0; n < (t->out ? set->runs[i].count : 1); n++) {
            struct run one = run_slice(set->runs[i], n, 1);

            add_node(t, &one, &view);
            if (t->out && !writing_drain(writing, t->out, err))
                return false;
        }
    }
    return true;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool write_csv(const struct writing *writing, const struct rset *set, struct buffer *out,
                      struct error *err)
{
    struct writer t = {.store = writing->store};
    SCOPED struct buffer title = {0};
    bool ok = add_rows(&t, writing, set, err);

    if (ok) {
        SORT(t.keys, by_key);
        put_string(out, "host,rank,type,id,os,name,size,unit,parent");
        for (size_t i = 0; i < t.keys.len; i++) {
            bool taken = text_among(atom_text(t.keys.at[i]), "host rank type id os parent");

            title.len = 0;
            put_format(&title, "%s%s", taken ? "attrs." : "", t.keys.at[i]);
            put_cell(out, atom(t.store, buffer_text(&title)));
        }
        put_char(out, '\n');
        t.out = out;
        ok = add_rows(&t, writing, set, err);
    }
    map_free(&t.seen);
    memory_release(&t.keys);
    return ok;
}

const struct format format_csv = {
    .name = "csv",
    .summary = "a row for each resource or job; only jobs can be read",
    .input = INPUT_LINES,
    .recognises = job_table_recognises,
    .write = write_csv,
    .loses = "edges, slots, what is not held, and the set's job, times and attributes",
    .jobs = &jobs_as_csv,
};
