#include "cli/meeting.h"

static bool add(struct cli *cli, void *gather, const struct rset *set, struct error *err)
{
    (void)err;
    gather_add(cli->store, gather, set);
    return true;
}

static bool run(struct cli *cli, void *options, struct error *err)
{
    struct gather gather = {0};
    struct meeting meeting;

    if (meeting_from(options, &meeting, err) &&
        cli_each_set(cli, cli->operands.at, cli->operands.len, true, add, &gather, err))
        return cli_write(cli, gather_finish(cli->store, &gather, meeting, err), err);
    rset_draft_free(&gather.draft);
    return false;
}

int main(int argc, char **argv)
{
    struct meeting_options settings = {0};
    const struct option_spec options[] = {
        match_option(&settings), skip_mismatched_option(&settings), {0}};
    const struct command command = {
        .name = "runion",
        .usage = "[OPTION...] [FILE...]",
        .summary = "Make one set of all that the input holds.",
        .examples = "srun -l rdiscover --all | runion -o fleet.json.zst\n"
                    "runion --match host job1.json job2.json",
        .traits = READS_SETS | WRITES_SETS,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
