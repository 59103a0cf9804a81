/* Chooses among sets, jobs and samples. Each has its options and its work in metrics/. */
#include "base/datetime.h"
#include "cli/first_of_month.h"
#include "cli/records.h"
#include "cli/report_form.h"
#include "metrics/jobs.h"
#include "metrics/samples.h"
#include "metrics/sets.h"

#include <stdlib.h>

enum kind { SETS, JOBS, SAMPLES, ANY_KIND };

static const char *const kind_names[] = {"sets", "jobs", "samples"};

struct settings {
    const char *cluster_path, *since, *until;
    enum kind as;
    bool form_flags[FORM_COUNT];
    struct metrics_common common;
    struct sample_options sampling;
    struct spread_index fabric;

    struct set_files sets;
    struct score_files jobs;
    struct sample_files *samples; /* NULL until there are some */
    struct takers takers;
    struct file *files;
};

struct file {
    struct settings *settings;
    bool has_score;
    size_t score; /* its place among the scores */
};

static bool mixed_kinds(struct error *err)
{
    return FAIL(err, "some files hold sets and some jobs; give them to separate commands");
}

static bool measure(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    const struct file *file = context;
    struct settings *settings = file->settings;

    (void)cli;
    if (score_files_any(&settings->jobs))
        return mixed_kinds(err);
    return set_files_add(&settings->sets, set, err);
}

/* Only the first record tells that a file holds jobs. */
static bool expect_jobs(void *context, struct error *err)
{
    struct file *file = context;
    struct settings *settings = file->settings;

    if (settings->sets.any)
        return mixed_kinds(err);
    if (file->has_score)
        return true;
    file->score = settings->jobs.replays.files.len;
    file->has_score = score_files_open(&settings->jobs, err);
    return file->has_score;
}

static bool score(void *context, const struct trace *trace, const struct job *job,
                  struct error *err)
{
    struct file *file = context;

    return expect_jobs(file, err) &&
           score_files_add(&file->settings->jobs, file->score, trace, job, err);
}

static bool end_score(void *context, const struct trace *trace, struct error *err)
{
    const struct file *file = context;

    return score_files_close(&file->settings->jobs, file->score, trace, err);
}

static const struct option_spec *given_for(const struct settings *settings, enum kind kind)
{
    return options_given_for(&settings->common.cli->options, kind_names[kind]);
}

static bool expect_samples(struct settings *settings, struct error *err)
{
    const struct option_spec *for_jobs = given_for(settings, JOBS);

    if (settings->sets.any || score_files_any(&settings->jobs))
        return FAIL(err, "some files hold samples and some do not; to join jobs, use --jobs FILE");
    if (for_jobs)
        return FAIL(err, "--%s is for jobs, and not for samples", for_jobs->name);
    settings->samples = sample_files_open(&settings->common, &settings->sampling, err);
    return settings->samples;
}

static bool summarise(void *context, const struct sample *sample, struct error *err)
{
    const struct file *file = context;
    struct settings *settings = file->settings;

    return (settings->samples || expect_samples(settings, err)) &&
           sample_files_add(settings->samples, sample, err);
}

static bool parse_window(struct settings *settings, struct error *err)
{
    struct period since = {UNKNOWN, UNKNOWN}, until = since;

    if (settings->since && !period_parse(text_of(settings->since), &since, err))
        return FAIL_IN(err, "--since: ");
    if (settings->until && !period_parse(text_of(settings->until), &until, err))
        return FAIL_IN(err, "--until: ");
    if (since.from > JOB_NUMBER_LIMIT || until.to > JOB_NUMBER_LIMIT)
        return FAIL(err, "--since and --until take at most %g seconds", JOB_NUMBER_LIMIT);
    if (since.from >= until.to)
        return FAIL(err, "--since %s is not before --until %s", settings->since, settings->until);
    if (settings->until && is_first_of_month(text_of(settings->until)) && since.from != until.from)
        error_warn(err, "--until %s includes that day; write %sT00:00 to stop before it",
                   settings->until, settings->until);
    settings->common.since = since.from;
    settings->common.until = until.to;
    return true;
}

/* The name of a given option that sets have no use for, or NULL. */
static const char *option_beyond_sets(const struct settings *settings)
{
    const struct option_spec *option = options_given(&settings->common.cli->options, "since until");

    if (settings->common.form == FORM_HTML)
        return "html";
    if (!option)
        option = given_for(settings, JOBS);
    return option ? option->name : NULL;
}

/* Leaves a taker for each kind of record that the options allow. The input decides among them. */
static bool choose_takers(struct settings *settings, struct error *err)
{
    const char *beyond_sets = option_beyond_sets(settings);
    const struct option_spec *for_samples = given_for(settings, SAMPLES);
    const enum kind as = settings->as;

    if (as == SAMPLES || (as == ANY_KIND && for_samples))
        return expect_samples(settings, err);
    if (for_samples)
        return FAIL(err, "--%s is for samples, and not for --as %s", for_samples->name,
                    kind_names[as]);
    if (as == SETS && beyond_sets)
        return FAIL(err, "--%s is for jobs, and not for --as sets", beyond_sets);
    if (as != JOBS && !beyond_sets)
        settings->takers.set = measure;
    settings->takers.keep_first = SETS_THAT_PREPARE;
    if (as != SETS)
        settings->takers.job = score;
    if (as == ANY_KIND) {
        settings->takers.sample = summarise;
        settings->takers.past_sets_are_jobs = true;
    }
    return true;
}

static struct takers takers_of(void *context, size_t index)
{
    struct settings *settings = context;
    struct takers takers = settings->takers;

    if (settings->samples)
        takers = (struct takers){.sample = summarise};
    settings->files[index].settings = settings;
    takers.context = &settings->files[index];
    return takers;
}

static bool read_files(struct cli *cli, struct settings *settings, struct error *err)
{
    const struct trace_takers traces = {takers_of, settings, expect_jobs, end_score};

    settings->files = memory_array(cli->operands.len + 1, sizeof *settings->files);
    const bool ok = cli_each_trace(cli, cli->operands.at, cli->operands.len, &traces, err);

    free(settings->files);
    return ok;
}

/* Before any input is read, since the store does not keep what is made for one record. */
static bool load_cluster(struct cli *cli, struct settings *settings, struct error *err)
{
    settings->common.cluster = cli_load_set(cli, settings->cluster_path, err);
    if (!settings->common.cluster)
        return false;
    spread_index_open(&settings->fabric, cli->store, settings->common.cluster);
    if (spread_index_has_hosts(&settings->fabric))
        settings->common.fabric = &settings->fabric;
    return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    struct metrics_common *common = &settings->common;

    common->cli = cli;
    if (!cli_choose_form(cli, settings->form_flags, &common->form, err) ||
        !parse_window(settings, err))
        return false;
    if (settings->cluster_path && !load_cluster(cli, settings, err))
        return false;
    if (!score_files_configure(&settings->jobs, err) || !choose_takers(settings, err))
        return false;
    if (!read_files(cli, settings, err))
        return false;
    if (settings->samples)
        return sample_files_write(settings->samples, err);
    if (score_files_any(&settings->jobs))
        return score_files_write(&settings->jobs, err);
    return set_files_write(&settings->sets, err);
}

static void list_options(struct settings *settings, struct option_list *options)
{
    const struct option_spec input[] = {
        {0, "cluster", "SET", "the machine that the sets, jobs or samples belong to",
         .value = &settings->cluster_path},
        {0, "by", "KEY",
         "give figures for each rack, attribute value, user, job, day, host and so on",
         .value = &settings->common.by},
        {0, "as", "KIND", "take the input as sets, jobs or samples",
         CHOICE(&settings->as, kind_names)},
        {0, "since", "TIME", "jobs, samples: start the window then", .value = &settings->since},
        {0, "until", "TIME", "jobs, samples: end the window then, or with that day",
         .value = &settings->until},
        {0},
    };
    const struct option_spec output[] = {
        {0, "to", "FORMAT", "write a table (the default), json, csv, prometheus or html",
         CHOICE(&settings->common.form, form_names)},
        {0, "json", NULL,
         "print one object for each set, each file or scenario of jobs, or all samples",
         .flag = &settings->form_flags[FORM_JSON]},
        {0, "csv", NULL, "print CSV", .flag = &settings->form_flags[FORM_CSV]},
        {0, "html", NULL, "jobs, samples: write one page with charts",
         .flag = &settings->form_flags[FORM_HTML]},
        {0},
    };

    options_add(options, input, NULL);
    score_files_options(&settings->jobs, options);
    sample_files_options(&settings->sampling, options);
    options_add(options, output, NULL);
}

int main(int argc, char **argv)
{
    struct settings settings = {.as = ANY_KIND,
                                .common.form = FORM_COUNT,
                                .sets.common = &settings.common,
                                .jobs.common = &settings.common};
    SCOPED struct option_list options = {0};

    list_options(&settings, &options);
    const struct command command = {
        .name = "rmetrics",
        .usage = "[OPTION...] [FILE...]",
        .summary =
            "Print figures about sets, score the schedule in files of jobs, or sum up samples.",
        .examples = "rmetrics fleet.json\n"
                    "runion jobs.json | rmetrics --cluster fleet.json --by partition\n"
                    "rmetrics --procs 4096 --since 2026-03 --until 2026-03 sacct.txt\n"
                    "rsimulate --policy easy,justbf trace.swf | rmetrics --baseline justbf\n"
                    "rmetrics --html -o compare.html logged.swf replayed.json\n"
                    "rmetrics --by host --metric load,node_power samples.json",
        .traits = READS_SETS | READS_JOBS | WRITES_TEXT,
        .options = options.at,
        .reports = "table prometheus",
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    set_files_free(&settings.sets);
    score_files_free(&settings.jobs);
    sample_files_close(settings.samples);
    spread_index_close(&settings.fabric);
    return status;
}
