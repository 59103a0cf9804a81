/* Slurm's lists of trackable resources (TRES). */
#ifndef RSETS_FORMATS_SLURM_TRES_H
#define RSETS_FORMATS_SLURM_TRES_H

#include "jobs/job.h"

/* What the list does not give is UNKNOWN, but a list with no GPUs has 0. */
struct tres {
    double cpus, nodes, gpus;
    double memory; /* bytes */
    double energy; /* joules */
};

/* Reads "cpu=64,mem=62.50G,node=8,gres/gpu:a100=2,gres/gpu=2". Memory with no suffix is so many
 * times memory_unit. */
bool tres_parse(struct text text, double memory_unit, struct tres *tres);

/* Sets billing, gpu_type and tres from "billing=8,cpu=4,gres/gpu:a100=2,gres/gpu=2". The job has
 * its number of GPUs already. The texts are atoms of store. */
void job_take_tres(struct job *job, struct store *store, struct text list);

/* Sets requested_gpu_type from what the job asked for, once it has its gpu_type. */
void job_take_requested_tres(struct job *job, struct store *store, struct text list);

#endif
