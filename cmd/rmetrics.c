#include "cli/records.h"
#include "cli/score_files.h"
#include "report/set_metrics.h"

struct settings {
    const char *cluster_path, *to, *as;
    bool json, csv, html;
    struct score_options scoring;

    struct cli *cli;
    struct set_report report;
    struct score_files jobs;
    bool scoring_file; /* the file at hand has a score */
};

static bool mixed_kinds(struct error *err)
{
    return FAIL(err, "some files hold sets and some jobs; give them to separate commands");
}

static bool measure(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct settings *settings = context;
    struct output *output;

    if (settings->jobs.scores.len)
        return mixed_kinds(err);
    return (output = cli_output(cli, err)) &&
           put_set_metrics(cli->store, output_buffer(output), set, &settings->report, err) &&
           output_drain(output, err);
}

/* Only the first record tells that a file holds jobs. */
static bool expect_jobs(struct settings *settings, struct error *err)
{
    if (settings->report.count)
        return mixed_kinds(err);
    return settings->scoring_file ||
           (settings->scoring_file =
                score_files_open(settings->cli, &settings->jobs, settings->report.by, err));
}

static bool score(void *context, const struct trace *trace, const struct job *job,
                  struct error *err)
{
    struct settings *settings = context;

    return expect_jobs(settings, err) && score_add(&LAST(settings->jobs.scores), trace, job, err);
}

static bool choose_form(struct cli *cli, struct settings *settings, struct error *err)
{
    static const char *const names[FORM_COUNT] = {"table", "json", "csv", "prometheus", "html"};
    const bool flags[FORM_COUNT] = {
        [FORM_JSON] = settings->json, [FORM_CSV] = settings->csv, [FORM_HTML] = settings->html};
    size_t form = FORM_COUNT;

    if (!cli_choice("--to", settings->to, names, FORM_COUNT, &form, err))
        return false;
    for (size_t i = 0; i < FORM_COUNT; i++) {
        if (flags[i] && form != FORM_COUNT && form != i)
            return cli_misuse(cli, err, "choose one of %s and %s", names[form], names[i]);
        form = flags[i] ? i : form;
    }
    settings->report.form = form == FORM_COUNT ? FORM_TABLE : (enum report_form)form;
    settings->jobs.scoring.keep_names = form == FORM_HTML;
    return true;
}

static bool choose_takers(struct settings *settings, struct takers *takers, struct error *err)
{
    static const char *const kinds[] = {"sets", "jobs"};
    const char *jobs_option =
        settings->report.form == FORM_HTML ? "--html" : score_option_given(&settings->scoring);
    size_t kind;

    *takers = (struct takers){
        .set = measure, .job = score, .context = settings, .past_sets_are_jobs = !settings->as};
    if (!cli_choice("--as", settings->as, kinds, COUNT_OF(kinds), &kind, err))
        return false;
    if (string_is(settings->as, "sets")) {
        takers->job = NULL;
        return !jobs_option || FAIL(err, "%s is for jobs, and not for --as sets", jobs_option);
    }
    if (settings->as || jobs_option)
        takers->set = NULL;
    return true;
}

static bool read_files(struct cli *cli, struct settings *settings, const struct takers *takers,
                       struct error *err)
{
    bool ok = cli->operands.len || cli_expect_stdin(cli, err);

    for (size_t i = 0; ok && i < GREATER(cli->operands.len, 1); i++) {
        struct file_facts facts;

        settings->scoring_file = false;
        ok = cli_each_record(cli, cli->operands.len ? cli->operands.at[i] : "-", takers, &facts,
                             err) &&
             (facts.kind != RECORDS_JOBS ||
              (expect_jobs(settings, err) &&
               score_files_close(cli, &settings->jobs, &facts.trace, err)));
    }
    return ok;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    struct takers takers;

    settings->cli = cli;
    if (!choose_form(cli, settings, err) || !choose_takers(settings, &takers, err) ||
        (settings->cluster_path &&
         !(settings->report.cluster = cli_load_set(cli, settings->cluster_path, err))))
        return false;
    settings->jobs.cluster = settings->report.cluster;
    if (!score_files_configure(&settings->jobs, &settings->scoring, err) ||
        !read_files(cli, settings, &takers, err))
        return false;
    if (settings->jobs.scores.len)
        return score_files_write(cli, &settings->jobs, settings->report.form, err);
    put_prometheus(output_buffer(cli->output), &settings->report.page);
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    struct score_options *scoring = &settings.scoring;
    const struct option_spec options[] = {
        {0, "cluster", "SET", "the machine that the sets are part of, or that the jobs ran on",
         .value = &settings.cluster_path},
        {0, "by", "KEY", "give figures for each rack, attribute value, user, day and so on",
         .value = &settings.report.by},
        {0, "as", "KIND", "take the input as sets or as jobs", .value = &settings.as},
        {0, "procs", "N", "jobs: the machine's size", .value = &scoring->procs},
        {0, "cpus-are", "WHAT", "jobs: their CPUs are the cluster's threads (the default) or cores",
         .value = &scoring->cpus_are},
        {0, "resource", "WHAT", "jobs: weigh them by cores (the default), nodes or gpus",
         .value = &scoring->resource},
        {0, "requested", NULL, "jobs: weigh them by the cores that they asked for, not those held",
         .flag = &scoring->requested},
        {0, "alpha", "A", "jobs: also give the priority-weighted response for A; may repeat",
         .list = &scoring->alphas},
        {0, "bound", "SECONDS", "jobs: the least run time in the bounded slowdown (10)",
         .value = &scoring->bound},
        {0, "since", "TIME", "jobs: start the window then", .value = &scoring->since},
        {0, "until", "TIME", "jobs: end the window then, or with that day",
         .value = &scoring->until},
        {0, "trim", NULL, "jobs: leave out those that end while the machine fills or drains",
         .flag = &scoring->trim},
        {0, "wait-from", "EVENT", "jobs: count waits from submit (the default) or eligible",
         .value = &scoring->wait_from},
        {0, "to", "FORM", "write a table (the default), json, csv, prometheus or html",
         .value = &settings.to},
        {0, "json", NULL, "print one object for each set, or each file of jobs",
         .flag = &settings.json},
        {0, "csv", NULL, "print CSV", .flag = &settings.csv},
        {0, "html", NULL, "jobs: write one page with charts", .flag = &settings.html},
        {0},
    };
    const struct command command = {
        .name = "rmetrics",
        .usage = "[OPTION...] [FILE...]",
        .summary = "Print figures about each set, or score the schedule in each file of jobs.",
        .examples = "rmetrics fleet.json\n"
                    "runion jobs.json | rmetrics --cluster fleet.json --by partition\n"
                    "sacct -a -D -P -S 2026-03-01 -o ALL | rmetrics --procs 4096 --by account\n"
                    "rmetrics --html -o compare.html logged.swf replayed.json",
        .traits = READS_SETS | READS_JOBS | WRITES_TEXT,
        .options = options,
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    prometheus_free(&settings.report.page);
    score_files_free(&settings.jobs);
    memory_release(&scoring->alphas);
    return status;
}
