/* A history has two records for each run of a job on a node: the prologue's, of its start, and the
 * epilogue's, of its end. This makes one of the two. rsets-hooks(7) describes the records. */
#ifndef RSETS_JOBS_HISTORY_H
#define RSETS_JOBS_HISTORY_H

#include "io/document.h"
#include "sets/model/rset.h"

struct history;

struct history *history_create(void);
void history_destroy(struct history *history);

/* Takes the next set of a stream, and returns what stands for it: NULL for a start record, which
 * waits for its end, and any other set at once. The two may come in either order. */
const struct rset *history_take(struct history *history, struct store *store,
                                const struct rset *set, const struct document *document);

/* After the last set: each start record that found no end, with what bounds its time. place gets
 * the name and the line that it was read at. */
enum step history_next_open(struct history *history, struct store *store, const struct rset **set,
                            struct document *place, struct error *err);

#endif
