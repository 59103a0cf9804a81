/* From the fields of a pending job to what select/cons_tres is asked for. */
#include "base/limits.h"
#include "formats/slurm/pending.h"
#include "formats/slurm/tres.h"
#include "formats/slurm/values.h"

struct reader {
    struct store *store;
    struct fields fields;
    struct pending_job *job;
    struct error *err;
};

static bool is_unsaid(struct text value)
{
    return field_is_unset(value) || text_among(value, "* 0");
}

static struct text get(const struct reader *r, const char *key)
{
    return fields_get(&r->fields, key);
}

static bool refuse(const struct reader *r, const char *key)
{
    return FAIL(r->err, "%s=%.*s changes where it fits, and is not understood", key,
                SHOWN(get(r, key)));
}

/* Gives each part of a value such as "0:0:*:1" a field of its own. */
static void add_parts(struct reader *r, const char *key, char separator, const char *names)
{
    struct text rest = get(r, key), part, name;

    for (struct text left = text_of(names); rest.len && text_word(&left, &name);)
        if (text_split(&rest, separator, &part))
            PUSH(r->fields, (struct field){name, part});
}

static bool check_understood(const struct reader *r)
{
    static const char *const unread[] = {
        "HetJobId",       "Contiguous",     "Switches",        "SegmentSize",   "CoreSpec",
        "ThreadSpec",     "MinTmpDiskNode", "Socks/Node",      "BoardsPerNode", "SocketsPerBoard",
        "CoresPerSocket", "NtasksPerBoard", "NtasksPerSocket", "NtasksPerTRES", "TresPerSocket",
        "BatchFeatures",  "BurstBuffer",    "NodeCounts"};

    for (size_t i = 0; i < COUNT_OF(unread); i++)
        if (!is_unsaid(get(r, unread[i])))
            return refuse(r, unread[i]);
    if (text_is(get(r, "GresEnforceBind"), "Yes"))
        return refuse(r, "GresEnforceBind");
    return !text_contains(get(r, "Licenses"), "|") || refuse(r, "Licenses");
}

static void read_words(const struct reader *r)
{
    struct pending_job *job = r->job;
    const struct {
        const char *key, **word;
    } words[] = {
        {"Reason", &job->reason},
        {"Dependency", &job->dependency},
        {"User", &job->user},
        {"Partition", &job->partitions},
        {"Features", &job->features},
        {"Reservation", &job->reservation},
        {"ReqNodeList", &job->required},
        {"ExcNodeList", &job->excluded},
        {"Licenses", &job->licenses},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!field_is_unset(get(r, words[i].key)))
            *words[i].word = atom(r->store, get(r, words[i].key));
}

static bool read_counts(const struct reader *r)
{
    struct pending_job *job = r->job;
    uint64_t cpus = 0;
    const struct {
        const char *key;
        uint64_t *count;
    } counts[] = {
        {"MinNodes", &job->min_nodes},
        {"MaxNodes", &job->max_nodes},
        {"MinCPUs", &cpus},
        {"NumTasks", &job->tasks},
        {"CPUs/Task", &job->cpus_per_task},
        {"MinCPUsNode", &job->cpus_per_node},
        {"NtasksPerNode", &job->tasks_per_node},
        {"NtasksPerCore", &job->tasks_per_core},
        {"ThreadsPerCore", &job->threads_per_core},
    };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const struct text value = get(r, counts[i].key);

        if (!is_unsaid(value) &&
            (!text_to_u64(value, counts[i].count) || *counts[i].count > LIMIT_ID))
            return refuse(r, counts[i].key);
    }
    if (!job->min_nodes || !cpus)
        return FAIL(r->err, "it has no NumNodes and NumCPUs");
    /* The JSON of 22.05 leaves it out. */
    if (!job->cpus_per_task && job->tasks)
        job->cpus_per_task = LESSER(cpus / job->tasks, job->cpus_per_node);
    job->cpus_per_task = GREATER(job->cpus_per_task, 1);
    if (cpus < job->tasks)
        return FAIL(r->err, "it has more tasks than CPUs, and overcommitting is not understood");
    return true;
}

/* NumNodes may show Slurm's estimate. The TRES keep the least, and a most that the user gave is cut
 * to the job's GPUs. A most that Slurm gave is the number of tasks. */
static void correct_nodes(const struct reader *r)
{
    struct pending_job *job = r->job;
    const struct text list = get(r, get(r, "ReqTRES").len ? "ReqTRES" : "TRES");
    struct tres tres;

    if (list.len && tres_parse(list, BYTES_PER_MIB, &tres) && tres.nodes >= 1 &&
        tres.nodes < (double)job->min_nodes)
        job->min_nodes = (uint64_t)tres.nodes;
    if (job->gpus_per_job && job->max_nodes != job->tasks)
        job->max_nodes = LESSER(job->max_nodes, job->gpus_per_job);
}

/* A plain number is of MiB. */
static bool read_size(struct text text, uint64_t *bytes)
{
    struct error ignored = {0};

    if (!text_to_u64(text, bytes))
        return size_parse(text, bytes, &ignored);
    return !__builtin_mul_overflow(*bytes, BYTES_PER_MIB, bytes);
}

static bool read_memory(const struct reader *r)
{
    struct pending_job *job = r->job;
    const struct text per_cpu = get(r, "MinMemoryCPU"), per_node = get(r, "MinMemoryNode");

    if (per_cpu.len && !read_size(per_cpu, &job->memory_per_cpu))
        return refuse(r, "MinMemoryCPU");
    if (per_node.len && !read_size(per_node, &job->memory_per_node))
        return refuse(r, "MinMemoryNode");
    job->all_memory = !job->memory_per_cpu && !job->memory_per_node && !job->memory_per_gpu;
    job->names_memory = get(r, "NamesMemory").len;
    return true;
}

/* "gres/gpu:a100:2", "gres:gpu=2" or "gpu" */
static bool read_gpu_item(const struct reader *r, struct text item, uint64_t *count)
{
    struct text model = {0};

    if (text_starts(item, "gres/") || text_starts(item, "gres:"))
        item = text_from(item, strlen("gres/"));
    if (*count || !text_starts(item, "gpu"))
        return false;
    item = text_from(item, strlen("gpu"));
    *count = 1;
    for (size_t len; item.len; item = text_from(item, len)) {
        if (!text_take(&item, ':') && !text_take(&item, '='))
            return false;
        for (len = 0; len < item.len && !is_one_of(item.at[len], ":=");)
            len++;
        if (len == item.len && text_to_u64(item, count))
            continue;
        if (model.len)
            return false;
        model = (struct text){item.at, len};
    }
    if (model.len && r->job->gpu_model && !text_is(model, r->job->gpu_model))
        return false;
    if (model.len)
        r->job->gpu_model = atom(r->store, model);
    return *count <= LIMIT_ID;
}

bool pending_put_gpus(struct buffer *tres, struct store *store, struct text request, double times)
{
    struct text item;
    double total = 0;

    while (request.len && text_split(&request, ',', &item)) {
        struct pending_job job = {0};
        uint64_t count = 0;

        if (!read_gpu_item(&(struct reader){.store = store, .job = &job}, item, &count))
            continue;
        if (job.gpu_model)
            put_format(tres, ",gres/gpu:%s=%.0f", job.gpu_model, (double)count * times);
        total += (double)count * times;
    }
    if (total > 0)
        put_format(tres, ",gres/gpu=%.0f", total);
    return total > 0;
}

static bool read_gpus(const struct reader *r)
{
    struct pending_job *job = r->job;
    const struct {
        const char *key;
        uint64_t *count;
    } lists[] = {
        {"TresPerJob", &job->gpus_per_job},   {"TresPerNode", &job->gpus_per_node},
        {"TresPerTask", &job->gpus_per_task}, {"CpusPerTres", &job->cpus_per_gpu},
        {"MemPerTres", &job->memory_per_gpu},
    };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct text rest = get(r, lists[i].key), item;

        while (!field_is_unset(rest) && text_split(&rest, ',', &item))
            if (!text_starts(item, "cpu") && !read_gpu_item(r, item, lists[i].count))
                return refuse(r, lists[i].key);
    }
    job->memory_per_gpu *= BYTES_PER_MIB;
    if (!pending_least_gpus(job))
        job->memory_per_gpu = job->cpus_per_gpu = 0;
    return true;
}

/* Before there was a field Exclusive, OverSubscribe=NO said it. */
static bool read_sharing(const struct reader *r)
{
    const struct text exclusive = get(r, "Exclusive"), sharing = get(r, "OverSubscribe");

    if (exclusive.len && !text_among(exclusive, "NO NODE"))
        return refuse(r, "Exclusive");
    if (sharing.len && !text_among(sharing, "NO OK YES"))
        return refuse(r, "OverSubscribe");
    r->job->exclusive = exclusive.len ? text_is(exclusive, "NODE") : text_is(sharing, "NO");
    r->job->oversubscribes = text_is(sharing, "YES");
    return true;
}

/* Backfill shortens a job to its TimeMin if that lets it start. JSON counts minutes. */
static bool read_limit(const struct reader *r)
{
    const char *key = is_unsaid(get(r, "TimeMin")) ? "TimeLimit" : "TimeMin";
    const struct text limit = get(r, key);
    uint64_t minutes;

    if (!limit.len || text_among(limit, "UNLIMITED Partition_Limit"))
        r->job->time_limit = NO_TIME_LIMIT;
    else if (text_to_u64(limit, &minutes))
        r->job->time_limit = (double)minutes * SECONDS_PER_MINUTE;
    else if (!duration_parse(limit, DURATION_SLURM, &r->job->time_limit))
        return refuse(r, key);
    return true;
}

/* Each item is sought among all that the cluster has. */
static bool check_list(const struct reader *r, const char *key)
{
    enum { MOST_ITEMS = 1000 };
    struct text item;
    size_t count = 0;

    for (struct text rest = get(r, key); text_split(&rest, ',', &item);)
        if (++count > MOST_ITEMS)
            return FAIL(r->err, "%s has more than the limit of %d items", key, MOST_ITEMS);
    return true;
}

static bool read_all(const struct reader *r)
{
    if (!check_list(r, "Partition") || !check_list(r, "Licenses"))
        return false;
    read_words(r);
    if (!check_understood(r) || !read_counts(r) || !read_gpus(r))
        return false;
    correct_nodes(r);
    return read_memory(r) && read_sharing(r) && read_limit(r);
}

bool pending_from_fields(struct store *store, const struct fields *fields, struct pending_job *job,
                         struct error *err)
{
    struct reader r = {.store = store, .job = job, .err = err};

    PUSH_ALL(r.fields, fields->at, fields->len);
    add_parts(&r, "UserId", '(', "User");
    add_parts(&r, "NumNodes", '-', "MinNodes MaxNodes");
    add_parts(&r, "NumCPUs", '-', "MinCPUs");
    add_parts(&r, "ReqB:S:C:T", ':', "BoardsPerNode SocketsPerBoard CoresPerSocket ThreadsPerCore");
    add_parts(&r, "NtasksPerN:B:S:C", ':',
              "NtasksPerNode NtasksPerBoard NtasksPerSocket NtasksPerCore");
    const bool ok = read_all(&r);

    memory_release(&r.fields);
    return ok;
}
