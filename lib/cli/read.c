/* Gives formats/records.h a command's options and operands, and names the damage that it meets. */
#include "cli/options.h"
#include "cli/records.h"
#include "io/file.h"

#include <stdlib.h>
#include <unistd.h>

/* Places of damage; a gather names each of its hosts. */
enum { MOST_NAMED = 10 };

static bool flush_output(void *context, struct error *err)
{
    const struct cli *cli = context;

    return !cli->output || output_flush(cli->output, err);
}

static void note_damage(void *context, const char *label, const char *message)
{
    struct cli *cli = context;
    struct damage *damage = &cli->damage;

    if (label || damage->places - damage->labels.len < MOST_NAMED)
        cli_say(message);
    else
        damage->unnamed++;
    if (label)
        PUSH(damage->labels, arena_copy(&damage->names, label, strlen(label)));
    damage->places++;
}

bool cli_end_damage(struct cli *cli, bool ok, struct error *err)
{
    struct damage *damage = &cli->damage;

    memory_release(&damage->labels);
    arena_free(&damage->names);
    if (!damage->places)
        return ok;
    if (!ok && err->message[0])
        cli_say(err->message);
    if (damage->unnamed)
        return FAIL(err, "%zu more places are damaged", damage->unnamed);
    return FAIL(err, "%s", "");
}

static bool warns_of_scheduling(const struct cli *cli)
{
    return cli->command->traits & WRITES_SETS && !cli->warned_of_scheduling;
}

struct record_reader cli_reader(struct cli *cli)
{
    return (struct record_reader){.store = cli->store,
                                  .size_limit = cli->size_limit,
                                  .format = cli->from,
                                  .encoding = cli->encoding,
                                  .fields = cli->fields,
                                  .table = &cli->table,
                                  .slurm = &cli->slurm,
                                  .names = &cli->names,
                                  .cut = cli->cut,
                                  .allow_empty = cli->allow_empty,
                                  .keep_flux_keys = cli->keep_flux_keys,
                                  .warn_of_scheduling = warns_of_scheduling(cli),
                                  .on_damage = note_damage,
                                  .before_waiting = flush_output,
                                  .context = cli};
}

static void end_reading(struct cli *cli, const struct record_reader *reader)
{
    cli->unopened = reader->unopened;
    cli->warned_of_scheduling = !reader->warn_of_scheduling;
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

NAMED_VECTOR(origins, struct origin);

static bool list_origins(const struct cli *cli, const char *const *paths, size_t count,
                         struct origins *origins, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        PUSH(*origins, origin_of(paths[i]));
    if (count)
        return true;
    PUSH(*origins, origin_of("-"));
    return cli_expect_stdin(cli, err);
}

/* A command's takers of sets and of documents get the cli too. */
struct call {
    struct cli *cli;
    set_fn *set;
    document_fn *document;
    void *context;
};

static bool call_with_set(void *context, const struct rset *set, struct error *err)
{
    const struct call *call = context;

    return call->set(call->cli, call->context, set, err);
}

static bool call_with_document(void *context, const struct document *document, struct error *err)
{
    const struct call *call = context;

    return call->document(call->cli, call->context, document, err);
}

static struct record_takers bind_takers(struct cli *cli, const struct takers *takers,
                                        struct call *call)
{
    *call = (struct call){.cli = cli, .set = takers->set, .context = takers->context};
    return (struct record_takers){.set = takers->set ? call_with_set : NULL,
                                  .set_context = call,
                                  .keep_sets = takers->keep_sets,
                                  .keep_first = takers->keep_first,
                                  .job = takers->job,
                                  .sample = takers->sample,
                                  .document = takers->document,
                                  .context = takers->context,
                                  .past_sets_are_jobs = takers->past_sets_are_jobs,
                                  .waiting_jobs = takers->waiting_jobs,
                                  .queue_is_jobs = takers->queue_is_jobs};
}

bool cli_each_record_of(struct cli *cli, const char *const *paths, size_t count,
                        const struct takers *takers, struct file_facts *facts, struct error *err)
{
    SCOPED struct origins origins = {0};
    struct record_reader reader = cli_reader(cli);
    struct call call;
    const struct record_takers bound = bind_takers(cli, takers, &call);

    if (!list_origins(cli, paths, count, &origins, err))
        return false;
    if (takers->needs_all)
        reader.on_damage = NULL;
    reader.replicas = takers->replicas;
    const bool ok = records_read(&reader, origins.at, origins.len, &bound, facts, err);

    end_reading(cli, &reader);
    return ok;
}

struct trace_calls {
    struct cli *cli;
    const struct trace_takers *traces;
    struct call *calls; /* one for each file */
};

static struct record_takers bind_file(void *context, size_t file)
{
    const struct trace_calls *all = context;
    const struct takers takers = all->traces->takers_of(all->traces->context, file);
    struct record_takers bound = bind_takers(all->cli, &takers, &all->calls[file]);

    bound.begin = all->traces->begin;
    bound.end = all->traces->end;
    return bound;
}

bool cli_each_trace(struct cli *cli, const char *const *paths, size_t count,
                    const struct trace_takers *traces, struct error *err)
{
    SCOPED struct origins origins = {0};
    struct record_reader reader = cli_reader(cli);

    if (!list_origins(cli, paths, count, &origins, err))
        return false;
    struct trace_calls all = {cli, traces, memory_array(origins.len, sizeof(struct call))};
    const bool ok = records_read_apart(&reader, origins.at, origins.len, bind_file, &all, err);

    end_reading(cli, &reader);
    free(all.calls);
    return ok;
}

bool cli_each_document(struct cli *cli, const char *path, enum input_kind kind, document_fn *each,
                       void *context, bool *any, struct error *err)
{
    struct record_reader reader = cli_reader(cli);
    struct file_reader file = file_reader_create(&reader, origin_of(path));
    struct call call = {.cli = cli, .document = each, .context = context};

    reader.on_damage = NULL;
    const bool ok = file_reader_each(&file, kind, call_with_document, &call, err);

    *any = file.sound_documents > 0;
    file_reader_destroy(&file);
    return ok;
}

bool cli_each_set(struct cli *cli, const char *const *paths, size_t count, bool keep, set_fn *each,
                  void *context, struct error *err)
{
    const struct takers takers = {
        .set = each, .context = context, .keep_sets = keep, .needs_all = true};
    struct file_facts facts;

    return cli_each_record_of(cli, paths, count, &takers, &facts, err);
}

bool cli_each_sound_set(struct cli *cli, const char *const *paths, size_t count, bool keep,
                        set_fn *each, void *context, struct error *err)
{
    const struct takers takers = {.set = each, .context = context, .keep_sets = keep};
    struct file_facts facts;

    return cli_each_record_of(cli, paths, count, &takers, &facts, err);
}

bool cli_each_input(struct cli *cli, size_t first, set_fn *each, void *context, struct error *err)
{
    size_t count = cli->operands.len - first;

    return cli_each_sound_set(cli, count ? cli->operands.at + first : NULL, count, false, each,
                              context, err);
}

bool cli_each_sample(struct cli *cli, const char *path, sample_fn *each, void *context,
                     struct error *err)
{
    const struct record_takers takers = {.sample = each, .context = context};
    const struct origin origin = origin_of(path);
    struct record_reader reader = cli_reader(cli);
    struct file_facts facts;

    reader.format = NULL;
    return records_read(&reader, &origin, 1, &takers, &facts, err);
}

struct kept_jobs {
    struct store *store;
    struct job_list *jobs;
};

static bool keep_job(void *context, const struct trace *trace, const struct job *job,
                     struct error *err)
{
    const struct kept_jobs *kept = context;

    (void)trace, (void)err;
    PUSH(*kept->jobs, job_keep(kept->store, job));
    return true;
}

static bool load_jobs(struct cli *cli, const char *const *paths, size_t count, bool waiting_jobs,
                      struct job_list *jobs, struct trace *trace, struct error *err)
{
    struct kept_jobs kept = {cli->store, jobs};
    const struct takers takers = {.job = keep_job, .context = &kept, .waiting_jobs = waiting_jobs};
    struct file_facts facts;

    if (!cli_each_record_of(cli, paths, count, &takers, &facts, err))
        return false;
    *trace = facts.trace;
    return true;
}

bool cli_load_jobs(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                   struct trace *trace, struct error *err)
{
    return load_jobs(cli, paths, count, false, jobs, trace, err);
}

bool cli_load_queue(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                    struct trace *trace, struct error *err)
{
    return load_jobs(cli, paths, count, true, jobs, trace, err);
}
