/* What the fuzz targets share. A target feeds one input to a parser, checks what comes out, and
 * says whether the parser took it. A broken property aborts. */
#ifndef RSETS_FUZZ_H
#define RSETS_FUZZ_H

#include "cli/cli.h"
#include "formats/records.h"

/* One execution. It runs in an empty folder, and the library can open nothing outside that. */
struct trial {
    struct text text;   /* has no byte after it, so that ASan sees a read past the end */
    const char *string; /* the same, up to its first NUL */
    uint64_t hash;      /* of the text, for a target's choices */
    struct store *store;
    struct error *err;
};

struct target {
    const char *name;
    bool (*run)(const struct trial *trial);
};

/* Each ends with a zeroed row. Every readable format is a target too, by its own name. */
extern const struct target syntax_targets[], language_targets[], surrounding_targets[];

/* With format NULL, it is told by content. */
bool try_format(const struct trial *trial, const struct format *format);

/* Each takes a bundle. */
bool try_site(const struct trial *trial);
bool try_replay(const struct trial *trial);
bool try_free(const struct trial *trial);
bool try_status(const struct trial *trial);
bool try_explain(const struct trial *trial);
bool try_sysfs(const struct trial *trial);
bool try_processes(const struct trial *trial);

PRINTF_LIKE(1) _Noreturn void broken(const char *format, ...);
#define EXPECT(condition, ...) ((condition) ? (void)0 : broken(__VA_ARGS__))
void expect_same(const char *what, struct text first, struct text second);

/* A collect hook that only requires a message. */
void ignore_fault(void *context, struct error *err);

/* A command's state, as it is without options. */
struct cli plain_cli(struct store *store);

/* A small cluster with a bit of everything. */
const struct rset *example_set(struct store *store);

/* All that one file holds. Starts zeroed. */
struct records {
    struct set_list sets;
    struct job_list jobs;
    struct trace trace;
    VECTOR(struct sample) samples;
};

/* After a failure it has those that came before the fault. */
bool records_load(struct store *store, const char *path, const struct format *format, bool strict,
                  struct records *records, struct error *err);
void records_free(struct records *records);

/* Whether it is cheap to spell out resource by resource. */
bool is_small(const struct rset *set);

/* The properties of whatever was read. */
void check_set(const struct trial *trial, const struct rset *set);
bool check_sets_of(const struct trial *trial, struct record_reader *reader,
                   const struct origin *origin);
void check_records(const struct trial *trial, struct records *records);

/* Each puts the replayed jobs in place of those of records. cluster and site may be NULL. */
struct site;
bool replay_jobs(const struct trial *trial, const struct rset *cluster, struct site *site,
                 struct records *records);
bool replay_on_example(const struct trial *trial, struct records *records);

void scratch_create(void);
void scratch_enter(void);
void scratch_leave(void); /* empties it */
void scratch_write(const char *path, struct text content);

/* Writes the files of a bundle, in which a line "==> PATH <==" starts each, as head(1) prints
 * them. "==> PATH -> TARGET <==" is a link. Returns what comes before the first. */
struct text scratch_unpack(struct text bundle);

#endif
