/* The verdicts' part of a report on samples. */
#ifndef RSETS_REPORT_VERDICTS_H
#define RSETS_REPORT_VERDICTS_H

#include "report/sample_report.h"
#include "samples/judge.h"

void report_verdicts(struct sample_report *report, const struct verdicts *verdicts);

/* "HOSTS: REASON" and a newline for each verdict that fails, with like ones folded. */
void put_alerts(struct buffer *out, const struct verdicts *verdicts);

#endif
