#include "cli/prediction.h"
#include "cli/records.h"
#include "jobs/simulate/cluster_machine.h"
#include "jobs/simulate/replay.h"
#include "simulate/load.h"
#include "simulate/progress.h"

struct settings {
    const char *cluster;
    uint64_t depth, procs; /* 0 unless they are given */
    enum scheduling_policy policy;
    enum queue_order order;
    enum cpus_are cpus_are;
    enum correction correction;
    bool keep_overruns;
    struct prediction_options prediction;
};

static const char *const policies[] = {
    [SCHEDULE_FCFS] = "fcfs",
    [SCHEDULE_EASY] = "easy",
    [SCHEDULE_EASY_SJBF] = "easy-sjbf",
    [SCHEDULE_JUSTBF] = "justbf",
    [SCHEDULE_CONSERVATIVE] = "conservative",
    [SCHEDULE_AGGRESSIVE] = "aggressive",
};

static const char *const orders[] = {
    [BY_ARRIVAL] = "arrival fcfs",
    [BY_SHORTEST] = "shortest sjf",
    [BY_SMALLEST_AREA] = "smallest-area saf",
    [BY_LARGEST_AREA] = "largest-area laf",
};

static const char *const corrections[] = {
    [CORRECT_TO_LIMIT] = "limit", [CORRECT_BY_DOUBLING] = "double", [CORRECT_BY_STEPS] = "steps"};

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

struct destination {
    struct cli *cli;
    struct trace trace;
};

static bool write_job(void *context, const struct job *job, struct recorded recorded,
                      struct error *err)
{
    struct destination *to = context;

    (void)recorded;
    return cli_write_job(to->cli, &to->trace, job, err);
}

static bool replay(struct destination *to, const struct workload *workload,
                   const struct machine_spec *machine, struct simulation_rules rules,
                   struct error *err)
{
    struct progress progress =
        progress_begin(to->cli->command->name, "jobs", workload_survey(workload)->jobs);

    rules.progress = progress_show;
    rules.progress_end = progress_end;
    rules.context = &progress;
    return replay_workload(workload, machine, &rules, &to->trace, write_job, to, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    const struct settings *settings = context;
    struct simulation_rules rules = {
        .policy = settings->policy, .order = settings->order, .depth = (size_t)settings->depth};
    struct machine_spec machine = {.store = cli->store, .cpus_are = settings->cpus_are};
    struct record_rules record_rules = {.keep_overruns = settings->keep_overruns};
    struct destination to = {.cli = cli};

    if (!prediction_from(&settings->prediction, PREDICT_REQUESTED, &rules.prediction, err))
        return false;
    rules.prediction.correction = settings->correction;
    if (settings->cluster) {
        machine.cluster = cli_load_set(cli, settings->cluster, err);
        if (!machine.cluster)
            return false;
        machine.cluster_name = input_name(settings->cluster);
        record_rules.node_cores =
            cluster_fewest_cores(cli->store, machine.cluster, settings->cpus_are);
    }
    struct workload *workload = load_workload(cli, &record_rules, &to.trace, err);
    bool ok = workload != NULL;

    if (ok && !machine.cluster)
        ok = size_pool(&to.trace, settings->procs, workload_survey(workload), err);
    ok = ok && replay(&to, workload, &machine, rules, err);
    workload_destroy(workload);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = {.policy = SCHEDULE_EASY,
                                .order = BY_ARRIVAL,
                                .cpus_are = CPUS_AS_SCHEDULED,
                                .correction = CORRECT_TO_LIMIT};
    SCOPED struct option_list options = {0};
    const struct option_spec own[] = {
        {0, "policy", "POLICY",
         "fcfs, easy (the default), easy-sjbf, justbf, conservative or aggressive",
         CHOICE(&settings.policy, policies)},
        {0, "order", "ORDER", "arrival (the default), shortest, smallest-area or largest-area",
         CHOICE(&settings.order, orders)},
        {0, "depth", "N", "under justbf, reserve for only the first N waiting jobs",
         .number = &settings.depth, .least = 1, .most = UINT32_MAX, .needs = "policy=justbf"},
        {0, "procs", "N", "replay on a pool of N processors", .number = &settings.procs, .least = 1,
         .most = UINT64_C(1) << 53, .excludes = "cluster"},
        {0, "cluster", "SET", "replay on the nodes, GPUs, memory and partitions of SET",
         .value = &settings.cluster},
        {0, "cpus-are", "WHAT",
         "the jobs' CPUs are the threads or cores of all the cluster's nodes",
         CHOICE(&settings.cpus_are, cpus_are_names), .needs = "cluster"},
        {0, "keep-overruns", NULL, "let jobs run past their time limit, as they were logged",
         .flag = &settings.keep_overruns},
        {0, "correction", "RULE",
         "how an outlived estimate grows: limit (the default), double or steps",
         CHOICE(&settings.correction, corrections)},
        {0},
    };

    options_add(&options, own, NULL);
    prediction_options_add(&settings.prediction, &options);
    const struct command command = {
        .name = "rsimulate",
        .usage = "[OPTION...] [--procs N | --cluster SET] [FILE...]",
        .summary = "Replay jobs under a scheduling policy, and write them with their new times.",
        .examples = "rsimulate --policy easy trace.swf | rmetrics\n"
                    "rsimulate --procs 4096 --policy justbf --order smallest-area sacct.txt\n"
                    "rsimulate --cluster fleet.json --predictor top-percent sacct.txt | rmetrics",
        .traits = READS_JOBS | WRITES_JOBS,
        .options = options.at,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
