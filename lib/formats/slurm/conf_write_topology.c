/* topology.conf and topology.yaml: the switches or the blocks that nodes are within. */
#include "formats/slurm/topology_choice.h"

#include "base/hint.h"
#include "formats/slurm/topology_derive.h"

struct topology {
    const char *name, *type;               /* the type is "tree", "block" or "flat" */
    const char *block_sizes, *block_order; /* attributes' values, or NULL */
    bool is_first;                         /* of its type */
    bool alpha_step_rank;
};

NAMED_VECTOR(topologies, struct topology);

struct members {
    struct hostlist nodes, switches;
};

struct fabric {
    struct store *store;
    const struct rset *set;
    const struct topology *topology;
    bool as_yaml, is_default;
    const char *type;        /* "switch" or "block" */
    struct members *members; /* for each shared resource */
    size_t *seen, climb;     /* the last climb that came to each */
};

static bool belongs(const struct fabric *fabric, const struct shared *shared)
{
    if (!string_is(shared->type, fabric->type))
        return false;
    const char *name = attr_text(fabric->store, attrs_get(shared->attrs, "topology"));

    return name ? string_is(name, fabric->topology->name) : fabric->topology->is_first;
}

/* Makes the span a member of the nearest resources of the fabric's type, looking through racks
 * and the like. Says whether there was one. */
static bool join(struct fabric *fabric, const struct attrs *within, struct span span, bool is_node)
{
    const struct rset *set = fabric->set;
    bool any = false;

    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *above = shared_find(set->shared, set->shared_count, within->at[i].key);
        struct members *members = &fabric->members[above - set->shared];

        if (!belongs(fabric, above))
            continue;
        hostlist_add(is_node ? &members->nodes : &members->switches, span);
        any = true;
    }
    if (any)
        return true;
    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *above = shared_find(set->shared, set->shared_count, within->at[i].key);

        if (fabric->seen[above - set->shared] == fabric->climb)
            continue;
        fabric->seen[above - set->shared] = fabric->climb;
        any = join(fabric, above->within, span, is_node) || any;
    }
    return any;
}

static bool find_members(struct fabric *fabric, struct error *err)
{
    const struct rset *set = fabric->set;
    SCOPED struct hostlist outside = {0};
    SCOPED struct buffer names = {0};

    for (const struct shared *shared = set->shared; shared < set->shared + set->shared_count;
         shared++) {
        struct span name;

        if (!belongs(fabric, shared))
            continue;
        if (!conf_check_word(fabric->type, atom_text(shared->name), err) ||
            !host_parse(fabric->store, atom_text(shared->name), &name, err))
            return false;
        fabric->climb++;
        if (!shared->held)
            join(fabric, shared->within, name, false);
    }
    for (size_t i = 0; i < set->run_count; i++) {
        fabric->climb++;
        if (!join(fabric, set->runs[i].node.profile->within, run_span(&set->runs[i]), true))
            hostlist_add(&outside, run_span(&set->runs[i]));
    }
    put_hostlist(&names, &outside, DIALECT_SLURM);
    if (outside.len && fabric->is_default)
        error_warn(err, "within no %s, and so left out: %s", fabric->type, buffer_string(&names));
    return true;
}

static void put_conf_line(struct buffer *out, const struct shared *shared, bool has_nodes,
                          struct text list)
{
    const bool is_block = string_is(shared->type, "block");
    uint64_t speed;

    put_format(out, "%s=%s", is_block ? "BlockName" : "SwitchName", shared->name);
    if (list.len)
        put_string(out, has_nodes ? " Nodes=" : " Switches=");
    put_text(out, list);
    if (!is_block && attr_unsigned(attrs_get(shared->attrs, "link_speed"), &speed)) {
        put_string(out, " LinkSpeed=");
        put_u64(out, speed);
    }
    put_char(out, '\n');
}

/* Names are quoted, since YAML would take some for numbers or truth values. */
static void put_yaml_item(struct buffer *out, const struct shared *shared, bool has_nodes,
                          struct text list)
{
    put_format(out, "      - %s: ", shared->type);
    put_quoted(out, atom_text(shared->name));
    if (list.len) {
        put_format(out, "\n        %s: ", has_nodes ? "nodes" : "children");
        put_quoted(out, list);
    }
    put_char(out, '\n');
}

/* Leaves the unit without members, so that it is written once. */
static bool put_unit(struct fabric *fabric, struct buffer *out, size_t index, struct error *err)
{
    const struct shared *shared = &fabric->set->shared[index];
    struct members *members = &fabric->members[index];
    struct hostlist *list = members->nodes.len ? &members->nodes : &members->switches;
    SCOPED struct buffer names = {0};

    if (members->switches.len && string_is(shared->type, "block"))
        return FAIL(err, "block %s has blocks within it, which Slurm cannot say", shared->name);
    if (members->switches.len && members->nodes.len)
        return FAIL(err, "switch %s has both nodes and switches within it, which Slurm refuses",
                    shared->name);
    put_sorted_hosts(&names, list, DIALECT_SLURM);
    if (fabric->as_yaml)
        put_yaml_item(out, shared, members->nodes.len, buffer_text(&names));
    else
        put_conf_line(out, shared, members->nodes.len, buffer_text(&names));
    list->len = 0;
    return true;
}

/* A block that has no node in the set keeps its place. */
static bool put_listed_block(struct fabric *fabric, struct buffer *out, struct text name,
                             struct error *err)
{
    const struct rset *set = fabric->set;

    if (!conf_check_word("block", name, err))
        return false;
    const struct shared block = shared_make(fabric->store, "block", atom(fabric->store, name));
    const struct shared *known = shared_find(set->shared, set->shared_count, block.key);

    if (known)
        return put_unit(fabric, out, (size_t)(known - set->shared), err);
    if (fabric->as_yaml)
        put_yaml_item(out, &block, true, text_of(""));
    else
        put_conf_line(out, &block, true, text_of(""));
    return true;
}

static bool put_listed_blocks(struct fabric *fabric, struct buffer *out, struct error *err)
{
    const char *order = fabric->topology->block_order;
    SCOPED_ARENA struct arena arena = {0};
    bool ok = true;

    if (!order)
        return true;
    if (*order != '[')
        return FAIL(err, "block_order is not a list");
    const struct value *names = value_of(&arena, order);

    for (size_t i = 0; ok && i < names->count; i++)
        ok = put_listed_block(fabric, out, value_text(&names->items[i]), err);
    return ok;
}

static bool put_block_sizes(const struct fabric *fabric, struct buffer *out, struct error *err)
{
    const char *sizes = attr_text(fabric->store, fabric->topology->block_sizes);

    if (!sizes)
        return true;
    const char *list = sizes + (*sizes == '[');
    size_t len = strspn(list, "0123456789,");

    if (!len || (list[len] && !string_is(list + len, "]")))
        return FAIL(err, "block_sizes is %s, not a list of whole numbers", sizes);
    if (fabric->as_yaml)
        put_format(out, "    block_sizes: [%.*s]\n", (int)len, list);
    else
        put_format(out, "BlockSizes=%.*s\n", (int)len, list);
    return true;
}

static bool put_units(struct fabric *fabric, struct buffer *out, struct error *err)
{
    const struct rset *set = fabric->set;
    const size_t start = out->len;

    if (!find_members(fabric, err) || !put_listed_blocks(fabric, out, err))
        return false;
    for (size_t i = 0; i < set->shared_count; i++)
        if (fabric->members[i].nodes.len && !put_unit(fabric, out, i, err))
            return false;
    for (size_t i = 0; i < set->shared_count; i++)
        if (!fabric->members[i].nodes.len && fabric->members[i].switches.len &&
            !put_unit(fabric, out, i, err))
            return false;
    if (out->len == start)
        return FAIL(err, "no node is within a %s of topology %s", fabric->type,
                    fabric->topology->name);
    return put_block_sizes(fabric, out, err);
}

static bool put_fabric(struct fabric fabric, struct buffer *out, struct error *err)
{
    const size_t count = fabric.set->shared_count;
    SCOPED struct members *members = memory_array(count, sizeof *members);
    SCOPED size_t *seen = memory_array(count, sizeof *seen);

    fabric.members = members;
    fabric.seen = seen;
    const bool ok = put_units(&fabric, out, err);

    for (size_t i = 0; i < count; i++) {
        memory_release(&members[i].nodes);
        memory_release(&members[i].switches);
    }
    return ok;
}

static const char *unit_type(const struct topology *topology)
{
    return string_is(topology->type, "block") ? "block" : "switch";
}

static bool has_type(const struct topologies *list, const char *type)
{
    for (size_t i = 0; i < list->len; i++)
        if (string_is(list->at[i].type, type))
            return true;
    return false;
}

static bool has_name(const struct topologies *list, const char *name)
{
    for (size_t i = 0; i < list->len; i++)
        if (string_is(list->at[i].name, name))
            return true;
    return false;
}

static void add_topology(const struct rset *set, struct topologies *list, struct topology topology)
{
    topology.is_first = !has_type(list, topology.type);
    if (topology.is_first && string_is(topology.type, "block")) {
        topology.block_sizes = attrs_get(set->heading.attrs, "block_sizes");
        topology.block_order = attrs_get(set->heading.attrs, "block_order");
    }
    PUSH(*list, topology);
}

static bool add_entry(struct store *store, const struct rset *set, const struct value *entry,
                      struct topologies *list, struct error *err)
{
    const struct value *sizes = value_get(entry, "block_sizes");
    const struct value *order = value_get(entry, "block_order");
    const struct topology topology = {.name = atom(store, value_text(value_get(entry, "name"))),
                                      .type = atom(store, value_text(value_get(entry, "type"))),
                                      .block_sizes = sizes ? as_json(store, sizes) : NULL,
                                      .block_order = order ? as_json(store, order) : NULL,
                                      .alpha_step_rank =
                                          value_is_true(value_get(entry, "alpha_step_rank"))};

    if (!*topology.name || !text_among(atom_text(topology.type), "tree block flat"))
        return FAIL(err, "each of topologies needs a name, and the type tree, block or flat");
    add_topology(set, list, topology);
    return true;
}

static bool add_listed(struct store *store, const struct rset *set, struct topologies *list,
                       struct error *err)
{
    const char *json = attrs_get(set->heading.attrs, "topologies");
    SCOPED_ARENA struct arena arena = {0};
    bool ok = true;

    if (!json)
        return true;
    if (*json != '[')
        return FAIL(err, "topologies is not a list");
    const struct value *entries = value_of(&arena, json);

    for (size_t i = 0; ok && i < entries->count; i++)
        ok = add_entry(store, set, &entries->items[i], list, err);
    return ok;
}

/* Adds the topologies that only the switches or blocks of the set tell of. */
static void add_implied(struct store *store, const struct rset *set, const char *type,
                        struct topologies *list)
{
    struct topology topology = {.type = type};

    for (const struct shared *unit = set->shared; unit < set->shared + set->shared_count; unit++) {
        if (unit->held || !string_is(unit->type, unit_type(&topology)))
            continue;
        topology.name = attr_text(store, attrs_get(unit->attrs, "topology"));
        if (topology.name ? has_name(list, topology.name) : has_type(list, type))
            continue;
        if (!topology.name)
            topology.name = list->len ? type : DEFAULT_TOPOLOGY;
        add_topology(set, list, topology);
    }
}

/* The default comes first. */
static bool find_topologies(struct store *store, const struct rset *set, struct topologies *list,
                            struct error *err)
{
    if (!add_listed(store, set, list, err))
        return false;
    add_implied(store, set, "tree", list);
    add_implied(store, set, "block", list);
    if (!list->len)
        return FAIL(
            err, "no node is within a switch or a block, has a cable, or is in an NVLink domain");
    return conf_check_hosts(set, err);
}

bool conf_write_topology(const struct writing *writing, const struct rset *set, struct buffer *out,
                         struct error *err)
{
    SCOPED struct topologies list = {0};

    if (!set->run_count)
        return true;
    set = topology_derive(writing->store, set, true, err);
    if (!set || !find_topologies(writing->store, set, &list, err))
        return false;
    if (list.len > 1 && !attrs_get(set->heading.attrs, "topologies") && has_type(&list, "tree") &&
        has_type(&list, "block"))
        return FAIL(err, "topology.conf has switches or blocks, not both%s",
                    hint(HINT_ONE_TOPOLOGY));
    if (string_is(list.at->type, "flat"))
        return FAIL(err, "the default topology is flat, which only topology.yaml can say");
    for (size_t i = 1; i < list.len; i++)
        error_warn(err, "topology %s is left out, since topology.conf has only one",
                   list.at[i].name);
    const struct fabric fabric = {.store = writing->store,
                                  .set = set,
                                  .topology = list.at,
                                  .is_default = true,
                                  .type = unit_type(list.at)};

    return put_fabric(fabric, out, err);
}

static bool put_yaml_topology(struct fabric fabric, struct buffer *out, struct error *err)
{
    const struct topology *topology = fabric.topology;

    put_string(out, "- topology: ");
    put_quoted(out, text_of(topology->name));
    put_format(out, "\n  cluster_default: %s\n", fabric.is_default ? "true" : "false");
    if (string_is(topology->type, "flat")) {
        put_string(out, topology->alpha_step_rank ? "  flat:\n    alpha_step_rank: true\n"
                                                  : "  flat: true\n");
        return true;
    }
    put_format(out, "  %s:\n    %s:\n", topology->type,
               string_is(topology->type, "block") ? "blocks" : "switches");
    return put_fabric(fabric, out, err);
}

bool conf_write_topology_yaml(const struct writing *writing, const struct rset *set,
                              struct buffer *out, struct error *err)
{
    SCOPED struct topologies list = {0};

    if (!set->run_count)
        return true;
    set = topology_derive(writing->store, set, false, err);
    if (!set || !find_topologies(writing->store, set, &list, err))
        return false;
    put_string(out, "---\n");
    for (size_t i = 0; i < list.len; i++) {
        const struct fabric fabric = {.store = writing->store,
                                      .set = set,
                                      .topology = &list.at[i],
                                      .as_yaml = true,
                                      .is_default = i == 0,
                                      .type = unit_type(&list.at[i])};

        if (!put_yaml_topology(fabric, out, err))
            return false;
    }
    return true;
}
