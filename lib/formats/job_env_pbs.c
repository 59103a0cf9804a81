/* What PBS Professional, OpenPBS and Torque tell a job. */
#include "base/limits.h"
#include "formats/job_env_hosts.h"

#include <errno.h>
#include <unistd.h>

/* Torque writes "HOST-gpuN", and the host's name may have "-gpu" in it too. */
static bool take_gpu(struct job_hosts *hosts, struct text line, struct error *err)
{
    struct text head = line;
    uint64_t id;

    while (head.len && is_digit(head.at[head.len - 1]))
        head.len--;
    if (!text_ends(head, "-gpu") || !text_to_u64(text_from(line, head.len), &id) || id > LIMIT_ID)
        return FAIL(err, "\"%.*s\": expected HOST-gpuN", SHOWN(line));
    head.len -= strlen("-gpu");
    struct job_host *host = job_hosts_find(hosts, head);

    if (!host)
        return FAIL(err, "%.*s is not in PBS_NODEFILE", SHOWN(head));
    host->gpus = idset_combine(hosts->store, SET_UNION, host->gpus, idset_run(hosts->store, id, 1));
    return true;
}

static bool read_hosts(struct job_hosts *hosts, struct error *err)
{
    if (!env_value("PBS_NODEFILE"))
        return FAIL(err, "PBS_NODEFILE is not set, so the job's hosts are not known");
    if (!job_hosts_read(hosts, "PBS_NODEFILE", job_hosts_take_slot, err))
        return false;
    return hosts->list.len ||
           FAIL(err, "PBS_NODEFILE: %s: names no host", env_value("PBS_NODEFILE"));
}

static bool read_gpus(struct job_hosts *hosts, struct error *err)
{
    const char *path = env_value("PBS_GPUFILE");
    struct job_host *own = job_hosts_own(hosts);

    /* A job without GPUs may have the variable and no file. */
    if (path && (access(path, F_OK) == 0 || errno != ENOENT))
        return job_hosts_read(hosts, "PBS_GPUFILE", take_gpu, err);
    if (own)
        own->gpu_count = visible_gpu_count();
    return true;
}

bool job_env_pbs(const struct job_env *env, struct error *err)
{
    const char *id = env_value("PBS_JOBID");
    struct heading heading = {.job = id ? atom_of(env->store, id) : NULL};
    struct job_hosts hosts = job_hosts_create(env->store);

    heading_note(env->store, &heading, "user", env_value("PBS_O_LOGNAME"));
    heading_note(env->store, &heading, "name", env_value("PBS_JOBNAME"));
    heading_note(env->store, &heading, "partition", env_value("PBS_QUEUE"));
    bool ok = read_hosts(&hosts, err) && read_gpus(&hosts, err) &&
              job_hosts_finish(&hosts, heading, env->reading, err);

    job_hosts_free(&hosts);
    return ok;
}
