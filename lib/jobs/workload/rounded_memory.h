/* sacct may write a job's memory with two decimals of a large unit: 191998M as 187.50G. */
#ifndef RSETS_JOBS_WORKLOAD_ROUNDED_MEMORY_H
#define RSETS_JOBS_WORKLOAD_ROUNDED_MEMORY_H

/* The fewest bytes that a job on so many nodes may really have had. That is bytes itself, unless it
 * looks like such a figure. */
double memory_before_rounding(double bytes, double nodes);

#endif
