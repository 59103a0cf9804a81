#include "simulate/baseline.h"

#include <unistd.h>

#include "io/file.h"
#include "render/sink.h"
#include "simulate/changes.h"
#include "simulate/progress.h"

/* How many partitions standard error shows. A file has them all. */
enum { PARTITIONS_SHOWN = 10 };

static const struct column columns[] = {
    {"partition", "PARTITION", AS_TEXT, .none = "(all)"},
    {"schedule", "SCHEDULE", .type = AS_TEXT},
    {"jobs", "JOBS", .type = AS_NUMBER},
    {"wait_mean", "MEAN WAIT", .type = AS_SECONDS},
    {"wait_p50", "MEDIAN", .type = AS_SECONDS},
    {"wait_p90", "90TH PCT", .type = AS_SECONDS},
    {"utilisation", "CORES USED", .type = AS_SHARE},
    {"gpu_utilisation", "GPUS USED", .type = AS_SHARE},
};

static void add_waits(struct sink *sink, const struct compared_jobs *jobs, enum schedule schedule)
{
    static const char *const names[] = {[AS_RECORDED] = "recorded", [AS_REPLAYED] = "replayed"};
    const double mean = ratio_of(jobs->waits[schedule].sum, (double)jobs->count);

    SINK_ADD(sink, cell_string(names[schedule]), cell_count(jobs->count), cell_number(mean));
    SINK_ADD(sink, cell_number(wait_percentile(jobs, schedule, 50)));
    SINK_ADD(sink, cell_number(wait_percentile(jobs, schedule, 90)));
}

static void add_whole(struct sink *sink, const struct agreement *agreement)
{
    const double period = agreement->to - agreement->from;

    for (enum schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
        const double cores = ratio_of(agreement->core_seconds[schedule], agreement->cores * period);
        const double gpus = ratio_of(agreement->gpu_seconds[schedule], agreement->gpus * period);

        SINK_ADD(sink, NONE_CELL);
        add_waits(sink, &agreement->all, schedule);
        SINK_ROW(sink, cell_if_known(cores), cell_if_known(gpus));
    }
}

static int busiest_first(const void *left, const void *right)
{
    const struct compared_jobs *a = left, *b = right;

    if (a->count != b->count)
        return ORDER(b->count, a->count);
    return text_compare(buffer_text(&a->partition), buffer_text(&b->partition));
}

static void put_report(struct buffer *out, enum report_form form, const struct agreement *agreement,
                       size_t most_partitions)
{
    struct sink sink = {.form = form, .out = out};
    SCOPED VECTOR(struct compared_jobs) sorted = {0};

    PUSH_ALL(sorted, agreement->partitions.at, agreement->partitions.len);
    SORT(sorted, busiest_first);
    sorted.len = LESSER(sorted.len, most_partitions);
    SINK_COLUMNS(&sink, columns);
    add_whole(&sink, agreement);
    VECTOR_EACH (const struct compared_jobs, jobs, sorted) {
        for (enum schedule schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
            SINK_ADD(&sink, cell_text(buffer_text(&jobs->partition)));
            add_waits(&sink, jobs, schedule);
            sink_row(&sink);
        }
    }
    sink_end(&sink);
}

static void say_report(const struct agreement *agreement, const char *rules)
{
    SCOPED struct buffer title = {0}, table = {0};
    const size_t partitions = agreement->partitions.len;
    struct error ignored;

    put_format(&title, "the record beside its replay with %s", rules);
    if (agreement->rejected)
        put_format(&title, ", less %zu that the replay rejects", agreement->rejected);
    put_char(&title, ':');
    cli_say(buffer_string(&title));
    put_report(&table, FORM_TABLE, agreement, PARTITIONS_SHOWN);
    if (partitions > PARTITIONS_SHOWN)
        put_format(&table, "and %zu more; see --agreement-file\n", partitions - PARTITIONS_SHOWN);
    write_all(STDERR_FILENO, buffer_text(&table), &ignored);
}

static bool save_report(const struct agreement *agreement, const char *path, struct error *err)
{
    const enum report_form form = text_ends(text_of(path), ".csv") ? FORM_CSV : FORM_JSON;
    struct output *output = output_open(path, false, false, err);

    if (!output)
        return false;
    put_report(output_buffer(output), form, agreement, AGREEMENT_PARTITIONS);
    return output_commit(output, err);
}

struct baseline {
    struct agreement *agreement;
    struct trace trace;
};

static bool compare_job(void *context, const struct job *job, struct recorded recorded,
                        struct error *err)
{
    struct baseline *baseline = context;

    (void)err;
    agreement_add(baseline->agreement, &baseline->trace, job, recorded);
    return true;
}

static bool replay_baseline(const struct cli *cli, const struct scenario *scenario,
                            const struct replay_input *input, struct agreement *agreement,
                            struct error *err)
{
    const size_t jobs = workload_survey(input->workload)->jobs;
    struct progress progress = progress_begin(cli->command->name, "jobs of the baseline", jobs);
    struct baseline baseline = {agreement, input->trace};
    struct simulation_rules rules = scenario->rules;
    struct machine_spec machine = input->machine;
    /* The scenarios give their own warnings, and these would mostly be the same. */
    struct error quiet = {0};

    if (input->unchanged_cluster)
        machine.cluster = cluster_at_present(cli->store, input->unchanged_cluster, &quiet);
    rules.progress = progress_show;
    rules.context = &progress;
    const bool ok = replay_workload(input->workload, &machine, &rules, &baseline.trace, compare_job,
                                    &baseline, &quiet);

    progress_end(&progress);
    return ok || FAIL(err, "the replay to compare with the record: %s", quiet.message);
}

static bool only_baseline(const struct settings *settings, const struct scenarios *scenarios)
{
    if (settings->add.len || settings->remove.len || settings->repeats)
        return false;
    return scenarios->len == 1 && scenarios->at[0].load == 1;
}

bool replay_and_compare(struct cli *cli, const struct settings *settings,
                        const struct scenarios *scenarios, const struct replay_input *input,
                        struct error *err)
{
    const struct workload_survey *survey = workload_survey(input->workload);
    const bool shown = settings->agreement || input->site->has_configuration;

    if (settings->agreement_file && string_is(settings->agreement_file, "-") && !cli->output_path)
        return cli_misuse(cli, err, "--agreement-file - needs -o, since the jobs go to the output");
    if (!survey->with_start && (settings->agreement || settings->agreement_file))
        return FAIL(err, "%s: has no start times to compare the replay with", input->trace.name);
    if (!survey->with_start || !(shown || settings->agreement_file))
        return scenarios_replay(cli, settings, scenarios, input, err);

    /* After the last arrival the machine only empties, and both schedules do all the work. */
    struct agreement agreement = {.from = survey->first_submit, .to = survey->last_submit};
    struct replay_input observed = *input;
    bool ok = true;

    if (only_baseline(settings, scenarios))
        observed.agreement = &agreement;
    else
        ok = replay_baseline(cli, &scenarios->at[0], input, &agreement, err);
    ok = ok && scenarios_replay(cli, settings, scenarios, &observed, err);
    if (ok && shown)
        say_report(&agreement, scenarios->at[0].rules_text);
    if (ok && settings->agreement_file)
        ok = save_report(&agreement, settings->agreement_file, err);
    agreement_free(&agreement);
    return ok;
}
