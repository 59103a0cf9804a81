/* From records of what happened to the jobs as they were submitted. */
#include "jobs/workload/workload.h"

#include "io/spool_batch.h"
#include "jobs/packed.h"
#include "jobs/workload/gpus_asked.h"
#include "jobs/workload/submission.h"

#include <stdlib.h>

struct workload {
    struct workload_survey survey;
    struct spool_batch jobs;
};

/* Where a record names nodes, the scheduler has rounded the request up to whole cores or nodes, and
 * would do so again. */
static double demand_of(const struct job *job)
{
    bool placed = is_known(job->nodes) || job->hosts.len;

    if (placed && job->cores > 0)
        return job->cores;
    return job->requested_cores > 0 ? job->requested_cores : job->cores;
}

static double submit_of(const struct job *job)
{
    if (is_known(job->submit))
        return job->submit;
    return is_known(job->eligible) ? job->eligible : job->start;
}

/* UNUSABLE_COUNT if there is none. */
static enum unusable flaw_of(const struct job *job)
{
    if (job->state == JOB_RUNNING || job->state == JOB_SUSPENDED)
        return UNUSABLE_UNFINISHED;
    if (!job_finished(job) || job->state == JOB_REJECTED)
        return UNUSABLE_NOT_RUN;
    if (!(demand_of(job) > 0))
        return UNUSABLE_NO_CORES;
    return is_known(submit_of(job)) ? UNUSABLE_COUNT : UNUSABLE_NO_TIME;
}

static void forget_placement(struct job *job)
{
    job->cores = demand_of(job);
    job->submit = submit_of(job);
    if (job->eligible > job->start)
        job->eligible = UNKNOWN;
    if (!(job->limit > 0))
        job->limit = UNKNOWN;
    job->hosts = job->set = (struct text){0};
}

static void cut_short(struct job *job, double runtime)
{
    double share = runtime / job->runtime;

    job->cpu_time *= share;
    job->energy *= share;
    job->runtime = runtime;
    job->state = JOB_TIMEOUT;
}

struct workload *workload_create(void)
{
    struct workload *workload = memory_array(1, sizeof *workload);

    workload->survey.first_submit = workload->survey.last_submit = UNKNOWN;
    return workload;
}

void workload_destroy(struct workload *workload)
{
    if (!workload)
        return;
    spool_batch_free(&workload->jobs);
    free(workload);
}

static void survey_job(struct workload_survey *survey, const struct job *job)
{
    survey->jobs++;
    survey->with_nodes += job->nodes > 0;
    survey->with_gpus += gpus_demanded(job) > 0;
    survey->with_gpu_types += job->gpus > 0 && gpu_types_asked(job).len;
    survey->with_shards += gpu_shards_asked(job) > 0;
    survey->with_gpu_fractions += gpu_fraction_asked(job) > 0;
    survey->with_memory += job->memory > 0;
    survey->with_start += is_known(job->start);
    survey->replayed += text_starts(job->scenario, "policy=");
    survey->with_prediction += is_known(job->predicted);
    survey->first_submit = fmin(survey->first_submit, job->submit);
    survey->last_submit = fmax(survey->last_submit, job->submit);
}

bool workload_add(struct workload *workload, const struct job *job, struct error *err)
{
    const struct spool_key key = {job->submit, workload->survey.jobs};

    if (fmax(fabs(job->submit), job->eligible) + job->runtime > LATEST_REPLAY_TIME)
        return FAIL(err, "job %.*s would run more than 9e15 seconds from 1970; check its times",
                    SHOWN(job->id));
    job_pack(&workload->jobs.bytes, job);
    survey_job(&workload->survey, job);
    return spool_batch_add(&workload->jobs, key, err);
}

bool workload_add_record(struct workload *workload, const struct job *record,
                         const struct record_rules *rules, struct error *err)
{
    struct job job = *record;

    if (!(job.cores > 0) && !(job.requested_cores > 0) && job.nodes > 0 && rules->node_cores > 0)
        job.cores = fmin(job.nodes * rules->node_cores, JOB_NUMBER_LIMIT);
    const enum unusable flaw = flaw_of(&job);

    if (flaw != UNUSABLE_COUNT) {
        workload->survey.records.left_out[flaw]++;
        return true;
    }
    if (rules->submission && !submission_check_cluster(rules->submission, &job, err))
        return false;
    workload->survey.records.taken++;
    forget_placement(&job);
    double over_time = 0;

    if (rules->submission)
        over_time = submission_take(rules->submission, &job, record->hosts.len > 0);
    if (job.runtime > job.limit + over_time && job.state != JOB_REJECTED && !rules->keep_overruns) {
        cut_short(&job, job.limit + over_time);
        workload->survey.records.cut++;
    }
    return workload_add(workload, &job, err);
}

bool workload_finish(struct workload *workload, struct error *err)
{
    return spool_batch_end(&workload->jobs, err);
}

const struct workload_survey *workload_survey(const struct workload *workload)
{
    return &workload->survey;
}

struct spool_reader *workload_open(const struct workload *workload)
{
    return spool_open(workload->jobs.spool);
}

bool workload_each(const struct workload *workload, workload_fn *each, void *context,
                   struct error *err)
{
    struct spool_reader *reader = workload_open(workload);
    bool ok = true;

    for (struct spool_key key; ok && spool_peek(reader, &key);) {
        struct text packed;
        struct job job;

        ok = spool_take(reader, &packed, err);
        if (!ok)
            break;
        job_unpack(packed.at, &job);
        ok = each(context, &job, err);
    }
    spool_close(reader);
    return ok;
}
