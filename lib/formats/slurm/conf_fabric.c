#include "formats/slurm/conf_fabric.h"

#include "formats/slurm/conf_node.h"
#include "formats/slurm/topology_choice.h"
#include "sets/place/blocks.h"

#include <stdlib.h>

static bool add_names(struct store *store, const struct statement *line, const char *key,
                      struct hostlist *names, struct error *err)
{
    const struct text list = statement_get(line, key);

    return !text_trim(list).len || hostlist_parse(store, list, names, err);
}

static bool add_container(struct store *store, const struct statement *line,
                          struct shared_list *list, struct error *err)
{
    struct shared shared = conf_container(store, line);
    const struct text topology = statement_get(line, "Tagged");
    uint64_t speed = 0;

    if (!shared_parse(store, atom_text(shared.key), &shared, err) ||
        !statement_number(line, "LinkSpeed", UINT32_MAX, &speed, err))
        return false;
    /* A switch with only a name waits for dynamic nodes. Any other key is a misspelt one. */
    if (line->kind == STATEMENT_SWITCH && line->count > 1 &&
        !statement_get(line, "Nodes Switches LinkSpeed").at)
        return INVALID(err, "switch %s has neither Nodes nor Switches", shared.name);
    if (speed)
        shared.attrs = attrs_with(store, NULL, "link_speed", as_unsigned(store, speed));
    if (topology.len)
        shared.attrs = attrs_with(store, shared.attrs, "topology", as_string(store, topology));
    PUSH(*list, shared);
    return true;
}

/* The shared resources are sorted. */
static bool adopt_switches(struct store *store, const struct statement *line, bool may_be_cut,
                           struct shared_list *list, struct error *err)
{
    SCOPED struct hostlist names = {0};
    SCOPED struct buffer key = {0};

    if (!add_names(store, line, "Switches", &names, err))
        return false;
    for (size_t i = 0; i < names.len; i++) {
        for (uint64_t j = 0; j < names.at[i].count; j++) {
            key.len = 0;
            put_string(&key, "switch:");
            put_host(&key, names.at[i].family, names.at[i].first + j);
            const struct shared *child = shared_find(list->at, list->len, buffer_string(&key));

            if (!child && may_be_cut)
                return FAIL(err, "%s is not defined; is the input cut off?", buffer_string(&key));
            if (!child)
                return INVALID(err, "%s is not defined", buffer_string(&key));
            list->at[child - list->at].within =
                names_with(store, child->within, conf_container(store, line).key);
        }
    }
    return true;
}

/* Without BlockSizes, the first block that has nodes gives the size. The shared resources are in
 * the order of their lines. */
static bool number_blocks(struct store *store, const struct statements *list,
                          struct rset_draft *draft, struct error *err)
{
    const struct statement *topology = topology_default(list);
    const char *sizes = attrs_get(draft->heading.attrs, "block_sizes");
    SCOPED VECTOR(struct shared *) blocks = {0};
    SCOPED struct hostlist first = {0};
    size_t place = 0;

    if (topology && !text_is(statement_get(topology, "Type"), "block"))
        return true;
    for (size_t i = 0; i < list->len; i++) {
        const struct statement *line = list->at[i];

        place += statement_is_container(line);
        if (line->kind != STATEMENT_BLOCK || statement_get(line, "Tagged").len)
            continue;
        PUSH(blocks, &draft->shared.at[place - 1]);
        if (!first.len && !add_names(store, line, "Nodes", &first, err))
            return statement_blame(line, err);
    }
    const uint64_t size = sizes ? strtoull(sizes + strlen("["), NULL, 10) : hostlist_count(&first);

    for (size_t i = 0; i < blocks.len; i++) {
        const struct attrs **attrs = &blocks.at[i]->attrs;

        *attrs = attrs_with(store, *attrs, BLOCK_INDEX, as_unsigned(store, i));
        *attrs = attrs_with(store, *attrs, BLOCK_SIZE, as_unsigned(store, size));
    }
    return true;
}

bool conf_add_fabric(struct store *store, const struct statements *list, bool may_be_cut,
                     struct rset_draft *draft, struct error *err)
{
    for (size_t i = 0; i < list->len; i++)
        if (statement_is_container(list->at[i]) &&
            !add_container(store, list->at[i], &draft->shared, err))
            return statement_blame(list->at[i], err);
    if (!number_blocks(store, list, draft, err))
        return false;
    SORT(draft->shared, shared_by_key);
    for (size_t i = 0; i < list->len; i++)
        if (list->at[i]->kind == STATEMENT_SWITCH &&
            !adopt_switches(store, list->at[i], may_be_cut, &draft->shared, err))
            return statement_blame(list->at[i], err);
    return true;
}
