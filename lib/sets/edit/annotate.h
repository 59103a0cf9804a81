/* Edits of a set. Each returns all of the set, with the targets changed. */
#ifndef RSETS_SETS_EDIT_ANNOTATE_H
#define RSETS_SETS_EDIT_ANNOTATE_H

#include "sets/query/targets.h"

/* "KEY=VALUE". The value is JSON if it parses and else a string; a bare key is true. */
bool assignment_parse(struct store *store, const char *text, struct attr *attr, struct error *err);

/* A NULL value removes the key. */
const struct rset *annotate_attr(const struct targets *targets, struct attr attr,
                                 struct error *err);

/* The same for the set itself, whose job and times are set by these names. */
const struct rset *annotate_heading(struct store *store, const struct rset *set, struct attr attr,
                                    struct error *err);

/* "TYPE=COUNT" or "TYPE=SIZE" in a node; "TYPE:NAME" or "TYPE:NAME=AMOUNT" above the nodes. */
const struct rset *annotate_add(const struct targets *targets, const char *text, struct error *err);

/* Takes the targets out of the description too, not only out of what is held. */
const struct rset *annotate_remove(const struct targets *targets, struct error *err);

/* "TYPE[:NAME] END [->] END... [KEY=VALUE...]". With remove, the edges of that type that have
 * those ends. */
const struct rset *annotate_edge(const struct targets *targets, const char *text, bool remove,
                                 struct error *err);

/* For the files that implement the above. */

/* Edits the nodes into the draft, and makes a set of it. Frees the draft. */
const struct rset *annotate_nodes(const struct targets *targets, struct rset_draft *draft,
                                  target_fn *edit, void *context, struct error *err);

/* Gives a coarse node a partial shape of what it names. Fails on a bare host. */
bool node_give_shape(struct store *store, struct node *node, struct error *err);

/* Builds the draft as the node's new shape, and drops what the node said of resources that are
 * gone. Frees the draft. */
bool node_reshape(struct store *store, struct node *node, struct shape_draft *draft,
                  struct error *err);

#endif
