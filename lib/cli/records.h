/* How commands read and write jobs, samples, and more than one kind of record. */
#ifndef RSETS_CLI_RECORDS_H
#define RSETS_CLI_RECORDS_H

#include "cli/cli.h"
#include "formats/records.h"

/* Sees a document whose sets have been taken. */
typedef bool sets_document_fn(void *context, const struct format *format,
                              const struct document *document, struct error *err);

/* cli_load_set, for a file that also says what no set has a place for. */
const struct rset *cli_load_set_seeing(struct cli *cli, const char *path, sets_document_fn *see,
                                       void *context, struct error *err);

/* A file holds one kind, and its first record says which. A kind whose taker is NULL is an error,
 * except that without set the sets are read as jobs. */
struct takers {
    set_fn *set;
    job_fn *job;
    sample_fn *sample;
    sets_document_fn *document; /* may be NULL */
    void *context;
    struct gpu_replicas *replicas; /* with this, Kubernetes' Nodes may come with the jobs */
    bool past_sets_are_jobs;       /* so is a file that starts with the set of a job that is over */
    bool keep_sets;                /* nothing that is made in the store for a set is freed */
    size_t keep_first;             /* the same for only so many first sets of a file */
    bool needs_all;                /* damage in a history is an error, and is not stepped over */
    bool waiting_jobs;  /* the pending jobs of Slurm's queue, which have no set, go to job */
    bool queue_is_jobs; /* a listing of that queue is read as jobs, with the pending ones */
};

/* How the command's options say that files are read, going on past damage in a history. */
struct record_reader cli_reader(struct cli *cli);

/* Takes the arguments of --map, --date-order and --decimal. Each may be NULL. */
bool table_options_parse(struct table_options *options, const char *map, const char *date_order,
                         const char *decimal, struct error *err);

/* Once all input is read: fails if there is a map, and no table took it. */
bool table_options_check_use(const struct table_options *options, struct error *err);

/* At the end of the command: makes it fail if there was damage. Gives the new ok. */
bool cli_end_damage(struct cli *cli, bool ok, struct error *err);

/* records_read for the files, or without any for standard input. */
bool cli_each_record_of(struct cli *cli, const char *const *paths, size_t count,
                        const struct takers *takers, struct file_facts *facts, struct error *err);

/* For files that stand side by side. */
struct trace_takers {
    struct takers (*takers_of)(void *context, size_t file);
    void *context;
    /* For a file of jobs, with the context of its takers. begin comes in the order of the files,
     * though maybe after some of the jobs. end comes after the last of them. */
    bool (*begin)(void *file, struct error *err);
    bool (*end)(void *file, const struct trace *trace, struct error *err);
};

/* Reads each file by itself, or without any standard input. Only a job's start and its end meet
 * across histories, and the job is then of the file that has its end. */
bool cli_each_trace(struct cli *cli, const char *const *paths, size_t count,
                    const struct trace_takers *traces, struct error *err);

/* Keeps the jobs of all the files, or without any of standard input, as one trace. */
bool cli_load_jobs(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                   struct trace *trace, struct error *err);

/* The same, with the pending jobs of squeue --json and scontrol show job, which have no set. */
bool cli_load_queue(struct cli *cli, const char *const *paths, size_t count, struct job_list *jobs,
                    struct trace *trace, struct error *err);

/* Writes a job in the --to format. The format's end is written when the command succeeds. */
bool cli_write_job(struct cli *cli, const struct trace *trace, const struct job *job,
                   struct error *err);

/* In place of any job: the --to format's header, or else the set that stands for no jobs. */
bool cli_write_no_jobs(struct cli *cli, const struct trace *trace, struct error *err);

/* Calls each for every sample of a file that an option names. --from does not apply to it. */
bool cli_each_sample(struct cli *cli, const char *path, sample_fn *each, void *context,
                     struct error *err);

/* Writes a sample in the --to format. */
bool cli_write_sample(struct cli *cli, const struct sample *sample, struct error *err);

/* The same, but it stays in the output's buffer, however large that is. */
bool cli_buffer_sample(struct cli *cli, const struct sample *sample, struct error *err);

#endif
