/* Lays out a set as one tree under a cluster, with its edges as further subsystems. */
#include "formats/flux/jgf_plan.h"

#include "formats/flux/r.h"
#include "sets/model/view.h"

enum { LEAST_VERTEX_BYTES = 100 };

struct planner {
    const struct writing *writing;
    struct store *store;
    const struct rset *set;
    struct plan *plan;
    struct map items;          /* their indexes in the plan */
    struct map ends;           /* numbers the ends of the set's edges */
    VECTOR(uint32_t) vertices; /* for each of those */
};

static void list_ends(struct planner *p)
{
    EDGES_EACH (edge, p->set->edges)
        for (const struct end *end = edge->ends; end < edge->ends + edge->end_count; end++)
            if (map_add(&p->ends, BYTES_OF(*end)))
                PUSH(p->vertices, NO_ID);
}

static uint32_t add_item(struct planner *p, struct jgf_item item, uint32_t rank, struct end end)
{
    struct plan *plan = p->plan;
    const uint32_t index = (uint32_t)plan->vertices.len;
    const size_t like = map_index(&p->items, BYTES_OF(item), plan->items.len);
    const size_t named = map_find(&p->ends, BYTES_OF(end));

    if (like == plan->items.len)
        PUSH(plan->items, item);
    if (named != MAP_ABSENT && p->vertices.at[named] == NO_ID)
        p->vertices.at[named] = index;
    PUSH(plan->vertices, (struct planned_vertex){(uint32_t)like, rank, NO_ID});
    return index;
}

/* The shared resources are the first items, in the set's order. */
static uint32_t shared_item(const struct planner *p, const char *key)
{
    return (uint32_t)(shared_find(p->set->shared, p->set->shared_count, key) - p->set->shared);
}

static int enclosure_rank(const char *type)
{
    if (string_is(type, "chassis"))
        return 3;
    if (string_is(type, "rack"))
        return 2;
    return string_is(type, "cluster");
}

/* The closest enclosure becomes the parent, and other containers get an edge. */
static void place_within(struct planner *p, uint32_t index, const struct attrs *within)
{
    struct edge_kind kind = {.type = atom_of(p->store, JGF_WITHIN), .directed = true};
    uint32_t parent = NO_ID;

    for (size_t i = 0; i < attrs_count(within); i++) {
        uint32_t above = shared_item(p, within->at[i].key);

        if (parent == NO_ID || enclosure_rank(plan_item(p->plan, above)->type) >
                                   enclosure_rank(plan_item(p->plan, parent)->type))
            parent = above;
    }
    for (size_t i = 0; i < attrs_count(within); i++)
        if (shared_item(p, within->at[i].key) != parent)
            PUSH(p->plan->ties, (struct tie){kind, shared_item(p, within->at[i].key), index});
    p->plan->vertices.at[index].parent = parent == NO_ID ? p->plan->root : parent;
}

/* The set's one cluster if it has just one at the top, else a new one. */
static void choose_root(struct planner *p)
{
    const struct rset *set = p->set;
    size_t clusters = 0;

    for (uint32_t i = 0; i < set->shared_count; i++)
        if (string_is(set->shared[i].type, "cluster") && !set->shared[i].within && !clusters++)
            p->plan->root = i;
    if (clusters != 1)
        p->plan->root = add_item(p,
                                 (struct jgf_item){.type = atom_of(p->store, "cluster"),
                                                   .name = atom_of(p->store, JGF_DEFAULT_ROOT),
                                                   .id = 0},
                                 NO_RANK, (struct end){0});
}

static void add_shared(struct planner *p)
{
    const struct rset *set = p->set;

    for (const struct shared *at = set->shared; at < set->shared + set->shared_count; at++)
        add_item(p,
                 (struct jgf_item){.type = at->type,
                                   .name = at->name,
                                   .attrs = at->attrs,
                                   .size = idset_count(at->held),
                                   .id = at->id},
                 NO_RANK, (struct end){.type = at->type, .name = at->name});
    choose_root(p);
    for (uint32_t i = 0; i < set->shared_count; i++)
        place_within(p, i, set->shared[i].within);
    p->plan->vertices.at[p->plan->root].parent = NO_ID;
}

static void add_tie(struct planner *p, const struct edge *edge, uint32_t source, uint32_t target)
{
    if (edge->end_count == 2 && source != NO_ID && target != NO_ID &&
        !text_among(atom_text(edge->type), "containment " JGF_WITHIN))
        PUSH(p->plan->ties, (struct tie){edge_kind_of(edge), source, target});
}

/* Marks what is written of a node. A core is written with all of its threads, or not at all. */
static void choose_resources(const struct view *view, const struct idset *cores, bool *chosen)
{
    const struct resource *resources = view->shape->resources;

    for (uint32_t i = 1; i < view->shape->count; i++) {
        const struct resource *resource = &resources[i];

        if (string_is(resource->type, "core")) {
            memset(chosen + i, idset_has(cores, resource->id), resource->end - i);
            i = resource->end - 1;
        } else {
            /* A reader would give memory of unknown size the default one. */
            chosen[i] = view->marks[i] & (VIEW_HELD | VIEW_INSIDE) &&
                        (resource->flags & RESOURCE_POOL || !string_is(resource->type, "memory"));
        }
    }
    for (uint32_t i = view->shape->count; i-- > 1;)
        chosen[resources[i].parent] |= chosen[i];
}

static struct jgf_item resource_item(struct store *store, const struct view *view, uint32_t index)
{
    const struct resource *resource = &view->shape->resources[index];
    const struct attrs *attrs = resource_attrs(store, view->node.profile, view->shape, index);
    struct jgf_item item = {.type = resource->type,
                            .name = attr_text(store, attrs_get(attrs, "name")),
                            .attrs = attrs,
                            .id = resource->id};

    if (resource->flags == (RESOURCE_LEAF | RESOURCE_POOL))
        item.size = idset_count(pool_held(store, view->node, index));
    else
        attr_unsigned(attrs_get(attrs, "size"), &item.size);
    return item;
}

static uint32_t add_host(struct planner *p, struct run host)
{
    SCOPED struct buffer name = {0};
    const struct profile *profile = host.node.profile;
    struct jgf_item item = {.type = atom_of(p->store, "node"),
                            .attrs = resource_attrs(p->store, profile, profile->shape, 0),
                            .id = NO_ID,
                            .whole = node_is_bare(host.node)};
    const char *type = attr_text(p->store, attrs_get(item.attrs, JGF_HOST_TYPE));

    put_host(&name, host.family, host.first);
    item.name = atom(p->store, buffer_text(&name));
    struct end end = {.host = item.name, .type = item.type};

    if (jgf_is_host(type)) {
        item.type = type;
        item.attrs = attrs_with(p->store, item.attrs, JGF_HOST_TYPE, NULL);
    }
    uint32_t index = add_item(p, item, host.rank, end);

    place_within(p, index, profile->within);
    return index;
}

static void add_node(struct planner *p, struct run host, const struct view *view,
                     const bool *chosen)
{
    const struct shape *shape = view->shape;
    SCOPED uint32_t *items = memory_array(shape->count, sizeof *items);

    items[0] = add_host(p, host);
    for (uint32_t i = 1; i < shape->count; i++) {
        items[i] = NO_ID;
        if (!chosen[i])
            continue;
        struct jgf_item item = resource_item(p->store, view, i);

        items[i] = add_item(p, item, host.rank,
                            (struct end){.host = plan_item(p->plan, items[0])->name,
                                         .type = item.type,
                                         .id = item.id});
        p->plan->vertices.at[items[i]].parent = items[shape->resources[i].parent];
    }
    for (size_t i = 0; i < edges_count(shape->edges); i++) {
        const struct end *ends = shape->edges->at[i]->ends;

        add_tie(p, shape->edges->at[i], items[shape_find(shape, ends[0].type, ends[0].id)],
                items[shape_find(shape, ends[1].type, ends[1].id)]);
    }
}

/* A graph can say what an R cannot: a whole host, and a machine whose cores are not listed. */
static bool needs_ids(struct node node)
{
    return !node_is_bare(node) && (!node.profile->shape || holds_any(node.holds, HOLD_COUNT) ||
                                   shape_type(node.profile->shape, "core"));
}

static bool add_run(struct planner *p, struct run run, const struct holds *ids, struct error *err)
{
    SCOPED_VIEW struct view view = {0};

    if (!run.family)
        return FAIL(err, "JGF needs host names, and these nodes have only ranks");
    if (!view_open(p->store, run.node, &view, err))
        return run_blame(&run, err);
    SCOPED bool *chosen = memory_array(view.shape->count, sizeof *chosen);

    choose_resources(&view, holds_ids(ids, "core", HOLD_IDS), chosen);
    for (uint32_t i = 0; i < run.count; i++) {
        add_node(p, run_slice(run, i, 1), &view, chosen);
        if (!writing_fits(p->writing, p->plan->vertices.len * LEAST_VERTEX_BYTES, err))
            return false;
    }
    return true;
}

static bool add_runs(struct planner *p, bool for_r, struct error *err)
{
    const struct rset *set = p->set;
    SCOPED struct runs of_r = {0};
    uint32_t next_rank = 0;
    size_t kept = 0;

    if (for_r && !flux_convert_runs(p->writing, set, &of_r, err))
        return false;
    for (size_t i = 0; i < set->run_count; i++) {
        struct run run = set->runs[i];
        const struct holds *ids = NULL;

        if ((for_r || needs_ids(run.node)) &&
            !node_as_ids(p->store, run.node, p->writing->partial_cores, &ids, err))
            return run_blame(&run, err);
        if (for_r && !ids)
            continue;
        if (kept < of_r.len)
            run.rank = of_r.at[kept++].rank;
        else if (set->runs[0].rank == NO_RANK)
            run.rank = next_rank;
        next_rank += run.count;
        if (!add_run(p, run, ids, err))
            return false;
    }
    return true;
}

static uint32_t item_at(struct planner *p, const struct end *end)
{
    return p->vertices.at[map_find(&p->ends, BYTES_OF(*end))];
}

/* A held resource that is within nothing and has an edge lives in that edge's subsystem alone. */
static void set_outside(struct planner *p, uint32_t index)
{
    const struct shared *shared = index < p->set->shared_count ? &p->set->shared[index] : NULL;

    if (shared && !shared->within && shared->held && index != p->plan->root)
        p->plan->vertices.at[index].parent = NO_ID;
}

static void add_outer_ties(struct planner *p)
{
    struct plan *plan = p->plan;
    size_t first = plan->ties.len;

    EDGES_EACH (edge, p->set->edges)
        add_tie(p, edge, item_at(p, &edge->ends[0]), item_at(p, &edge->ends[1]));
    for (size_t i = first; i < plan->ties.len; i++) {
        set_outside(p, plan->ties.at[i].source);
        set_outside(p, plan->ties.at[i].target);
    }
    /* A pool can be both held and a container. */
    for (size_t i = 0; i < plan->vertices.len; i++) {
        uint32_t parent = plan->vertices.at[i].parent;

        if (parent != NO_ID && plan_is_outside(plan, parent))
            plan->vertices.at[parent].parent = plan->root;
    }
}

bool plan_make(const struct writing *writing, const struct rset *set, bool for_r, struct plan *plan,
               struct error *err)
{
    struct planner p = {writing, writing->store, set, plan};

    list_ends(&p);
    add_shared(&p);
    bool ok = add_runs(&p, for_r, err);

    if (ok)
        add_outer_ties(&p);
    map_free(&p.items);
    map_free(&p.ends);
    memory_release(&p.vertices);
    return ok;
}
