/* Replays whatever jobs were read, with or without a site. */
#include "jobs/simulate/replay.h"
#include "formats/slurm/site_read.h"
#include "fuzz.h"
#include "jobs/simulate/priority.h"
#include "jobs/simulate/site_match.h"
#include "jobs/workload/submission.h"

/* For the nodes of example_set. */
static const char small_conf[] =
    "ClusterName=test\nAccountingStorageEnforce=limits\nPriorityType=priority/multifactor\n"
    "PriorityWeightFairshare=100\nPriorityWeightAge=10\nPriorityWeightJobSize=10\n"
    "NodeName=n[1-3] CPUs=8\nPartitionName=batch Nodes=n[1-2] Default=YES MaxTime=7-0\n"
    "PartitionName=debug Nodes=n[1-2] PriorityTier=2\n";
static const char small_tables[] =
    "Name|Priority|MaxJobsPU\nnormal|0|2\n\n"
    "Cluster|Account|User|Partition|Share|GrpTRES\ntest|root|||1|cpu=12\n\n"
    "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n"
    "test|n1|2026-03-02T10:00:00|2026-03-02T12:00:00|DOWN|fan|root(0)\n";

struct replayed {
    struct store *store;
    struct job_list *jobs;
};

static bool keep_replayed(void *context, const struct job *job, struct recorded recorded,
                          struct error *err)
{
    const struct replayed *replayed = context;

    (void)recorded;
    (void)err;
    EXPECT(job->state == JOB_REJECTED || job->start >= job->submit,
           "a job submitted at %g starts at %g", job->submit, job->start);
    PUSH(*replayed->jobs, job_keep(replayed->store, job));
    return true;
}

static struct simulation_rules choose_rules(const struct trial *trial, const struct site *site)
{
    struct simulation_rules rules = {
        .policy = (enum scheduling_policy)(trial->hash / 16 % SCHEDULE_SLURM),
        .order = (enum queue_order)(trial->hash / 256 % BY_PRIORITY),
        .site = site,
        .prediction =
            prediction_defaults((enum predictor_kind)(trial->hash / 1024 % PREDICTOR_KINDS))};

    if (site && trial->hash >> 20 & 3) {
        rules.policy = SCHEDULE_SLURM;
        rules.order = BY_PRIORITY;
    }
    return rules;
}

static bool submit(const struct trial *trial, struct site *site, const struct job_list *jobs,
                   struct workload *workload)
{
    struct submission submission = {.site = site, .is_lenient = trial->hash >> 22 & 1};
    const struct record_rules rules = {.submission = site ? &submission : NULL,
                                       .keep_overruns = trial->hash & 8};
    struct error err = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < jobs->len; i++)
        ok = workload_add_record(workload, &jobs->at[i], &rules, &err);
    EXPECT(ok || site || strstr(err.message, "9e15"), "%s", err.message);
    EXPECT(workload_finish(workload, &err), "%s", err.message);
    if (site)
        submission_finish(&submission);
    submission_free(&submission);
    return ok && workload_survey(workload)->jobs;
}

bool replay_jobs(const struct trial *trial, const struct rset *cluster, struct site *site,
                 struct records *records)
{
    const struct simulation_rules rules = choose_rules(trial, site);
    const struct machine_spec machine = {.store = trial->store,
                                         .cluster = cluster,
                                         .cluster_name = "example",
                                         .cpus_are =
                                             trial->hash & 2 ? CPUS_ARE_CORES : CPUS_AS_SCHEDULED};
    struct replayed replayed = {trial->store, &records->jobs};
    struct workload *workload = workload_create();
    struct trace trace = records->trace;
    struct error err = {0};
    bool ok = submit(trial, site, &records->jobs, workload);

    if (ok && site)
        ok = site_match(site, cluster, cluster, workload, &err) &&
             priority_prepare(site, workload, &err);
    records->jobs.len = 0;
    if (!(trace.cores >= 1))
        trace.cores = 64;
    ok = ok && replay_workload(workload, &machine, &rules, &trace, keep_replayed, &replayed, &err);
    EXPECT(!ok || records->jobs.len == workload_survey(workload)->jobs, "a replay loses jobs");
    workload_destroy(workload);
    return ok;
}

bool replay_on_example(const struct trial *trial, struct records *records)
{
    const struct document documents[] = {{.name = "conf", .text = text_of(small_conf)},
                                         {.name = "tables", .text = text_of(small_tables)}};

    if (trial->hash >> 24 & 1)
        return replay_jobs(trial, trial->hash & 4 ? example_set(trial->store) : NULL, NULL,
                           records);
    struct site *site = site_create(trial->store);

    EXPECT(site_read(site, documents, COUNT_OF(documents), trial->err), "the small site: %s",
           trial->err->message);
    const bool ok = replay_jobs(trial, example_set(trial->store), site, records);

    site_destroy(site);
    return ok;
}
