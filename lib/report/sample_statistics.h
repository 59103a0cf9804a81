/* The statistics' part of the report about samples. */
#ifndef RSETS_REPORT_SAMPLE_STATISTICS_H
#define RSETS_REPORT_SAMPLE_STATISTICS_H

#include "report/sample_report.h"
#include "samples/statistics.h"

void report_statistics(struct sample_report *report, const struct summaries *summaries);

#endif
