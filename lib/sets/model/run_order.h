/* The order of a set's nodes. */
#ifndef RSETS_SETS_MODEL_RUN_ORDER_H
#define RSETS_SETS_MODEL_RUN_ORDER_H

#include "sets/model/runs.h"

/* Puts distinct nodes in rank order, then in natural order, and joins those that follow on. */
void runs_order(struct store *store, struct runs *runs);

#endif
