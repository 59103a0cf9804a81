/* What rmetrics prints for a set. */
#ifndef RSETS_REPORT_SET_METRICS_H
#define RSETS_REPORT_SET_METRICS_H

#include "model/rset.h"

struct set_report {
    const struct rset *cluster; /* may be NULL */
    const char *by;             /* an attribute, or a type above the nodes; may be NULL */
    bool json;
};

bool put_set_metrics(struct store *store, struct buffer *out, const struct rset *set,
                     const struct set_report *report, struct error *err);

#endif
