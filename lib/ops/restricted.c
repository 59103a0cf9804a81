#include "ops/restricted.h"

#include "base/limits.h"
#include "ops/combine.h"

#include <stdlib.h>

#define RESTRICTED "restricted_cores"

static const struct idset *first_local_cores(struct store *store, struct node node,
                                             uint64_t per_gpu)
{
    const struct shape *shape = node.profile->shape;
    const struct shape_type *gpus = shape_type(shape, "gpu");
    const struct idset *held;
    SCOPED struct ranges cores = {0};
    struct error ignored;

    if (!gpus || !node_ids(store, node, "core", &held, &ignored))
        return NULL;
    /* For each home of GPUs, the cores that it has yet to give. */
    uint64_t *owed = memory_array(shape->count, sizeof *owed);

    for (uint32_t i = 0; i < gpus->count; i++)
        owed[shape->resources[gpus->by_id[i]].parent] += per_gpu;
    IDSET_EACH (walk, held) {
        uint32_t home = shape_find(shape, "core", walk.id);

        while (home != NO_ID && !owed[home])
            home = shape->resources[home].parent;
        if (home == NO_ID)
            continue;
        owed[home]--;
        ranges_add(&cores, walk.id, walk.id);
    }
    free(owed);
    return idset_take(store, &cores);
}

struct node node_restrict_cores(struct store *store, struct node node, uint64_t per_gpu,
                                const struct idset *cores)
{
    struct profile profile = *node.profile;
    SCOPED struct buffer ids = {0};

    if (!cores && per_gpu)
        cores = first_local_cores(store, node, per_gpu);
    if (!cores)
        return node;
    put_idset(&ids, cores);
    profile.attrs =
        attrs_with(store, profile.attrs, RESTRICTED, as_string(store, buffer_text(&ids)));
    node.profile = profile_make(store, profile);
    return node;
}

/* A whole node comes with its GPUs. */
static bool takes_gpus(const struct vertex *vertices, size_t count)
{
    for (const struct vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        const bool is_whole = !vertex->with_count || vertex->exclusive == EXCLUSIVE_YES;

        if (string_is(vertex->type, "gpu") || (string_is(vertex->type, "node") && is_whole))
            return true;
        if (vertex->with_count && takes_gpus(vertex->with, vertex->with_count))
            return true;
    }
    return false;
}

static bool drop_restricted(struct store *store, struct node *node, struct error *err)
{
    const char *ids = attr_text(store, node_attr(node->profile, RESTRICTED));
    SCOPED struct ranges cores = {0};
    SCOPED struct hold_list list = {0};
    const struct holds *foreign = NULL, *left;

    if (!ids)
        return true;
    if (!ranges_parse(atom_text(ids), LIMIT_ID, &cores, err))
        return FAIL_IN(err, RESTRICTED ": ");
    hold_add_ids(&list, atom_of(store, "core"), idset_take(store, &cores));
    const struct holds *restricted =
        holds_settle(store, node->profile, holds_take(store, &list), &foreign);

    if (!holds_meet(store, SET_SUBTRACT, node->profile, node->holds, restricted, &left, err))
        return false;
    *node = node_narrow(store, *node, left);
    return true;
}

const struct rset *rset_open_to(struct store *store, const struct rset *set,
                                const struct request *request, struct error *err)
{
    bool restricts = false;

    for (size_t i = 0; !restricts && i < set->run_count; i++)
        restricts = node_attr(set->runs[i].node.profile, RESTRICTED);
    if (!restricts || set->heading.job || takes_gpus(request->vertices, request->count))
        return set;
    struct rset_draft draft = rset_draft_around(set);

    for (size_t i = 0; i < set->run_count; i++) {
        struct run run = set->runs[i];

        if (!drop_restricted(store, &run.node, err)) {
            rset_draft_free(&draft);
            return NULL;
        }
        if (run.node.holds)
            PUSH(draft.runs, run);
    }
    return rset_assemble(store, &draft, err);
}
