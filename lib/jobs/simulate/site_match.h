/* Whether a site's events and reservations are those of this cluster and this trace. */
#ifndef RSETS_JOBS_SIMULATE_SITE_MATCH_H
#define RSETS_JOBS_SIMULATE_SITE_MATCH_H

#include "jobs/workload/site.h"
#include "jobs/workload/workload.h"
#include "sets/model/rset.h"

/* Lists as not honoured those on hosts that the cluster has neither before nor after nodes were
 * added and removed. Warns if none of a kind lies in the trace's period. */
bool site_match(struct site *site, const struct rset *before, const struct rset *after,
                const struct workload *workload, struct error *err);

#endif
