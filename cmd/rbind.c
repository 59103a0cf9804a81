#include "cli/cli.h"
#include "hardware/bind.h"
#include "hardware/claim.h"
#include "hardware/visible.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct settings {
    const char *set_path, *timeout;
    bool dry_run;
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] ? value : NULL;
}

static bool load_sets(struct cli *cli, const char *path, struct set_list *sets, struct error *err)
{
    const char *json = path ? NULL : variable("RSET");

    if (json) {
        PUSH(*sets, rset_read(cli->store, text_of(json), err));
        return LAST(*sets) || FAIL_IN(err, "RSET: ");
    }
    path = path ? path : variable("RSET_FILE");
    return (path || cli_expect_stdin(cli, err)) && cli_load_sets(cli, path ? path : "-", sets, err);
}

static bool find_part(struct store *store, const struct set_list *sets, const struct run *machine,
                      struct node *part, struct error *err)
{
    SCOPED struct runs parts = {0};

    for (size_t i = 0; i < sets->len; i++)
        claim_find(store, sets->at[i], *machine, own_full_name(store), &parts);
    if (!parts.len)
        return FAIL_AS(err, ERROR_NO, "the set holds nothing of this host");
    if (parts.len > 1)
        return FAIL(err, "%zu sets or ranks are for this host; choose one, as with rsplit --index",
                    parts.len);
    *part = parts.at[0].node;
    return true;
}

static void put_bound(struct buffer *out, const char *what, const struct idset *os_indexes)
{
    put_format(out, "# %s: %s", what, os_indexes ? "" : "not bound");
    put_idset(out, os_indexes);
    put_char(out, '\n');
}

static bool explain(struct cli *cli, struct node claim, const struct binding *binding,
                    struct error *err)
{
    struct output *output = cli_output(cli, err);
    SCOPED struct buffer summary = {0};

    if (!output)
        return false;
    struct buffer *out = output_buffer(output);

    put_holds_summary(cli->store, &summary, claim);
    put_string(out, "# holds: ");
    put_visible(out, buffer_text(&summary));
    put_char(out, '\n');
    put_bound(out, "CPUs by OS index", binding->cpus);
    put_bound(out, "NUMA domains by OS index", binding->domains);
    if (binding->preferred)
        put_string(out, "# the domains are preferred, and others serve when they are full\n");
    put_binding_variables(out, binding);
    return true;
}

/* Returns only if the command cannot be run. */
static void execute(struct cli *cli)
{
    SCOPED struct buffer message = {0};

    process_hand_on(&cli->inherited);
    PUSH(cli->operands, NULL);
    execvp(cli->operands.at[0], (char *const *)(void *)cli->operands.at);
    int cause = errno;

    put_format(&message, "%s: %s", cli->operands.at[0], strerror(cause));
    cli_say(buffer_string(&message));
    cli->status = (enum status)(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    const struct settings *settings = context;
    struct store *store = cli->store;
    struct discovery here = {.host = variable("SLURMD_NODENAME"),
                             .extent = EXTENT_ALLOWED,
                             .timeout = DISCOVERY_TIMEOUT,
                             .size_limit = cli->size_limit};
    SCOPED struct set_list sets = {0};
    const struct rset *found;
    struct node part, claim;
    struct binding binding;

    if (cli->operands_before_dashes || (!cli->operands.len && !settings->dry_run))
        return cli_misuse(cli, err, "name a command after --");
    if (!cli_seconds("--timeout", settings->timeout, &here.timeout, err) ||
        !load_sets(cli, settings->set_path, &sets, err) || !(found = discover(store, &here, err)))
        return false;
    if (!found->run_count)
        return FAIL_AS(err, ERROR_NO, "the cgroup allows nothing");
    const struct run *machine = found->runs;
    const struct gpu_variables present = gpu_variables_get(store);

    if (!find_part(store, &sets, machine, &part, err) ||
        !claim_resolve(store, part, machine->node, &claim, err) ||
        !binding_plan(store, claim, claim_asks_for_memory(part), &present, &binding, err) ||
        !check_within_job(store, claim, machine->node, err))
        return run_blame(machine, err);
    if (settings->dry_run)
        return explain(cli, claim, &binding, err);
    if (!is_this_machine(claim))
        return FAIL(err, "hwloc's variables name a recorded machine; use --dry-run, or set "
                         "HWLOC_THISSYSTEM=1 if it is this one");
    if (!binding_apply(store, &binding, err))
        return false;
    execute(cli);
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "set", "FILE", "read the set here, not from RSET, RSET_FILE or standard input",
         .value = &settings.set_path},
        {'n', "dry-run", NULL, "print the binding and the variables, and run nothing",
         .flag = &settings.dry_run},
        {0, "timeout", "DURATION", "give up discovery after this long (20s)",
         .value = &settings.timeout},
        {0},
    };
    const struct command command = {
        .name = "rbind",
        .usage = "[OPTION...] -- COMMAND [ARGUMENT...]\n[OPTION...] --dry-run",
        .summary = "Run a command on the CPUs, memory and GPUs that a set holds of this host.",
        .examples = "rdiscover | rsplit --per gpu --index 0 | rbind -- ./solver\n"
                    "rbind --set piece.json -- ./solver <input\n"
                    "rdiscover | rfilter numa:0 | rbind --dry-run",
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
