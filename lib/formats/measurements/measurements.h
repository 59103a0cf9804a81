/* Benchmark results and calibrations, which name no host of their own. */
#ifndef RSETS_FORMATS_MEASUREMENTS_H
#define RSETS_FORMATS_MEASUREMENTS_H

#include "formats/format.h"

/* Attaches the document's measurements to the nodes, or the GPUs, that selected holds, which is a
 * part of set. Returns all of set. Errors in the document are placed, and do not name the file. */
const struct rset *measurements_attach(struct store *store, const struct rset *set,
                                       const struct rset *selected, const struct document *document,
                                       struct error *err);

#endif
