#include "cli/operands.h"
#include "cli/records.h"
#include "jobs/keys.h"
#include "jobs/select.h"
#include "samples/select.h"
#include "sets/query/typos.h"

/* The keys of jobs that are also attributes of a queue's sets, and of a history's. */
#define QUEUE_ATTRS "user account partition qos name constraints gpu_type tres billing"
#define HISTORY_ATTRS                                                                              \
    QUEUE_ATTRS " cluster group submit eligible limit cpu_time memory_used energy exit_code"

struct settings {
    struct cli *cli;
    const char *expression, *type, *constraint;
    bool only, drop_empty;
    bool proofread; /* against a set; later ones may well lack what the first has */
    struct jq_filter *jq;

    /* Only the input says which of the two readings of the query applies. */
    struct query query, record_query;
    struct error unfit; /* why the query is none for sets; else it has no message */

    enum record_kind kind;
    struct job_selector *jobs;
    struct sample_selector *samples;
};

static bool expect(struct settings *settings, enum record_kind kind, struct error *err)
{
    if (settings->kind == kind)
        return true;
    if (settings->kind != RECORDS_NONE)
        return FAIL(err, "some files hold %s and some %s; give them to separate commands",
                    record_kind_names[settings->kind], record_kind_names[kind]);
    const struct option_spec *option =
        options_given(&settings->cli->options, "only type constraint");

    settings->kind = kind;
    if (option && kind != RECORDS_SETS)
        return FAIL(err, "--%s is for sets, and the input has %s", option->name,
                    record_kind_names[kind]);
    return true;
}

/* Whether the query would suit jobs, or could only be for samples. */
static bool is_for_records(struct settings *settings)
{
    struct store *store = settings->cli->store;
    const struct query *query = &settings->record_query;
    struct error ignored = {0};

    if (!query->root)
        return false;
    struct job_selector *jobs = job_selector_create(store, query, &ignored);
    struct sample_selector *samples = sample_selector_create(store, query, NULL, &ignored);
    const bool suits = jobs || (samples && settings->unfit.message[0]);

    job_selector_destroy(jobs);
    sample_selector_destroy(samples);
    return suits;
}

static bool refuse_for_sets(struct settings *settings, const struct rset *set, struct error *err)
{
    error_set(err, ERROR_UNKNOWN, "%s", settings->unfit.message);
    if (is_for_records(settings) && set->heading.starttime > 0)
        error_append(err, "; the input has sets, which rconvert --to rjob makes jobs");
    return false;
}

/* On a job's set, a key that only jobs have would quietly match nothing. */
static bool check_job_keys(const struct settings *settings, const struct rset *set,
                           struct error *err)
{
    const char *key = query_key_of_jobs(&settings->record_query, HISTORY_ATTRS);

    if (!key || !attrs_get(set->heading.attrs, "job_state") || rset_has_attr(set, key))
        return true;
    return FAIL(err,
                "%s is a key of jobs; the input has sets, which rconvert --to rjob makes jobs. "
                "Only the scheduler's own listing has the pending ones",
                key);
}

static bool keep_matches(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct settings *settings = context;

    /* The empty set also stands for no jobs and no samples. */
    if (rset_is_empty(set) && settings->kind > RECORDS_SETS)
        return true;
    if (rset_is_empty(set) && !settings->proofread && is_for_records(settings))
        return settings->drop_empty || cli_write(cli, set, err);
    if (settings->unfit.message[0])
        return refuse_for_sets(settings, set, err);
    if (!expect(settings, RECORDS_SETS, err))
        return false;
    if (!settings->proofread && (!typos_in_query(cli->store, set, &settings->query, err) ||
                                 !typos_in_type(set, settings->type, err)))
        return false;
    if (!settings->proofread && !check_job_keys(settings, set, err))
        return false;
    settings->proofread = settings->proofread || !rset_is_empty(set);
    if (settings->query.root)
        set = rset_filter(cli->store, set, &settings->query, settings->only && !settings->jq, err);
    if (set && settings->jq)
        set = rset_filter_jq(cli->store, set, settings->jq, settings->type, settings->only, err);
    return (set && settings->drop_empty && rset_is_empty(set)) || cli_write(cli, set, err);
}

static bool test_job(struct settings *settings, const struct trace *trace, const struct job *job,
                     bool *passes, struct error *err)
{
    if (settings->jq) {
        SCOPED struct buffer object = {0};

        put_job_keys(&object, job);
        return jq_filter_test(settings->jq, buffer_text(&object), passes, err);
    }
    return job_selector_test(settings->jobs, trace, job, passes, err);
}

static bool expect_jobs(struct settings *settings, struct error *err)
{
    if (!expect(settings, RECORDS_JOBS, err))
        return false;
    if (!settings->jq && !settings->jobs)
        settings->jobs = job_selector_create(settings->cli->store, &settings->record_query, err);
    return settings->jq || settings->jobs;
}

static bool keep_job(void *context, const struct trace *trace, const struct job *job,
                     struct error *err)
{
    struct settings *settings = context;
    bool passes;

    if (!expect_jobs(settings, err) || !test_job(settings, trace, job, &passes, err))
        return false;
    return !passes || cli_write_job(settings->cli, trace, job, err);
}

static bool keep_sample(void *context, const struct sample *sample, struct error *err)
{
    struct settings *settings = context;

    if (!expect(settings, RECORDS_SAMPLES, err))
        return false;
    if (!settings->samples)
        settings->samples = sample_selector_create(settings->cli->store, &settings->record_query,
                                                   settings->jq, err);
    if (!settings->samples || !sample_selector_step(settings->samples, &sample, err))
        return false;
    return !sample || cli_write_sample(settings->cli, sample, err);
}

static bool add_constraint(struct cli *cli, struct settings *settings, struct error *err)
{
    struct document source = {text_of(settings->constraint), "--constraint", NULL, 1, 1, true};
    SCOPED_ARENA struct arena arena = {0};
    const struct value *constraint = value_parse(&arena, source.text, err);
    bool ok = constraint && query_add_constraint(cli->store, constraint, &settings->query, err);

    return ok || document_blame(&source, err);
}

static bool parse_query(struct cli *cli, struct settings *settings, struct error *err)
{
    if (!cli->operands.len)
        return cli_misuse(cli, err, "a query is missing");
    const char *text = cli->operands.at[0];

    if (!cli_refuse_file(cli, text, "a query", err))
        return false;
    settings->record_query.takes_any_operand = true;
    if (!query_parse(cli->store, text, &settings->record_query, err))
        return false;
    query_parse(cli->store, text, &settings->query, &settings->unfit);
    return true;
}

/* A command that succeeds has written something, so that the next one does not take it for dead. */
static bool write_nothing(struct cli *cli, const struct file_facts *facts, struct error *err)
{
    if (facts->kind == RECORDS_JOBS)
        return cli_write_no_jobs(cli, &facts->trace, err);
    if (facts->kind == RECORDS_SAMPLES && (cli->to_given || cli->append))
        return cli_output(cli, err);
    return cli_write(cli, rset_assemble(cli->store, &(struct rset_draft){0}, err), err);
}

static bool filter_files(struct cli *cli, struct settings *settings, size_t first,
                         struct error *err)
{
    const struct takers takers = {
        .set = keep_matches,
        .job = keep_job,
        .sample = keep_sample,
        .context = settings,
        .queue_is_jobs = query_key_of_jobs(&settings->record_query, QUEUE_ATTRS) != NULL};
    const size_t count = cli->operands.len - first;
    struct file_facts facts;

    cli->joins_files = count > 1;
    if (!cli_each_record_of(cli, count ? cli->operands.at + first : NULL, count, &takers, &facts,
                            err))
        return false;
    if (facts.kind == RECORDS_JOBS && !expect_jobs(settings, err))
        return false;
    if (settings->jobs && !job_selector_finish(settings->jobs, &facts.trace, err))
        return false;
    if (settings->samples && !sample_selector_finish(settings->samples, err))
        return false;
    return cli->output || write_nothing(cli, &facts, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
    struct settings *settings = context;
    bool has_query = !settings->expression && !settings->constraint;

    settings->cli = cli;
    if (has_query && !parse_query(cli, settings, err))
        return false;
    if (settings->constraint && !add_constraint(cli, settings, err))
        return false;
    if (!type_parse(cli->store, text_of(settings->type), &settings->type, err))
        return false;
    if (settings->expression &&
        !(settings->jq = jq_filter_create(settings->expression, "--jq: ", err)))
        return false;
    return filter_files(cli, settings, has_query, err);
}

int main(int argc, char **argv)
{
    struct settings settings = {.type = "node"};
    const struct option_spec options[] = {
        {0, "only", NULL, "keep what matches by itself, without its other children",
         .flag = &settings.only},
        {0, "jq", "EXPR", "test each node, job or sampled value as JSON, in place of QUERY",
         .value = &settings.expression},
        {0, "type", "TYPE", "with --jq, test each resource of this type", .value = &settings.type,
         .needs = "jq", .advice = "in a query, write type:TYPE"},
        {0, "constraint", "JSON", "test nodes by a Flux RFC 31 constraint, in place of QUERY",
         .value = &settings.constraint},
        {0, "drop-empty", NULL, "leave out the sets of which nothing is left",
         .flag = &settings.drop_empty},
        {0},
    };
    const struct command command = {
        .name = "rfilter",
        .usage = "[OPTION...] QUERY [FILE...]\n[OPTION...] --jq EXPR [--type TYPE] "
                 "[FILE...]\n[OPTION...] --constraint JSON [FILE...]",
        .summary = "Keep the resources, jobs or samples that match.\n\n"
                   "Terms:  host:LIST  rank:IDS  slot:IDS  type:T[,T]  TYPE:IDS  TYPE:NAME  "
                   "has.TYPE[>=N]\n"
                   "        KEY  KEY=VALUE  KEY~REGEX  KEY>=N (and <, <=, >, !=)\n"
                   "        edge:T[,T]  linked[.T]:RESOURCE  near:RESOURCE\n"
                   "        job:ID  at:TIME  since:TIME  until:TIME\n"
                   "Join them with and, or, not and parentheses; a space is and.",
        .examples = "rfilter 'host:n[1-64] and numa:1' fleet.json\n"
                    "rfilter 'has.gpu>=2 not partition=debug' fleet.json | rls --hosts\n"
                    "rfilter --drop-empty 'host:n7 gpu:2 at:2026-03-17' history.json.zst\n"
                    "rfilter 'cpu_efficiency<20% runtime>1h' sacct.txt\n"
                    "rfilter 'host:n7 load>64' samples.json\n"
                    "rdiscover | rfilter 'type:core and near:gpu:2'\n"
                    "rdiscover | rfilter --jq '.id % 8 != 0' --type core",
        .traits =
            READS_SETS | READS_JOBS | WRITES_SETS | WRITES_JOBS | WRITES_SAMPLES | DASH_OPERANDS,
        .options = options,
        .run = run,
    };
    int status = cli_main(&command, &settings, argc, argv);

    job_selector_destroy(settings.jobs);
    sample_selector_destroy(settings.samples);
    query_free(&settings.record_query);
    query_free(&settings.query);
    jq_filter_destroy(settings.jq);
    return status;
}
