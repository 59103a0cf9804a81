/* Which network card a rank should use. */
#ifndef RSETS_OPS_NIC_CHOICE_H
#define RSETS_OPS_NIC_CHOICE_H

#include "model/node.h"

/* Either may be NULL. */
struct nic_names {
    const char *name, *rdma;
};

/* Of the held NICs, or else of all: the nearest to the first GPU, or else to the first CPU. The
 * node needs a shape. */
struct nic_names nic_choose(struct store *store, struct node node);

#endif
