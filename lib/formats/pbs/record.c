#include "formats/pbs/record.h"

#include "base/datetime.h"
#include "base/hostlist.h"
#include "base/idset.h"
#include "base/units.h"

enum key {
    USER,
    GROUP,
    ACCOUNT,
    PROJECT,
    JOBNAME,
    QUEUE,
    CTIME,
    QTIME,
    ETIME,
    START,
    END,
    EXIT_STATUS,
    EXEC_HOST,
    EXEC_VNODE,
    EXEC_GPUS,
    RUN_COUNT,
    WALLTIME,
    NCPUS,
    PROCS,
    NODES,
    NODECT,
    SELECT,
    NGPUS,
    GPUS,
    GPU,
    MEM,
    PMEM,
    USED_CPUT,
    USED_MEM,
    USED_WALLTIME,
    KEYS
};

static const char *const key_names[KEYS] = {"user",
                                            "group",
                                            "account",
                                            "project",
                                            "jobname",
                                            "queue",
                                            "ctime",
                                            "qtime",
                                            "etime",
                                            "start",
                                            "end",
                                            "Exit_status",
                                            "exec_host",
                                            "exec_vnode",
                                            "exec_gpus",
                                            "run_count",
                                            "Resource_List.walltime",
                                            "Resource_List.ncpus",
                                            "Resource_List.procs",
                                            "Resource_List.nodes",
                                            "Resource_List.nodect",
                                            "Resource_List.select",
                                            "Resource_List.ngpus",
                                            "Resource_List.gpus",
                                            "Resource_List.gpu",
                                            "Resource_List.mem",
                                            "Resource_List.pmem",
                                            "resources_used.cput",
                                            "resources_used.mem",
                                            "resources_used.walltime"};

static bool parse_stamp(struct text stamp, double *seconds)
{
    const size_t len = strlen("MM/DD/YYYY hh:mm:ss");
    struct wall_time time;
    struct error ignored;

    if (stamp.len < len || stamp.at[2] != '/' || stamp.at[5] != '/')
        return false;
    struct wall_clock clock = {.is_utc = true, .orders = {MONTH_FIRST}};

    if (wall_time_read(&clock, 0, (struct text){stamp.at, len}, &time, &ignored) != TIME_READ)
        return false;
    *seconds = time.early;
    return true;
}

bool pbs_record_split(struct text line, struct pbs_record *record)
{
    struct text stamp, type;

    if (!text_split(&line, ';', &stamp) || !parse_stamp(stamp, &record->stamp) ||
        !text_split(&line, ';', &type) || type.len != 1 || !is_letter(type.at[0]) ||
        !text_split(&line, ';', &record->id))
        return false;
    record->type = type.at[0];
    record->message = line.at ? line : text_of("");
    return true;
}

/* Takes a quoted value from the start of rest, which leaves it at white space or at the end. */
static bool take_quoted(struct text *rest, struct text *value)
{
    if (!rest->len || !is_one_of(rest->at[0], "\"'"))
        return false;
    for (size_t i = 1; i < rest->len; i++) {
        if (rest->at[i] == rest->at[0] && (i + 1 == rest->len || is_space(rest->at[i + 1]))) {
            *value = (struct text){rest->at + 1, i - 1};
            *rest = text_from(*rest, i + 1);
            return true;
        }
    }
    return false;
}

static enum key key_named(struct text name)
{
    enum key key = 0;

    while (key < KEYS &&
           !(name.len && key_names[key][0] == name.at[0] && text_is(name, key_names[key])))
        key++;
    return key;
}

/* values has a last place for all other keys. */
static void split_message(struct text message, struct text values[KEYS + 1])
{
    const char *end = message.at + message.len;
    enum key key = KEYS;

    for (struct text word, name; text_word(&message, &word);) {
        struct text value = word;

        if (!text_split(&value, '=', &name) || !value.at) {
            /* Torque does not quote a name that has spaces. */
            if (key == JOBNAME || key == ACCOUNT)
                values[key] = text_between(values[key].at, word.at + word.len);
            continue;
        }
        struct text rest = text_between(value.at, end);

        key = key_named(name);
        /* The user and group come first, so a job's name cannot replace them. */
        if (key <= GROUP && values[key].len)
            key = KEYS;
        values[key] = value;
        if (take_quoted(&rest, &values[key])) {
            message = rest;
            key = KEYS;
        }
    }
}

static bool parse_amount(struct text text, double *number)
{
    return text_to_double(text, number) && *number >= 0;
}

static bool parse_duration(struct text text, double *seconds)
{
    return duration_parse(text, DURATION_PBS, seconds);
}

static bool parse_size(struct text text, double *bytes)
{
    long double amount;

    if (!amount_parse(text, UNITS_PBS, &amount) || amount < 0 || amount > JOB_NUMBER_LIMIT)
        return false;
    *bytes = (double)amount;
    return true;
}

typedef bool parse_fn(struct text text, double *number);

/* What is absent stays UNKNOWN. */
static bool read_numbers(const struct text *values, double numbers[KEYS], bool may_quote,
                         struct error *err)
{
    static const struct {
        enum key first, last;
        parse_fn *parse;
        const char *example;
    } kinds[] = {
        {CTIME, END, parse_amount, "seconds since 1970"},
        {EXIT_STATUS, EXIT_STATUS, text_to_double, "a number"},
        {WALLTIME, WALLTIME, parse_duration, "a time such as 01:30:00"},
        {NCPUS, PROCS, parse_amount, "a count"},
        {NGPUS, NGPUS, parse_amount, "a count"},
        {MEM, PMEM, parse_size, "a size such as 4096kb"},
        {USED_CPUT, USED_CPUT, parse_duration, "a time such as 01:30:00"},
        {USED_MEM, USED_MEM, parse_size, "a size such as 4096kb"},
        {USED_WALLTIME, USED_WALLTIME, parse_duration, "a time such as 01:30:00"},
    };

    for (size_t key = 0; key < KEYS; key++)
        numbers[key] = UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (enum key key = kinds[i].first; key <= kinds[i].last; key++) {
            if (!values[key].len || (kinds[i].parse(values[key], &numbers[key]) &&
                                     fabs(numbers[key]) <= JOB_NUMBER_LIMIT))
                continue;
            if (!may_quote)
                return INVALID(err, "%s should be %s", key_names[key], kinds[i].example);
            return INVALID(err, "%s is \"%.*s\", and should be %s; mend or remove the line",
                           key_names[key], SHOWN(values[key]), kinds[i].example);
        }
    return true;
}

static double either(double first, double second)
{
    return first > 0 && first <= JOB_NUMBER_LIMIT ? first : second;
}

struct amounts {
    double chunks, cores, gpus, memory;
};

/* Adds up exec_vnode, "(n1:ncpus=4:mem=1gb)+(n2:ncpus=4)", or a request, "2:ppn=8:gpus=1+n7".
 * Sites put their own words in these, so what makes no sense is passed over. */
static struct amounts sum_chunks(struct text list, bool is_request)
{
    struct amounts sum = {0};

    for (struct text chunk, item, name; list.len && text_split(&list, '+', &chunk);) {
        struct amounts each = {.chunks = 1, .cores = is_request};
        double number;

        chunk.len -= text_ends(chunk, ")");
        for (bool first = true; text_split(&chunk, ':', &item); first = false) {
            text_split(&item, '=', &name);
            if (!item.at && first && is_request && parse_amount(name, &number))
                each.chunks = number;
            else if (item.at && text_among(name, "ncpus ppn") && parse_amount(item, &number))
                each.cores = number;
            else if (item.at && text_among(name, "ngpus gpus gpu") && parse_amount(item, &number))
                each.gpus = number;
            else if (item.at && text_is(name, "mem") && parse_size(item, &number))
                each.memory = number;
        }
        sum.chunks += each.chunks;
        sum.cores += each.chunks * each.cores;
        sum.gpus += each.chunks * each.gpus;
        sum.memory += each.chunks * each.memory;
    }
    return sum;
}

/* Counts the slots of "n1/3+n2/0-7,9+n3/0*13". */
static double count_slots(struct text list)
{
    SCOPED struct ranges ranges = {0};
    struct error ignored = {0};
    double count = 0, number;

    for (struct text slots, before; list.len && text_split(&list, '+', &slots);) {
        text_split(&slots, '/', &before);
        ranges.len = 0;
        if (slots.at && text_split(&slots, '*', &before) && slots.at)
            count += parse_amount(slots, &number) ? number : UNKNOWN;
        else if (!ranges_parse(before, UINT32_MAX, &ranges, &ignored))
            count++;
        for (size_t i = 0; i < ranges.len; i++)
            count += (double)(ranges.at[i].last - ranges.at[i].first + 1);
    }
    return count;
}

/* Writes the hosts, and counts them. UNKNOWN, with none written, if one has no host's name. */
static double put_hosts(struct buffer *out, struct store *store, struct text list)
{
    SCOPED struct hostlist hosts = {0};
    struct error ignored = {0};
    struct text slots, name, previous = {0};
    struct span host;

    for (; list.len && text_split(&list, '+', &slots); previous = name) {
        text_split(&slots, '/', &name);
        if (text_equal(name, previous))
            continue;
        if (!host_parse(store, name, &host, &ignored))
            return UNKNOWN;
        hostlist_add(&hosts, host);
    }
    put_sorted_hosts(out, &hosts, DIALECT_SLURM);
    return (double)hostlist_count(&hosts);
}

static double lenient_amount(struct text text)
{
    double number;

    return text.len && parse_amount(text, &number) ? number : UNKNOWN;
}

/* What was given to the job counts before what it asked for. */
static void set_resources(struct job *job, const struct text *values, const double *numbers)
{
    struct amounts held = sum_chunks(values[EXEC_VNODE], false);
    struct amounts asked = sum_chunks(values[values[SELECT].len ? SELECT : NODES], true);
    struct amounts counted = sum_chunks(values[NODECT], true);
    const double gpus[] = {held.gpus,   count_slots(values[EXEC_GPUS]), numbers[NGPUS],
                           asked.gpus,  lenient_amount(values[GPUS]),   lenient_amount(values[GPU]),
                           counted.gpus};

    /* Torque may say ncpus=1 beside nodes=1:ppn=4. */
    job->requested_cores = either(fmax(fmax(numbers[NCPUS], numbers[PROCS]), asked.cores), UNKNOWN);
    job->cores = either(held.cores, either(count_slots(values[EXEC_HOST]), job->requested_cores));
    job->nodes = either(job->nodes, either(counted.chunks, either(asked.chunks, UNKNOWN)));
    job->memory = either(
        held.memory,
        either(numbers[MEM], either(asked.memory, either(numbers[PMEM] * job->cores, UNKNOWN))));
    /* A record that lists the job's resources, and no GPU, is of a job that had none. */
    job->gpus = is_known(job->cores) ? 0 : UNKNOWN;
    for (size_t i = COUNT_OF(gpus); i--;)
        job->gpus = either(gpus[i], job->gpus);
}

/* The server's own statuses are negative, and the two families number them differently. */
enum job_state pbs_exit_state(const struct job *job, bool is_pro)
{
    enum { KILLED = 256 + 9, TERMINATED = 256 + 15, SIGNALLED = 128 };
    const double status = job->exit_code;

    if (!is_known(status))
        return JOB_STATE_UNKNOWN;
    if (status == 0)
        return JOB_COMPLETED;
    if (status == -26 || status == -27 || (!is_pro && status == -10))
        return JOB_OUT_OF_MEMORY;
    if (status == -28 || status == -29 || (!is_pro && (status == -11 || status == -12)))
        return JOB_TIMEOUT;
    if (is_pro && (status == -14 || status == -20))
        return JOB_NODE_FAIL;
    if (status > SIGNALLED && job->end - job->start >= job->limit)
        return JOB_TIMEOUT;
    return status == KILLED || status == TERMINATED ? JOB_CANCELLED : JOB_FAILED;
}

static void set_names(struct job *job, struct text id, const struct text *values)
{
    job->cluster = id;
    text_split(&job->cluster, '.', &job->id);
    if (job->cluster.at)
        job->raw_id = id;
    else
        job->cluster = (struct text){0};
    job->user = values[USER];
    job->group = values[GROUP];
    job->account = values[ACCOUNT];
    if (!job->account.len && !text_is(values[PROJECT], "_pbs_project_default"))
        job->account = values[PROJECT];
    job->name = values[JOBNAME];
    job->partition = values[QUEUE];
}

static void fill_job(struct text id, const struct text *values, const double *numbers,
                     struct store *store, struct buffer *hosts, struct job *job)
{
    *job = job_blank;
    set_names(job, id, values);
    hosts->len = 0;
    job->nodes = put_hosts(hosts, store, values[EXEC_HOST]);
    job->hosts = buffer_text(hosts);
    set_resources(job, values, numbers);
    job->submit = either(numbers[CTIME], either(numbers[QTIME], UNKNOWN));
    job->eligible = either(numbers[ETIME], UNKNOWN);
    job->start = either(numbers[START], UNKNOWN);
    job->end = either(numbers[END], UNKNOWN);
    job->runtime = job->end - job->start;
    /* The used walltime is sampled only now and then, so it serves if the clock was set back. */
    if (job->runtime < 0)
        job->runtime = numbers[USED_WALLTIME];
    job->limit = either(numbers[WALLTIME], UNKNOWN);
    job->cpu_time = numbers[USED_CPUT];
    job->memory_used = numbers[USED_MEM];
    job->exit_code = numbers[EXIT_STATUS];
    job->state =
        pbs_exit_state(job, values[EXEC_VNODE].len || values[SELECT].len || values[RUN_COUNT].len);
}

bool pbs_record_job(const struct pbs_record *record, struct store *store, struct buffer *hosts,
                    struct job *job, struct error *err)
{
    struct text values[KEYS + 1] = {0};
    double numbers[KEYS];

    split_message(record->message, values);
    if (!read_numbers(values, numbers, true, err))
        return false;
    fill_job(record->id, values, numbers, store, hosts, job);
    return true;
}

bool pbs_attributes_job(struct text id, const char *const *names, const struct text *texts,
                        size_t count, struct store *store, struct buffer *hosts, struct job *job,
                        struct error *err)
{
    struct text values[KEYS + 1] = {0};
    double numbers[KEYS];

    for (size_t i = 0; i < count; i++)
        values[key_named(text_of(names[i]))] = texts[i];
    if (!read_numbers(values, numbers, false, err))
        return false;
    fill_job(id, values, numbers, store, hosts, job);
    return true;
}
