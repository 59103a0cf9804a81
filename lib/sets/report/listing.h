/* What rls prints of a set, beside its table. Each call appends whole lines. */
#ifndef RSETS_SETS_REPORT_LISTING_H
#define RSETS_SETS_REPORT_LISTING_H

#include "io/output.h"
#include "sets/model/rset.h"

bool put_ranks(struct buffer *out, const struct rset *set, struct error *err);

/* The ids of a type, or with os their OS indexes. Fails unless all nodes have the same. */
bool put_common_ids(struct store *store, struct buffer *out, const struct rset *set,
                    const char *type, bool os, struct error *err);

/* These three can be long, so they drain the output as they go. */
bool list_hosts(struct output *output, const struct rset *set, struct error *err);

/* The tree, with like nodes and like siblings folded. */
bool list_tree(struct store *store, struct output *output, const struct rset *set, bool unfold,
               struct error *err);

/* An object a line for each resource of the type. */
bool list_objects(struct store *store, struct output *output, const struct rset *set,
                  const char *type, struct error *err);

#endif
