#include "metrics/jobs.h"

#include "jobs/report/comparison.h"
#include "jobs/report/metrics.h"

#include <stdlib.h>

enum { DEFAULT_BOUND = 10 };

void score_files_options(struct score_files *files, struct option_list *options)
{
    static const char *const origins[] = {
        [WAIT_FROM_SUBMIT] = "submit", [WAIT_FROM_ELIGIBLE] = "eligible"};
    struct scoring *scoring = &files->scoring;
    const struct option_spec own[] = {
        {0, "procs", "N", "jobs: the machine's size", .number = &files->procs, .least = 1,
         .most = UINT64_C(1) << 53, .excludes = "cluster",
         .advice = "both give the machine's size"},
        {0, "cpus-are", "WHAT",
         "jobs: their CPUs are the threads or cores of all the cluster's nodes",
         CHOICE(&files->cpus_are, cpus_are_names), .needs = "cluster"},
        {0, "resource", "WHAT", "jobs: weigh them by cores (the default), nodes or gpus",
         CHOICE(&scoring->resource, score_resource_names)},
        {0, "requested", NULL, "jobs: weigh them by the cores that they asked for, not those held",
         .flag = &scoring->requested, .excludes = "resource=nodes resource=gpus"},
        {0, "alpha", "A", "jobs: also give the priority-weighted response for A; may repeat",
         .list = &files->alpha_texts},
        {0, "bound", "DURATION", "jobs: the least run time in the bounded slowdown (10s)",
         .seconds = &scoring->bound},
        {0, "trim", NULL, "jobs: leave out those that end while the machine fills or drains",
         .flag = &scoring->trim},
        {0, "wait-from", "EVENT", "jobs: count waits from submit (the default) or eligible",
         CHOICE(&files->wait_from, origins)},
        {0, "baseline", "NAME", "jobs: give differences from this scenario, not from the first",
         .value = &files->baseline},
        {0},
    };

    files->cpus_are = CPUS_AS_SCHEDULED;
    scoring->resource = SCORE_CORES;
    scoring->bound = DEFAULT_BOUND;
    options_add(options, own, "jobs");
}

static bool parse_alphas(struct score_files *files, struct error *err)
{
    const struct strings *texts = &files->alpha_texts;

    for (size_t i = 0; i < texts->len; i++) {
        double alpha;

        if (!text_to_double(text_of(texts->at[i]), &alpha) || alpha < 0 || alpha > JOB_NUMBER_LIMIT)
            return FAIL(err, "--alpha takes a number from 0 up, not \"%s\"", texts->at[i]);
        PUSH(files->alphas, alpha);
    }
    files->scoring.alphas = files->alphas.at;
    files->scoring.alpha_count = files->alphas.len;
    return true;
}

bool score_files_configure(struct score_files *files, struct error *err)
{
    struct scoring *scoring = &files->scoring;

    scoring->machine = files->procs ? (double)files->procs : UNKNOWN;
    scoring->from_eligible = files->wait_from == WAIT_FROM_ELIGIBLE;
    scoring->since = files->common->since;
    scoring->until = files->common->until;
    scoring->keep_names = files->common->form == FORM_HTML;
    return parse_alphas(files, err);
}

/* A job that never started is placed by the time for which it waited. */
static bool lies_outside(const struct metrics_common *common, const struct job *job)
{
    const double from = known_or(job->start, job->submit);

    return from >= common->until || (job->end <= common->since && !(from >= common->since));
}

static bool list_job(void *context, const struct trace *trace, const struct job *job,
                     struct error *err)
{
    struct score_files *files = context;

    (void)trace;
    if (!lies_outside(files->common, job))
        efficiency_add(&files->report, job);
    return output_drain(files->common->cli->output, err);
}

static bool begin_list(struct score_files *files, struct error *err)
{
    struct cli *cli = files->common->cli;
    const struct option_spec *option = options_given_for(&cli->options, "jobs");

    if (option)
        return FAIL(err, "--%s is for scoring a schedule, and not for --by job", option->name);
    if (files->common->cluster && !files->common->fabric)
        return FAIL(
            err,
            "--cluster is for scoring a schedule, and not for --by job, unless it has a fabric");
    if (!cli_output(cli, err))
        return false;
    files->report.sink = (struct sink){files->common->form, output_buffer(cli->output)};
    files->report.fabric = files->common->fabric;
    efficiency_begin(&files->report);
    files->runs = (struct runs_once){.take = list_job, .context = files};
    files->lists = true;
    return true;
}

static bool size_cluster(const struct score_files *files, double *size, struct error *err)
{
    static const char *const types[SCORE_RESOURCE_COUNT] = {"core", "node", "gpu"};
    struct store *store = files->common->cli->store;
    const struct rset *cluster = files->common->cluster;
    const enum score_resource resource = files->scoring.resource;
    uint64_t count;
    bool counted;

    if (resource == SCORE_CORES)
        counted = rset_processors(store, cluster, files->cpus_are, &count, err);
    else
        counted = rset_amount(store, cluster, atom_of(store, types[resource]), &count, err);
    if (!counted) {
        error_append(err, "; give --procs N instead");
        return FAIL_IN(err, "--cluster: ");
    }
    *size = (double)count;
    return count || FAIL(err, "--cluster holds no %s; give --procs N instead",
                         score_resource_names[resource]);
}

/* Where it cannot count them, the cluster's GPUs are unknown. */
static double count_gpus(const struct metrics_common *common)
{
    struct store *store = common->cli->store;
    struct error ignored = {0};
    uint64_t count;

    if (!common->cluster ||
        !rset_amount(store, common->cluster, atom_of(store, "gpu"), &count, &ignored))
        return UNKNOWN;
    return (double)count;
}

static bool begin_scores(struct score_files *files, struct error *err)
{
    const struct metrics_common *common = files->common;
    size_t key = 0;

    if (!cli_choice("for jobs, --by", common->by, score_key_names + BY_USER,
                    SCORE_KEY_COUNT - BY_USER, &key, err)) {
        error_append(err, "; --by job lists each job");
        return false;
    }
    files->scoring.by = common->by ? (enum score_key)(BY_USER + key) : BY_NOTHING;
    if (common->cluster && !size_cluster(files, &files->scoring.machine, err))
        return false;
    files->replays = (struct replays){common->cli->store, files->scoring, count_gpus(common)};
    if (common->form == FORM_HTML)
        files->replays.sketch = comparison_sketch;
    return true;
}

struct scored_file {
    struct replays *replays;
    size_t index;
    struct runs_once runs;
};

static bool score_job(void *context, const struct trace *trace, const struct job *job,
                      struct error *err)
{
    const struct scored_file *file = context;

    return replays_add(file->replays, file->index, trace, job, err);
}

bool score_files_open(struct score_files *files, struct error *err)
{
    if (string_is(files->common->by, "job"))
        return files->lists || begin_list(files, err);
    if (!files->replays.files.len && !begin_scores(files, err))
        return false;
    struct scored_file *file = memory_array(1, sizeof *file);

    *file = (struct scored_file){.replays = &files->replays,
                                 .index = files->scored.len,
                                 .runs = {.take = score_job, .context = file}};
    PUSH(files->scored, file);
    replays_open_file(&files->replays);
    return true;
}

bool score_files_add(struct score_files *files, size_t index, const struct trace *trace,
                     const struct job *job, struct error *err)
{
    const struct metrics_common *common = files->common;

    if (!files->lists && trace->may_repeat)
        return runs_once_add(&files->scored.at[index]->runs, trace, job, err);
    if (!files->lists)
        return replays_add(&files->replays, index, trace, job, err);
    if (!one_scenario_check(&files->listed, trace->name, job, err))
        return false;
    if ((is_known(common->since) || is_known(common->until)) && !trace_has(trace, NEED_START, err))
        return false;
    return runs_once_add(&files->runs, trace, job, err);
}

bool score_files_close(struct score_files *files, size_t index, const struct trace *trace,
                       struct error *err)
{
    if (files->lists) {
        efficiency_warn(&files->report, trace->name, err);
        return true;
    }
    struct runs_once *runs = &files->scored.at[index]->runs;
    struct trace whole = *trace;

    if (!runs_once_finish(runs, err))
        return false;
    whole.omitted[OMITTED_REPEAT] += runs->repeats;
    runs_once_free(runs);
    return replays_close_file(&files->replays, index, &whole, err);
}

static bool names_differ(const struct replays *replays, struct error *err)
{
    SCOPED_MAP struct map files = {0};

    for (size_t i = 0; i < replays->all.len; i++) {
        const struct scored_replay *replay = replays->all.at[i];

        if (map_index(&files, text_of(replay->trace.name), replay->file) != replay->file)
            return FAIL(err, "%s is named twice, and Prometheus takes a series only once",
                        replay->trace.name);
    }
    return true;
}

static void warn_of_unused_machine(const struct score_files *files, struct error *err)
{
    const char *option = files->procs ? "--procs" : "--cluster";

    if (!is_known(files->scoring.machine))
        return;
    for (size_t i = 0; i < files->replays.all.len; i++)
        if (files->replays.all.at[i]->score.machine == files->scoring.machine)
            return;
    error_warn(err, "%s is not used, since each scenario is scored on its own machine", option);
}

static bool same_machine(const struct scenario *a, const struct scenario *b)
{
    struct text key;

    for (struct text rest = text_of("procs cluster add remove"); text_word(&rest, &key);)
        if (!text_equal(scenario_setting(a, key), scenario_setting(b, key)))
            return false;
    return true;
}

/* CSV does not keep a replay's machine, and one that is given cannot stand for several. */
static bool check_given_machine(const struct score_files *files, const struct scoreboard *board,
                                struct error *err)
{
    const struct scenario *first = NULL;

    if (!is_known(files->scoring.machine))
        return true;
    VECTOR_EACH (const struct scenario, scenario, board->scenarios) {
        const struct scored_replay *replay = scenario->replays.at[0];

        if (!replay->scenario || is_known(replay->trace.cores))
            continue;
        if (!first)
            first = scenario;
        if (!same_machine(first, scenario))
            return FAIL(err,
                        "%s: the scenarios ran on different machines, which their jobs do not "
                        "name; keep replays as job streams, or leave out %s",
                        replay->trace.name, files->procs ? "--procs" : "--cluster");
    }
    return true;
}

static bool compare(const struct score_files *files, struct scoreboard *board, struct error *err)
{
    if (!scoreboard_begin(board, &files->replays, err) || !check_given_machine(files, board, err))
        return false;
    if (files->baseline && !scoreboard_choose_baseline(board, files->baseline, err))
        return FAIL_IN(err, "--baseline: ");
    warn_of_unused_machine(files, err);
    scoreboard_work_out(board, files->replays.store);
    return true;
}

static bool write_comparison(const struct score_files *files, struct error *err)
{
    struct scoreboard board = {0};
    struct output *output = NULL;

    if (compare(files, &board, err))
        output = cli_output(files->common->cli, err);
    if (output)
        put_comparison(output_buffer(output), files->common->form, &board);
    scoreboard_free(&board);
    return output && output_drain(output, err);
}

static bool write_scores(const struct score_files *files, struct error *err)
{
    const struct replays *replays = &files->replays;
    SCOPED struct score *scores = memory_array(replays->all.len, sizeof *scores);

    if (files->baseline)
        return FAIL(err, "--baseline is for several scenarios, and these jobs have only one");
    struct output *output = cli_output(files->common->cli, err);

    if (!output)
        return false;
    for (size_t i = 0; i < replays->all.len; i++)
        scores[i] = replays->all.at[i]->score;
    put_scores(output_buffer(output), files->common->form, scores, replays->all.len);
    return output_drain(output, err);
}

static bool end_list(struct score_files *files, struct error *err)
{
    if (!runs_once_finish(&files->runs, err))
        return false;
    efficiency_end(&files->report);
    return output_drain(files->common->cli->output, err);
}

bool score_files_write(struct score_files *files, struct error *err)
{
    if (files->lists)
        return end_list(files, err);
    if (!replays_end(&files->replays, err))
        return false;
    if (files->common->form == FORM_PROMETHEUS && !names_differ(&files->replays, err))
        return false;
    if (files->replays.differ)
        return write_comparison(files, err);
    return write_scores(files, err);
}

void score_files_free(struct score_files *files)
{
    for (size_t i = 0; i < files->scored.len; i++) {
        runs_once_free(&files->scored.at[i]->runs);
        free(files->scored.at[i]);
    }
    free((void *)files->scored.at);
    replays_free(&files->replays);
    runs_once_free(&files->runs);
    one_scenario_free(&files->listed);
    sink_discard(&files->report.sink);
    free(files->alphas.at);
}
