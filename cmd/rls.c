#include "cli/cli.h"
#include "report/listing.h"

struct settings {
    const char *count, *ids, *type, *dialect;
    bool hosts, expand, ranks, os, json, tree, exit_if_empty;
};

/* Any word is a type, so "gpus" would count as none on a machine that is full of them. */
static bool check_spelling(struct store *store, const struct rset *set, const char *type,
                           struct error *err)
{
    struct text word = text_of(type);
    struct error ignored = {0};
    uint64_t amount;

    if (text_among(word, "cpu cpus"))
        return FAIL(err, "no type \"%s\" in the set; ask for core or pu", type);
    if (!text_ends(word, "s") ||
        !type_parse(store, (struct text){word.at, word.len - 1}, &type, &ignored) ||
        !rset_amount(store, set, type, &amount, &ignored) || !amount)
        return true;
    return FAIL(err, "no type \"%s\" in the set; ask for %s", word.at, type);
}

static bool put_count(struct cli *cli, struct buffer *out, const struct rset *set, const char *type,
                      struct error *err)
{
    uint64_t amount;

    if (!rset_amount(cli->store, set, type, &amount, err) ||
        (!amount && !check_spelling(cli->store, set, type, err)))
        return false;
    put_u64(out, amount);
    put_char(out, '\n');
    return true;
}

static bool put_folded_hosts(struct cli *cli, struct buffer *out, const struct rset *set,
                             struct error *err)
{
    SCOPED struct hostlist hosts = {0};

    if (!rset_hosts(set, &hosts, err) || !hostlist_check(&hosts, cli->writing.dialect, err))
        return false;
    put_hostlist(out, &hosts, cli->writing.dialect);
    put_char(out, '\n');
    return true;
}

static bool list(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    const struct settings *settings = context;
    struct output *output = cli_output(cli, err);

    if (!output || !output_drain(output, err))
        return false;
    struct buffer *out = output_buffer(output);

    cli->saw_content = cli->saw_content || !rset_is_empty(set);
    if (settings->count)
        return put_count(cli, out, set, settings->type, err);
    if (settings->hosts)
        return settings->expand ? list_hosts(output, set, err)
                                : put_folded_hosts(cli, out, set, err);
    if (settings->ranks)
        return put_ranks(out, set, err);
    if (settings->ids)
        return put_common_ids(cli->store, out, set, settings->type, settings->os, err);
    if (settings->json)
        return list_objects(cli->store, output, set, settings->type, err);
    if (settings->tree)
        return put_tree(cli->store, out, set, err);
    put_summary(cli->store, out, set);
    return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    const char *type = settings->count ? settings->count
                       : settings->ids ? settings->ids
                                       : settings->type;

    settings->hosts = settings->hosts || settings->expand;
    if (!!settings->count + settings->hosts + settings->ranks + !!settings->ids + settings->json +
            settings->tree >
        1)
        return cli_misuse(cli, err,
                          "give only one of --count, --hosts, --ranks, --ids, --json and --tree");
    if (settings->os && !settings->ids)
        return cli_misuse(cli, err, "--os goes with --ids");
    if (settings->type && !settings->json)
        return cli_misuse(cli, err, "--type goes with --json");
    cli->exit_if_empty = settings->exit_if_empty;
    return type_parse(cli->store, text_of(type ? type : "node"), &settings->type, err) &&
           (!settings->dialect || dialect_parse(settings->dialect, &cli->writing.dialect, err)) &&
           cli_each_input(cli, 0, list, settings, err);
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "count", "TYPE", "how many; for a pool how much, in bytes for memory",
         .value = &settings.count},
        {0, "hosts", NULL, "the host names, folded", .flag = &settings.hosts},
        {0, "expand", NULL, "the host names, one a line", .flag = &settings.expand},
        {0, "dialect", "TOOL", "fold host lists for flux, slurm, clustershell or clustercockpit",
         .value = &settings.dialect},
        {0, "ranks", NULL, "the ranks, as an id list", .flag = &settings.ranks},
        {0, "ids", "TYPE", "the id list that all nodes share", .value = &settings.ids},
        {0, "os", NULL, "with --ids, the operating system's numbers", .flag = &settings.os},
        {0, "json", NULL, "an object a line for each node", .flag = &settings.json},
        {0, "type", "TYPE", "with --json, for each resource of this type", .value = &settings.type},
        {0, "tree", NULL, "the tree, with like parts folded", .flag = &settings.tree},
        {'e', "exit-status", NULL, "exit 1 if the input is empty", .flag = &settings.exit_if_empty},
        {0},
    };
    const struct command command = {
        .name = "rls",
        .usage = "[OPTION...] [FILE...]",
        .summary = "List what each set holds: by default a table, with like nodes in one row.",
        .examples = "rls fleet.json\n"
                    "rls --count gpu fleet.json\n"
                    "rdiscover | rfilter numa:0 | rls --ids pu --os",
        .traits = READS_SETS | WRITES_TEXT,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
