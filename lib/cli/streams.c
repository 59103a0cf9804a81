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
#include "ops/algebra.h"

#include <unistd.h>

/* The reading of one file. */
struct loop {
    const struct takers *takers;
    bool keep;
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

bool cli_read_document(const struct format *format, const struct document *document,
                       struct reading *reading, struct error *err)
{
    reading->sets.len = 0;
    if (!format->read)
        return wrong_kind(document, format, RECORDS_SETS, err);
    bool ok = format->read(reading, document, err);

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

static bool hand_over(struct cli *cli, struct loop *loop, const struct rset *set, struct error *err)
{
    const struct takers *takers = loop->takers;

    if (loop->kind == RECORDS_JOBS)
        return job_feed_set(&loop->jobs, loop->reading.store, set, cli->document, err);
    return takers->set(cli, takers->context, without_flux_keys(cli, set, err), err);
}

static bool take_set(struct cli *cli, struct loop *loop, const struct rset *set, struct error *err)
{
    const struct takers *takers = loop->takers;

    if (loop->kind == RECORDS_NONE)
        loop->kind = !takers->set || (takers->past_sets_are_jobs && set_is_past_job(set))
                         ? RECORDS_JOBS
                         : RECORDS_SETS;
    set = history_take(loop->history, loop->reading.store, set, cli->document);
    return !set || hand_over(cli, loop, set, err);
}

/* A job's end may be in any of the files, so its start is known to be alone only after the last. */
static bool take_open_starts(struct cli *cli, struct loop *loop, struct error *err)
{
    struct document place;
    const struct rset *set;
    enum step step = STEP_FAILED;
    bool ok = true;

    cli->document = &place;
    while (ok && (step = history_next_open(loop->history, loop->reading.store, &set, &place,
                                           err)) == STEP_MORE)
        ok = hand_over(cli, loop, set, err);
    cli->document = NULL;
    return step == STEP_END;
}

static bool take_sets(struct cli *cli, struct loop *loop, const struct document *document,
                      struct error *err)
{
    bool ok = cli_read_document(loop->format, document, &loop->reading, err);

    loop->unreadable = !ok;
    for (size_t i = 0; ok && i < loop->reading.sets.len; i++)
        ok = take_set(cli, loop, loop->reading.sets.at[i], err);
    if (ok && loop->takers->waiting_jobs)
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
    const struct takers *takers = loop->takers;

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
                          loop->kind ? loop->kind : first_taken(loop->takers), err);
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
    loop->kind = first_taken(loop->takers);
    return !loop->takers->set || loop->takers->set(cli, loop->takers->context,
                                                   rset_assemble(cli->store, &nothing, err), err);
}

static bool take_documents(struct cli *cli, const char *path, struct loop *loop, struct error *err)
{
    const enum input_kind kind = cli->from ? cli->from->input : INPUT_ANY;
    bool any;

    if (loop->takers->needs_all)
        return cli_each_document(cli, path, kind, take_document, loop, &any, err);
    return cli_each_sound_document(cli, path, kind, take_document, loop, &loop->unreadable, err);
}

static bool read_file(struct cli *cli, const char *path, const struct takers *takers, bool keep,
                      struct history *history, bool last, struct file_facts *facts,
                      struct error *err)
{
    struct loop loop = {.takers = takers,
                        .keep = keep,
                        .history = history,
                        .mark = store_mark(cli->store),
                        .reading = {.store = cli->store, .cut = cli->cut},
                        .jobs = job_feed_open(cli, path, takers->job, takers->context),
                        .samples = sample_feed_open(cli, path, takers->sample, takers->context)};
    bool ok = take_documents(cli, path, &loop, err) &&
              (loop.kind != RECORDS_NONE || take_nothing(cli, path, &loop, err)) &&
              (!last || take_open_starts(cli, &loop, err)) && job_feed_finish(&loop.jobs, err);

    *facts = (struct file_facts){loop.kind, loop.jobs.reading.trace};
    job_feed_close(&loop.jobs);
    sample_feed_close(&loop.samples);
    memory_release(&loop.reading.sets);
    if (loop.reading.store != cli->store)
        store_destroy(loop.reading.store);
    return ok;
}

static bool read_files(struct cli *cli, const char *const *paths, size_t count,
                       const struct takers *takers, bool keep, struct file_facts *facts,
                       struct error *err)
{
    if (!count && !cli_expect_stdin(cli, err))
        return false;
    struct history *history = history_create();
    bool ok = read_file(cli, count ? paths[0] : "-", takers, keep, history, count <= 1, facts, err);

    for (size_t i = 1; ok && i < count; i++) {
        struct file_facts more;

        ok = read_file(cli, paths[i], takers, keep, history, i + 1 == count, &more, err);
        trace_join(&facts->trace, &more.trace);
    }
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

static bool add_to_list(struct cli *cli, void *context, const struct rset *set, struct error *err)
{
    struct set_list *sets = context;

    (void)cli, (void)err;
    PUSH(*sets, set);
    return true;
}

bool cli_load_sets(struct cli *cli, const char *path, struct set_list *sets, struct error *err)
{
    const struct format *from = cli->from;

    cli->from = NULL;
    cli->table.map_is_optional = true;
    bool ok = cli_each_set(cli, &path, 1, true, add_to_list, sets, err);

    cli->table.map_is_optional = false;
    cli->from = from;
    return ok;
}

const struct rset *cli_load_set(struct cli *cli, const char *path, struct error *err)
{
    SCOPED struct set_list sets = {0};
    struct gather gather = {0};

    if (!cli_load_sets(cli, path, &sets, err))
        return NULL;
    if (sets.len == 1)
        return sets.at[0];
    for (size_t i = 0; i < sets.len; i++)
        gather_add(cli->store, &gather, sets.at[i]);
    const struct rset *all = gather_finish(cli->store, &gather, (struct meeting){0}, err);

    if (!all)
        error_prefix(err, "%s: ", input_name(path));
    return all;
}
