/* What the commands find around them: a pool's file, a job's environment, the kernel's files. */
#include "bind/via_wire.h"
#include "formats/job_env.h"
#include "fuzz.h"
#include "io/mount_table.h"
#include "samples/sources/sampler.h"
#include "sets/model/sealed.h"
#include "sets/place/pool_ledger.h"

#include <unistd.h>

static bool try_ledger(const struct trial *trial)
{
    struct cli cli = plain_cli(trial->store);
    struct ledger ledger = {0};

    scratch_write("pool", trial->text);
    bool ok = ledger_read(trial->store, "pool", 1, &ledger, cli.size_limit);

    if (!ok) {
        const struct rset *set = cli_load_set(&cli, "pool", trial->err);

        ok = set && ledger_of_set(trial->store, set, 1, &ledger, trial->err);
    }
    ok = ok && ledger.leases.len && ledger_total(trial->store, &ledger, trial->err);
    VECTOR_EACH (struct lease, lease, ledger.leases)
        lease->ended = true;
    ok = ok && ledger_end_leases(trial->store, &ledger, trial->err);
    const struct rset *rest = ok ? rset_unseal(trial->store, ledger.free, trial->err) : NULL;

    if (rest)
        check_set(trial, rest);
    ledger_free(&ledger);
    return ok;
}

/* Only the schedulers' variables, so that an input cannot steer hwloc or the loader. */
static bool is_batch_variable(struct text line)
{
    return text_starts(line, "SLURM_") || text_starts(line, "PBS_") || text_starts(line, "LSB_") ||
           text_starts(line, "FLUX_") || text_starts(line, "CUDA_VISIBLE_DEVICES=");
}

/* Lines of NAME=VALUE, and then the files that they name. */
static bool try_environment(const struct trial *trial)
{
    static char host[] = "SLURMD_NODENAME=n1", machine[] = "HWLOC_SYNTHETIC=pack:2 core:2 pu:2",
                components[] = "HWLOC_COMPONENTS=synthetic,stop";
    SCOPED VECTOR(char *) variables = {0};
    struct reading reading = {.store = trial->store};
    const struct job_env env = {&reading, trial->store, .size_limit = 1 << 20};
    char **const own = environ;
    struct arena arena = {0};
    struct text line;

    for (struct text rest = scratch_unpack(trial->text); text_line(&rest, &line);)
        if (is_batch_variable(line))
            PUSH(variables, arena_copy(&arena, line.at, line.len));
    PUSH(variables, host);
    PUSH(variables, machine);
    PUSH(variables, components);
    PUSH(variables, NULL);
    environ = variables.at;
    job_env_id(trial->store);
    const bool ok = job_env_read(&env, trial->err);

    environ = own;
    for (size_t i = 0; ok && i < reading.sets.len; i++)
        check_set(trial, reading.sets.at[i]);
    memory_release(&reading.sets);
    arena_free(&arena);
    return ok;
}

static bool try_mounts(const struct trial *trial)
{
    struct mount_row row;

    if (!mount_row_parse(trial->text, true, &row) && !mount_row_parse(trial->text, false, &row))
        return false;
    mount_unescape(trial->store, row.point);
    mount_unescape(trial->store, row.source);
    mount_unescape(trial->store, row.root);
    return true;
}

/* A bundle of files, as a recorded machine. NVML is a library, and reads none. */
static bool try_counters(const struct trial *trial)
{
    const struct sampler_settings settings = {.probe.root = ".", .sources = "-nvml"};
    struct sample sample = sample_blank(trial->store);

    scratch_unpack(trial->text);
    struct sampler *sampler = sampler_create(trial->store, &settings, trial->err);
    const bool any = sampler && sampler_reads(sampler, NULL);

    if (any) {
        sampler_recorded_host(sampler);
        sampler_read(sampler, &sample);
        sample.host = atom_of(trial->store, "n1");
        sample.time = sample.clock = 1767225600;
        check_records(trial, &(struct records){.samples = {&sample, 1, 1}});
    }
    sampler_destroy(sampler);
    sample_release(&sample);
    return any;
}

/* Writes down what an rbind makes of bytes that arrive in pieces of a size. */
static size_t hear_launch(struct text text, bool as_orders, size_t piece, struct buffer *log)
{
    SCOPED struct buffer heard = {0};
    struct wire_message message;
    size_t count = 0;

    for (size_t at = 0; at < text.len; at += piece) {
        put_bytes(&heard, text.at + at, LESSER(piece, text.len - at));
        struct text rest = buffer_text(&heard), before = text_of("");

        for (; as_orders && take_order(&rest, &message); count++)
            put_order(log, message.kind, message.bytes);
        for (; !as_orders && take_report(&rest, "id", &before, &message); count++) {
            put_text(log, before);
            put_report(log, "taken", message.kind, message.number);
        }
        put_text(log, before);
        buffer_drop(&heard, heard.len - rest.len);
    }
    put_text(log, buffer_text(&heard));
    return count;
}

/* How a launcher cuts the stream must not matter. */
static size_t check_pieces(const struct trial *trial, bool as_orders)
{
    SCOPED struct buffer whole = {0};
    SCOPED struct buffer cut = {0};
    const size_t count = hear_launch(trial->text, as_orders, trial->text.len, &whole);

    hear_launch(trial->text, as_orders, 1 + trial->hash % 7, &cut);
    expect_same("a launch's stream", buffer_text(&whole), buffer_text(&cut));
    return count;
}

static bool try_launch(const struct trial *trial)
{
    const size_t orders = check_pieces(trial, true), reports = check_pieces(trial, false);

    return orders || reports;
}

const struct target surrounding_targets[] = {
    {"ledger", try_ledger},
    {"environment", try_environment},
    {"mounts", try_mounts},
    {"counters", try_counters},
    {"launch", try_launch},
    {"site", try_site},
    {0},
};
