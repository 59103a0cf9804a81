#include "formats/format.h"

const struct format format_slurm_jobs_json = {
    .name = "slurm-jobs-json",
    .summary = "running jobs, from squeue --json or slurmrestd",
    .input = INPUT_JSON,
};

const struct format format_slurm_jobs = {
    .name = "slurm-jobs",
    .summary = "scontrol -d show job: a set for each running job",
    .input = INPUT_TEXT,
};
