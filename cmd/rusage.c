#include "cli/records.h"
#include "cli/report_form.h"
#include "jobs/one_scenario.h"
#include "jobs/report/bill.h"
#include "render/sink.h"
#include "usage/period.h"

struct settings {
    struct period_options period;
    const char *at, *by, *rates_path;
    bool form_flags[FORM_COUNT];
    uint64_t top;
    struct bill_options bill;

    struct usage usage;
    struct rates rates;
};

static bool choose_form(struct cli *cli, struct settings *settings, struct error *err)
{
    struct bill_options *bill = &settings->bill;

    if (!cli_choose_form(cli, settings->form_flags, &bill->form, err))
        return false;
    if (bill->totals && bill->form == FORM_PROMETHEUS)
        return cli_misuse(cli, err, "--totals is not for Prometheus, whose sums would count twice");
    bill->top = (size_t)settings->top;
    if (form_is_table(bill->form) && !bill->sort && !bill->top)
        bill->totals = true;
    return true;
}

static bool choose_groups(struct usage *usage, const char *by, struct error *err)
{
    struct text rest = text_of(by), name;
    SCOPED struct buffer word = {0};
    size_t key;

    while (text_split(&rest, ',', &name)) {
        word.len = 0;
        put_text(&word, text_trim(name));
        if (!cli_choice("--by", buffer_string(&word), usage_key_names, USAGE_KEY_COUNT, &key, err))
            return false;
        usage_add_key(usage, (enum usage_key)key);
    }
    usage->group_keys = usage->key_count;
    return true;
}

static bool take_rates(struct cli *cli, void *rates, const struct document *document,
                       struct error *err)
{
    (void)cli;
    return rates_read(rates, document, err) || document_blame(document, err);
}

static bool load_rates(struct cli *cli, struct settings *settings, struct error *err)
{
    bool any;

    if (!cli_each_document(cli, settings->rates_path, INPUT_TEXT, take_rates, &settings->rates,
                           &any, err))
        return false;
    if (!any)
        return FAIL(err, "%s: no input", settings->rates_path);
    for (enum usage_key key = 0; key < USAGE_RATE_KEYS; key++)
        if (settings->rates.depends_on[key])
            usage_add_key(&settings->usage, key);
    settings->bill.rates = &settings->rates;
    return true;
}

static bool check_columns(const struct usage *usage, const struct trace *trace, struct error *err)
{
    static const enum job_need needs[USAGE_KEY_COUNT] = {[USAGE_PARTITION] = NEED_PARTITION,
                                                         [USAGE_ACCOUNT] = NEED_ACCOUNT,
                                                         [USAGE_USER] = NEED_USER,
                                                         [USAGE_STATE] = NEED_STATE};

    for (size_t i = 0; i < usage->group_keys; i++)
        if (needs[usage->keys[i]] && !trace_has(trace, needs[usage->keys[i]], err))
            return false;
    return trace_has(trace, NEED_RUNTIME, err);
}

static bool any_job_has(const struct usage *usage, enum usage_key key)
{
    VECTOR_EACH (const struct usage_line, line, usage->lines)
        if (usage_value(usage, line, key)[0])
            return true;
    return false;
}

/* Jobs without GPUs have no type of them, so that key may be empty. */
static bool check_groups(const struct usage *usage, struct error *err)
{
    for (size_t i = 0; usage->lines.len && i < usage->group_keys; i++)
        if (usage->keys[i] != USAGE_GPU_TYPE && !any_job_has(usage, usage->keys[i]))
            return FAIL(err, "--by: no job names its %s; dump the jobs with that column",
                        usage_key_names[usage->keys[i]]);
    return true;
}

struct counting {
    struct usage *usage;
    struct one_scenario scenario;
};

static bool count_job(void *context, const struct trace *trace, const struct job *job,
                      struct error *err)
{
    struct counting *counting = context;

    return one_scenario_check(&counting->scenario, trace->name, job, err) &&
           usage_add(counting->usage, trace, job, err);
}

static bool read_jobs(struct cli *cli, struct usage *usage, struct error *err)
{
    struct counting counting = {.usage = usage};
    const struct takers takers = {
        .job = count_job, .context = &counting, .replicas = &usage->replicas, .needs_all = true};
    struct file_facts facts;

    usage->has_several_files = cli->operands.len > 1;
    const bool ok =
        cli_each_record_of(cli, cli->operands.at, cli->operands.len, &takers, &facts, err);

    one_scenario_free(&counting.scenario);
    if (!ok)
        return false;
    if (usage->replicas.has_nodes && !usage->state && cli->operands.len < 2)
        return FAIL(err, "expected jobs, found only nodes of Kubernetes; add the list of pods");
    if (!check_columns(usage, &facts.trace, err))
        return false;
    if (!usage_finish(usage, err))
        return false;
    if (usage->unbounded_pods && usage->dump_time > 0)
        error_warn(err, "a running pod is missing from the last list, so its hours are unknown");
    else if (usage->unbounded_pods)
        error_warn(err, "the hours of running pods are unknown; give the list's time with --at");
    return check_groups(usage, err);
}

static bool choose_dump_time(struct usage *usage, const char *at, struct error *err)
{
    struct period period;

    if (!period_parse(text_of(at), &period, err))
        return FAIL_IN(err, "--at: ");
    usage->dump_time = period.from;
    return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    SCOPED struct buffer title = {0};

    if (!choose_form(cli, settings, err))
        return false;
    if (!period_choose(&settings->period, &settings->usage.period, &title, err))
        return false;
    if (settings->at && !choose_dump_time(&settings->usage, settings->at, err))
        return false;
    if (settings->by && !choose_groups(&settings->usage, settings->by, err))
        return false;
    if (settings->rates_path && !load_rates(cli, settings, err))
        return false;
    if (!read_jobs(cli, &settings->usage, err))
        return false;
    struct output *output = cli_output(cli, err);

    settings->bill.period = buffer_string(&title);
    if (!output || !put_bill(output_buffer(output), &settings->usage, &settings->bill, err))
        return false;
    return output_drain(output, err);
}

int main(int argc, char **argv)
{
    struct settings settings = {.bill.form = FORM_COUNT};
    const struct option_spec options[] = {
        {0, "month", "MONTH", "count this month: 2026-11, this or last",
         .value = &settings.period.month, .excludes = "since until"},
        {0, "since", "TIME", "start the period then", .value = &settings.period.since},
        {0, "until", "TIME", "end the period then, or with that day",
         .value = &settings.period.until},
        {0, "zone", "ZONE", "the period's time zone, such as Europe/Berlin; the files' is TZ",
         .value = &settings.period.zone},
        {0, "at", "TIME", "count running pods up to this time, that of the last dump",
         .value = &settings.at},
        {0, "by", "LIST", "give a row for each account, user, partition, qos, job and so on",
         .value = &settings.by},
        {0, "rates", "FILE", "add the cost, by this table of prices for an hour",
         .value = &settings.rates_path},
        {0, "totals", NULL, "add subtotals and the total to JSON or CSV",
         .flag = &settings.bill.totals, .excludes = "sort top"},
        {0, "sort", "COLUMNS", "sort the groups by these; a - before one sorts downwards",
         .value = &settings.bill.sort},
        {0, "top", "N", "give only the first N groups", .number = &settings.top, .least = 1,
         .most = UINT32_MAX},
        {0, "to", "FORMAT", "write a table (the default), json, csv, prometheus or html",
         CHOICE(&settings.bill.form, form_names)},
        {0, "json", NULL, "print one object for each group",
         .flag = &settings.form_flags[FORM_JSON]},
        {0, "csv", NULL, "print CSV", .flag = &settings.form_flags[FORM_CSV]},
        {0, "html", NULL, "write one page", .flag = &settings.form_flags[FORM_HTML]},
        {0},
    };
    const struct command command = {
        .name = "rusage",
        .usage = "[OPTION...] [FILE...]",
        .summary = "Say what jobs used in a period, and what that costs.",
        .examples = "rusage --month 2026-11 --by account,user --rates rates.csv sacct.txt\n"
                    "rusage --month last --zone Europe/Berlin --by account --csv dumps/*.txt\n"
                    "rusage --since 2026-10-01 --by user --sort -gpu_hours --top 10 sacct.txt",
        .traits = READS_JOBS | WRITES_TEXT,
        .options = options,
        .reports = "table prometheus",
        .run = run,
    };
    const int status = cli_main(&command, &settings, argc, argv);

    usage_free(&settings.usage);
    rates_free(&settings.rates);
    return status;
}
