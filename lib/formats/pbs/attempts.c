#include "formats/pbs/attempts.h"

#include "base/datetime.h"

#include <stdlib.h>

/* A stamp is a record's own time, which is local. Each is UNKNOWN until the event happens. */
struct history {
    char *line; /* the latest record of a job that is not over, or NULL */
    double queued_stamp, deleted_stamp, suspended_stamp, checkpoint_stamp, ended_stamp;
    double zone;      /* as it was known at the latest record */
    double suspended; /* seconds, in this attempt */
    double requeued;  /* when the attempt before ended */
    double resized;   /* when it last gave up resources, or restarted; line tells what it has */
    bool running, moved, has_subjobs;
};

static struct history *history_of(struct pbs_attempts *reader, struct text id)
{
    size_t index = map_index(&reader->ids, id, reader->histories.len);

    if (index == reader->histories.len)
        PUSH(reader->histories, (struct history){.queued_stamp = UNKNOWN,
                                                 .deleted_stamp = UNKNOWN,
                                                 .suspended_stamp = UNKNOWN,
                                                 .checkpoint_stamp = UNKNOWN,
                                                 .ended_stamp = UNKNOWN,
                                                 .zone = UNKNOWN,
                                                 .requeued = UNKNOWN,
                                                 .resized = UNKNOWN});
    return &reader->histories.at[index];
}

/* 12[4].server is a subjob of the array 12[].server. */
static void note_subjob(struct pbs_attempts *reader, const struct job *job, struct text id)
{
    struct text index = job->id, number;

    if (!text_split(&index, '[', &number) || !index.at || text_is(index, "]"))
        return;
    reader->key.len = 0;
    put_text(&reader->key, number);
    put_string(&reader->key, "[]");
    put_text(&reader->key, text_from(id, job->id.len));
    history_of(reader, buffer_text(&reader->key))->has_subjobs = true;
}

/* The log names no time zone, but most records give their own moment in both ways. */
static void learn_zone(struct pbs_attempts *reader, const struct pbs_record *record,
                       const struct job *job)
{
    enum { ZONE_STEP = 900, SLACK = 120, WIDEST = 14 * SECONDS_PER_HOUR };
    double moment = job->end;

    if (record->type == 'Q')
        moment = job->submit;
    else if (record->type == 'S')
        moment = job->start;
    double zone = round((moment - record->stamp) / ZONE_STEP) * ZONE_STEP;

    /* A job may be queued again long after it was submitted, so Q is a last resort. */
    if (!(fabs(moment - record->stamp - zone) <= SLACK && fabs(zone) <= WIDEST) ||
        (record->type == 'Q' && is_known(reader->zone)))
        return;
    reader->zone = zone;
    if (!is_known(reader->first_zone))
        reader->first_zone = zone;
}

static void keep_line(struct history *history, struct text line)
{
    free(history->line);
    history->line = line.len ? memcpy(memory_array(line.len + 1, 1), line.at, line.len) : NULL;
}

static bool recall(struct pbs_attempts *reader, const struct history *history,
                   struct pbs_record *record, struct job *job, struct error *err)
{
    return pbs_record_split(text_of(history->line), record) &&
           pbs_record_job(record, reader->store, &reader->hosts, job, err);
}

static bool is_repeat(struct pbs_attempts *reader, const struct pbs_record *record,
                      const struct job *job)
{
    const double times[] = {job->submit, job->start, job->end};

    reader->key.len = 0;
    put_text(&reader->key, record->id);
    /* A phase may end in the same second as its job. */
    put_char(&reader->key, is_one_of(record->type, "ER") ? 'E' : 'c');
    put_bytes(&reader->key, times, sizeof times);
    return !map_add(&reader->ended, buffer_text(&reader->key));
}

/* An array's own record spans its subjobs, which have records too. */
static bool hand_over(struct job_reading *reading, const struct history *history, struct job *job,
                      struct error *err)
{
    if (history->moved ||
        (text_ends(job->id, "[]") && (history->has_subjobs || is_known(job->start)))) {
        reading->trace.omitted[OMITTED_PART]++;
        return true;
    }
    if (!(history->requeued > job->start))
        job->eligible = fmax(job->eligible, history->requeued);
    return job_reading_add(reading, job, err);
}

/* The records at a job's end give what it had at its start, and not what it kept. */
static bool take_kept(struct pbs_attempts *reader, const struct history *history, struct job *job,
                      struct error *err)
{
    struct pbs_record record;
    struct job kept;

    if (!is_known(history->resized) || !history->line)
        return true;
    if (!recall(reader, history, &record, &kept, err))
        return false;
    job->hosts = kept.hosts;
    job->nodes = kept.nodes;
    job->cores = kept.cores;
    job->gpus = kept.gpus;
    job->memory = kept.memory;
    job->start = history->resized;
    job->runtime = job->end - job->start;
    return true;
}

static bool end_attempt(struct pbs_attempts *reader, struct job_reading *reading,
                        struct history *history, const struct pbs_record *record, struct job *job,
                        struct error *err)
{
    if (is_known(job->start) && !is_known(job->end) && record->type == 'E')
        return INVALID(err, "this E record has a start and no end; is the log cut off?");
    const bool repeat = is_repeat(reader, record, job);

    if (!take_kept(reader, history, job, err))
        return false;
    history->resized = UNKNOWN;
    if (repeat) {
        reading->trace.omitted[OMITTED_REPEAT]++;
        return true;
    }
    if (is_known(history->suspended_stamp))
        history->suspended += fmax(record->stamp - history->suspended_stamp, 0);
    if (history->suspended <= job->runtime)
        job->runtime -= history->suspended;
    if (is_one_of(record->type, "cs"))
        job->state = JOB_RESIZING;
    else if (record->type != 'E')
        job->state = JOB_REQUEUED;
    else if (!is_known(job->start) ||
             (is_known(history->deleted_stamp) && job->state != JOB_COMPLETED))
        job->state = JOB_CANCELLED;
    history->suspended = 0;
    history->suspended_stamp = UNKNOWN;
    return hand_over(reading, history, job, err);
}

/* Torque's R record is empty, and the S record before it tells what ran. */
static bool requeue(struct pbs_attempts *reader, struct job_reading *reading,
                    struct history *history, const struct pbs_record *record, struct job *job,
                    struct error *err)
{
    struct pbs_record started;

    if (!is_known(job->start) && history->line && !recall(reader, history, &started, job, err))
        return false;
    if (!is_known(job->start) || (!is_known(job->end) && !history->running))
        return true;
    if (!is_known(job->end))
        job->end = fmax(record->stamp + reader->zone, job->start);
    if (!end_attempt(reader, reading, history, record, job, err))
        return false;
    history->requeued = job->end;
    return true;
}

static bool fail_phases(const struct pbs_record *record, struct error *err)
{
    return INVALID(err,
                   "job %.*s gave up nodes, and its earlier records are missing; put the logs "
                   "since its start first",
                   SHOWN(record->id));
}

/* pbs_release_nodes ends a phase, and a "c" record tells what the job has in the next. An "e"
 * record ends the last. Each phase is an attempt, as those of a resized job are under Slurm. */
static bool resize(struct pbs_attempts *reader, struct job_reading *reading,
                   struct history *history, const struct pbs_record *record, struct text line,
                   struct error *err)
{
    struct pbs_record before;
    struct job phase;

    if (record->stamp <= history->ended_stamp)
        return true;
    if (!history->running || !is_known(reader->zone))
        return fail_phases(record, err);
    if (record->type == 'e')
        return is_known(history->resized) || fail_phases(record, err);
    if (!recall(reader, history, &before, &phase, err))
        return false;
    const double now = fmax(record->stamp + reader->zone, phase.start);
    const bool suspended = is_known(history->suspended_stamp);

    /* Logs that overlap repeat the record. */
    if (now < history->resized)
        return true;
    phase.end = now;
    phase.runtime = now - phase.start;
    phase.cpu_time = phase.memory_used = UNKNOWN;
    if (now > fmax(phase.start, history->resized) &&
        !end_attempt(reader, reading, history, record, &phase, err))
        return false;
    if (suspended)
        history->suspended_stamp = fmax(record->stamp, history->suspended_stamp);
    history->resized = history->requeued = now;
    keep_line(history, line);
    return true;
}

/* A job that is checkpointed and held gives up its resources, often without an R record. Where no
 * C record tells when, the attempt's end is unknown. */
static bool stop_at_checkpoint(struct pbs_attempts *reader, struct job_reading *reading,
                               struct history *history, struct error *err)
{
    struct pbs_record record;
    struct job attempt;

    if (!recall(reader, history, &record, &attempt, err))
        return false;
    record.type = 'C';
    record.stamp = history->checkpoint_stamp;
    attempt.end = record.stamp + history->zone;
    attempt.runtime = attempt.end - attempt.start;
    attempt.cpu_time = attempt.memory_used = attempt.exit_code = UNKNOWN;
    if (!end_attempt(reader, reading, history, &record, &attempt, err))
        return false;
    history->requeued = attempt.end;
    history->running = false;
    return true;
}

/* A T record stands in for an S record. The job goes on where it ran before, and its E record
 * tells only of the time from here on. */
static bool restart(struct pbs_attempts *reader, struct job_reading *reading,
                    struct history *history, const struct pbs_record *record, struct error *err)
{
    const double now = record->stamp + reader->zone;

    if (record->stamp <= history->ended_stamp || now <= history->resized || !history->running)
        return true;
    if (!stop_at_checkpoint(reader, reading, history, err))
        return false;
    history->checkpoint_stamp = UNKNOWN;
    history->resized = now;
    history->running = true;
    return true;
}

/* Follows a job that is not over yet. */
static void note_event(struct history *history, const struct pbs_record *record, struct text line)
{
    /* Logs that overlap, or are out of order, repeat what came before the end. */
    if (record->stamp <= history->ended_stamp)
        return;
    if (record->type == 'Q' && !is_known(history->queued_stamp))
        history->queued_stamp = record->stamp;
    if (record->type == 'z')
        history->suspended_stamp = record->stamp;
    if (record->type == 'r' && is_known(history->suspended_stamp))
        history->suspended += fmax(record->stamp - history->suspended_stamp, 0);
    if (record->type == 'r')
        history->suspended_stamp = UNKNOWN;
    /* A repeated S record must not undo a release. */
    if (is_known(history->resized) && is_one_of(record->type, "QSC") &&
        record->stamp + history->zone <= history->resized)
        return;
    /* Torque also notes the checkpoints after which a job runs on. */
    if (record->type == 'C' && !text_is(record->message, "Checkpointed"))
        history->checkpoint_stamp = record->stamp;
    if (record->type == 'S')
        history->resized = history->checkpoint_stamp = UNKNOWN;
    if (is_one_of(record->type, "QSR"))
        history->running = record->type == 'S';
    if (is_one_of(record->type, "MQS"))
        history->moved = record->type == 'M';
    if (is_one_of(record->type, "QS") ||
        (record->type == 'R' && (record->message.len || !history->line)))
        keep_line(history, line);
    /* Torque lets a job be deleted after its end. */
    if (is_one_of(record->type, "DA") && (history->line || !is_known(history->ended_stamp))) {
        history->deleted_stamp = record->stamp;
        if (!history->line)
            keep_line(history, line);
    }
}

bool pbs_attempts_add(struct pbs_attempts *reader, struct job_reading *reading,
                      const struct pbs_record *record, struct text line, struct error *err)
{
    struct job job;

    if (!reader->store)
        *reader =
            (struct pbs_attempts){.store = store_create(), .zone = UNKNOWN, .first_zone = UNKNOWN};
    if (!pbs_record_job(record, reader->store, &reader->hosts, &job, err))
        return false;
    learn_zone(reader, record, &job);
    note_subjob(reader, &job, record->id);
    struct history *history = history_of(reader, record->id);

    history->zone = reader->zone;
    if (is_one_of(record->type, "cse"))
        return resize(reader, reading, history, record, line, err);
    if (record->type == 'T')
        return restart(reader, reading, history, record, err);
    if (record->type == 'R' && !requeue(reader, reading, history, record, &job, err))
        return false;
    if (record->type != 'E') {
        note_event(history, record, line);
        return true;
    }
    history->running = history->moved = false;
    bool ok = end_attempt(reader, reading, history, record, &job, err);

    keep_line(history, (struct text){0});
    history->ended_stamp = record->stamp;
    history->queued_stamp = history->deleted_stamp = UNKNOWN;
    return ok;
}

/* A job without an E record: waiting, running, or deleted. */
static bool add_unended(struct pbs_attempts *reader, struct job_reading *reading,
                        const struct history *history, struct error *err)
{
    const double zone = is_known(history->zone) ? history->zone : reader->first_zone;
    struct pbs_record record;
    struct job job;

    if (!recall(reader, history, &record, &job, err))
        return false;
    job.start = fmax(job.start, history->resized);
    if (!history->running) {
        job.start = UNKNOWN;
        job.hosts = (struct text){0};
    }
    job.end = job.runtime = job.cpu_time = job.memory_used = job.exit_code = UNKNOWN;
    if (!is_known(job.submit))
        job.submit = history->queued_stamp + zone;
    if (!is_known(job.start))
        job.state = JOB_PENDING;
    else if (is_known(history->suspended_stamp))
        job.state = JOB_SUSPENDED;
    else
        job.state = JOB_RUNNING;
    if (is_known(history->deleted_stamp)) {
        job.state = JOB_CANCELLED;
        job.end = history->deleted_stamp + zone;
        if (job.end < job.start)
            job.end = job.start;
    }
    return hand_over(reading, history, &job, err);
}

bool pbs_attempts_finish(void *state, struct job_reading *reading, struct error *err)
{
    struct pbs_attempts *reader = state;

    VECTOR_EACH (struct history, history, reader->histories) {
        if (history->running && is_known(history->checkpoint_stamp) &&
            !stop_at_checkpoint(reader, reading, history, err))
            return false;
        if (history->line && !add_unended(reader, reading, history, err))
            return false;
    }
    return true;
}

void pbs_attempts_release(void *state)
{
    struct pbs_attempts *reader = state;

    for (size_t i = 0; i < reader->histories.len; i++)
        free(reader->histories.at[i].line);
    store_destroy(reader->store);
    map_free(&reader->ids);
    map_free(&reader->ended);
    memory_release(&reader->histories);
    memory_release(&reader->hosts);
    memory_release(&reader->key);
}
