#include "base/hostlist.h"
#include "formats/slurm/accounting_cells.h"
#include "formats/slurm/gres.h"

enum { CLOCK_SKEW = 60 };

/* Slurm prints 0 for much that it does not know. */
static double positive_or(double first, double second)
{
    return first > 0 || !is_known(second) ? first : second;
}

static double within_limit(double number)
{
    return number > 0 && number <= JOB_NUMBER_LIMIT ? number : UNKNOWN;
}

static struct text text_or(const struct slurm_record *record, enum sacct_column first,
                           enum sacct_column second)
{
    return record->cells[record->cells[first].len ? first : second];
}

struct text slurm_record_id(const struct slurm_record *record)
{
    return text_or(record, SACCT_JOB_ID, SACCT_JOB_ID_RAW);
}

bool slurm_record_usage(struct slurm_record *record, struct slurm_usage *usage, struct error *err)
{
    struct cells cells = {.record = record, .err = err};
    struct text id = slurm_record_id(record);
    double each = cell_amount(&cells, SACCT_MAX_RSS), tasks = cell_amount(&cells, SACCT_NTASKS);

    if (!text_contains(id, ".") || !is_digit(id.at[id.len - 1]))
        tasks = positive_or(tasks, 1);
    usage->memory =
        within_limit(positive_or(cell_tres(&cells, SACCT_USAGE_TOTAL).memory, each * tasks));
    usage->memory_in_doubt = each > 0 && !is_known(usage->memory);
    usage->cpu_time = cell_amount(&cells, SACCT_TOTAL_CPU);
    if (!is_known(usage->cpu_time))
        usage->cpu_time =
            cell_amount(&cells, SACCT_USER_CPU) + cell_amount(&cells, SACCT_SYSTEM_CPU);
    usage->energy = within_limit(
        known_or(cell_amount(&cells, SACCT_ENERGY_RAW), cell_amount(&cells, SACCT_ENERGY)));
    return !cells.failed;
}

static void read_texts(const struct slurm_record *record, struct job *job)
{
    const struct text *cells = record->cells;

    job->id = slurm_record_id(record);
    if (!text_equal(cells[SACCT_JOB_ID_RAW], job->id))
        job->raw_id = cells[SACCT_JOB_ID_RAW];
    job->name = cells[SACCT_JOB_NAME];
    job->cluster = cells[SACCT_CLUSTER];
    job->user = text_or(record, SACCT_USER, SACCT_UID);
    job->group = text_or(record, SACCT_GROUP, SACCT_GID);
    job->account = cells[SACCT_ACCOUNT];
    job->partition = cells[SACCT_PARTITION];
    job->qos = cells[SACCT_QOS];
    job->reservation = cells[SACCT_RESERVATION];
    job->reason = record->reason;
    if (!slurm_has_no_hosts(cells[SACCT_NODE_LIST]) && !text_ends(cells[SACCT_NODE_LIST], "+"))
        job->hosts = cells[SACCT_NODE_LIST];
    if (!text_is(cells[SACCT_CONSTRAINTS], "(null)") && !text_ends(cells[SACCT_CONSTRAINTS], "+"))
        job->constraints = cells[SACCT_CONSTRAINTS];
    job->state = job_state_parse(cells[SACCT_STATE]);
}

struct times {
    struct wall_time submit, eligible, start, end;
    double elapsed, suspended;
};

/* Older versions give such a job a Start, equal to its End, and the CPUs that it asked for. */
static bool never_started(const struct slurm_record *record, const struct times *times,
                          enum job_state state)
{
    const struct text *cells = record->cells;

    if (times->elapsed > 0)
        return false;
    if (state == JOB_PENDING || (cells[SACCT_START].at && !is_known(times->start.early)))
        return true;
    if (!is_known(times->elapsed) && times->end.early > times->start.early)
        return false;
    if (cells[SACCT_NODE_LIST].len)
        return slurm_has_no_hosts(cells[SACCT_NODE_LIST]);
    return state == JOB_CANCELLED && !cells[SACCT_ALLOC_TRES].len &&
           (times->elapsed == 0 || times->end.early == times->start.early);
}

/* Of the readings of Start and End, the pair that agrees best with Elapsed and Submit. */
static void choose_run(const struct times *times, struct job *job)
{
    const double starts[] = {times->start.early, times->start.late};
    const double ends[] = {times->end.early, times->end.late};
    double least = INFINITY;

    job->start = starts[0];
    job->end = ends[0];
    for (size_t i = 0; i < 4; i++) {
        double start = starts[i / 2], end = ends[i % 2];
        double misfit = known_or(fabs(end - start - times->suspended - times->elapsed), 0) +
                        (end < start ? SECONDS_PER_HOUR : 0) +
                        (start < times->submit.early ? 1 : 0);

        if (misfit < least) {
            least = misfit;
            job->start = start;
            job->end = end;
        }
    }
}

static void settle_run(struct cells *cells, const struct times *times, struct job *job,
                       bool *reordered)
{
    choose_run(times, job);
    job->runtime = times->elapsed;
    if (job->state == JOB_RUNNING || job->state == JOB_SUSPENDED) {
        /* sacct -T gives such a job the end of its window. */
        const double idle = job->end - job->start - job->runtime;

        job->suspended = within_limit(positive_or(times->suspended, idle));
        job->end = UNKNOWN;
    }
    /* What follows happens when the cluster's clocks went back and the reader's zone's did not. */
    if (job->end < job->start + job->runtime) {
        job->end = job->start + job->runtime;
    } else if (job->end < job->start - SECONDS_PER_HOUR && !cells->failed) {
        error_set(cells->err, ERROR_INVALID, "\"%.*s\" is before the job's start",
                  SHOWN(cells->record->cells[SACCT_END]));
        cell_blame(cells, SACCT_END);
    } else if (job->end < job->start) {
        job->end = job->end < job->start - CLOCK_SKEW ? job->end + SECONDS_PER_HOUR : job->start;
        *reordered = true;
    }
    if (!is_known(job->runtime) && job->end - job->start >= times->suspended)
        job->runtime = job->end - job->start - times->suspended;
    /* Without State, only the lack of an end shows that the run time is not final. */
    if (!job->state && cells->record->cells[SACCT_END].at && !is_known(job->end) &&
        is_known(job->start))
        job->state = JOB_RUNNING;
    job_infer(job);
}

/* The latest reading that is not after bound, or else bound. */
static double not_after(struct wall_time time, double bound)
{
    if (time.late <= bound)
        return time.late;
    return time.early > bound ? bound : time.early;
}

/* Returns whether the job started. */
static bool read_times(struct cells *cells, struct wall_clock *clock, struct job *job,
                       bool *reordered)
{
    struct times times;

    times.submit = cell_time(cells, clock, SACCT_SUBMIT);
    times.eligible = cell_time(cells, clock, SACCT_ELIGIBLE);
    times.start = cell_time(cells, clock, SACCT_START);
    times.end = cell_time(cells, clock, SACCT_END);
    times.elapsed = cell_amount(cells, SACCT_ELAPSED);
    times.elapsed = known_or(cell_amount(cells, SACCT_ELAPSED_RAW), times.elapsed);
    times.suspended = known_or(cell_amount(cells, SACCT_SUSPENDED), 0);
    bool started = !never_started(cells->record, &times, job->state);

    if (started)
        settle_run(cells, &times, job, reordered);
    else if (job->state != JOB_PENDING)
        job->end = times.end.early < times.submit.early ? times.end.late : times.end.early;
    double bound = known_or(job->start, job->end);

    job->submit = not_after(times.submit, bound);
    job->eligible = not_after(times.eligible, job->start);
    if (job->eligible < job->submit)
        job->eligible = job->submit;
    *reordered = *reordered || times.submit.early > bound + CLOCK_SKEW;
    return started;
}

/* A count with a suffix is rounded, and the one in a TRES list is not. */
static double count_or(struct cells *cells, enum sacct_column column, double other)
{
    struct text text = cells->record->cells[column];
    double count = cell_amount(cells, column);

    if (text.len && is_letter(text.at[text.len - 1]) && other > 0)
        return other;
    return positive_or(count, other);
}

static double requested_memory(struct text text, const struct job *job)
{
    /* Some versions print the bit that means "for each CPU" as part of the number of MiB. */
    const double per_cpu_bit = 0x1p51;
    double times = 1, bytes;

    if (text_ends(text, "c"))
        times = job->cores;
    else if (text_ends(text, "n"))
        times = job->nodes;
    text.len -= text_ends(text, "c") || text_ends(text, "n");
    if (!slurm_amount(text, UNITS_USUAL, &bytes))
        return UNKNOWN;
    if (is_digit(text.at[text.len - 1]))
        bytes *= BYTES_PER_MIB;
    return within_limit(bytes >= per_cpu_bit ? (bytes - per_cpu_bit) * job->cores : bytes * times);
}

static double gpus_in_gres(struct store *store, struct text text)
{
    SCOPED struct gres_list list = {0};
    struct error ignored;
    double gpus = 0;

    if (!text.at || !gres_parse(store, text, &list, &ignored))
        return UNKNOWN;
    for (size_t i = 0; i < list.len; i++)
        gpus += gres_is_gpu(&list.at[i]) ? (double)list.at[i].count : 0;
    return gpus <= JOB_NUMBER_LIMIT ? gpus : UNKNOWN;
}

static double count_hosts(struct store *store, struct text text)
{
    SCOPED struct hostlist list = {0};
    struct error ignored;

    if (!text.len || !hostlist_parse(store, text, &list, &ignored))
        return UNKNOWN;
    return within_limit((double)hostlist_count(&list));
}

static void read_resources(struct cells *cells, struct store *store, bool started, struct job *job)
{
    struct tres held = cell_tres(cells, SACCT_ALLOC_TRES), asked = cell_tres(cells, SACCT_REQ_TRES);
    double asked_nodes = count_or(cells, SACCT_REQ_NODES, asked.nodes);

    job->requested_cores = within_limit(count_or(cells, SACCT_REQ_CPUS, asked.cpus));
    job->cores = count_or(cells, SACCT_NCPUS, count_or(cells, SACCT_ALLOC_CPUS, held.cpus));
    job->nodes = count_or(cells, SACCT_NNODES, count_or(cells, SACCT_ALLOC_NODES, held.nodes));
    if (!is_known(job->cores) && job->runtime > 0)
        job->cores = within_limit(round(
            known_or(cell_amount(cells, SACCT_CPU_TIME_RAW), cell_amount(cells, SACCT_CPU_TIME)) /
            job->runtime));
    if (!is_known(job->nodes))
        job->nodes = count_hosts(store, job->hosts);
    if (started) {
        job->cores = positive_or(job->cores, job->requested_cores);
        job->nodes = positive_or(job->nodes, asked_nodes);
    } else {
        job->cores = within_limit(positive_or(job->requested_cores, job->cores));
        job->nodes = within_limit(positive_or(asked_nodes, job->nodes));
    }
    job->gpus = known_or(held.gpus, asked.gpus);
    if (!(job->gpus > 0))
        job->gpus =
            positive_or(job->gpus, gpus_in_gres(store, cells->record->cells[SACCT_ALLOC_GRES]));
    /* Memory that was asked for by the CPU grows with the CPUs that were given. */
    job->memory = within_limit(known_or(held.memory, asked.cpus < job->cores ? 0 : asked.memory));
    if (!is_known(job->memory) && !(asked.cpus < job->cores && is_known(asked.memory)))
        job->memory = requested_memory(cells->record->cells[SACCT_REQ_MEM], job);
    job->energy = within_limit(held.energy);
}

static void read_other_tres(const struct slurm_record *record, struct store *store, bool started,
                            struct job *job)
{
    const struct text list = text_or(record, SACCT_ALLOC_TRES, SACCT_REQ_TRES);

    if (text_ends(list, "+"))
        return;
    job_take_tres(job, store, list);
    job_take_requested_tres(job, store, record->cells[SACCT_REQ_TRES]);
    /* A job is billed for what it got, which may be more than it asked for. */
    if (started && !record->cells[SACCT_ALLOC_TRES].len)
        job->billing = UNKNOWN;
}

bool slurm_record_job(struct slurm_record *record, struct wall_clock *clock, struct store *store,
                      struct job *job, bool *reordered, struct error *err)
{
    struct cells cells = {.record = record, .err = err};

    *job = job_blank;
    read_texts(record, job);
    bool started = read_times(&cells, clock, job, reordered);

    read_resources(&cells, store, started, job);
    read_other_tres(record, store, started, job);
    job->limit = cell_amount(&cells, SACCT_TIMELIMIT);
    job->limit = within_limit(known_or(cell_amount(&cells, SACCT_TIMELIMIT_RAW), job->limit));
    if (job_finished(job) || (started && job->state > JOB_SUSPENDED))
        job->exit_code = cell_amount(&cells, SACCT_EXIT_CODE);
    if (!started)
        job->hosts = (struct text){0};
    return !cells.failed;
}
