#include "input.h"

#include "base/datetime.h"
#include "cli/records.h"
#include "jobs/explain/pending.h"
#include "jobs/explain/snapshot.h"
#include "jobs/set_job.h"
#include "samples/annotate.h"
#include "sets/algebra/pod_claims.h"

/* A GPU that was busy so shortly before its latest reading is only pausing. */
enum { PAUSE_SECONDS = 15 * SECONDS_PER_MINUTE };

/* A GPU that is less busy than this is idle. */
static const double idle_utilisation = 0.05;

/* The times of a GPU's last two readings, and of the last busy one. -INFINITY for none. */
struct gpu_times {
    double last, before, busy;
};

struct intake {
    struct status_input *input;
    struct latest *latest;
    struct map gpu_numbers; /* by host and resource */
    VECTOR(struct gpu_times) gpus;
    struct map jobs;                   /* their ids, so that one which two files list counts once */
    VECTOR(const struct rset *) timed; /* sets with a start and no job, such as Flux's R */
    VECTOR(const struct rset *) dated; /* jobs' sets that say only from when to when they ran */
};

static void add_job(struct intake *intake, struct status_job job)
{
    if (job.is_suspended)
        job.end = UNKNOWN;
    PUSH(intake->input->jobs, job);
}

static void add_job_set(struct intake *intake, const struct rset *set)
{
    struct store *store = intake->input->store;
    const struct heading *heading = &set->heading;
    const char *state = attr_text(store, attrs_get(heading->attrs, "job_state"));
    struct status_job job = {.id = heading->job ? heading->job : atom_of(store, "?"),
                             .user = attr_text(store, attrs_get(heading->attrs, "user")),
                             .end = if_positive(heading->expiration),
                             .is_ending = string_is(state, "completing"),
                             .is_suspended = string_is(state, "suspended"),
                             .set = set};
    const bool is_held = state && text_among(text_of(state), "completing configuring resizing "
                                                             "signaling stopped");

    intake->input->lists_jobs = true;
    if (set_end_is_unknown(set) || (state && !is_held && !set_is_running(set)))
        return;
    if (heading->job && !set_is_start_record(set) && !map_add(&intake->jobs, text_of(job.id)))
        return;
    /* Slurm's JSON gives a job without a limit an end exactly a year after its start. */
    if (same_number(job.end - heading->starttime, NO_TIME_LIMIT))
        job.end = UNKNOWN;
    add_job(intake, job);
}

static void take_reservation(struct status_input *input, const struct rset *set)
{
    if (rset_is_empty(set))
        return;
    if (!string_is(attrs_get(set->heading.attrs, "reservation_state"), "\"inactive\""))
        PUSH(input->reservations, set);
    else if (set->heading.starttime > 0 && reservation_has_flag(set, "MAINT"))
        PUSH(input->maintenances, set);
}

static bool take_set(void *context, const struct rset *set, struct error *err)
{
    struct intake *intake = context;
    struct status_input *input = intake->input;
    const struct attrs *attrs = set->heading.attrs;

    (void)err;
    if (set->heading.job && !attrs_get(attrs, "job_state") && !set_is_running(set)) {
        PUSH(intake->dated, set);
    } else if (set->heading.job) {
        add_job_set(intake, set);
    } else if (attrs_get(attrs, "reservation")) {
        take_reservation(input, set);
    } else if (attrs_get(attrs, "partition_state")) {
        PUSH(input->partitions, set);
    } else if (rset_is_empty(set)) {
        input->lists_jobs = true;
    } else if (set->heading.starttime > 0) {
        PUSH(intake->timed, set);
    } else {
        PUSH(input->descriptions, set);
    }
    return true;
}

/* Such a set is a job beside a description of the nodes. Without one, the first is the cluster, as
 * the resources of a Flux instance are. */
static void settle_timed(struct intake *intake)
{
    for (size_t i = 0; i < intake->timed.len; i++) {
        if (intake->input->descriptions.len)
            add_job_set(intake, intake->timed.at[i]);
        else
            PUSH(intake->input->descriptions, intake->timed.at[i]);
    }
}

/* A history is full of these, so an end that has passed is a true end, and no overdue limit. */
static void settle_dated(struct intake *intake, double time, struct error *err)
{
    SCOPED_MAP struct map ended = {0};
    SCOPED struct buffer date = {0};

    for (size_t i = 0; i < intake->dated.len; i++) {
        const struct rset *set = intake->dated.at[i];

        intake->input->lists_jobs = true;
        if (set->heading.starttime <= time && time < set->heading.expiration)
            add_job_set(intake, set);
    }
    for (size_t i = 0; i < intake->dated.len; i++) {
        const struct heading *heading = &intake->dated.at[i]->heading;

        if (heading->expiration <= time && !map_has(&intake->jobs, text_of(heading->job)))
            map_add(&ended, text_of(heading->job));
    }
    if (ended.len && put_date(&date, time, ZONE_LOCAL, "%Y-%m-%d %H:%M"))
        error_warn(err, "%zu job%s had expired by %s and %s left out; --at chooses another time",
                   (size_t)ended.len, ended.len == 1 ? "" : "s", buffer_string(&date),
                   ended.len == 1 ? "is" : "are");
}

static bool take_job(void *context, const struct trace *trace, const struct job *record,
                     struct error *err)
{
    struct intake *intake = context;
    struct store *store = intake->input->store;
    struct status_job job = {.end = record->start + record->limit};

    (void)trace;
    intake->input->lists_jobs = true;
    const struct text id = record->raw_id.len ? record->raw_id : record->id;

    if (record->state == JOB_PENDING)
        live_note_pending(&intake->input->live, id);
    if (record->state != JOB_RUNNING && record->state != JOB_SUSPENDED)
        return true;
    if (!map_add(&intake->jobs, id))
        return true;
    if (!record->set.len && !record->hosts.len)
        return FAIL(err, "job %.*s runs, and its record does not say where", SHOWN(record->id));
    if (record->set.len && !(job.set = rset_read(store, record->set, err)))
        return false;
    job.id = atom(store, record->id);
    job.hosts = atom(store, record->hosts);
    if (record->user.len)
        job.user = atom(store, record->user);
    job.is_suspended = record->state == JOB_SUSPENDED;
    add_job(intake, job);
    return true;
}

static struct gpu_times *times_of(struct intake *intake, const char *host, const char *resource)
{
    const char *const key[] = {host, resource};
    const size_t number = map_index(&intake->gpu_numbers, BYTES_OF(key), intake->gpus.len);

    if (number == intake->gpus.len)
        PUSH(intake->gpus, (struct gpu_times){-INFINITY, -INFINITY, -INFINITY});
    return &intake->gpus.at[number];
}

static void note_reading(struct gpu_times *times, double time, bool is_busy)
{
    if (!same_number(time, times->last))
        times->before = fmax(times->before, fmin(time, times->last));
    times->last = fmax(times->last, time);
    if (is_busy)
        times->busy = fmax(times->busy, time);
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
    struct intake *intake = context;
    const struct series *series = sample_find(sample, "gpu_utilisation");

    for (size_t i = 0; series && i < series->values.len; i++) {
        const struct measurement *gpu = &series->values.at[i];

        if (!isnan(gpu->value))
            note_reading(times_of(intake, sample->host, gpu->resource), sample->time,
                         gpu->value >= idle_utilisation);
    }
    return latest_take(intake->latest, sample, err);
}

static double node_value(const struct sample *state, const char *metric)
{
    const struct series *series = sample_find(state, metric);

    for (size_t i = 0; series && i < series->values.len; i++)
        if (string_is(series->values.at[i].resource, "node"))
            return (double)series->values.at[i].value;
    return UNKNOWN;
}

/* One quiet reading after a busy one makes no idle GPU, however far apart they are. */
static void count_idle_gpus(struct intake *intake, const struct sample *state,
                            struct status_sample *sample)
{
    const struct series *series = sample_find(state, "gpu_utilisation");

    if (!series)
        return;
    sample->idle_gpus = 0;
    VECTOR_EACH (const struct measurement, gpu, series->values) {
        const struct gpu_times *times = times_of(intake, state->host, gpu->resource);
        const bool is_single = isinf(times->before);

        if (!text_is(resource_name_parse(gpu->resource).type, "gpu") || isnan(gpu->value))
            continue;
        if (times->busy >= times->last - PAUSE_SECONDS ||
            (!is_single && times->busy >= times->before))
            continue;
        sample->idle_gpus++;
        sample->is_single = sample->is_single || is_single;
    }
}

static void settle_samples(struct intake *intake, double since)
{
    struct sample state = sample_blank(intake->input->store);

    for (size_t i = 0; i < latest_count(intake->latest); i++) {
        const struct latest_host host = latest_host(intake->latest, i);

        if (host.time < since)
            continue;
        latest_state(intake->latest, i, &state);
        PUSH(intake->input->samples,
             (struct status_sample){host.name, host.time, node_value(&state, "load"),
                                    node_value(&state, "memory_available"), UNKNOWN});
        count_idle_gpus(intake, &state, &LAST(intake->input->samples));
    }
    sample_release(&state);
}

NAMED_VECTOR(origins, struct origin);

static bool read_records(struct cli *cli, const struct sources *sources, struct intake *intake,
                         struct error *err)
{
    const struct record_takers takers = {.set = take_set,
                                         .set_context = intake,
                                         .keep_sets = true,
                                         .job = take_job,
                                         .sample = take_sample,
                                         .context = intake};
    struct record_reader reader = cli_reader(cli);
    SCOPED struct origins origins = {0};
    struct scheduler_answer answer = {0};
    struct file_facts facts;

    /* With a part of the jobs, too much would seem free. */
    reader.on_damage = NULL;
    reader.all_reservations = true;
    bool ok = !sources->ask || scheduler_ask(&reader, &sources->question, &answer, err);

    for (size_t i = 0; i < LISTING_COUNT; i++)
        if (sources->question.wants[i] && answer.listings[i].name)
            PUSH(origins, answer.listings[i]);
    for (size_t i = 0; i < cli->operands.len; i++)
        PUSH(origins, origin_of(cli->operands.at[i]));
    reader.live = &intake->input->live;
    if (ok)
        ok = records_read(&reader, origins.at, origins.len, &takers, &facts, err);
    cli->unopened = reader.unopened;
    scheduler_answer_free(&answer);
    return ok;
}

static bool check_claims(const struct status_input *input, struct error *err)
{
    struct pod_claims claims = {0};
    bool ok = true;

    VECTOR_EACH (const struct status_job, job, input->jobs)
        if (job->set)
            pod_claims_note(input->store, &claims, job->set);
    for (size_t i = 0; ok && i < input->descriptions.len; i++)
        ok = pod_claims_check(input->store, &claims, input->descriptions.at[i], err);
    pod_claims_free(&claims);
    return ok;
}

static double time_of(const struct sources *sources, const struct live *live)
{
    if (is_known(sources->time))
        return sources->time;
    if (!sources->ask && live->time > 0)
        return live->time;
    return floor(clock_seconds(CLOCK_REALTIME));
}

bool input_read(struct cli *cli, const struct sources *sources, struct status_input *input,
                double *time, struct error *err)
{
    struct intake intake = {input, latest_create(-INFINITY)};
    bool ok = read_records(cli, sources, &intake, err);

    for (size_t i = 0; ok && i < sources->samples.len; i++)
        ok = cli_each_sample(cli, sources->samples.at[i], take_sample, &intake, err);
    *time = time_of(sources, &input->live);
    settle_timed(&intake);
    if (ok)
        settle_dated(&intake, *time, err);
    settle_samples(&intake, *time - sources->max_age);
    /* The scheduler is asked for the claims last, so one that it lacks has just been given up. */
    if (ok && !sources->ask)
        ok = check_claims(input, err);
    latest_destroy(intake.latest);
    map_free(&intake.jobs);
    map_free(&intake.gpu_numbers);
    memory_release(&intake.gpus);
    memory_release(&intake.timed);
    memory_release(&intake.dated);
    return ok;
}

void input_free(struct status_input *input)
{
    memory_release(&input->descriptions);
    memory_release(&input->partitions);
    memory_release(&input->reservations);
    memory_release(&input->maintenances);
    memory_release(&input->jobs);
    memory_release(&input->samples);
    memory_release(&input->live.nodes);
    map_free(&input->live.pending);
}
