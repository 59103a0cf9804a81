/* The one way in: from files, descriptors or memory, in any format, to sets, jobs and samples.
 * Nothing is printed. Warnings go to err->warn, and damage to the reader's on_damage. */
#ifndef RSETS_FORMATS_RECORDS_H
#define RSETS_FORMATS_RECORDS_H

#include "formats/file_reader.h"

/* A file holds one kind of record, and its first record says which. A kind whose taker is NULL is
 * an error, except that without set the sets are read as jobs. */
struct record_takers {
    /* The set, and all that the call makes in the store, may be freed after it, unless keep_sets.
     * What is made for a job or a sample stays. */
    bool (*set)(void *set_context, const struct rset *set, struct error *err);
    void *set_context;
    bool keep_sets;
    size_t keep_first; /* the same for only so many first sets of a file */

    job_fn *job;
    sample_fn *sample;
    void *context;           /* for all but set */
    bool past_sets_are_jobs; /* so is a file that starts with the set of a job that is over */
    bool waiting_jobs;       /* the pending jobs of Slurm's queue, which have no set, go to job */
    bool queue_is_jobs;      /* a listing of that queue is read as jobs, with the pending ones */

    /* Optional. Sees each document of sets after they are taken, for what no set has a place for.
     * Its errors are placed by their offset. */
    bool (*document)(void *context, const struct format *format, const struct document *document,
                     struct error *err);

    /* Only records_read_apart calls these, for a file of jobs. begin comes in the order of the
     * files, though maybe after some of the jobs. end comes after the last of them. */
    bool (*begin)(void *context, struct error *err);
    bool (*end)(void *context, const struct trace *trace, struct error *err);
};

struct file_facts {
    enum record_kind kind; /* of the first file */
    struct trace trace;    /* speaks of the jobs of them all */
};

/* Hands each record of one or more files, as one stream, to its taker. If on_damage has been told
 * of damage and nothing else is in any file, that is a failure with an empty message. */
bool records_read(struct record_reader *reader, const struct origin *origins, size_t count,
                  const struct record_takers *takers, struct file_facts *facts, struct error *err);

/* Gives the takers of that file, once those before it have been read. */
typedef struct record_takers takers_fn(void *context, size_t file);

/* The same for files that stand side by side, each with takers of its own. Only a job's start and
 * its end meet across histories, and the job is then of the file that has its end. */
bool records_read_apart(struct record_reader *reader, const struct origin *origins, size_t count,
                        takers_fn *takers_of, void *context, struct error *err);

#endif
