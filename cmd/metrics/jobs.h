/* The side of rmetrics that takes jobs. Each file, scenario and repeat has a score of its own. */
#ifndef RSETS_METRICS_JOBS_H
#define RSETS_METRICS_JOBS_H

#include "jobs/one_scenario.h"
#include "jobs/processors.h"
#include "jobs/report/efficiency.h"
#include "jobs/runs/once.h"
#include "jobs/score/replays.h"
#include "metrics/common.h"

enum wait_origin { WAIT_FROM_SUBMIT, WAIT_FROM_ELIGIBLE };

/* Starts zeroed, but for common. */
struct score_files {
    const struct metrics_common *common;
    uint64_t procs; /* 0 unless it is given */
    enum cpus_are cpus_are;
    enum wait_origin wait_from;
    struct strings alpha_texts;
    const char *baseline; /* may be NULL */

    struct scoring scoring;
    VECTOR(double) alphas;
    struct replays replays;
    VECTOR(struct scored_file *) scored; /* as replays numbers them */

    /* For --by job, which lists the jobs of all files and scores none. */
    bool lists;
    struct efficiency_report report;
    struct runs_once runs;
    struct one_scenario listed;
};

/* Adds the options that are only for jobs, and sets their defaults. */
void score_files_options(struct score_files *files, struct option_list *options);

/* Once the options are read. */
bool score_files_configure(struct score_files *files, struct error *err);

static inline bool score_files_any(const struct score_files *files)
{
    return files->lists || files->replays.files.len;
}

/* Begins the score of the next file. */
bool score_files_open(struct score_files *files, struct error *err);
bool score_files_add(struct score_files *files, size_t index, const struct trace *trace,
                     const struct job *job, struct error *err);
bool score_files_close(struct score_files *files, size_t index, const struct trace *trace,
                       struct error *err);

bool score_files_write(struct score_files *files, struct error *err);
void score_files_free(struct score_files *files);

#endif
