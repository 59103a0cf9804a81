#include "samples/sources/sampler.h"

#include "base/datetime.h"
#include "base/hint.h"

#include <stdlib.h>
#include <unistd.h>

enum { RESCAN_SAMPLES = 60, RESCAN_SECONDS = 60 };

enum choice { UNNAMED, NAMED, LEFT_OUT };

struct row {
    const struct counter_source *source;
    enum choice choice;
    struct probe *probe; /* both are NULL unless the source is present */
    void *state;
};

struct sampler {
    struct probe *probe, *self;
    struct probe_file *own_memory;
    VECTOR(struct row) rows;
    const char *node;
    double scanned; /* when it last looked for devices */
    unsigned samples_since;
};

static struct row *row_named(struct sampler *sampler, struct text name, struct error *err)
{
    for (size_t i = 0; i < sampler->rows.len; i++)
        if (text_is(name, sampler->rows.at[i].source->name))
            return &sampler->rows.at[i];
    error_set(err, ERROR_UNKNOWN, "no source is called \"%.*s\"%s", SHOWN(name),
              hint(HINT_SOURCE_NAMES));
    return NULL;
}

static bool choose_sources(struct sampler *sampler, const char *list, struct error *err)
{
    struct text name;
    bool any_named = false;

    for (const struct counter_source *const *source = counter_sources; *source; source++)
        PUSH(sampler->rows, (struct row){.source = *source});
    if (!list)
        return true;
    for (struct text rest = text_of(list); text_split(&rest, ',', &name);) {
        name = text_trim(name);
        const bool minus = text_starts(name, "-");
        struct row *row = row_named(sampler, text_from(name, minus), err);

        if (!row)
            return false;
        row->choice = minus || row->choice == LEFT_OUT ? LEFT_OUT : NAMED;
        any_named = any_named || !minus;
    }
    for (size_t i = 0; any_named && i < sampler->rows.len; i++)
        if (sampler->rows.at[i].choice == UNNAMED)
            sampler->rows.at[i].choice = LEFT_OUT;
    return true;
}

static void close_source(struct row *row)
{
    if (row->state && row->source->close)
        row->source->close(row->state);
    free(row->state);
    probe_destroy(row->probe);
    row->state = NULL;
    row->probe = NULL;
}

static void open_source(struct sampler *sampler, struct row *row)
{
    struct error ignored = {0};

    close_source(row);
    row->probe =
        probe_create(probe_store(sampler->probe), probe_settings(sampler->probe), &ignored);
    if (!row->probe)
        return;
    row->state = memory_array(1, GREATER(row->source->state_size, 1));
    if (!row->source->open(row->state, row->probe))
        close_source(row);
}

static void scan(struct sampler *sampler)
{
    VECTOR_EACH (struct row, row, sampler->rows)
        if (row->source->open && row->choice != LEFT_OUT &&
            (!row->state || probe_outdated(row->probe)))
            open_source(sampler, row);
    sampler->scanned = clock_seconds(CLOCK_MONOTONIC);
    sampler->samples_since = 0;
}

static bool start_named(struct sampler *sampler, struct error *err)
{
    const struct probe_settings *settings = probe_settings(sampler->probe);

    VECTOR_EACH (struct row, row, sampler->rows) {
        if (!row->source->start || row->choice != NAMED || settings->root)
            continue;
        row->probe = probe_create(probe_store(sampler->probe), settings, err);
        row->state = memory_array(1, GREATER(row->source->state_size, 1));
        if (!row->probe || !row->source->start(row->state, row->probe, err))
            return FAIL_IN(err, "the source %s: ", row->source->name);
    }
    return true;
}

static bool check_named(const struct sampler *sampler, struct error *err)
{
    const struct probe_settings *settings = probe_settings(sampler->probe);
    const char *root = settings->root;

    VECTOR_EACH (const struct row, row, sampler->rows) {
        if (row->state || row->choice == LEFT_OUT)
            continue;
        if (settings->cgroup && string_is(row->source->name, "cgroup"))
            return FAIL(err, "cannot read the cgroup %s; give its path as /proc/PID/cgroup does",
                        settings->cgroup);
        if (row->choice == NAMED && settings->job && string_is(row->source->name, "cgroup"))
            return FAIL(err, "the caller's cgroup is not known to be the job's%s",
                        hint(HINT_CGROUP));
        if (row->choice == NAMED && root)
            return FAIL(err, "the source %s is absent or unreadable in %s%s", row->source->name,
                        root, hint(HINT_SOURCE_NAMES));
        if (row->choice == NAMED)
            return FAIL(err, "the source %s is absent or unreadable on this machine%s",
                        row->source->name, hint(HINT_SOURCE_NAMES));
    }
    return true;
}

struct sampler *sampler_create(struct store *store, const struct sampler_settings *settings,
                               struct error *err)
{
    struct sampler *sampler = memory_array(1, sizeof *sampler);

    if (choose_sources(sampler, settings->sources, err) &&
        (sampler->self = probe_create(store, &(struct probe_settings){0}, err)) &&
        (sampler->probe = probe_create(store, &settings->probe, err))) {
        sampler->node = atom_of(store, "node");
        sampler->own_memory = probe_open(sampler->self, "proc/self/statm");
        scan(sampler);
        if (start_named(sampler, err) && check_named(sampler, err))
            return sampler;
    }
    sampler_destroy(sampler);
    return NULL;
}

void sampler_destroy(struct sampler *sampler)
{
    if (!sampler)
        return;
    for (size_t i = 0; i < sampler->rows.len; i++)
        close_source(&sampler->rows.at[i]);
    memory_release(&sampler->rows);
    probe_destroy(sampler->probe);
    probe_destroy(sampler->self);
    free(sampler);
}

bool sampler_reads(const struct sampler *sampler, const struct counter_source *source)
{
    for (size_t i = 0; i < sampler->rows.len; i++)
        if (sampler->rows.at[i].state && (!source || sampler->rows.at[i].source == source))
            return true;
    return false;
}

bool sampler_reads_host(const struct sampler *sampler)
{
    VECTOR_EACH (const struct row, row, sampler->rows)
        if (row->state && row->source != &fabric_source)
            return true;
    return false;
}

const char *sampler_recorded_host(struct sampler *sampler)
{
    if (!probe_settings(sampler->probe)->root)
        return NULL;
    /* hwloc-gather-topology notes the name here, and discovery goes by it. */
    const char *notes = probe_text(sampler->probe, "proc/hwloc-nofile-info");
    const char *name = probe_text(sampler->probe, "proc/sys/kernel/hostname");
    struct text line, word;

    for (struct text rest = text_of(notes ? notes : ""); text_split(&rest, '\n', &line);)
        if (text_word(&line, &word) && text_is(word, "HostName:") && text_word(&line, &word))
            return atom(probe_store(sampler->probe), word);
    return name && name[0] ? name : NULL;
}

static long double resident_bytes(struct sampler *sampler)
{
    struct text rest = probe_read(sampler->self, sampler->own_memory), word;
    uint64_t pages;

    if (!rest.at || !text_word(&rest, &word) || !text_word(&rest, &word) ||
        !text_to_u64(word, &pages))
        return UNKNOWN;
    return (long double)pages * (long double)sysconf(_SC_PAGESIZE);
}

static void add_cost(struct sampler *sampler, struct sample *sample)
{
    const struct {
        struct sample_metric metric;
        long double value;
    } costs[] = {
        {{.name = "sampler_cpu", .unit = "s", .kind = SERIES_COUNTER},
         clock_seconds(CLOCK_PROCESS_CPUTIME_ID)},
        {{.name = "sampler_duration", .unit = "s"}, clock_seconds(CLOCK_MONOTONIC) - sample->clock},
        {{.name = "sampler_memory", .unit = "B"}, resident_bytes(sampler)},
    };

    for (size_t i = 0; i < COUNT_OF(costs); i++)
        sample_put(sample, sample_add_series(sample, &costs[i].metric), sampler->node,
                   costs[i].value);
}

void sampler_read(struct sampler *sampler, struct sample *sample)
{
    if (sampler->samples_since++ == RESCAN_SAMPLES ||
        clock_seconds(CLOCK_MONOTONIC) - sampler->scanned > RESCAN_SECONDS)
        scan(sampler);
    sample_clear(sample);
    sample->time = clock_seconds(CLOCK_REALTIME);
    sample->clock = clock_seconds(CLOCK_MONOTONIC);
    VECTOR_EACH (const struct row, row, sampler->rows) {
        if (!row->state)
            continue;
        probe_begin_sample(row->probe);
        if (row->source->read)
            row->source->read(row->state, row->probe, sample);
        probe_read_watched(row->probe, sample);
    }
    add_cost(sampler, sample);
}
