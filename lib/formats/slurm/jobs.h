/* What the readers of Slurm's jobs share: from a job's places to its set. */
#ifndef RSETS_FORMATS_SLURM_JOBS_H
#define RSETS_FORMATS_SLURM_JOBS_H

#include "formats/format.h"

/* What a job in some state keeps from other jobs, least first. */
enum job_holding {
    HOLDS_NOTHING,
    HOLDS_ALL_BUT_CPUS, /* memory and GPUs; Slurm gives its CPUs to others */
    HOLDS_ALL,
};

/* What a job has on each of some like nodes. */
struct placement {
    const char *cpu_type; /* "pu" or "core" */
    const struct idset *cpus;
    uint64_t cpu_count; /* where their ids are not known */
    uint64_t mebibytes;
    struct text gres;
};

struct slurm_job {
    struct store *store;
    enum job_holding holding;
    double submit; /* 0 if it is not given */
    struct rset_draft draft;
    struct attr_list attrs;
};

/* Sets an attribute of the set, unless the value is one of Slurm's ways to say nothing. */
void slurm_job_describe(struct slurm_job *job, const char *key, struct text value);

/* Sets billing, gpu_type and tres from what the job was given, or else from what it asked for. */
void slurm_job_describe_tres(struct slurm_job *job, struct text given, struct text asked);
void slurm_job_set_state(struct slurm_job *job, struct text state);

/* Errors of these three have no place. */
bool slurm_job_state_check(struct text state, struct error *err);
bool slurm_job_place(struct slurm_job *job, const struct hostlist *hosts,
                     const struct placement *placement, struct error *err);
bool slurm_job_finish(struct slurm_job *job, struct reading *reading, struct error *err);
void slurm_job_free(struct slurm_job *job);

/* Notes the signs that scontrol's text is cut off after this, its last record. A record that could
 * be read is whole, but those that are cut away may have been about any host. If nobody
 * takes notes, a last line without an end is a warning. */
void slurm_note_cut(struct reading *reading, const struct document *document, struct text record,
                    struct error *err);

/* Adds the empty set if the reading has no more than the sets that it had before. */
bool slurm_jobs_end(struct reading *reading, size_t sets_before, struct error *err);

#endif
