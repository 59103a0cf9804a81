#include "cli/samples.h"
#include "cli/ticks.h"
#include "hardware/discover.h"
#include "samples/rates.h"
#include "samples/sampler.h"

#include <sys/resource.h>

struct settings {
    struct sampler_settings sampler;
    const char *interval, *count, *host, *job;
    bool rates, list;
};

struct sampling {
    double interval;
    uint64_t count;
    struct sampler *sampler;
    struct rater *rater;
    struct sample sample;
};

static bool list_sources(struct cli *cli, const struct sampler *sampler, struct error *err)
{
    struct output *output = cli_output(cli, err);

    for (const struct counter_source *const *row = counter_sources; output && *row; row++)
        put_format(output_buffer(output), "%-12s%-9s%s\n", (*row)->name,
                   sampler_reads(sampler, *row) ? "present" : "absent", (*row)->summary);
    return output;
}

/* A format that holds one sample is written anew for each. */
static bool publish(struct cli *cli, const struct sample *sample, struct error *err)
{
    const bool latest_only = cli->to_given && cli->to->samples->latest_only;

    if (!cli_write_sample(cli, sample, err) || (latest_only && !cli_end_samples(cli, true, err)))
        return false;
    struct output *output = cli->output;

    if (!latest_only)
        return output_flush(output, err);
    cli->output = NULL;
    return output_commit(output, err);
}

static const struct sample *take(struct sampling *sampling)
{
    const struct sample *sample = &sampling->sample;

    sampler_read(sampling->sampler, &sampling->sample);
    return sampling->rater ? rater_step(sampling->rater, sample) : sample;
}

static bool keep_sampling(struct cli *cli, struct sampling *sampling, struct error *err)
{
    bool more = true;

    ticks_catch_signals();
    if (sampling->rater)
        take(sampling);
    for (uint64_t done = 0; more && done < sampling->count; done++) {
        if (done || sampling->rater)
            more = ticks_wait(sampling->interval, sampling->sample.clock);
        if (!publish(cli, take(sampling), err))
            return false;
    }
    return true;
}

/* A large node has thousands of counter files, and each stays open. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &limit);
}

static bool start(struct cli *cli, const struct settings *settings, struct sampling *sampling,
                  struct error *err)
{
    const char *root = settings->sampler.probe.root;
    const char *host = settings->host ? settings->host : sampler_recorded_host(sampling->sampler);

    if (!sampler_reads(sampling->sampler, NULL))
        return FAIL(err, "%s: no source of counters is present; see rsample --list",
                    root ? root : "this machine");
    sampling->sample.host = host ? atom_of(cli->store, host) : own_node_name(cli->store);
    sampling->sample.job = settings->job ? atom_of(cli->store, settings->job) : NULL;
    sampling->rater = settings->rates ? rater_create() : NULL;
    return cli_output(cli, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    const struct settings *settings = context;
    struct sampling sampling = {.interval = 1,
                                .count = settings->interval ? UINT64_MAX : 1,
                                .sample = sample_blank(cli->store)};

    if (cli->operands.len)
        return cli_misuse(cli, err, "unexpected operand \"%s\"", cli->operands.at[0]);
    raise_descriptor_limit();
    const bool ok = cli_seconds("--interval", settings->interval, &sampling.interval, err) &&
                    cli_number("--count", settings->count, 1, UINT64_MAX, &sampling.count, err) &&
                    (sampling.sampler = sampler_create(cli->store, &settings->sampler, err)) &&
                    (settings->list ? list_sources(cli, sampling.sampler, err)
                                    : start(cli, settings, &sampling, err) &&
                                          keep_sampling(cli, &sampling, err));

    sampler_destroy(sampling.sampler);
    rater_destroy(sampling.rater);
    sample_release(&sampling.sample);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "interval", "SECONDS", "sample this often, until stopped (1 with --count)",
         .value = &settings.interval},
        {0, "count", "N", "stop after N samples", .value = &settings.count},
        {0, "rates", NULL, "give each counter's growth per second", .flag = &settings.rates},
        {0, "sources", "LIST", "read only these; -NAME leaves one out",
         .value = &settings.sampler.sources},
        {0, "list", NULL, "print the sources, and which are present", .flag = &settings.list},
        {0, "cgroup", "PATH", "report this cgroup's use, not the caller's",
         .value = &settings.sampler.probe.cgroup},
        {0, "root", "DIR", "read the /proc and /sys that are recorded here",
         .value = &settings.sampler.probe.root},
        {0, "host", "NAME", "name the host so", .value = &settings.host},
        {0, "job", "ID", "name the job so; an empty ID names none", .value = &settings.job},
        {0},
    };
    const struct command command = {
        .name = "rsample",
        .usage = "[OPTION...]\n--list [--root DIR]",
        .summary = "Read this host's counters, once or at an interval, as a stream of samples.",
        .examples = "rsample --rates --count 10 | rmetrics\n"
                    "rsample --interval 10 -o samples.json.zst --append\n"
                    "rsample --interval 15 --to prometheus -o rsets.prom",
        .traits = WRITES_SAMPLES,
        .options = options,
        .run = run,
    };

    return cli_main(&command, &settings, argc, argv);
}
