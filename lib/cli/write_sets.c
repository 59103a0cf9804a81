/* Opens a command's output, and writes sets to it. */
#include "cli/cli.h"
#include "cli/pool_guard.h"

struct output *cli_output(struct cli *cli, struct error *err)
{
    if (!cli->output)
        cli->output = pool_guard_open(cli, cli->output_path, cli->append, cli->compress, err);
    return cli->output;
}

bool cli_write_to(struct cli *cli, struct output *output, const struct rset *set, struct error *err)
{
    if (set && cli->to->gpu_ids == GPU_IDS_RUNTIME)
        set = gpu_numbering_for_runtime(cli->store, set, err);
    if (!set || !output)
        return false;
    struct buffer *out = output_buffer(output);
    size_t start = out->len;

    cli->writing.size_limit = cli->size_limit;
    if (!cli->to->write(&cli->writing, set, out, err) ||
        !writing_fits(&cli->writing, out->len - start, err)) {
        out->len = start;
        return false;
    }
    if (cli->verbose && cli->to->loses && !cli->warned_of_loss) {
        error_warn(err, "the %s format does not hold %s", cli->to->name, cli->to->loses);
        cli->warned_of_loss = true;
    }
    cli->saw_content = cli->saw_content || !rset_is_empty(set);
    return output_drain(output, err);
}

bool cli_write(struct cli *cli, const struct rset *set, struct error *err)
{
    if (set && cli->wrote_set && cli->to->stands_alone)
        return FAIL(err, "the %s format holds one set, but there are more; unite them with runion",
                    cli->to->name);
    cli->wrote_set = cli->wrote_set || set;
    return set && cli_write_to(cli, cli_output(cli, err), set, err);
}
