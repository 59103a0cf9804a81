/* Charts of each metric over time, for the page about samples. They take 16 bytes for each
 * sample's value of a metric, and a few MiB of the page at most. */
#ifndef RSETS_REPORT_SAMPLE_PLOTS_H
#define RSETS_REPORT_SAMPLE_PLOTS_H

#include "report/sample_report.h"
#include "samples/sample.h"

struct sample_plots;

struct sample_plots *sample_plots_create(void);
void sample_plots_destroy(struct sample_plots *plots);

/* rates has no counters. */
void sample_plots_add(struct sample_plots *plots, const struct sample *rates);

/* A line across the metric's chart, at a value for a whole node. The texts are copied. */
void sample_plots_rule(struct sample_plots *plots, const char *metric, double value,
                       const char *label);

/* Call it once. It adds a section to a report whose form is HTML. */
void report_plots(struct sample_report *report, struct sample_plots *plots,
                  const struct sample_extent *extent);

#endif
