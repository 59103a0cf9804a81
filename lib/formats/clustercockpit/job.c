/* ClusterCockpit's meta.json, and the list of jobs that its REST API gives. */
#include "base/datetime.h"
#include "base/limits.h"
#include "formats/json_jobs.h"

enum { JOULES_IN_KWH = 3600000 };

/* What a job's "resources" say. */
struct places {
    bool exclusive;
    struct hostlist hosts;
    struct rset_draft draft;
    size_t with_threads; /* how many of the hosts list theirs */
    uint64_t threads, accelerators;
};

static const struct idset *read_threads(struct json_jobs *jobs, const struct value *list)
{
    SCOPED struct ranges ids = {0};
    uint64_t id;

    for (size_t i = 0; list && i < list->count; i++) {
        if (text_to_u64(value_text(&list->items[i]), &id) && id <= LIMIT_ID)
            ranges_add(&ids, id, id);
        else
            json_fault(jobs->json, list->items[i].offset,
                       "a hardware thread must be a CPU's number");
    }
    return idset_take(jobs->scratch, &ids);
}

/* A set's ids are logical, and these are the OS's numbers and PCI addresses. Only the node's
 * topology relates them, so the node holds counts, and has the names as attributes. */
static struct node read_node(struct json_jobs *jobs, const struct value *place,
                             struct places *places)
{
    struct store *store = jobs->scratch;
    const struct idset *threads = read_threads(jobs, value_get(place, "hwthreads"));
    const struct value *accelerators = value_get(place, "accelerators");
    size_t gpus = accelerators ? accelerators->count : 0;
    SCOPED struct hold_list holds = {0};
    SCOPED struct attr_list attrs = {0};
    SCOPED struct buffer ids = {0};

    places->with_threads += threads != NULL;
    places->threads += idset_count(threads);
    places->accelerators += gpus;
    put_idset(&ids, threads);
    attr_add(store, &attrs, "hwthreads", threads ? as_string(store, buffer_text(&ids)) : NULL);
    attr_add(store, &attrs, "accelerators", gpus ? as_json(store, accelerators) : NULL);
    hold_add_count(&holds, atom_of(store, "pu"), idset_count(threads));
    hold_add_count(&holds, atom_of(store, "gpu"), gpus);
    return (struct node){profile_make(store, (struct profile){.attrs = attrs_take(store, &attrs)}),
                         threads ? holds_take(store, &holds) : holds_whole_host(store)};
}

static void read_places(struct json_jobs *jobs, const struct value *list, struct places *places)
{
    for (size_t i = 0; list && i < list->count && !jobs->json->failed; i++) {
        const struct value *place = &list->items[i];
        struct text name = value_text(value_get(place, "hostname"));
        struct span host;

        if (!name.len) {
            json_fault(jobs->json, place->offset, "a resource has no \"hostname\"");
        } else if (!host_parse(jobs->scratch, name, &host, jobs->json->err)) {
            json_blame(jobs->json, place->offset);
        } else {
            hostlist_add(&places->hosts, host);
            runs_add_group(&places->draft.runs, &(struct hostlist){&host, 1, 1}, NULL,
                           (struct run){.node = read_node(jobs, place, places)});
        }
    }
}

/* Only where all that the job held is known. A host that is listed twice leaves that open. */
static struct text set_text(struct json_jobs *jobs, struct places *places, size_t listed)
{
    SCOPED struct buffer text = {0};
    struct error ignored = {0};

    if (!listed || (places->with_threads < listed && !places->exclusive))
        return (struct text){0};
    const struct rset *set = rset_build(jobs->scratch, &places->draft, false, &ignored);

    places->draft = (struct rset_draft){0};
    if (set)
        put_rset(jobs->scratch, &text, set);
    return atom_text(atom(jobs->scratch, buffer_text(&text)));
}

static void read_resources(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    const struct value *list = value_get(record, "resources");
    size_t listed = list ? list->count : 0;
    struct places places = {.exclusive = text_is(value_text(value_get(record, "shared")), "none") ||
                                         text_is(value_text(value_get(record, "exclusive")), "1")};
    SCOPED struct buffer hosts = {0};

    read_places(jobs, list, &places);
    put_sorted_hosts(&hosts, &places.hosts, DIALECT_FLUX);
    job->hosts = atom_text(atom(jobs->scratch, buffer_text(&hosts)));
    job->set = set_text(jobs, &places, listed);
    job->nodes = json_jobs_positive(jobs, record, "numNodes");
    job->cores = json_jobs_positive(jobs, record, "numHwthreads");
    job->gpus = json_jobs_number(jobs, value_get(record, "numAcc"));
    if (!is_known(job->nodes))
        job->nodes = if_positive((double)hostlist_count(&places.hosts));
    if (!is_known(job->cores) && places.with_threads == listed)
        job->cores = if_positive((double)places.threads);
    /* A count of 0 is left out, so a record that counts threads and no accelerators has none. */
    if (places.accelerators && !(job->gpus > 0))
        job->gpus = (double)places.accelerators;
    else if (!(job->gpus >= 0))
        job->gpus = is_known(job->cores) ? 0 : UNKNOWN;
    memory_release(&places.hosts);
    rset_draft_free(&places.draft);
}

static void convert(struct json_jobs *jobs, const struct value *record, struct job *job)
{
    struct text state = value_text(value_get(record, "jobState"));
    double duration = json_jobs_number(jobs, value_get(record, "duration"));

    job->cluster = value_text(value_get(record, "cluster"));
    job->user = value_text(value_get(record, "user"));
    job->account = value_text(value_get(record, "project"));
    job->partition = value_text(value_get(record, "partition"));
    job->name = value_text(value_at(record, "metaData.jobName"));
    /* Here "stopped" is an end of unknown kind, where in Slurm it is a pause. */
    if (state.len && !text_is(state, "stopped"))
        job->state = job_state_parse(state);
    job->submit = json_jobs_positive(jobs, record, "submitTime");
    if (job->state != JOB_PENDING)
        job->start = json_jobs_positive(jobs, record, "startTime");
    job->end = json_jobs_positive(jobs, record, "stopTime");
    if (duration > 0 || (duration == 0 && is_known(job->start) && job->state != JOB_RUNNING))
        job->runtime = duration;
    job->limit = json_jobs_positive(jobs, record, "walltime");
    /* Imported archives have fillers, such as 10 s for a job that ran a day. */
    if (job->runtime > 2 * job->limit + SECONDS_PER_HOUR)
        job->limit = UNKNOWN;
    job->energy = round(JOULES_IN_KWH * json_jobs_positive(jobs, record, "energy"));
    read_resources(jobs, record, job);
}

static const struct json_source source = {
    .id_key = "jobId",
    .telling_keys = "subCluster numNodes jobState resources",
    .convert = convert,
    .lacks = {[NEED_SUBMIT] = "no job has a submitTime; read the scheduler's own accounting",
              [NEED_CORES] = "no job has numHwthreads or hwthreads",
              [NEED_CPU_TIME] = "ClusterCockpit's job files do not give CPU time"},
};

static bool recognises(const struct document *document)
{
    return json_jobs_recognise(&source, "items page", document->text);
}

static bool read_jobs(void *state, struct job_reading *reading, const struct document *document,
                      struct error *err)
{
    reading->trace.hints[NEED_CORES] = HINT_RESOURCE_NODES;
    return json_jobs_read(state, &source, reading, document, err);
}

const struct format format_clustercockpit_job = {
    .name = "clustercockpit-job",
    .summary = "ClusterCockpit's meta.json, and its list of jobs",
    .input = INPUT_JSON,
    .recognises = recognises,
    .jobs = &(const struct job_format){.reader_size = sizeof(struct json_jobs),
                                       .read = read_jobs,
                                       .finish = json_jobs_finish,
                                       .release = json_jobs_release},
};
