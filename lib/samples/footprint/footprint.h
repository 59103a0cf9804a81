/* Samples joined to jobs: what each job used. rmetrics(1) gives the rules. */
#ifndef RSETS_SAMPLES_FOOTPRINT_FOOTPRINT_H
#define RSETS_SAMPLES_FOOTPRINT_FOOTPRINT_H

#include "samples/sample.h"
#include "sets/model/rset.h"

/* Any may be UNKNOWN. */
struct holding {
    double threads, gpus, memory;
};

/* What one sample says of one job. It lasts only for the call. */
struct job_slice {
    size_t index;   /* of the job: in the list, or else in order of appearance */
    const char *id; /* an atom; "" if it has none */

    /* Both have the sample's heading, with the job's id. own has the values that count this job's
     * work alone. shared has those that count others' too, undivided: the load of a node, or the
     * energy of a socket, of which it holds a part. A series is in one or the other. */
    const struct sample *own, *shared;

    double seconds;       /* of the sample's span that the job ran; 0 if the span is unknown */
    struct holding held;  /* on this host */
    struct holding share; /* held over what the host has, from 0 to 1 */
    bool whole;           /* it holds the host, or had it alone, so own covers the whole host */
};

typedef void job_slice_fn(void *context, const struct job_slice *slice);

struct footprint_options {
    const struct job_list *jobs; /* NULL: the jobs are those that the samples name */
    const struct rset *cluster;  /* may be NULL */
    struct node others; /* a host that the cluster does not name; the profile may be NULL */
    job_slice_fn *each; /* may be NULL; gets no metric twice for one job, host and time */
    void *context;
};

/* A value is that of one host: the sum or mean over the job's resources there. */
struct footprint_metric {
    const char *name, *unit;
    double minimum, average, maximum;
    double total; /* of a rate, over all hosts and the time covered; else UNKNOWN */
    bool shared;  /* it counts other jobs' work too */
};

/* How the job's resources were told from others', from the most certain to the least. */
enum footprint_basis { BASIS_NONE, BASIS_WHOLE, BASIS_OWN, BASIS_ALONE, BASIS_SHARED, BASIS_COUNT };

enum energy_part { ENERGY_NODE, ENERGY_CPU, ENERGY_DRAM, ENERGY_GPU, ENERGY_PARTS };

enum traffic_kind { TRAFFIC_NET, TRAFFIC_IB, TRAFFIC_FILESYSTEM, TRAFFIC_DISK, TRAFFIC_KINDS };

struct traffic {
    double in, out; /* bytes received or read, and sent or written */
    bool shared;
};

/* What no sample tells is UNKNOWN. */
struct footprint {
    const char *id, *user, *hosts; /* atoms; "" if unknown */
    double start, end;             /* end is UNKNOWN while it runs */
    double seconds;                /* while it runs, up to the last sample */
    double nodes, coverage;
    uint64_t samples;
    enum footprint_basis basis;

    double cpu_efficiency, gpu_utilisation;
    double memory_peak, memory_share;

    double energy, energy_parts[ENERGY_PARTS], energy_coverage;
    bool energy_estimated;

    struct traffic traffic[TRAFFIC_KINDS];
    const struct footprint_metric *metrics; /* by name */
    size_t metric_count;
};

struct footprints {
    const struct footprint *at; /* by job_slice.index, with those that have no samples */
    size_t count;
    size_t unsampled;  /* jobs that no sample tells of */
    uint64_t unjoined; /* samples that belong to no job */
};

struct joiner;

/* store is that of the samples and the cluster. What options points to must outlive the joiner.
 * NULL if a job's hosts or set cannot be read. */
struct joiner *joiner_create(struct store *store, const struct footprint_options *options,
                             struct error *err);
void joiner_destroy(struct joiner *joiner);

/* rated comes from rater_step. */
void joiner_add(struct joiner *joiner, const struct sample *rated);

/* Call it once, after the last sample. The results live in the store. */
struct footprints joiner_finish(struct joiner *joiner);

#endif
