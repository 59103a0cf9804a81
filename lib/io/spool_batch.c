#include "io/spool_batch.h"

#include <stdlib.h>

enum { BATCH_BYTES = 8 << 20 };

ORDER_BY_2(by_key, struct batched_record, key.time, key.number)

static bool move_to_spool(struct spool_batch *batch, struct error *err)
{
    if (!batch->spool)
        batch->spool = spool_create();
    SORT(batch->records, by_key);
    VECTOR_EACH (const struct batched_record, record, batch->records) {
        const struct text bytes = {batch->bytes.at + record->start, record->size};

        if (!spool_add(batch->spool, record->key, bytes, err))
            return false;
    }
    batch->records.len = batch->bytes.len = 0;
    return true;
}

bool spool_batch_add(struct spool_batch *batch, struct spool_key key, struct error *err)
{
    size_t start = 0;

    if (batch->records.len)
        start = LAST(batch->records).start + LAST(batch->records).size;
    PUSH(batch->records, (struct batched_record){key, start, batch->bytes.len - start});
    if (batch->bytes.len + batch->records.len * sizeof *batch->records.at < BATCH_BYTES)
        return true;
    return move_to_spool(batch, err);
}

bool spool_batch_end(struct spool_batch *batch, struct error *err)
{
    const bool ok = move_to_spool(batch, err);

    free(batch->records.at);
    free(batch->bytes.at);
    *batch = (struct spool_batch){.spool = batch->spool};
    return ok;
}

bool spool_batch_each(struct spool_batch *batch,
                      bool (*take)(void *context, struct spool_key key, struct text record,
                                   struct error *err),
                      void *context, struct error *err)
{
    bool ok = spool_batch_end(batch, err);
    struct spool_reader *reader = spool_open(batch->spool);
    struct spool_key key;
    struct text record;

    while (ok && spool_peek(reader, &key))
        ok = spool_take(reader, &record, err) && take(context, key, record, err);
    spool_close(reader);
    return ok;
}

void spool_batch_free(struct spool_batch *batch)
{
    if (batch->spool)
        spool_destroy(batch->spool);
    free(batch->records.at);
    free(batch->bytes.at);
    *batch = (struct spool_batch){0};
}
