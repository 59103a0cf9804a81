/* Turns the documents of one file into jobs, and keeps the state of their reader between them. */
#ifndef RSETS_CLI_JOB_FEED_H
#define RSETS_CLI_JOB_FEED_H

#include "cli/cli.h"
#include "jobs/from_sets.h"

struct job_feed {
    struct job_reading reading;
    const struct job_format *format;
    void *state;
    struct set_jobs *sets;
};

struct job_feed job_feed_open(const struct cli *cli, const char *path, job_fn *take, void *context);
void job_feed_close(struct job_feed *feed);

/* The errors of these calls name their place. */
bool job_feed_document(struct job_feed *feed, const struct format *format,
                       const struct document *document, struct error *err);
bool job_feed_set(struct job_feed *feed, struct store *store, const struct rset *set,
                  const struct document *document, struct error *err);
bool job_feed_finish(struct job_feed *feed, struct error *err);

#endif
