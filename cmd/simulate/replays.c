#include "simulate/replays.h"

#include "cli/records.h"
#include "jobs/simulate/purchase_use.h"
#include "simulate/progress.h"
#include "simulate/warnings.h"
#include "simulate/workers.h"

/* Replays are numbered from 0, scenario by scenario and in each repeat by repeat. */
struct replays {
    struct cli *cli;
    const struct settings *settings;
    const struct scenarios *scenarios;
    const struct replay_input *input;
    size_t each; /* replays of a scenario */
    struct calendar calendar;
    struct progress progress;
    struct warnings warnings;
};

struct replay {
    struct replays *all;
    const struct scenario *scenario;
    uint64_t repeat; /* 0 if the trace is not resampled */
    struct trace trace;
    size_t jobs, written;
    struct purchase_use *use;

    /* Only in a child. */
    struct worker *worker;
    struct record_writer writer;
};

static struct replay replay_numbered(struct replays *all, size_t number)
{
    return (struct replay){.all = all,
                           .scenario = &all->scenarios->at[number / all->each],
                           .repeat = all->settings->repeats ? number % all->each + 1 : 0,
                           .trace = all->input->trace};
}

static bool write_job(void *context, const struct job *replayed, struct recorded recorded,
                      struct error *err)
{
    struct replay *replay = context;
    struct job job = *replayed;

    if (replay->all->input->agreement)
        agreement_add(replay->all->input->agreement, &replay->trace, replayed, recorded);
    purchase_use_add(replay->use, replayed);
    job.scenario = atom_text(replay->scenario->text);
    job.repeat = replay->repeat ? (double)replay->repeat : UNKNOWN;
    job.replay_index = (double)++replay->written;
    if (!replay->worker)
        return cli_write_job(replay->all->cli, &replay->trace, &job, err);
    if (!writer_put_job(&replay->writer, &replay->trace, &job, &replay->worker->out, err))
        return false;
    worker_drain(replay->worker);
    return true;
}

static void show_jobs(struct replays *all, double replays_done)
{
    const double jobs = (double)workload_survey(all->input->workload)->jobs;

    progress_show(&all->progress, (size_t)round(replays_done * jobs));
}

static void report_progress(void *context, size_t done)
{
    const struct replay *replay = context;
    const double share = (double)done / (double)replay->jobs;

    if (replay->worker)
        worker_progress(replay->worker, share);
    else
        show_jobs(replay->all, share);
}

static void end_progress(void *context)
{
    const struct replay *replay = context;

    if (!replay->worker)
        progress_end(&replay->all->progress);
}

static bool replay_jobs(struct replay *replay, const struct workload *workload, struct error *err)
{
    struct simulation_rules rules = replay->scenario->rules;

    replay->jobs = workload_survey(workload)->jobs;
    if (!replay->jobs) {
        error_warn(err, "no job was drawn, since the trace has few users and many idle weeks");
        return true;
    }
    rules.progress = report_progress;
    rules.progress_end = end_progress;
    rules.context = replay;
    if (!scenario_make_ordering(replay->scenario, &rules.ordering, err))
        return false;
    replay->use =
        purchase_use_create(&replay->all->input->machine, replay->all->input->unchanged_cluster);
    const bool ok = replay_workload(workload, &replay->all->input->machine, &rules, &replay->trace,
                                    write_job, replay, err);

    if (ok)
        purchase_use_warn(replay->use, err);
    purchase_use_destroy(replay->use);
    if (rules.ordering)
        rules.ordering->destroy(rules.ordering);
    return ok;
}

static bool replay_run(struct replay *replay, struct error *err)
{
    const struct replays *all = replay->all;
    const struct arrivals arrivals = {replay->scenario->load, replay->repeat, all->settings->seed};

    if (arrivals.load == 1 && !arrivals.repeat)
        return replay_jobs(replay, all->input->workload, err);
    struct workload *varied = workload_vary(all->input->workload, &all->calendar, arrivals, err);

    site_scale_times(all->input->site, &all->calendar, arrivals.load);
    const bool ok = varied && replay_jobs(replay, varied, err);

    workload_destroy(varied);
    return ok;
}

static struct record_writer writer_for(const struct cli *cli)
{
    return (struct record_writer){.format = cli->to_given ? cli->to : NULL,
                                  .writing = &cli->writing};
}

static bool run_in_child(void *context, size_t number, struct worker *worker, struct error *err)
{
    struct replay replay = replay_numbered(context, number);

    replay.worker = worker;
    replay.writer = writer_for(replay.all->cli);
    /* The parent has written any header, which comes before a writer's first job. */
    if (!writer_put_job(&replay.writer, &replay.trace, &job_blank, &worker->out, err))
        return false;
    worker->out.len = 0;
    return replay_run(&replay, err);
}

static void keep_warning(void *context, size_t number, const char *message)
{
    struct replays *all = context;

    warnings_add(&all->warnings, number, message);
}

static void show_progress(void *context, double replays_done)
{
    show_jobs(context, replays_done);
}

static bool write_header(const struct replays *all, struct output *output, struct error *err)
{
    struct record_writer writer = writer_for(all->cli);

    return writer_begin_jobs(&writer, &all->input->trace, err) &&
           writer_end(&writer, output_buffer(output), err);
}

static bool run_in_children(struct replays *all, size_t count, struct error *err)
{
    struct output *output = cli_output(all->cli, err);
    struct tasks tasks = {count, all, run_in_child, keep_warning, show_progress, 0};

    if (!output || !write_header(all, output, err))
        return false;
    const bool ok = tasks_run(&tasks, output, err);

    progress_end(&all->progress);
    if (ok)
        warnings_print(&all->warnings);
    warnings_free(&all->warnings);
    if (ok || tasks.failed == count)
        return ok;
    const struct replay failed = replay_numbered(all, tasks.failed);

    if (failed.repeat)
        error_prefix(err, "repeat %zu: ", (size_t)failed.repeat);
    return FAIL_IN(err, "%.200s: ", failed.scenario->text);
}

bool scenarios_replay(struct cli *cli, const struct settings *settings,
                      const struct scenarios *scenarios, const struct replay_input *input,
                      struct error *err)
{
    struct replays all = {
        .cli = cli,
        .settings = settings,
        .scenarios = scenarios,
        .input = input,
        .each = GREATER((size_t)settings->repeats, 1),
        .warnings = {.store = cli->store, .scenarios = scenarios, .repeats = settings->repeats}};
    const size_t count = scenarios->len * all.each;
    const size_t jobs = workload_survey(input->workload)->jobs;

    if ((settings->repeats || settings->loads.len) &&
        !calendar_of(input->workload, &all.calendar, err))
        return false;
    if (settings->repeats && !calendar_check_weeks(&all.calendar, err))
        return FAIL_IN(err, "--repeat: %s: ", input->trace.name);
    all.progress = progress_begin(cli->command->name, "jobs", count * jobs);
    if (count > 1)
        return run_in_children(&all, count, err);
    struct replay only = replay_numbered(&all, 0);

    return replay_run(&only, err);
}
