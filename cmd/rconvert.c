#include "base/units.h"
#include "cli/records.h"
#include "formats/clustercockpit/clustercockpit.h"
#include "render/sink.h"
#include "samples/series/rollup_stream.h"
#include "sets/edit/rerank_by.h"

struct settings {
    const char *rerank, *rerank_by, *parent_path, *template_path, *memory_margin;
    enum partial_cores partial_cores;
    const char *scope, *set_path;
    bool list, sanitize, remap;
    struct refinement refinement;
    struct hostlist order;
    struct partners parent;
    struct cli *cli;
    struct refiner *refiner;
};

static bool list_formats(struct cli *cli, struct error *err)
{
    static const struct column columns[] = {
        {"format", "FORMAT"}, {"in", "IN"}, {"out", "OUT"}, {"holds", "HOLDS"}, {"what", "WHAT"}};

    if (!cli_output(cli, err))
        return false;
    struct sink sink = {FORM_TABLE, output_buffer(cli->output)};

    SINK_COLUMNS(&sink, columns);
    for (const struct format *const *format = formats; *format; format++) {
        SINK_ADD(&sink, cell_string((*format)->name),
                 cell_string(format_reads(*format) ? "in" : NULL),
                 cell_string(format_writes(*format, RECORDS_NONE) ? "out" : NULL));
        struct buffer *holds = sink_text(&sink);

        for (enum record_kind kind = RECORDS_SETS; kind < RECORD_KIND_COUNT; kind++)
            if (format_reads(*format) == kind || format_writes(*format, kind))
                put_format(holds, "%s%s", holds->len ? "," : "", record_kind_names[kind]);
        SINK_ROW(&sink, cell_string((*format)->summary));
    }
    sink_end(&sink);
    return true;
}

static bool convert(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    const struct settings *settings = context;
    bool renumber = settings->rerank || settings->rerank_by || settings->remap;

    if (settings->parent_path)
        set = rset_ids_from(cli->store, set, &settings->parent, err);
    if (set && settings->rerank_by)
        set = rset_rerank_by(cli->store, set, settings->rerank_by, err);
    if (set && settings->remap)
        set = rset_remap(cli->store, set, cli->writing.partial_cores, err);
    if (set && renumber)
        set = rset_rerank(cli->store, set, settings->order.len ? &settings->order : NULL, err);
    if (set && settings->sanitize)
        set = rset_sanitize(cli->store, set, renumber, err);
    return cli_write(cli, set, err);
}

static bool only_converts(const struct cli *cli, enum record_kind kind, struct error *err)
{
    return cli->keep_flux_keys ||
           FAIL(err, "--sanitize, --rerank, --remap and --ids-from are for sets, not %s",
                record_kind_names[kind]);
}

static bool convert_job(void *context, const struct trace *trace, const struct job *job,
                        struct error *err)
{
    struct cli *cli = ((const struct settings *)context)->cli;

    return only_converts(cli, RECORDS_JOBS, err) && cli_write_job(cli, trace, job, err);
}

static bool convert_sample(void *context, const struct sample *sample, struct error *err)
{
    const struct settings *settings = context;

    settings->cli->writing.sampled = refiner_node(settings->refiner, sample->host);
    if (!only_converts(settings->cli, RECORDS_SAMPLES, err))
        return false;
    if (!refiner_step(settings->refiner, &sample, err))
        return false;
    return !sample || cli_write_sample(settings->cli, sample, err);
}

static bool convert_files(struct cli *cli, struct settings *settings, struct error *err)
{
    const bool refines = settings->refinement.rates || settings->scope || settings->set_path;
    struct takers takers = {.sample = convert_sample, .context = settings};
    struct file_facts facts;

    if (!refines && cli->to->write)
        takers.set = convert;
    if (!refines && (cli->to->write || cli->to->jobs))
        takers.job = convert_job;
    cli->joins_files = cli->operands.len > 1;
    settings->cli = cli;
    settings->refinement.others = cockpit_other_hosts(cli->store, settings->refinement.set);
    settings->refiner = refiner_create(cli->store, settings->refinement);
    const bool ok =
        cli_each_record_of(cli, cli->operands.at, cli->operands.len, &takers, &facts, err);

    if (ok)
        refiner_finish(settings->refiner, err);
    refiner_destroy(settings->refiner);
    if (ok && !cli->output && cli->to_given && facts.kind == RECORDS_JOBS)
        return cli_write_no_jobs(cli, &facts.trace, err);
    return ok && cli_output(cli, err);
}

static bool parse_margin(struct text text, struct memory_margin *margin, struct error *err)
{
    long double percent;

    margin->given = true;
    if (text_ends(text, "%")) {
        text.len--;
        if (!text_to_real(text, &percent) || percent < 0 || percent >= 100)
            return false;
        margin->percent = (double)percent;
        return true;
    }
    /* A bare number could mean bytes, as elsewhere here, or MiB, as in Slurm. */
    return size_parse(text, &margin->bytes, err) &&
           (!margin->bytes || !is_digit(text.at[text.len - 1]));
}

static bool parse_refinement(struct cli *cli, struct settings *settings, struct error *err)
{
    struct refinement *wanted = &settings->refinement;

    if (settings->scope && !scope_parse(cli->store, settings->scope, &wanted->scope, err))
        return FAIL_IN(err, "--scope: ");
    if (settings->set_path)
        return (wanted->set = cli_load_set(cli, settings->set_path, err));
    return !wanted->scope || string_is(wanted->scope, "node") ||
           cli_misuse(cli, err, "--scope %s needs --set, with the hosts' topology", wanted->scope);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;

    if (settings->list && cli->operands.len)
        return cli_misuse(cli, err, "--list takes no file");
    if (settings->list)
        return list_formats(cli, err);
    cli->writing.partial_cores = settings->partial_cores;
    if (settings->memory_margin &&
        !parse_margin(text_of(settings->memory_margin), &cli->writing.memory_margin, err))
        return cli_misuse(cli, err,
                          "--memory-margin takes a share such as 2%% or a size such as 512M");
    if (settings->rerank &&
        !hostlist_parse(cli->store, text_of(settings->rerank), &settings->order, err))
        return FAIL_IN(err, "--rerank ");
    if (settings->rerank_by &&
        !type_parse(cli->store, text_of(settings->rerank_by), &settings->rerank_by, err))
        return FAIL_IN(err, "--rerank-by: ");
    cli->writing.template_path = settings->template_path;
    cli->keep_flux_keys = true;
    if (settings->parent_path) {
        const struct rset *parent = cli_load_set(cli, settings->parent_path, err);

        if (!parent || !parent_index(cli->store, parent, &settings->parent, err))
            return false;
    }
    if (!parse_refinement(cli, settings, err))
        return false;
    cli->keep_flux_keys = !settings->sanitize && !settings->rerank && !settings->rerank_by &&
                          !settings->remap && !settings->parent_path;
    return convert_files(cli, settings, err);
}

int main(int argc, char **argv)
{
    static const char *const rules[] = {[PARTIAL_KEEP] = "keep", [PARTIAL_DROP] = "drop"};
    struct settings settings = {0};
    const struct option_spec options[] = {
        {0, "sanitize", NULL, "drop ranks, slots, the job and + properties",
         .flag = &settings.sanitize},
        {0, "rerank", "[=HOSTS]", "number nodes from 0, in their order or in that of HOSTS",
         .value = &settings.rerank},
        {0, "rerank-by", "TYPE", "number nodes from 0, along the switches, racks or other level",
         .value = &settings.rerank_by, .excludes = "rerank"},
        {0, "remap", NULL, "number ranks and each node's cores from 0, as a Flux instance does",
         .flag = &settings.remap, .excludes = "ids-from", .advice = "they undo each other"},
        {0, "ids-from", "PARENT", "read core k as the k-th core that PARENT holds",
         .value = &settings.parent_path},
        {0, "partial-cores", "RULE", "for Flux, keep or drop a core that is only partly held",
         CHOICE(&settings.partial_cores, rules)},
        {0, "template", "FILE", "for clustercockpit, YAML with the name, rates and metrics",
         .value = &settings.template_path, .needs = "to=clustercockpit"},
        {0, "memory-margin", "AMOUNT", "for slurm.conf, take this percentage or size off (1%)",
         .value = &settings.memory_margin, .needs = "to=slurm.conf"},
        {0, "rates", NULL, "in samples, turn counters into rates",
         .flag = &settings.refinement.rates},
        {0, "set", "FILE", "in samples, keep to this set's hosts and resources",
         .value = &settings.set_path},
        {0, "scope", "TYPE", "in samples, roll up to pu, core, l3, numa, socket or node",
         .value = &settings.scope},
        {0, "list", NULL, "print the formats", .flag = &settings.list},
        {0},
    };
    const struct command command = {
        .name = "rconvert",
        .usage = "[OPTION...] [FILE...]\n--list",
        .summary =
            "Change the format of sets, jobs or samples, or prepare sets for a child instance.",
        .examples = "rconvert --to yaml fleet.json\n"
                    "rconvert --sanitize --remap --to flux job.json\n"
                    "rconvert --to hostlist --dialect slurm fleet.json",
        .traits = READS_SETS | WRITES_SETS | READS_JOBS | WRITES_JOBS | WRITES_SAMPLES,
        .options = options,
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    memory_release(&settings.order);
    return status;
}
