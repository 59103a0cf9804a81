/* topology.conf: the switches or the blocks that nodes are within. */
#include "formats/slurm/conf.h"

struct members {
    struct hostlist nodes, switches;
};

struct fabric {
    struct store *store;
    const struct rset *set;
    const char *type;        /* "switch" or "block" */
    struct members *members; /* for each shared resource */
    size_t *seen, climb;     /* the last climb that came to each */
};

/* Makes the span a member of the nearest resources of the fabric's type, looking through racks
 * and the like. Says whether there was one. */
static bool join(struct fabric *fabric, const struct attrs *within, struct span span, bool is_node)
{
    const struct rset *set = fabric->set;
    bool any = false;

    for (size_t i = 0; i < attrs_count(within); i++) {
        const struct shared *above = shared_find(set->shared, set->shared_count, within->at[i].key);
        struct members *members = &fabric->members[above - set->shared];

        if (!string_is(above->type, fabric->type))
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

        if (!string_is(shared->type, fabric->type))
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
    if (outside.len)
        error_warn(err, "within no %s, and so left out: %s", fabric->type, buffer_string(&names));
    return true;
}

static bool put_line(struct buffer *out, const struct shared *shared, struct members *members,
                     struct error *err)
{
    bool is_block = string_is(shared->type, "block");
    struct hostlist *list = members->nodes.len ? &members->nodes : &members->switches;
    uint64_t speed;

    if (members->switches.len && is_block)
        return FAIL(err, "block %s has blocks within it, which Slurm cannot say", shared->name);
    if (members->switches.len && members->nodes.len)
        return FAIL(err, "switch %s has both nodes and switches within it, which Slurm refuses",
                    shared->name);
    hostlist_sort(list);
    put_format(out, "%s=%s %s=", is_block ? "BlockName" : "SwitchName", shared->name,
               members->nodes.len ? "Nodes" : "Switches");
    put_hostlist(out, list, DIALECT_SLURM);
    if (!is_block && attr_unsigned(attrs_get(shared->attrs, "link_speed"), &speed)) {
        put_string(out, " LinkSpeed=");
        put_u64(out, speed);
    }
    put_char(out, '\n');
    return true;
}

static bool put_block_sizes(struct store *store, struct buffer *out, const struct rset *set,
                            struct error *err)
{
    const char *sizes = attr_text(store, attrs_get(set->heading.attrs, "block_sizes"));

    if (!sizes)
        return true;
    const char *list = sizes + (*sizes == '[');
    size_t len = strspn(list, "0123456789,");

    if (!len || (list[len] && !string_is(list + len, "]")))
        return FAIL(err, "block_sizes is %s, not a list of whole numbers", sizes);
    put_format(out, "BlockSizes=%.*s\n", (int)len, list);
    return true;
}

static bool put_fabric(struct fabric *fabric, struct buffer *out, struct error *err)
{
    const struct rset *set = fabric->set;

    if (!find_members(fabric, err))
        return false;
    for (size_t i = 0; i < set->shared_count; i++)
        if (fabric->members[i].nodes.len &&
            !put_line(out, &set->shared[i], &fabric->members[i], err))
            return false;
    for (size_t i = 0; i < set->shared_count; i++)
        if (!fabric->members[i].nodes.len && fabric->members[i].switches.len &&
            !put_line(out, &set->shared[i], &fabric->members[i], err))
            return false;
    return !string_is(fabric->type, "block") || put_block_sizes(fabric->store, out, set, err);
}

static bool has_container(const struct rset *set, const char *type)
{
    for (size_t i = 0; i < set->shared_count; i++)
        if (string_is(set->shared[i].type, type) && !set->shared[i].held)
            return true;
    return false;
}

bool conf_write_topology(const struct writing *writing, const struct rset *set, struct buffer *out,
                         struct error *err)
{
    bool switches = has_container(set, "switch"), blocks = has_container(set, "block");
    SCOPED struct members *members = memory_array(set->shared_count, sizeof *members);
    SCOPED size_t *seen = memory_array(set->shared_count, sizeof *seen);
    struct fabric fabric = {writing->store, set, blocks ? "block" : "switch", members, seen, 0};

    if (!set->run_count)
        return true;
    if (switches && blocks)
        return FAIL(err, "topology.conf has switches or blocks, not both; take one kind away with "
                         "rannotate --remove");
    if (!switches && !blocks)
        return FAIL(err, "no node is within a switch or a block");
    bool ok = conf_check_hosts(set, err) && put_fabric(&fabric, out, err);

    for (size_t i = 0; i < set->shared_count; i++) {
        memory_release(&members[i].nodes);
        memory_release(&members[i].switches);
    }
    return ok;
}
