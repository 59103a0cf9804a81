/* Sorts records on their way into a spool, a few MiB at a time, so that its runs are long. */
#ifndef RSETS_IO_SPOOL_BATCH_H
#define RSETS_IO_SPOOL_BATCH_H

#include "io/spool.h"

struct batched_record {
    struct spool_key key;
    size_t start, size;
};

/* Starts zeroed. */
struct spool_batch {
    struct spool *spool; /* NULL before the first call */
    VECTOR(struct batched_record) records;
    struct buffer bytes; /* the caller puts a record at the end, and then calls spool_batch_add */
};

bool spool_batch_add(struct spool_batch *batch, struct spool_key key, struct error *err);

/* After this, the spool has all records. */
bool spool_batch_end(struct spool_batch *batch, struct error *err);

/* Ends the batch, and hands over each record in the order of the keys. */
bool spool_batch_each(struct spool_batch *batch,
                      bool (*take)(void *context, struct spool_key key, struct text record,
                                   struct error *err),
                      void *context, struct error *err);

/* Destroys the spool too. */
void spool_batch_free(struct spool_batch *batch);

#endif
