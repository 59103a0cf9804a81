#include "jobs/gaps.h"

void gaps_note(struct gaps *gaps, const struct job *job)
{
    const bool given[NEED_COUNT] = {[NEED_SUBMIT] = is_known(job->submit),
                                    [NEED_START] = is_known(job->start),
                                    [NEED_RUNTIME] = is_known(job->runtime),
                                    [NEED_CORES] = is_known(job->cores),
                                    [NEED_NODES] = is_known(job->nodes),
                                    [NEED_GPUS] = is_known(job->gpus),
                                    [NEED_LIMIT] = is_known(job->limit),
                                    [NEED_CPU_TIME] = is_known(job->cpu_time),
                                    [NEED_STATE] = job->state != JOB_STATE_UNKNOWN,
                                    [NEED_USER] = job->user.len > 0,
                                    [NEED_ACCOUNT] = job->account.len > 0,
                                    [NEED_PARTITION] = job->partition.len > 0,
                                    [NEED_HOSTS] = job->hosts.len > 0};

    gaps->any_job = true;
    for (size_t i = 0; i < NEED_COUNT; i++)
        gaps->given[i] = gaps->given[i] || given[i];
}

void gaps_report(const struct gaps *gaps, const char *const sentences[NEED_COUNT],
                 struct trace *trace)
{
    for (size_t i = 0; gaps->any_job && i < NEED_COUNT; i++)
        if (sentences[i] && !gaps->given[i])
            trace->lacks[i] = sentences[i];
}
