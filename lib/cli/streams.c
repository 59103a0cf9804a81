/* Reads a command's inputs, and hands it each record. */
#include "cli/documents.h"
#include "cli/job_feed.h"
#include "cli/options.h"
#include "cli/records.h"
#include "cli/samples.h"
#include "formats/free_text.h"
#include "formats/slurm/waiting.h"
#include "io/file.h"
#include "jobs/history.h"
#include "jobs/set_job.h"

#include <stdlib.h>
#include <unistd.h>

/* The reading of one file. */
struct loop {
    struct takers takers;
    bool keep, is_history, is_all_damage;
    struct history *history; /* shared by the files that are read together */
    struct store_mark mark;
    struct reading reading;
    const struct format *format; /* of the last document */
    enum record_kind kind;
    bool unreadable; /* the last document, as against an error of its taker */
    struct job_feed jobs;
    struct sample_feed samples;
};

/* A stream of jobs or samples is spared the recognisers before its own. The formats of sets are not
 * asked first: some of them overlap, and their order decides. */
static bool goes_on(const struct format *last, const struct document *document)
{
    return document->continues || (document->is_json && last->input == INPUT_JSON && !last->read &&
                                   last->recognises(document));
}

const struct format *cli_format_of(const struct cli *cli, const struct document *document,
                                   const struct format *last, struct error *err)
{
    const struct format *format = cli->from                         ? cli->from
                                  : last && goes_on(last, document) ? last
                                                                    : format_of(document, err);

    if (!format)
        document_blame(document, err);
    return format;
}

static bool wrong_kind(const struct document *document, const struct format *format,
                       enum record_kind wanted, struct error *err)
{
    return FAIL(err, "%s:%zu: expected %s, found %s (the %s format)", document->name,
                document->line, record_kind_names[wanted], record_kind_names[format_reads(format)],
                format->name);
}

static bool say_whose_gpus(const struct format *format, struct reading *reading, struct error *err)
{
    for (size_t i = 0; i < reading->sets.len; i++) {
        const struct rset **set = &reading->sets.at[i];

        if (format->gpu_ids != GPU_IDS_LOGICAL)
            *set = gpu_numbering_mark_set(reading->store, *set, format->gpu_ids);
        if (reading->slurm)
            *set = slurm_site_apply(reading->slurm, reading->store, *set, err);
        if (!*set)
            return false;
    }
    return true;
}

bool cli_read_document(const struct format *format, const struct document *document,
                       struct reading *reading, struct error *err)
{
    reading->sets.len = 0;
    if (!format->read)
        return wrong_kind(document, format, RECORDS_SETS, err);
    bool ok = format->read(reading, document, err) && say_whose_gpus(format, reading, err);

    for (size_t i = 0; ok && document->is_mended && i < reading->sets.len; i++)
        ok = check_set_unmended(reading->sets.at[i], err);
    return ok || document_blame(document, err);
}

/* Flux's "scheduling" and "nslots" describe one very set, and no other made from it. */
static const struct rset *without_flux_keys(struct cli *cli, const struct rset *set,
                                            struct error *err)
{
    if (!set->heading.flux || cli->keep_flux_keys)
        return set;
    struct rset *copy = store_copy(cli->store, set, 1, sizeof *set);

    if (attrs_get(set->heading.flux, "scheduling") && cli->command->traits & WRITES_SETS &&
        !cli->warned_of_scheduling) {
        error_warn(err, "%s: dropped Flux's \"scheduling\" key, which would not fit the result",
                   cli->document->name);
        cli->warned_of_scheduling = true;
    }
    copy->heading.flux = NULL;
    return copy;
}

static bool hand_over(struct cli *cli, struct loop *loop, struct store *store,
                      const struct rset *set, struct error *err)
{
    const struct takers *takers = &loop->takers;

    if (loop->kind == RECORDS_JOBS)
        return job_feed_set(&loop->jobs, store, set, cli->document, err);
    return takers->set(cli, takers->context, without_flux_keys(cli, set, err), err);
}

static bool take_set(struct cli *cli, struct loop *loop, const struct rset *set, struct error *err)
{
    const struct takers *takers = &loop->takers;

    if (loop->kind == RECORDS_NONE)
        loop->kind = !takers->set || (takers->past_sets_are_jobs && set_is_past_job(set))
                         ? RECORDS_JOBS
                         : RECORDS_SETS;
    if (set_is_start_record(set) ||
        string_is(attrs_get(set->heading.attrs, "job_state"), "\"ended\""))
        loop->is_history = true;
    set = history_take(loop->history, loop->reading.store, set, cli->document);
    return !set || hand_over(cli, loop, loop->reading.store, set, err);
}

/* The first of the files that has this name, or else the first. */
static struct loop *loop_named(struct loop *const *loops, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (string_is(loops[i]->jobs.reading.trace.name, name))
            return loops[i];
    return loops[0];
}

/* A job's end may be in any of the files, so its start is known to be alone only after the last. */
static bool take_open_starts(struct cli *cli, struct loop *const *loops, size_t count,
                             struct error *err)
{
    struct history *history = loops[0]->history;
    struct store *store = loops[0]->reading.store;
    struct document place;
    const struct rset *set;
    enum step step = STEP_FAILED;
    bool ok = true;

    cli->document = &place;
    while (ok && (step = history_next_open(history, store, &set, &place, err)) == STEP_MORE)
        ok = hand_over(cli, loop_named(loops, count, place.name), store, set, err);
    cli->document = NULL;
    return step == STEP_END;
}

static bool take_sets(struct cli *cli, struct loop *loop, const struct document *document,
                      struct error *err)
{
    loop->reading.slurm = &cli->slurm;
    bool ok = cli_read_document(loop->format, document, &loop->reading, err);

    loop->unreadable = !ok;
    for (size_t i = 0; ok && i < loop->reading.sets.len; i++)
        ok = take_set(cli, loop, loop->reading.sets.at[i], err);
    if (ok && loop->takers.waiting_jobs)
        ok = slurm_read_waiting(loop->format, document, &loop->jobs.reading, err) ||
             document_blame(document, err);
    /* Whoever takes jobs keeps their texts in the command's store, so that is not trimmed. */
    if (loop->kind == RECORDS_JOBS && loop->reading.store == cli->store) {
        loop->reading.store = store_create();
        loop->mark = store_mark(loop->reading.store);
    } else if (!loop->keep) {
        store_trim(loop->reading.store, loop->mark);
    }
    return ok;
}

static bool take_jobs(struct loop *loop, const struct document *document, struct error *err)
{
    if (loop->kind == RECORDS_NONE) {
        loop->reading.store = store_create();
        loop->mark = store_mark(loop->reading.store);
    }
    loop->kind = RECORDS_JOBS;
    if (job_feed_document(&loop->jobs, loop->format, document, err))
        return true;
    loop->unreadable = !loop->jobs.reading.refused;
    return false;
}

static enum record_kind first_taken(const struct takers *takers)
{
    return takers->set ? RECORDS_SETS : takers->job ? RECORDS_JOBS : RECORDS_SAMPLES;
}

static bool is_taken(const struct loop *loop, enum record_kind kind)
{
    const struct takers *takers = &loop->takers;

    if (kind == RECORDS_SETS)
        return (takers->set || takers->job) && loop->kind != RECORDS_SAMPLES;
    return (!loop->kind || loop->kind == kind) &&
           (kind == RECORDS_JOBS ? takers->job != NULL : takers->sample != NULL);
}

static bool take_samples(struct loop *loop, const struct document *document, struct error *err)
{
    loop->kind = RECORDS_SAMPLES;
    if (sample_feed_document(&loop->samples, loop->format, document, err))
        return true;
    loop->unreadable = !loop->samples.reading.refused;
    return false;
}

static bool take_document(struct cli *cli, void *context, const struct document *document,
                          struct error *err)
{
    struct loop *loop = context;

    loop->format = cli_format_of(cli, document, loop->format, err);
    loop->unreadable = !loop->format;
    if (!loop->format)
        return false;
    const enum record_kind kind = format_reads(loop->format);

    if (!is_taken(loop, kind))
        return wrong_kind(document, loop->format,
                          loop->kind ? loop->kind : first_taken(&loop->takers), err);
    cli->document = document;
    bool ok = kind == RECORDS_SETS   ? take_sets(cli, loop, document, err)
              : kind == RECORDS_JOBS ? take_jobs(loop, document, err)
                                     : take_samples(loop, document, err);

    cli->document = NULL;
    return ok;
}

static bool take_nothing(struct cli *cli, const char *path, struct loop *loop, struct error *err)
{
    struct rset_draft nothing = {0};

    if (!cli->allow_empty)
        return FAIL(err, "%s: no input", input_name(path));
    loop->kind = first_taken(&loop->takers);
    return !loop->takers.set || loop->takers.set(cli, loop->takers.context,
                                                 rset_assemble(cli->store, &nothing, err), err);
}

/* A file of nothing but damage is a failure only if no other one is left to answer from. */
static bool take_documents(struct cli *cli, const char *path, bool is_needed, struct loop *loop,
                           struct error *err)
{
    const enum input_kind kind = cli->from ? cli->from->input : INPUT_ANY;
    const size_t damaged = cli->damage.places;
    bool ok, any;

    if (loop->takers.needs_all)
        ok = cli_each_document(cli, path, kind, take_document, loop, &any, err);
    else
        ok = cli_each_sound_document(cli, path, kind, take_document, loop, &loop->unreadable, &any,
                                     err);
    if (!ok)
        return false;
    if (any || cli->damage.places == damaged)
        return loop->kind != RECORDS_NONE || take_nothing(cli, path, loop, err);
    if (loop->kind == RECORDS_NONE && !loop->takers.past_sets_are_jobs)
        loop->kind = first_taken(&loop->takers);
    loop->is_all_damage = true;
    return !is_needed || FAIL(err, "%s", "");
}

static struct loop *loop_create(struct cli *cli, const char *path, const struct takers *takers,
                                struct history *history)
{
    struct loop *loop = memory_array(1, sizeof *loop);

    *loop = (struct loop){.takers = *takers,
                          .history = history,
                          .mark = store_mark(cli->store),
                          .reading = {.store = cli->store, .cut = cli->cut},
                          .jobs = job_feed_open(cli, path, takers->job, takers->context),
                          .samples = sample_feed_open(cli, path, takers->sample, takers->context)};
    return loop;
}

static void loop_destroy(const struct cli *cli, struct loop *loop)
{
    job_feed_close(&loop->jobs);
    sample_feed_close(&loop->samples);
    memory_release(&loop->reading.sets);
    if (loop->reading.store != cli->store)
        store_destroy(loop->reading.store);
    free(loop);
}

/* Each node may keep a history of its own, so the sets of one job are sought in all of them. */
static bool read_files(struct cli *cli, const char *const *paths, size_t count,
                       const struct takers *takers, bool keep, struct file_facts *facts,
                       struct error *err)
{
    if (!count && !cli_expect_stdin(cli, err))
        return false;
    struct history *history = history_create();
    struct set_jobs *carried = NULL;
    bool ok = true, all_damage = true;

    for (size_t i = 0; ok && i < GREATER(count, 1); i++) {
        const char *path = count ? paths[i] : "-";
        struct loop *loop = loop_create(cli, path, takers, history);

        loop->keep = keep;
        loop->is_history = carried != NULL;
        loop->jobs.sets = carried;
        carried = NULL;
        ok = take_documents(cli, path, all_damage && i + 1 >= count, loop, err);
        all_damage = all_damage && loop->is_all_damage;
        if (i + 1 >= count) {
            ok = ok && take_open_starts(cli, &loop, 1, err);
        } else if (ok && loop->is_history) {
            carried = loop->jobs.sets;
            loop->jobs.sets = NULL;
        }
        ok = ok && job_feed_finish(&loop->jobs, err);
        if (i)
            trace_join(&facts->trace, &loop->jobs.reading.trace);
        else
            *facts = (struct file_facts){loop->kind, loop->jobs.reading.trace};
        loop_destroy(cli, loop);
    }
    set_jobs_destroy(carried);
    history_destroy(history);
    return ok;
}

static bool end_trace(struct loop *loop, const struct trace_takers *traces, struct error *err)
{
    if (!job_feed_finish(&loop->jobs, err))
        return false;
    return loop->kind != RECORDS_JOBS ||
           traces->end(loop->takers.context, &loop->jobs.reading.trace, err);
}

bool cli_each_trace(struct cli *cli, const char *const *paths, size_t count,
                    const struct trace_takers *traces, struct error *err)
{
    if (!count && !cli_expect_stdin(cli, err))
        return false;
    struct history *history = history_create();
    VECTOR(struct loop *) waiting = {0};
    bool ok = true, all_damage = true;

    for (size_t i = 0; ok && i < GREATER(count, 1); i++) {
        const char *path = count ? paths[i] : "-";
        const struct takers takers = traces->takers_of(traces->context, i);
        struct loop *loop = loop_create(cli, path, &takers, history);

        ok = take_documents(cli, path, all_damage && i + 1 >= count, loop, err);
        all_damage = all_damage && loop->is_all_damage;
        if (ok && loop->kind == RECORDS_JOBS)
            ok = traces->begin(takers.context, err);
        if (loop->is_history) {
            PUSH(waiting, loop);
            continue;
        }
        ok = ok && end_trace(loop, traces, err);
        loop_destroy(cli, loop);
    }
    if (ok && waiting.len)
        ok = take_open_starts(cli, waiting.at, waiting.len, err);
    for (size_t i = 0; i < waiting.len; i++) {
        ok = ok && end_trace(waiting.at[i], traces, err);
        loop_destroy(cli, waiting.at[i]);
    }
    free((void *)waiting.at);
    history_destroy(history);
    return ok;
}

bool cli_each_record(struct cli *cli, const char *path, const struct takers *takers,
                     struct file_facts *facts, struct error *err)
{
    return read_files(cli, &path, 1, takers, false, facts, err);
}

bool cli_each_record_of(struct cli *cli, const char *const *paths, size_t count,
                        const struct takers *takers, struct file_facts *facts, struct error *err)
{
    return read_files(cli, paths, count, takers, false, facts, err);
}

bool cli_expect_stdin(const struct cli *cli, struct error *err)
{
    SCOPED struct buffer usage = {0};

    if (!isatty(STDIN_FILENO))
        return true;
    put_usage(&usage, cli->command);
    write_all(STDERR_FILENO, buffer_text(&usage), err);
    return cli_misuse(cli, err, "no file is named, and standard input is a terminal");
}

bool cli_each_set(struct cli *cli, const char *const *paths, size_t count, bool keep, set_fn *each,
                  void *context, struct error *err)
{
    const struct takers takers = {.set = each, .context = context, .needs_all = true};
    struct file_facts facts;

    return read_files(cli, paths, count, &takers, keep, &facts, err);
}

bool cli_each_sound_set(struct cli *cli, const char *const *paths, size_t count, bool keep,
                        set_fn *each, void *context, struct error *err)
{
    const struct takers takers = {.set = each, .context = context};
    struct file_facts facts;

    return read_files(cli, paths, count, &takers, keep, &facts, err);
}

bool cli_each_input(struct cli *cli, size_t first, set_fn *each, void *context, struct error *err)
{
    size_t count = cli->operands.len - first;

    return cli_each_sound_set(cli, count ? cli->operands.at + first : NULL, count, false, each,
                              context, err);
}
