/* What the files that work out a score share. */
#ifndef RSETS_JOBS_SCORE_PARTS_H
#define RSETS_JOBS_SCORE_PARTS_H

#include "base/statistics.h"
#include "jobs/score/score.h"

/* The part of a job that is not needed once it is summed. */
struct job_usage {
    double cores, cpu_time, limit;
};

struct score_group {
    struct figures figures;
    double from, to; /* its window */
};

/* Group 0 is the whole, which is also every job's group when there is no key. */
enum { WHOLE_GROUP, NAMELESS_GROUP };

/* What the jobs of a file, scored or not, tell of the time that it covers. */
struct score_coverage {
    double first_end, last_arrival;
    double latest; /* that any job is known to have run */
    bool has_running;
};

struct scorer {
    struct score_coverage coverage;
    struct store *store;
    struct map numbers; /* of the groups, by value */
    VECTOR(struct score_group) groups;
    VECTOR(struct job_usage) usages; /* one for each span */
    VECTOR(uint32_t) days;           /* the groups that divide the window, in order */
    uint64_t backwards;              /* jobs that started before their wait began */
    bool saw_eligible, saw_request;
};

/* The time that places a job in a window or a day. */
static inline double span_arrival(const struct job_span *span)
{
    if (is_known(span->submit))
        return span->submit;
    return is_known(span->start) ? span->start : span->end;
}

/* When it is taken to give its resources back. Records do not say when a job was suspended. */
static inline double span_release(const struct job_span *span)
{
    double done = span->start + span->runtime;

    return span->end < done ? span->end : done;
}

void window_note_job(struct score *score, const struct job *job);

/* Sets score.from and score.to. */
void window_find(struct score *score);

void groups_begin(struct score *score);
uint32_t group_of(struct score *score, const struct job *job, const struct job_span *span);

/* Gives each group its window. Under BY_DAY, adds the days on which no job arrived. */
bool groups_frame(struct score *score, struct error *err);

/* Compares two struct figures, by the order in which groups are shown. */
int groups_order(const void *left, const void *right);

/* Fills in score.whole and score.groups. */
void groups_publish(struct score *score);

/* These fill in the figures of every group. */
void score_sums(struct score *score);
void score_percentiles(struct score *score, struct sorter *sorter);
void score_load(struct score *score, struct sorter *sorter);

#endif
