/* Filtering by a jq expression, through libjq. */
#ifndef RSETS_SETS_QUERY_JQ_FILTER_H
#define RSETS_SETS_QUERY_JQ_FILTER_H

#include "sets/model/rset.h"

struct jq_filter;

/* Each of its errors begins with about, which must outlast it. */
struct jq_filter *jq_filter_create(const char *expression, const char *about, struct error *err);
void jq_filter_destroy(struct jq_filter *filter);

/* Whether the expression gives anything but false and null for this JSON text. */
bool jq_filter_test(struct jq_filter *filter, struct text json, bool *passes, struct error *err);

/* Appends all that the expression gives for this JSON text, as a JSON array. */
bool jq_filter_results(struct jq_filter *filter, struct text json, struct buffer *out,
                       struct error *err);

/* Keeps each resource of the type for which the expression gives anything but false and null,
 * with what is beneath it; or with only, alone. */
const struct rset *rset_filter_jq(struct store *store, const struct rset *set,
                                  struct jq_filter *filter, const char *type, bool only,
                                  struct error *err);

#endif
