#include "cli/records.h"
#include "cli/stand_in.h"
#include "formats/job_env.h"
#include "sample/backlog.h"
#include "sample/command.h"
#include "sample/own_part.h"
#include "sample/ticks.h"
#include "samples/series/rates.h"
#include "samples/series/rollup.h"
#include "samples/sources/sampler.h"

#include <sys/resource.h>
#include <sys/stat.h>

struct settings {
    struct sampler_settings sampler;
    double interval, timeout;
    uint64_t count; /* 0 unless it is given */
    const char *host, *job, *set_path, *scope;
    bool rates, list;
    int ending; /* the wait status of a command */
};

struct sampling {
    double interval;
    uint64_t count;
    const struct rset *set; /* or NULL */
    struct sampler *sampler;
    struct rater *rater;
    struct locator *locator;
    struct node part;
    bool keep; /* to the part */
    const char *scope;
    struct sample read, kept, rolled;
    struct backlog backlog;
};

static bool list_sources(struct cli *cli, const struct sampler *sampler, struct error *err)
{
    struct output *output = cli_output(cli, err);

    for (const struct counter_source *const *row = counter_sources; output && *row; row++) {
        const char *state = sampler_reads(sampler, *row) ? "present" : "absent";

        if ((*row)->start)
            state = "if-named";
        put_format(output_buffer(output), "%-12s%-9s%s\n", (*row)->name, state, (*row)->summary);
    }
    return output;
}

static bool is_latest_only(const struct cli *cli)
{
    return cli->to_given && cli->to->samples->latest_only;
}

/* A format that holds one sample is written anew for each. A pipe cannot take back the last, so it
 * gets just one, unless sampling has no end. */
static bool publish(struct cli *cli, const struct sample *sample, bool endless, struct error *err)
{
    if (!cli_write_sample(cli, sample, err))
        return false;
    if (!is_latest_only(cli))
        return output_flush(cli->output, err);
    if (!cli->output_path && !endless)
        return true;
    if (!cli_end_records(cli, true, err))
        return false;
    struct output *output = cli->output;

    cli->output = NULL;
    return output_commit(output, err);
}

/* Rates come first, since a sum of counters can hide the reset of one. */
static const struct sample *take(struct sampling *sampling, struct error *err)
{
    const struct sample *sample = &sampling->read;

    sampler_read(sampling->sampler, &sampling->read);
    if (sampling->rater)
        sample = rater_step(sampling->rater, sample);
    if (sampling->keep) {
        sample_keep(sampling->locator, sampling->part, sample, &sampling->kept, err);
        sample = &sampling->kept;
    }
    if (!sampling->scope)
        return sample;
    if (!sample_roll_up(sampling->locator, sampling->part, sampling->scope, sample,
                        &sampling->rolled, err))
        return NULL;
    return &sampling->rolled;
}

static bool append(struct cli *cli, struct sampling *sampling, const struct sample *sample,
                   bool more, struct error *err)
{
    if (!cli_buffer_sample(cli, sample, err))
        return false;
    if (more)
        return backlog_flush(&sampling->backlog, cli->output, err);
    return backlog_finish(&sampling->backlog, cli->output, err);
}

static bool keep_sampling(struct cli *cli, struct sampling *sampling, struct error *err)
{
    bool more = true;

    ticks_catch_signals();
    if (sampling->rater && !take(sampling, err))
        return false;
    for (uint64_t done = 0; more; done++) {
        if (done || sampling->rater)
            more = ticks_wait(sampling->interval, sampling->read.clock);
        const struct sample *sample = take(sampling, err);

        more = more && done + 1 < sampling->count;
        if (!sample)
            return false;
        if (cli->append && !append(cli, sampling, sample, more, err))
            return false;
        if (!cli->append && !publish(cli, sample, sampling->count == UINT64_MAX, err))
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

static const char *host_name(struct store *store, const char *given, struct sampler *sampler)
{
    const char *recorded = slurm_node_name(store) ? NULL : sampler_recorded_host(sampler);

    if (given)
        return atom_of(store, given);
    return recorded ? short_host_name(store, recorded) : own_node_name(store);
}

static const char *job_name(struct store *store, const char *given, const struct rset *set)
{
    if (given)
        return given[0] ? atom_of(store, given) : NULL;
    return set && set->heading.job ? set->heading.job : job_env_id(store);
}

static bool open_sampler(struct cli *cli, const struct settings *settings,
                         struct sampling *sampling, struct error *err)
{
    struct sampler_settings wanted = settings->sampler;

    if (settings->set_path && !(sampling->set = cli_load_set(cli, settings->set_path, err)))
        return false;
    const char *job = sampling->read.job = job_name(cli->store, settings->job, sampling->set);

    wanted.probe.set = sampling->set;
    wanted.probe.repeats = sampling->count > 1;
    if (job || sampling->set)
        wanted.probe.job = job ? job : "";
    if (job && string_is(env_value("SLURM_JOB_ID"), job))
        wanted.probe.sluid = env_value("SLURM_JOB_SLUID");
    sampling->sampler = sampler_create(cli->store, &wanted, err);
    if (!sampling->sampler)
        return false;
    if (wanted.probe.adapter && !sampler_reads(sampling->sampler, &fabric_source))
        return cli_misuse(cli, err, "--adapter needs --sources fabric");
    return true;
}

static bool choose_part(struct cli *cli, const struct settings *settings, struct sampling *sampling,
                        struct error *err)
{
    struct store *store = cli->store;
    /* The fabric's source keeps to the set by itself, and from any host. */
    const struct rset *set = sampler_reads_host(sampling->sampler) ? sampling->set : NULL;
    struct discovery machine = {.input = settings->sampler.probe.root,
                                .host = host_name(store, settings->host, sampling->sampler),
                                .timeout = settings->timeout,
                                .size_limit = cli->size_limit};

    if (settings->scope && !scope_parse(store, settings->scope, &sampling->scope, err))
        return false;
    const bool with_tree = sampling->scope && !string_is(sampling->scope, "node");

    sampling->read.host = machine.host;
    sampling->read.partial = sampling->set && !set;
    sampling->locator = locator_create(store);
    if (!own_part_find(store, set, &machine, with_tree, &sampling->part, err))
        return false;
    cli->writing.sampled = sampling->part;
    sampling->keep = set && !node_is_bare(sampling->part);
    return true;
}

static bool sample_host(struct cli *cli, const struct settings *settings, struct sampling *sampling,
                        struct error *err)
{
    const char *root = settings->sampler.probe.root;
    const char *place = root ? root : "this machine";

    if (!sampler_reads(sampling->sampler, NULL))
        return FAIL(err, "%s: no source of counters is present; see rsample --list", place);
    /* The collector runs as another user. */
    if (is_latest_only(cli))
        umask(umask(0) & (mode_t) ~(S_IRGRP | S_IROTH));
    /* That format has rates in place of counters, and one reading gives none. */
    const bool needs_rates = cli->to == &format_influx && sampling->count == 1;

    sampling->rater = settings->rates || needs_rates ? rater_create() : NULL;
    if (!choose_part(cli, settings, sampling, err) || !cli_output(cli, err))
        return false;
    return keep_sampling(cli, sampling, err);
}

struct command_output {
    struct cli *cli;
    struct sampling *sampling;
    bool begun;
};

static bool write_command_sample(void *context, bool more, struct error *err)
{
    struct command_output *output = context;
    struct sampling *sampling = output->sampling;
    const struct sample *sample = &sampling->read;
    const bool lacks_rates = sampling->rater && !output->begun;

    output->begun = true;
    if (sampling->rater)
        sample = rater_step(sampling->rater, sample);
    if (lacks_rates)
        return true;
    if (output->cli->append)
        return append(output->cli, sampling, sample, more, err);
    return publish(output->cli, sample, false, err);
}

/* A command is not its job, so the samples name none. */
static bool sample_command(struct cli *cli, struct settings *settings, struct sampling *sampling,
                           struct error *err)
{
    struct command_output output = {cli, sampling};
    struct sampled_command command = {settings->interval, &sampling->read, write_command_sample,
                                      &output};

    sampling->read.host = own_node_name(cli->store);
    if (settings->host)
        sampling->read.host = atom_of(cli->store, settings->host);
    if (settings->rates)
        sampling->rater = rater_create();
    if (!cli_output(cli, err) || !command_sample(cli, &command, err))
        return false;
    settings->ending = command.ending;
    return true;
}

static bool sample_or_list(struct cli *cli, const struct settings *settings,
                           struct sampling *sampling, struct error *err)
{
    raise_descriptor_limit();
    if (!open_sampler(cli, settings, sampling, err))
        return false;
    if (settings->list)
        return list_sources(cli, sampling->sampler, err);
    return sample_host(cli, settings, sampling, err);
}

static bool check_usage(const struct cli *cli, const struct settings *settings, struct error *err)
{
    const struct option_spec *of_host = options_given(
        &cli->options, "count sources list set scope cgroup adapter root job timeout");

    if (cli->operands_before_dashes)
        return cli_misuse(cli, err, "unexpected operand \"%s\": a command follows --",
                          cli->operands.at[0]);
    if (cli->operands.len && of_host)
        return cli_misuse(cli, err, "--%s is for sampling a host, not a command", of_host->name);
    return !string_is(settings->host, "") || cli_misuse(cli, err, "--host needs a name");
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    const struct sample blank = sample_blank(cli->store);
    struct sampling sampling = {.interval = settings->interval,
                                .count = settings->count,
                                .read = blank,
                                .kept = blank,
                                .rolled = blank};

    if (!sampling.count)
        sampling.count = options_given(&cli->options, "interval") ? UINT64_MAX : 1;
    bool ok = check_usage(cli, settings, err);

    if (ok && cli->operands.len)
        ok = sample_command(cli, settings, &sampling, err);
    else if (ok)
        ok = sample_or_list(cli, settings, &sampling, err);
    sampler_destroy(sampling.sampler);
    rater_destroy(sampling.rater);
    if (sampling.locator)
        locator_destroy(sampling.locator);
    sample_release(&sampling.read);
    sample_release(&sampling.kept);
    sample_release(&sampling.rolled);
    backlog_free(&sampling.backlog);
    return ok;
}

int main(int argc, char **argv)
{
    struct settings settings = {.interval = 1, .timeout = DISCOVERY_TIMEOUT};
    const struct option_spec options[] = {
        {0, "interval", "DURATION", "sample this often, until stopped (1s with --count)",
         .seconds = &settings.interval},
        {0, "count", "N", "stop after N samples", .number = &settings.count, .least = 1,
         .most = UINT64_MAX},
        {0, "rates", NULL, "give each counter's growth per second", .flag = &settings.rates},
        {0, "sources", "LIST", "read only these; -NAME leaves one out",
         .value = &settings.sampler.sources, .excludes = "list",
         .advice = "the list has all sources"},
        {0, "list", NULL, "print the sources, and which are present", .flag = &settings.list},
        {0, "set", "FILE", "keep to what this set holds of the host, or of the fabric",
         .value = &settings.set_path},
        {0, "scope", "TYPE", "roll values up to core, numa, socket, node, ...",
         .value = &settings.scope},
        {0, "cgroup", "PATH", "report this cgroup's use, not the caller's",
         .value = &settings.sampler.probe.cgroup},
        {0, "adapter", "NAME[/PORT]", "reach the fabric through this one, not the first",
         .value = &settings.sampler.probe.adapter},
        {0, "root", "DIR", "read the /proc and /sys that are recorded here",
         .value = &settings.sampler.probe.root},
        {0, "host", "NAME", "name the host so", .value = &settings.host},
        {0, "job", "ID", "name the job so; an empty ID names none", .value = &settings.job},
        {0, "timeout", "DURATION", "give up discovery for --set or --scope after this long (20s)",
         .seconds = &settings.timeout},
        {0},
    };
    const struct command command = {
        .name = "rsample",
        .usage = "[OPTION...]\n[OPTION...] -- COMMAND [ARGUMENT...]\n--list [--root DIR]",
        .summary = "Read this host's counters, once or at an interval, as a stream of samples.",
        .examples = "rsample --rates --count 10 --scope node | rmetrics\n"
                    "rsample -- ./app input | rmetrics\n"
                    "rsample --sources fabric --interval 1 --count 60 | rmetrics --by resource\n"
                    "rsample --interval 10 -o samples.json.zst --append\n"
                    "rsample --interval 15 --to prometheus -o rsets.prom",
        .traits = WRITES_SAMPLES,
        .options = options,
        .run = run,
    };
    const int status = cli_main(&command, &settings, argc, argv);

    return status ? status : follow_ending(settings.ending);
}
