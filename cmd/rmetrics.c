#include "cli/cli.h"
#include "report/set_metrics.h"

struct settings {
    const char *cluster_path;
    struct set_report report;
    size_t count;
};

static bool measure(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct settings *settings = context;
    struct output *output = cli_output(cli, err);

    if (!output)
        return false;
    put_string(output_buffer(output), settings->count++ && !settings->report.json ? "\n" : "");
    return put_set_metrics(cli->store, output_buffer(output), set, &settings->report, err) &&
           output_drain(output, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;

    return (!settings->cluster_path ||
            (settings->report.cluster = cli_load_set(cli, settings->cluster_path, err))) &&
           cli_each_input(cli, 0, measure, settings, err);
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "cluster", "SET", "give the share of SET that is held, and how fragmented the rest is",
         .value = &settings.cluster_path},
        {0, "by", "KEY",
         "give figures for each value of an attribute, or each rack, switch or node",
         .value = &settings.report.by},
        {0, "json", NULL, "print one object for each set", .flag = &settings.report.json},
        {0},
    };
    const struct command command = {
        .name = "rmetrics",
        .usage = "[OPTION...] [FILE...]",
        .summary = "Print figures about each set.",
        .examples = "rmetrics fleet.json\n"
                    "runion jobs.json | rmetrics --cluster fleet.json --by partition",
        .traits = READS_SETS | WRITES_TEXT,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
