/* Most of an inventory's text is "own" values, and like machines differ there only in serials,
 * addresses and sizes. So a node's are read by comparing them with those of an earlier node. */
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

#endif
