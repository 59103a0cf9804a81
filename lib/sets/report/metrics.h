/* What rmetrics prints for a set. */
#ifndef RSETS_SETS_REPORT_METRICS_H
#define RSETS_SETS_REPORT_METRICS_H

#include "io/prometheus.h"
#include "render/form.h"
#include "sets/algebra/algebra.h"
#include "sets/graph/spread.h"

/* What put_set_metrics makes in the store for so many first sets serves all that follow. */
enum { SETS_THAT_PREPARE = 2 };

/* The cluster, or one of its groups. */
struct measured_set {
    const struct rset *set;
    const char *value;           /* a group's, as JSON; NULL for what has none */
    struct measure_index *index; /* may be NULL */
};

NAMED_VECTOR(measured_sets, struct measured_set);

struct set_report {
    const struct rset *cluster;  /* may be NULL */
    struct spread_index *fabric; /* the cluster's; NULL unless it has hosts on switches */
    const char *by;              /* an attribute, or a type above the nodes; may be NULL */
    enum report_form form;       /* not FORM_HTML */

    uint64_t count; /* of the sets so far */
    /* Gets the figures under FORM_PROMETHEUS. The caller writes it. */
    struct prometheus page;

    /* What is known of the cluster. */
    struct operand operand;
    bool any_unavailable;
    struct measured_set whole;
    struct measured_sets groups;
};

bool put_set_metrics(struct store *store, struct buffer *out, const struct rset *set,
                     struct set_report *report, struct error *err);
void set_report_free(struct set_report *report);

#endif
