#include "jobs/keys.h"

#include "base/datetime.h"
#include "base/spelling.h"

static double wait_of(const struct job *job)
{
    return job->start - job->submit;
}

static double core_hours(const struct job *job)
{
    return job->cores * job->runtime / SECONDS_PER_HOUR;
}

static double gpu_hours(const struct job *job)
{
    return job->gpus * job->runtime / SECONDS_PER_HOUR;
}

/* Accounting counts a step's use when the step ends, so a job that still runs would look idle. */
static double cpu_efficiency(const struct job *job)
{
    if (!job_finished(job))
        return UNKNOWN;
    return ratio_of(job->cpu_time, job->cores * job->runtime);
}

static double memory_efficiency(const struct job *job)
{
    if (!job_finished(job))
        return UNKNOWN;
    return ratio_of(job->memory_used, job->memory);
}

static double wasted(const struct job *job)
{
    const double idle = job->cores * job->runtime - job->cpu_time;

    if (!job_finished(job) || !is_known(idle))
        return UNKNOWN;
    return fmax(idle, 0) / SECONDS_PER_HOUR;
}

/* Accounting does not say for how long a GPU was busy: Slurm's gres/gpuutil sums the peaks of a
 * step's tasks, and is 0 also where nothing measures it. What it does show is a run that broke off.
 */
static double failed_gpu_hours(const struct job *job)
{
    const double held = gpu_hours(job);

    if (!job_finished(job) || job->state == JOB_STATE_UNKNOWN || !is_known(held))
        return UNKNOWN;
    if (job->state == JOB_FAILED || job->state == JOB_TIMEOUT || job->state == JOB_OUT_OF_MEMORY ||
        job->state == JOB_NODE_FAIL)
        return held;
    return 0;
}

#define NEEDS(need) (1u << NEED_##need)
#define STORED(key, head, as, needed, sacct)                                                       \
    {                                                                                              \
        .column = {.name = #key, .heading = head, .type = as}, .needs = needed, .source = sacct,   \
        .offset = offsetof(struct job, key)                                                        \
    }
#define OPTIONAL(key, head, needed, sacct)                                                         \
    {                                                                                              \
        .column = {.name = #key, .heading = head}, .needs = needed, .source = sacct,               \
        .may_be_none = true, .offset = offsetof(struct job, key)                                   \
    }
#define DERIVED(key, head, as, needed, sacct, function)                                            \
    {                                                                                              \
        .column = {.name = key, .heading = head, .type = as}, .needs = needed, .source = sacct,    \
        .derive = function                                                                         \
    }
#define CORE_TIME (NEEDS(CORES) | NEEDS(RUNTIME))
#define GPU_TIME (NEEDS(GPUS) | NEEDS(RUNTIME))

const struct job_key job_keys[JOB_KEYS] = {
    STORED(id, "ID", AS_TEXT, 0, "JobID"),
    OPTIONAL(raw_id, "RAW_ID", 0, NULL),
    STORED(cluster, "CLUSTER", AS_TEXT, 0, "Cluster"),
    STORED(user, "USER", AS_TEXT, NEEDS(USER), "User"),
    STORED(group, "GROUP", AS_TEXT, 0, "Group"),
    STORED(account, "ACCOUNT", AS_TEXT, NEEDS(ACCOUNT), "Account"),
    STORED(partition, "PARTITION", AS_TEXT, NEEDS(PARTITION), "Partition"),
    STORED(qos, "QOS", AS_TEXT, 0, "QOS"),
    STORED(name, "NAME", AS_TEXT, 0, "JobName"),
    STORED(hosts, "HOSTS", AS_TEXT, NEEDS(HOSTS), "NodeList"),
    OPTIONAL(constraints, "CONSTRAINTS", 0, "Constraints"),
    OPTIONAL(gpu_type, "GPU_TYPE", NEEDS(GPUS), NULL),
    OPTIONAL(tres, "TRES", NEEDS(GPUS), NULL),
    OPTIONAL(reason, "REASON", 0, "Reason"),
    STORED(state, "STATE", AS_TEXT, NEEDS(STATE), "State"),
    STORED(submit, "SUBMIT", AS_DATE, NEEDS(SUBMIT), "Submit"),
    STORED(eligible, "ELIGIBLE", AS_DATE, 0, "Eligible"),
    STORED(start, "START", AS_DATE, NEEDS(START), "Start"),
    STORED(end, "END", AS_DATE, NEEDS(START) | NEEDS(RUNTIME), "End"),
    STORED(runtime, "RUNTIME", AS_SECONDS, NEEDS(RUNTIME), "Elapsed"),
    STORED(limit, "LIMIT", AS_SECONDS, NEEDS(LIMIT), NULL),
    STORED(cores, "CORES", AS_PLAIN, NEEDS(CORES), "NCPUS"),
    STORED(nodes, "NODES", AS_PLAIN, NEEDS(NODES), "NNodes"),
    STORED(gpus, "GPUS", AS_PLAIN, NEEDS(GPUS), "AllocTRES"),
    STORED(memory, "MEMORY", AS_BYTES, 0, "AllocTRES"),
    STORED(requested_cores, "REQUESTED_CORES", AS_PLAIN, 0, "ReqCPUS"),
    STORED(cpu_time, "CPU_TIME", AS_SECONDS, NEEDS(CPU_TIME), "TotalCPU"),
    STORED(memory_used, "MEMORY_USED", AS_BYTES, 0, "TRESUsageInTot"),
    STORED(energy, "ENERGY", AS_JOULES, 0, "ConsumedEnergyRaw"),
    STORED(exit_code, "EXIT_CODE", AS_PLAIN, 0, "ExitCode"),
    STORED(predicted, "PREDICTED", AS_SECONDS, 0, ""),
    STORED(billing, "BILLING", AS_PLAIN, 0, "AllocTRES"),
    DERIVED("wait", "WAIT", AS_SECONDS, NEEDS(SUBMIT) | NEEDS(START), "Submit,Start", wait_of),
    DERIVED("core_hours", "CORE_HOURS", AS_NUMBER, CORE_TIME, "NCPUS,Elapsed", core_hours),
    DERIVED("gpu_hours", "GPU_HOURS", AS_NUMBER, GPU_TIME, "AllocTRES,Elapsed", gpu_hours),
    DERIVED("cpu_efficiency", "CPU_EFF", AS_PERCENT, CORE_TIME | NEEDS(CPU_TIME),
            "TotalCPU,NCPUS,Elapsed", cpu_efficiency),
    DERIVED("memory_efficiency", "MEM_EFF", AS_PERCENT, 0, "TRESUsageInTot,AllocTRES",
            memory_efficiency),
    DERIVED("wasted", "WASTED", AS_NUMBER, CORE_TIME | NEEDS(CPU_TIME), "TotalCPU,NCPUS,Elapsed",
            wasted),
    DERIVED("failed_gpu_hours", "FAILED_GPU", AS_NUMBER, GPU_TIME | NEEDS(STATE),
            "AllocTRES,Elapsed,State", failed_gpu_hours),
    OPTIONAL(reservation, "RESERVATION", 0, NULL),
    OPTIONAL(scenario, "SCENARIO", 0, NULL),
    OPTIONAL(requested_gpu_type, "REQ_GPU_TYPE", 0, NULL),
    STORED(repeat, "REPEAT", AS_PLAIN, 0, NULL),
    STORED(replay_index, "REPLAY_INDEX", AS_PLAIN, 0, NULL),
};

const struct job_key *job_key_find(struct text name, struct error *err)
{
    struct guess guess = {.word = name};

    for (const struct job_key *key = job_keys; key < job_keys + JOB_KEYS; key++) {
        if (text_is(name, key->column.name) || text_is_nocase(name, key->column.heading))
            return key;
        guess_consider(&guess, key->column.name);
    }
    error_set(err, ERROR_UNKNOWN, "jobs have no key \"%.*s\"", SHOWN(name));
    guess_offer(&guess, "", err);
    for (size_t i = 0; !guess.best && i < JOB_KEYS; i++)
        error_append(err, "%s%s", i ? ", " : "; they have ", job_keys[i].column.name);
    return NULL;
}

struct cell job_key_cell(const struct job_key *key, const struct job *job)
{
    const struct job_field field = {key->column.name, key->offset};

    if (key->derive)
        return cell_if_known(key->derive(job));
    if (key->column.type != AS_TEXT)
        return cell_if_known(job_number(job, &field));
    if (key->offset == offsetof(struct job, state))
        return cell_string(job->state ? job_state_names[job->state] : NULL);
    const struct text text = job_text(job, &field);

    return text.len ? cell_text(text) : NONE_CELL;
}

/* Whether the stream may have had a value of its own under that key, which null would hide. */
static bool may_be_foreign(const struct job *job, const char *name)
{
    SCOPED struct buffer key = {0};

    if (!job->extra.len)
        return false;
    put_format(&key, "\"%s\":", name);
    return text_contains(job->extra, buffer_string(&key));
}

void put_job_keys(struct buffer *out, const struct job *job)
{
    put_char(out, '{');
    put_text(out, job->extra);
    for (const struct job_key *key = job_keys; key < job_keys + JOB_KEYS; key++) {
        const struct cell cell = job_key_cell(key, job);

        if (cell.kind != CELL_NONE || !may_be_foreign(job, key->column.name))
            put_cell_member(out, key->column.name, cell);
    }
    put_char(out, '}');
}

#define NOT_IN_QUEUE "cluster group eligible end runtime requested_cores cpu_time memory_used"

bool job_key_check(const struct job_key *key, const struct trace *trace, struct error *err)
{
    const char *name = key->column.name;

    if (trace->is_queue && (key->derive || text_among(text_of(name), NOT_IN_QUEUE)))
        return FAIL(err,
                    "%s: a listing of the queue does not give every job's %s; use sacct, or "
                    "compare submit or start with a time, as in submit<2026-03-17T09:00",
                    trace->name, name);
    for (unsigned need = 0; key->needs >> need; need++)
        if (key->needs >> need & 1 && !trace_has(trace, (enum job_need)need, err))
            return false;
    return true;
}

bool job_key_missed(const struct job_key *key, const char *file, struct error *err)
{
    const bool of_steps = strstr(key->source, "TRESUsage");

    if (!*key->source)
        return FAIL(err, "%s: no job has a prediction; rpredict makes them", file);
    if (key->offset == offsetof(struct job, reason))
        return FAIL(err, "%s: no job says why it waits; use squeue --json or scontrol -d show job",
                    file);
    if (strstr(key->source, "TotalCPU"))
        return FAIL(err,
                    "%s: no job says its %s; TotalCPU is in the steps, so run sacct without -X",
                    file, key->column.name);
    return FAIL(err, "%s: no job says its %s; sacct gives it with %s in --format%s", file,
                key->column.name, key->source, of_steps ? ", and without -X" : "");
}
