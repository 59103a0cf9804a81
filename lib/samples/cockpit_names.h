/* Which of ClusterCockpit's metrics mean the same as ours. */
#ifndef RSETS_SAMPLES_COCKPIT_NAMES_H
#define RSETS_SAMPLES_COCKPIT_NAMES_H

#include "samples/sample.h"

struct cockpit_name {
    const char *name;
    const char *metric, *plus; /* ours, and NULL or another that is added to it */
    const char *unit;      /* without a prefix; "%" where a metricConfig has none, and 0 to 100 */
    const char *scope;     /* node, socket, hwthread or accelerator */
    double prefix;         /* what sites store it in: 1e9 for GB */
    enum series_kind kind; /* of ours: a gauge or a rate */
    bool averaged;         /* its aggregation over a node's parts is avg, and not sum */
    bool synonym;          /* an earlier row has the same values */
};

/* NULL if we measure nothing that means the same. */
const struct cockpit_name *cockpit_name_find(const char *name);

/* The first that is just this metric of ours; NULL if there is none. */
const struct cockpit_name *cockpit_name_of(const struct sample_metric *metric);

/* Clears to, and gives it a series for each name, synonyms too, that rated (from rater_step) has
 * the values for. They are in the row's unit, without its prefix. One of scope node has one value,
 * for "node"; the others keep rated's resources. */
void sample_to_cockpit(struct sample *to, const struct sample *rated);

#endif
