#include "jobs/processors.h"

#include "base/units.h"

const char *processor_type(struct node node)
{
    const struct shape *shape = node.profile->shape;
    bool threads = shape ? shape_type(shape, "pu") != NULL
                         : holds_type(node.holds, "pu") && !holds_type(node.holds, "core");

    return threads ? "pu" : "core";
}

bool rset_processors(struct store *store, const struct rset *set, uint64_t *count,
                     struct error *err)
{
    *count = 0;
    for (const struct run *run = set->runs; run < set->runs + set->run_count; run++) {
        uint64_t each;

        if (!node_amount(store, run->node, processor_type(run->node), &each, err))
            return run_blame(run, err);
        if (!total_add(count, run->count, each, err))
            return false;
    }
    return true;
}
