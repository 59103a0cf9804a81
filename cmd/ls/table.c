#include "ls/table.h"

#include "cli/records.h"
#include "jobs/report/job_rows.h"
#include "jobs/runs/once.h"
#include "samples/report/sample_rows.h"
#include "sets/report/set_rows.h"

struct listing {
    struct cli *cli;
    const struct table_request *request;
    enum record_kind kind;
    struct chosen_table table;
    struct set_rows sets;
    struct job_rows jobs;
    struct runs_once runs;

    /* A filter that selects nothing writes the empty set, whatever it read. So empty sets wait
     * until the kind is known. */
    uint64_t empty_sets;
};

/* The first record settles the columns. */
static bool expect(struct listing *listing, enum record_kind kind, struct error *err)
{
    if (listing->kind == kind)
        return true;
    if (listing->kind != RECORDS_NONE)
        return FAIL(err, "the input has both %s and %s; list each kind by itself",
                    record_kind_names[listing->kind], record_kind_names[kind]);
    listing->kind = kind;
    listing->table.output = cli_output(listing->cli, err);
    if (!listing->table.output)
        return false;
    if (kind == RECORDS_JOBS)
        return job_rows_open(&listing->jobs, err);
    if (kind == RECORDS_SAMPLES)
        return sample_rows_open(&listing->table, err);
    return set_rows_open(&listing->sets, err);
}

static bool take_set(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    static const struct rset empty;
    struct listing *listing = context;
    const struct table_request *request = listing->request;

    /* What a filter leaves of a job that it did not select. */
    if (rset_is_empty(set) && set->heading.job)
        return true;
    if (rset_is_empty(set) && listing->kind != RECORDS_SETS) {
        listing->empty_sets++;
        return true;
    }
    cli->saw_content = cli->saw_content || !rset_is_empty(set);
    if (!expect(listing, RECORDS_SETS, err))
        return false;
    if (request->list_set)
        return request->list_set(cli, request->context, set, err);
    for (; listing->empty_sets; listing->empty_sets--)
        if (!set_rows_add(&listing->sets, cli->store, &empty, err))
            return false;
    return set_rows_add(&listing->sets, cli->store, set, err);
}

static bool add_job(void *context, const struct trace *trace, const struct job *job,
                    struct error *err)
{
    return job_rows_add(context, trace, job, err);
}

static bool take_job(void *context, const struct trace *trace, const struct job *job,
                     struct error *err)
{
    struct listing *listing = context;

    listing->cli->saw_content = true;
    return expect(listing, RECORDS_JOBS, err) && runs_once_add(&listing->runs, trace, job, err);
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
    struct listing *listing = context;

    listing->cli->saw_content = true;
    return expect(listing, RECORDS_SAMPLES, err) && sample_rows_add(&listing->table, sample, err);
}

static bool finish(struct listing *listing, const struct file_facts *facts, struct error *err)
{
    if (listing->kind == RECORDS_NONE && !expect(listing, facts->kind, err))
        return false;
    if (listing->kind == RECORDS_SETS)
        return set_rows_end(&listing->sets, err);
    if (!runs_once_finish(&listing->runs, err))
        return false;
    if (listing->kind == RECORDS_JOBS && !job_rows_check(&listing->jobs, facts->trace.name, err))
        return false;
    sink_end(&listing->table.sink);
    return true;
}

static struct takers takers_for(struct listing *listing)
{
    const struct table_request *request = listing->request;
    struct takers takers = {.context = listing};

    if (request->as == RECORDS_NONE || request->as == RECORDS_JOBS)
        takers.job = take_job;
    if (request->as == RECORDS_NONE || request->as == RECORDS_SAMPLES)
        takers.sample = take_sample;
    if (request->as == RECORDS_SETS)
        takers.set = take_set;
    if (request->as == RECORDS_NONE && !choice_is_of_jobs(&request->choice))
        takers.set = take_set;
    takers.waiting_jobs = takers.job && !takers.set;
    return takers;
}

bool list_table(struct cli *cli, const struct table_request *request, struct error *err)
{
    struct listing listing = {.cli = cli, .request = request, .table.choice = request->choice};
    const struct takers takers = takers_for(&listing);
    struct file_facts facts;

    listing.sets.table = listing.jobs.table = &listing.table;
    listing.runs = (struct runs_once){.take = add_job, .context = &listing.jobs};
    bool ok = cli_each_record_of(cli, cli->operands.at, cli->operands.len, &takers, &facts, err);

    if (ok)
        ok = finish(&listing, &facts, err);
    runs_once_free(&listing.runs);
    job_rows_free(&listing.jobs);
    set_rows_free(&listing.sets);
    chosen_table_free(&listing.table);
    return ok;
}
