/* Orders that a user brings: by a key of the job, or by a jq expression. */
#ifndef RSETS_JOBS_SIMULATE_ORDER_OWN_H
#define RSETS_JOBS_SIMULATE_ORDER_OWN_H

#include "jobs/simulate/order.h"
#include "jobs/workload/workload.h"

/* key is one of jobs/keys.h, or a further member of the job stream; a minus before it puts the
 * highest first. Jobs without it wait behind the rest. key must outlast the ordering. */
struct ordering *order_by_key(const char *key, struct error *err);

/* Fails if no job has that key, and warns if some lack it. */
bool order_key_check(const char *key, const struct workload *workload, struct error *err);

/* The lowest value is the head, as under jq's sort_by. expression must outlast the ordering. */
struct ordering *order_by_jq(const char *expression, struct error *err);

/* Fails if it reads a key that no job has, since jq would add its null as if it were 0. */
bool order_jq_check(const char *expression, const struct workload *workload, struct error *err);

#endif
