/* qstat -f of PBS Pro and OpenPBS, as a set for each job that holds something, or as jobs. */
#include "base/datetime.h"
#include "formats/pbs/listing.h"
#include "formats/pbs/placement.h"
#include "formats/pbs/record.h"
#include "sets/algebra/vnodes.h"

#define STATES_PLACED "RESU"
#define STATES_WAITING "BHQTW"
#define STATES_OVER "FX"

struct reader {
    struct qstat_queue queue;
    struct store *store;
    struct wall_clock clock;
    struct buffer hosts;
    bool warns_of_zone;
};

static void reader_free(struct reader *reader)
{
    qstat_queue_free(&reader->queue);
    memory_release(&reader->hosts);
}

/* "Thu Jun  5 10:36:47 2025" is local. Of an hour that the clocks repeat, the first reading is
 * taken that is not before the event that it follows. */
static bool read_time(struct reader *reader, const struct qstat_job *source, enum qstat_key key,
                      double not_before, double *seconds, struct error *err)
{
    enum { WEEKDAY, MONTH, DAY, CLOCK, YEAR, WORDS };
    SCOPED struct buffer date = {0};
    struct text rest = source->values[key], words[WORDS];
    struct wall_time time;
    size_t count = 0;

    *seconds = UNKNOWN;
    if (!rest.len)
        return true;
    while (count < WORDS && text_word(&rest, &words[count]))
        count++;
    if (count == WORDS && !rest.len)
        put_format(&date, "%.*s %.*s %.*s %.*s", SHOWN(words[MONTH]), SHOWN(words[DAY]),
                   SHOWN(words[YEAR]), SHOWN(words[CLOCK]));
    else
        put_text(&date, source->values[key]);
    if (wall_time_read(&reader->clock, 0, buffer_text(&date), &time, err) != TIME_READ)
        return INVALID(err, "%s is not a time such as Thu Jun 19 10:36:47 2025",
                       qstat_key_names[key]);
    *seconds = time.early < not_before ? time.late : time.early;
    return true;
}

/* A finished job has its last change in seconds as well, which shows the zone of qstat. */
static void check_zone(struct reader *reader, const struct qstat_job *source, double modified,
                       struct error *err)
{
    enum { ZONE_STEP = 900, SLACK = 2, WIDEST = 26 * SECONDS_PER_HOUR };
    double stamp;

    if (!reader->warns_of_zone || !text_to_double(source->values[QSTAT_HISTORY_TIME], &stamp))
        return;
    const double shift = fabs(modified - stamp);

    if (shift > SLACK && shift <= WIDEST && fabs(remainder(shift, ZONE_STEP)) <= SLACK) {
        error_warn(err, "qstat ran in a time zone %g h from this one; set TZ to that zone",
                   round(shift / ZONE_STEP) * ZONE_STEP / SECONDS_PER_HOUR);
        reader->warns_of_zone = false;
    }
}

/* PBS's own count of the walltime leaves out suspensions. Older releases have no obittime. */
static bool read_end(struct reader *reader, const struct qstat_job *source, struct job *job,
                     struct error *err)
{
    const double used = job->runtime;
    double modified;

    const double earliest = fmax(job->start, job->start + used - SECONDS_PER_MINUTE);

    if (!read_time(reader, source, QSTAT_ENDED, earliest, &job->end, err) ||
        !read_time(reader, source, QSTAT_MODIFIED, fmax(earliest, job->end), &modified, err))
        return false;
    check_zone(reader, source, modified, err);
    if (!is_known(job->end))
        job->end = job->start + used;
    if (!is_known(job->end))
        job->end = modified;
    if (job->end < job->start)
        return INVALID(err, "it ends before it starts");
    if (is_known(job->start))
        job->runtime = fmin(used, job->end - job->start);
    return true;
}

/* A job that waits again keeps the stime of its last run, and a subjob shows its array's. */
static bool read_times(struct reader *reader, const struct qstat_job *source, struct job *job,
                       struct error *err)
{
    if (!read_time(reader, source, QSTAT_CREATED, UNKNOWN, &job->submit, err) ||
        !read_time(reader, source, QSTAT_ELIGIBLE, job->submit, &job->eligible, err))
        return false;
    if (is_one_of(source->state, STATES_WAITING))
        return true;
    if (source->values[QSTAT_HOSTS].len &&
        !read_time(reader, source, QSTAT_STARTED, job->submit, &job->start, err))
        return false;
    if (is_known(job->start) && source->values[QSTAT_USED_WALLTIME].len)
        duration_parse(source->values[QSTAT_USED_WALLTIME], DURATION_PBS, &job->runtime);
    return !is_one_of(source->state, STATES_OVER) || read_end(reader, source, job, err);
}

static enum job_state state_of(const struct qstat_job *source, const struct job *job)
{
    const bool was_deleted = text_is(source->values[QSTAT_SUBSTATE], "91");

    if (is_one_of(source->state, STATES_WAITING))
        return JOB_PENDING;
    if (is_one_of(source->state, "SU"))
        return JOB_SUSPENDED;
    if (is_one_of(source->state, "RE"))
        return JOB_RUNNING;
    const enum job_state state = pbs_exit_state(job, true);

    if (state == JOB_STATE_UNKNOWN && !is_known(job->start))
        return JOB_CANCELLED;
    if (was_deleted && (state == JOB_FAILED || state == JOB_STATE_UNKNOWN))
        return JOB_CANCELLED;
    return state;
}

static bool read_job(struct reader *reader, const struct qstat_job *source, struct job *job,
                     struct error *err)
{
    struct text owner = source->values[QSTAT_OWNER];
    /* What a job that waits again has of these is from its last run. */
    const size_t first =
        is_one_of(source->state, STATES_WAITING) ? QSTAT_USED_WALLTIME : QSTAT_HOSTS;

    if (!pbs_attributes_job(source->id, qstat_key_names + first, source->values + first,
                            QSTAT_KEYS - first, reader->store, &reader->hosts, job, err))
        return false;
    job->name = source->values[QSTAT_NAME];
    job->group = source->values[QSTAT_GROUP];
    text_split(&owner, '@', &job->user);
    if (source->values[QSTAT_ACCOUNT].len)
        job->account = source->values[QSTAT_ACCOUNT];
    if (!read_times(reader, source, job, err))
        return false;
    job->state = state_of(source, job);
    if (!is_one_of(source->state, STATES_OVER))
        job->exit_code = UNKNOWN;
    return true;
}

static const struct attrs *attrs_of(struct store *store, const struct qstat_job *source,
                                    const struct job *job)
{
    SCOPED struct attr_list attrs = {0};
    const char *state = source->state == 'E' ? "completing" : job_state_names[job->state];
    const struct {
        const char *key;
        struct text value;
    } texts[] = {{"user", job->user}, {"group", job->group},         {"account", job->account},
                 {"name", job->name}, {"partition", job->partition}, {"job_state", text_of(state)}};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].value.len)
            attr_add(store, &attrs, texts[i].key, as_string(store, texts[i].value));
    if (is_known(job->submit))
        attr_add(store, &attrs, "submit", as_real(store, job->submit));
    attr_add(store, &attrs, NAMED_BY_VNODE, atom_of(store, "true"));
    return attrs_take(store, &attrs);
}

static const struct rset *set_of(struct store *store, const struct qstat_job *source,
                                 const struct job *job, struct error *err)
{
    SCOPED_DRAFT struct rset_draft draft = {0};

    if (!qstat_place(store, source, &draft.runs, err))
        return NULL;
    draft.heading.job = atom(store, source->id);
    draft.heading.attrs = attrs_of(store, source, job);
    if (is_known(job->start))
        draft.heading.starttime = job->start;
    if (is_known(job->start + job->limit))
        draft.heading.expiration = fmin(job->start + job->limit, 0x1p53); /* a set's latest time */
    return rset_assemble(store, &draft, err);
}

/* Without -t, qstat shows an array and none of its subjobs, whose cores would pass for free.
 * They run on when the array is held. */
static bool check_array(const struct qstat_job *source, struct error *err)
{
    const struct text counts = source->values[QSTAT_SUBJOB_STATES];
    const bool is_idle = text_contains(counts, "Running:0 ") && text_contains(counts, "Exiting:0 ");

    if (!source->is_array || source->has_subjobs || is_idle || is_one_of(source->state, "FM"))
        return true;
    if (!counts.len && source->state != 'B')
        return true;
    return FAIL(err, "the array has running subjobs, which are not listed; use qstat -f -t");
}

/* Whether other records tell of it, here or on another server. Of a subjob that is over, a server
 * that keeps no history shows only what its array asked for. */
static bool is_part(const struct qstat_job *source)
{
    if (source->is_array)
        return source->has_subjobs || !is_one_of(source->state, STATES_WAITING);
    return source->state == 'M' || (source->state == 'X' && !source->values[QSTAT_HOSTS].len);
}

static bool add_set(struct reader *reader, struct reading *reading, const struct qstat_job *source,
                    struct error *err)
{
    struct job job;

    if (!check_array(source, err))
        return false;
    reading->has_past_jobs |= source->state == 'F';
    if (is_part(source) || is_one_of(source->state, STATES_OVER))
        return true;
    if (is_one_of(source->state, STATES_WAITING)) {
        live_note_pending(reading->live, source->id);
        return true;
    }
    if (!read_job(reader, source, &job, err))
        return false;
    return reading_add(reading, set_of(reader->store, source, &job, err));
}

/* qstat ends each job of its text with a blank line. */
static void note_cut(struct reading *reading, const struct document *document, struct error *err)
{
    if (!qstat_text_recognise(document))
        return;
    if (!reading->cut)
        document_warn_if_open(document, err);
    else if (lacks_line_end(document->text))
        cut_note(reading->cut, document->name, NO_LINE_END, NULL, HARM_NONE, HARM_PARTS);
    else if (!ends_in_blank_line(document->text))
        cut_note(reading->cut, document->name, NO_BLANK_LINE, NULL, HARM_NONE, HARM_PARTS);
}

static bool read_sets(struct reading *reading, const struct document *document, struct error *err)
{
    __attribute__((cleanup(reader_free))) struct reader reader = {.store = reading->store};
    struct rset_draft nothing = {0};

    if (!qstat_queue_read(document->text, &reader.queue, err))
        return false;
    VECTOR_EACH (const struct qstat_job, source, reader.queue.jobs)
        if (!add_set(&reader, reading, source, err))
            return qstat_blame(source, err);
    live_note_time(reading->live, reader.queue.time);
    note_cut(reading, document, err);
    return reading->sets.len || reading_add(reading, rset_assemble(reading->store, &nothing, err));
}

static bool add_job(struct reader *reader, struct job_reading *reading,
                    const struct qstat_job *source, struct error *err)
{
    SCOPED struct buffer held = {0};
    struct job job;

    if (!check_array(source, err))
        return false;
    if (source->is_array && !source->has_subjobs && source->state == 'F')
        return FAIL(err, "the subjobs of this array are not listed; use qstat -x -f -t");
    if (is_part(source)) {
        reading->trace.omitted[OMITTED_PART]++;
        return true;
    }
    if (!read_job(reader, source, &job, err))
        return false;
    if (is_one_of(source->state, STATES_PLACED)) {
        const struct rset *set = set_of(reader->store, source, &job, err);

        if (!set)
            return false;
        put_rset(reader->store, &held, set);
        job.set = buffer_text(&held);
    }
    return job_reading_add(reading, &job, err);
}

static bool read_jobs(struct job_reading *reading, const struct document *document,
                      struct error *err)
{
    __attribute__((cleanup(reader_free))) struct reader reader = {.store = reading->store,
                                                                  .warns_of_zone = true};

    if (!qstat_queue_read(document->text, &reader.queue, err))
        return false;
    VECTOR_EACH (const struct qstat_job, source, reader.queue.jobs)
        if (!add_job(&reader, reading, source, err))
            return !reading->refused && qstat_blame(source, err);
    return true;
}

static bool recognises_json(const struct document *document)
{
    return string_is(pbs_listing_key(document->text), "Jobs");
}

const struct format format_qstat = {
    .name = "qstat",
    .summary = "qstat -f, of PBS Pro or OpenPBS",
    .input = INPUT_TEXT,
    .has_free_text = true,
    .recognises = qstat_text_recognise,
    .read = read_sets,
    .read_as_jobs = read_jobs,
};

const struct format format_qstat_json = {
    .name = "qstat-json",
    .summary = "qstat -f -F json",
    .input = INPUT_JSON,
    .has_free_text = true,
    .recognises = recognises_json,
    .read = read_sets,
    .read_as_jobs = read_jobs,
};
