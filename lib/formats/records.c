#include "formats/records.h"

#include "formats/slurm/waiting.h"
#include "jobs/from_sets.h"
#include "jobs/history.h"
#include "jobs/set_job.h"

#include <stdlib.h>

/* The reading of one file. */
struct loop {
    struct file_reader file;
    struct record_takers takers;
    enum record_kind kind;
    bool is_history;
    struct history *history;   /* shared by the files that are read together */
    struct set_jobs *set_jobs; /* makes jobs of its sets */
    struct store_mark mark;    /* of the store that the sets are read into */
};

static struct loop *loop_create(struct record_reader *reader, struct origin origin,
                                const struct record_takers *takers, struct history *history)
{
    struct loop *loop = memory_array(1, sizeof *loop);

    *loop = (struct loop){.file = file_reader_create(reader, origin),
                          .takers = *takers,
                          .history = history,
                          .mark = store_mark(reader->store)};
    loop->file.jobs.take = takers->job;
    loop->file.samples.take = takers->sample;
    loop->file.jobs.context = loop->file.samples.context = takers->context;
    return loop;
}

static void loop_destroy(struct loop *loop)
{
    file_reader_destroy(&loop->file);
    set_jobs_destroy(loop->set_jobs);
    if (loop->file.sets.store != loop->file.reader->store)
        store_destroy(loop->file.sets.store);
    free(loop);
}

static const struct rset *without_flux_keys(struct record_reader *reader, const struct rset *set,
                                            const char *name, struct error *err)
{
    if (!set->heading.flux || reader->keep_flux_keys)
        return set;
    struct rset *copy = store_copy(reader->store, set, 1, sizeof *set);

    if (reader->warn_of_scheduling && attrs_get(set->heading.flux, "scheduling")) {
        error_warn(err, "%s: dropped Flux's \"scheduling\" key, which would not fit the result",
                   name);
        reader->warn_of_scheduling = false;
    }
    copy->heading.flux = NULL;
    return copy;
}

static bool hand_over(struct loop *loop, struct store *store, const struct rset *set,
                      const struct document *document, struct error *err)
{
    if (loop->kind != RECORDS_JOBS) {
        set = without_flux_keys(loop->file.reader, set, document->name, err);
        const bool ok = loop->takers.set(loop->takers.set_context, set, err);

        if (loop->takers.keep_first) {
            loop->takers.keep_first--;
            loop->mark = store_mark(store);
        }
        return ok;
    }
    if (!loop->set_jobs)
        loop->set_jobs = set_jobs_create();
    if (set_jobs_add(loop->set_jobs, &loop->file.jobs, store, set, err))
        return true;
    if (!loop->file.jobs.refused)
        document_blame(document, err);
    return false;
}

static enum record_kind kind_of_first_set(const struct record_takers *takers,
                                          const struct rset *set)
{
    if (!takers->set || (takers->past_sets_are_jobs && set_is_past_job(set)))
        return RECORDS_JOBS;
    return takers->job && set_is_no_jobs(set) ? RECORDS_JOBS : RECORDS_SETS;
}

static bool take_set(struct loop *loop, const struct rset *set, const struct document *document,
                     struct error *err)
{
    struct store *store = loop->file.sets.store;

    if (loop->kind == RECORDS_NONE)
        loop->kind = kind_of_first_set(&loop->takers, set);
    if (set_is_start_record(set) ||
        string_is(attrs_get(set->heading.attrs, "job_state"), "\"ended\""))
        loop->is_history = true;
    set = history_take(loop->history, store, set, document);
    return !set || hand_over(loop, store, set, document, err);
}

/* Whether a listing that can be read as sets or as jobs is wanted as jobs. */
static bool wants_jobs(const struct loop *loop)
{
    const struct record_takers *takers = &loop->takers;
    const struct reading *reading = &loop->file.sets;

    if (!takers->job || loop->kind != RECORDS_NONE)
        return loop->kind == RECORDS_JOBS;
    if (!takers->set)
        return true;
    const bool holds_nothing = !reading->sets.len || rset_is_empty(reading->sets.at[0]);

    /* One format may list nodes as well as a queue. */
    if (takers->queue_is_jobs)
        return holds_nothing || reading->sets.at[0]->heading.job;
    return reading->has_past_jobs && (takers->past_sets_are_jobs || holds_nothing);
}

static bool take_sets(struct loop *loop, const struct document *document, struct error *err)
{
    struct file_reader *file = &loop->file;

    if (file->format->read_as_jobs && wants_jobs(loop)) {
        loop->kind = RECORDS_JOBS;
        file->jobs.is_mended |= document->is_mended;
        return file->format->read_as_jobs(&file->jobs, document, err) ||
               (!file->jobs.refused && document_blame(document, err));
    }
    file->jobs.trace.is_queue = slurm_lists_queue(file->format);
    const bool as_jobs = loop->takers.queue_is_jobs && file->jobs.trace.is_queue;

    if (as_jobs && loop->kind == RECORDS_NONE)
        loop->kind = RECORDS_JOBS;
    for (size_t i = 0; i < file->sets.sets.len; i++)
        if (!take_set(loop, file->sets.sets.at[i], document, err))
            return false;
    if ((as_jobs || loop->takers.waiting_jobs) &&
        !slurm_read_waiting(file->format, document, &file->jobs, err))
        return !file->jobs.refused && document_blame(document, err);
    if (loop->takers.document &&
        !loop->takers.document(loop->takers.context, file->format, document, err))
        return document_blame(document, err);
    return true;
}

/* Whoever takes jobs keeps their texts in the reader's store, so that one is not trimmed, and sets
 * among jobs get another. */
static void free_sets(struct loop *loop)
{
    struct reading *sets = &loop->file.sets;

    if (loop->kind == RECORDS_JOBS && sets->store == loop->file.reader->store) {
        sets->store = store_create();
        loop->mark = store_mark(sets->store);
    } else if (loop->kind != RECORDS_SAMPLES && !loop->takers.keep_sets) {
        store_trim(sets->store, loop->mark);
    }
}

static enum record_kind kind_wanted(const struct loop *loop)
{
    if (loop->kind != RECORDS_NONE)
        return loop->kind;
    if (loop->takers.set)
        return RECORDS_SETS;
    return loop->takers.job ? RECORDS_JOBS : RECORDS_SAMPLES;
}

static bool is_taken(const struct loop *loop, enum record_kind kind)
{
    const struct record_takers *takers = &loop->takers;

    if (kind == RECORDS_SETS)
        return (takers->set || takers->job) && loop->kind != RECORDS_SAMPLES;
    if (loop->kind != RECORDS_NONE && loop->kind != kind)
        return false;
    return kind == RECORDS_JOBS ? takers->job != NULL : takers->sample != NULL;
}

static bool take_document(void *context, const struct document *document, struct error *err)
{
    struct loop *loop = context;
    const struct format *format = file_reader_format(&loop->file, document, err);

    if (!format)
        return false;
    const enum record_kind kind = format_reads(format);

    if (!is_taken(loop, kind))
        return file_reader_refuse(&loop->file, document, kind_wanted(loop), err);
    if (kind != RECORDS_SETS)
        loop->kind = kind;
    bool ok = file_reader_decode(&loop->file, document, err);

    if (ok && kind == RECORDS_SETS)
        ok = take_sets(loop, document, err);
    free_sets(loop);
    return ok;
}

static bool take_nothing(struct loop *loop, struct error *err)
{
    const struct record_reader *reader = loop->file.reader;
    struct rset_draft nothing = {0};

    if (!reader->allow_empty)
        return FAIL(err, "%s: no input", loop->file.origin.name);
    loop->kind = kind_wanted(loop);
    if (!loop->takers.set)
        return true;
    const struct rset *empty = rset_assemble(reader->store, &nothing, err);

    return loop->takers.set(loop->takers.set_context, empty, err);
}

/* A file of nothing but damage is a failure only if no other one is left to answer from. */
static bool take_documents(struct loop *loop, bool is_last, bool *any_sound, struct error *err)
{
    const struct format *format = loop->file.reader->format;
    const enum input_kind kind = format ? format->input : INPUT_ANY;

    if (!file_reader_each(&loop->file, kind, take_document, loop, err))
        return false;
    if (loop->file.sound_documents || !loop->file.damaged_places) {
        *any_sound = true;
        return loop->kind != RECORDS_NONE || take_nothing(loop, err);
    }
    if (!loop->takers.past_sets_are_jobs)
        loop->kind = kind_wanted(loop);
    if (is_last && !*any_sound)
        return FAIL(err, "%s", "");
    return true;
}

/* The first of the files that has this name, or else the first. */
static struct loop *loop_named(struct loop *const *loops, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (string_is(loops[i]->file.origin.name, name))
            return loops[i];
    return loops[0];
}

/* A job's end may be in any of the files, so its start is known to be alone only after the last. */
static bool take_open_starts(struct loop *const *loops, size_t count, struct error *err)
{
    struct history *history = loops[0]->history;
    struct store *store = loops[0]->file.sets.store;
    struct document place;
    const struct rset *set;
    enum step step;

    while ((step = history_next_open(history, store, &set, &place, err)) == STEP_MORE)
        if (!hand_over(loop_named(loops, count, place.name), store, set, &place, err))
            return false;
    return step == STEP_END;
}

static bool take_held_jobs(struct loop *loop, struct error *err)
{
    if (!file_reader_finish(&loop->file, err))
        return false;
    if (!loop->set_jobs || set_jobs_finish(loop->set_jobs, &loop->file.jobs, err))
        return true;
    if (!loop->file.jobs.refused)
        error_prefix(err, "%s: ", loop->file.origin.name);
    return false;
}

/* Each node may keep a history of its own, so the sets of one job are sought in all of them. */
bool records_read(struct record_reader *reader, const struct origin *origins, size_t count,
                  const struct record_takers *takers, struct file_facts *facts, struct error *err)
{
    struct history *history = history_create();
    struct set_jobs *carried = NULL;
    bool ok = true, any_sound = false;

    for (size_t i = 0; ok && i < count; i++) {
        const bool is_last = i + 1 == count;
        struct loop *loop = loop_create(reader, origins[i], takers, history);

        loop->is_history = carried != NULL;
        loop->set_jobs = carried;
        carried = NULL;
        ok = take_documents(loop, is_last, &any_sound, err);
        if (ok && is_last) {
            ok = take_open_starts(&loop, 1, err);
        } else if (ok && loop->is_history) {
            carried = loop->set_jobs;
            loop->set_jobs = NULL;
        }
        if (ok)
            ok = take_held_jobs(loop, err);
        if (i)
            trace_join(&facts->trace, &loop->file.jobs.trace);
        else
            *facts = (struct file_facts){loop->kind, loop->file.jobs.trace};
        loop_destroy(loop);
    }
    set_jobs_destroy(carried);
    history_destroy(history);
    return ok;
}

static bool end_trace(struct loop *loop, struct error *err)
{
    if (!take_held_jobs(loop, err))
        return false;
    return loop->kind != RECORDS_JOBS ||
           loop->takers.end(loop->takers.context, &loop->file.jobs.trace, err);
}

bool records_read_apart(struct record_reader *reader, const struct origin *origins, size_t count,
                        takers_fn *takers_of, void *context, struct error *err)
{
    struct history *history = history_create();
    VECTOR(struct loop *) histories = {0};
    bool ok = true, any_sound = false;

    for (size_t i = 0; ok && i < count; i++) {
        const struct record_takers takers = takers_of(context, i);
        struct loop *loop = loop_create(reader, origins[i], &takers, history);

        ok = take_documents(loop, i + 1 == count, &any_sound, err);
        if (ok && loop->kind == RECORDS_JOBS)
            ok = takers.begin(takers.context, err);
        if (loop->is_history) {
            PUSH(histories, loop);
            continue;
        }
        if (ok)
            ok = end_trace(loop, err);
        loop_destroy(loop);
    }
    if (ok && histories.len)
        ok = take_open_starts(histories.at, histories.len, err);
    for (size_t i = 0; i < histories.len; i++) {
        if (ok)
            ok = end_trace(histories.at[i], err);
        loop_destroy(histories.at[i]);
    }
    free((void *)histories.at);
    history_destroy(history);
    return ok;
}
