/* For the commands that take more than one kind of record. */
#ifndef RSETS_CLI_RECORDS_H
#define RSETS_CLI_RECORDS_H

#include "cli/cli.h"

/* A file holds one kind, and its first record says which. A kind whose taker is NULL is an error,
 * except that without set the sets are read as jobs. */
struct takers {
    set_fn *set;
    job_fn *job;
    sample_fn *sample;
    void *context;
    bool past_sets_are_jobs; /* so is a file that starts with the set of a job that is over */
    bool needs_all;          /* damage in a history is an error, and is not stepped over */
    bool waiting_jobs;       /* the pending jobs of Slurm's queue, which have no set, go to job */
};

struct file_facts {
    enum record_kind kind;
    struct trace trace;
};

/* Hands each record of one file to its taker. What is made in the store for a set may be freed
 * after the call; what is made for a job or a sample stays. */
bool cli_each_record(struct cli *cli, const char *path, const struct takers *takers,
                     struct file_facts *facts, struct error *err);

/* The same for several files as one stream, or without any for standard input. facts speaks of the
 * jobs of them all. */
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

#endif
