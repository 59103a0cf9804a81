/* Durations, counts and TRES lists as Slurm prints them. */
#ifndef RSETS_FORMATS_SLURM_VALUES_H
#define RSETS_FORMATS_SLURM_VALUES_H

#include "jobs/job.h"

/* Seconds, from M:S, H:M:S, D-H, D-H:M, D-H:M:S or "D days H:M:S", with any fraction of a second. A
 * bare number is refused, since its unit depends on the field. */
bool slurm_duration(struct text text, double *seconds);

/* A number or size that is not negative. base, 1000 or 1024, is what the suffix K stands for. */
bool slurm_amount(struct text text, double base, double *amount);

/* What the list does not give is UNKNOWN, but a list with no GPUs has 0. */
struct tres {
    double cpus, nodes, gpus;
    double memory; /* bytes */
    double energy; /* joules */
};

/* Reads "cpu=64,mem=62.50G,node=8,gres/gpu:a100=2,gres/gpu=2". Memory with no suffix is so many
 * times memory_unit. */
bool tres_parse(struct text text, double memory_unit, struct tres *tres);

#endif
