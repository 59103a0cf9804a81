/* Flux's R, version 1 (RFC 20). */
#ifndef RSETS_FORMATS_FLUX_H
#define RSETS_FORMATS_FLUX_H

#include "formats/format.h"

bool flux_read(struct reading *reading, const struct document *document, struct error *err);

/* The nodes that have something Flux knows, with ranks, holding that. */
bool flux_convert_runs(const struct writing *writing, const struct rset *set, struct runs *runs,
                       struct error *err);

/* Whether RFC 20 allows the name for a property. */
bool flux_is_property(struct text name);

#endif
