/* Measures many sets against one cluster, each at a cost that follows the set and not the cluster.
 */
#ifndef RSETS_SETS_REPORT_MEASURE_INDEX_H
#define RSETS_SETS_REPORT_MEASURE_INDEX_H

#include "sets/report/measure.h"

struct measure_index;

/* It lives in the store. NULL for a cluster that is small, or whose figures are not the sums of
 * those of its parts. */
struct measure_index *measure_index_of(struct store *store, const struct rset *cluster);

/* As measure_against. index is the cluster's, or NULL. */
bool measure_indexed(struct store *store, const struct rset *cluster, struct measure_index *index,
                     const struct operand *held, struct measures *measures, struct error *err);

#endif
