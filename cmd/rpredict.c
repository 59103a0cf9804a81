#include "cli/prediction.h"
#include "cli/records.h"
#include "jobs/one_scenario.h"
#include "jobs/report/forecasts.h"
#include "jobs/runs/identity.h"

struct settings {
    struct prediction_options options;
    struct strings history_paths;
    bool backtest, table, json;

    struct prediction_choice choice;
    struct job_list jobs;
    size_t history; /* how many of the jobs came from --history */
    struct trace trace, history_trace;
};

static size_t stdin_uses(const struct strings *paths)
{
    size_t uses = 0;

    for (size_t i = 0; i < paths->len; i++)
        uses += string_is(paths->at[i], "-");
    return uses;
}

static bool check_usage(const struct cli *cli, const struct settings *settings, struct error *err)
{
    if (settings->json && (settings->table || cli->to_given))
        return cli_misuse(cli, err, "give only one of --json and --to");
    if (settings->choice.len > 1 && (!settings->backtest || cli->to_given))
        return cli_misuse(cli, err, "only the scores of --backtest can compare predictors");
    if (settings->choice.at[0].kind == PREDICT_EXACT && !settings->backtest)
        return cli_misuse(cli, err, "--predictor exact knows only the past, so needs --backtest");
    return stdin_uses(&settings->history_paths) + stdin_uses(&cli->operands) + !cli->operands.len <=
               1 ||
           cli_misuse(cli, err, "standard input can be read only once");
}

static bool check_scenario(const struct job_list *jobs, size_t from, size_t to, const char *file,
                           struct error *err)
{
    struct one_scenario first = {0};
    bool ok = true;

    for (size_t i = from; ok && i < to; i++)
        ok = one_scenario_check(&first, file, &jobs->at[i], err);
    one_scenario_free(&first);
    return ok;
}

/* Dumps of periods that touch both list the jobs that cross from one to the other. */
static void drop_repeats(struct job_list *jobs, size_t first, const char *file, struct error *err)
{
    struct ended_runs ended = {0};
    size_t kept = first;
    bool warned = false;

    for (size_t i = first; i < jobs->len; i++) {
        const struct job *job = &jobs->at[i];
        const bool may_repeat = names_one_run(job) && job_finished(job) && is_known(job->start);

        warn_of_doubt(job, file, &warned, err);
        if (!may_repeat || !ended_runs_repeat(&ended, job))
            jobs->at[kept++] = *job;
    }
    jobs->len = kept;
    ended_runs_free(&ended);
}

static bool load(struct cli *cli, struct settings *settings, struct error *err)
{
    const struct strings *paths = &settings->history_paths;
    const struct format *from = cli->from;

    cli->from = NULL;
    if (paths->len &&
        !cli_load_jobs(cli, paths->at, paths->len, &settings->jobs, &settings->history_trace, err))
        return false;
    cli->from = from;
    if (!check_scenario(&settings->jobs, 0, settings->jobs.len, settings->history_trace.name, err))
        return false;
    drop_repeats(&settings->jobs, 0, settings->history_trace.name, err);
    settings->history = settings->jobs.len;
    if (!cli_load_queue(cli, cli->operands.at, cli->operands.len, &settings->jobs, &settings->trace,
                        err))
        return false;
    if (!check_scenario(&settings->jobs, settings->history, settings->jobs.len,
                        settings->trace.name, err))
        return false;
    if (!paths->len || settings->backtest)
        drop_repeats(&settings->jobs, settings->history, settings->trace.name, err);
    return true;
}

/* Without this, the limits would be scored under the name of a user's predictor. */
static bool check_given(const struct settings *settings, struct error *err)
{
    const struct job_list *jobs = &settings->jobs;
    bool wanted = false;
    size_t given = 0;

    for (size_t i = 0; i < settings->choice.len; i++)
        wanted = wanted || settings->choice.at[i].kind == PREDICT_GIVEN;
    for (size_t i = settings->history; i < jobs->len; i++)
        given += is_known(jobs->at[i].predicted);
    return !wanted ||
           prediction_check_given(settings->trace.name, given, jobs->len - settings->history, err);
}

static struct forecast_request request_of(const struct settings *settings, size_t choice)
{
    return (struct forecast_request){&settings->choice.at[choice], &settings->jobs,
                                     settings->history};
}

static bool write_jobs(struct cli *cli, const struct trace *trace,
                       const struct forecasts *forecasts, struct error *err)
{
    for (size_t i = 0; i < forecasts->len; i++) {
        struct job job = *forecasts->at[i].job;

        job.predicted = forecasts->at[i].seconds;
        /* SWF has one field for an estimate, the requested time. */
        if (cli->to == &format_swf)
            job.limit = ceil(job.predicted);
        if (!cli_write_job(cli, trace, &job, err))
            return false;
    }
    return true;
}

static bool check_history(const struct settings *settings, struct error *err)
{
    bool apart = settings->history_paths.len;
    const struct trace *trace = apart ? &settings->history_trace : &settings->trace;

    for (size_t i = 0; i < (apart ? settings->history : settings->jobs.len); i++)
        if (job_finished(&settings->jobs.at[i]))
            return true;
    if (apart && !trace_has(trace, NEED_RUNTIME, err))
        return false;
    error_warn(err, "%s has no finished job to learn from%s", trace->name,
               apart ? "" : "; name a file of them with --history");
    return true;
}

static bool check_queue(const struct settings *settings, size_t predicted, struct error *err)
{
    return predicted ||
           FAIL_AS(err, ERROR_NO,
                   "%s has no pending job; --backtest scores predictions of finished ones",
                   settings->trace.name);
}

static bool suggest(struct cli *cli, const struct settings *settings, struct error *err)
{
    const struct forecast_request request = request_of(settings, 0);
    SCOPED struct forecasts forecasts =
        settings->history_paths.len ? forecast_input(&request) : forecast_pending(&request);

    if (!check_queue(settings, forecasts.len, err) || !check_history(settings, err))
        return false;
    if (!settings->table)
        return write_jobs(cli, &settings->trace, &forecasts, err);
    if (!cli_output(cli, err))
        return false;
    put_suggestions(output_buffer(cli->output), &forecasts);
    return true;
}

static bool check_scored(const struct cli *cli, const struct trace *trace,
                         const struct backtest *test, struct error *err)
{
    const enum job_need need = test->undated ? NEED_SUBMIT : NEED_RUNTIME;
    const char *dated = test->undated ? " with a submit or start time" : "";

    if (!test->jobs)
        return trace_has(trace, need, err) &&
               FAIL(err, "%s has no finished job%s, so there is nothing to test", trace->name,
                    dated);
    if (test->without_end)
        error_warn(err, "%s: %zu of the jobs have no end time, and are taken not to have waited",
                   trace->name, test->without_end);
    if (test->undated && cli->to_given)
        error_warn(err, "%s: left out %zu with no submit or start time", trace->name,
                   test->undated);
    return true;
}

static bool backtest(struct cli *cli, const struct settings *settings, struct error *err)
{
    struct backtest tests[PREDICTOR_KINDS];

    for (size_t i = 0; i < settings->choice.len; i++) {
        const struct forecast_request request = request_of(settings, i);
        SCOPED struct forecasts forecasts = forecast_past(&request);

        tests[i] = backtest_score(&request, &forecasts);
        if (!i && !check_scored(cli, &settings->trace, &tests[i], err))
            return false;
        if (cli->to_given)
            return write_jobs(cli, &settings->trace, &forecasts, err);
    }
    if (!cli_output(cli, err))
        return false;
    if (!settings->json)
        put_backtests(output_buffer(cli->output), tests, settings->choice.len);
    for (size_t i = 0; settings->json && i < settings->choice.len; i++)
        put_backtest_json(output_buffer(cli->output), &tests[i]);
    return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;

    settings->table = string_is(cli->report, "table");
    settings->json = settings->json || string_is(cli->report, "json");
    if (!predictions_from(&settings->options, PREDICT_TOP_PERCENT, &settings->choice, err))
        return false;
    if (!check_usage(cli, settings, err) || !load(cli, settings, err))
        return false;
    if (!check_given(settings, err))
        return false;
    if (settings->backtest)
        return backtest(cli, settings, err);
    return suggest(cli, settings, err);
}

int main(int argc, char **argv)
{
    struct settings settings = {0};
    SCOPED struct option_list options = {0};
    const struct option_spec own[] = {
        {0, "history", "FILE", "learn from FILE, and predict every job of the input",
         .list = &settings.history_paths},
        {0, "backtest", NULL, "score the predictions that the finished jobs would have had",
         .flag = &settings.backtest},
        {0, "json", NULL, "print the scores as one object for each predictor",
         .flag = &settings.json},
        {0},
    };

    options_add(&options, own, NULL);
    prediction_options_add(&settings.options, &options);
    const struct command command = {
        .name = "rpredict",
        .usage = "[OPTION...] [FILE...]\n[OPTION...] --history FILE [FILE...]\n"
                 "[OPTION...] --backtest [FILE...]",
        .summary = "Predict the run times of pending jobs from the finished ones.\n"
                   "The predictor is top-percent, unless --predictor names another.\n"
                   "It writes the jobs; --to table prints suggested limits instead.",
        .examples = "rpredict --to table sacct.txt\n"
                    "rpredict --history march.txt pending.txt | jq .predicted\n"
                    "rpredict --backtest --predictor last2,mean,top-percent trace.swf",
        .traits = READS_JOBS | WRITES_JOBS | WRITES_TEXT,
        .options = options.at,
        .reports = "table json",
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    memory_release(&settings.jobs);
    return status;
}
