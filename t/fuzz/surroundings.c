/* What the commands find around them: a pool's file, a job's environment, the kernel's files. */
#include "bind/via_wire.h"
#include "formats/infiniband/name_map.h"
#include "formats/job_env.h"
#include "formats/launchers/local_ranks.h"
#include "fuzz.h"
#include "hardware/visible.h"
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

/* Only those of schedulers, launchers and GPUs, so that an input cannot steer hwloc or the loader.
 */
static bool is_job_variable(struct text line)
{
    static const char starts[] = "SLURM_ SLURMD_TRES PBS_ LSB_ FLUX_ CUDA_ ROCR_ HIP_ ZE_ GPU_ OMP "
                                 "MV2_ MPI_ PALS_ PMI_ LOCAL_ RANK= GROUP_RANK= TORCH";
    struct text start;

    for (struct text rest = text_of(starts); text_word(&rest, &start);)
        if (line.len > start.len && memcmp(line.at, start.at, start.len) == 0)
            return true;
    return false;
}

/* The input is lines of NAME=VALUE, and then the files that they name. */
static bool in_environment(const struct trial *trial, bool (*run)(const struct trial *trial))
{
    static char host[] = "SLURMD_NODENAME=n1", machine[] = "HWLOC_SYNTHETIC=pack:2 core:2 pu:2",
                components[] = "HWLOC_COMPONENTS=synthetic,stop";
    SCOPED VECTOR(char *) variables = {0};
    char **const own = environ;
    struct arena arena = {0};
    struct text line;

    for (struct text rest = scratch_unpack(trial->text); text_line(&rest, &line);)
        if (is_job_variable(line))
            PUSH(variables, arena_copy(&arena, line.at, line.len));
    PUSH(variables, host);
    PUSH(variables, machine);
    PUSH(variables, components);
    PUSH(variables, NULL);
    environ = variables.at;
    const bool ok = run(trial);

    environ = own;
    arena_free(&arena);
    return ok;
}

static bool read_job(const struct trial *trial)
{
    struct reading reading = {.store = trial->store};
    const struct job_env env = {&reading, trial->store, .size_limit = 1 << 20};

    job_env_id(trial->store);
    const bool ok = job_env_read(&env, trial->err);

    for (size_t i = 0; ok && i < reading.sets.len; i++)
        check_set(trial, reading.sets.at[i]);
    memory_release(&reading.sets);
    return ok;
}

static bool try_environment(const struct trial *trial)
{
    return in_environment(trial, read_job);
}

static bool read_ranks(const struct trial *trial)
{
    const struct gpu_variables variables = gpu_variables_get(trial->store);
    const struct node node = example_set(trial->store)->runs[0].node;
    SCOPED struct local_ranks ranks = {0};
    const struct idset *gpus;

    gpus_left_visible(trial->store, node.profile, &variables, &gpus, trial->err);
    if (!local_ranks_find(trial->store, 0, &ranks, trial->err))
        return false;
    VECTOR_EACH (const struct local_rank, own, ranks)
        EXPECT(own->rank < own->size, "a rank lies past the last");
    return ranks.len;
}

static bool try_ranks(const struct trial *trial)
{
    return in_environment(trial, read_ranks);
}

/* A node-name map, and then the file fabric that it is applied to. */
static bool try_names(const struct trial *trial)
{
    struct name_map names = {0};
    struct record_reader reader = {.store = trial->store, .size_limit = 1 << 20, .names = &names};
    const struct origin fabric = origin_of("fabric");

    scratch_write("names", scratch_unpack(trial->text));
    const bool ok = name_map_read(&names, "names", reader.size_limit, NULL, trial->err) &&
                    check_sets_of(trial, &reader, &fabric);

    name_map_free(&names);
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
    {"replay", try_replay},
    {"ranks", try_ranks},
    {"node-names", try_names},
    {"free", try_free},
    {"status", try_status},
    {"explain", try_explain},
    {"sysfs", try_sysfs},
    {"processes", try_processes},
    {0},
};
