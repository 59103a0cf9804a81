/* The sources of counters, and what they read with. A source is one file in this folder and one
 * row in table.c. */
#ifndef RSETS_SAMPLES_SOURCES_SOURCE_H
#define RSETS_SAMPLES_SOURCES_SOURCE_H

#include "samples/sample.h"

/* The files of one machine. All paths are relative to its root: "proc/stat". */
struct probe;
struct rset;

struct probe_settings {
    const char *root;   /* of a recorded tree, or NULL for this machine */
    const char *cgroup; /* whose use to report, as a path within the hierarchy; NULL for our own */
    bool repeats;       /* there will be more than one sample */

    /* The job that is sampled, or NULL; "" if it has no id. Our own cgroup is then reported only if
     * it is named for that job: by its id, or by the SLUID that Slurm may use instead. */
    const char *job, *sluid;

    /* For the fabric: whose share of the ports to read, and the ADAPTER[/PORT] that leads to it.
     * Either may be NULL. */
    const struct rset *set;
    const char *adapter;
};

struct probe *probe_create(struct store *store, const struct probe_settings *settings,
                           struct error *err);
void probe_destroy(struct probe *probe);

struct store *probe_store(const struct probe *probe);
const struct probe_settings *probe_settings(const struct probe *probe);

/* An atom, for a path or a resource. */
PRINTF_LIKE(2) const char *probe_format(struct probe *probe, const char *format, ...);

/* The names in a folder that match a shell pattern, as atoms in natural order, and then NULL. */
const char *const *probe_list(struct probe *probe, const char *folder, const char *pattern);

/* Whether any of the lists would be different now. */
bool probe_outdated(struct probe *probe);

/* Precedes the reads of each sample, which then see the files that have taken the place of others.
 */
void probe_begin_sample(struct probe *probe);

/* The trimmed content of a file that is read once, as an atom. NULL if it cannot be read. */
const char *probe_text(struct probe *probe, const char *path);

/* Where a symbolic link leads in the end, relative to the root, as an atom. Else NULL. */
const char *probe_resolve(struct probe *probe, const char *path);

/* A file that stays open until the probe is destroyed. NULL if it cannot be opened. */
struct probe_file *probe_open(struct probe *probe, const char *path);

/* Its content now, valid until the probe next reads. at is NULL if it cannot be read. */
struct text probe_read(struct probe *probe, struct probe_file *file);

/* The one whole number in it now. False if it holds anything else, or file is NULL. */
bool probe_count(struct probe *probe, struct probe_file *file, uint64_t *count);

/* Whether the last read of the file said that the device has no such value, as opposed to failing.
 * That is never so once the file has given a number. True of NULL. */
bool probe_unsupported(const struct probe_file *file);

/* A value for a part that has no such counter, where UNKNOWN is for one that could not be read. */
#define UNSUPPORTED (-(long double)INFINITY)

/* Leaves the UNSUPPORTED values out, so that the other parts still have a sum. If there are no
 * others, they become UNKNOWN. A source that puts one calls this when the series is complete. */
void series_drop_unsupported(struct series *series);

/* A file that holds one number. */
struct watch {
    const char *path, *resource;
    struct sample_metric metric;
    long double scale;  /* to the metric's unit; 0 means 1 */
    uint64_t saturated; /* the number that it sticks at, or 0 */
};

/* Has the file read for every sample, if it exists, and says whether it does. Files of one metric
 * and resource add up. */
bool probe_watch(struct probe *probe, const struct watch *watch);

/* Adds the watched files' values. */
void probe_read_watched(struct probe *probe, struct sample *sample);

struct counter_source {
    const char *name, *summary;
    size_t state_size; /* it starts zeroed */

    /* False if the machine has no such thing. Each source has a probe of its own. It is opened anew
     * now and then while it is absent, and when that probe is outdated, so it should put nothing
     * but atoms in the store. */
    bool (*open)(void *state, struct probe *probe);

    /* In place of open, for a source that reaches beyond the machine. Such a one is read only if it
     * is named, and is started once. */
    bool (*start)(void *state, struct probe *probe, struct error *err);

    /* Adds its values. NULL for a source that only watches files. */
    void (*read)(void *state, struct probe *probe, struct sample *sample);

    /* Called whatever open or start said. May be NULL. */
    void (*close)(void *state);
};

/* Ends with NULL. */
extern const struct counter_source *const counter_sources[];

extern const struct counter_source fabric_source;

#endif
