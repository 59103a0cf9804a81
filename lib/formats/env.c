/* The variables that rbind sets, as lines of shell. */
#include "formats/format.h"
#include "hardware/bind.h"
#include "hardware/claim.h"

#include <inttypes.h>

static bool write_env(const struct writing *writing, const struct rset *set, struct buffer *out,
                      struct error *err)
{
    struct store *store = writing->store;
    struct binding binding;

    if (rset_node_count(set) != 1)
        return FAIL(err, "the env format takes a set of one node, not of %" PRIu64,
                    rset_node_count(set));
    if (!binding_plan(store, set->runs->node, claim_usable_gpus(store, set->runs), &binding, err))
        return run_blame(set->runs, err);
    put_binding_variables(out, &binding);
    return true;
}

const struct format format_env = {
    .name = "env",
    .summary = "the variables that rbind would set, for eval",
    .input = INPUT_TEXT,
    .write = write_env,
    .loses = "anything but CPUs, GPUs and the nearest NIC",
};
