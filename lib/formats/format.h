/* The table of formats that every command reads and writes. A format is one file here, one
 * declaration below and one row in table.c. */
#ifndef RSETS_FORMATS_FORMAT_H
#define RSETS_FORMATS_FORMAT_H

#include "io/input.h"
#include "ops/relabel.h"

struct reading {
    struct store *store;
    bool strict; /* for rvalidate, with err->collect set: what is only tolerated is a fault */
    VECTOR(const struct rset *) sets; /* a reader adds what the document holds */
};

/* What to take off a node's memory before a scheduler is promised it. */
struct memory_margin {
    bool given; /* else the format has its default */
    double percent;
    uint64_t bytes;
};

struct writing {
    struct store *store;
    enum dialect dialect;
    enum partial_cores partial_cores;
    struct memory_margin memory_margin;
    const char *template_path; /* what a format needs beyond the set; may be NULL */
};

struct format {
    const char *name, *summary;
    enum input_kind input;

    /* Whether the document is in this format, by its content. NULL if it cannot be read. */
    bool (*recognises)(const struct document *document);

    /* Errors are placed by their offset in the document, and do not name the file. */
    bool (*read)(struct reading *reading, const struct document *document, struct error *err);

    /* Appends whole lines. NULL if it cannot be written. */
    bool (*write)(const struct writing *writing, const struct rset *set, struct buffer *out,
                  struct error *err);

    const char *loses; /* what writing drops, for --verbose; NULL if nothing */
};

extern const struct format format_rset, format_yaml, format_flux, format_hwloc, format_hostlist;
extern const struct format format_jgf;
extern const struct format format_flux_jgf;
extern const struct format format_treepool;
extern const struct format format_clustercockpit;
extern const struct format format_mt4g;
extern const struct format format_iqm;
extern const struct format format_sys_sage;
extern const struct format format_mt4g_csv;
extern const struct format format_caps_numa_benchmark;
extern const struct format format_cccbench;
extern const struct format format_dot;
extern const struct format format_csv;
extern const struct format format_slurm_nodes_json;
extern const struct format format_slurm_jobs_json;
extern const struct format format_slurm_nodes;
extern const struct format format_slurm_jobs;
extern const struct format format_slurm_conf;
extern const struct format format_gres_conf;
extern const struct format format_topology_conf;
extern const struct format format_pbsnodes;
extern const struct format format_hostfile;
extern const struct format format_machinefile;
extern const struct format format_sshloginfile;
extern const struct format format_taskmap;
extern const struct format format_rankfile;
extern const struct format format_mask_cpu;
extern const struct format format_taskset;
extern const struct format format_env;

/* Ends with NULL. Documents are tried in this order. */
extern const struct format *const formats[];

const struct format *format_named(const char *name, bool to_write, struct error *err);
const struct format *format_of(const struct document *document, struct error *err);

/* Reads a set in the native form's JSON. */
bool read_native(struct reading *reading, struct text json, struct error *err);

/* Fails, in strict reading, if the set expires before it starts. */
bool check_times(const struct reading *reading, const struct heading *heading, struct error *err);

/* Adds the set unless it is NULL, and says whether it did. */
bool reading_add(struct reading *reading, const struct rset *set);

/* The text of a file in share/schemas, which is built in. Empty if there is none. */
struct text shipped_schema(const char *name);

/* Hands err->collect each way in which the JSON breaks a shipped schema. False if it is not JSON.
 */
bool shipped_schema_check(const char *name, struct text json, struct error *err);

#endif
