#include "jobs/workload/gpus_asked.h"

struct text gpu_types_asked(const struct job *job)
{
    if (text_is(job->requested_gpu_type, ANY_GPU_TYPE))
        return (struct text){0};
    return job->requested_gpu_type.len ? job->requested_gpu_type : job->gpu_type;
}

/* Slurm accounts for shares apart from GPUs. Typed ones repeat the total, where a site has both. */
double gpu_shards_asked(const struct job *job)
{
    double most = 0, count;

    if (job->gpus > 0 || !job->tres.len)
        return 0;
    for (struct text rest = job->tres, item, name; text_split(&rest, ',', &item);) {
        if (!text_split(&item, '=', &name))
            continue;
        if (text_is(name, "gres/shard") || text_starts(name, "gres/shard:") ||
            text_is(name, "gres/mps") || text_starts(name, "gres/mps:"))
            most = fmax(most, item.len && text_to_double(item, &count) ? count : 1);
    }
    return most;
}

double gpu_fraction_asked(const struct job *job)
{
    const double each = job->gpus / fmax(job->nodes, 1);

    return job->gpus > floor(job->gpus) && each > 0 && each < 1 ? each : 0;
}

/* Slurm gives a job the shares of one GPU on each node. */
double gpus_demanded(const struct job *job)
{
    return gpu_shards_asked(job) > 0 ? fmax(job->nodes, 1) : job->gpus;
}
