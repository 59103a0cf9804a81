/* The jobs' part of a report on samples. */
#ifndef RSETS_REPORT_FOOTPRINTS_H
#define RSETS_REPORT_FOOTPRINTS_H

#include "report/form.h"
#include "samples/footprint.h"

/* A table with its notes, members of a JSON object (without braces or outer commas), a CSV table,
 * Prometheus families, or a section of a page. */
void put_footprints(struct buffer *out, const struct footprints *jobs, enum report_form form);

#endif
