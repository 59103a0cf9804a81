/* Flux's R, version 1 (RFC 20). */
#ifndef RSETS_FORMATS_FLUX_H
#define RSETS_FORMATS_FLUX_H

#include "formats/format.h"

bool flux_read(struct reading *reading, const struct document *document, struct error *err);

/* Writes the set as an R, one line, with this JSON as its "scheduling" value; none if it is empty.
 * The ranks in the R are those that flux_convert_runs gives. */
bool flux_write_with(const struct writing *writing, const struct rset *set, struct text scheduling,
                     struct buffer *out, struct error *err);

/* The nodes that have something Flux knows, with ranks, holding that. */
bool flux_convert_runs(const struct writing *writing, const struct rset *set, struct runs *runs,
                       struct error *err);

/* Whether RFC 20 allows the name for a property. */
bool flux_is_property(struct text name);

#endif
