/* Holds jobs and hosts to a cluster's thresholds. rmetrics(1) gives the rules. */
#ifndef RSETS_SAMPLES_JUDGE_JUDGE_H
#define RSETS_SAMPLES_JUDGE_JUDGE_H

#include "samples/footprint/footprint.h"
#include "samples/judge/thresholds.h"

enum verdict_kind {
    VERDICT_ALERT,
    VERDICT_CAUTION,
    VERDICT_ARTEFACT,
    VERDICT_NOTE,
    VERDICT_FINE,
    VERDICT_UNJUDGED, /* this one and those after it compare nothing */
    VERDICT_SHARED,
    VERDICT_NO_DATA,
    VERDICT_KINDS
};

extern const char *const verdict_names[VERDICT_KINDS];

/* On one metric of one host, or of one job there. */
struct metric_verdict {
    const char *job, *host; /* atoms; job is NULL for the host itself */
    size_t job_index;       /* tells apart attempts with one id */
    const char *subcluster; /* may be NULL */
    const struct threshold *rule;
    enum verdict_kind kind;
    bool fails;           /* an alert, or an artefact that is past the alert too */
    double value;         /* in the rule's unit; UNKNOWN unless it was compared */
    double scale;         /* what the rule's limits were multiplied by; UNKNOWN likewise */
    struct limits limits; /* UNKNOWN likewise */
    const char *reason;   /* of VERDICT_UNJUDGED, or of an alert that no value explains */
};

struct verdicts {
    const struct metric_verdict
        *at; /* by job, host and the configuration's order; hosts' own last */
    size_t count, compared, failed;
    const char *strays; /* the hosts that are in no subcluster, folded; NULL if there are none */
};

struct judge;

/* store is that of the thresholds and the samples. Only the samples' metrics that have one of the
 * names are judged, or all if there are none. The names must outlive the judge. */
struct judge *judge_create(struct store *store, struct thresholds *thresholds,
                           const char *const *names, size_t name_count);
void judge_destroy(struct judge *judge);

/* Takes each sample as it was read, in order, before its rates go to either of the next two. span
 * is that of those rates; UNKNOWN if what happened since the last sample does not count. */
void judge_links(struct judge *judge, const struct sample *sample, double span);

/* rated comes from rater_step. */
void judge_host(struct judge *judge, const struct sample *rated);

/* A job_slice_fn, whose context is the judge. */
void judge_slice(void *context, const struct job_slice *slice);

/* Call it once, after the last sample. Warns once of each oddity in a metric that has data. The
 * results live in the store. */
struct verdicts judge_finish(struct judge *judge, struct error *err);

/* Fails, with the likeliest cause, if nothing was compared. */
bool verdicts_tell(const struct verdicts *verdicts, struct error *err);

/* Names from samples as a sorted host list. Any that is no host's name stays as it is. */
void put_sampled_hosts(struct store *store, struct buffer *out, const char *const *hosts,
                       size_t count);

#endif
