/* Flux's R, version 1 (RFC 20). */
#ifndef RSETS_FORMATS_FLUX_R_H
#define RSETS_FORMATS_FLUX_R_H

#include "formats/format.h"

bool flux_read(struct reading *reading, const struct document *document, struct error *err);

/* Writes the set as an R, one line, with this JSON as its "scheduling" value; none if it is empty.
 * The ranks in the R are those that flux_convert_runs gives. */
bool flux_write_with(const struct writing *writing, const struct rset *set, struct text scheduling,
                     struct buffer *out, struct error *err);

/* The same up to the end of "execution". The caller adds members, and closes the object. */
bool flux_open_r(const struct writing *writing, const struct rset *set, struct buffer *out,
                 struct error *err);

/* The nodes that have something Flux knows, with ranks, holding that. */
bool flux_convert_runs(const struct writing *writing, const struct rset *set, struct runs *runs,
                       struct error *err);

enum scheduling_kind { SCHEDULING_OTHER, SCHEDULING_TREEPOOL, SCHEDULING_JGF };

/* Whose the scheduling value at offset is. For JGF, *graph is the offset of its "graph" value. */
enum scheduling_kind flux_scheduling_kind(struct text document, size_t offset, size_t *graph);

/* The nodes that an R lists, with the shapes, pools and surroundings that its scheduling key
 * describes. Ranks, names, cores and GPUs stay as they are listed. */
const struct rset *flux_describe(struct store *store, const struct rset *listed,
                                 enum scheduling_kind kind, const struct rset *described,
                                 struct error *err);

/* Reads a string that is an id list; a fault in it starts with what. */
const struct idset *flux_read_ids(struct store *store, struct json *json, struct text what);

/* Whether RFC 20 allows the name for a property. */
bool flux_is_property(struct text name);

#endif
