/* Each resource gets a look: an atom that is equal for subtrees that would be drawn alike but for
 * their ids and names. Siblings with one look share a box, and so do their children. */
#include "report/outline.h"

#include "base/units.h"
#include "model/view.h"

#include <stdlib.h>

enum { MOST_NAMES = 4, LIKE_WITHIN_ONE_IN = 100, SCREEN_BOXES = 48, FEW_KINDS = 4 };

struct boxes {
    struct box *at;
    size_t len, cap;
};

/* Something to be drawn: a resource of a view, a shared resource or a run, by its index. */
struct item {
    const char *look;
    size_t group, index;
};

struct items {
    struct item *at;
    size_t len, cap;
};

struct node_outliner {
    struct store *store;
    struct view view;
    const char **notes, **looks;
    VECTOR(uint64_t) memory_sizes; /* one for each size that is told apart */
};

struct set_outliner {
    struct store *store;
    const struct rset *set;
    /* Items count the shared resources first and then the runs. The last entry is the top. */
    struct items *children;
    struct error *err;
    bool loose; /* nodes of one shape are alike, whatever they hold */
    bool failed;
};

static int by_group(const void *left, const void *right)
{
    const struct item *a = left, *b = right;

    return a->group != b->group ? ORDER(a->group, b->group) : ORDER(a->index, b->index);
}

/* Brings items with one look together, in order of first appearance. */
static void group_items(struct items *items)
{
    struct store *looks = store_create();

    for (size_t i = 0; i < items->len; i++)
        items->at[i].group = store_number(looks, BYTES_OF(items->at[i].look), i);
    store_destroy(looks);
    SORT(*items, by_group);
}

static size_t group_end(const struct items *items, size_t start)
{
    size_t end = start;

    while (end < items->len && items->at[end].group == items->at[start].group)
        end++;
    return end;
}

static void adopt(struct store *store, struct box *box, struct boxes *children)
{
    box->children = store_copy(store, children->at, children->len, sizeof *children->at);
    box->child_count = children->len;
    free(children->at);
}

static void put_note(struct store *store, struct buffer *out, const char *value)
{
    if (value) {
        put_string(out, out->len ? ", " : "");
        put_visible(out, atom_text(attr_text(store, value)));
    }
}

static void put_traits(struct store *store, struct buffer *out, const struct attrs *attrs)
{
    put_note(store, out, attrs_get(attrs, "kind"));
    put_note(store, out, attrs_get(attrs, "core_type"));
    put_note(store, out, attrs_get(attrs, "model"));
}

static const char *note_of(struct store *store, const struct attrs *attrs, const uint64_t *held)
{
    const char *unit = attrs_unit(store, attrs);
    SCOPED struct buffer note = {0};
    uint64_t size;

    if (attr_unsigned(attrs_get(attrs, "size"), &size)) {
        if (held && *held != size) {
            put_amount(&note, *held, unit);
            put_string(&note, " of ");
        }
        put_amount(&note, size, unit ? unit : "B");
    }
    put_traits(store, &note, attrs);
    return atom(store, buffer_text(&note));
}

/* Firmware and the kernel keep back a little of some NUMA domains, which are alike all the same. */
static uint64_t like_size(struct node_outliner *o, uint64_t size)
{
    for (size_t i = 0; i < o->memory_sizes.len; i++) {
        uint64_t seen = o->memory_sizes.at[i];

        if (GREATER(seen, size) - LESSER(seen, size) <= seen / LIKE_WITHIN_ONE_IN)
            return seen;
    }
    PUSH(o->memory_sizes, size);
    return size;
}

static bool outliner_open(struct node_outliner *o, struct node node, struct error *err)
{
    SCOPED struct buffer look = {0};

    if (!view_open(o->store, node, &o->view, err))
        return false;
    const struct shape *shape = o->view.shape;

    o->notes = memory_array(shape->count, sizeof *o->notes);
    o->looks = memory_array(shape->count, sizeof *o->looks);
    for (uint32_t i = shape->count; i-- > 0;) {
        const struct resource *resource = &shape->resources[i];

        if (!view_has(&o->view, i))
            continue;
        bool pool = resource->flags == (RESOURCE_LEAF | RESOURCE_POOL);
        uint64_t held = pool ? idset_count(pool_held(o->store, node, i)) : 0, size;
        const struct attrs *attrs = resource_attrs(o->store, node.profile, shape, i);

        o->notes[i] = note_of(o->store, attrs, pool ? &held : NULL);
        look.len = 0;
        put_text(&look, BYTES_OF(resource->type));
        if (string_is(resource->type, "memory") && attr_unsigned(attrs_get(attrs, "size"), &size) &&
            held == size) {
            put_u64(&look, like_size(o, size));
            put_traits(o->store, &look, attrs);
        } else {
            put_text(&look, BYTES_OF(o->notes[i]));
        }
        for (uint32_t child = i + 1; child < resource->end; child = shape->resources[child].end)
            if (o->looks[child])
                put_text(&look, BYTES_OF(o->looks[child]));
        o->looks[i] = atom(o->store, buffer_text(&look));
    }
    return true;
}

static void outliner_close(struct node_outliner *o)
{
    view_close(&o->view);
    free((void *)o->notes);
    free((void *)o->looks);
    free(o->memory_sizes.at);
}

/* The box for like resources of a node. */
static struct box inner_box(struct node_outliner *o, const struct item *members, size_t count)
{
    const struct shape *shape = o->view.shape;
    SCOPED struct items children = {0};
    SCOPED struct ranges ids = {0};
    SCOPED struct buffer which = {0};
    SCOPED struct buffer note = {0};
    struct boxes boxes = {0};
    bool exact = true;

    for (size_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)members[i].index;

        exact = exact && o->notes[index] == o->notes[members->index];
        ranges_add(&ids, shape->resources[index].id, shape->resources[index].id);
        if (index && count <= MOST_NAMES)
            put_note(o->store, &note, resource_attr(o->view.node.profile, shape, index, "name"));
        for (uint32_t child = index + 1; child < shape->resources[index].end;
             child = shape->resources[child].end)
            if (o->looks[child])
                PUSH(children, (struct item){.look = o->looks[child], .index = child});
    }
    put_idset(&which, idset_take(o->store, &ids));
    put_format(&note, "%s%s%s", note.len && o->notes[members->index][0] ? "; " : "",
               exact ? "" : "about ", o->notes[members->index]);
    struct box box = {.type = shape->resources[members->index].type,
                      .which = atom(o->store, buffer_text(&which)),
                      .note = atom(o->store, buffer_text(&note)),
                      .count = count};

    group_items(&children);
    for (size_t start = 0; start < children.len; start = group_end(&children, start))
        PUSH(boxes, inner_box(o, children.at + start, group_end(&children, start) - start));
    for (size_t i = 0; !members->index && i < o->view.node.holds->count; i++) {
        const struct hold *hold = &o->view.node.holds->at[i];

        note.len = 0;
        put_amount(&note, hold->count, node_unit(o->store, o->view.node, hold->type));
        put_string(&note, ", without ids");
        if (hold->kind == HOLD_COUNT)
            PUSH(boxes, (struct box){hold->type, atom_of(o->store, ""),
                                     atom(o->store, buffer_text(&note)), .count = 1});
    }
    adopt(o->store, &box, &boxes);
    return box;
}

/* Nodes look alike when they have one shape and hold the same of it. Their own values, such as the
 * last bytes of memory, are drawn as the first node has them. */
static const char *run_look(const struct set_outliner *o, const struct run *run)
{
    const void *key[] = {run->node.profile->shape,
                         o->loose && !node_is_bare(run->node) ? NULL : run->node.holds};

    return atom(o->store, BYTES_OF(key));
}

static const char *set_look(struct set_outliner *o, size_t index)
{
    const struct rset *set = o->set;
    SCOPED struct buffer look = {0};

    if (index >= set->shared_count)
        return run_look(o, &set->runs[index - set->shared_count]);
    const struct shared *shared = &set->shared[index];
    uint64_t held = shared_amount(shared);
    const char *last = NULL;

    put_format(&look, "%s %s ", shared->type,
               note_of(o->store, shared->attrs, shared_is_pool(shared) ? &held : NULL));
    for (size_t i = 0; i < o->children[index].len; i++) {
        struct item *child = &o->children[index].at[i];

        child->look = set_look(o, child->index);
        if (!o->loose && child->look != last)
            put_text(&look, BYTES_OF(child->look));
        last = child->look;
    }
    return atom(o->store, buffer_text(&look));
}

/* A node that holds what any of the members does. Says whether they differ. */
static bool envelope(struct set_outliner *o, const struct item *members, size_t count,
                     struct node *node)
{
    SCOPED struct hold_list list = {0};
    const struct run *runs = o->set->runs;
    const struct node first = runs[members->index - o->set->shared_count].node;
    bool differ = false;

    *node = first;
    for (size_t i = 1; i < count; i++) {
        const struct holds *holds = runs[members[i].index - o->set->shared_count].node.holds;

        if (holds == first.holds)
            continue;
        differ = true;
        hold_add_all(&list, node->holds);
        for (size_t j = 0; j < holds->count; j++) {
            struct hold hold = holds->at[j];

            hold.count -= LESSER(hold.count, holds_counted(node->holds, hold.type));
            hold_add(&list, hold);
        }
        node->holds = holds_take(o->store, &list);
    }
    if (differ)
        node->holds = holds_settle(o->store, node->profile, node->holds, NULL);
    return differ;
}

static struct box nodes_box(struct set_outliner *o, const struct item *members, size_t count)
{
    const struct run *runs = o->set->runs;
    struct node_outliner inner = {.store = o->store};
    SCOPED struct hostlist hosts = {0};
    SCOPED struct ranges ranks = {0};
    SCOPED struct buffer which = {0};
    struct box box = {0};
    struct node node;
    bool differ = envelope(o, members, count, &node);

    if (!outliner_open(&inner, node, o->err)) {
        o->failed = true;
        return box;
    }
    box = inner_box(&inner, &(struct item){0}, 1);
    outliner_close(&inner);
    box.count = 0;
    if (differ)
        box.note = atom_of(o->store, "each holds some of this");
    for (size_t i = 0; i < count; i++) {
        const struct run *run = &runs[members[i].index - o->set->shared_count];

        box.count += run->count;
        if (run->family)
            hostlist_add(&hosts, run_span(run));
        if (run->rank != NO_RANK)
            ranges_add(&ranks, run->rank, (uint64_t)run->rank + run->count - 1);
    }
    put_hostlist(&which, &hosts, DIALECT_FLUX);
    put_string(&which, !ranks.len ? "" : hosts.len ? " rank " : "rank ");
    put_ranges(&which, &ranks);
    box.which = atom(o->store, buffer_text(&which));
    return box;
}

static void add_boxes(struct set_outliner *o, struct items *items, struct box *parent);

static struct box shared_box(struct set_outliner *o, const struct item *members, size_t count)
{
    const struct shared *first = &o->set->shared[members->index];
    uint64_t held = shared_amount(first);
    SCOPED struct items children = {0};
    SCOPED struct hostlist names = {0};
    SCOPED struct buffer which = {0};
    struct error ignored;

    for (size_t i = 0; i < count; i++) {
        const struct items *own = &o->children[members[i].index];
        struct text name = atom_text(o->set->shared[members[i].index].name);
        struct span span;

        for (size_t j = 0; j < own->len; j++)
            PUSH(children, own->at[j]);
        if (host_parse(o->store, name, &span, &ignored)) {
            hostlist_add(&names, span);
        } else {
            put_string(&which, which.len ? "," : "");
            put_visible(&which, name);
        }
    }
    put_string(&which, which.len && names.len ? "," : "");
    put_hostlist(&which, &names, DIALECT_FLUX);
    struct box box = {first->type, atom(o->store, buffer_text(&which)),
                      note_of(o->store, first->attrs, shared_is_pool(first) ? &held : NULL),
                      .count = count};

    add_boxes(o, &children, &box);
    return box;
}

static void add_boxes(struct set_outliner *o, struct items *items, struct box *parent)
{
    struct boxes boxes = {0};

    group_items(items);
    for (size_t start = 0; !o->failed && start < items->len; start = group_end(items, start))
        PUSH(boxes, (items->at[start].index < o->set->shared_count ? shared_box : nodes_box)(
                        o, items->at + start, group_end(items, start) - start));
    adopt(o->store, parent, &boxes);
}

static size_t count_boxes(const struct box *box)
{
    size_t count = 1;

    for (size_t i = 0; i < box->child_count; i++)
        count += count_boxes(&box->children[i]);
    return count;
}

static size_t count_node_boxes(const struct box *box)
{
    size_t count = string_is(box->type, "node");

    for (size_t i = 0; i < box->child_count; i++)
        count += count_node_boxes(&box->children[i]);
    return count;
}

static void fill_root(struct set_outliner *o, struct box *root)
{
    struct items *tops = &o->children[o->set->shared_count];

    for (size_t i = 0; i < tops->len; i++)
        tops->at[i].look = set_look(o, tops->at[i].index);
    add_boxes(o, tops, root);
}

const struct box *outline_make(struct store *store, const struct rset *set, struct error *err)
{
    size_t top = set->shared_count;
    SCOPED struct items *children = memory_array(top + 1, sizeof *children);
    struct set_outliner o = {.store = store, .set = set, .children = children, .err = err};
    struct box *root = store_array(store, 1, sizeof *root);

    /* What is within several resources is drawn under the first. */
    for (size_t i = 0; i < top + set->run_count; i++) {
        const struct attrs *within =
            i < top ? set->shared[i].within : set->runs[i - top].node.profile->within;
        size_t parent =
            within ? (size_t)(shared_find(set->shared, top, within->at[0].key) - set->shared) : top;

        PUSH(children[parent], (struct item){.index = i});
    }
    fill_root(&o, root);
    o.loose = count_boxes(root) > SCREEN_BOXES && count_node_boxes(root) > FEW_KINDS;
    if (o.loose && !o.failed)
        fill_root(&o, root);
    for (size_t i = 0; i <= top; i++)
        free(children[i].at);
    return o.failed ? NULL : root;
}
