/* Records that are put aside, and read back in the order of their keys. The first few MiB stay in
 * memory, and the rest goes to a file in TMPDIR that has no name.
 *
 * Records may come in any order. Each stretch of rising keys is a run, and a reader merges the
 * runs, so the caller should make them long. */
#ifndef RSETS_IO_SPOOL_H
#define RSETS_IO_SPOOL_H

#include "base/error.h"
#include "base/text.h"

struct spool_key {
    double time;
    uint64_t number; /* settles equal times */
};

static inline bool spool_key_precedes(struct spool_key a, struct spool_key b)
{
    return a.time < b.time || (a.time == b.time && a.number < b.number);
}

struct spool;

struct spool *spool_create(void);
void spool_destroy(struct spool *spool);

bool spool_add(struct spool *spool, struct spool_key key, struct text record, struct error *err);

/* Ends the run. Readers that are open take it in, and may be used again, only after this call. */
void spool_end_run(struct spool *spool);

/* Reading changes nothing in the spool, so any number of readers may, also in forked children. */
struct spool_reader;

struct spool_reader *spool_open(const struct spool *spool);
void spool_close(struct spool_reader *reader);

/* The least key that is left. False if none is. */
bool spool_peek(struct spool_reader *reader, struct spool_key *key);

/* Takes the record that spool_peek has just found. It lasts until the next call. */
bool spool_take(struct spool_reader *reader, struct text *record, struct error *err);

#endif
