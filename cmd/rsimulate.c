#include "cli/records.h"
#include "jobs/machine/cluster_machine.h"
#include "jobs/simulate/priority.h"
#include "jobs/simulate/site_match.h"
#include "simulate/baseline.h"
#include "simulate/changes.h"
#include "simulate/load.h"
#include "simulate/site.h"

/* Makes the trace's size that of the pool. procs is 0 unless it was given. */
static bool size_pool(struct trace *trace, uint64_t procs, const struct workload_survey *survey,
                      struct error *err)
{
    if (procs) {
        trace->cores = (double)procs;
        trace->nodes = UNKNOWN;
    }
    if (!(trace->cores >= 1))
        return FAIL(err,
                    "%s: does not say how large the machine is; give --procs N or --cluster SET",
                    trace->name);
    if (!is_known(trace->gpus) && survey->with_gpus)
        error_warn(err,
                   "%zu of %zu jobs have GPUs and wait for none, since the machine's are "
                   "unknown; give --cluster SET",
                   survey->with_gpus, survey->jobs);
    return true;
}

static bool load_cluster(struct cli *cli, const struct settings *settings,
                         struct replay_input *input, struct record_rules *rules, struct error *err)
{
    const struct rset *cluster =
        load_site(cli, settings->cluster, &settings->site, input->site, err);

    if (!cluster)
        return false;
    /* The jobs are the same, whatever nodes are added or removed. */
    rules->node_cores = cluster_fewest_cores(cli->store, cluster, settings->cpus_are);
    input->machine.cluster_name = input_name(settings->cluster);
    input->unchanged_cluster = cluster;
    input->machine.cluster = cluster_changed(cli, cluster, settings, input->site, err);
    return input->machine.cluster != NULL;
}

static bool load_and_replay(struct cli *cli, const struct settings *settings,
                            struct submission *submission, struct error *err)
{
    struct site *site = submission->site;
    struct replay_input input = {.machine = {.store = cli->store, .cpus_are = settings->cpus_are},
                                 .site = site};
    struct record_rules record_rules = {.submission = submission,
                                        .keep_overruns = settings->keep_overruns};
    SCOPED struct scenarios scenarios = {0};

    if (settings->cluster && !load_cluster(cli, settings, &input, &record_rules, err))
        return false;
    if (!scenarios_list(cli, settings, site, &scenarios, err))
        return false;
    if (cli->to == &format_swf && (scenarios.len > 1 || settings->repeats > 1))
        return FAIL(err, "an SWF file holds one schedule, not several scenarios or repeats");
    cli->table.wanted = scenarios_own_keys(cli->store, &scenarios);
    struct workload *workload = load_workload(cli, &record_rules, &input.trace, err);
    bool ok = workload != NULL;

    input.workload = workload;
    if (ok && !settings->cluster)
        ok = size_pool(&input.trace, settings->procs, workload_survey(workload), err);
    ok = ok && scenarios_check_jobs(&scenarios, workload, input.trace.name, err);
    if (ok && settings->cluster)
        ok = site_match(site, input.unchanged_cluster, input.machine.cluster, workload, err);
    ok = ok && priority_prepare(site, workload, err);
    if (ok)
        tell_of_site(submission, workload_survey(workload)->records.taken, err);
    ok = ok && replay_and_compare(cli, settings, &scenarios, &input, err);
    workload_destroy(workload);
    return ok;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    const struct settings *settings = context;
    struct submission submission = {.site = site_create(cli->store),
                                    .is_lenient = settings->keep_over_limit};
    const bool ok = load_and_replay(cli, settings, &submission, err);

    submission_free(&submission);
    site_destroy(submission.site);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = {
        .seed = 1, .cpus_are = CPUS_AS_SCHEDULED, .correction = CORRECT_TO_LIMIT};
    SCOPED struct option_list options = {0};
    const struct option_spec own[] = {
        {0, "policy", "LIST",
         "fcfs, easy (the default), easy-sjbf, justbf, conservative, aggressive or slurm",
         .list = &settings.policies},
        {0, "order", "LIST",
         "arrival (the default), shortest, smallest-area, largest-area, priority, key:KEY or "
         "jq:EXPR",
         .list = &settings.orders},
        {0, "depth", "N", "under justbf, reserve for only the first N waiting jobs",
         .number = &settings.depth, .least = 1, .most = UINT32_MAX},
        {0, "procs", "N", "replay on a pool of N processors", .number = &settings.procs, .least = 1,
         .most = UINT64_C(1) << 53, .excludes = "cluster"},
        {0, "cluster", "SET", "replay on the nodes, GPUs, memory and partitions of SET",
         .value = &settings.cluster},
        {0, "site", "FILE", "take down time, reservations, accounts or QOS from Slurm's output",
         .list = &settings.site, .needs = "cluster"},
        {0, "add", "N*HOST", "add N nodes like the cluster's HOST, or like the node in a file",
         .list = &settings.add, .needs = "cluster"},
        {0, "remove", "HOSTS", "take these nodes out of the cluster", .list = &settings.remove,
         .needs = "cluster"},
        {0, "load", "LIST", "let jobs arrive so many times as fast, such as 1,1.3",
         .list = &settings.loads},
        {0, "repeat", "N", "replay N traces that are drawn from each user's weeks",
         .number = &settings.repeats, .least = 1, .most = MOST_REPLAYS},
        {0, "seed", "N", "what --repeat's draws follow from (1)", .number = &settings.seed,
         .most = UINT64_MAX, .needs = "repeat"},
        {0, "label", "NAME", "add a name to the scenarios, to tell this run from others",
         .value = &settings.label},
        {0, "agreement", NULL, "say how close a replay is to the record, as with a slurm.conf",
         .flag = &settings.agreement},
        {0, "agreement-file", "FILE", "write that as JSON, or as CSV if FILE ends in .csv",
         .value = &settings.agreement_file},
        {0, "cpus-are", "WHAT",
         "the jobs' CPUs are the threads or cores of all the cluster's nodes",
         CHOICE(&settings.cpus_are, cpus_are_names), .needs = "cluster"},
        {0, "keep-overruns", NULL, "let jobs run past their time limit, as they were logged",
         .flag = &settings.keep_overruns},
        {0, "keep-over-limit", NULL, "replay the jobs that break a limit of the site, too",
         .flag = &settings.keep_over_limit, .needs = "cluster"},
        {0, "correction", "RULE",
         "how an outlived estimate grows: limit (the default), double or steps",
         CHOICE(&settings.correction, correction_names)},
        {0},
    };

    options_add(&options, own, NULL);
    prediction_options_add(&settings.prediction, &options);
    const struct command command = {
        .name = "rsimulate",
        .usage = "[OPTION...] [--procs N | --cluster SET] [FILE...]",
        .summary = "Replay jobs under a scheduling policy, and write them with their new times.\n"
                   "With lists of policies, orders, predictors or loads, replay each combination.",
        .examples = "rsimulate --policy easy trace.swf | rmetrics\n"
                    "rsimulate --procs 4096 --policy justbf --order smallest-area sacct.txt\n"
                    "rsimulate --cluster fleet.json --predictor top-percent sacct.txt | rmetrics\n"
                    "rsimulate --policy easy,justbf --load 1,1.3 --repeat 20 trace.swf | rmetrics\n"
                    "rsimulate --cluster slurm.conf --add '20*g1' sacct.txt | rmetrics",
        .traits = READS_JOBS | WRITES_JOBS,
        .options = options.at,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
