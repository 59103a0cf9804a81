/* What a format is. Each has a file of its own, and a row in table.h. */
#ifndef RSETS_FORMATS_FORMAT_H
#define RSETS_FORMATS_FORMAT_H

#include "formats/table.h"
#include "io/input.h"
#include "jobs/trace.h"
#include "samples/sample.h"
#include "sets/algebra/gpu_numbering.h"
#include "sets/compare/cut.h"
#include "sets/edit/relabel.h"
#include "sets/model/live.h"

struct reading {
    struct store *store;
    bool strict; /* for rvalidate, with err->collect set: what is only tolerated is a fault */
    VECTOR(const struct rset *) sets; /* a reader adds what the document holds */
    struct cut *cut;              /* takes the signs that a text is cut off; NULL if nobody asks */
    struct live *live;            /* takes load and allocations; NULL if nobody asks */
    struct slurm_site *slurm;     /* says what Slurm's GPU ids mean; may be NULL */
    const struct name_map *names; /* for the devices of a fabric; may be NULL */
    bool all_reservations;        /* also those that have not begun, or have no nodes, give a set */
    bool has_past_jobs;           /* set by a reader: the document lists jobs that are over */
    bool list_has_sets;           /* an earlier part of this JSON list gave one */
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
    const char *cluster_name;  /* may be NULL */
    struct node sampled;       /* the host of the sample at hand; its profile may be NULL */
    uint64_t size_limit;       /* the most bytes for one set; 0 for any number */

    /* writer.c sets these for each record. */
    struct output *output; /* whose buffer is written to; NULL if the text stays in memory */
    uint64_t start;        /* of the record, as writing_position counts */
};

/* A format that spells out each node asks this as it goes, so that it gives up before memory does.
 */
bool writing_fits(const struct writing *writing, uint64_t bytes, struct error *err);

/* Where the end of out is in the whole output. */
uint64_t writing_position(const struct writing *writing, const struct buffer *out);

/* A format whose text is far longer than the set calls this as it goes. It asks writing_fits, and
 * may take all but the last byte from out, which must be the buffer that the format was given. */
bool writing_drain(const struct writing *writing, struct buffer *out, struct error *err);

/* How a format of jobs is read and written. Each file read, and each output, has a zeroed state of
 * its own, of the size given. */
struct job_format {
    size_t reader_size;

    /* Gets each JSON object of the file, or its text in parts of whole lines. Errors are placed by
     * their offset in the document, and do not name the file. */
    bool (*read)(void *state, struct job_reading *reading, const struct document *document,
                 struct error *err);

    /* At the end of the file, hands over the jobs held back. An error's message gives its line. */
    bool (*finish)(void *state, struct job_reading *reading, struct error *err);
    void (*release)(void *state); /* frees what the reader's state holds */

    size_t writer_size;

    /* Appends whole lines, or holds the job back. Called once more at the end, with job NULL, when
     * it must free what its state holds. */
    bool (*write)(void *state, const struct trace *trace, const struct job *job, struct buffer *out,
                  struct error *err);

    /* Before that last call, writes the jobs that were held back. May be NULL. */
    bool (*write_held)(void *state, const struct writing *writing, struct buffer *out,
                       struct error *err);
};

/* The same for a format of samples. */
struct sample_format {
    size_t reader_size;
    bool (*read)(void *state, struct sample_reading *reading, const struct document *document,
                 struct error *err);
    void (*release)(void *state);

    size_t writer_size;
    bool (*start)(void *state, const struct writing *writing, struct error *err); /* may be NULL */
    bool (*write)(void *state, const struct sample *sample, struct buffer *out, struct error *err);
    bool latest_only; /* it holds one sample of each host, and writes at the end */
};

enum record_kind { RECORDS_NONE, RECORDS_SETS, RECORDS_JOBS, RECORDS_SAMPLES, RECORD_KIND_COUNT };

/* "sets", "jobs", "samples" */
extern const char *const record_kind_names[RECORD_KIND_COUNT];

struct format {
    const char *name, *summary;
    enum input_kind input;

    /* Whether the document is in this format, by its content. NULL if it cannot be read. With
     * INPUT_LINES it is given the first part, which is 64 kB or more, or the whole file. */
    bool (*recognises)(const struct document *document);

    /* Errors are placed by their offset in the document, and do not name the file. */
    bool (*read)(struct reading *reading, const struct document *document, struct error *err);

    /* For a scheduler's listing that also has jobs without a set. Hands over all its jobs, in place
     * of the sets, after read has succeeded. May be NULL. */
    bool (*read_as_jobs)(struct job_reading *reading, const struct document *document,
                         struct error *err);

    /* Appends whole lines. NULL if it cannot be written. */
    bool (*write)(const struct writing *writing, const struct rset *set, struct buffer *out,
                  struct error *err);

    enum gpu_numbering gpu_ids; /* whose they are in its sets */

    const char *loses; /* what writing drops, for --verbose; NULL if nothing */
    bool stands_alone; /* two outputs in a row are not a sound one */

    /* A scheduler writes it, and copies into it whatever bytes a user called a job. */
    bool has_free_text;

    const char *schema; /* the shipped one for each document, unless read applies it */

    /* read and write are for sets. These are NULL unless the format holds jobs, or samples. */
    const struct job_format *jobs;
    const struct sample_format *samples;
};

#define DECLARE_FORMAT(name) extern const struct format format_##name;
EACH_FORMAT(DECLARE_FORMAT)

extern const struct format format_host_column; /* a hostlist under a header; not in the table */
extern const struct job_format jobs_as_csv;    /* the part of format_csv that is about jobs */

/* Ends with NULL. Documents are tried in this order. */
extern const struct format *const formats[];

/* What reading it gives. RECORDS_NONE if it cannot be read. */
enum record_kind format_reads(const struct format *format);

/* With RECORDS_NONE, whether it can write any kind. */
bool format_writes(const struct format *format, enum record_kind kind);

/* Whether a text that starts so is in a format that is read in parts. */
bool format_in_parts(const struct document *head);

const struct format *format_named(const char *name, bool to_write, struct error *err);
const struct format *format_of(const struct document *document, struct error *err);

/* Reads a set in the native form's JSON. */
bool read_native(struct reading *reading, struct text json, struct error *err);

/* Fails, in strict reading, if the set expires before it starts. */
bool check_times(const struct reading *reading, const struct heading *heading, struct error *err);

/* Adds the set unless it is NULL, and says whether it did. */
bool reading_add(struct reading *reading, const struct rset *set);

/* The text of a file in share/schemas or share/rules, which is built in. Empty if there is none. */
struct text shipped_schema(const char *name);

/* Hands err->collect each way in which the JSON breaks a shipped schema. False if it is not JSON.
 */
bool shipped_schema_check(const char *name, struct text json, struct error *err);

#endif
