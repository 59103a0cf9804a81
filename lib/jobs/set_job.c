#include "jobs/set_job.h"

#include "jobs/processors.h"
#include "sets/model/node_shares.h"

/* Slurm's "completing" is the time of the epilogues: the job has ended, and its end is the true
 * one. */
static enum job_state stated(const struct rset *set)
{
    const char *value = attrs_get(set->heading.attrs, "job_state");

    if (!value || value[0] != '"' || string_is(value, "\"completing\""))
        return JOB_STATE_UNKNOWN;
    return job_state_parse((struct text){value + 1, strlen(value) - 2});
}

bool set_end_is_unknown(const struct rset *set)
{
    return string_is(attrs_get(set->heading.attrs, "job_state"), END_UNKNOWN);
}

bool set_is_start_record(const struct rset *set)
{
    return string_is(attrs_get(set->heading.attrs, "job_state"), "\"started\"") ||
           set_end_is_unknown(set);
}

bool set_restarts(const struct rset *set, uint64_t *restarts)
{
    return attr_unsigned(attrs_get(set->heading.attrs, "restarts"), restarts);
}

bool set_is_running(const struct rset *set)
{
    enum job_state state = stated(set);

    if (set->heading.expiration <= 0 || set_is_start_record(set))
        return true;
    if (attrs_get(set->heading.attrs, "job_state"))
        return state >= JOB_PENDING && state <= JOB_SUSPENDED;
    return attrs_get(set->heading.extra, "lease") != NULL;
}

static struct text attr_or_none(struct store *store, const struct rset *set, const char *key)
{
    const char *value = attrs_get(set->heading.attrs, key);

    return value && !string_is(value, "null") ? atom_text(attr_text(store, value)) : text_of("");
}

static double attr_or_unknown(struct store *store, const struct rset *set, const char *key)
{
    double number;

    if (!text_to_double(attr_or_none(store, set, key), &number))
        return UNKNOWN;
    return number >= 0 && number <= JOB_NUMBER_LIMIT ? number : UNKNOWN;
}

static struct text kept(struct store *store, const struct buffer *buffer)
{
    return atom_text(atom(store, buffer_text(buffer)));
}

static void read_attrs(struct store *store, const struct rset *set, struct job *job)
{
    struct text array = attr_or_none(store, set, "array_job");
    struct text task = attr_or_none(store, set, "array_task");
    SCOPED struct buffer id = {0};

    job->id = text_of(set->heading.job ? set->heading.job : "");
    if (array.len && task.len) {
        put_format(&id, "%s_%s", array.at, task.at);
        job->raw_id = job->id;
        job->id = kept(store, &id);
    }
    job->cluster = attr_or_none(store, set, "cluster");
    job->user = attr_or_none(store, set, "user");
    job->group = attr_or_none(store, set, "group");
    job->account = attr_or_none(store, set, "account");
    job->partition = attr_or_none(store, set, "partition");
    job->qos = attr_or_none(store, set, "qos");
    job->name = attr_or_none(store, set, "name");
    job->constraints = attr_or_none(store, set, "constraints");
    job->gpu_type = attr_or_none(store, set, "gpu_type");
    job->tres = attr_or_none(store, set, "tres");
    job->billing = attr_or_unknown(store, set, "billing");
    job->submit = attr_or_unknown(store, set, "submit");
    job->eligible = attr_or_unknown(store, set, "eligible");
    job->limit = attr_or_unknown(store, set, "limit");
    job->cpu_time = attr_or_unknown(store, set, "cpu_time");
    job->memory_used = attr_or_unknown(store, set, "memory_used");
    job->energy = attr_or_unknown(store, set, "energy");
    job->exit_code = attr_or_unknown(store, set, "exit_code");
}

static double amount_on(struct store *store, struct node node, const char *type)
{
    struct error ignored;
    uint64_t amount;

    return node_amount(store, node, type, &amount, &ignored) ? (double)amount : UNKNOWN;
}

static double gpus_on(struct store *store, struct node node)
{
    struct error ignored;
    double amount;

    return node_gpu_amount(store, node, &amount, &ignored) ? amount : UNKNOWN;
}

/* A set that names no CPU or memory does not say that the job had none. */
static double if_named(double total)
{
    return total > 0 && total <= JOB_NUMBER_LIMIT ? total : UNKNOWN;
}

static void read_sizes(struct store *store, const struct rset *set, struct job *job)
{
    double cores = 0, gpus = 0, memory = 0, nameless = 0;
    SCOPED struct hostlist hosts = {0};
    SCOPED struct buffer names = {0};

    ARRAY_EACH (const struct run, run, set->runs, set->run_count) {
        cores +=
            run->count * amount_on(store, run->node, counted_type(run->node, CPUS_AS_SCHEDULED));
        gpus += run->count * gpus_on(store, run->node);
        memory += run->count * amount_on(store, run->node, "memory");
        if (!run->family)
            nameless += run->count;
    }
    rset_sorted_hosts(set, &hosts);
    put_sorted_hosts(&names, &hosts, DIALECT_FLUX);
    job->hosts = kept(store, &names);
    job->nodes = nameless + (double)hostlist_count(&hosts);
    job->cores = if_named(cores);
    job->memory = if_named(memory);
    job->gpus = gpus <= JOB_NUMBER_LIMIT ? gpus : UNKNOWN;
}

struct job job_of_set(struct store *store, const struct rset *set)
{
    const struct heading *heading = &set->heading;
    struct job job = job_blank;
    SCOPED struct buffer text = {0};

    read_attrs(store, set, &job);
    read_sizes(store, set, &job);
    put_rset(store, &text, set);
    job.set = kept(store, &text);
    job.state = stated(set);
    job.start = heading->starttime > 0 ? heading->starttime : UNKNOWN;
    if (set_end_is_unknown(set))
        return job;
    if (!set_is_running(set))
        job.end = heading->expiration;
    else if (!job.state)
        job.state = JOB_RUNNING;
    if (set_is_running(set) && !is_known(job.limit) && heading->expiration > job.start)
        job.limit = heading->expiration - job.start;
    return job;
}

#define LISTING_OF_JOBS "\"jobs\""

const struct rset *set_of_no_jobs(struct store *store, struct error *err)
{
    struct rset_draft draft = {0};

    draft.heading.attrs = attrs_with(store, NULL, "listing", atom_of(store, LISTING_OF_JOBS));
    return rset_assemble(store, &draft, err);
}

bool set_is_no_jobs(const struct rset *set)
{
    return rset_is_empty(set) &&
           string_is(attrs_get(set->heading.attrs, "listing"), LISTING_OF_JOBS);
}
