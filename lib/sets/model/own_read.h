/* Most of an inventory's text is "own" values, and like machines differ there only in serials,
 * addresses and sizes. So a node's are read by comparing them with those of an earlier node,
 * and written by putting them into that node's text. */
#ifndef RSETS_SETS_MODEL_OWN_READ_H
#define RSETS_SETS_MODEL_OWN_READ_H

#include "sets/model/facts.h"
#include "sets/model/shape.h"

/* Offers the values of a machine as an example for others of its shape. */
void own_note_example(struct store *store, const struct shape *shape, const struct facts *own);

/* What facts_read would give, if the next value has the resources and keys of an example, and is
 * written as put_facts would. Otherwise NULL, and nothing is read. */
const struct facts *own_read_like_example(struct store *store, const struct shape *shape,
                                          struct json *json);

/* The same as put_facts, but quicker if the values fit an example. */
void put_own(struct store *store, struct buffer *out, const struct shape *shape,
             const struct facts *own);

#endif
