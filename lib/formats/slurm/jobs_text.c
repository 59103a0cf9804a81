/* scontrol -d show job, with or without -o. Users write a job's name, comment and paths, and
 * nothing in them is escaped, so only the stretch between the name and the comment is read. */
#include "base/limits.h"
#include "formats/slurm/exclusive.h"
#include "formats/slurm/fields.h"
#include "formats/slurm/values.h"
#include "formats/slurm/waiting.h"

#define NO_JOBS "No jobs in the system"

struct job_reader {
    struct slurm_job job;
    const struct document *document;
    struct fields fields;
    struct wall_clock clock;
    struct error *err;
};

static bool recognises(const struct document *document)
{
    struct text text = text_trim(document->text), id, next;

    if (text_is(text, NO_JOBS))
        return true;
    /* A line of the job completion log starts with JobId too, and goes on with UserId. */
    return text_starts(text, "JobId=") && text_word(&text, &id) && text_word(&text, &next) &&
           !text_starts(next, "UserId=");
}

static bool blame(const struct job_reader *r, struct text place)
{
    if (r->job.draft.heading.job)
        error_prefix(r->err, "job %s: ", r->job.draft.heading.job);
    return error_place(r->err, (size_t)(place.at - r->document->text.at));
}

/* The text from the first word that starts with key; empty, at the end, if there is none. */
static struct text from_key(struct text text, const char *key)
{
    const char *end = text.at + text.len;

    for (const char *at = text.at; (at = memchr(at, key[0], (size_t)(end - at))); at++)
        if ((at == text.at || is_space(at[-1])) && text_starts(text_between(at, end), key))
            return text_between(at, end);
    return text_between(end, end);
}

/* The text from the first "UserId=... GroupId=", which is what follows a job's name. */
static struct text from_owner(struct text text)
{
    struct text word;

    while ((text = from_key(text, "UserId=")).len) {
        struct text start = text;

        text_word(&text, &word);
        if (text_starts(text_trim(text), "GroupId="))
            return start;
    }
    return text;
}

static bool read_time(struct job_reader *r, const char *key, double *seconds)
{
    struct text text = fields_get(&r->fields, key);
    struct wall_time time;

    if (field_is_unset(text) || text_among(text, "Unknown NONE"))
        return true;
    if (!slurm_time(&r->clock, 0, text, &time, r->err))
        return FAIL_IN(r->err, "%s ", key) || blame(r, text);
    *seconds = time.early;
    return true;
}

static bool read_detail(struct job_reader *r, struct field field, struct placement *placement)
{
    SCOPED struct ranges ids = {0};

    if (text_is(field.key, "CPU_IDs")) {
        if (field.value.len && !ranges_parse(field.value, LIMIT_ID, &ids, r->err))
            return FAIL_IN(r->err, "CPU_IDs ");
        placement->cpus = idset_take(r->job.store, &ids);
    } else if (text_is(field.key, "Mem")) {
        return text_to_u64(field.value, &placement->mebibytes) ||
               INVALID(r->err, "Mem \"%.*s\" is not a number of MiB", SHOWN(field.value));
    } else {
        placement->gres = field.value;
    }
    return true;
}

/* Reads "Nodes=... CPU_IDs=... Mem=... GRES=...", which starts at the field with this index. */
static bool read_placement(struct job_reader *r, size_t index, uint64_t *placed)
{
    struct text names = r->fields.at[index].value;
    struct placement placement = {.cpu_type = "pu", .gres = text_of("")};
    SCOPED struct hostlist hosts = {0};
    bool has_cpus = false, has_memory = false;

    if (!hostlist_parse(r->job.store, names, &hosts, r->err))
        return blame(r, names);
    for (size_t i = index + 1; i < r->fields.len && !text_is(r->fields.at[i].key, "Nodes"); i++) {
        const struct field field = r->fields.at[i];

        if (text_among(field.key, "CPU_IDs Mem GRES GRES_IDX") &&
            !read_detail(r, field, &placement))
            return blame(r, field.value);
        has_cpus = has_cpus || text_is(field.key, "CPU_IDs");
        has_memory = has_memory || text_is(field.key, "Mem");
    }
    if (!has_cpus || !has_memory)
        return FAIL(r->err, "Nodes is not followed by CPU_IDs and Mem") || blame(r, names);
    *placed += hostlist_count(&hosts);
    return slurm_job_place(&r->job, &hosts, &placement, r->err) || blame(r, names);
}

static bool read_placements(struct job_reader *r, struct text record)
{
    struct text listed = fields_get(&r->fields, "NodeList");
    SCOPED struct hostlist hosts = {0};
    uint64_t placed = 0;

    for (size_t i = 0; i < r->fields.len; i++)
        if (text_is(r->fields.at[i].key, "Nodes") && !read_placement(r, i, &placed))
            return false;
    if (!field_is_unset(listed) && !hostlist_parse(r->job.store, listed, &hosts, r->err))
        return blame(r, listed);
    /* A completing job lists only the nodes that it has not yet left. */
    if (!placed && (hosts.len || !text_is(fields_get(&r->fields, "JobState"), "COMPLETING")))
        return FAIL(r->err, "it has no CPU_IDs; add -d: scontrol -d show job") || blame(r, record);
    if (placed < hostlist_count(&hosts))
        return FAIL(r->err, "some nodes of its NodeList have no CPU_IDs") || blame(r, listed);
    return true;
}

/* They come after the fields that are parsed, and before any that users write. */
static struct text features_of(struct text record)
{
    struct text rest = from_key(from_key(from_owner(record), "MinCPUsNode="), "Features="), word;

    return text_word(&rest, &word) ? text_from(word, strlen("Features=")) : (struct text){0};
}

static void describe(struct job_reader *r, struct text record, struct text name)
{
    static const struct attr names[] = {
        {"partition", "Partition"},  {"account", "Account"},        {"qos", "QOS"},
        {"array_job", "ArrayJobId"}, {"array_task", "ArrayTaskId"}, {"het_job", "HetJobId"}};
    struct text owner = fields_get(&r->fields, "UserId"), user;
    struct text given = fields_get(&r->fields, "AllocTRES");

    if (name.len)
        slurm_job_describe(&r->job, "name", text_trim(text_from(name, strlen("JobName="))));
    if (text_split(&owner, '(', &user))
        slurm_job_describe(&r->job, "user", user);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        slurm_job_describe(&r->job, names[i].key, fields_get(&r->fields, names[i].value));
    slurm_job_describe(&r->job, "constraints", features_of(record));
    if (!given.at)
        given = fields_get(&r->fields, "TRES");
    slurm_job_describe_tres(&r->job, given, fields_get(&r->fields, "ReqTRES"));
}

static struct text without_last_field(struct text text, const char *key)
{
    struct text word = text_trim(text);
    const char *end = word.at + word.len, *start = end;

    while (start > word.at && !is_space(start[-1]))
        start--;
    return text_starts(text_between(start, end), key) ? text_between(text.at, start) : text;
}

/* Cuts off the fields that lie between a job's name and its owner. Each has an indented line of its
 * own, but under -o only the known ones can be told from a name such as "run N=4". */
static struct text name_alone(struct text text)
{
    struct text rest = text, line;

    if (!text_ends(text, "\n   ")) {
        text = without_last_field(text, "HetJobIdSet=");
        return without_last_field(text, "SLUID=");
    }
    text_line(&rest, &line);
    while (text_line(&rest, &line))
        if (text_starts(line, "   ") && text_contains(line, "="))
            return text_between(text.at, line.at);
    return text;
}

/* Parses the fields that Slurm itself wrote, and gives the name's apart. */
static bool split_record(struct job_reader *r, struct text record, struct text *name)
{
    struct text named = from_key(record, "JobName="), body = from_owner(named), rest = named;
    SCOPED struct fields more = {0};

    if (body.len && from_owner(text_from(body, 1)).len)
        return FAIL(r->err, "a name or comment imitates the fields of a job; use squeue --json");
    *name = name_alone(text_between(named.at, body.at));
    if (!body.len && text_line(&rest, name))
        body = text_between(name->at + name->len, record.at + record.len);
    struct text tail = from_key(body, "MinCPUsNode="), all = r->document->text;

    if (!tail.len && tail.at >= text_trim(all).at + text_trim(all).len && !text_ends(all, "\n"))
        return FAIL(r->err, "the input ends in the middle of a job");
    fields_parse(text_between(record.at, named.at), NULL, &r->fields);
    fields_parse(text_between(body.at, tail.at), NULL, &more);
    PUSH_ALL(r->fields, more.at, more.len);
    return true;
}

/* The text has no time of its own, but a job that was never suspended has run until then. */
static void note_time(const struct job_reader *r, struct live *live)
{
    const double start = r->job.draft.heading.starttime;
    double run_time;

    if (start > 0 && duration_parse(fields_get(&r->fields, "RunTime"), DURATION_SLURM, &run_time))
        live_note_time(live, start + run_time);
}

static bool read_job(struct job_reader *r, struct reading *reading, struct text record)
{
    struct heading *heading = &r->job.draft.heading;
    struct text name = {0}, rest = record, id = {0};

    if (!text_word(&rest, &id) || !text_starts(id, "JobId=") || text_is(id, "JobId="))
        return INVALID(r->err, "expected JobId= and a job's id") || blame(r, record);
    heading->job = atom(r->job.store, text_from(id, strlen("JobId=")));
    if (!split_record(r, record, &name))
        return blame(r, record);
    struct text state = fields_get(&r->fields, "JobState");

    if (!state.len)
        return FAIL(r->err, "it has no JobState") || blame(r, record);
    if (!slurm_job_state_check(state, r->err))
        return blame(r, state);
    slurm_job_set_state(&r->job, state);
    if (text_is(state, "PENDING"))
        live_note_pending(reading->live, atom_text(heading->job));
    if (r->job.holding == HOLDS_NOTHING)
        return true;
    describe(r, record, name);
    if (!read_time(r, "SubmitTime", &r->job.submit) ||
        !read_time(r, "StartTime", &heading->starttime) ||
        !read_time(r, "EndTime", &heading->expiration) || !read_placements(r, record))
        return false;
    if (reading->live && text_is(state, "RUNNING"))
        note_time(r, reading->live);
    slurm_job_mark_exclusive(&r->job, from_key(from_owner(record), "MinCPUsNode="),
                             fields_get(&r->fields, "CoreSpec"));
    return slurm_job_finish(&r->job, reading, r->err) || blame(r, record);
}

static bool read_jobs(struct reading *reading, const struct document *document, struct error *err)
{
    struct text rest = document->text, record;
    size_t before = reading->sets.len;

    while (!text_is(text_trim(document->text), NO_JOBS) &&
           fields_next_record(&rest, "JobId=", &record)) {
        struct job_reader r = {.job = {.store = reading->store}, .document = document, .err = err};
        bool ok = read_job(&r, reading, record);

        slurm_job_free(&r.job);
        memory_release(&r.fields);
        if (!ok)
            return false;
        if (!rest.len)
            slurm_note_cut(reading, document, record, err);
    }
    return slurm_jobs_end(reading, before, err);
}

/* The paths come last of what users write, but only a batch job has them. */
static void add_later_fields(struct job_reader *r, struct text record)
{
    const struct text tail = from_key(from_owner(record), "MinCPUsNode=");
    const struct text written = from_key(tail, "Command=");
    struct text last = from_key(written, "StdOut=");
    SCOPED struct fields more = {0};

    fields_parse(text_between(tail.at, written.at), NULL, &more);
    PUSH_ALL(r->fields, more.at, more.len);
    if (!last.len)
        last = from_key(written, "WorkDir=");
    fields_parse(last, "WorkDir AdminComment SystemComment Comment Extra StdOut", &more);
    PUSH_ALL(r->fields, more.at, more.len);
}

static bool add_if_waiting(struct job_reader *r, struct text record, struct slurm_log *log,
                           struct job_reading *reading)
{
    static const char *const keys[SACCT_COLUMNS] = {
        [SACCT_JOB_ID_RAW] = "JobId",    [SACCT_USER] = "UserId",
        [SACCT_GROUP] = "GroupId",       [SACCT_ACCOUNT] = "Account",
        [SACCT_PARTITION] = "Partition", [SACCT_QOS] = "QOS",
        [SACCT_SUBMIT] = "SubmitTime",   [SACCT_TIMELIMIT] = "TimeLimit",
        [SACCT_REQ_CPUS] = "NumCPUs",    [SACCT_REQ_NODES] = "NumNodes",
        [SACCT_REQ_TRES] = "ReqTRES"};
    const struct fields *fields = &r->fields;
    struct text name = {0};

    if (!split_record(r, record, &name))
        return blame(r, record);
    if (!text_among(fields_get(fields, "JobState"), "PENDING EXPEDITING"))
        return true;
    add_later_fields(r, record);
    struct waiting_job job = {.array = fields_get(fields, "ArrayJobId"),
                              .tasks = fields_get(fields, "ArrayTaskId"),
                              .leader = fields_get(fields, "HetJobId"),
                              .offset = fields_get(fields, "HetJobOffset"),
                              .per_job = fields_get(fields, "TresPerJob"),
                              .per_node = fields_get(fields, "TresPerNode"),
                              .per_task = fields_get(fields, "TresPerTask"),
                              .per_socket = fields_get(fields, "TresPerSocket"),
                              .task_count = fields_get(fields, "NumTasks"),
                              .sockets_per_node = fields_get(fields, "Socks/Node"),
                              .record.reason = fields_get(fields, "Reason")};
    struct text *cells = job.record.cells;

    for (size_t i = 0; i < SACCT_COLUMNS; i++) {
        struct text value = keys[i] ? fields_get(fields, keys[i]) : (struct text){0};

        /* UserId=u1(1000) */
        if (i == SACCT_USER || i == SACCT_GROUP)
            text_split(&value, '(', &cells[i]);
        else
            cells[i] = value;
    }
    if (!cells[SACCT_REQ_TRES].at)
        cells[SACCT_REQ_TRES] = fields_get(fields, "TRES");
    cells[SACCT_CONSTRAINTS] = features_of(record);
    if (name.len)
        cells[SACCT_JOB_NAME] = text_trim(text_from(name, strlen("JobName=")));
    return waiting_job_add(&job, log, reading, r->err) || blame(r, record);
}

bool scontrol_read_waiting(const struct document *document, struct slurm_log *log,
                           struct job_reading *reading, struct error *err)
{
    struct job_reader r = {.document = document, .err = err};
    struct text rest = document->text, record;
    bool ok = true;

    while (ok && !text_is(text_trim(document->text), NO_JOBS) &&
           fields_next_record(&rest, "JobId=", &record))
        ok = add_if_waiting(&r, record, log, reading);
    memory_release(&r.fields);
    return ok;
}

bool scontrol_each_job(const struct document *document,
                       bool (*take)(void *context, const struct fields *fields), void *context,
                       struct error *err)
{
    struct job_reader r = {.document = document, .err = err};
    struct text rest = document->text, record, name;
    bool ok = true;

    while (ok && !text_is(text_trim(document->text), NO_JOBS) &&
           fields_next_record(&rest, "JobId=", &record)) {
        ok = split_record(&r, record, &name);
        if (ok)
            add_later_fields(&r, record);
        ok = (ok && take(context, &r.fields)) || blame(&r, record);
    }
    memory_release(&r.fields);
    return ok;
}

const struct format format_slurm_jobs = {
    .name = "slurm-jobs",
    .summary = "scontrol -d show job: a set for each running job",
    .input = INPUT_TEXT,
    .has_free_text = true,
    .recognises = recognises,
    .read = read_jobs,
    .gpu_ids = GPU_IDS_SLURM,
};
