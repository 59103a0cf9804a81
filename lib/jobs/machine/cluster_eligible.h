/* Which nodes a job's partition and features allow it; private to the cluster machine. */
#ifndef RSETS_JOBS_MACHINE_CLUSTER_ELIGIBLE_H
#define RSETS_JOBS_MACHINE_CLUSTER_ELIGIBLE_H

#include "jobs/machine/cluster_stock.h"
#include "jobs/workload/workload.h"

struct eligibility;

/* Warns of the jobs whose partition or features cannot be honoured, and so are not. The stock must
 * outlive it. It knows only of requests that the workload has. NULL if that cannot be read. */
struct eligibility *eligibility_create(const struct stock *stock, const struct workload *workload,
                                       struct error *err);
void eligibility_destroy(struct eligibility *eligibility);

/* A bit for each node of the stock, or NULL for all. Jobs that ask alike get the same address. */
const uint64_t *eligible_nodes(struct eligibility *eligibility, const struct job *job);

/* Whether any job is kept from any node. */
bool eligibility_matters(const struct eligibility *eligibility);

/* Adds to key what is the same for nodes in the same partitions that suit the same jobs. */
void eligibility_put_key(const struct eligibility *eligibility, size_t node, struct buffer *key);

/* Jobs that may use a node in common are in the same queue. */
size_t eligibility_queues(const struct eligibility *eligibility);
size_t eligibility_queue_of(struct eligibility *eligibility, const struct job *job);

/* Puts in err why the job's nodes, which are not all nodes, cannot hold it. */
void eligibility_explain(struct eligibility *eligibility, const struct job *job, struct error *err);

#endif
